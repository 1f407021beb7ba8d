"""The procedure that BERTMap shares with its baselines: candidates, the best for each class, validation."""

from abc import abstractmethod
from functools import cached_property, partial
from typing import Any

import numpy as np

from ontolace.core.mapping import Candidate, Mapping, Origin, Outcome, as_mapped
from ontolace.matcher.arrays import Floats, Ints, rank_in_group
from ontolace.matcher.base import Matcher
from ontolace.matcher.extension import Expand, IriPair
from ontolace.matcher.neural.pretrained import load_tokenizer
from ontolace.matcher.papers.subwords import SubwordIndex
from ontolace.matcher.papers.validation import THRESHOLDS, Scored, choose
from ontolace.matcher.selection import select

CANDIDATES = {"fast": 20, "balanced": 200, "thorough": 200}
EXTENSION_THRESHOLD = 0.9


class SubwordMatcher(Matcher):
    USES: tuple[str, ...] = ("--validation",)
    #: Scores below this are not needed, unless validation chooses it as the threshold.
    LEAST = 0.5
    #: Whether validation may then go lower. Low scores take the longest to find.
    DESCENDS = False
    #: How many partners a class may keep, where there are no validation mappings.
    PARTNERS = 1
    EXTENDS = False
    #: Whether two classes that share a label score 1, which no other candidate can beat.
    SHORT_CUT = True

    @abstractmethod
    def scores(self, source: Ints, target: Ints, least: float) -> Floats:
        """Score pairs of classes. Any value below ``least`` may stand for a score below it."""

    def similarity(self, source: Ints, target: Ints) -> Floats:
        return self._scores(source, target, 0)

    def summary(self) -> dict[str, Any]:
        return {name: self.state[name] for name in ("direction", "threshold")}

    def match(self, expand: Expand) -> list[Candidate]:
        settings, choosing = self.settings, bool(self.task.validation)
        validated = self.state.get("validated", choosing)
        direction: str = "src2tgt" if settings.direction == "auto" and not choosing else settings.direction
        least = self.state.get("least", min(self.LEAST, settings.threshold or 1))
        direction, threshold = (
            self.state.get("direction", direction),
            self.state.get("threshold", self.threshold),
        )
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
            kept |= self.extended(kept, expand, partial(self._scores, least=least), EXTENSION_THRESHOLD)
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
        misses = [Candidate(m, Outcome.BELOW_THRESHOLD) for m in found if m.pair not in chosen]
        mappings = [mapping for mapping in found if mapping.pair in chosen]
        one_to_one = self.settings.cardinality == "one-to-one"
        return (select(mappings, 0, lambda _: False) if one_to_one else as_mapped(mappings)) + misses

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
        """Predict in the direction that is asked for, or in all three for ``auto``."""
        sets = {
            name: self._predict(searching, least, partners)
            for searching, name in enumerate(("src2tgt", "tgt2src"))
            if direction in (name, "combined", "auto")
        }
        if len(sets) == 2:
            sets = (sets if direction == "auto" else {}) | {"combined": sets["src2tgt"] | sets["tgt2src"]}
        return sets

    def _predict(self, searching: int, least: float, partners: int) -> Scored:
        with self.tracker.stage("candidates", "Finding candidates"):
            index = SubwordIndex(self.pair, load_tokenizer(self.settings.model_name), searching)
            easy = self._equal[:, [searching, 1 - searching]][: None if self.SHORT_CUT else 0]
            easy = easy[np.argsort(-index.scores(easy[:, 0], easy[:, 1]), kind="stable")]
            rest = np.setdiff1d(np.arange(len(self.pair.sides[searching])), easy[:, 0])
            k = self.settings.candidates or CANDIDATES[self.settings.effort]
            ends = np.concatenate([easy, np.column_stack(index.top(rest, k))])
        source, target = ends[:, searching], ends[:, 1 - searching]
        with self.tracker.stage("score", "Scoring candidates"):
            scores = self._scores(source, target, least)
        best = (rank_in_group(ends[:, 0], scores) < partners) & (scores >= least)
        return dict(zip(self.pair.iris(source[best], target[best]), scores[best].tolist(), strict=True))

    def _mapping(self, pair: IriPair, score: float, predicted: bool) -> Mapping:
        source, target = (side.position[iri] for side, iri in zip(self.pair.sides, pair, strict=True))
        differ = set(self.pair.source.labels(source)).isdisjoint(self.pair.target.labels(target))
        origin = Origin.EXTENSION if not predicted else Origin.MODEL if differ else Origin.EXACT
        return self.pair.mapping(source, target, min(round(score, 6), 1.0), origin)


def _wants_less(choice: tuple[str, float, float], least: float) -> bool:
    _, threshold, f1 = choice
    return threshold == least or not f1
