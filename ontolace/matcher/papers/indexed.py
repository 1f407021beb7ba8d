"""The procedure that BERTMap shares with its baselines: candidates, the best for each class, validation."""

from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np

from ontolace.matcher.arrays import Floats, Ints, rank_in_group
from ontolace.matcher.base import Method
from ontolace.matcher.extension import Expand, IriPair, extend
from ontolace.matcher.neural.pretrained import load_tokenizer
from ontolace.matcher.papers.subwords import SubwordIndex
from ontolace.matcher.papers.validation import THRESHOLDS, Scored, choose
from ontolace.matcher.selection import select
from ontolace.model.mapping import Candidate, Mapping, Relation

CANDIDATES = {"fast": 20, "balanced": 200, "thorough": 200}
EXTENSION_THRESHOLD = 0.9


class Indexed(Method):
    USES: tuple[str, ...] = ("--validation",)
    #: Scores below this are not needed, unless validation chooses it as the threshold.
    LEAST = 0.5
    #: Whether validation may then go lower. Low scores take the longest to find.
    DESCENDS = False
    #: With no validation mappings: the threshold, and how many partners a class may keep.
    THRESHOLD: float
    PARTNERS = 1
    EXTENDS = False
    #: Whether two classes that share a label score 1, which no other candidate can beat.
    SHORT_CUT = True

    @abstractmethod
    def scores(self, source: Ints, target: Ints, least: float) -> Floats:
        """Any value below ``least`` may stand for a score below it."""

    def similarity(self, source: Ints, target: Ints) -> Floats:
        return self._scores(source, target, 0)

    def summary(self) -> dict[str, Any]:
        return {name: self.state[name] for name in ("direction", "threshold")}

    def match(self, expand: Expand) -> tuple[list[Mapping], list[Candidate]]:
        settings, choosing = self.settings, bool(self.task.validation)
        validated = self.state.get("validated", choosing)
        direction: str = "src2tgt" if settings.direction == "auto" and not choosing else settings.direction
        threshold = settings.threshold or self.THRESHOLD
        least = self.state.get("least", min(self.LEAST, settings.threshold or 1))
        direction, threshold = self.state.get("direction", direction), self.state.get("threshold", threshold)
        first = self.state.get("before_extension", threshold)
        best = partial(choose, task=self.task, fixed=settings.threshold, scaled=settings.scaled_validation)
        sets = self._predictions(direction, least, 1 if validated else self.PARTNERS)
        if choosing and self.DESCENDS and not settings.threshold and _wants_less(best(sets, least), least):
            least = THRESHOLDS[0]
            sets = self._predictions(direction, least, 1)
        if choosing:
            direction, threshold, _ = best(sets, least)
            first = threshold
        predicted = sets[direction]
        kept = {pair: score for pair, score in predicted.items() if score >= first or not validated}
        if self.EXTENDS:
            kept |= self._extended(list(kept), expand, least)
        if self.EXTENDS and choosing:
            _, threshold, _ = best({direction: kept}, least)
        self.state = {
            "direction": direction,
            "threshold": threshold,
            "before_extension": first,
            "validated": validated,
            "least": least,
        }
        chosen = {pair for pair, score in kept.items() if score >= threshold}
        found = [
            self._mapping(pair, score, pair in predicted)
            for pair, score in sorted((predicted | kept).items())
        ]
        found.sort(key=lambda mapping: -mapping.weight)
        misses = [Candidate(mapping, "below_threshold") for mapping in found if mapping.pair not in chosen]
        mappings = [mapping for mapping in found if mapping.pair in chosen]
        if self.settings.cardinality == "one-to-one":
            mappings, outranked = select(mappings, 0, lambda _: False)
            misses += outranked
        return mappings, misses

    @cached_property
    def _equal(self) -> Ints:
        return self.pair.sharing(np.arange(len(self.pair.texts)))

    def _scores(self, source: Ints, target: Ints, least: float) -> Floats:
        size, scores = len(self.pair.target), np.ones(len(source), dtype=np.float32)
        hard = ~(np.isin(source * size + target, self._equal @ [size, 1]) & self.SHORT_CUT)
        if hard.any():
            scores[hard] = self.scores(source[hard], target[hard], least)
        return scores

    def _predictions(self, direction: str, least: float, partners: int) -> dict[str, Scored]:
        """By direction: the one that is asked for, or all three for ``auto``."""
        sets = {
            name: self._predict(seeker, least, partners)
            for seeker, name in enumerate(("src2tgt", "tgt2src"))
            if direction in (name, "combined", "auto")
        }
        if len(sets) == 2:
            sets = (sets if direction == "auto" else {}) | {"combined": sets["src2tgt"] | sets["tgt2src"]}
        return sets

    def _predict(self, seeker: int, least: float, partners: int) -> Scored:
        with self.tracker.stage("candidates", "Finding candidates"):
            index = SubwordIndex(self.pair, load_tokenizer(self.settings.model_name), seeker)
            easy = self._equal[:, [seeker, 1 - seeker]][: None if self.SHORT_CUT else 0]
            easy = easy[np.argsort(-index.scores(easy[:, 0], easy[:, 1]), kind="stable")]
            rest = np.setdiff1d(np.arange(len(self.pair.sides[seeker])), easy[:, 0])
            k = self.settings.candidates or CANDIDATES[self.settings.effort]
            ends = np.concatenate([easy, np.column_stack(index.top(rest, k))])
        source, target = ends[:, seeker], ends[:, 1 - seeker]
        with self.tracker.stage("score", "Scoring candidates"):
            scores = self._scores(source, target, least)
        best = (rank_in_group(ends[:, 0], scores) < partners) & (scores >= least)
        return dict(zip(self.pair.iris(source[best], target[best]), scores[best].tolist(), strict=True))

    def _extended(self, start: Sequence[IriPair], expand: Expand, least: float) -> Scored:
        scored: Scored = {}

        def score(pairs: list[IriPair]) -> list[float]:
            ends = self.pair.positions(pairs)
            usable, scores = ends.min(axis=1) >= 0, np.zeros(len(ends))
            scores[usable] = self._scores(ends[usable, 0], ends[usable, 1], least)
            scored.update(zip(pairs, scores.tolist(), strict=True))
            return list(scores)

        with self.tracker.stage("extend", "Extending along the hierarchies"):
            return {pair: scored[pair] for pair in extend(start, expand, score, EXTENSION_THRESHOLD)}

    def _mapping(self, pair: IriPair, score: float, predicted: bool) -> Mapping:
        ends = [(side, side.position[iri]) for side, iri in zip(self.pair.sides, pair, strict=True)]
        ones, others = (set(side.labels(place)) for side, place in ends)
        origin = "extension" if not predicted else "model" if ones.isdisjoint(others) else "exact"
        labels = (side.entities[place].label for side, place in ends)
        return Mapping(*pair, Relation.EQUIVALENT, min(round(score, 6), 1.0), origin, *labels)  # type: ignore[arg-type]


def _wants_less(choice: tuple[str, float, float], least: float) -> bool:
    _, threshold, f1 = choice
    return threshold == least or not f1
