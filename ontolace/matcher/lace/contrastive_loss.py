"""Contrastive training: a concept's names are drawn together, and its lookalikes pushed away."""

import math
import random
from collections.abc import Callable
from dataclasses import dataclass

import torch

from ontolace.matcher.lace.corpus import Concept
from ontolace.matcher.neural.hardware import send

TEMPERATURE = 0.05


@dataclass(frozen=True)
class Contrast:
    """The loss of one step, as ``encode`` sees ``size`` concepts."""

    corpus: list[Concept]
    size: int
    encode: Callable[[list[str]], torch.Tensor]

    def __call__(self, _: int, generator: random.Random) -> torch.Tensor:
        concepts = generator.sample(self.corpus, min(self.size, len(self.corpus)))
        pairs = [[generator.choice(same) for same in generator.sample(c.names, 2)] for c in concepts]
        lookalikes = [
            generator.choice(c.lookalikes or generator.choice(self.corpus).names[0]) for c in concepts
        ]
        texts = [text for column in (*zip(*pairs, strict=True), lookalikes) for text in column]
        vectors, count = self.encode(texts), len(concepts)
        logits = vectors[: 2 * count] @ vectors.T / TEMPERATURE
        partners = torch.arange(2 * count).roll(count)
        excluded = _naming(concepts, texts).repeat(2, 1).scatter(1, partners[:, None], False)
        return torch.nn.functional.cross_entropy(
            logits.masked_fill(send(excluded, logits.device), -math.inf), send(partners, logits.device)
        )


def _naming(concepts: list[Concept], texts: list[str]) -> torch.Tensor:
    """Concept by text: whether the text is one of the concept's names, and so no negative."""
    places: dict[str, list[int]] = {}
    for place, text in enumerate(texts):
        places.setdefault(text, []).append(place)
    cells = [
        row * len(texts) + place
        for row, concept in enumerate(concepts)
        for same in concept.names
        for text in same
        for place in places.get(text, ())
    ]
    naming = torch.zeros(len(concepts) * len(texts), dtype=torch.bool)
    return naming.index_fill(0, torch.tensor(cells), True).view(len(concepts), -1)
