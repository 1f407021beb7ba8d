"""BERTMap: a classifier that was fine-tuned to tell synonyms scores all label pairs of two classes.

The classifier starts from the pair model, or as in the report from a language model that knows no synonyms.
"""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import expit

from ontolace.core.errors import InputError
from ontolace.core.progress import Advance
from ontolace.core.trained import ModelSpecs, TrainingExample
from ontolace.matcher.arrays import Floats, Ints, spans
from ontolace.matcher.base import Task, planned, trained_layers
from ontolace.matcher.descriptions import Answer, Description, Example
from ontolace.matcher.neural.classifier import BATCH, classifying
from ontolace.matcher.neural.cross_encoder import CrossEncoder, joined
from ontolace.matcher.neural.models import ModelStore
from ontolace.matcher.pair_model.model import PairModel, same_odds
from ontolace.matcher.papers.indexed import SubwordMatcher
from ontolace.matcher.papers.synonyms import build_corpora

if TYPE_CHECKING:
    from ontolace.core.settings import Settings

EPOCHS, VALIDATIONS_PER_EPOCH = 3, 10
#: The most steps, and the learning rate. ``thorough`` is the report's own training.
BUDGETS = {"fast": (400, 2e-4), "balanced": (4000, 1e-4), "thorough": (10**9, 5e-5)}
#: The learning rate of the pair model, whose layers are small.
PAIR_RATE = 5e-4
_BLOCK = 20_000
# Only an equal label scores 1.
_MOST = np.float32(0.999999)


class BertMap(SubwordMatcher):
    USES = ("--validation", "--background")
    LEAST, THRESHOLD, PARTNERS = 0.9, 0.9995, 10
    DESCENDS = EXTENDS = True

    @classmethod
    def train(cls, tasks: Sequence[Task], settings: "Settings", models: ModelStore) -> ModelSpecs:
        base = (
            PairModel.shipped(settings.reader, models)
            if settings.uses_pair_model
            else {"classifier": models.pretrained(settings.model_name, CrossEncoder)}
        )
        with models.tracker.stage("corpus", "Building the corpora"):
            training, validation = build_corpora(tasks, settings.corpora, settings.seed)
        if not training:
            raise InputError(
                f"The corpora {'+'.join(settings.corpora)} are empty: io needs synonyms or ids, "
                "co needs --known, and cp needs --background"
            )
        epoch, (most, rate) = math.ceil(len(training) / BATCH), BUDGETS[settings.effort]
        steps = settings.steps or min(most, EPOCHS * epoch)
        models.examples += [
            TrainingExample(
                "synonyms" if is_same else "others", one, other, "same" if is_same else "different"
            )
            for one, other, is_same in training[: steps * BATCH]
        ]
        if "pairs" in base:
            plan = planned(settings, steps, PAIR_RATE, None)
            examples = [
                Example(
                    Description.of(one), Description.of(other), Answer.SAME if is_same else Answer.DIFFERENT
                )
                for one, other, is_same in training[: plan.steps * BATCH]
            ]
            return base | {"pairs": PairModel(base, models).trained(examples, plan, BATCH)}
        plan = planned(
            settings, steps, rate, trained_layers(settings), max(4, VALIDATIONS_PER_EPOCH * steps // epoch)
        )
        # A short training is validated on a sample, so that validation takes no longer than training.
        validation = validation[: max(256, steps * BATCH // (2 * plan.validations))]
        spec = models.fine_tune(
            base["classifier"],
            CrossEncoder,
            (training, validation),
            plan,
            lambda n: classifying(n, training, validation, plan),
        )
        return {"classifier": spec}

    def scores(self, source: Ints, target: Ints, least: float) -> Floats:
        with self.tracker.stage("score", "Reading pairs of labels", len(source)) as advance:
            blocks = (slice(start, start + _BLOCK) for start in range(0, len(source), _BLOCK))
            return np.concatenate([self._means(source[b], target[b], least, advance) for b in blocks])

    def _logits(self, pairs: list[tuple[str, str]]) -> Floats:
        if "pairs" in self.specs:
            described = [(Description.of(one), Description.of(other)) for one, other in pairs]
            return same_odds(PairModel(self.specs, self.models).cached(described, lambda _: None))
        texts = [joined(*pair) for pair in pairs]
        return self.models.outputs(self.specs["classifier"], CrossEncoder, texts, lambda _: None)[:, 0]

    def _means(self, source: Ints, target: Ints, least: float, advance: Advance) -> Floats:
        """The mean over label pairs. A pair of classes is given up once it can no longer reach ``least``."""
        ones, others = self.pair.sides
        widths = others.count[target]
        sizes = ones.count[source] * widths
        read, shortfall = np.zeros_like(sizes), np.zeros(len(sizes))
        alive, allowed = np.arange(len(sizes)), sizes * (1 - least)
        while len(alive):
            # No fewer than could rule a pair out, and twice as many each round.
            wanted = np.maximum((allowed - shortfall).astype(np.int64) + 1, read)
            counts = np.minimum(wanted, sizes - read)[alive]
            which, offset = spans(read[alive], counts)
            rows = alive[which]
            left = ones.text[ones.first[source[rows]] + offset // widths[rows]]
            right = others.text[others.first[target[rows]] + offset % widths[rows]]
            texts = [(self.pair.texts[a], self.pair.texts[b]) for a, b in zip(left, right, strict=True)]
            shortfall[alive] += np.bincount(which, expit(-self._logits(texts).astype(float)))
            read[alive] += counts
            going = (read < sizes)[alive] & (shortfall <= allowed)[alive]
            advance(int((~going).sum()))
            alive = alive[going]
        return np.asarray(np.minimum(1 - shortfall / sizes, _MOST), dtype=np.float32)
