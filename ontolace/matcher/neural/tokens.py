"""Embeds labels by a model's table of token vectors alone, at a hundredth of its transformer's cost."""

from collections.abc import Sequence

import numpy as np
from safetensors import safe_open
from scipy import sparse
from tokenizers import Tokenizer

from ontolace.core.weight_files import is_whole
from ontolace.matcher.arrays import Floats, unit_rows
from ontolace.matcher.neural.pretrained import folder_of, load_transformer

# The tokenizer keeps a kilobyte or two for each text.
_BLOCK = 20_000


class TokenTable:
    """A label's vector is the direction of the sum of its tokens' vectors."""

    def __init__(self, model: str) -> None:
        self._tokenizer, table = _read(model)
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._table = table - table.mean(axis=0)

    def embed(self, texts: Sequence[str]) -> Floats:
        vectors = np.empty((len(texts), self._table.shape[1]), np.float32)
        for start in range(0, len(texts), _BLOCK):
            vectors[start : start + _BLOCK] = self._sums(texts[start : start + _BLOCK])
        return unit_rows(vectors)

    def _sums(self, texts: Sequence[str]) -> Floats:
        rows = [row.ids for row in self._tokenizer.encode_batch_fast(list(texts), add_special_tokens=False)]
        tokens = np.array([token for row in rows for token in row], dtype=np.int64)
        cells = np.ones(len(tokens), np.float32), tokens, np.cumsum([0, *map(len, rows)])
        return np.asarray(sparse.csr_array(cells, shape=(len(rows), len(self._table))) @ self._table)


def _read(model: str) -> tuple[Tokenizer, Floats]:
    """Where the files have the usual layout, this saves the seconds that importing transformers takes."""
    folder = folder_of(model)
    if folder and (folder / "tokenizer.json").exists() and is_whole(folder / "model.safetensors"):
        with safe_open(folder / "model.safetensors", "pt") as file:
            for name in file.keys():  # noqa: SIM118
                if name.endswith("word_embeddings.weight"):
                    table = file.get_tensor(name).float().numpy()
                    return Tokenizer.from_file(str(folder / "tokenizer.json")), table
    backbone, tokenizer = load_transformer(model)
    return tokenizer.backend_tokenizer, backbone.get_input_embeddings().weight.detach().float().numpy()
