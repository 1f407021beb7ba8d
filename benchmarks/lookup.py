"""Accuracy and speed of `lookup`, beside text2term if the Python of an environment with it is given."""

import csv
import json
import random
import re
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

import psutil
import requests
from harness import launch, parser_for
from tasks import FOLDER

from ontolace import Workspace
from ontolace.core.iri import OBO_IN_OWL, OWL, RDF, RDFS
from ontolace.core.prefixes import OBO_ONLY
from ontolace.ingest.reader import read_ontology

MONDO, MA = FOLDER / "large/mondo-2026-05-05.obo.gz", FOLDER / "releases/ma.obo"
TASKS = {"biobank": MONDO, "damaged": MA}


def rows_of(task):
    with (FOLDER / "lookup" / f"{task}.tsv").open(newline="") as file:
        return [
            (row["text"], row["answer"] and OBO_ONLY.expand(row["answer"]))
            for row in csv.DictReader(file, delimiter="\t")
        ]


def hits(rows, ranked):
    asked = [(answer, iris) for (_, answer), iris in zip(rows, ranked, strict=True) if answer]
    return "; ".join(
        f"Hits@{k} {statistics.mean(answer in iris[:k] for answer, iris in asked):.3f}" for k in (1, 5)
    )


def command(home, *arguments):
    """A whole command's seconds and peak memory."""
    start, peak = time.perf_counter(), 0
    child = launch(home, *arguments, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while child.poll() is None:
        peak = max(peak, psutil.Process(child.pid).memory_info().rss)
        time.sleep(0.02)
    assert not child.returncode
    return time.perf_counter() - start, peak


def peer(python, file, rows, folder):
    """text2term reads only OWL, so it gets the same labels, synonyms and parents as that."""
    owl, tags = (
        folder / f"{file.name.partition('.')[0]}.owl",
        {"preferred": "rdfs:label", "exact": "obo:hasExactSynonym"},
    )
    with owl.open("w") as out:
        out.write(
            f'<rdf:RDF xmlns:rdf="{RDF}" xmlns:rdfs="{RDFS}" xmlns:owl="{OWL}" xmlns:obo="{OBO_IN_OWL}">'
        )
        for entity in (entity for entity in read_ontology(file).classes if not entity.deprecated):
            labels = "".join(
                f"<{tag}>{escape(label.written)}</{tag}>"
                for label in entity.labels
                if (tag := tags.get(label.kind))
            )
            parents = "".join(f"<rdfs:subClassOf rdf:resource={quoteattr(iri)}/>" for iri in entity.parents)
            out.write(f"<owl:Class rdf:about={quoteattr(entity.iri)}>{labels}{parents}</owl:Class>\n")
        out.write("</rdf:RDF>")
    (strings := folder / "strings.json").write_text(json.dumps([text for text, _ in rows]))
    call, seconds = [python, Path(__file__).with_name("text2term_peer.py"), owl, folder / "cache"], []
    subprocess.run(call, check=True, capture_output=True)
    for _ in range(3):
        start = time.perf_counter()
        done = subprocess.run([*call, strings], check=True, capture_output=True, text=True)
        seconds.append(time.perf_counter() - start)
    print(
        f"  text2term  {hits(rows, json.loads(done.stdout.splitlines()[-1]))}; "
        f"{statistics.median(seconds):.1f} s with its cache"
    )


def accuracy(home, folder, python):
    for task, file in TASKS.items():
        rows, arguments = (
            rows_of(task),
            ("lookup", "--file", FOLDER / "lookup" / f"{task}.tsv", "--column", "text", "--in", file),
        )
        print(f"{task}: the first command takes {command(home, *arguments)[0]:.0f} s")
        for effort in ("balanced", "fast"):
            found = Workspace(home).lookup([text for text, _ in rows], file, effort=effort)
            seconds = statistics.median(command(home, *arguments, "--effort", effort)[0] for _ in range(3))
            answers = [
                result.best.iri == answer
                for result, (_, answer) in zip(found, rows, strict=True)
                if result.best
            ]
            print(
                f"  {effort:<10} {hits(rows, [[m.iri for m in result.matches] for result in found])}; "
                f"{seconds:.1f} s",
                end="; ",
            )
            print(f"{sum(answers)} of its {len(answers)} answers are right")
        if python:
            peer(python, file, rows, folder)
    texts = [entity.label for entity in read_ontology(FOLDER / "unrelated/source.csv").classes]
    best = [result.best.relation for result in Workspace(home).lookup(texts, MA) if result.best]
    print(
        f"{len(texts)} cancers in mouse anatomy: {len(best)} have an answer, "
        f"and {best.count('same')} are called the same"
    )


def served(home):
    with launch(home, "serve", "--port", 0, "--in", MONDO, stderr=subprocess.PIPE, text=True) as server:
        address = next(found[0] for line in server.stderr if (found := re.search(r"http://[\d.:]+", line)))
        with requests.Session() as session:
            seconds = []
            for text, _ in rows_of("biobank"):
                start = time.perf_counter()
                session.get(f"{address}/lookup", params={"text": text}).raise_for_status()
                seconds.append(time.perf_counter() - start)
        server.terminate()
    print(
        f"serve: median {1000 * statistics.median(seconds):.0f} ms, 95th percentile "
        f"{1000 * statistics.quantiles(seconds, n=20)[-1]:.0f} ms"
    )


def many(home, folder, count=100_000):
    """All differ. Half are names from NCIT, another ontology, and half Mondo's own with a letter left out."""
    generator, texts = random.Random(0), {}
    for file, is_damaged in ((FOLDER / "large/ncit-disease.obographs.json.gz", False), (MONDO, True)):
        labels = sorted({label.written for entity in read_ontology(file).classes for label in entity.labels})
        for label in generator.sample(labels, len(labels)):
            cut = generator.randrange(len(label)) if is_damaged else len(label)
            if len(texts) < count // (2 - is_damaged):
                texts[label[:cut] + label[cut + 1 :]] = None
    (file := folder / "many.txt").write_text("\n".join(texts))
    seconds, peak = command(home, "lookup", "--file", file, "--in", MONDO, "-o", folder / "many.csv")
    print(f"{len(texts):,} strings: {seconds:.0f} s, {peak / 2**30:.1f} GB")


if __name__ == "__main__":
    parser = parser_for(__doc__)
    parser.add_argument("parts", nargs="*", default=["accuracy", "serve", "many"])
    parser.add_argument("--text2term", metavar="PYTHON")
    parser.add_argument("--home", type=Path, help="A workspace whose indexes are kept between runs")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        home = options.home or folder / "home"
        parts = {
            "accuracy": lambda: accuracy(home, folder, options.text2term),
            "serve": lambda: served(home),
            "many": lambda: many(home, folder),
        }
        for part in options.parts:
            parts[part]()
