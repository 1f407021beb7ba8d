"""Pairs of labels per second: Ontolace's cross-encoder against a plain fp32 loop over batches of 128.

    python benchmarks/cross_encoder.py fma-nci [--model NAME] [--pairs N]

The pairs are a run of BERTMap's candidates in their own order. Nothing is cached, and none is skipped.
"""

import time
import timeit

import numpy as np
import torch
from harness import parser_for
from tasks import tracks
from transformers import AutoModelForSequenceClassification

from ontolace.ingest.reader import read_ontology
from ontolace.matcher.neural.cross_encoder import CrossEncoder, joined
from ontolace.matcher.neural.hardware import Hardware
from ontolace.matcher.papers.subwords import SubwordIndex
from ontolace.matcher.side import Pair


def label_pairs(task, tokenizer, count):
    pair = Pair.of(*(read_ontology(path, path.name) for path in (task.source, task.target)))
    classes = np.random.default_rng(0).permutation(len(pair.source))[:count]
    _, left, right = pair.label_pairs(*SubwordIndex(pair, tokenizer, 0).top(classes, 20))
    texts = zip(pair.source.text[left[:count]], pair.target.text[right[:count]], strict=True)
    return [(pair.texts[one], pair.texts[other]) for one, other in texts]


def main():
    parser = parser_for(__doc__)
    parser.add_argument("task", choices=tracks(), metavar="TASK")
    parser.add_argument("--model", default="sentence-transformers/all-MiniLM-L6-v2")
    parser.add_argument("--pairs", type=int, default=4096)
    arguments, hardware = parser.parse_args(), Hardware.choose()
    ours = CrossEncoder.load(arguments.model, hardware).to(hardware.device).eval()
    theirs = AutoModelForSequenceClassification.from_pretrained(arguments.model).to(hardware.device).eval()
    pairs = label_pairs(tracks()[arguments.task][0], ours.tokenizer, arguments.pairs)

    @torch.no_grad()
    def plain(chosen):
        for start in range(0, len(chosen), 128):
            ones, others = map(list, zip(*chosen[start : start + 128], strict=True))
            batch = ours.tokenizer(
                ones, others, padding=True, truncation=True, max_length=128, return_tensors="pt"
            )
            theirs(**batch.to(hardware.device)).logits.cpu()

    @torch.no_grad()
    def most_possible():
        """Pairs per second if the matrix products ran at the machine's best rate, and all else were free."""
        square = torch.rand(2048, 2048, dtype=hardware.dtype, device=hardware.device)
        seconds = min(timeit.repeat(lambda: (square @ square)[0, 0].item(), number=1, repeat=8))
        weights = sum(p.numel() for name, p in ours.backbone.named_parameters() if "layer." in name)
        tokens = sum(len(row.tokens) for row in ours.rows([joined(*pair) for pair in pairs]))
        return len(pairs) / (weights * tokens * seconds / 2048**3)

    rates = []
    for run in (plain, lambda chosen: ours.infer([joined(*pair) for pair in chosen])):
        run(pairs[:128])
        started = time.perf_counter()
        run(pairs)
        rates.append(len(pairs) / (time.perf_counter() - started))
    print(
        f"{hardware}: plain {rates[0]:.0f}, Ontolace {rates[1]:.0f} pairs/s: {rates[1] / rates[0]:.1f} times"
    )
    print(f"The matrix products of every token in every layer would allow {most_possible():.0f} pairs/s")


if __name__ == "__main__":
    main()
