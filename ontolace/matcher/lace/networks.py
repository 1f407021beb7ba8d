"""Lace's two models: one embeds labels to find candidates, and the pair model reranks those."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from ontolace.matcher.arrays import Floats
from ontolace.matcher.base import Task
from ontolace.matcher.lace.fine_tuning import fine_tuned
from ontolace.matcher.neural.encoder import Encoder
from ontolace.matcher.neural.models import Models
from ontolace.matcher.neural.tokens import TokenTable
from ontolace.matcher.pair_model.model import PairModel
from ontolace.model.errors import InputError
from ontolace.model.learnt import Networks

if TYPE_CHECKING:
    from ontolace.model.settings import Settings


def train_networks(tasks: Sequence[Task], settings: "Settings", models: Models) -> Networks:
    # Two languages only meet in the transformer's upper layers.
    if settings.effort == "fast" and all(task.pair.languages.shared for task in tasks):
        networks = {"tokens": models.pretrained(settings.model_name, TokenTable)}
    else:
        networks = {"encoder": models.pretrained(settings.model_name, Encoder)}
    if settings.reader == "none":
        return networks
    shipped = PairModel.shipped(settings.reader, models)
    return networks | shipped | {"pairs": fine_tuned(shipped, tasks, settings, models)}


def with_pair_model(given: Networks, settings: "Settings", models: Models) -> Networks:
    """Complete networks that `--trained` gave, which may have been made without a pair model."""
    if "adapter" in given:
        raise InputError(
            "--trained was made by an earlier Ontolace: train it again, or update that alignment"
        )
    networks = {part: own for part, own in given.items() if part in ("tokens", "encoder")}
    if settings.reader == "none":
        return networks
    if "pairs" not in given:
        return networks | PairModel.shipped(settings.reader, models)
    if given["pairs"].steps:
        return given
    # The shipped layers may have changed since, and with them the name of their cached outputs.
    return given | {
        "pairs": replace(PairModel.untuned(given, models)["pairs"], training=given["pairs"].training)
    }


def embed(networks: Networks, models: Models, texts: list[str]) -> Floats:
    if "tokens" in networks:
        return models.token_sums(networks["tokens"], texts)
    return models.embed(networks["encoder"], Encoder, texts)
