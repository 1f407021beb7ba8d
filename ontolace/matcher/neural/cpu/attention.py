"""Attention for a CPU's inference on texts that are too short for the fused kernel."""

from functools import partial
from typing import Any

import torch

# On a row that does not fill a vector register, torch's softmax takes one number at a time.
_REGISTER = 16
_NAME = "ontolace_short"


def use_short_attention(bert: Any) -> None:
    from transformers import AttentionInterface, AttentionMaskInterface

    AttentionInterface.register(_NAME, partial(_attention, AttentionInterface()["sdpa"]))
    AttentionMaskInterface.register(_NAME, AttentionMaskInterface()["sdpa"])
    bert.set_attn_implementation(_NAME)


def _attention(
    fused: Any,
    module: Any,
    queries: torch.Tensor,
    keys: torch.Tensor,
    values: torch.Tensor,
    mask: Any,
    **options: Any,
) -> Any:
    if keys.shape[-2] >= _REGISTER or mask is not None or module.is_causal:
        return fused(module, queries, keys, values, mask, **options)
    scores = (queries @ keys.mT).mul_(options["scaling"])
    weights = scores.sub_(scores.amax(-1, keepdim=True)).exp_()
    return (weights.div_(weights.sum(-1, keepdim=True)) @ values).transpose(1, 2), None
