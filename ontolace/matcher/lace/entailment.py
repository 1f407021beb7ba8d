"""Asks the reader, a model of natural language inference, whether one label follows from another."""

import difflib
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, Self

import numpy as np

from ontolace.matcher.arrays import Floats
from ontolace.matcher.base import Task
from ontolace.matcher.neural.models import Models
from ontolace.matcher.neural.pretrained import download_weights
from ontolace.matcher.neural.reader import MAX_TOKENS, Reader
from ontolace.model.errors import InputError
from ontolace.model.learnt import Tuning

if TYPE_CHECKING:
    from ontolace.model.settings import Settings

#: It reads English alone. Other languages get a reader only if the settings name one.
ENGLISH_READER = "cross-encoder/nli-deberta-v3-small"


@dataclass(frozen=True)
class Entailment:
    """It is false where there is no reader. None is downloaded or loaded before somebody asks."""

    models: Models
    find: Callable[[], Tuning | None]

    @classmethod
    def of(cls, task: Task, settings: "Settings", models: Models) -> Self:
        if settings.reader == "none" or not (settings.reader or task.pair.languages.is_english):
            return cls(models, lambda: None)
        if settings.reader:
            return cls(models, partial(models.pretrained, settings.reader, Reader))
        return cls(models, partial(_english_reader, models))

    @cached_property
    def reader(self) -> Tuning | None:
        return self.find()

    def __bool__(self) -> bool:
        return self.reader is not None

    def speaks(self, language: str) -> bool:
        """The default reader knows English, for which a label without a language tag is taken."""
        return language in ("", "en") or (self.reader is not None and self.reader.model != ENGLISH_READER)

    def __call__(self, pairs: Sequence[tuple[str, str]]) -> Floats:
        """Give the chances that each pair's first label implies its second, and that it denies it."""
        if not pairs:
            return np.zeros((0, 2), np.float32)
        assert self.reader
        texts = [f"It is {premise}.\tIt is {hypothesis}." for premise, hypothesis in pairs]
        with self.models.tracker.stage("reread", "Reading pairs a second time", len(texts)) as advance:
            return self.models.outputs(self.reader, Reader, texts, advance)

    def mutual(self, pairs: Sequence[tuple[str, str]]) -> Floats:
        """Give the chance that each pair's labels imply each other, which is that of the weaker direction."""
        return self([*pairs, *(pair[::-1] for pair in pairs)])[:, 0].reshape(2, -1).min(axis=0)  # type: ignore[no-any-return]

    def understands(self, one: str, other: str) -> bool:
        """Say whether the reader has each word of two texts in its vocabulary, but for slips of the pen.

        It only guesses at the others, and is sure that Assyrian is Illyrian.
        """
        assert self.reader
        tokenizer = self.models.tokenizer(self.reader)
        found = set(re.findall(r"[^\W\d_]+", f"{one} {other}"))
        # The reader may be using this tokenizer in another thread, so its truncation has to stay as it is.
        options = {"add_special_tokens": False, "truncation": True, "max_length": MAX_TOKENS}
        known = [word for word in found if len(tokenizer(f" {word}", **options).input_ids) == 1]
        return all(difflib.get_close_matches(word, known, cutoff=0.85) for word in found)


def _english_reader(models: Models) -> Tuning:
    try:
        with models.tracker.stage("load", f"Loading {ENGLISH_READER}"):
            download_weights(ENGLISH_READER)
        return models.pretrained(ENGLISH_READER, Reader)
    except InputError as error:
        raise InputError(
            f"The model {ENGLISH_READER} could not be loaded. Run this once where huggingface.co can be "
            "reached, or name a folder that holds it with --set reader=FOLDER. To match without it, "
            "and find fewer mappings, give --set reader=none"
        ) from error
