"""The settings that say who reviews, and under which name and licence a set is published."""

import difflib
import re

from ontolace.core.errors import InputError
from ontolace.core.iri import is_iri
from ontolace.core.mapping_set import Slots
from ontolace.core.people import Person
from ontolace.core.text import collapse

#: These are a person's, and so hold for a whole workspace.
PERSONAL = ("reviewer", "reviewer_id")
#: These tell one set from another, and so hold for one alignment.
IDENTIFYING = ("mapping_set_id", "mapping_set_title", "mapping_set_version", "mapping_set_description")
NAMES = (*PERSONAL, *IDENTIFYING, "license", "creator_id")
_SPELLINGS = {
    "licence": "license",
    "id": "mapping_set_id",
    "title": "mapping_set_title",
    "orcid": "reviewer_id",
}
_COMMONS = "https://creativecommons.org/"


def setting_named(written: str) -> str:
    name = written.strip().lower().replace("-", "_")
    if (name := _SPELLINGS.get(name, name)) not in NAMES:
        close = difflib.get_close_matches(name, NAMES, n=1) or NAMES
        raise InputError(f"There is no setting {written!r} to keep (did you mean {' or '.join(close)}?)")
    return name


def checked(name: str, written: str) -> str:
    """Bring a setting's value into the form in which SSSOM wants it. An empty one stays empty."""
    value = collapse(written)
    if value and name.endswith(("reviewer_id", "creator_id")):
        return "|".join(_identifier(name, part) for part in re.split(r"\s*[|,;]\s*|\s+", value) if part)
    if name == "license" and (
        short := re.fullmatch(r"(?i)cc[ \-]?(0|by[a-z \-]*?)(?:[ \-](\d\.\d))?", value)
    ):
        terms = short[1].lower().replace(" ", "-")
        return _COMMONS + (
            "publicdomain/zero/1.0/" if terms == "0" else f"licenses/{terms}/{short[2] or '4.0'}/"
        )
    if value and name in ("license", "mapping_set_id") and (" " in value or not is_iri(value)):
        raise InputError(
            f"{name} cannot be {value!r}: give a URL" + ", or a name such as CC-BY-4.0" * (name == "license")
        )
    return value


def as_slots(settings: dict[str, str]) -> Slots:
    """Pick the settings that belong in the head of an SSSOM file."""
    return {
        name: tuple(value.split("|")) if name == "creator_id" else value
        for name, value in settings.items()
        if name not in PERSONAL
    }


def _identifier(name: str, written: str) -> str:
    if (person := Person.of(written)).is_mistyped:
        raise InputError(f"{name}: the last digit of the ORCID {written} does not fit the others; check it")
    if not (person.iri or is_iri(written)):
        raise InputError(f"{name} cannot be {written!r}: give an ORCID, or a URL")
    return person.iri or written
