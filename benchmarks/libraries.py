"""Sets the code that Ontolace keeps for itself beside the libraries that could replace it.

pip install faiss-cpu usearch snowballstemmer text2num
python benchmarks/libraries.py search precision stemming numbers
"""

import copy
import time
from collections import defaultdict
from functools import cache
from itertools import product
from pathlib import Path
from unittest.mock import patch

import numpy as np
import torch
from harness import parser_for
from tasks import FOLDER, tracks

from ontolace import Settings
from ontolace.core.text import normalise
from ontolace.exchange.formats import read_mappings
from ontolace.ingest.reader import read_ontology
from ontolace.matcher import words
from ontolace.matcher.approximate_search import MatrixRows, approximate
from ontolace.matcher.neural.encoder import Encoder
from ontolace.matcher.neural.hardware import Hardware
from ontolace.matcher.neural.tokens import TokenTable
from ontolace.matcher.numerals import in_digits

NEAREST = 16


@cache
def names_in(path):
    """List each class's IRI with each of its names."""
    classes = (entity for entity in read_ontology(FOLDER / path).classes if not entity.deprecated)
    return [(e.iri, normalise(label.written)) for e in classes for label in e.labels if label.kind.is_name]


def timed(work):
    started = time.perf_counter()
    return work(), time.perf_counter() - started


def search():
    """Find the nearest of Mondo's names for each of NCIT's diseases, with building the index."""
    import faiss
    from usearch.index import Index

    table, files = (
        TokenTable(Settings().model_name),
        ("ncit-disease.obographs.json.gz", "mondo-2026-05-05.obo.gz"),
    )
    queries, keys = (table.embed(sorted({name for _, name in names_in(f"large/{file}")})) for file in files)
    sample, width = np.arange(0, len(queries), 50), keys.shape[1]
    least = np.sort(queries[sample] @ keys.T)[:, -NEAREST, None] - 1e-5

    def ours():
        rows, columns, _ = approximate(MatrixRows.all_of(queries), MatrixRows.all_of(keys), NEAREST)
        return columns[np.argsort(rows, kind="stable")].reshape(len(queries), NEAREST)

    def inverted_file():
        index = faiss.index_factory(width, f"IVF{2 * int(len(keys) ** 0.5)},Flat", faiss.METRIC_INNER_PRODUCT)
        index.cp.niter, index.cp.max_points_per_centroid, index.cp.min_points_per_centroid, index.nprobe = (
            4,
            32,
            1,
            20,
        )
        index.train(keys)
        index.add(keys)
        return index.search(queries, NEAREST)[1]

    def graph():
        index = Index(ndim=width, metric="ip", expansion_add=40, expansion_search=32)
        index.add(np.arange(len(keys)), keys)
        return index.search(queries, NEAREST).keys.astype(np.int64)

    print(f"{len(queries):,} names among {len(keys):,}")
    for name, find in (("Ontolace", ours), ("FAISS IVF", inverted_file), ("usearch HNSW", graph)):
        found, seconds = timed(find)
        recall = (np.einsum("qkw,qw->qk", keys[found[sample]], queries[sample]) >= least).mean()
        print(f"{name}: {seconds:.1f} s, recall {recall:.3f}", flush=True)


def precision():
    """Embed DOID's names in fp32, in our int8, and in PyTorch's own."""
    texts = sorted({name for _, name in names_in("releases/doid-2026-06-30.obo.gz")})[::2]
    encoders = {
        name: Encoder.load(Settings().model_name, Hardware.choose("cpu", name)) for name in ("fp32", "int8")
    }
    theirs = encoders["torch.ao int8"] = copy.deepcopy(encoders["fp32"])
    theirs.backbone = torch.ao.quantization.quantize_dynamic(theirs.backbone, {torch.nn.Linear})
    exact = None
    for name, encoder in encoders.items():
        encoder.infer(texts[:200])
        vectors, seconds = timed(lambda encoder=encoder: encoder.infer(texts))
        exact = vectors if exact is None else exact
        cosines = (vectors * exact).sum(axis=1)
        print(f"{name}: {len(texts) / seconds:,.0f} names a second", end=", ")
        print(f"cosine to fp32 {cosines.mean():.3f} (least {cosines.min():.3f})")


def stemming():
    """Count the pairs of classes that have an equal name, by our plurals and by Snowball's stems."""
    import snowballstemmer

    stemmers = {"Ontolace": words._stem, "Snowball": snowballstemmer.stemmer("english").stemWord}
    with (Path(__file__).parents[1] / "training" / "pairs.tsv").open(encoding="utf-8") as file:
        rows = [row for line in file if (row := line.split("\t"))[1:3] == ["en", "en"]]
    for name, stem in stemmers.items():
        for cached in (words.words, words._plain):
            cached.cache_clear()
        with patch.object(words, "_stem", stem):
            for task in (tracks()[track][0] for track in ("anatomy", "fma-nci", "ncit-doid")):
                reference = {mapping.pair for mapping in read_mappings(task.reference).mappings}
                equal = with_an_equal_name(task)
                right, wrong = len(equal & reference), len(equal - reference)
                print(f"{name}, {task.source.parent.name}: {right:,} right, {wrong:,} wrong")
            same = [row[3] == "same" for row in rows if bag(normalise(row[4])) == bag(normalise(row[5]))]
        print(f"{name}, model-labelled pairs: {sum(same):,} right, {len(same) - sum(same):,} wrong")


def bag(text):
    return tuple(sorted(words.words(text)))


def with_an_equal_name(task):
    ones, others = defaultdict(set), defaultdict(set)
    for side, file in ((ones, task.source), (others, task.target)):
        for iri, text in names_in(file):
            side[bag(text)].add(iri)
    return {pair for key in ones.keys() & others.keys() for pair in product(ones[key], others[key])}


def numbers():
    """Write the number words of Mondo's names in digits."""
    from text_to_num import alpha2digit

    texts = [name for _, name in names_in("large/mondo-2026-05-05.obo.gz")]
    readers = {
        "Ontolace": lambda text: " ".join(in_digits(text.split())),
        "text2num": lambda text: alpha2digit(text, "en", 0),
    }
    for name, read in readers.items():
        found, seconds = timed(lambda read=read: list(map(read, texts)))
        changed = sum(a != b for a, b in zip(texts, found, strict=True))
        print(f"{name}: {seconds:.1f} s, changes {changed:,} of {len(texts):,} names")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (search, precision, stemming, numbers)}
    parser = parser_for(__doc__)
    parser.add_argument("parts", nargs="+", choices=parts)
    for chosen in parser.parse_args().parts:
        parts[chosen]()
