"""Pretrained models with a folder's trained weights and cached outputs.

Each file is named by a hash of all that went into it, so one that exists can be trusted.
"""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import torch
from safetensors import safe_open
from safetensors.torch import load_file, save

from ontolace.core.files import replacing
from ontolace.core.progress import Advance, Tracker
from ontolace.core.trained import ModelSpec, TrainingExample
from ontolace.core.weight_files import check_weights, is_whole
from ontolace.matcher.arrays import Floats
from ontolace.matcher.neural.cache import cached_outputs
from ontolace.matcher.neural.encoder import Encoder
from ontolace.matcher.neural.hardware import Hardware
from ontolace.matcher.neural.pretrained import (
    current_revision,
    default_prompt,
    pinned,
)
from ontolace.matcher.neural.text_model import TextModel
from ontolace.matcher.neural.tokens import TokenTable
from ontolace.matcher.neural.trainer import Objective, TrainingPlan, Weights, train

#: Raise it whenever the same corpus and settings would give other weights or outputs.
RECIPE = 1

Kind = TypeVar("Kind", bound=TextModel)


class ModelStore:
    """Outputs are cached in ``cache``, if that is not to be the folder of the weights.

    ``loaded`` keeps the pretrained models for later runs, and ``of_run`` what only this run needs.
    """

    def __init__(
        self,
        folder: Path,
        hardware: Hardware,
        tracker: Tracker,
        cache: Path | None = None,
        loaded: dict[str, Any] | None = None,
    ) -> None:
        self._folder, self.hardware, self.tracker, self.cache = folder, hardware, tracker, cache or folder
        self._pretrained, self.of_run = {} if loaded is None else loaded, dict[str, Any]()
        #: What the run's method has trained on, for users to look at.
        self.examples: list[TrainingExample] = []

    def pretrained(self, model: str, kind: type[TextModel | TokenTable]) -> ModelSpec:
        revision = current_revision(model)
        prompt = [text] if kind is Encoder and (text := default_prompt(model)) else []
        return ModelSpec(model, revision, self.key(revision, kind.__name__, *prompt))

    def fine_tune(
        self,
        base: ModelSpec,
        kind: type[Kind],
        corpus: object,
        plan: TrainingPlan,
        objective: Callable[[Kind], Objective],
    ) -> ModelSpec:
        """Train a model's own weights on a ``corpus``, which only serves to name the result."""

        def prepare() -> Objective:
            model = self.load(base, kind)
            del self._pretrained[base.key]
            return replace(objective(model), shrink=model.shrink)

        return self.train(base, corpus, plan, prepare)

    def train(
        self, base: ModelSpec, corpus: object, plan: TrainingPlan, objective: Callable[[], Objective]
    ) -> ModelSpec:
        """Training that was done before is not repeated, and one that was interrupted goes on."""
        if not plan.steps:
            return base
        spec = replace(base, key=self.key(base.key, corpus, plan))
        path = spec.weights_file(self._folder)
        path.parent.mkdir(parents=True, exist_ok=True)
        checkpoint = path.with_suffix(".checkpoint")
        if not is_whole(path):
            prepared, verb = objective(), "Resuming training" if checkpoint.exists() else "Training"
            with self.tracker.stage("train", f"{verb} on {self.hardware.device}", plan.steps) as advance:
                weights, steps = train(prepared, plan, checkpoint, advance, self.hardware.scaler())
            with replacing(path) as scratch:
                scratch.write_bytes(save(weights, {"steps": str(steps)}))
            checkpoint.unlink(missing_ok=True)
        with safe_open(path, "pt") as file:
            return replace(spec, steps=int(file.metadata()["steps"]))

    def discard(self, spec: ModelSpec) -> None:
        """Delete trained weights that no run is going to use, with their outputs."""
        for file in (spec.weights_file(self._folder), spec.outputs_file(self.cache)):
            file.unlink(missing_ok=True)

    def outputs(
        self, spec: ModelSpec, kind: type[TextModel], texts: Sequence[str], advance: Advance
    ) -> Floats:
        def compute(new: list[str]) -> Floats:
            return self.load(spec, kind).infer(new, advance)

        return cached_outputs(spec.outputs_file(self.cache), texts, compute, advance)

    def embed(
        self, spec: ModelSpec, kind: type[TextModel], texts: Sequence[str], what: str = "labels"
    ) -> Floats:
        with self.tracker.stage("embed", f"Embedding {what}", len(texts)) as advance:
            return self.outputs(spec, kind, texts, advance)

    def token_sums(self, spec: ModelSpec, texts: Sequence[str]) -> Floats:
        """Embed texts by their tokens' vectors alone, which is faster than a cache could be."""
        if spec.key not in self._pretrained:
            with self.tracker.stage("load", f"Loading {spec.model}"):
                self._pretrained[spec.key] = TokenTable(pinned(spec.model, spec.revision))
        with self.tracker.stage("embed", "Embedding labels"):
            table: TokenTable = self._pretrained[spec.key]
            return table.embed(texts)

    def keep_text(self, text: str) -> ModelSpec:
        """Store what a plug-in learnt as if it were weights, so that it travels wherever those do."""
        spec = ModelSpec("", "", self.key(text), steps=1)
        (path := spec.weights_file(self._folder)).parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as scratch:
            scratch.write_bytes(save({"text": torch.frombuffer(bytearray(text.encode()), dtype=torch.uint8)}))
        return spec

    def kept_text(self, spec: ModelSpec) -> str:
        return self.weights(spec)["text"].numpy().tobytes().decode()

    def weights(self, spec: ModelSpec) -> Weights:
        path = spec.weights_file(self._folder)
        check_weights(path)
        return load_file(path)

    def load(self, spec: ModelSpec, kind: type[Kind]) -> Kind:
        loaded = self.of_run if spec.steps else self._pretrained
        if not isinstance(model := loaded.get(spec.key), kind):
            with self.tracker.stage("load", f"Loading {spec.model}"):
                model = kind.load(pinned(spec.model, spec.revision), self.hardware)
                model.to(self.hardware.device, torch.float32).eval().requires_grad_(False)
                if spec.steps:
                    model.load_state_dict(self.weights(spec), strict=False)
            loaded[spec.key] = model
        return model

    def key(self, *recipe: object) -> str:
        """Name what a recipe gives on this hardware."""
        return hashlib.sha256(repr((RECIPE, str(self.hardware), recipe)).encode()).hexdigest()[:24]
