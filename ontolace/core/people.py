"""Reviewers and authors, by name and by ORCID."""

import re
from typing import NamedTuple, Self

from ontolace.core.text import collapse

#: This environment variable is set for a dashboard that others can reach, and for its jobs.
IS_SHARED = "ONTOLACE_UI_IS_SHARED"
ORCID = "https://orcid.org/"
_ORCID = re.compile(
    r"[<(]?(?:(?:https?://)?(?:www\.)?orcid(?:\.org/|:\s*))?\b((?:\d{4}-){3}\d{3}[\dX])\b[>)]?", re.IGNORECASE
)


class Person(NamedTuple):
    """Someone who signs a row. Either the ``name`` or the ``iri``, which is mostly an ORCID, may be empty."""

    name: str
    iri: str

    @classmethod
    def of(cls, signature: str, iri: str = "") -> Self:
        """Read a name, an ORCID in any usual form, or a name followed by one."""
        if found := _ORCID.search(signature):
            return cls(collapse(_ORCID.sub(" ", signature)).strip(" ,;"), ORCID + found[1].upper())
        return cls(signature, iri)

    @property
    def is_mistyped(self) -> bool:
        """Whether an ORCID fails the check of its last digit."""
        if not self.iri.startswith(ORCID):
            return False
        *digits, last = list(self.iri.removeprefix(ORCID).replace("-", ""))
        total = sum(int(digit) << (len(digits) - place) for place, digit in enumerate(digits))
        return "0123456789X"[(12 - total % 11) % 11] != last
