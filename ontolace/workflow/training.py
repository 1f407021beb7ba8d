"""Training apart from matching: into a folder, in a bundle elsewhere, and back into the workspace."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from ontolace.matcher.base import Task, hardware_for, method_named
from ontolace.matcher.bundle import write_bundle
from ontolace.matcher.languages import MULTILINGUAL
from ontolace.matcher.neural.cache import merge_outputs
from ontolace.matcher.neural.models import Models
from ontolace.model.errors import InputError
from ontolace.model.learnt import TRAINED, Learnt
from ontolace.model.progress import Tracker
from ontolace.model.settings import Settings
from ontolace.system.files import replacing
from ontolace.workflow.guidance import Guidance
from ontolace.workflow.home import Home
from ontolace.workflow.inputs import Loaded
from ontolace.workflow.results import TrainResult


def train_pairs(
    pairs: Sequence[tuple[Loaded, Loaded]],
    guidance: Guidance,
    output: Path,
    bundle: bool,
    settings: Settings,
    home: Home,
    tracker: Tracker,
) -> TrainResult:
    tasks, warnings = [], []
    for sides in pairs:
        task, notes = task_of(sides, guidance.about(sides) if len(pairs) > 1 else guidance)
        if not all(map(len, task.pair.sides)):
            raise InputError(f"Every class of {sides[0].file_name} or of {sides[1].file_name} is deprecated")
        tasks.append(task)
        warnings += notes
    steps, (settings, notes) = 0, for_languages(settings, tasks)
    warnings += notes
    with _filling(output) as folder:
        if bundle:
            with tracker.stage("write", "Writing the bundle"):
                write_bundle(tasks, settings, folder)
        else:
            models = Models(home.path, hardware_for(tasks, settings), tracker)
            networks = method_named(settings.method).train(tasks, settings, models)
            learnt, steps = Learnt.of(networks, settings), sum(t.steps for t in networks.values())
            _copy_weights(learnt, home.path, folder)
            (folder / TRAINED).write_bytes(learnt.to_bytes())
    return TrainResult(
        settings.method, settings.model_name, len(tasks), steps, output, tracker.seconds, tuple(warnings)
    )


def task_of(sides: tuple[Loaded, Loaded], guidance: Guidance) -> tuple[Task, list[str]]:
    known, validation, warnings = guidance.placed(sides)
    background = tuple((extra.name, extra.ontology) for extra in guidance.background)
    return Task(sides[0].ontology, sides[1].ontology, known, validation, background), warnings


def for_languages(settings: Settings, tasks: Sequence[Task]) -> tuple[Settings, list[str]]:
    """Lace's own model reads English only. A model that the user named is left alone."""
    other = next((task.pair.languages for task in tasks if not task.pair.languages.is_english), None)
    if settings.method != "lace" or settings.model or not other or not (other.source and other.target):
        return settings, []
    cause = "are not in English" if other.shared else "share no language"
    return settings.overridden(model=MULTILINGUAL), [
        f"The labels {cause} ({other}), so the multilingual model {MULTILINGUAL} reads them"
    ]


def adopt(learnt: Learnt, folder: Path, home: Home) -> None:
    """Bring a folder's weights into the workspace, with whatever was scored beside them."""
    _copy_weights(learnt, folder, home.path)
    for tuning in learnt.networks.values():
        if tuning.outputs_file(folder).exists():
            merge_outputs(tuning.outputs_file(folder), tuning.outputs_file(home.path))


def _copy_weights(learnt: Learnt, origin: Path, folder: Path) -> None:
    for tuning in learnt.networks.values():
        weights, copy = tuning.weights_file(origin), tuning.weights_file(folder)
        if tuning.steps and not copy.exists():
            if not weights.exists():
                raise InputError(f"The trained model {weights} is missing")
            copy.parent.mkdir(exist_ok=True)
            with replacing(copy) as scratch:
                shutil.copyfile(weights, scratch)


@contextmanager
def _filling(output: Path) -> Iterator[Path]:
    """The folder appears whole, or not at all."""
    scratch = output.resolve().with_name(f".{output.resolve().name}.partial")
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir()
    try:
        yield scratch
        scratch.replace(output.resolve())
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
