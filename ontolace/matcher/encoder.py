"""Turns texts into unit vectors with a transformer."""

import copy
from collections.abc import Sequence
from itertools import groupby
from typing import Any

import numpy as np
import torch

from ontolace.matcher.arrays import Floats
from ontolace.matcher.hardware import Hardware
from ontolace.model.progress import Advance

Tokens = list[int]

MAX_TOKENS = 64
_BATCH_TOKENS = {"cpu": 2048, "mps": 16384, "cuda": 65536}


class Encoder(torch.nn.Module):
    """A transformer and its pooling. ``head`` holds modules in the manner of sentence-transformers."""

    def __init__(
        self, backbone: Any, head: Sequence[torch.nn.Module], tokenizer: Any, hardware: Hardware
    ) -> None:
        super().__init__()
        self.backbone, self.head = backbone, torch.nn.Sequential(*head)
        self.tokenizer, self.hardware = tokenizer, hardware
        self.to(hardware.device, torch.float32).eval().requires_grad_(False)

    def tokenize(self, texts: Sequence[str]) -> list[Tokens]:
        options = {"return_attention_mask": False, "return_token_type_ids": False}
        tokens: list[Tokens] = self.tokenizer(
            list(texts), truncation=True, max_length=MAX_TOKENS, **options
        ).input_ids
        return tokens

    def forward(self, rows: Sequence[Tokens], width: int) -> torch.Tensor:
        """Unit vectors for token rows of at most ``width``."""
        padding = [self.tokenizer.pad_token_id or 0]
        ids = torch.tensor([row + padding * (width - len(row)) for row in rows]).to(self.hardware.device)
        mask = (torch.arange(width) < torch.tensor([len(row) for row in rows])[:, None]).to(ids)
        padded = any(len(row) < width for row in rows)
        hidden = self.backbone(input_ids=ids, attention_mask=mask if padded else None).last_hidden_state
        pooled = self.head({"token_embeddings": hidden.float(), "attention_mask": mask})["sentence_embedding"]
        return torch.nn.functional.normalize(pooled.float())

    def embed(self, texts: Sequence[str], advance: Advance) -> Floats:
        """Embed in batches of equal length, so that no time goes into padding."""
        tokens = self.tokenize(texts)
        order = sorted(range(len(texts)), key=lambda place: len(tokens[place]))
        exact = self.backbone
        if self.hardware.dtype is not torch.float32:
            self.backbone = copy.deepcopy(exact).to(self.hardware.dtype)
        parts = []
        try:
            with torch.inference_mode():
                for width, group in groupby((tokens[place] for place in order), len):
                    rows, step = list(group), _BATCH_TOKENS[self.hardware.device.type] // width
                    for start in range(0, len(rows), step):
                        parts.append(self(rows[start : start + step], width))
                        advance(len(parts[-1]))
        finally:
            self.backbone = exact
        return torch.cat(parts).cpu().numpy()[np.argsort(order)]

    def top_layers(self, count: int | None) -> dict[str, torch.nn.Parameter]:
        """The parameters of the last ``count`` transformer layers, or of all."""
        stacks = [module for module in self.backbone.modules() if isinstance(module, torch.nn.ModuleList)]
        layers = max(stacks, key=len)[-count if count else 0 :]
        chosen = {id(parameter) for parameter in layers.parameters()}
        return {name: parameter for name, parameter in self.named_parameters() if id(parameter) in chosen}
