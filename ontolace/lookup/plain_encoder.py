"""Embeds a few strings with numpy alone, in less time than it takes to import torch and transformers."""

import json
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from ontolace.lookup.index import Floats

_MAX_TOKENS, _BATCH_TOKENS = 64, 2048


class PlainEncoder:
    """The mean of a BERT model's token states, as a unit vector. Only strings of one length share a batch."""

    def __init__(self, folder: Path) -> None:
        self._weights, self._config = (
            load_file(folder / "model.safetensors"),
            json.loads((folder / "config.json").read_bytes()),
        )
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MAX_TOKENS)

    def embed(self, texts: Sequence[str]) -> Floats:
        rows, by_length = (
            [row.ids for row in self._tokenizer.encode_batch_fast(list(texts))],
            defaultdict(list),
        )
        for number, row in enumerate(rows):
            by_length[len(row)].append(number)
        vectors = np.zeros((len(rows), self._config["hidden_size"]), dtype=np.float32)
        for length, numbers in by_length.items():
            for start in range(0, len(numbers), size := _BATCH_TOKENS // length):
                batch = numbers[start : start + size]
                vectors[batch] = self._forward(np.array([rows[number] for number in batch]))
        return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))

    def _forward(self, tokens: np.ndarray) -> Floats:
        (size, length), heads = tokens.shape, self._config["num_attention_heads"]
        words, places, types = (
            self._weights[f"embeddings.{kind}_embeddings.weight"]
            for kind in ("word", "position", "token_type")
        )
        states = self._normed(
            (words[tokens] + places[:length] + types[0]).reshape(size * length, -1), "embeddings"
        )
        for layer in (f"encoder.layer.{number}" for number in range(self._config["num_hidden_layers"])):
            query, key, value = (
                self._linear(states, f"{layer}.attention.self.{part}")
                .reshape(size, length, heads, -1)
                .swapaxes(1, 2)
                for part in ("query", "key", "value")
            )
            scores = query @ key.swapaxes(2, 3) / query.shape[-1] ** 0.5
            attention = np.exp(scores - scores.max(axis=-1, keepdims=True))
            mixed = (
                (attention / attention.sum(axis=-1, keepdims=True) @ value)
                .swapaxes(1, 2)
                .reshape(states.shape)
            )
            states = self._normed(
                states + self._linear(mixed, f"{layer}.attention.output.dense"), f"{layer}.attention.output"
            )
            wide = self._linear(states, f"{layer}.intermediate.dense")
            # This is GELU in its usual approximation.
            wide *= 0.5 + 0.5 * np.tanh(wide * (0.7978846 + 0.0356774 * wide * wide))
            states = self._normed(states + self._linear(wide, f"{layer}.output.dense"), f"{layer}.output")
        return np.asarray(states.reshape(size, length, -1).mean(axis=1))

    def _linear(self, states: Floats, name: str) -> Floats:
        return np.asarray(states @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"])

    def _normed(self, states: Floats, name: str) -> Floats:
        centred = states - states.mean(axis=1, keepdims=True)
        centred /= np.sqrt((centred * centred).mean(axis=1, keepdims=True) + self._config["layer_norm_eps"])
        return np.asarray(
            centred * self._weights[f"{name}.LayerNorm.weight"] + self._weights[f"{name}.LayerNorm.bias"]
        )
