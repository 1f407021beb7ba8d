"""A transformer that turns texts into vectors, with no time spent on padding."""

import copy
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby, islice
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from torch.utils.checkpoint import checkpoint

from ontolace.core.progress import Advance
from ontolace.matcher.arrays import Floats
from ontolace.matcher.neural.batches import in_batches
from ontolace.matcher.neural.cpu import support
from ontolace.matcher.neural.cpu.integers import in_integers
from ontolace.matcher.neural.cpu.threads import side_by_side
from ontolace.matcher.neural.hardware import Hardware, send
from ontolace.matcher.neural.pretrained import load_transformer

_BATCH_TOKENS = {"cpu": 1024, "mps": 16384, "cuda": 65536}
_INT8_TOKENS = 2048
# A training batch is sorted by length, and run in parts of at most this many tokens.
_TRAINING_TOKENS = {"cpu": 384, "mps": 16384, "cuda": 16384}


class Tokens(NamedTuple):
    """A text's tokens. What ``marks`` say about each token is up to the kind of model."""

    tokens: list[int]
    marks: Sequence[int] = ()


class TextModel(torch.nn.Module):
    """A kind of model says how a text becomes a row, and what it makes of the last layer."""

    def __init__(self, backbone: Any, tokenizer: Any, hardware: Hardware) -> None:
        super().__init__()
        self.backbone, self.tokenizer, self.hardware = backbone, tokenizer, hardware
        self._is_bert = backbone.config.model_type in ("bert", "roberta", "xlm-roberta")
        if hardware.device.type == "cpu":
            support.prepare(backbone, hardware.precision)
        self._reduced: list[Any] = []
        self._table_gradient, self._frozen = torch.empty(0), 0
        self._training_tokens = _TRAINING_TOKENS[hardware.device.type]

    @classmethod
    def load(cls, model: str, hardware: Hardware) -> Self:
        return cls(*load_transformer(model), hardware)

    @property
    def width(self) -> int:
        return int(self.backbone.config.hidden_size)

    def rows(self, texts: Sequence[str]) -> list[Tokens]:
        raise NotImplementedError

    def forward(self, rows: Sequence[Tokens], width: int) -> torch.Tensor:
        raise NotImplementedError

    def infer(self, texts: Sequence[str], advance: Advance = lambda _: None) -> Floats:
        """Compute the outputs, in batches of equal length in the hardware's precision."""
        order, parts = zip(*self.in_order_of_length(self.rows(texts), advance), strict=True)
        return torch.cat(parts).float().cpu().numpy()[np.argsort(np.concatenate(order))]

    def in_order_of_length(
        self, rows: Sequence[Tokens], advance: Advance
    ) -> Iterator[tuple[list[int], torch.Tensor]]:
        """Yield each batch's outputs, with the places of its rows."""
        exact, done = self.backbone, 0
        order = sorted(range(len(rows)), key=lambda place: len(rows[place].tokens))
        batches, was_training = list(self._batches(rows[place] for place in order)), self.training
        self.eval()
        if self.hardware.precision != "fp32":
            self._reduced = self._reduced or [self._reduced_copy()]
            self.backbone = self._reduced[0]
        try:
            with side_by_side(self._outputs, batches, self.hardware.device) as outputs:
                for part in outputs:
                    yield order[done : (done := done + len(part))], part
                    advance(len(part))
        finally:
            self.backbone = exact
            self.train(was_training)

    def attempt(self, texts: Sequence[str]) -> torch.Tensor:
        """Compute the outputs with their gradients, in mixed precision."""
        self._reduced = []
        if self.hardware.device.type == "cpu":
            support.reuse_table_gradient(self.backbone, self._table_gradient)
        rows = self.rows(texts)
        order = sorted(range(len(rows)), key=lambda place: len(rows[place].tokens))
        chunks: list[list[Tokens]] = [[]]
        for row in (rows[place] for place in order):
            if len(chunks[-1]) * len(row.tokens) > self._training_tokens:
                chunks.append([])
            chunks[-1].append(row)
        shrunk = self._training_tokens < _TRAINING_TOKENS[self.hardware.device.type]
        run = partial(checkpoint, self, use_reentrant=False) if shrunk else self
        with self.hardware.autocast():
            outputs = torch.cat([run(chunk, self._width(len(chunk[-1].tokens))) for chunk in chunks])
        return outputs.float()[self._sent(torch.tensor(order).argsort())]

    def shrink(self) -> bool:
        """Make ``attempt`` need less memory, if it can. The gradient stays that of the whole batch.

        Each part is then computed again for the backward pass, so that only one is in memory at a time.
        """
        possible = self._training_tokens > 0
        self._training_tokens //= 2
        return possible

    def trainable(self, layers: int | None) -> dict[str, torch.nn.Parameter]:
        """The parameters of the last ``layers`` transformer layers and of our own head, or all."""
        self._frozen = len(self._layers()[:-layers]) if layers else 0
        self.train(self.training)
        below = {id(parameter) for parameter in self.backbone.parameters()} if layers else set()
        below -= {id(parameter) for parameter in self._layers()[-(layers or 0) :].parameters()}
        return {name: parameter for name, parameter in self.named_parameters() if id(parameter) not in below}

    def train(self, mode: bool = True) -> Self:
        """Frozen layers drop nothing out: on MPS, attention without a gradient cannot."""
        super().train(mode)
        if self._frozen:
            self._layers()[: self._frozen].eval()
        return self

    def _batches(self, rows: Iterable[Tokens]) -> Iterator[list[Tokens]]:
        most = _INT8_TOKENS if self.hardware.precision == "int8" else _BATCH_TOKENS[self.hardware.device.type]
        for width, group in groupby(rows, lambda row: len(row.tokens)):
            while batch := list(islice(group, most // width)):
                yield batch

    @torch.inference_mode()
    def _outputs(self, rows: list[Tokens]) -> torch.Tensor:
        width = len(rows[0].tokens)
        # A view would keep its part's whole last layer alive.
        return torch.cat([*in_batches(len(rows), len(rows), lambda at: self(rows[at], width).contiguous())])

    def _reduced_copy(self) -> Any:
        if self.hardware.precision != "int8":
            return _in_halves(self.backbone, self.hardware.dtype)
        return in_integers(self.backbone)

    def _states(self, rows: Sequence[Tokens], width: int, **inputs: torch.Tensor) -> torch.Tensor:
        """Run the transformer, and return its last layer."""
        ids = self._padded([row.tokens for row in rows], width, self.tokenizer.pad_token_id or 0)
        mask = self._mask(rows, width) if any(len(row.tokens) < width for row in rows) else None
        if mask is not None and self._is_bert and self.backbone.config._attn_implementation == "sdpa":
            # Given a plain mask, transformers waits for the device to say whether it hides anything.
            mask = mask.bool()[:, None, None]
        states: torch.Tensor = self.backbone(input_ids=ids, attention_mask=mask, **inputs).last_hidden_state
        return states

    def _mask(self, rows: Sequence[Tokens], width: int) -> torch.Tensor:
        lengths = torch.tensor([len(row.tokens) for row in rows])
        return self._sent((torch.arange(width) < lengths[:, None]).long())

    def _padded(self, lists: Sequence[Sequence[int]], width: int, padding: int = 0) -> torch.Tensor:
        cells = np.array([[*values, *[padding] * (width - len(values))] for values in lists], dtype=np.int64)
        return self._sent(torch.from_numpy(cells))

    def _sent(self, values: torch.Tensor) -> torch.Tensor:
        return send(values, self.hardware.device)

    def _layers(self) -> torch.nn.ModuleList:
        return max((m for m in self.backbone.modules() if isinstance(m, torch.nn.ModuleList)), key=len)

    def _width(self, length: int) -> int:
        # oneDNN keeps a kernel for each bfloat16 shape that it has seen.
        return length if self.hardware.dtype is torch.float32 else -(-length // 4) * 4


def _in_halves(backbone: Any, dtype: torch.dtype) -> Any:
    """Copy a transformer in 16 bits. The token table is most of it, so that is shared, and cast as read."""
    table = backbone.get_input_embeddings().weight
    halves = {
        id(parameter): parameter
        if parameter is table
        else torch.nn.Parameter(parameter.detach().to(dtype), requires_grad=False)
        for parameter in backbone.parameters()
    }
    twin = copy.deepcopy(backbone, halves)
    twin.get_input_embeddings().register_forward_hook(lambda _table, _tokens, rows: rows.to(dtype))
    return twin


def masked_mean(states: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    """The direction of the marked tokens' mean."""
    return torch.nn.functional.normalize((states.float() * mask[..., None]).sum(dim=1))
