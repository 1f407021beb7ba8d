"""The cross-encoder beside a plain fp32 loop, and as a share of the device's measured matrix rate.

    PYTHONPATH=. python benchmarks/gpu.py [--device cuda] [--pairs 200000]

It needs only torch, transformers, numpy and scipy, and no download: time does not depend on the weights, so
the model is bert-base's shape with random ones, and the labels are random words.
"""

import argparse
import random
import time
import timeit

import torch
from transformers import BertConfig, BertModel, BertTokenizer

from ontolace.matcher.neural.cross_encoder import CrossEncoder, joined
from ontolace.matcher.neural.hardware import Hardware


def matrix_rate(hardware):
    """Operations per second."""
    side = 2048 if hardware.device.type == "cpu" else 8192
    square = torch.rand(side, side, dtype=hardware.dtype, device=hardware.device)
    return 2 * side**3 / min(timeit.repeat(lambda: (square @ square)[0, 0].item(), number=1, repeat=8))


def operations(network, texts):
    """In the linear layers, of which the last transformer layer's read one token of each text."""
    *layers, last = network.backbone.encoder.layer
    weights = sum(p.numel() for p in last.parameters() if p.dim() == 2)
    tokens = sum(len(row.tokens) for row in network.rows(texts))
    return 2 * weights * (tokens * len(layers) + len(texts))


def compare(network, model, pairs):
    hardware, texts = network.hardware, [joined(*pair) for pair in pairs]

    @torch.no_grad()
    def plain(count):
        for start in range(0, count, 128):
            ones, others = map(list, zip(*pairs[start : start + 128], strict=True))
            batch = network.tokenizer(ones, others, padding=True, truncation=True, return_tensors="pt")
            model(**batch.to(hardware.device))[0][:, 0].cpu()

    seconds = []
    for run in (plain, lambda count: network.infer(texts[:count])):
        run(128)
        started = time.perf_counter()
        run(len(pairs))
        seconds.append(time.perf_counter() - started)
    theirs, ours = (len(pairs) / spent for spent in seconds)
    rate = matrix_rate(hardware)
    print(f"{hardware}: plain {theirs:.0f}, Ontolace {ours:.0f} pairs/s: {ours / theirs:.1f} times")
    share = operations(network, texts) / seconds[1] / rate
    print(f"{share:.0%} of {rate / 1e12:.2f} TFLOP/s in {hardware.dtype}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--device", default="auto")
    parser.add_argument("--pairs", type=int, default=200_000)
    arguments, generator = parser.parse_args(), random.Random(0)
    hardware, words = Hardware.choose(arguments.device), [f"w{number}" for number in range(20_000)]
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words]
    tokenizer = BertTokenizer(vocab={token: number for number, token in enumerate(vocabulary)})
    labels = [" ".join(generator.choices(words, k=generator.randint(3, 16))) for _ in range(20_000)]
    ours, theirs = (BertModel(BertConfig(), add_pooling_layer=False) for _ in range(2))
    compare(
        CrossEncoder(ours, tokenizer, hardware).to(hardware.device),
        theirs.to(hardware.device).eval(),
        [generator.sample(labels, 2) for _ in range(arguments.pairs)],
    )


if __name__ == "__main__":
    main()
