"""A model that reads two labels together, and says whether they mean the same."""

from collections.abc import Sequence
from typing import Any

import torch

from ontolace.matcher.neural.hardware import Hardware
from ontolace.matcher.neural.text_model import TextModel, Tokens

MAX_TOKENS = 128
# The head starts from nothing. Scaled, it can reach the logits of a 0.999 threshold in a short training.
HEAD_SCALE = 8


def joined(one: str, other: str) -> str:
    """A normalised label holds no tab."""
    return f"{one}\t{other}"


class CrossEncoder(TextModel):
    """The output is one logit, from a linear layer on the first token. Marks are the segments' numbers."""

    def __init__(self, backbone: Any, tokenizer: Any, hardware: Hardware) -> None:
        super().__init__(backbone, tokenizer, hardware)
        self.head = torch.nn.Sequential(
            torch.nn.Dropout(0.1), torch.nn.Linear(backbone.config.hidden_size, 1)
        )
        for parameter in self.head.parameters():
            torch.nn.init.zeros_(parameter)
        self._tokens: dict[str, list[int]] = {}
        # Each label is tokenised once, and set into the frame that the tokenizer puts round any pair.
        sample = tokenizer("a", "a", return_special_tokens_mask=True, return_token_type_ids=True)
        first, second = (at for at, special in enumerate(sample.special_tokens_mask) if not special)
        ids = sample.input_ids
        self._frame = ids[:first], ids[first + 1 : second], ids[second + 1 :]
        self._segments = sample.token_type_ids[-1] > 0 and getattr(backbone.config, "type_vocab_size", 0) > 1

    def rows(self, texts: Sequence[str]) -> list[Tokens]:
        pairs = [text.split("\t") for text in texts]
        if new := sorted({label for pair in pairs for label in pair} - self._tokens.keys()):
            most = (MAX_TOKENS - sum(map(len, self._frame))) // 2
            encoded = self.tokenizer(new, add_special_tokens=False, truncation=True, max_length=most)
            self._tokens.update(zip(new, encoded.input_ids, strict=True))
        start, middle, end = self._frame
        halves = (([*start, *self._tokens[a], *middle], [*self._tokens[b], *end]) for a, b in pairs)
        return [Tokens(left + right, [0] * len(left) + [1] * len(right)) for left, right in halves]

    def forward(self, rows: Sequence[Tokens], width: int) -> torch.Tensor:
        types = {"token_type_ids": self._padded([row.marks for row in rows], width)} if self._segments else {}
        logits: torch.Tensor = self.head(self._states(rows, width, **types)[:, 0].float())
        return logits * HEAD_SCALE
