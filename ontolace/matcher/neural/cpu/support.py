"""Finds out which shortcuts this CPU and this build of torch allow, and applies them to a transformer."""

import functools
from typing import Any

import numpy as np
import torch

from ontolace.matcher.neural.cpu.integers import in_integers


def has_bfloat16() -> bool:
    """Say whether the CPU multiplies in bfloat16. If torch cannot tell, it is taken not to."""
    return hasattr(torch.cpu, "get_capabilities") and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


@functools.cache
def has_integer_kernels() -> bool:
    """Try a small layer in int8, since torch may drop or change the private kernels that it needs."""
    try:
        layer, tokens = torch.nn.Linear(8, 8, bias=False, device="meta"), torch.ones(1, 8)
        layer.weight = torch.nn.Parameter(torch.eye(8), requires_grad=False)
        has_vectors = torch.backends.cpu.get_cpu_capability().startswith("AVX")
        return has_vectors and torch.allclose(in_integers(layer)(tokens), tokens, atol=0.05)
    except (AttributeError, RuntimeError, TypeError):
        return False


def prepare(backbone: Any, precision: str) -> None:
    """Set a transformer, and the process's memory, up for short texts."""
    if precision == "bf16":
        # On texts this short, the fused bfloat16 kernel costs more than it saves, above all backwards.
        backbone.set_attn_implementation("eager")
    # Once glibc has freed a block this large, it keeps twice as much for reuse. Otherwise it returns
    # each layer's memory to the system, and the next layer pays for it in page faults.
    np.empty(31 << 20, dtype=np.uint8)


def reuse_table_gradient(backbone: Any, gradient: torch.Tensor) -> None:
    """Add a batch's few rows to one ``gradient``, since a new token table for each is slow to allocate."""
    tables = (module for module in backbone.modules() if isinstance(module, torch.nn.Embedding))
    table = max(tables, key=lambda module: module.num_embeddings)
    if table.weight.requires_grad and table.weight.grad is None:
        table.sparse = True
        table.weight.grad = gradient.resize_as_(table.weight.detach()).zero_()
