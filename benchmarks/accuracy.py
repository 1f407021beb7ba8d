"""Lace's accuracy over seeds, its calibration, and what each kind of evidence is worth.

    python benchmarks/accuracy.py anatomy conference --seeds 3 [--ablate] [--without] [--background FILE]

Embeddings are kept from run to run, so this says nothing about time. An ablation takes the first seed's
evidence, gives every pair the same value of one kind, and selects again, without repair.
"""

from collections import defaultdict
from statistics import mean

import numpy as np
from harness import class_reference, class_scores, of_classes, parser_for, temporary_workspace
from scipy.special import expit
from tasks import tracks

from ontolace.alignment.matchers import resumed
from ontolace.core.mapping import mapped
from ontolace.core.progress import Tracker
from ontolace.evaluate.metrics import Evaluation, evaluate
from ontolace.matcher.arrays import rank_in_group
from ontolace.matcher.lace.evidence import contenders

ABLATIONS = {
    "nothing": (),
    "embeddings": ("embedding", "profile"),
    "wording": ("wording", "witnessed", "opposites"),
    "neighbours": ("context", "parents", "children", "children_apart"),
    "margins": ("best_lead", "free_lead"),
    "definitions": ("definition",),
}
WITHOUT = {"without fine-tuning": {"steps": 0}, "without the pair model": {"reader": "none"}}


def calibration_errors(lace, reference):
    """Over each source class's best candidate in ten bins: of all, and of those without an equal label."""
    evidence, table = lace.candidates.evidence, lace.candidates.ends
    scores, answers = (
        expit(lace.similarity(table.source, table.target)),
        {m.pair: m.relation for m in reference},
    )
    best = np.flatnonzero(rank_in_group(table.source, scores) == 0)
    relations = np.array(
        [answers.get(pair, "") for pair in lace.pair.iris(table.source[best], table.target[best])]
    )
    for kept in (relations != "?", (relations != "?") & (evidence["exact"][best] == 0)):
        claimed = scores[best[kept]]
        gaps = np.bincount(np.minimum(claimed * 10, 9).astype(int), claimed - (relations[kept] == "="))
        yield np.abs(gaps).sum() / len(claimed)


def ablations(lace, reference):
    whole = lace.candidates.evidence
    doubtful = contenders(whole)
    for name, kinds in ABLATIONS.items():
        flat = {
            k: np.full_like(whole[k], whole[k][doubtful].mean())
            for k in kinds
            if k in whole and doubtful.any()
        }
        vars(lace.candidates)["evidence"] = whole | flat
        yield f"without {name}", evaluate(of_classes(mapped(lace.match(lambda *_: ()))), reference)


def measure(name, workspace, arguments):
    runs = defaultdict(dict)
    for task in tracks()[name]:
        for seed in range(arguments.seeds):
            options = {"seed": seed, "xrefs": False, "background": arguments.background, "fresh": True}
            # Two tasks have different parts of one ontology.
            options["yes"] = True
            alignment = (result := workspace.match(task.source, task.target, **options)).alignment
            if not result.training.skipped:
                print(f"{name}, seed {seed}: {result.training}")
            runs[seed][task.reference] = class_scores(task, alignment, workspace)
            if arguments.ablate and seed == 0:
                session, reference = workspace._context, class_reference(task, workspace)
                lace = resumed(session.run(alignment), session, Tracker())
                if len(tracks()[name]) == 1:
                    print(
                        "{}: calibration error {:.3f}; inexact only {:.3f}".format(
                            name, *calibration_errors(lace, reference)
                        )
                    )
                for title, scores in ablations(lace, reference):
                    runs[title][task.reference] = scores
            for title, setting in WITHOUT.items() if arguments.without and seed == 0 else ():
                plainer = workspace.match(task.source, task.target, **options | setting).alignment
                runs[title][task.reference] = class_scores(task, plainer, workspace)
    totals = {key: Evaluation.of_track(scores) for key, scores in runs.items()}
    seeds = [totals.pop(seed) for seed in range(arguments.seeds)]
    means = (f"{part} {mean(getattr(s, part) for s in seeds):.3f}" for part in ("precision", "recall", "f1"))
    print(f"{name}: {'  '.join(means)}  by seed {[round(s.f1, 3) for s in seeds]}", flush=True)
    for title, scores in totals.items():
        print(f"  {title}: {scores.f1:.3f}", flush=True)


def main():
    parser = parser_for(__doc__)
    parser.add_argument("tasks", nargs="+", choices=tracks(), metavar="TASK")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--ablate", action="store_true")
    parser.add_argument("--without", action="store_true", help="also without fine-tuning, and the pair model")
    parser.add_argument("--background", action="append", default=[])
    parser.add_argument("--home", help="a workspace to keep, so that a later run embeds nothing")
    arguments = parser.parse_args()
    with temporary_workspace(arguments.home) as (workspace, _):
        for name in arguments.tasks:
            measure(name, workspace, arguments)


if __name__ == "__main__":
    main()
