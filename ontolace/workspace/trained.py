"""Brings a trained model into a workspace, or out into a folder."""

import shutil
from pathlib import Path

from ontolace.model.errors import InputError
from ontolace.model.learnt import TRAINED, Learnt, Networks
from ontolace.model.settings import Settings
from ontolace.system.files import replacing
from ontolace.system.weights import check_weights, is_whole
from ontolace.workspace.context import Context
from ontolace.workspace.home import Home, read_learnt
from ontolace.workspace.ontology_inputs import is_name
from ontolace.workspace.outputs import File, path_of


def find_trained(trained: File, context: Context) -> tuple[Learnt, Path | None]:
    """Read the trained model of an alignment or a folder, and return it with the folder, if any."""
    folder = path_of(trained)
    if is_name(trained) and not folder.is_dir():
        return context.home.learnt(context.run(str(trained))), None
    return read_learnt(folder / TRAINED), folder


def pair_model_of(trained: File, context: Context) -> Networks:
    """Find the pair model of an alignment or a folder, and bring its weights into the workspace."""
    learnt, folder = find_trained(trained, context)
    if "pairs" not in learnt.networks:
        raise InputError(f"--trained {trained} has no pair model. Match or train with default settings first")
    if folder:
        context.home.prepare()
    copy_weights(learnt, folder or context.home.path, context.home.path)
    return {part: learnt.networks[part] for part in ("words", "pairs")}


def for_trained(settings: Settings, learnt: Learnt) -> Settings:
    """Take over the method, the model and the settings that trained networks depend on."""
    named = (tuning.model for part, tuning in learnt.networks.items() if part not in ("words", "pairs"))
    model = next(named, settings.model) or None
    if settings.method not in ("lace", learnt.method) or settings.model not in (None, model):
        made = f"{learnt.method} from {model}" if model else learnt.method
        raise InputError(f"--trained was made by {made}: leave out --method and --model")
    return settings.overridden(method=learnt.method, model=model, **learnt.settings)


def adopt(learnt: Learnt, folder: Path, home: Home) -> None:
    """Bring a folder's weights into the workspace, with whatever was scored beside them."""
    from ontolace.matcher.neural.cache import merge_outputs

    copy_weights(learnt, folder, home.path)
    for tuning in learnt.networks.values():
        if tuning.outputs_file(folder).exists():
            merge_outputs(tuning.outputs_file(folder), tuning.outputs_file(home.path))


def copy_weights(learnt: Learnt, origin: Path, folder: Path) -> None:
    for tuning in learnt.networks.values():
        weights, copy = tuning.weights_file(origin), tuning.weights_file(folder)
        if tuning.steps and not is_whole(copy):
            check_weights(weights)
            copy.parent.mkdir(exist_ok=True)
            with replacing(copy) as scratch:
                shutil.copyfile(weights, scratch)
