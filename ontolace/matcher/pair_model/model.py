"""The pair model as its callers see it: pairs of descriptions in, and probabilities out."""

import copy
import hashlib
import json
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, cached_property, partial

import numpy as np
import torch
from safetensors.torch import load_file

from ontolace.core.errors import InputError
from ontolace.core.progress import Advance
from ontolace.core.trained import ModelSpec, ModelSpecs
from ontolace.matcher.arrays import Floats
from ontolace.matcher.descriptions import Answer, Description, Example
from ontolace.matcher.languages import MULTILINGUAL
from ontolace.matcher.neural.batches import in_batches
from ontolace.matcher.neural.cache import cached_outputs
from ontolace.matcher.neural.models import ModelStore
from ontolace.matcher.neural.pretrained import download_weights
from ontolace.matcher.neural.trainer import Objective, TrainingPlan
from ontolace.matcher.pair_model.inputs import Descriptions, Inputs, length
from ontolace.matcher.pair_model.layers import WEIGHTS, PairLayers
from ontolace.matcher.pair_model.training import Examples
from ontolace.matcher.pair_model.word_encoder import WordEncoder

_BATCH = {"cpu": 128, "mps": 1024, "cuda": 2048}


class PairModel:
    """Reads pairs with the ``specs`` that ``shipped`` or fine-tuning gave. Nothing loads until it must."""

    def __init__(self, specs: ModelSpecs, models: ModelStore) -> None:
        self._lower, self._upper, self._models = specs["words"], specs["pairs"], models

    @staticmethod
    def shipped(base: str | None, models: ModelStore) -> ModelSpecs:
        """Name the lower layers, which are downloaded if need be, and the package's own upper ones.

        ``base`` is a folder with a copy of the lower layers, or None for the one on huggingface.co.
        """
        name = base or MULTILINGUAL
        try:
            with models.tracker.stage("load", f"Loading {name}"):
                download_weights(name)
            lower = models.pretrained(name, WordEncoder)
        except InputError as error:
            raise InputError(
                f"The pair model needs {name}, which could not be loaded. Run this once where "
                "huggingface.co can be reached, or name a folder with a copy of it by --set reader=FOLDER. "
                "To go without it, and get more wrong mappings, give --set reader=none"
            ) from error
        return PairModel.untuned({"words": lower}, models)

    @staticmethod
    def untuned(specs: ModelSpecs, models: ModelStore) -> ModelSpecs:
        """Put the package's own upper layers on the lower ones of some models."""
        lower = specs["words"]
        return {"words": lower, "pairs": replace(lower, key=models.key(lower.key, _shipped_digest()))}

    def __call__(self, pairs: Sequence[Descriptions]) -> Floats:
        """Give a row for each pair, with the logarithm of each ``Answer``'s probability."""
        if not pairs:
            return np.zeros((0, len(Answer)), np.float32)
        with self._models.tracker.stage("rerank", "Reading pairs with the pair model", len(pairs)) as advance:
            return self.cached(pairs, advance)

    def cached(self, pairs: Sequence[Descriptions], advance: Advance) -> Floats:
        """Give the same, as a part of another stage."""
        texts, file = [json.dumps(pair) for pair in pairs], self._upper.outputs_file(self._models.cache)
        return cached_outputs(file, texts, lambda new: self.read(list(map(_parsed, new)), advance), advance)

    def trained(self, examples: Sequence[Example], plan: TrainingPlan, size: int) -> ModelSpec:
        """Fine-tune a copy of the upper layers on batches of ``size`` examples."""

        def objective() -> Objective:
            pairs, layers = [example[:2] for example in examples], copy.deepcopy(self.layers).train()
            count = len(self.inputs.missing(pairs))
            with self._models.tracker.stage("embed", "Encoding the training examples", count) as advance:
                self.inputs.encode(pairs, advance)
            mixed = self._models.hardware.autocast()
            loss = mixed(partial(Examples(examples, self.inputs, plan.seed).loss, layers, size))
            return Objective(
                dict(layers.named_parameters()), lambda _, generator: loss(generator), is_light=True
            )

        return self._models.train(self._upper, examples, plan, objective)

    def read(self, pairs: Sequence[Descriptions], advance: Advance = lambda _: None) -> Floats:
        """Give the same without the cache on disk."""
        self.inputs.make_room()
        return log_probabilities(self.layers, self.inputs, pairs, advance)

    @property
    def inputs(self) -> Inputs:
        """The names' vectors are kept for as long as the run lasts, also through fine-tuning."""
        if (key := f"{self._lower.key} inputs") not in self._models.of_run:
            encoder = self._models.load(self._lower, WordEncoder)
            if not encoder.is_multilingual_minilm:
                raise InputError(f"The setting reader: {self._lower.model} is no copy of {MULTILINGUAL}")
            self._models.of_run[key] = Inputs(encoder)
        return self._models.of_run[key]  # type: ignore[no-any-return]

    @cached_property
    def layers(self) -> PairLayers:
        with torch.device("meta"):
            layers = PairLayers()
        weights = self._models.weights(self._upper) if self._upper.steps else load_file(WEIGHTS)
        layers.load_state_dict(weights, assign=True)
        return layers.to(self._models.hardware.device, torch.float32).eval()


def same_odds(log_probabilities: Floats) -> Floats:
    """Turn the model's rows into the log-odds of "same"."""
    others = np.logaddexp.reduce(log_probabilities[:, Answer.SAME + 1 :], axis=1)
    return np.asarray(log_probabilities[:, Answer.SAME] - others)


@torch.inference_mode()
def log_probabilities(
    layers: PairLayers, inputs: Inputs, pairs: Sequence[Descriptions], advance: Advance
) -> Floats:
    """Run both parts of the model, on batches of about one length."""
    found, size = np.zeros((len(pairs), len(Answer)), np.float32), _BATCH[inputs.encoder.hardware.device.type]

    def logits(batch: list[Descriptions], rows: slice) -> torch.Tensor:
        return layers.forward(inputs.batch(batch[rows]))

    # In parts, so that progress shows while the lower layers work.
    for start in range(0, len(pairs), 16 * size):
        order = sorted(range(len(pairs))[start : start + 16 * size], key=lambda place: length(pairs[place]))
        inputs.encode(part := [pairs[place] for place in order])
        found[order] = (
            torch.cat([*in_batches(len(part), size, partial(logits, part))]).log_softmax(1).cpu().numpy()
        )
        advance(len(part))
    return found


def _parsed(text: str) -> Descriptions:
    one, other = (Description(name, tuple(above), definition) for name, above, definition in json.loads(text))
    return one, other


@cache
def _shipped_digest() -> str:
    return hashlib.sha256(WEIGHTS.read_bytes()).hexdigest()
