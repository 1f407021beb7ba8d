"""Runs the two models for a lookup. Importing this takes seconds, so it waits until a string needs them."""

from collections.abc import Sequence

from ontolace.lookup.index import Floats
from ontolace.lookup.meanings import NETWORKS
from ontolace.matcher.descriptions import Description
from ontolace.matcher.neural.encoder import Encoder
from ontolace.matcher.neural.hardware import Hardware
from ontolace.matcher.neural.models import Models
from ontolace.matcher.pair_model.model import PairModel
from ontolace.model.learnt import Networks
from ontolace.model.progress import Tracker
from ontolace.workspace.context import Context


class LookupModels:
    """Users' strings are not cached on disk. ``trained`` may have a fine-tuned pair model."""

    def __init__(self, encoder: str, trained: Networks, context: Context) -> None:
        tracker = context.tracker()
        models = Models(context.home.path, Hardware.choose(), tracker, loaded=context.networks)
        self._encoder = models.network(models.pretrained(encoder, Encoder), Encoder)
        self._pairs = PairModel(trained or PairModel.shipped(None, models), models)
        self._pairs.read([])
        models.tracker = Tracker()

    def embed(self, texts: Sequence[str]) -> Floats:
        with NETWORKS:
            return self._encoder.infer(texts)

    def read(self, pairs: Sequence[tuple[Description, Description]]) -> Floats:
        with NETWORKS:
            return self._pairs.read(pairs)
