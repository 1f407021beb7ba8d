"""The pair model's lower layers: a public multilingual model, which gives each word of a name a vector."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import torch
from numpy.typing import NDArray

from ontolace.core.progress import Advance
from ontolace.matcher.arrays import Floats, unit_rows
from ontolace.matcher.neural.text_model import TextModel, Tokens
from ontolace.matcher.pair_model.spelling import word_spans

MAX_TOKENS = 64

WordVectors = NDArray[np.float16]


class WordEncoder(TextModel):
    """A word's vector has two halves of unit length: what its tokens are, and what they mean in the name."""

    def rows(self, texts: Sequence[str]) -> list[Tokens]:
        """The marks are the first token of each word and the one after its last, in turn."""
        options = {"return_attention_mask": False, "return_token_type_ids": False}
        encoded = self.tokenizer(
            list(texts), truncation=True, max_length=MAX_TOKENS, return_offsets_mapping=True, **options
        )
        rows = []
        for text, tokens, offsets in zip(texts, encoded.input_ids, encoded.offset_mapping, strict=True):
            marks: list[int] = []
            for start, end in word_spans(text):
                covering = [n for n, (a, b) in enumerate(offsets) if a < end and start < b] or [
                    len(tokens) - 1
                ]
                marks += covering[0], covering[-1] + 1
            rows.append(Tokens(tokens, marks))
        return rows

    def forward(self, rows: Sequence[Tokens], width: int) -> torch.Tensor:
        return self._states(rows, width)

    def words(self, names: Sequence[str], advance: Advance = lambda _: None) -> list[WordVectors]:
        """Give a matrix for each name, with a row for each of its ``word_spans``."""
        rows, found = self.rows(names), dict[int, WordVectors]()
        for places, states in self.in_order_of_length(rows, advance):
            tokens = self._table[np.array([rows[place].tokens for place in places])] - self._centre
            sums = np.pad(
                np.dstack([tokens, states.float().cpu().numpy()]).cumsum(1), ((0, 0), (1, 0), (0, 0))
            )
            for place, running in zip(places, sums, strict=True):
                words = running[rows[place].marks[1::2]] - running[rows[place].marks[::2]]
                halves = unit_rows(words.reshape(2 * len(words), -1))
                found[place] = halves.reshape(len(words), -1).astype(np.float16)
        return [found[place] for place in range(len(names))]

    def token_sum(self, text: str) -> Floats:
        """Give the direction of a long text from the token table alone, which costs next to nothing."""
        tokens = self.tokenizer.backend_tokenizer.encode(text, add_special_tokens=False).ids
        return unit_rows((self._table[tokens] - self._centre).sum(axis=0, keepdims=True))[0]  # type: ignore[no-any-return]

    @property
    def is_multilingual_minilm(self) -> bool:
        """The upper layers make sense of no other model's vectors."""
        config = self.backbone.config
        return (config.vocab_size, config.hidden_size, config.num_hidden_layers) == (250_037, 384, 12)

    @cached_property
    def _table(self) -> Floats:
        return self.backbone.get_input_embeddings().weight.detach().float().cpu().numpy()  # type: ignore[no-any-return]

    @cached_property
    def _centre(self) -> Floats:
        return self._table[::16].mean(axis=0)  # type: ignore[no-any-return]
