"""Trains Lace's networks on the ontologies' own synonyms and anchors, and embeds labels with them.

There is no cross-encoder among them: one took minutes to train, and gained .002 of F1 at best.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import torch

from ontolace.matcher.arrays import Floats
from ontolace.matcher.base import Task, planned
from ontolace.matcher.lace.adapter import Adapter, hashed_words
from ontolace.matcher.lace.contrastive_loss import Contrast
from ontolace.matcher.lace.corpus import Concept, build_corpus
from ontolace.matcher.lace.label_statistics import Study, study
from ontolace.matcher.lace.words import Words, words
from ontolace.matcher.neural.encoder import Encoder
from ontolace.matcher.neural.hardware import send
from ontolace.matcher.neural.models import Models
from ontolace.matcher.neural.tokens import TokenTable
from ontolace.matcher.neural.trainer import Course, Plan
from ontolace.model.learnt import Networks, Tuning

if TYPE_CHECKING:
    from ontolace.model.settings import Settings


@dataclass(frozen=True)
class Budget:
    """Training takes at most ``steps`` of ``size`` concepts each, and at most ``epochs`` over all."""

    steps: int
    epochs: int
    size: int
    rate: float

    def steps_for(self, corpus: list[Concept]) -> int:
        return min(self.steps, self.epochs * len(corpus) // self.size) if len(corpus) >= LEAST_CONCEPTS else 0


LEAST_CONCEPTS = 48
ADAPTER = {
    "fast": Budget(steps=100, epochs=8, size=256, rate=3e-3),
    "balanced": Budget(steps=200, epochs=8, size=256, rate=2e-3),
    "thorough": Budget(steps=200, epochs=8, size=256, rate=2e-3),
}
#: The transformer itself, which only the thorough effort trains.
ENCODER = Budget(steps=600, epochs=8, size=48, rate=1e-4)


def train_networks(tasks: Sequence[Task], settings: "Settings", models: Models) -> Networks:
    with models.tracker.stage("corpus", "Learning from synonyms and equal labels"):
        corpus = [c for task in tasks for c in _corpus(task, study(task, settings, models), settings.seed)]
    # Two languages only meet in the transformer's upper layers.
    if settings.effort == "fast" and not settings.steps and all(t.pair.languages.shared for t in tasks):
        below = {"tokens": models.pretrained(settings.model_name, TokenTable)}
    else:
        below = {"encoder": _encoder(corpus, settings, models)}
    (base,), budget = below.values(), ADAPTER[settings.effort]
    plan = Plan(budget.steps_for(corpus) * (settings.steps != 0), budget.rate, settings.seed)
    adapter = models.train(
        base, ("adapter", budget, corpus), plan, lambda: _adapting(below, corpus, budget, plan, models)
    )
    return below | ({"adapter": adapter} if plan.steps else {})


def unadapted(networks: Networks, models: Models, texts: list[str]) -> Floats:
    if "tokens" in networks:
        return models.token_sums(networks["tokens"], texts)
    return models.embed(networks["encoder"], Encoder, texts)


def embed(texts: list[str], split: list[Words], networks: Networks, models: Models) -> Floats:
    """Embed texts, whose words are ``split``."""
    embeddings = unadapted(networks, models, texts)
    if "adapter" not in networks:
        return embeddings
    with models.tracker.stage("embed", "Adapting embeddings"):
        adapter = Adapter(embeddings.shape[1])
        adapter.load_state_dict(models.weights(networks["adapter"]))
        return adapter.to(models.hardware.device).adapt(embeddings, split)


def _encoder(corpus: list[Concept], settings: "Settings", models: Models) -> Tuning:
    encoder = models.pretrained(settings.model_name, Encoder)
    if len(corpus) < LEAST_CONCEPTS:
        return encoder
    plan = planned(settings, ENCODER.steps_for(corpus) * (settings.effort == "thorough"), ENCODER.rate, None)

    def course(network: Encoder) -> Course:
        return Course(network.trainable(plan.layers), Contrast(corpus, ENCODER.size, network.attempt))

    return models.fine_tune(encoder, Encoder, corpus, plan, course)


def _corpus(task: Task, found: Study, seed: int) -> list[Concept]:
    vectors = found.reading.word_idf.vectors(found.bags)
    return build_corpus(task.pair, found.bags, vectors, found.anchors, found.withheld, seed)


def _adapting(below: Networks, corpus: list[Concept], budget: Budget, plan: Plan, models: Models) -> Course:
    texts = sorted({text for c in corpus for texts in (*c.names, c.lookalikes) for text in texts})
    embeddings = torch.from_numpy(unadapted(below, models, texts)).to(models.hardware.device)
    place, bags = {text: number for number, text in enumerate(texts)}, hashed_words(list(map(words, texts)))
    adapter = Adapter(embeddings.shape[1], plan.seed).to(embeddings.device)

    def encode(batch: list[str]) -> torch.Tensor:
        rows = [place[text] for text in batch]
        return adapter.forward(embeddings[send(torch.tensor(rows), embeddings.device)], bags[rows])

    return Course(dict(adapter.named_parameters()), Contrast(corpus, budget.size, encode), is_light=True)
