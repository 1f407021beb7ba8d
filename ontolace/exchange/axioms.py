"""Reads mappings that are stated in RDF: SKOS mapping properties, OWL bridge axioms, and SSSOM's axioms."""

from collections import defaultdict
from collections.abc import Iterable

from ontolace.core.errors import ContentError
from ontolace.core.iri import OWL, RDFS, SKOS, is_vocabulary, namespace_of
from ontolace.core.mapping_set import MappingSet, Refusal
from ontolace.core.parsers.rdf import Literal, Triple
from ontolace.core.prefixes import STANDARD_PREFIXES
from ontolace.exchange.identifiers import Curies
from ontolace.exchange.records import fields_in, read_records
from ontolace.exchange.relations import relation_named

_SSSOM = STANDARD_PREFIXES["sssom"]
_ANNOTATED = tuple(f"{OWL}annotated{part}" for part in ("Source", "Property", "Target"))
_DENIED = tuple(OWL + part for part in ("sourceIndividual", "assertionProperty", "targetIndividual"))
_SLOTS = tuple(f"{_SSSOM}{part}_id" for part in ("subject", "predicate", "object"))
_PEOPLE = {_SSSOM + slot for slot in ("reviewer_id", "reviewer_label")}
_WITHIN_A_THESAURUS = {SKOS + name for name in ("related", "broader", "narrower")}
_VOCABULARIES = SKOS, OWL, RDFS + "sub", STANDARD_PREFIXES["semapv"]


class _Iris(Curies):
    """In RDF, every term is a whole IRI already."""

    def expand(self, written: str, place: str) -> str:
        return written


def read_axioms(triples: Iterable[Triple], for_review: bool) -> MappingSet:
    stated, is_sssom = [], False
    about: dict[str, dict[str, str]] = defaultdict(dict)
    for subject, predicate, value in triples:
        text, said = value.value if isinstance(value, Literal) else value, about[subject]
        said[predicate] = f"{said[predicate]}|{text}" if predicate in _PEOPLE and predicate in said else text
        is_sssom |= any(term.startswith(_SSSOM) for term in (subject, predicate, text))
        if isinstance(value, str) and _is_mapping(predicate):
            stated.append((subject, predicate, value))
    # What an axiom says about a statement holds in place of the bare statement, which may be missing.
    described = defaultdict(list)
    for node, said in about.items():
        for parts in (_ANNOTATED, _DENIED, _SLOTS):
            subject, predicate, other = (said.get(part, "") for part in parts)
            if predicate and (_is_mapping(predicate) or any(key.startswith(_SSSOM) for key in said)):
                unnamed = f"_:{node}"
                described[subject or unnamed, predicate, other or unnamed].append(
                    _fields(said, parts is _DENIED)
                )
    if about and not (stated or described or is_sssom):
        raise ContentError("this RDF has no mappings: no Alignment element, SKOS match or OWL equivalence")
    axioms = [
        statement
        for statement in stated
        if not (statement[1].startswith(SKOS) or (is_sssom and statement in described))
    ]
    if 2 * sum(map(_is_internal, axioms)) > len(axioms):
        raise ContentError("this is an ontology, not a file of mappings: its axioms relate its own classes")
    records, refused = [], []
    for number, (subject, predicate, other) in enumerate(dict.fromkeys([*stated, *described]), 1):
        if subject.startswith("_:") or other.startswith("_:"):
            refused.append(
                Refusal(f"statement {number}", "they map expressions or literals, not named entities")
            )
            continue
        for fields in described.get((subject, predicate, other)) or [{}]:
            ends = {"subject": subject, "object": other}
            labels = {f"{end}_label": about.get(iri, {}).get(RDFS + "label", "") for end, iri in ends.items()}
            records.append((f"statement {number}", labels | fields | ends | {"relation": predicate}))
    return read_records(records, _Iris({}, (), ()), for_review, refused=refused)


def _is_mapping(predicate: str) -> bool:
    is_known = predicate.startswith(_VOCABULARIES) and predicate not in _WITHIN_A_THESAURUS
    return is_known and relation_named(predicate) is not None


def _is_internal(axiom: tuple[str, str, str]) -> bool:
    """Say whether an axiom is one with which an ontology builds its own hierarchy."""
    subject, _, other = axiom
    is_unnamed = any(end.startswith("_:") or is_vocabulary(end) for end in (subject, other))
    return is_unnamed or namespace_of(subject) == namespace_of(other)


def _fields(said: dict[str, str], is_denied: bool) -> dict[str, str]:
    slots = {slot.removeprefix(_SSSOM): value for slot, value in said.items() if slot.startswith(_SSSOM)}
    fields = fields_in(slots | {"comment": said.get(RDFS + "comment", slots.get("comment", ""))})
    if is_denied or fields["modifier"].endswith("NegatedPredicate"):
        fields["modifier"] = "Not"
    return {name: value for name, value in fields.items() if value}
