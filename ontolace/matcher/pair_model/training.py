"""The loss by which the pair model's upper layers learn, both once for all and on a user's ontologies."""

import random
from collections.abc import Sequence

import numpy as np
import torch
from torch import nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from ontolace.matcher.descriptions import Answer, Example
from ontolace.matcher.neural.hardware import send
from ontolace.matcher.pair_model.inputs import Inputs
from ontolace.matcher.pair_model.spelling import compare_spelling

#: Telling "same" from the rest counts in full, and telling all five answers apart counts this much.
_OTHER_ANSWERS = 0.5
_MOST_BANDS = 8


class Examples:
    """Holds encoded examples in order of length, so that a batch of neighbours needs little padding."""

    def __init__(self, examples: Sequence[Example], inputs: Inputs, seed: int = 0) -> None:
        shuffled = random.Random(seed).sample(examples, len(examples))
        compared = sorted(
            ((compare_spelling(*example[:2]), example) for example in shuffled), key=lambda e: len(e[0].edits)
        )
        self._inputs, self._spellings = inputs, [spelling for spelling, _ in compared]
        self.examples = [example for _, example in compared]

    def __len__(self) -> int:
        return len(self.examples)

    def loss(self, layers: nn.Module, size: int, generator: random.Random) -> torch.Tensor:
        """Give the loss on a random batch."""
        # The examples are cut into bands of about one length, and a batch comes from one band.
        bands = min(_MOST_BANDS, max(len(self) // (4 * size), 1))
        band = generator.randrange(bands)
        rows = range(band * len(self) // bands, (band + 1) * len(self) // bands)
        logits, answers = self._logits(layers, generator.sample(rows, min(size, len(rows))))
        is_same = (answers == Answer.SAME).float()
        return _OTHER_ANSWERS * cross_entropy(logits, answers) + (
            binary_cross_entropy_with_logits(same_log_odds(logits), is_same)
        )

    @torch.inference_mode()
    def scores(self, layers: nn.Module) -> tuple[np.ndarray, np.ndarray]:
        """Give each example's log-odds of "same", and whether that is its answer."""
        was_training = layers.training
        layers.eval()
        parts = [self._logits(layers, range(len(self))[at : at + 128])[0] for at in range(0, len(self), 128)]
        layers.train(was_training)
        answers = np.array([example.answer is Answer.SAME for example in self.examples])
        return same_log_odds(torch.cat(parts)).cpu().numpy(), answers

    def _logits(self, layers: nn.Module, rows: Sequence[int]) -> tuple[torch.Tensor, torch.Tensor]:
        batch = self._inputs.batch([self.examples[r][:2] for r in rows], [self._spellings[r] for r in rows])
        answers = torch.tensor([self.examples[row].answer.value for row in rows])
        return layers(batch), send(answers, batch.words.device)


def same_log_odds(logits: torch.Tensor) -> torch.Tensor:
    return logits[:, Answer.SAME] - logits[:, Answer.SAME + 1 :].logsumexp(dim=1)


def area_under_curve(scores: np.ndarray, answers: np.ndarray) -> float:
    """Give the probability that a pair which is the same scores above one which is not."""
    others = np.sort(scores[~answers])
    below = np.searchsorted(others, scores[answers]) + np.searchsorted(others, scores[answers], side="right")
    return float(below.sum() / (2 * max(len(others) * answers.sum(), 1)))
