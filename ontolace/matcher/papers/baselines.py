"""The BERTMap report's baselines. None of them is trained."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ontolace.core.trained import ModelSpecs
from ontolace.matcher.arrays import Floats, Ints, group_max, row_dots, unit_rows
from ontolace.matcher.base import Task
from ontolace.matcher.neural.encoder import FirstToken, LabelModel, TokenMean
from ontolace.matcher.neural.models import ModelStore
from ontolace.matcher.papers.indexed import SubwordMatcher

if TYPE_CHECKING:
    from ontolace.core.settings import Settings

_BLOCK = 100_000


class StringMatch(SubwordMatcher):
    THRESHOLD = LEAST = 1.0

    @classmethod
    def train(cls, tasks: Sequence[Task], settings: "Settings", models: ModelStore) -> ModelSpecs:
        return {}

    def scores(self, source: Ints, target: Ints, least: float) -> Floats:
        return np.zeros(len(source), dtype=np.float32)


class EditSimilarity(StringMatch):
    """One minus the normalised Levenshtein distance of the closest two labels."""

    THRESHOLD, LEAST = 0.92, 0.8

    def scores(self, source: Ints, target: Ints, least: float) -> Floats:
        from rapidfuzz.distance import Levenshtein
        from rapidfuzz.process import cpdist

        texts, parts = np.array(self.pair.texts, dtype=object), []
        for block in (slice(start, start + _BLOCK) for start in range(0, len(source), _BLOCK)):
            which, left, right = self.pair.label_pairs(source[block], target[block])
            ones, others = texts[self.pair.source.text[left]], texts[self.pair.target.text[right]]
            values = cpdist(ones, others, scorer=Levenshtein.normalized_similarity, workers=-1)
            # In float32, 9 letters of 10 would fall just short of a threshold of 0.9.
            parts.append(group_max(which, np.minimum(values + 1e-6, 1), len(source[block])))
        return np.concatenate(parts)


class MeanEmbeddings(SubwordMatcher):
    """The cosine of two classes, each the mean of its labels' embeddings."""

    THRESHOLD = 0.95
    SHORT_CUT = False
    MODEL_CLASS: type[LabelModel] = TokenMean

    @classmethod
    def train(cls, tasks: Sequence[Task], settings: "Settings", models: ModelStore) -> ModelSpecs:
        return {"encoder": models.pretrained(settings.model_name, cls.MODEL_CLASS)}

    def scores(self, source: Ints, target: Ints, least: float) -> Floats:
        return row_dots(self._classes[0], source, self._classes[1], target)

    @cached_property
    def _classes(self) -> list[Floats]:
        labels = self.models.embed(self.specs["encoder"], self.MODEL_CLASS, self.pair.texts)
        return [unit_rows(side.by_text(len(labels)) @ labels) for side in self.pair.sides]


class ClsEmbeddings(MeanEmbeddings):
    THRESHOLD = 0.99
    MODEL_CLASS = FirstToken
