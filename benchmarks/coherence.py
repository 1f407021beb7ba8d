"""Asks a reasoner about repaired mappings.

    python benchmarks/coherence.py noisy anatomy conference

`noisy` repairs Anatomy's noisy.rdf, the same with equal scores, and the reference. A task is matched first.
"""

from collections import Counter
from dataclasses import replace

from harness import class_scores, figures, parser_for, temporary_workspace
from tasks import FOLDER, tracks

from ontolace.evaluate.metrics import Evaluation
from ontolace.exchange.formats import read_mappings, write_mappings


def noisy(workspace, scratch, **settings):
    (task,), file = tracks()["anatomy"], FOLDER / "anatomy" / "noisy.rdf"
    given, output = read_mappings(file), scratch / "repaired.rdf"
    equal = replace(given, mappings=tuple(replace(mapping, score=1.0) for mapping in given.mappings))
    write_mappings(equal, scratch / "equal-scores.rdf")
    for path in (file, scratch / "equal-scores.rdf", task.reference):
        result = workspace.repair(task.source, task.target, path, output=output, **settings)
        check = workspace.check(task.source, task.target, output, reasoner="hermit")
        kept = workspace.evaluate(output, task.reference).correct
        print(
            f"{path.name}: {len(result.removed)} removed, {kept} true pairs kept, "
            f"{check.unsatisfiable} unsatisfiable, repair {result.seconds['repair']:.2f} s",
            flush=True,
        )


def matched(workspace, scratch, name):
    verdicts, scores, output = Counter(), {}, scratch / "matched.rdf"
    for task in tracks()[name]:
        result = workspace.match(task.source, task.target, output=output, xrefs=False)
        check = workspace.check(task.source, task.target, output, reasoner_seconds=120)
        verdicts[f"{check.status} by {check.reasoner} ({check.new} new unsatisfiable)"] += 1
        scores[task.reference] = class_scores(task, result.alignment, workspace)
    print(f"{name}: {figures(Evaluation.of_track(scores))}  {dict(verdicts)}", flush=True)


def main():
    parser = parser_for(__doc__)
    parser.add_argument("tasks", nargs="+", choices=["noisy", *tracks()], metavar="TASK")
    parser.add_argument("--logmap-jar", help="repair `noisy` with LogMap")
    parser.add_argument("--home", help="a workspace to keep, so that a later run embeds nothing")
    arguments = parser.parse_args()
    with temporary_workspace(arguments.home) as (workspace, scratch):
        for name in arguments.tasks:
            if name == "noisy":
                noisy(workspace, scratch, logmap_jar=arguments.logmap_jar)
            else:
                matched(workspace, scratch, name)


if __name__ == "__main__":
    main()
