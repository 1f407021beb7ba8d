"""A model that reads two labels together, and says whether they mean the same."""

from collections.abc import Sequence
from functools import partial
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
        if self._is_bert:
            _first_token_only(self._layers()[-1])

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


def _first_token_only(layer: Any) -> None:
    """Only the first token of the last layer is read, so only that one is computed."""
    layer.attention.self.forward = partial(_first_attention, layer.attention.self)
    layer.attention.output.register_forward_pre_hook(lambda _, inputs: tuple(x[:, :1] for x in inputs))


def _first_attention(
    attention: Any, tokens: torch.Tensor, attention_mask: torch.Tensor | None = None, **_: Any
) -> tuple[torch.Tensor, None]:
    """The keys' weights are applied to the one query, and the values' to the one mean, not to each token."""
    heads = attention.num_attention_heads, attention.attention_head_size
    keys, values = (linear.weight.unflatten(0, heads) for linear in (attention.key, attention.value))
    queries = torch.einsum("bhd,hdw->bhw", attention.query(tokens[:, 0]).unflatten(1, heads), keys)
    means = torch.nn.functional.scaled_dot_product_attention(
        queries[:, None],
        tokens[:, None],
        tokens[:, None],
        None if attention_mask is None else attention_mask[:, :, :1],
        attention.dropout.p * attention.training,
        scale=heads[1] ** -0.5,
    )
    return torch.einsum("bohw,hdw->bohd", means, values).flatten(2) + attention.value.bias, None
