"""Time and memory on large and on odd inputs, and the recall of the approximate search.

    python benchmarks/scale.py ingest tenfold shapes recall

`tenfold` matches the first tenth of ChEBI's terms with that of Mondo's, and then the whole of both. `shapes`
matches a chain, a class with many children, and many classes with one label, each with a copy of itself and
at two sizes.
"""

import gzip

import numpy as np
from harness import parser_for, stages, temporary_workspace, timed
from tasks import tracks

from ontolace import Settings
from ontolace.core.files import scratch_folder
from ontolace.ingest.reader import read_ontology

FAST = ("--effort", "fast", "--no-xrefs")
#: The size, and each term's label and parent.
SHAPES = {
    "chain": (100_000, lambda n: (f"part {n}", n - 1)),
    "children": (100_000, lambda n: (f"part {n}", 0)),
    "one label": (10_000, lambda n: ("part", 0)),
}


def measured(title, *arguments):
    with temporary_workspace() as (workspace, _):
        result, seconds, peak = timed(workspace, *arguments)
    print(f"{title}: {seconds:.0f} s  {peak / 1e9:.2f} GB  {stages(result.get('seconds', {}))}", flush=True)


def ingest(scratch):
    measured("ChEBI", "ingest", tracks()["chebi-mondo"][0].source)


def tenfold(scratch):
    (task,), tenths = tracks()["chebi-mondo"], []
    for path in (task.source, task.target):
        stanzas = gzip.decompress(path.read_bytes()).split(b"\n[Term]")
        tenths.append(scratch / path.stem)
        tenths[-1].write_bytes(b"\n[Term]".join(stanzas[: len(stanzas) // 10]))
    measured("A tenth", "match", *tenths, *FAST)
    measured("ChEBI and Mondo", "match", task.source, task.target, *FAST)


def shapes(scratch):
    for name, (most, term) in SHAPES.items():
        for size in (most // 10, most):
            for prefix in "AB":
                terms = (
                    f"[Term]\nid: {prefix}:{n}\nname: {label}\nis_a: {prefix}:{parent}\n"
                    for n in range(1, size)
                    for label, parent in [term(n)]
                )
                root = f"ontology: {prefix}\n\n[Term]\nid: {prefix}:0\nname: whole\n"
                (scratch / f"{prefix}.obo").write_text("\n".join([root, *terms]))
            measured(f"{name}, {size:,}", "match", scratch / "A.obo", scratch / "B.obo", *FAST)


def recall(scratch):
    from ontolace.matcher.approximate_search import MatrixRows, approximate
    from ontolace.matcher.class_arrays import OntologyPair
    from ontolace.matcher.neural.encoder import Encoder
    from ontolace.matcher.neural.hardware import Hardware

    (task,), k = tracks()["ncit-doid"], 16
    pair = OntologyPair.of(*(read_ontology(path, path.name) for path in (task.source, task.target)))
    encoder = Encoder.load(Settings().model_name, Hardware.choose("cpu"))
    sample = np.random.default_rng(0).choice(pair.source.text, 2000)
    queries, keys = (
        encoder.infer([pair.texts[t] for t in texts]) for texts in (sample, np.unique(pair.target.text))
    )
    rows, columns, _ = approximate(MatrixRows.all_of(queries), MatrixRows.all_of(keys), k)
    exact = np.argsort(-queries @ keys.T, axis=1)[:, :k] + len(keys) * np.arange(len(queries))[:, None]
    found = np.isin(exact, rows * len(keys) + columns)
    print(f"Among {len(keys):,} labels: recall at 1 {found[:, 0].mean():.3f}, at {k} {found.mean():.3f}")


def main():
    parser, measures = parser_for(__doc__), {m.__name__: m for m in (ingest, tenfold, shapes, recall)}
    parser.add_argument("measures", nargs="+", choices=measures)
    for name in parser.parse_args().measures:
        with scratch_folder() as scratch:
            measures[name](scratch)


if __name__ == "__main__":
    main()
