"""The crosswalk as a method, so that its runs are stored, updated and explained as any other's."""

from collections.abc import Iterable, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from ontolace.core.crosswalk import Levels
from ontolace.core.mapping import Candidate, Mapping, Origin, Outcome, Relation
from ontolace.core.trained import ModelSpecs
from ontolace.matcher.arrays import Floats, Ints, places_in, rank_in_group
from ontolace.matcher.base import Matcher, Task
from ontolace.matcher.crosswalk.codes import Codes
from ontolace.matcher.crosswalk.comparison import CodeComparison
from ontolace.matcher.crosswalk.ranking import Given, Ranking, Stage
from ontolace.matcher.extension import Expand
from ontolace.matcher.lace.models import embed, train_models
from ontolace.matcher.neural.models import ModelStore
from ontolace.matcher.pair_model.model import PairModel

if TYPE_CHECKING:
    from ontolace.core.settings import Settings


class Crosswalk(Matcher):
    """Places the source's leaves. The pairs get their relations later, in ``review/links.py``."""

    USES = ("--rules",)
    THRESHOLD = 0.4
    FINDS_NAMES = True

    @classmethod
    def train(cls, tasks: Sequence[Task], settings: "Settings", models: ModelStore) -> ModelSpecs:
        return train_models(tasks, settings, models)

    def match(self, expand: Expand) -> list[Candidate]:
        stage, scores = self._scored
        kept = rank_in_group(stage.sources, scores) < self.settings.top
        return [
            Candidate(
                m := self._mapping(row),
                Outcome.MAPPED if m.weight >= self.threshold else Outcome.BELOW_THRESHOLD,
            )
            for row in np.flatnonzero(kept).tolist()
        ]

    def similarity(self, source: Ints, target: Ints) -> Floats:
        """A pair that is no candidate scores 0."""
        rows = places_in(
            self._scored[0].pairs, self.numbered(self.pair.iris(source, target), keeps_places=True)
        )
        return np.asarray(self._scored[1][rows] * (rows >= 0))

    def summary(self) -> dict[str, Any]:
        return super().summary() | {"level": self.settings.level or self._levels[1].usual_level}

    @cached_property
    def ranking(self) -> Ranking:
        read = self._read if "pairs" in self.specs else None
        level = np.array([self._rows[1][iri] for iri in self._targets.values()])
        return Ranking(self._comparison, level, read, self.settings.top)

    def numbered(self, pairs: Iterable[tuple[str, str]], keeps_places: bool = False) -> Ints:
        """Number pairs of IRIs, with their targets at the chosen level. Any other is left out, or is -1."""
        sources, targets = self._rows
        numbers = [
            sources[one] * len(targets) + targets[self._targets[other]]
            if one in sources and other in self._targets
            else -1
            for one, other in pairs
        ]
        found = np.array(numbers, np.int64)
        return found if keeps_places else np.unique(found[found >= 0])

    def given(self, links: Sequence[tuple[str, str]], rejected: Sequence[tuple[str, str]]) -> Given:
        """A source with a link is taken to have all of its links. A pair without an object denies any."""
        numbers, complete = self.numbered(links), np.zeros(len(self._rows[0]), bool)
        complete[numbers // len(self._targets)] = True
        complete[[self._rows[0][one] for one, other in rejected if not other and one in self._rows[0]]] = True
        # That a code is not in one leaf leaves open whether it is in that leaf's group.
        denied = self.numbered(pair for pair in rejected if self._targets.get(pair[1]) == pair[1])
        return Given(numbers, denied, complete)

    @cached_property
    def _levels(self) -> tuple[Levels, Levels]:
        return Levels(self.task.source), Levels(self.task.target)

    @cached_property
    def _targets(self) -> dict[str, str]:
        return self._levels[1].at(self.settings.level)

    @cached_property
    def _rows(self) -> list[dict[str, int]]:
        return [
            {iri: row for row, iri in enumerate(iris)} for iris in (self._levels[0].leaves, self._targets)
        ]

    @cached_property
    def _comparison(self) -> CodeComparison:
        with self.tracker.stage("candidates", "Finding candidates"):
            source, target = (
                Codes.of(side, self.pair.texts, levels, list(rows))
                for side, levels, rows in zip(self.pair.sides, self._levels, self._rows, strict=True)
            )
            embedded = partial(embed, self.specs, self.models)
            return CodeComparison(self.pair, source, target, embedded, self.models.hardware)

    @cached_property
    def _scored(self) -> tuple[Stage, Floats]:
        task, ranking = self.task, self.ranking
        given = self.given([m.pair for m in (*task.known, *task.accepted)], [m.pair for m in task.rejected])
        with self.tracker.stage("score", "Ranking each code's candidates"):
            stage, scores, self.state["link_weights"] = ranking.scored(given)
        return stage, scores

    def _read(self, sources: Ints, targets: Ints) -> Floats:
        source, target = self.pair.sides
        mentions = zip(source.first[sources].tolist(), target.first[targets].tolist(), strict=True)
        pairs = [(source.describe(left), target.describe(right)) for left, right in mentions]
        return np.exp(PairModel(self.specs, self.models)(pairs))

    def _mapping(self, row: int) -> Mapping:
        (stage, scores), comparison = self._scored, self._comparison
        one, other = divmod(int(stage.pairs[row]), len(comparison.target))
        ends = (
            comparison.source.side.entities[comparison.source.position[one]],
            comparison.target.side.entities[comparison.target.position[other]],
        )
        evidence = {name: round(float(values[row]), 3) for name, values in stage.evidence.items()}
        origin = Origin.EXACT if evidence["exact"] else Origin.MODEL
        score = round(float(scores[row]), 4)
        return Mapping(
            ends[0].iri, ends[1].iri, Relation.CLOSE, score, origin, ends[0].label, ends[1].label, evidence
        )
