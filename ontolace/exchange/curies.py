"""Expands the CURIEs of a mapping table."""

from collections.abc import Iterable
from functools import cached_property

from ontolace.model.iri import STANDARD_PREFIXES, Prefixes, is_iri, obo_iri
from ontolace.system.files import ContentError


class Curies:
    """By the file's ``curie_map``. Without one, by the IRIs that are ``known``, and else as OBO does."""

    def __init__(
        self, declared: dict[str, str], known: Iterable[str], usual: Iterable[tuple[str, str]]
    ) -> None:
        self._spaces = {prefix.lower(): space for prefix, space in (STANDARD_PREFIXES | declared).items()}
        self._declared, self._known, self._usual = declared, known, usual
        self.guessed: set[str] = set()

    def expand(self, written: str, place: str) -> str:
        """Empty for what is neither an IRI nor a CURIE."""
        term = written[1:-1] if written.startswith("<") and written.endswith(">") else written
        prefix, colon, local = term.partition(":")
        space = self._declared.get(prefix) or self._spaces.get(prefix.lower())
        if colon and space and not local.startswith("//"):
            return space + local
        if is_iri(term) or not colon or " " in prefix:
            return term if is_iri(term) else ""
        if self._declared:
            raise ContentError(
                f"{place} uses the prefix {prefix}, which the file's curie_map does not define"
            )
        if found := self._iris.get(f"{prefix.lower()}:{local}"):
            return found
        self.guessed.add(prefix)
        return obo_iri(term)

    @cached_property
    def _iris(self) -> dict[str, str]:
        prefixes, found = Prefixes(self._usual), dict[str, str]()
        for iri in self._known:
            prefix, _, local = prefixes.curie(iri).partition(":")
            found[f"{prefix.lower()}:{local}"] = iri
            # http://mouse.owl#MA_0000001 is also written MA:0000001.
            inner, _, code = local.partition("_")
            found.setdefault(f"{inner.lower()}:{code}", iri)
        return found
