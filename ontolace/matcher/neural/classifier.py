"""Trains a cross-encoder on pairs of labels that do or do not mean the same."""

import random
from collections.abc import Sequence

import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from ontolace.matcher.neural.cross_encoder import CrossEncoder, joined
from ontolace.matcher.neural.hardware import send
from ontolace.matcher.neural.trainer import Objective, TrainingPlan

Examples = Sequence[tuple[str, str, bool]]

BATCH = 32


def classifying(
    model: CrossEncoder, training: Examples, validation: Examples, plan: TrainingPlan
) -> Objective:
    """``training`` is shuffled already, and is shuffled anew for each further epoch."""
    epochs = {0: list(training)}
    batches = -(-len(training) // BATCH)
    # Dropout guards against learning examples by heart, which takes more than one look at them.
    model.train(plan.steps > batches)

    def loss(step: int, _: random.Random) -> torch.Tensor:
        epoch, batch = divmod(step, batches)
        if epoch not in epochs:
            epochs.clear()
            epochs[epoch] = random.Random(f"{plan.seed}/epoch/{epoch}").sample(training, len(training))
        examples = epochs[epoch][batch * BATCH : (batch + 1) * BATCH]
        return _loss(model.attempt([joined(a, b) for a, b, _ in examples]), examples)

    def validation_loss() -> float:
        logits = model.infer([joined(a, b) for a, b, _ in validation])
        return float(_loss(torch.from_numpy(logits), validation))

    return Objective(model.trainable(plan.layers), loss, validation_loss if validation else None)


def _loss(logits: torch.Tensor, examples: Examples) -> torch.Tensor:
    answers = send(torch.tensor([float(answer) for *_, answer in examples]), logits.device)
    return binary_cross_entropy_with_logits(logits[:, 0], answers)
