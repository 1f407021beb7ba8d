"""A small network on top of an encoder's embeddings, which trains in seconds on a CPU."""

import zlib
from collections.abc import Sequence

import numpy as np
import torch
from scipy import sparse

from ontolace.matcher.arrays import Floats
from ontolace.matcher.lace.words import Words
from ontolace.matcher.neural.batches import in_batches
from ontolace.matcher.neural.cpu.threads import side_by_side
from ontolace.matcher.neural.hardware import send

HIDDEN = 512
BUCKETS, WORD_WIDTH = 1 << 14, 64
_BLOCK = 4096


class Adapter(torch.nn.Module):
    """Adds a correction that is learnt from the embedding and from the label's words. It starts at zero."""

    def __init__(self, width: int, seed: int = 0) -> None:
        super().__init__()
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            self.inner, self.outer = torch.nn.Linear(width, HIDDEN), torch.nn.Linear(HIDDEN, width)
            self.words = torch.nn.EmbeddingBag(BUCKETS, WORD_WIDTH, mode="sum", include_last_offset=True)
            self.from_words = torch.nn.Linear(WORD_WIDTH, width, bias=False)
        for parameter in (*self.outer.parameters(), self.words.weight):
            torch.nn.init.zeros_(parameter)

    def forward(self, embeddings: torch.Tensor, bags: sparse.csr_array) -> torch.Tensor:
        summed = sum_by_rows if embeddings.device.type == "mps" else _sum_by_bags
        worded = self.from_words(summed(self.words, bags))
        scale = embeddings.shape[1] ** 0.5
        start = embeddings + worded
        correction = self.outer(torch.nn.functional.gelu(self.inner(start * scale))) / scale
        return torch.nn.functional.normalize(start + correction)

    def adapt(self, embeddings: Floats, split: Sequence[Words]) -> Floats:
        """Correct some labels' embeddings in place, since they may take gigabytes."""
        bags, device = hashed_words(split), self.inner.weight.device

        @torch.inference_mode()
        def correct(start: int) -> None:
            own, words = torch.from_numpy(embeddings[start : start + _BLOCK]), bags[start : start + _BLOCK]
            parts = in_batches(len(own), _BLOCK, lambda rows: self(send(own[rows], device), words[rows]))
            own.copy_(torch.cat(list(parts)))

        with side_by_side(correct, range(0, len(split), _BLOCK), device) as done:
            list(done)
        return embeddings


def _sum_by_bags(table: torch.nn.EmbeddingBag, bags: sparse.csr_array) -> torch.Tensor:
    parts = bags.indices.astype(np.int64), bags.indptr.astype(np.int64), bags.data
    sums: torch.Tensor = table(*(send(torch.from_numpy(part), table.weight.device) for part in parts))
    return sums


def sum_by_rows(table: torch.nn.EmbeddingBag, bags: sparse.csr_array) -> torch.Tensor:
    """Give what the table itself would. Older versions of torch have no EmbeddingBag on MPS."""
    cells, device = bags.tocoo(), table.weight.device
    rows, columns = (send(torch.from_numpy(own.astype(np.int64)), device) for own in cells.coords)
    vectors = table.weight[columns] * send(torch.from_numpy(cells.data), device)[:, None]
    return vectors.new_zeros(bags.shape[0], table.embedding_dim).index_add(0, rows, vectors)


def hashed_words(bags: Sequence[Words]) -> sparse.csr_array:
    """A word's column comes from a hash, so that the adapter needs no vocabulary."""
    sizes = np.array(list(map(len, bags)))
    columns = [zlib.crc32(word.encode(errors="replace")) % BUCKETS for bag in bags for word in bag]
    weights = np.repeat(1 / np.sqrt(sizes), sizes).astype(np.float32)
    return sparse.csr_array((weights, columns, np.r_[0, np.cumsum(sizes)]), shape=(len(bags), BUCKETS))
