"""Runs the papers' methods under the papers' protocols.

    python benchmarks/papers.py baselines sorbet-anatomy --set effort=fast

Only the validation split reaches a method. `--set` takes any setting of `ontolace match`.
"""

import time

from harness import class_scores, figures, parser_for, temporary_workspace
from tasks import FOLDER, tracks

from ontolace.evaluate.metrics import Evaluation


def on_split(workspace, scratch, name, title, **options):
    """The BERTMap report's unsupervised setting: choose on 10% of the reference, and score on 90%."""
    (task,) = tracks()[name]
    if not (scratch / name).exists():
        workspace.split(task.reference, scratch / name)
    started = time.perf_counter()
    result = workspace.match(
        task.source, task.target, validation=scratch / name / "validation.tsv", **options
    )
    seconds, scores = (
        time.perf_counter() - started,
        workspace.evaluate(result.alignment, scratch / name / "test.tsv"),
    )
    print(f"{title} on {name}: {figures(scores)}  {seconds:.0f} s  {result.chosen}", flush=True)


def baselines(workspace, scratch, settings):
    for name in ("fma-nci", "fma-snomed", "fma-snomed-plus"):
        for method in ("string", "edit"):
            on_split(workspace, scratch, name, method, method=method, repair="none", **settings)


def both_validations(workspace, scratch, name, title, **options):
    """The second run finds the model and its scores in the cache."""
    on_split(workspace, scratch, name, title, **options)
    on_split(workspace, scratch, name, f"{title}, scaled validation", scaled_validation=True, **options)


def bertmap_nci(workspace, scratch, settings):
    both_validations(workspace, scratch, "fma-nci", "bertmap io+ids (ex+rp)", method="bertmap", **settings)


def bertmap_snomed(workspace, scratch, settings, title="bertmap io+ids"):
    plain = {"method": "bertmap", "repair": "none", "extension_limit": 0} | settings
    both_validations(workspace, scratch, "fma-snomed", title, **plain)


def bertmap_snomed_background(workspace, scratch, settings):
    plus = FOLDER / "fma-snomed" / "target-plus.owl.gz"
    bertmap_snomed(workspace, scratch, settings | {"background": [plus]}, "bertmap io+ids+cp")


def on_anatomy(workspace, title, **options):
    (task,), started = tracks()["anatomy"], time.perf_counter()
    result = workspace.match(task.source, task.target, **options)
    seconds = time.perf_counter() - started
    print(
        f"{title} on anatomy: {figures(class_scores(task, result.alignment, workspace))}  {seconds:.0f} s",
        flush=True,
    )


def sorbet_anatomy(workspace, scratch, settings):
    on_anatomy(workspace, "sorbet", method="sorbet", **settings)
    on_anatomy(workspace, "sorbet untrained", method="sorbet", **settings | {"steps": 0})


def sorbet_conference(workspace, scratch, settings):
    """One model for all 21 pairs, as in the authors' OAEI entry."""
    tasks = tracks()["conference"]
    workspace.train(
        [(task.source, task.target) for task in tasks], scratch / "model", method="sorbet", **settings
    )
    results = {
        task: workspace.match(task.source, task.target, trained=scratch / "model", **settings)
        for task in tasks
    }
    scores = {
        task.reference: class_scores(task, result.alignment, workspace) for task, result in results.items()
    }
    print(f"sorbet on conference: {figures(Evaluation.of_track(scores))}", flush=True)


def others_anatomy(workspace, scratch, settings):
    for method in ("bertmap", "string", "edit", "cls", "mean"):
        on_anatomy(workspace, method, method=method, **settings)


EXPERIMENTS = {
    experiment.__name__.replace("_", "-"): experiment
    for experiment in (
        baselines,
        bertmap_nci,
        bertmap_snomed,
        bertmap_snomed_background,
        sorbet_anatomy,
        sorbet_conference,
        others_anatomy,
    )
}


def main():
    parser = parser_for(__doc__)
    parser.add_argument("experiments", nargs="+", choices=EXPERIMENTS)
    parser.add_argument("--set", action="append", default=[], metavar="NAME=VALUE")
    parser.add_argument("--home", help="a workspace to keep, with its models and scores")
    arguments = parser.parse_args()
    with temporary_workspace(arguments.home) as (workspace, scratch):
        for name in arguments.experiments:
            EXPERIMENTS[name](workspace, scratch, dict(setting.split("=", 1) for setting in arguments.set))


if __name__ == "__main__":
    main()
