"""Accuracy beyond equivalent classes in English: properties, thesauri, other languages and subsumption.

python benchmarks/beyond.py properties skos multifarm subsumption
"""

from functools import partial
from statistics import mean

from harness import class_reference, figures, parser_for, temporary_workspace
from tasks import FOLDER, tracks

from ontolace.evaluate.metrics import Evaluation, evaluate
from ontolace.exchange.candidate_lists import read_candidate_lists
from ontolace.exchange.formats import read_mappings

ABOVE = """UNWIND $answers AS pair MATCH (:Class {iri: pair[1]})-[:SUBCLASS_OF*0..]->(above)
RETURN DISTINCT pair[0] AS subject, above.iri AS above"""


def properties(workspace):
    scores = {"classes (M1)": {}, "properties": {}, "both (M3)": {}}
    sure = []
    for task in tracks()["conference"]:
        found = workspace.match(task.source, task.target).mappings
        right, classes = read_mappings(task.reference).mappings, class_reference(task, workspace)
        parts = (
            ([m for m in found if m.kind == "class"], classes),
            ([m for m in found if m.kind != "class"], [m for m in right if m not in classes]),
            (found, right),
        )
        for by_task, part in zip(scores.values(), parts, strict=True):
            by_task[task.reference] = evaluate(*part)
        sure += [(m.score, m.pair in {c.pair for c in classes}) for m in parts[0][0]]
    for level in (0.95, 0.9):
        above = [right for score, right in sure if score > level]
        print(f"Conference classes above {level}: {above.count(False)} of {len(above)} are wrong")
    for title, by_task in scores.items():
        print(f"Conference {title}: {figures(Evaluation.of_track(by_task))}", flush=True)


def mean_f1(track, workspace):
    for method in ("lace", "string"):
        scores = []
        for number, task in enumerate(tracks()[track]):
            name = f"{track}{number}"
            workspace.match(task.source, task.target, name=name, method=method, xrefs=False)
            scores.append(workspace.evaluate(name, task.reference).f1)
        print(
            f"{track}, {method}: mean F1 {mean(scores):.3f} of {[round(f1, 3) for f1 in scores]}", flush=True
        )


def subsumption(workspace):
    source, target, lists = (
        FOLDER / "ncit-doid" / name
        for name in ("source.ttl.gz", "subsumption-target.ttl.gz", "subsumption-candidates.tsv.gz")
    )
    answers = {(one.subject, one.answer) for one in read_candidate_lists(lists)}
    subjects = {subject for subject, _ in answers}
    for options in ({"subsumption": True}, {"method": "sorbet", "effort": "fast"}):
        result = workspace.match(source, target, xrefs=False, **options)
        if broader := [m.pair for m in result.mappings if m.relation == "<" and m.subject in subjects]:
            rows = workspace.query(ABOVE, {"answers": list(answers)}, limit=10**6, timeout=300).rows
            implied = {(row["subject"], row["above"]) for row in rows}
            exact, entailed = (len(right.intersection(broader)) for right in (answers, implied))
            print(
                f"{len(broader)} of {len(subjects)} listed classes get a broader one: "
                f"the listed answer for {exact}, it or one above it for {entailed}"
            )
        ranks = workspace.rank(result.alignment, lists, subsumption=True)
        print(f"subsumption, {options}: MRR {ranks.mrr:.3f}  Hits@1 {ranks.hits_at_1:.3f}", flush=True)


def main():
    parser, measures = parser_for(__doc__), {"properties": properties, "subsumption": subsumption}
    measures |= {track: partial(mean_f1, track) for track in ("skos", "multifarm")}
    parser.add_argument("measures", nargs="+", choices=measures)
    parser.add_argument("--home", help="a workspace to keep, so that a later run embeds nothing")
    arguments = parser.parse_args()
    with temporary_workspace(arguments.home) as (workspace, _):
        for name in arguments.measures:
            measures[name](workspace)


if __name__ == "__main__":
    main()
