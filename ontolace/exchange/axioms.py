"""Reads mappings that are stated as RDF triples: SKOS mapping properties and OWL bridge axioms."""

from collections import defaultdict
from collections.abc import Iterable

from ontolace.exchange.relations import relation_named
from ontolace.exchange.rows import Rows
from ontolace.model.errors import ContentError
from ontolace.model.iri import OWL, RDFS, SKOS
from ontolace.model.mapping_set import MappingSet
from ontolace.model.prefixes import STANDARD_PREFIXES
from ontolace.system.rdf import Literal, Triple

_PARTS = [f"{OWL}annotated{part}" for part in ("Source", "Property", "Target")]
_CONFIDENCE = STANDARD_PREFIXES["sssom"] + "confidence"


def read_axioms(triples: Iterable[Triple]) -> MappingSet:
    stated, rows, is_ours = [], Rows(), False
    about: dict[str, dict[str, str]] = defaultdict(dict)
    for subject, predicate, value in triples:
        is_ours |= subject.startswith(STANDARD_PREFIXES["sssom"])
        about[subject][predicate] = text = value.value if isinstance(value, Literal) else value
        is_mapping = predicate.startswith((SKOS, OWL, RDFS + "sub")) and relation_named(predicate)
        if is_mapping and predicate != SKOS + "related" and isinstance(value, str):
            stated.append((subject, predicate, text))
    if about and not (stated or is_ours):
        raise ContentError("this RDF has no mappings: no Alignment element, SKOS match or OWL equivalence")
    scores = {
        tuple(map(said.get, _PARTS)): said[_CONFIDENCE] for said in about.values() if _CONFIDENCE in said
    }
    for number, (subject, predicate, other) in enumerate(stated, 1):
        if subject.startswith("_:") or other.startswith("_:"):
            rows.skip(f"statement {number}", "they map expressions, not named entities")
        else:
            labels = about[subject].get(RDFS + "label", ""), about[other].get(RDFS + "label", "")
            score = scores.get((subject, predicate, other), "")
            rows.add(f"statement {number}", subject, other, predicate, score, labels)
    return rows.collected()
