"""How often Lace takes classes that look alike for the same, and how many true pairs it keeps.

    python benchmarks/lookalikes.py cases own unrelated phenotypes labs [--effort fast] [--errors] [--no-veto]

`cases` reads the folders in ../cases/matches, beside the benchmark folder. `own` reads lookalikes.tsv.
"""

import csv
import json
from collections import Counter, defaultdict
from pathlib import Path
from unittest.mock import patch

from harness import parser_for, temporary_workspace
from tasks import FOLDER

from ontolace.exchange.formats import read_mappings


def equivalences(workspace, source, target, arguments):
    result = workspace.match(source, target, name="measured", effort=arguments.effort)
    for name in ("measured", result.source, result.target):
        workspace.remove(name)
    return [m for m in result.mappings if m.relation == "="]


def judged(title, tasks, workspace, arguments):
    """Each task is two files, and its pairs of labels by their verdict."""
    counts = Counter()
    for source, target, expected in tasks:
        found = {
            (m.subject_label, m.object_label): m.score
            for m in equivalences(workspace, source, target, arguments)
        }
        for verdict in ("same", "different"):
            for pair in map(tuple, expected[verdict]):
                counts[verdict, pair in found] += 1
                if arguments.errors and (pair in found) != (verdict == "same"):
                    print(f"  {verdict}: {pair} {found.get(pair, '')}")
    for verdict, what in (("different", "look-alikes"), ("same", "true pairs")):
        found, missed = counts[verdict, True], counts[verdict, False]
        print(f"{title}: {found} of {found + missed} {what} mapped", flush=True)


def cases(workspace, folder, arguments):
    tasks = (
        (
            min(case.glob("source.*")),
            min(case.glob("target.*")),
            json.loads((case / "expected.json").read_text()),
        )
        for case in sorted((FOLDER.parent / "cases" / "matches").iterdir())
    )
    judged("cases", tasks, workspace, arguments)


def own(workspace, folder, arguments):
    lines = Path(__file__).with_suffix(".tsv").read_text(encoding="utf-8").splitlines()
    parts = defaultdict(lambda: defaultdict(lambda: defaultdict(list)))
    for row in csv.DictReader((line for line in lines if not line.startswith("#")), delimiter="\t"):
        parts[row["part"]][row["field"]][row["verdict"]].append((row["source"], row["target"]))

    def task(field, expected):
        files = [folder / f"{field}-{side}.csv" for side in "ab"]
        for side, file in enumerate(files):
            labels = [pair[side] for pairs in expected.values() for pair in pairs]
            with file.open("w", encoding="utf-8", newline="") as out:
                rows = ((f"S{side}:{n}", label, f"S{side}:0") for n, label in enumerate(labels, 1))
                csv.writer(out).writerows([("id", "label", "parent"), (f"S{side}:0", field, ""), *rows])
        return *files, expected

    for part, fields in parts.items():
        judged(f"own, {part}", (task(*field) for field in fields.items()), workspace, arguments)


def unrelated(workspace, folder, arguments):
    files = FOLDER / "unrelated" / "source.csv", FOLDER / "unrelated" / "target.obo.gz"
    print(f"unrelated: {len(equivalences(workspace, *files, arguments))} equivalences")


def phenotypes(workspace, folder, arguments):
    """Precision counts only the pairs that the curators judged."""
    files = FOLDER / "phenotypes" / "source.csv", FOLDER / "phenotypes" / "target.csv"
    reference = {m.pair: m.relation for m in read_mappings(FOLDER / "formats" / "mp-hp.sssom.tsv").mappings}
    found = [reference[m.pair] for m in equivalences(workspace, *files, arguments) if m.pair in reference]
    right = found.count("=")
    print(f"phenotypes: P {right / len(found):.3f}  R {right / list(reference.values()).count('='):.3f}")


def labs(workspace, folder, arguments):
    """A hospital's laboratory items against LOINC, where no two labels are equal."""
    task = FOLDER / "crosswalks" / "mimic-loinc"
    links = {tuple(line.split("\t")) for line in (task / "reference.tsv").read_text().splitlines()}
    found = equivalences(workspace, task / "clean" / "source.csv", task / "clean" / "target.csv", arguments)
    right = sum(tuple(iri.rpartition("_")[2] for iri in m.pair) in links for m in found)
    print(f"labs: {right} of {len(found)} equivalences are right")


def main():
    parser, measures = parser_for(__doc__), {f.__name__: f for f in (cases, own, unrelated, phenotypes, labs)}
    parser.add_argument("measures", nargs="+", choices=measures)
    parser.add_argument("--effort", default="balanced")
    parser.add_argument("--errors", action="store_true", help="list the pairs that are wrong")
    parser.add_argument("--no-veto", action="store_true", help="leave notation to the pair model")
    arguments = parser.parse_args()
    if arguments.no_veto:
        for module in ("anchors", "evidence"):
            patch(f"ontolace.matcher.lace.{module}.notation_doubt", lambda *_: None).start()
    for name in arguments.measures:
        with temporary_workspace() as (workspace, folder):
            measures[name](workspace, folder, arguments)


if __name__ == "__main__":
    main()
