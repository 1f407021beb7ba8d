"""A network that reads two sentences, and says whether the second follows from the first."""

from collections.abc import Sequence
from typing import Any, Self

import torch

from ontolace.matcher.neural.hardware import Hardware
from ontolace.matcher.neural.network import Network, Row
from ontolace.matcher.neural.pretrained import load_classifier
from ontolace.model.errors import InputError

MAX_TOKENS = 64
_ANSWERS = ("entailment", "contradiction")


class Reader(Network):
    """A text is a premise, a tab and a hypothesis. It gets the chances of entailment and of contradiction."""

    answers: list[int]

    @classmethod
    def load(cls, model: str, hardware: Hardware) -> Self:
        classifier, tokenizer = load_classifier(model)
        labels = {name.lower(): number for number, name in classifier.config.id2label.items()}
        if not labels.keys() >= set(_ANSWERS):
            raise InputError(f"The reader {model} was not trained to tell entailment from contradiction")
        if classifier.config.model_type == "deberta-v2":
            _for_short_texts(classifier.deberta.encoder)
        reader = cls(classifier, tokenizer, hardware)
        reader.answers, reader._is_bert = [labels[answer] for answer in _ANSWERS], False
        return reader

    def rows(self, texts: Sequence[str]) -> list[Row]:
        premises, hypotheses = zip(*(text.split("\t") for text in texts), strict=True)
        encoded = self.tokenizer(list(premises), list(hypotheses), truncation=True, max_length=MAX_TOKENS)
        return list(map(Row, encoded.input_ids, encoded.get("token_type_ids") or [()] * len(texts)))

    def forward(self, rows: Sequence[Row], width: int) -> torch.Tensor:
        types = {"token_type_ids": self._padded([row.marks for row in rows], width)} if rows[0].marks else {}
        logits: torch.Tensor = self.backbone(
            self._padded([row.tokens for row in rows], width), **types
        ).logits
        return logits.float().softmax(dim=1)[:, self.answers]


def _for_short_texts(encoder: Any) -> None:
    """Drop the distances that no short text has, since DeBERTa would score each token against them all."""
    middle = len(encoder.rel_embeddings.weight) // 2
    if encoder.position_buckets >= 2 * MAX_TOKENS:
        near = encoder.rel_embeddings.weight[middle - MAX_TOKENS : middle + MAX_TOKENS].detach()
        encoder.rel_embeddings = torch.nn.Embedding.from_pretrained(near)
        for layer in encoder.layer:
            layer.attention.self.pos_ebd_size = MAX_TOKENS
