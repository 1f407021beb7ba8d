"""Pairs of labels per second: Ontolace's cross-encoder against a plain fp32 loop over batches of 128.

    python benchmarks/cross_encoder.py fma-nci [--model NAME] [--pairs N]

The pairs are a run of BERTMap's candidates in their own order. Nothing is cached, and none is skipped.
"""

import numpy as np
from gpu import compare
from harness import parser_for
from tasks import tracks
from transformers import AutoModel

from ontolace.ingest.reader import read_ontology
from ontolace.matcher.class_arrays import OntologyPair
from ontolace.matcher.neural.cross_encoder import CrossEncoder
from ontolace.matcher.neural.hardware import Hardware
from ontolace.matcher.papers.subwords import SubwordIndex


def label_pairs(task, tokenizer, count):
    pair = OntologyPair.of(*(read_ontology(path, path.name) for path in (task.source, task.target)))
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
    theirs = AutoModel.from_pretrained(arguments.model).to(hardware.device).eval()
    compare(ours, theirs, label_pairs(tracks()[arguments.task][0], ours.tokenizer, arguments.pairs))


if __name__ == "__main__":
    main()
