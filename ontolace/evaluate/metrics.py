"""Precision, recall and F1, counted as the OAEI counts them."""

from collections.abc import Iterable
from dataclasses import dataclass

from ontolace.model.iri import is_vocabulary
from ontolace.model.mapping import Mapping, Relation


@dataclass(frozen=True)
class Evaluation:
    """``ignored`` counts the predictions that are neither right nor wrong."""

    precision: float
    recall: float
    f1: float
    correct: int
    predicted: int
    expected: int
    ignored: int
    warnings: tuple[str, ...] = ()

    @classmethod
    def from_counts(cls, correct: int, predicted: int, expected: int, ignored: int = 0) -> "Evaluation":
        ratios = (
            correct / (predicted or 1),
            correct / (expected or 1),
            2 * correct / (predicted + expected or 1),
        )
        return cls(*ratios, correct, predicted, expected, ignored)


def evaluate(predictions: Iterable[Mapping], reference: Iterable[Mapping]) -> Evaluation:
    """Compare (subject, object, relation).

    Left out are pairs that the reference marks ``?``, relations that it never uses, and terms of the
    ontology languages themselves.
    """
    found, given = _triples(predictions), _triples(reference)
    unknown = {triple[:2] for triple in given if triple[2] is Relation.UNKNOWN}
    expected = {triple for triple in given if triple[:2] not in unknown and _is_about_the_subject(triple)}
    relations = {triple[2] for triple in expected}
    judged = {
        triple
        for triple in found
        if triple[2] in relations and triple[:2] not in unknown and _is_about_the_subject(triple)
    }
    return Evaluation.from_counts(
        len(judged & expected), len(judged), len(expected), len(found) - len(judged)
    )


def seems_reversed(predictions: Iterable[Mapping], reference: Iterable[Mapping]) -> bool:
    found, given = {mapping.pair for mapping in predictions}, {mapping.pair for mapping in reference}
    return sum(pair[::-1] in given for pair in found) > len(found & given)


def _triples(mappings: Iterable[Mapping]) -> set[tuple[str, str, Relation]]:
    return {mapping.claim for mapping in mappings}


def _is_about_the_subject(triple: tuple[str, str, Relation]) -> bool:
    return not is_vocabulary(triple[0]) and not is_vocabulary(triple[1])
