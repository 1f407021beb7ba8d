"""A pretrained encoder with the workspace's tuned weights and cached embeddings.

Each file is named by a hash of all that went into it, so one that exists can be trusted.
"""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from safetensors.torch import load_file, save

from ontolace.matcher.arrays import Floats
from ontolace.matcher.corpus import Concept
from ontolace.matcher.embeddings import cached_embeddings
from ontolace.matcher.encoder import Encoder
from ontolace.matcher.hardware import Hardware
from ontolace.matcher.pretrained import load_encoder, revision_of
from ontolace.matcher.training import Budget, fine_tune
from ontolace.matcher.words import Words
from ontolace.model.errors import InputError
from ontolace.model.files import replacing
from ontolace.model.progress import Tracker

#: Raise it whenever the same corpus and settings would give other weights or vectors.
RECIPE = 1


@dataclass(frozen=True)
class Tuning:
    """Names an encoder: a pretrained model, and the weights that training put on top, if any."""

    model: str
    revision: str
    weights: str = ""
    steps: int = 0


class Encoders:
    def __init__(self, home: Path, hardware: Hardware, tracker: Tracker) -> None:
        self._home, self.hardware, self._tracker = home, hardware, tracker
        self._loaded: tuple[tuple[str, str], Encoder] | None = None

    def tune(
        self,
        model: str,
        texts: list[str],
        bags: list[Words],
        corpus: list[Concept],
        budget: Budget,
        seed: int,
    ) -> Tuning:
        """Fine-tune a model, unless the corpus is too small or the same training was done before."""
        if (revision := revision_of(model)) is None:
            self._load(Tuning(model, ""))
            revision = revision_of(model) or model
        steps = budget.steps_for(len(corpus))
        if not steps:
            return Tuning(model, revision)
        tuning = Tuning(model, revision, self._key(revision, texts, bags, corpus, budget, seed), steps)
        path = self._weights_file(tuning)
        if not path.exists():
            encoder = self._load(Tuning(model, revision))
            self._loaded = None
            with self._tracker.stage("train", f"Fine-tuning on {self.hardware}", steps) as advance:
                weights = fine_tune(encoder, texts, bags, corpus, budget, seed, advance)
            path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(path) as scratch:
                scratch.write_bytes(save(weights))
            self._loaded = (model, tuning.weights), encoder
        return tuning

    def embed(self, tuning: Tuning, texts: list[str]) -> Floats:
        name = f"{tuning.weights or 'pretrained'}-{self._key(tuning.revision)}.sqlite"
        with self._tracker.stage("embed", "Embedding labels", len(texts)) as advance:
            return cached_embeddings(
                self._home / "embeddings" / name,
                texts,
                lambda new: self._load(tuning).embed(new, advance),
                advance,
            )

    def _load(self, tuning: Tuning) -> Encoder:
        if not self._loaded or self._loaded[0] != (tuning.model, tuning.weights):
            with self._tracker.stage("load", f"Loading {tuning.model}"):
                encoder = load_encoder(tuning.model, self.hardware)
            if tuning.weights:
                path = self._weights_file(tuning)
                if not path.exists():
                    raise InputError(f"This workspace lacks the trained model {path}")
                encoder.load_state_dict(load_file(path), strict=False)
            self._loaded = (tuning.model, tuning.weights), encoder
        return self._loaded[1]

    def _weights_file(self, tuning: Tuning) -> Path:
        return self._home / "models" / f"{tuning.weights}.safetensors"

    def _key(self, *recipe: object) -> str:
        return hashlib.sha256(repr((RECIPE, str(self.hardware), recipe)).encode()).hexdigest()[:24]
