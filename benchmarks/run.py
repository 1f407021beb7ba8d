"""Runs benchmark tasks through the real command, and prints accuracy, seconds by stage and peak memory.

    python benchmarks/run.py anatomy conference --seeds 3 -- --effort fast

Each task gets a new workspace with its server running, so nothing is stored, trained or embedded yet.
Options after `--` go to `ontolace match`. Only this script sees the reference, after the match.
"""

import sys
from collections import Counter
from statistics import mean, median

from harness import class_scores, parser_for, temporary_workspace, timed
from tasks import FOLDER, Task, tracks

from ontolace.evaluate.metrics import Evaluation


def run_track(tasks: list[Task], options: list[str]) -> dict:
    scores, stages, seconds, peak = {}, Counter(), 0.0, 0
    with temporary_workspace() as (workspace, scratch):
        for task in tasks:
            result, wall, memory = timed(
                workspace,
                "match",
                task.source,
                task.target,
                "--no-xrefs",
                "-o",
                scratch / "out.sssom.tsv",
                *options,
            )
            stages.update(result["seconds"])
            seconds, peak = seconds + wall, max(peak, memory)
            if task.reference:
                scores[task.reference] = class_scores(task, result["alignment"], workspace)
    total = Evaluation.of_track(scores) if scores else None
    return {"scores": total, "seconds": seconds, "peak": peak, "stages": stages}


def report(name: str, runs: list[dict]) -> None:
    """Accuracy is the mean over the seeds, time the median, and memory the greatest."""
    scores = [run["scores"] for run in runs if run["scores"]]
    measures = (("P", "precision"), ("R", "recall"), ("F1", "f1")) if scores else ()
    accuracy = "".join(
        f"{short} {mean(getattr(s, field) for s in scores):.3f}  " for short, field in measures
    )
    seconds, peak = median(run["seconds"] for run in runs), max(run["peak"] for run in runs)
    print(f"{name}: {accuracy}{seconds:.1f} s  {peak / 1e9:.2f} GB")
    stages = (f"{stage} {median(run['stages'][stage] for run in runs):.1f}" for stage in runs[0]["stages"])
    print(f"  {', '.join(stages)}", flush=True)


def main() -> None:
    split = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    if not FOLDER.is_dir():
        sys.exit(f"There is no benchmark data in {FOLDER}: set ONTOLACE_BENCHMARKS")
    known = tracks()
    parser = parser_for(__doc__)
    parser.add_argument("tasks", nargs="+", choices=known, metavar="TASK", help=", ".join(known))
    parser.add_argument("--seeds", type=int, default=1, help="run each task with this many seeds")
    arguments = parser.parse_args(sys.argv[1:split])
    for name in arguments.tasks:
        options = [["--seed", str(seed), *sys.argv[split + 1 :]] for seed in range(arguments.seeds)]
        report(name, [run_track(known[name], chosen) for chosen in options])


if __name__ == "__main__":
    main()
