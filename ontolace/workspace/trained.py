"""Brings a trained model into a workspace, or out into a folder."""

import shutil
from pathlib import Path

from ontolace.model.errors import InputError
from ontolace.model.learnt import Learnt
from ontolace.model.settings import Settings
from ontolace.system.files import replacing
from ontolace.system.weights import check_weights, is_whole
from ontolace.workspace.home import Home


def for_trained(settings: Settings, learnt: Learnt) -> Settings:
    """Take over the method, the model and the settings that trained networks depend on."""
    model = next((tuning.model for tuning in learnt.networks.values()), settings.model) or None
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
