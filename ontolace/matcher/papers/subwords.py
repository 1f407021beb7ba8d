"""BERTMap's candidate selection: an inverted index of sub-words, weighted by idf."""

from typing import Any

import numpy as np
import torch
from scipy import sparse

from ontolace.matcher.arrays import Floats, Ints, row_dots
from ontolace.matcher.class_arrays import OntologyPair
from ontolace.matcher.nearest import BLOCK_CELLS


class SubwordIndex:
    """Finds, for the classes of the side ``searching`` (0 or 1), candidates on the other side."""

    def __init__(self, pair: OntologyPair, tokenizer: Any, searching: int) -> None:
        tokens = tokenizer(pair.texts, add_special_tokens=False, truncation=True, max_length=128).input_ids
        rows = np.repeat(np.arange(len(tokens)), list(map(len, tokens)))
        columns = np.array([token for row in tokens for token in row], dtype=np.int64)
        cells = np.ones(len(rows), dtype=np.float32), (rows, columns)
        by_text = sparse.csr_array(cells, shape=(len(tokens), len(tokenizer)))
        held = [(side.by_text(len(tokens)) @ by_text > 0).astype(np.float32).tocsr() for side in pair.sides]
        self._seeking, other = held[searching], held[1 - searching]
        idf = np.log10(other.shape[0] / np.maximum(other.sum(axis=0), 1)).astype(np.float32)
        # A sub-word that every class has would weigh nothing, but it still makes a candidate.
        self._other = other.multiply(idf + np.float32(1e-6)).tocsr()

    def scores(self, classes: Ints, other: Ints) -> Floats:
        """The sum of idf over the sub-words that two classes share."""
        return row_dots(self._seeking, classes, self._other, other)

    def top(self, classes: Ints, k: int) -> tuple[Ints, Ints]:
        """Up to ``k`` candidates for each class, best first."""
        size, postings = self._other.shape[0], self._other.T.tocsr()
        step, found = max(1, BLOCK_CELLS // size), [np.zeros((2, 0), dtype=np.int64)]
        for start in range(0, len(classes), step):
            block = classes[start : start + step]
            scores, columns = torch.from_numpy((self._seeking[block] @ postings).toarray()).topk(min(k, size))
            rows, places = np.nonzero(scores.numpy() > 0)
            found.append(np.stack([block[rows], columns.numpy()[rows, places]]))
        seeking, other = np.concatenate(found, axis=1)
        return seeking, other
