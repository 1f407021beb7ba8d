"""Turns pairs of descriptions into the tensors that the pair model's upper layers read."""

from collections.abc import Iterable, Sequence

import numpy as np
import torch

from ontolace.core.progress import Advance
from ontolace.matcher.arrays import Floats, unit_rows
from ontolace.matcher.descriptions import Description
from ontolace.matcher.neural.hardware import send
from ontolace.matcher.pair_model.layers import Batch
from ontolace.matcher.pair_model.spelling import MARKS, Spelling, compare_spelling, word_spans
from ontolace.matcher.pair_model.word_encoder import WordEncoder, WordVectors

Descriptions = tuple[Description, Description]


class Inputs:
    """Remembers each text's vectors, since the lower layers cost far more than the upper ones."""

    #: Each text takes some 6 kB.
    most_texts = 80_000.0

    def __init__(self, encoder: WordEncoder) -> None:
        self.encoder, self.words = encoder, dict[str, WordVectors]()
        self._means: dict[tuple[str, bool], Floats] = {}

    def encode(self, pairs: Iterable[Descriptions], advance: Advance = lambda _: None) -> None:
        """Encode the names and parents that are new. ``advance`` counts them."""
        if new := self.missing(pairs):
            self.words.update(zip(new, self.encoder.words(new, advance), strict=True))

    def missing(self, pairs: Iterable[Descriptions]) -> list[str]:
        texts = {
            _key(text)
            for pair in pairs
            for description in pair
            for text in (description.name, *description.ancestors[:1])
        }
        return sorted(text for text in texts if text not in self.words)

    def make_room(self) -> None:
        """Forget all vectors, if there are too many."""
        if len(self.words) + len(self._means) > self.most_texts:
            self.words.clear()
            self._means.clear()

    def batch(self, pairs: Sequence[Descriptions], spellings: Sequence[Spelling] = ()) -> Batch:
        """Lay out pairs that have been encoded. Their ``spellings`` are compared now, unless given."""
        spellings = spellings or [compare_spelling(*pair) for pair in pairs]
        shape, width = (len(pairs), max(len(compared.edits) for compared in spellings)), self.encoder.width
        words, marks = (np.zeros((*shape, size), np.float16) for size in (2 * width, MARKS))
        partners, edits, sides = np.zeros(shape, np.int64), np.zeros(shape, np.int64), np.full(shape, 2)
        parents, definitions = (np.zeros((len(pairs), 2, size), np.float32) for size in (2 * width, width))
        for row, (pair, spelling) in enumerate(zip(pairs, spellings, strict=True)):
            end = 0
            for side, description in enumerate(pair):
                vectors = self.words[_key(description.name)]
                start, end = end, end + len(vectors)
                words[row, start:end], sides[row, start:end] = vectors, side
                if description.ancestors:
                    parents[row, side] = self.mean(description.ancestors[0])
                if description.definition:
                    definitions[row, side] = self.mean(description.definition, is_name=False)
            marks[row, :end], partners[row, :end], edits[row, :end] = spelling
        arrays = words, marks, partners, edits, sides, parents, definitions
        sent = (send(torch.from_numpy(array), self.encoder.hardware.device) for array in arrays)
        return Batch(*(tensor.float() if tensor.is_floating_point() else tensor for tensor in sent))

    def mean(self, text: str, is_name: bool = True) -> Floats:
        """Give the direction of an encoded name, or that of any other text by its tokens alone."""
        if (known := self._means.get((text, is_name))) is None:
            if is_name:
                known = unit_rows(self.words[_key(text)].sum(axis=0, dtype=np.float32).reshape(2, -1)).ravel()
            else:
                known = self.encoder.token_sum(text)
            self._means[text, is_name] = known
        return known


def length(pair: Descriptions) -> int:
    """Count a pair's words. Pairs of one length make a batch without padding."""
    return sum(len(word_spans(description.name)) for description in pair)


def _key(text: str) -> str:
    """The lower layers read lower case, unless that would move the words, as it does after "İ"."""
    return lower if len(lower := text.lower()) == len(text) else text
