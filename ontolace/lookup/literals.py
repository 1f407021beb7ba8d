"""Writes what a lookup found as SSSOM's literal mappings."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from ontolace.core.files import replacing
from ontolace.core.mapping import Mapping, Relation
from ontolace.core.mapping_set import MappingSet, Slots
from ontolace.core.prefixes import STANDARD_PREFIXES
from ontolace.core.text import collapse, normalise
from ontolace.exchange.relations import SKOS_PREDICATES
from ontolace.exchange.sssom import MANUAL, document_of, dump_table, tool_slots
from ontolace.lookup.results import CORRECTED, Fit, Lookup

_RELATIONS = {
    Fit.SAME: Relation.EQUIVALENT,
    Fit.BROADER: Relation.NARROWER,
    Fit.NARROWER: Relation.BROADER,
    Fit.RELATED: Relation.RELATED,
}
_COLUMNS = (
    "subject_label",
    "subject_type",
    "predicate_id",
    "object_id",
    "object_label",
    "mapping_justification",
    "confidence",
)


def write_literals(found: Iterable[Lookup], head: MappingSet, path: Path) -> None:
    """Write one row for each distinct string that has an answer."""
    answered = {collapse(answer.text): answer for answer in found if answer.best}
    # The set's id is made from its mappings.
    mappings = tuple(Mapping(text, best.matches[0].iri) for text, best in answered.items())
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as out:
        dump_table(document_of(replace(head, mappings=mappings), _rows(answered, head.date)), _COLUMNS, out)


def _rows(answered: dict[str, Lookup], date: str) -> Iterator[Slots]:
    for text, (match, *_) in ((text, best.matches) for text, best in answered.items()):
        is_equal, is_manual = normalise(match.matched) == normalise(text), match.note == CORRECTED
        how = STANDARD_PREFIXES["semapv"] + ("LexicalMatching" if is_equal else "CompositeMatching")
        yield {
            "subject_label": text,
            "subject_type": "rdfs literal",
            "predicate_id": SKOS_PREDICATES[_RELATIONS[match.relation]],
            "object_id": (match.iri,),
            "object_label": match.label,
            "mapping_justification": (MANUAL if is_manual else how,),
            "confidence": "" if is_manual else str(match.score),
            "match_string": "" if is_manual else match.matched,
            "mapping_date": date,
            **({} if is_manual else tool_slots()),
        }
