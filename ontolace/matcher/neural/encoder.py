"""Models that turn one label into a vector."""

from collections.abc import Sequence
from typing import Self

import torch

from ontolace.matcher.neural.hardware import Hardware
from ontolace.matcher.neural.pretrained import default_prompt, load_sentence_transformer
from ontolace.matcher.neural.text_model import TextModel, Tokens

MAX_TOKENS = 64


class LabelModel(TextModel):
    def rows(self, texts: Sequence[str]) -> list[Tokens]:
        options = {"return_attention_mask": False, "return_token_type_ids": False}
        encoded = self.tokenizer(list(texts), truncation=True, max_length=MAX_TOKENS, **options)
        return [Tokens(tokens) for tokens in encoded.input_ids]


class Encoder(LabelModel):
    """Unit vectors by the model's own pooling, as sentence-transformers would give them."""

    head: torch.nn.Sequential
    prompt: str

    @classmethod
    def load(cls, model: str, hardware: Hardware) -> Self:
        backbone, tokenizer, head = load_sentence_transformer(model)
        encoder = cls(backbone, tokenizer, hardware)
        encoder.head, encoder.prompt = torch.nn.Sequential(*head), default_prompt(model)
        return encoder

    def rows(self, texts: Sequence[str]) -> list[Tokens]:
        return super().rows([self.prompt + text for text in texts])

    def forward(self, rows: Sequence[Tokens], width: int) -> torch.Tensor:
        states, mask = self._states(rows, width).float(), self._mask(rows, width)
        if len(self.head):
            features: dict[str, object] = {"token_embeddings": states, "attention_mask": mask}
            if self.prompt:
                tokens = self.tokenizer(self.prompt).input_ids
                features["prompt_length"] = len(tokens) - (tokens[-1] in self.tokenizer.all_special_ids)
            pooled = self.head(features)["sentence_embedding"]
        else:
            pooled = (states * mask[..., None]).sum(dim=1)
        return torch.nn.functional.normalize(pooled.float())


class FirstToken(LabelModel):
    def forward(self, rows: Sequence[Tokens], width: int) -> torch.Tensor:
        return self._states(rows, width)[:, 0]


class TokenMean(LabelModel):
    def forward(self, rows: Sequence[Tokens], width: int) -> torch.Tensor:
        mask = self._mask(rows, width)[..., None]
        return (self._states(rows, width) * mask).sum(dim=1) / mask.sum(dim=1)
