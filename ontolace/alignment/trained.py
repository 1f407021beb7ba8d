"""Brings a trained model into a workspace, or out into a folder."""

import shutil
from pathlib import Path

from ontolace.core.errors import InputError
from ontolace.core.files import path_of, replacing
from ontolace.core.settings import Settings
from ontolace.core.trained import TRAINED, ModelSpecs, TrainedMethod
from ontolace.core.weight_files import check_weights, is_whole
from ontolace.storage.context import Context
from ontolace.storage.home import Home, read_learnt
from ontolace.storage.ontology_inputs import is_name
from ontolace.storage.outputs import File


def find_trained(trained: File, context: Context) -> tuple[TrainedMethod, Path | None]:
    """Read the trained model of an alignment or a folder, and return it with the folder, if any."""
    folder = path_of(trained)
    if is_name(trained) and not folder.is_dir():
        return context.home.learnt(context.run(str(trained))), None
    return read_learnt(folder / TRAINED), folder


def pair_model_of(trained: File, context: Context) -> ModelSpecs:
    """Find the pair model of an alignment or a folder, and bring its weights into the workspace."""
    learnt, folder = find_trained(trained, context)
    if "pairs" not in learnt.specs:
        raise InputError(f"--trained {trained} has no pair model. Match or train with default settings first")
    if folder:
        context.home.prepare()
    copy_weights(learnt, folder or context.home.path, context.home.path)
    return {part: learnt.specs[part] for part in ("words", "pairs")}


def for_trained(settings: Settings, learnt: TrainedMethod) -> Settings:
    """Take over the method, the model and the settings that trained models depend on."""
    named = (spec.model for part, spec in learnt.specs.items() if part not in ("words", "pairs"))
    model = next(named, settings.model) or None
    if settings.method not in ("lace", learnt.method) or settings.model not in (None, model):
        made = f"{learnt.method} from {model}" if model else learnt.method
        raise InputError(f"--trained was made by {made}: leave out --method and --model")
    return settings.overridden(method=learnt.method, model=model, **learnt.settings)


def adopt(learnt: TrainedMethod, folder: Path, home: Home) -> None:
    """Bring a folder's weights into the workspace, with whatever was scored beside them."""
    from ontolace.matcher.neural.cache import merge_outputs

    copy_weights(learnt, folder, home.path)
    for spec in learnt.specs.values():
        if spec.outputs_file(folder).exists():
            merge_outputs(spec.outputs_file(folder), spec.outputs_file(home.path))


def copy_weights(learnt: TrainedMethod, origin: Path, folder: Path) -> None:
    for spec in learnt.specs.values():
        weights, copy = spec.weights_file(origin), spec.weights_file(folder)
        if spec.steps and not is_whole(copy):
            check_weights(weights)
            copy.parent.mkdir(exist_ok=True)
            with replacing(copy) as scratch:
                shutil.copyfile(weights, scratch)
