"""Precision, recall and F1, counted as the OAEI counts them."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any, NamedTuple, Self

from ontolace.core.iri import is_vocabulary
from ontolace.core.mapping import Mapping, Relation
from ontolace.core.ontology import Ontology
from ontolace.core.serialising import Result
from ontolace.core.text import normalise

CALIBRATION_BINS = 10
_FIGURES = ("precision", "recall", "f1", "recall_plus", "correct", "predicted", "expected", "ignored")


class Point(NamedTuple):
    threshold: float
    precision: float
    recall: float
    f1: float


class Bin(NamedTuple):
    """Predictions with similar scores: their mean score, the share that is right, and their number."""

    score: float
    precision: float
    mappings: int


@dataclass(frozen=True)
class Evaluation(Result):
    """``ignored`` counts the predictions that are neither right nor wrong.

    ``recall_plus`` is the recall among reference pairs that share no label, if the ontologies are known.
    ``pairs`` holds the parts of a track, whose counts are summed here.
    """

    precision: float
    recall: float
    f1: float
    correct: int
    predicted: int
    expected: int
    ignored: int
    recall_plus: float | None = None
    hits: tuple[Mapping, ...] = field(default=(), repr=False)
    false_positives: tuple[Mapping, ...] = field(default=(), repr=False)
    misses: tuple[Mapping, ...] = field(default=(), repr=False)
    pairs: dict[str, "Evaluation"] = field(default_factory=dict, repr=False, hash=False)
    warnings: tuple[str, ...] = ()
    #: Of a crosswalk: the share of the codes whose best target, or one of whose five best, is right.
    hits_at_1: float | None = None
    hits_at_5: float | None = None

    @classmethod
    def of(
        cls, hits: Collection[Mapping], wrong: Collection[Mapping], misses: Collection[Mapping], ignored: int
    ) -> Self:
        correct, predicted, expected = len(hits), len(hits) + len(wrong), len(hits) + len(misses)
        ratios = _ratios(correct, predicted, expected)
        return cls(
            *ratios, correct, predicted, expected, ignored, None, tuple(hits), tuple(wrong), tuple(misses)
        )

    @classmethod
    def of_track(cls, pairs: dict[str, "Evaluation"]) -> Self:
        """Sum the counts of a track's pairs, which gives their micro-average."""
        parts = pairs.values()
        hits, wrong, misses = (
            [m for part in parts for m in getattr(part, name)]
            for name in ("hits", "false_positives", "misses")
        )
        total = cls.of(hits, wrong, misses, sum(part.ignored for part in parts))
        return replace(total, pairs=pairs, warnings=tuple(w for part in parts for w in part.warnings))

    def figures(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _FIGURES}

    def to_json(self) -> dict[str, Any]:
        pairs = {name: part.figures() for name, part in self.pairs.items()}
        hits = {} if self.hits_at_1 is None else {"hits_at_1": self.hits_at_1, "hits_at_5": self.hits_at_5}
        return self.figures() | hits | {"pairs": pairs, "warnings": list(self.warnings)}

    def curve(self) -> list[Point]:
        """Compute what each score would give as the threshold, from the highest down."""
        points, correct, predicted = [], 0, 0
        for score, group in groupby(self._judged(), key=lambda judged: judged[0]):
            answers = [right for _, right in group]
            correct, predicted = correct + sum(answers), predicted + len(answers)
            points.append(Point(score, *_ratios(correct, predicted, self.expected)))
        return points

    def calibration(self) -> list[Bin]:
        bins = []
        for _, group in groupby(
            self._judged(), key=lambda j: min(int(j[0] * CALIBRATION_BINS), CALIBRATION_BINS - 1)
        ):
            scores, answers = zip(*group, strict=True)
            bins.append(Bin(sum(scores) / len(scores), sum(answers) / len(scores), len(scores)))
        return bins

    def _judged(self) -> list[tuple[float, bool]]:
        judged = [(m.weight, True) for m in self.hits] + [(m.weight, False) for m in self.false_positives]
        return sorted(judged, reverse=True)


def evaluate(
    predictions: Iterable[Mapping],
    reference: Iterable[Mapping],
    known: Iterable[Mapping] = (),
    ontologies: Iterable[Ontology] = (),
) -> Evaluation:
    """Compare (subject, object, relation).

    Left out are pairs that are ``known`` or that the reference marks ``?``, relations that it never uses,
    terms of the ontology languages themselves, and predictions for a class that is only there as context.
    """
    entities = {entity.iri: entity for ontology in ontologies for entity in ontology.entities}

    def labelled(m: Mapping) -> Mapping:
        one, other = entities.get(m.subject), entities.get(m.object)
        return replace(m, subject_label=one.label, object_label=other.label) if one and other else m

    def is_trivial(m: Mapping) -> bool:
        ones, others = (
            {normalise(x.written) for x in entities[i].labels} if i in entities else set() for i in m.pair
        )
        return not ones.isdisjoint(others)

    found, given = (
        {m.claim: m for m in sorted(rows, key=lambda m: m.weight)} for rows in (predictions, reference)
    )
    unknown = {claim[:2] for claim in given if claim[2] is Relation.UNKNOWN}
    unknown |= {mapping.pair for mapping in known if mapping.relation is not Relation.UNKNOWN}
    expected = {c for c in given if c[:2] not in unknown and not any(map(is_vocabulary, c[:2]))}
    relations, context = {c[2] for c in expected}, {i for i, e in entities.items() if not e.use_in_alignment}
    judged = {
        c
        for c in found
        if c[2] in relations
        and c[:2] not in unknown
        and not any(is_vocabulary(i) or i in context for i in c[:2])
    }
    hits, wrong, misses = (
        [labelled(rows[claim]) for claim in sorted(claims)]
        for rows, claims in (
            (found, judged & expected),
            (found, judged - expected),
            (given, expected - judged),
        )
    )
    result = Evaluation.of(hits, wrong, misses, len(found) - len(judged))
    hard = [sum(not is_trivial(m) for m in rows) for rows in (hits, misses)]
    return replace(result, recall_plus=hard[0] / sum(hard)) if entities and sum(hard) else result


def seems_reversed(predictions: Iterable[Mapping], reference: Iterable[Mapping]) -> bool:
    found, given = {mapping.pair for mapping in predictions}, {mapping.pair for mapping in reference}
    return sum(pair[::-1] in given for pair in found) > len(found & given)


def _ratios(correct: int, predicted: int, expected: int) -> tuple[float, float, float]:
    return correct / (predicted or 1), correct / (expected or 1), 2 * correct / (predicted + expected or 1)
