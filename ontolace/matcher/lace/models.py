"""Lace's two models: one embeds labels to find candidates, and the pair model reranks those."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from ontolace.core import migrations
from ontolace.core.trained import ModelSpecs
from ontolace.matcher.arrays import Floats
from ontolace.matcher.base import Task
from ontolace.matcher.lace.fine_tuning import fine_tuned
from ontolace.matcher.neural.encoder import Encoder
from ontolace.matcher.neural.models import ModelStore
from ontolace.matcher.neural.tokens import TokenTable
from ontolace.matcher.pair_model.model import PairModel

if TYPE_CHECKING:
    from ontolace.core.settings import Settings


def train_models(tasks: Sequence[Task], settings: "Settings", models: ModelStore) -> ModelSpecs:
    # Two languages only meet in the transformer's upper layers.
    if settings.effort == "fast" and all(task.pair.languages.shared for task in tasks):
        specs = {"tokens": models.pretrained(settings.model_name, TokenTable)}
    else:
        specs = {"encoder": models.pretrained(settings.model_name, Encoder)}
    if settings.reader == "none":
        return specs
    shipped = PairModel.shipped(settings.reader, models)
    return specs | shipped | {"pairs": fine_tuned(shipped, tasks, settings, models)}


def with_pair_model(given: ModelSpecs, settings: "Settings", models: ModelStore) -> ModelSpecs:
    """Complete models that `--trained` gave, which may have been made without a pair model."""
    migrations.check_trained_parts(given)
    specs = {part: spec for part, spec in given.items() if part in ("tokens", "encoder")}
    if settings.reader == "none":
        return specs
    if "pairs" not in given:
        return specs | PairModel.shipped(settings.reader, models)
    if given["pairs"].steps:
        return given
    # The shipped layers may have changed since, and with them the name of their cached outputs.
    return given | {
        "pairs": replace(PairModel.untuned(given, models)["pairs"], training=given["pairs"].training)
    }


def embed(specs: ModelSpecs, models: ModelStore, texts: list[str]) -> Floats:
    if "tokens" in specs:
        return models.token_sums(specs["tokens"], texts)
    return models.embed(specs["encoder"], Encoder, texts)
