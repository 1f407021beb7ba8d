"""Accuracy and time of `crosswalk`, from the publishers' files and through the real command.

    python benchmarks/crosswalks.py naics-isic onet mimic-loinc [--known] [-- --effort fast]
    python benchmarks/crosswalks.py --scale FOLDER

With --known, each task runs again with the links of half its codes, and both runs are scored on the others.
--scale places 1,000 ICD-9-CM codes among 100,000 of ICD-10, and keeps their package in FOLDER.
"""

import csv
import random
import sys
from collections import defaultdict
from pathlib import Path

from harness import parser_for, stages, temporary_workspace, timed
from tasks import FOLDER


def links_in(file):
    links = defaultdict(set)
    for source, target in list(csv.reader(file.read_text().splitlines(), delimiter="\t"))[1:]:
        links[source].add(target)
    return links


def write(file, header, rows):
    with file.open("w", newline="", encoding="utf-8") as out:
        csv.writer(out).writerows([header, *rows])
    return file


def hits(rows, links, k):
    ranked = {row["code"]: {target["code"] for target in row["targets"][:k]} for row in rows}
    return sum(bool(right & ranked.get(code, set())) for code, right in links.items()) / len(links)


def report(name, result, links, seconds, peak):
    rows = result["rows"]
    proposed = [(row["code"], target) for row in rows for target in row["targets"] if target["proposed"]]
    right = sum(target["code"] in links.get(code, ()) for code, target in proposed)
    precision, recall = right / len(proposed), right / sum(map(len, links.values()))
    firsts = [(row["targets"][0], links.get(row["code"], ())) for row in rows if row["targets"]]
    sure = [target["code"] in answers for target, answers in firsts if target["score"] >= 0.9]
    sources = defaultdict(set)
    for code, targets in links.items():
        for target in targets:
            sources[target].add(code)
    exact = [
        links.get(code) == {target["code"]} and len(sources[target["code"]]) == 1
        for code, target in proposed
        if target["relation"] == "="
    ]
    print(
        f"{name}: Hits@1 {hits(rows, links, 1):.3f}  Hits@5 {hits(rows, links, 5):.3f}  P {precision:.3f}  "
        f"R {recall:.3f}  F1 {2 * precision * recall / (precision + recall):.3f}  "
        f"{seconds:.0f} s  {peak / 1e9:.1f} GB\n"
        f"  first targets from .9: {sum(sure)} of {len(sure)} are right; "
        f"exact: {sum(exact)} of {len(exact)} are one to one in the reference\n  {stages(result['seconds'])}",
        flush=True,
    )


def run_task(name, with_known, options):
    folder = FOLDER / "crosswalks" / name
    files, links = (
        [next(folder.glob(f"{side}.*")) for side in ("source", "target")],
        links_in(folder / "reference.tsv"),
    )
    with temporary_workspace() as (workspace, scratch):
        first, *cost = timed(workspace, "crosswalk", *files, "-o", scratch / "out.xlsx", *options)
        report(name, first, links, *cost)
        if with_known:
            given = random.Random(0).sample(sorted(links), len(links) // 2)
            known = write(
                scratch / "known.csv", ("from", "to"), [(s, t) for s in given for t in sorted(links[s])]
            )
            second = timed(workspace, "crosswalk", *files, "--known", known, *options)[0]
            others = {code: links[code] for code in links.keys() - given}
            before, after = (hits(result["rows"], others, 1) for result in (first, second))
            print(f"  Hits@1 on the other half: {before:.3f} without, {after:.3f} with --known", flush=True)


def run_scale(folder, options):
    sys.path.insert(0, str(Path(__file__).parents[1]))
    from training.concordances import icd

    titles, links = icd(folder), defaultdict(set)
    for source, target in titles.forward:
        if target in titles.tenth:
            links[source].add(target)
    links = {code: links[code] for code in random.Random(0).sample(sorted(links), 1000)}
    targets = list((titles.tenth | titles.procedures).items())[:100_000]
    with temporary_workspace() as (workspace, scratch):
        source = write(
            scratch / "icd9.csv", ("Code", "Title"), [(code, titles.long[code]) for code in sorted(links)]
        )
        result, *cost = timed(
            workspace, "crosswalk", source, write(scratch / "icd10.csv", ("Code", "Title"), targets), *options
        )
        report("1,000 in 100,000", result, links, *cost)


def main():
    split = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    parser = parser_for(__doc__)
    parser.add_argument("tasks", nargs="*", metavar="TASK", help="naics-isic, onet or mimic-loinc")
    parser.add_argument("--known", action="store_true")
    parser.add_argument("--scale", type=Path, metavar="FOLDER")
    arguments, options = parser.parse_args(sys.argv[1:split]), sys.argv[split + 1 :]
    for name in arguments.tasks:
        run_task(name, arguments.known, options)
    if arguments.scale:
        run_scale(arguments.scale, options)


if __name__ == "__main__":
    main()
