"""Each neural stage on made-up data, to compare devices and precisions by. The tests and gpu.py share it.

It needs only torch, transformers, numpy and scipy, and no download: the weights are random.
"""

import random
import tempfile
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModel, BertConfig, BertTokenizer

from ontolace.matcher.arrays import unit_rows
from ontolace.matcher.descriptions import Answer, Description, Example
from ontolace.matcher.nearest import on_device
from ontolace.matcher.neural.cross_encoder import CrossEncoder, joined
from ontolace.matcher.neural.encoder import Encoder
from ontolace.matcher.neural.hardware import Hardware
from ontolace.matcher.neural.trainer import Objective, TrainingPlan, train
from ontolace.matcher.pair_model.inputs import Inputs
from ontolace.matcher.pair_model.layers import PairLayers
from ontolace.matcher.pair_model.model import log_probabilities
from ontolace.matcher.pair_model.training import Examples
from ontolace.matcher.pair_model.word_encoder import WordEncoder

EXACT = Hardware(torch.device("cpu"), "fp32")
TINY = {"hidden_size": 64, "num_hidden_layers": 2, "num_attention_heads": 4, "intermediate_size": 128}
MINILM = {"hidden_size": 384, "num_hidden_layers": 6, "num_attention_heads": 12, "intermediate_size": 1536}
#: By precision: how far an output may be from the CPU's in fp32, as a share of its length.
TOLERANCES = {"fp32": 0.002, "fp16": 0.02, "bf16": 0.08, "int8": 0.08}
WORDS = ["".join(letters) for letters in product("bdfgklmnprst", "aeiou", "bdfgklmnprst", "aei")]


def contrastive(pairs, size, encode):
    """A loss that draws the two texts of ``size`` pairs together, and apart from the others."""

    def loss(_, generator):
        ones, others = zip(*generator.sample(pairs, size), strict=True)
        vectors = encode([*ones, *others])
        return -(vectors[:size] @ vectors[size:].T * 20).log_softmax(dim=1).diagonal().mean()

    return loss


class Stages:
    """Each stage gives two functions that do its work on ``count`` items: ours, and a plain fp32 loop."""

    NAMES = ("encoder", "cross_encoder", "pair_model", "search", "training", "pair_training")

    def __init__(self, hardware, count, shape=TINY):
        generator, vocabulary = random.Random(0), ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WORDS]
        self.hardware, self.shape = hardware, shape | {"vocab_size": len(vocabulary)}
        self.tokenizer = BertTokenizer(vocab={token: number for number, token in enumerate(vocabulary)})
        self.labels = [" ".join(generator.choices(WORDS, k=generator.randint(2, 9))) for _ in range(count)]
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

    def pair_model(self):
        """The plain loop is a cross-encoder of the lower layers' size."""
        pairs, (layers, inputs) = [own[:2] for own in self._examples()], self._pair_model()
        ours = partial(log_probabilities, layers.eval(), inputs, pairs, lambda _: None)
        return ours, partial(self._plain, self._bert(), [self.labels, self.labels[::-1]])

    def pair_training(self):
        examples, (layers, inputs) = self._examples(), self._pair_model()

        def ours():
            inputs.encode(own[:2] for own in examples)
            encoded = Examples(examples, inputs)
            # Without dropout, whose random numbers differ between devices.
            loss = self.hardware.autocast()(lambda _, generator: encoded.loss(layers, 32, generator))
            return self._losses(dict(layers.eval().named_parameters()), loss, self.hardware.scaler())

        return ours, self.training()[1]

    def search(self):
        queries = unit_rows(self.vectors + self.vectors[::-1] / 2)

        def plain():
            keys = torch.from_numpy(self.vectors).to(self.hardware.device)
            for rows in self._slices():
                (torch.from_numpy(queries[rows]).to(keys.device) @ keys.T).topk(8).indices.cpu()

        return lambda: on_device(queries, self.vectors, 8, self.hardware)[2], plain

    def training(self):
        network, model = self._encoder(), self._bert().to(self.hardware.device)
        loss = contrastive(self.pairs, 32, network.attempt)
        ours = partial(self._losses, network.trainable(None), loss, self.hardware.scaler())

        def plain():
            def encode(texts):
                batch = self.tokenizer(texts, padding=True, return_tensors="pt").to(self.hardware.device)
                return torch.nn.functional.normalize(
                    (model(**batch)[0] * batch.attention_mask[..., None]).sum(1)
                )

            optimiser, contrast = (
                torch.optim.AdamW(model.parameters(), 1e-3),
                contrastive(self.pairs, 32, encode),
            )
            for step in range(max(len(self.pairs) // 32, 4)):
                (loss := contrast(step, random.Random(step))).backward()
                optimiser.step()
                optimiser.zero_grad()
            loss.item()

        return ours, plain

    def _losses(self, parameters, loss, scaler):
        """Train, and give the loss of each step, which is on 32 pairs."""
        losses = []

        def recorded(step, generator):
            losses.append((own := loss(step, generator)).detach())
            return own

        with tempfile.TemporaryDirectory() as folder:
            plan = TrainingPlan(max(len(self.pairs) // 32, 4), 1e-3, 0)
            train(Objective(parameters, recorded), plan, Path(folder, "checkpoint"), lambda _: None, scaler)
        return torch.stack(losses).float().cpu().numpy()

    def _examples(self):
        return [
            Example(Description(one, (other,), one), Description(other), Answer(number % len(Answer)))
            for number, (one, other) in enumerate(self.pairs)
        ]

    def _pair_model(self):
        encoder = WordEncoder(self._bert(), self.tokenizer, self.hardware).to(self.hardware.device)
        return PairLayers(encoder.width).to(self.hardware.device), Inputs(encoder)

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
