"""Runs the two models for a lookup. Importing this takes seconds, so it waits until a string needs them."""

from collections.abc import Sequence

from ontolace.core.progress import Tracker
from ontolace.core.trained import ModelSpecs
from ontolace.lookup.embeddings import MODEL_LOCK
from ontolace.lookup.index import Floats
from ontolace.matcher.descriptions import Description
from ontolace.matcher.neural.encoder import Encoder
from ontolace.matcher.neural.hardware import Hardware
from ontolace.matcher.neural.models import ModelStore
from ontolace.matcher.pair_model.model import PairModel
from ontolace.storage.context import Context


class LookupModels:
    """Users' strings are not cached on disk. ``trained`` may have a fine-tuned pair model."""

    def __init__(self, encoder: str, trained: ModelSpecs, context: Context) -> None:
        tracker = context.tracker()
        models = ModelStore(context.home.path, Hardware.choose(), tracker, loaded=context.loaded_models)
        self._encoder = models.load(models.pretrained(encoder, Encoder), Encoder)
        self._pairs = PairModel(trained or PairModel.shipped(None, models), models)
        self._pairs.read([])
        models.tracker = Tracker()

    def embed(self, texts: Sequence[str]) -> Floats:
        with MODEL_LOCK:
            return self._encoder.infer(texts)

    def read(self, pairs: Sequence[tuple[Description, Description]]) -> Floats:
        with MODEL_LOCK:
            return self._pairs.read(pairs)
