"""Training apart from matching: into a folder, or in a bundle on another machine."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from ontolace.alignment.resources import Resources
from ontolace.alignment.results import TrainResult
from ontolace.alignment.tasks import for_languages, task_of
from ontolace.alignment.trained import copy_weights
from ontolace.core.errors import InputError
from ontolace.core.progress import Tracker
from ontolace.core.settings import Settings
from ontolace.core.trained import TRAINED, TrainedMethod, Training
from ontolace.matcher.base import hardware_for
from ontolace.matcher.bundle import write_bundle
from ontolace.matcher.neural.models import ModelStore
from ontolace.matcher.registry import matcher_named
from ontolace.storage.home import Home
from ontolace.storage.ontology_inputs import LoadedPair


def train_pairs(
    pairs: Sequence[LoadedPair],
    resources: Resources,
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
        task, notes = task_of(sides, resources.about(sides) if len(pairs) > 1 else resources, kind)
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
            models = ModelStore(home.path, hardware_for(tasks, settings), tracker)
            specs = kind.train(tasks, settings, models)
            learnt, training = TrainedMethod.of(specs, settings), Training.of(specs)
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
