"""Contrastive fine-tuning: a concept's names are drawn together, and its lookalikes pushed away."""

import math
import random
from collections.abc import Iterator
from dataclasses import dataclass

import torch

from ontolace.matcher.corpus import Concept
from ontolace.matcher.encoder import Encoder, Tokens
from ontolace.matcher.words import Words
from ontolace.model.progress import Advance

CONCEPTS_PER_BATCH = 48
TEMPERATURE = 0.05
# Rows are sorted by length and run in chunks of this many. Few shapes keep oneDNN's caches small.
CHUNK = 48


@dataclass(frozen=True)
class Budget:
    """Training is counted in steps, not seconds, so that a seed gives the same model at any speed."""

    steps: int
    epochs: int
    layers: int | None
    rate: float

    def steps_for(self, concepts: int) -> int:
        """Zero where there is too little to learn from."""
        return min(self.steps, self.epochs * (concepts // CONCEPTS_PER_BATCH))


def fine_tune(
    encoder: Encoder,
    texts: list[str],
    bags: list[Words],
    corpus: list[Concept],
    budget: Budget,
    seed: int,
    advance: Advance,
) -> dict[str, torch.Tensor]:
    """Train the encoder in place, and return the weights that changed."""
    steps, tokens = budget.steps_for(len(corpus)), encoder.tokenize(texts)
    parameters = encoder.top_layers(budget.layers)
    for parameter in parameters.values():
        parameter.requires_grad_(True)
    optimiser = torch.optim.AdamW(parameters.values(), budget.rate, fused=True)
    warm_up = math.ceil(steps / 10)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / warm_up, 1 - step / steps)
    )
    batches = _batches(corpus, random.Random(seed), bags)
    for _ in range(steps):
        concepts, rows = next(batches)
        with encoder.hardware.autocast():
            vectors = _encode(encoder, [tokens[row] for row in rows])
        same = torch.tensor([[row in names for row in rows] for names in (set(c.names) for c in concepts)])
        _loss(vectors, same.to(vectors.device)).backward()
        torch.nn.utils.clip_grad_norm_(parameters.values(), 1.0)
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
        advance(1)
    encoder.requires_grad_(False)
    return {name: parameter.detach().cpu() for name, parameter in parameters.items()}


def _batches(
    corpus: list[Concept], generator: random.Random, bags: list[Words]
) -> Iterator[tuple[list[Concept], list[int]]]:
    """Concepts, with a name of each, then another name of each, then a lookalike of each."""
    while True:
        shuffled = generator.sample(corpus, len(corpus))
        for end in range(CONCEPTS_PER_BATCH, len(corpus) + 1, CONCEPTS_PER_BATCH):
            concepts = shuffled[end - CONCEPTS_PER_BATCH : end]
            names = [generator.choice(concept.names) for concept in concepts]
            others = [
                generator.choice([text for text in concept.names if bags[text] != bags[name]])
                for concept, name in zip(concepts, names, strict=True)
            ]
            lookalikes = [generator.choice(c.lookalikes or generator.choice(corpus).names) for c in concepts]
            yield concepts, names + others + lookalikes


def _encode(encoder: Encoder, rows: list[Tokens]) -> torch.Tensor:
    order = sorted(range(len(rows)), key=lambda place: len(rows[place]))
    size = CHUNK if encoder.hardware.device.type == "cpu" else len(rows)
    chunks = [[rows[place] for place in order[start : start + size]] for start in range(0, len(rows), size)]
    vectors = torch.cat([encoder(chunk, _width(len(chunk[-1]))) for chunk in chunks])
    return vectors[torch.tensor(order).argsort().to(vectors.device)]


def _width(length: int) -> int:
    return length if length <= 12 else -(-length // 4) * 4


def _loss(vectors: torch.Tensor, same: torch.Tensor) -> torch.Tensor:
    """InfoNCE in both directions. ``same`` marks the rows that also name a concept: they are no negatives."""
    count = len(same)
    partners = torch.arange(2 * count, device=vectors.device).roll(count)
    excluded = same.repeat(2, 1).scatter(1, partners[:, None], False)
    logits = (vectors[: 2 * count] @ vectors.T / TEMPERATURE).masked_fill(excluded, -math.inf)
    return torch.nn.functional.cross_entropy(logits, partners)
