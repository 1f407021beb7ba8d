"""The training loop: a budget of steps or seconds, validation, and checkpoints from which it resumes."""

import io
import math
import random
import time
import zipfile
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch

from ontolace.core.files import replacing
from ontolace.core.progress import Advance
from ontolace.matcher.neural.cpu.threads import on_one_thread
from ontolace.matcher.neural.hardware import is_out_of_memory

Weights = dict[str, torch.Tensor]

CHECKPOINT_SECONDS = 30.0
WARM_UP = 0.1


@dataclass(frozen=True)
class TrainingPlan:
    """Only a plan without ``seconds`` gives the same weights on a slow and on a fast machine."""

    steps: int
    rate: float
    seed: int
    seconds: float | None = None
    #: How many of the top layers learn. None is the whole model.
    layers: int | None = None
    validations: int = 0


@dataclass(frozen=True)
class Objective:
    """What is trained, and on what. ``loss`` depends on the step's number and its generator alone.

    ``shrink`` is called when memory runs out, and says whether the step is worth another try.
    """

    parameters: dict[str, torch.nn.Parameter]
    loss: Callable[[int, random.Random], torch.Tensor]
    validation_loss: Callable[[], float] | None = None
    shrink: Callable[[], bool] = lambda: False
    #: Whether a step is so little work that a second core would only hold it up.
    is_light: bool = False


def train(
    objective: Objective,
    plan: TrainingPlan,
    checkpoint: Path,
    advance: Advance,
    scaler: torch.GradScaler | None = None,
) -> tuple[Weights, int]:
    """The best validated weights, or else the last, and the number of steps taken."""
    parameters, scaler = objective.parameters, scaler or torch.GradScaler("cpu", enabled=False)
    for parameter in parameters.values():
        parameter.requires_grad_(True)
    optimiser = torch.optim.AdamW(parameters.values(), plan.rate, fused=True)
    state: dict[str, Any] = {"step": 0, "seconds": 0.0, "validated": 0, "best": None, "best_loss": math.inf}
    if _is_whole(checkpoint):
        state, weights, moments = torch.load(checkpoint, map_location="cpu", weights_only=True)
        optimiser.load_state_dict(moments)
        if state.get("scaler"):
            scaler.load_state_dict(state["scaler"])
        for name, parameter in parameters.items():
            parameter.data.copy_(weights[name])
    started, saved, shown = time.monotonic() - state["seconds"], time.monotonic(), 0

    def progress() -> float:
        return float(max(state["step"] / plan.steps, state["seconds"] / (plan.seconds or math.inf)))

    with torch.random.fork_rng(devices=[]), on_one_thread() if objective.is_light else nullcontext():
        while (done := progress()) < 1:
            for group in optimiser.param_groups:
                group["lr"] = plan.rate * min((done + 1 / plan.steps) / WARM_UP, 1 - done)
            while not _has_gradient(objective, state["step"], plan.seed, scaler):
                optimiser.zero_grad()
            scaler.unscale_(optimiser)
            torch.nn.utils.clip_grad_norm_(parameters.values(), 1.0)
            scaler.step(optimiser)
            scaler.update()
            optimiser.zero_grad()
            state |= {"step": state["step"] + 1, "seconds": time.monotonic() - started}
            due = int(min(progress(), 1) * plan.validations)
            if objective.validation_loss and due > state["validated"]:
                state["validated"] = due
                if (loss := objective.validation_loss()) < state["best_loss"]:
                    state |= {"best": _copy(parameters), "best_loss": loss}
            if time.monotonic() - saved > CHECKPOINT_SECONDS:
                state["scaler"] = scaler.state_dict()
                # Writing to a file itself, torch would report a full disk as an iostream error.
                torch.save((state, _copy(parameters), optimiser.state_dict()), content := io.BytesIO())
                with replacing(checkpoint) as scratch:
                    scratch.write_bytes(content.getbuffer())
                saved = time.monotonic()
            advance((reached := round(min(progress(), 1) * plan.steps)) - shown)
            shown = reached
    return state["best"] or _copy(parameters), state["step"]


def _is_whole(checkpoint: Path) -> bool:
    """A checkpoint is a ZIP file. Without a sound one, training starts afresh."""
    try:
        with zipfile.ZipFile(checkpoint) as archive:
            return archive.testzip() is None
    except (OSError, zipfile.BadZipFile):
        return False


def _has_gradient(objective: Objective, step: int, seed: int, scaler: torch.GradScaler) -> bool:
    generator = random.Random(f"{seed}/{step}")
    torch.manual_seed(generator.getrandbits(32))
    try:
        scaler.scale(objective.loss(step, generator)).backward()
    except RuntimeError as error:
        if not (is_out_of_memory(error) and objective.shrink()):
            raise
        return False
    return True


def _copy(parameters: dict[str, torch.nn.Parameter]) -> Weights:
    return {name: parameter.detach().to("cpu", copy=True) for name, parameter in parameters.items()}
