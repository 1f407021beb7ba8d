"""Training apart from matching: into a folder, or in a bundle on another machine."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from ontolace.matcher.base import Matcher, Task, hardware_for
from ontolace.matcher.bundle import write_bundle
from ontolace.matcher.languages import MULTILINGUAL
from ontolace.matcher.neural.models import Models
from ontolace.matcher.registry import matcher_named
from ontolace.model.errors import InputError
from ontolace.model.learnt import TRAINED, Learnt, Training
from ontolace.model.progress import Tracker
from ontolace.model.results import TrainResult
from ontolace.model.settings import Settings
from ontolace.workspace.guidance import Guidance
from ontolace.workspace.home import Home
from ontolace.workspace.ontology_inputs import Sides
from ontolace.workspace.trained import copy_weights


def train_pairs(
    pairs: Sequence[Sides],
    guidance: Guidance,
    output: Path,
    bundle: bool,
    settings: Settings,
    home: Home,
    tracker: Tracker,
    method: object = None,
) -> TrainResult:
    kind = matcher_named(settings.method, method)
    tasks, warnings = [], []
    for sides in pairs:
        task, notes = task_of(sides, guidance.about(sides) if len(pairs) > 1 else guidance, kind)
        if not all(map(len, task.pair.sides)):
            raise InputError(f"Every class of {sides[0].file_name} or of {sides[1].file_name} is deprecated")
        tasks.append(task)
        warnings += notes
    training, (settings, notes) = None, for_languages(settings, tasks)
    warnings += notes
    with _filling(output) as folder:
        if bundle:
            with tracker.stage("write", "Writing the bundle"):
                write_bundle(tasks, kind, settings, folder)
        else:
            models = Models(home.path, hardware_for(tasks, settings), tracker)
            networks = kind.train(tasks, settings, models)
            learnt, training = Learnt.of(networks, settings), Training.of(networks)
            copy_weights(learnt, home.path, folder)
            (folder / TRAINED).write_bytes(learnt.to_bytes())
    steps = training.steps if training and training.kept else 0
    return TrainResult(
        settings.method,
        settings.model_name,
        len(tasks),
        steps,
        output,
        tracker.seconds,
        tuple(warnings),
        training,
    )


def task_of(sides: Sides, guidance: Guidance, kind: type[Matcher]) -> tuple[Task, list[str]]:
    known, validation, warnings = guidance.placed(sides)
    background = tuple((extra.name, extra.ontology) for extra in guidance.background)
    rules = guidance.rules if "--rules" in kind.USES else ()
    warnings += ["Only the method lace uses --rules"] * (rules != guidance.rules)
    task = Task(sides[0].ontology, sides[1].ontology, known, validation, background, rules)
    return replace(task, finds_names=kind.FINDS_NAMES), warnings


def for_languages(settings: Settings, tasks: Sequence[Task]) -> tuple[Settings, list[str]]:
    """Give Lace a multilingual model for labels that are not English, unless the user named a model."""
    other = next((task.pair.languages for task in tasks if not task.pair.languages.is_english), None)
    if settings.method != "lace" or settings.model or not other or not (other.source and other.target):
        return settings, []
    cause = "are not in English" if other.shared else "share no language"
    return settings.overridden(model=MULTILINGUAL), [
        f"The labels {cause} ({other}), so the multilingual model {MULTILINGUAL} reads them"
    ]


@contextmanager
def _filling(output: Path) -> Iterator[Path]:
    """Yield a scratch folder that becomes the output once it is whole."""
    scratch = output.resolve().with_name(f".{output.resolve().name}.partial")
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir()
    try:
        yield scratch
        scratch.replace(output.resolve())
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
