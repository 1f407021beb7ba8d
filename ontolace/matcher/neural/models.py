"""Pretrained networks with a folder's trained weights and cached outputs.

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

from ontolace.matcher.arrays import Floats
from ontolace.matcher.neural.cache import cached_outputs
from ontolace.matcher.neural.encoder import Encoder
from ontolace.matcher.neural.hardware import Hardware
from ontolace.matcher.neural.network import Network
from ontolace.matcher.neural.pretrained import (
    current_revision,
    default_prompt,
    pinned,
)
from ontolace.matcher.neural.tokens import TokenTable
from ontolace.matcher.neural.trainer import Course, Plan, Weights, train
from ontolace.model.learnt import TrainingExample, Tuning
from ontolace.model.progress import Advance, Tracker
from ontolace.system.files import replacing
from ontolace.system.weights import check_weights, is_whole

#: Raise it whenever the same corpus and settings would give other weights or outputs.
RECIPE = 1

Kind = TypeVar("Kind", bound=Network)


class Models:
    """Outputs are cached in ``cache``, if that is not to be the folder of the weights.

    ``loaded`` keeps the pretrained networks for later runs, and ``of_run`` what only this run needs.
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

    def pretrained(self, model: str, kind: type[Network | TokenTable]) -> Tuning:
        revision = current_revision(model)
        prompt = [own] if kind is Encoder and (own := default_prompt(model)) else []
        return Tuning(model, revision, self.key(revision, kind.__name__, *prompt))

    def fine_tune(
        self, base: Tuning, kind: type[Kind], corpus: object, plan: Plan, course: Callable[[Kind], Course]
    ) -> Tuning:
        """Train a network's own weights on a ``corpus``, which only serves to name the result."""

        def prepare() -> Course:
            network = self.network(base, kind)
            del self._pretrained[base.key]
            return replace(course(network), shrink=network.shrink)

        return self.train(base, corpus, plan, prepare)

    def train(self, base: Tuning, corpus: object, plan: Plan, course: Callable[[], Course]) -> Tuning:
        """Training that was done before is not repeated, and one that was interrupted goes on."""
        if not plan.steps:
            return base
        tuning = replace(base, key=self.key(base.key, corpus, plan))
        path = tuning.weights_file(self._folder)
        path.parent.mkdir(parents=True, exist_ok=True)
        checkpoint = path.with_suffix(".checkpoint")
        if not is_whole(path):
            prepared, verb = course(), "Resuming training" if checkpoint.exists() else "Training"
            with self.tracker.stage("train", f"{verb} on {self.hardware.device}", plan.steps) as advance:
                weights, steps = train(prepared, plan, checkpoint, advance, self.hardware.scaler())
            with replacing(path) as scratch:
                scratch.write_bytes(save(weights, {"steps": str(steps)}))
            checkpoint.unlink(missing_ok=True)
        with safe_open(path, "pt") as file:
            return replace(tuning, steps=int(file.metadata()["steps"]))

    def discard(self, tuning: Tuning) -> None:
        """Delete trained weights that no run is going to use, with their outputs."""
        for file in (tuning.weights_file(self._folder), tuning.outputs_file(self.cache)):
            file.unlink(missing_ok=True)

    def outputs(self, tuning: Tuning, kind: type[Network], texts: Sequence[str], advance: Advance) -> Floats:
        def compute(new: list[str]) -> Floats:
            return self.network(tuning, kind).infer(new, advance)

        return cached_outputs(tuning.outputs_file(self.cache), texts, compute, advance)

    def embed(
        self, tuning: Tuning, kind: type[Network], texts: Sequence[str], what: str = "labels"
    ) -> Floats:
        with self.tracker.stage("embed", f"Embedding {what}", len(texts)) as advance:
            return self.outputs(tuning, kind, texts, advance)

    def token_sums(self, tuning: Tuning, texts: Sequence[str]) -> Floats:
        """Embed texts by their tokens' vectors alone, which is faster than a cache could be."""
        if tuning.key not in self._pretrained:
            with self.tracker.stage("load", f"Loading {tuning.model}"):
                self._pretrained[tuning.key] = TokenTable(pinned(tuning.model, tuning.revision))
        with self.tracker.stage("embed", "Embedding labels"):
            table: TokenTable = self._pretrained[tuning.key]
            return table.embed(texts)

    def keep_text(self, text: str) -> Tuning:
        """Store what a plug-in learnt as if it were weights, so that it travels wherever those do."""
        tuning = Tuning("", "", self.key(text), steps=1)
        (path := tuning.weights_file(self._folder)).parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as scratch:
            scratch.write_bytes(save({"text": torch.frombuffer(bytearray(text.encode()), dtype=torch.uint8)}))
        return tuning

    def kept_text(self, tuning: Tuning) -> str:
        return self.weights(tuning)["text"].numpy().tobytes().decode()

    def weights(self, tuning: Tuning) -> Weights:
        path = tuning.weights_file(self._folder)
        check_weights(path)
        return load_file(path)

    def network(self, tuning: Tuning, kind: type[Kind]) -> Kind:
        loaded = self.of_run if tuning.steps else self._pretrained
        if not isinstance(network := loaded.get(tuning.key), kind):
            with self.tracker.stage("load", f"Loading {tuning.model}"):
                network = kind.load(pinned(tuning.model, tuning.revision), self.hardware)
                network.to(self.hardware.device, torch.float32).eval().requires_grad_(False)
                if tuning.steps:
                    network.load_state_dict(self.weights(tuning), strict=False)
            loaded[tuning.key] = network
        return network

    def key(self, *recipe: object) -> str:
        """Name what a recipe gives on this hardware."""
        return hashlib.sha256(repr((RECIPE, str(self.hardware), recipe)).encode()).hexdigest()[:24]
