"""Each neural stage on made-up data, to compare devices and precisions by. The tests and gpu.py share it.

It needs only torch, transformers, numpy and scipy, and no download: the weights are random.
"""

import random
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import torch
from transformers import (
    AutoModel,
    AutoModelForSequenceClassification,
    BertConfig,
    BertTokenizer,
    DebertaV2Config,
)

from ontolace.matcher.arrays import unit_rows
from ontolace.matcher.lace.adapter import Adapter, hashed_words
from ontolace.matcher.lace.contrastive_loss import Contrast
from ontolace.matcher.lace.corpus import Concept
from ontolace.matcher.nearest import on_device
from ontolace.matcher.neural.cross_encoder import CrossEncoder, joined
from ontolace.matcher.neural.encoder import Encoder
from ontolace.matcher.neural.hardware import Hardware
from ontolace.matcher.neural.reader import Reader
from ontolace.matcher.neural.trainer import Course, Plan, train

EXACT = Hardware(torch.device("cpu"), "fp32")
TINY = {"hidden_size": 64, "num_hidden_layers": 2, "num_attention_heads": 4, "intermediate_size": 128}
MINILM = {"hidden_size": 384, "num_hidden_layers": 6, "num_attention_heads": 12, "intermediate_size": 1536}
#: By precision: how far an output may be from the CPU's in fp32, as a share of its length.
TOLERANCES = {"fp32": 0.002, "fp16": 0.02, "bf16": 0.08, "int8": 0.08}
WORDS = [f"w{number}" for number in range(2000)]


class Stages:
    """Each stage gives two functions that do its work on ``count`` items: ours, and a plain fp32 loop."""

    NAMES = ("encoder", "cross_encoder", "reader", "adapter", "search", "training")

    def __init__(self, hardware, count, shape=TINY):
        generator, vocabulary = random.Random(0), ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WORDS]
        self.hardware, self.shape = hardware, shape | {"vocab_size": len(vocabulary)}
        self.tokenizer = BertTokenizer(vocab={token: number for number, token in enumerate(vocabulary)})
        self.labels = [" ".join(generator.choices(WORDS, k=generator.randint(2, 9))) for _ in range(count)]
        self.split = [tuple(label.split()) for label in self.labels]
        self.pairs = list(zip(self.labels, self.labels[::-1], strict=True))
        numbers = np.random.default_rng(0).normal(size=(count, shape["hidden_size"]))
        self.vectors = unit_rows(numbers.astype(np.float32))

    def encoder(self):
        return partial(self._encoder().infer, self.labels), partial(self._plain, self._bert(), [self.labels])

    def cross_encoder(self):
        network = CrossEncoder(self._bert(), self.tokenizer, self.hardware)
        torch.nn.init.normal_(network.head[1].weight, std=0.1)
        texts = [joined(*pair) for pair in self.pairs]
        ours = partial(network.to(self.hardware.device).infer, texts)
        return ours, partial(self._plain, self._bert(), [self.labels, self.labels[::-1]])

    def reader(self):
        def model():
            torch.manual_seed(0)
            config = DebertaV2Config(
                **self.shape, num_labels=3, relative_attention=True, initializer_range=0.1
            )
            config.pooler_hidden_size = config.hidden_size
            return AutoModelForSequenceClassification.from_config(config).eval()

        network = Reader(model(), self.tokenizer, self.hardware).to(self.hardware.device)
        network.answers, network._is_bert = [0, 1], False
        ours = partial(network.infer, [joined(*pair) for pair in self.pairs])
        return ours, partial(self._plain, model(), [self.labels, self.labels[::-1]])

    def adapter(self):
        adapter = Adapter(self.vectors.shape[1])
        torch.manual_seed(0)
        for weight in (adapter.outer.weight, adapter.words.weight):
            torch.nn.init.normal_(weight, std=0.1)
        adapter.to(self.hardware.device)

        @torch.no_grad()
        def plain():
            for rows in self._slices():
                adapter(
                    torch.from_numpy(self.vectors[rows]).to(self.hardware.device),
                    hashed_words(self.split[rows]),
                ).cpu()

        return partial(adapter.adapt, self.vectors.copy(), self.split), plain

    def search(self):
        queries = unit_rows(self.vectors + self.vectors[::-1] / 2)

        def plain():
            keys = torch.from_numpy(self.vectors).to(self.hardware.device)
            for rows in self._slices():
                (torch.from_numpy(queries[rows]).to(keys.device) @ keys.T).topk(8).indices.cpu()

        return lambda: on_device(queries, self.vectors, 8, self.hardware)[2], plain

    def training(self):
        """Ours gives the losses of its steps, each of which is on 32 concepts."""
        corpus = [Concept([[one], [other]], []) for one, other in self.pairs]
        network, model, steps = (
            self._encoder(),
            self._bert().to(self.hardware.device),
            max(len(corpus) // 32, 4),
        )

        def ours():
            contrast, losses = Contrast(corpus, 32, network.attempt), []

            def loss(step, generator):
                losses.append((own := contrast(step, generator)).detach())
                return own

            with tempfile.TemporaryDirectory() as folder:
                course, plan = Course(network.trainable(None), loss), Plan(steps, 1e-3, 0)
                train(course, plan, Path(folder, "checkpoint"), lambda _: None, self.hardware.scaler())
            return torch.stack(losses).float().cpu().numpy()

        def plain():
            def encode(texts):
                batch = self.tokenizer(texts, padding=True, return_tensors="pt").to(self.hardware.device)
                return torch.nn.functional.normalize(
                    (model(**batch)[0] * batch.attention_mask[..., None]).sum(1)
                )

            optimiser, contrast = torch.optim.AdamW(model.parameters(), 1e-3), Contrast(corpus, 32, encode)
            for step in range(steps):
                (loss := contrast(step, random.Random(step))).backward()
                optimiser.step()
                optimiser.zero_grad()
            loss.item()

        return ours, plain

    def _bert(self):
        torch.manual_seed(0)
        return AutoModel.from_config(
            BertConfig(**self.shape, initializer_range=0.1), add_pooling_layer=False
        ).eval()

    def _encoder(self):
        network = Encoder(self._bert(), self.tokenizer, self.hardware)
        network.head, network.prompt = torch.nn.Sequential(), ""
        return network.to(self.hardware.device).eval()

    def _slices(self):
        return (slice(start, start + 128) for start in range(0, len(self.labels), 128))

    @torch.no_grad()
    def _plain(self, model, columns):
        model.to(self.hardware.device)
        for rows in self._slices():
            batch = self.tokenizer(*(own[rows] for own in columns), padding=True, return_tensors="pt")
            model(**batch.to(self.hardware.device))[0][:, 0].cpu()


def distance(stage, hardware):
    """How far a stage's output on some hardware is from that on the CPU in fp32, as a share of its length."""
    found, exact = (getattr(Stages(own, 128), stage)()[0]() for own in (hardware, EXACT))
    return float(np.linalg.norm(found - exact) / np.linalg.norm(exact))
