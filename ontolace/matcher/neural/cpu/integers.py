"""Linear layers in 8-bit integers, for a CPU without bfloat16.

Each token and each row of weights has a scale of its own. So one large value costs only its own token's
precision, and a text's output does not depend on the other texts in its batch.

This calls private kernels of torch, because it embeds 2.5 times as fast as fp32 and keeps a mean cosine of
0.996 to the exact vectors. PyTorch's public int8 is about as fast, but has one scale for a whole batch, and
keeps only 0.935 (``benchmarks/libraries.py precision``).
"""

import copy
import threading
from functools import partial
from typing import NamedTuple

import torch

# AVX2 adds two products of 8-bit numbers in 16 bits, which holds only if the weights keep to 7.
_MOST_WEIGHT, _MOST_INPUT, _ZERO = 63, 127, 128
_TINY = 1e-12


def in_integers(model: torch.nn.Module) -> torch.nn.Module:
    """A copy for inference. It shares the parameters, but does not follow a change to the linear ones."""
    twin = copy.deepcopy(model, {id(parameter): parameter for parameter in model.parameters()})
    rounding = _Rounding()
    for layer in twin.modules():
        if type(layer) is torch.nn.Linear:
            weights = layer.weight.detach()
            steps = weights.abs().amax(dim=1).clamp_min(_TINY) / _MOST_WEIGHT
            packed = torch.ops.onednn.qlinear_prepack((weights / steps[:, None]).round().to(torch.int8), None)
            rows = packed, steps, torch.zeros(len(steps), dtype=torch.int64)
            bias = torch.zeros(len(steps)) if layer.bias is None else layer.bias.detach()
            layer.forward = partial(_linear, rounding, rows, bias)  # type: ignore[method-assign]
    return twin


class _Rounded(NamedTuple):
    """Whole numbers about ``_ZERO``, and what one of them is worth in each token."""

    values: torch.Tensor
    steps: torch.Tensor


class _Rounding(threading.local):
    """Remembers a thread's last input, which an attention's queries, keys and values all start from."""

    last: tuple[torch.Tensor, _Rounded] | None = None

    def __call__(self, tokens: torch.Tensor) -> _Rounded:
        last = self.last
        if last is None or last[0] is not tokens:
            largest = torch.maximum(tokens.amax(-1, keepdim=True), -tokens.amin(-1, keepdim=True))
            steps = largest.clamp_min(_TINY) / _MOST_INPUT
            # At 2**23 a float rounds to a whole number, which its lowest byte holds. A cast is slower.
            shifted = torch.addcmul(torch.full(tokens.shape[-1:], 2.0**23 + _ZERO), tokens, 1 / steps)
            self.last = last = tokens, _Rounded(shifted.view(torch.int32).to(torch.uint8), steps)
        return last[1]


def _linear(
    rounding: _Rounding, rows: tuple[torch.Tensor, ...], bias: torch.Tensor, tokens: torch.Tensor
) -> torch.Tensor:
    values, steps = rounding(tokens)
    sums = torch.ops.onednn.qlinear_pointwise(
        values, 1.0, _ZERO, *rows, None, 1.0, 0, torch.float32, "none", [], ""
    )
    return torch.addcmul(bias, sums, steps, out=sums)
