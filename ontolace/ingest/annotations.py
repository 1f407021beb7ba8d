"""Labels, definitions and the other annotations of an entity."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property

from ontolace.core.errors import ContentError
from ontolace.core.ids import as_curie
from ontolace.core.iri import OBO, OBO_IN_OWL, RDFS, SKOS, words_of
from ontolace.core.ontology import Label, LabelChoice, LabelKind, Version
from ontolace.core.prefixes import Expander
from ontolace.core.text import collapse
from ontolace.ingest import triples as t
from ontolace.ingest.index import TripleIndex

_NCIT = "http://ncicb.nci.nih.gov/xml/owl/EVS/Thesaurus.owl#"
_FMA = "http://purl.org/sig/ont/fma/"
_EFO = "http://www.ebi.ac.uk/efo/"
_XL = "http://www.w3.org/2008/05/skos-xl#"
_LITERAL_FORM = _XL + "literalForm"

MAX_LABEL = 100_000

_LABELS = {
    SKOS + "prefLabel": LabelKind.PREFERRED,
    _XL + "prefLabel": LabelKind.PREFERRED,
    t.LABEL: LabelKind.PREFERRED,
    _NCIT + "P108": LabelKind.PREFERRED,
    _FMA + "preferred_name": LabelKind.PREFERRED,
    OBO_IN_OWL + "hasExactSynonym": LabelKind.EXACT,
    t.UNSCOPED_SYNONYM: LabelKind.SYNONYM,
    SKOS + "altLabel": LabelKind.SYNONYM,
    _XL + "altLabel": LabelKind.SYNONYM,
    OBO + "IAO_0000118": LabelKind.SYNONYM,
    _NCIT + "P90": LabelKind.SYNONYM,
    _FMA + "synonym": LabelKind.SYNONYM,
    _EFO + "alternative_term": LabelKind.SYNONYM,
    OBO_IN_OWL + "hasRelatedSynonym": LabelKind.RELATED,
    SKOS + "hiddenLabel": LabelKind.RELATED,
    _XL + "hiddenLabel": LabelKind.RELATED,
    OBO_IN_OWL + "hasBroadSynonym": LabelKind.BROAD,
    OBO_IN_OWL + "hasNarrowSynonym": LabelKind.NARROW,
}
_DEFINITIONS = (
    t.DEFINITION,
    SKOS + "definition",
    OBO_IN_OWL + "hasDefinition",
    _NCIT + "P97",
    _FMA + "definition",
    RDFS + "comment",
)
_USE_IN_ALIGNMENT = "http://oaei.ontologymatching.org/bio-ml/ann/use_in_alignment"
_REPLACEMENTS = (t.REPLACED_BY, OBO_IN_OWL + "replacedBy", "http://purl.org/dc/terms/isReplacedBy")
_EXACT_MATCH = SKOS + "exactMatch"
_CURIE = re.compile(r"([A-Za-z]\w*?)[:_]([^/\s]+)")
_PREFIXED = re.compile(r".*[#/]([A-Za-z]\w*?)_(?=[^#/]+$)")
_RANK = {kind: rank for rank, kind in enumerate(LabelKind)}

PREDICATES = {
    *_LABELS,
    *_DEFINITIONS,
    *_REPLACEMENTS,
    _USE_IN_ALIGNMENT,
    t.DEPRECATED,
    t.XREF,
    _EXACT_MATCH,
    t.ALT_ID,
    t.CONSIDER,
    t.NOTATION,
    t.CONTEXT,
    _LITERAL_FORM,
}


def label_properties(version: Version, kind: LabelKind) -> tuple[str, ...]:
    """List the properties from which a version has labels of one kind."""
    kinds = _kinds(version.label_choice)
    return tuple(property_iri for property_iri in version.report["labels"] if kinds.get(property_iri) is kind)


def _kinds(choice: LabelChoice) -> dict[str, LabelKind]:
    """Named label properties come first, and the usual ones still give synonyms."""
    usual = {
        p: LabelKind.SYNONYM if choice.labels and k is LabelKind.PREFERRED else k for p, k in _LABELS.items()
    }
    chosen = dict.fromkeys(choice.synonyms, LabelKind.EXACT) | dict.fromkeys(
        choice.labels, LabelKind.PREFERRED
    )
    return chosen | usual | chosen


class Annotations:
    """``counts`` are of the labels read so far, by property, and ``foreign`` of those left out."""

    def __init__(
        self, index: TripleIndex, choice: LabelChoice, prefixes: dict[str, str], iris: Iterable[str]
    ) -> None:
        self._expander, self._iris = Expander(prefixes), iris
        self._index, self._languages = index, {"", *(tag.lower() for tag in choice.languages)}
        # Labels without a tag count as English, unless one other language was asked for.
        first, *others = choice.languages or ("",)
        self._untagged = first.lower() if _is_foreign(first.lower()) and not others else ""
        self._labels = [(p, kind) for p, kind in _kinds(choice).items() if index.subjects(p)]
        self.counts, self.foreign = Counter[str](), 0
        self._definitions = [predicate for predicate in _DEFINITIONS if index.subjects(predicate)]

    def labels(self, iri: str) -> tuple[Label, ...]:
        """Each distinct label once, the one to display first. Their order in the file has no effect."""
        ranked = []
        for position, (predicate, stated) in enumerate(self._labels):
            for value in self._index.values(iri, predicate):
                # The first OBO-to-OWL converters wrote each synonym as a resource, and filed
                # those without a scope under hasRelatedSynonym.
                unscoped = (
                    stated is LabelKind.RELATED
                    and isinstance(value, str)
                    and predicate.startswith(OBO_IN_OWL)
                )
                kind = LabelKind.SYNONYM if unscoped else stated
                for text, tag in self._texts(value):
                    language = tag or self._untagged
                    if len(text) > MAX_LABEL:
                        raise ContentError(
                            f"{iri} has a label of more than {MAX_LABEL:,} characters, which is the limit"
                        )
                    if len(self._languages) > 1 and self._languages.isdisjoint(
                        (language, language.partition("-")[0])
                    ):
                        self.foreign += 1
                        continue
                    self.counts[predicate] += 1
                    ranked.append((_RANK[kind], _is_foreign(language), position, text, language, kind))
        if not any(kind is LabelKind.PREFERRED for *_, kind in ranked):
            ranked.append((_RANK[LabelKind.IRI], False, 0, words_of(iri), "", LabelKind.IRI))
        # Where an ontology gives several preferred labels, the IRI often spells out the main one.
        spelled = words_of(iri).lower() if len(ranked) > 1 else ""
        ranked.sort(
            key=lambda label: (*label[:3], label[3].lower().replace("-", " ") != spelled, *label[3:5])
        )
        distinct: dict[tuple[str, str], Label] = {}
        for *_, text, language, kind in ranked:
            distinct.setdefault((text, language), Label(text, kind, language))
        return tuple(distinct.values())

    def definition(self, iri: str) -> str:
        for predicate in self._definitions:
            texts = [text for value in self._index.values(iri, predicate) for text in self._texts(value)]
            if texts:
                return min(texts, key=lambda found: (_is_foreign(found[1]), found))[0]
        return ""

    def context(self, iri: str) -> tuple[str, ...]:
        values = self._index.values(iri, t.CONTEXT)
        return tuple(dict.fromkeys(text for value in values for text, _ in self._texts(value)))

    def xrefs(self, iri: str) -> tuple[str, ...]:
        """A thesaurus says by skos:exactMatch what an OBO ontology says by an xref."""
        stated = self.identifiers(iri, t.XREF)
        known = {as_curie(xref).lower() for xref in stated}
        matches = (as_curie(other) for other in self._index.nodes(iri, _EXACT_MATCH) if not t.is_blank(other))
        return tuple(sorted({*stated, *(match for match in matches if match.lower() not in known)}))

    def is_deprecated(self, iri: str) -> bool:
        return any(value.lower() in ("true", "1") for value in self.identifiers(iri, t.DEPRECATED))

    def use_in_alignment(self, iri: str) -> bool:
        return not any(value.lower() in ("false", "0") for value in self.identifiers(iri, _USE_IN_ALIGNMENT))

    def replacements(self, iri: str) -> tuple[str, ...]:
        return self._named(iri, *_REPLACEMENTS)

    def considered(self, iri: str) -> tuple[str, ...]:
        return self._named(iri, t.CONSIDER)

    def _named(self, iri: str, *predicates: str) -> tuple[str, ...]:
        """Give IRIs, although ontologies often name another term by the text of its CURIE."""
        found = set()
        for value in (value for predicate in predicates for value in self.identifiers(iri, predicate)):
            if (curie := _CURIE.fullmatch(value)) and curie[1] != "urn":
                space = self._spaces.get(curie[1])
                found.add(space + curie[2] if space else self._expander.expand(f"{curie[1]}:{curie[2]}"))
            else:
                found.add(value)
        return tuple(sorted(found))

    @cached_property
    def _spaces(self) -> dict[str, str]:
        """Find the commonest namespace of each prefix that the file's own IRIs have, as in …/efo/EFO_1."""
        counts = Counter(
            (prefixed[1], prefixed[0]) for iri in sorted(self._iris) if (prefixed := _PREFIXED.match(iri))
        )
        return dict(space for space, _ in reversed(counts.most_common()))

    def identifiers(self, iri: str, predicate: str) -> tuple[str, ...]:
        """Values that may be written as text, as an IRI, or as a resource with a label."""
        found = set()
        for value in self._index.values(iri, predicate):
            named = isinstance(value, str) and not t.is_blank(value)
            if named and (predicate in (*_REPLACEMENTS, t.CONSIDER) or not self._texts(value)):
                found.add(str(value))
            else:
                found.update(text for text, _ in self._texts(value))
        return tuple(sorted(found))

    def _texts(self, value: t.Term) -> list[tuple[str, str]]:
        """The (text, language) of a literal, or of the labels of a resource that stands for one."""
        terms = [value]
        if isinstance(value, str):
            terms = self._index.values(value, _LITERAL_FORM) or self._index.values(value, t.LABEL)
        texts = (
            (collapse(term.value), term.language.lower()) for term in terms if isinstance(term, t.Literal)
        )
        return [found for found in texts if found[0]]


def _is_foreign(language: str) -> bool:
    return language.partition("-")[0] not in ("", "en")
