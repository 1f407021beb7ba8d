"""Expands the CURIEs of a mapping table."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache, cached_property

from ontolace.core.errors import ContentError
from ontolace.core.iri import is_iri
from ontolace.core.people import Person
from ontolace.core.prefixes import STANDARD_PREFIXES, Expander, Prefixes


class Curies:
    """Goes by the file's ``curie_map``. Without one it tries the ``known`` IRIs, and then the OBO Foundry."""

    def __init__(
        self,
        declared: dict[str, str],
        known: Iterable[str],
        usual: Iterable[tuple[str, str]],
        lenient: bool = False,
    ) -> None:
        """A ``lenient`` one takes a CURIE with an undefined prefix for no term, and does not fail."""
        self._lenient = lenient
        self._expander = Expander(
            {p.lower(): space for p, space in (STANDARD_PREFIXES | declared).items()} | declared
        )
        self.declared, self._known, self._usual = declared, known, usual
        #: The prefixes that only the OBO Foundry defines, and where each is first used that nothing does.
        self.of_obo: set[str] = set()
        self.undefined: dict[str, str] = {}

    def expand(self, written: str, place: str) -> str:
        """Give a cell's IRI, or nothing if the cell is neither an IRI nor a CURIE."""
        term = written[1:-1] if written.startswith("<") and written.endswith(">") else written
        prefix, colon, local = term.partition(":")
        folded = f"{prefix if prefix in self.declared else prefix.lower()}:{local}"
        if colon and not local.startswith("//") and (found := self._expander.defined(folded)):
            return found
        if is_iri(term) or not colon or " " in prefix:
            return term if is_iri(term) else ""
        if self.declared and self._lenient:
            return ""
        if self.declared:
            raise ContentError(
                f"{place} uses the prefix {prefix}, which the file's curie_map does not define"
            )
        if found := self._iris.get(folded):
            return found
        if len(spaces := self._spaces.get(prefix.lower(), ())) == 1:
            return min(spaces) + local
        if space := _obo_foundry().get(prefix.lower()):
            self.of_obo.add(prefix)
            return space + local
        self.undefined.setdefault(prefix, place)
        return term

    def reference(self, written: str) -> str:
        """Give the IRI of a person, a source or a justification, or nothing if its prefix is not defined."""
        prefix, _, local = (term := written.strip()).partition(":")
        found = self._expander.defined(f"{prefix if prefix in self.declared else prefix.lower()}:{local}")
        return term if is_iri(term) else (local and found) or Person.of(term).iri

    @cached_property
    def _iris(self) -> dict[str, str]:
        prefixes, found = Prefixes(self._usual), dict[str, str]()
        for iri in self._known:
            prefix, _, local = prefixes.curie(iri).partition(":")
            found[f"{prefix.lower()}:{local}"] = iri
            # http://mouse.owl#MA_0000001 is also written MA:0000001.
            inner, _, code = local.partition("_")
            if code:
                found.setdefault(f"{inner.lower()}:{code}", iri)
        return found

    @cached_property
    def _spaces(self) -> dict[str, set[str]]:
        """Gives the namespaces of each prefix of the known IRIs, for an id that a release has dropped."""
        found = defaultdict(set)
        for curie, iri in self._iris.items():
            prefix, _, local = curie.partition(":")
            found[prefix].add(iri.removesuffix(local))
        return found


@cache
def _obo_foundry() -> dict[str, str]:
    from prefixmaps import load_context

    return {prefix.lower(): space for prefix, space in load_context("obo").as_dict().items()}
