"""A language model's replies, and the cache that keeps any from being paid for twice."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from ontolace.core.files import replacing
from ontolace.llm.answers import read_answer
from ontolace.llm.prompt import Messages

CUT_OFF = "The reply was cut off before its end. Raise --max-tokens, or the endpoint's own limit"


class Reply(NamedTuple):
    """With a ``failure``, the model gave no reply. If it ``is_refused``, this one prompt was the cause."""

    text: str = ""
    tokens: int = 0
    failure: str = ""
    is_cached: bool = False
    is_refused: bool = False


class ChatModel(Protocol):
    def replies(self, prompts: Sequence[Messages]) -> Iterator[tuple[int, Reply]]:
        """Yield each reply with its prompt's place, in any order."""


class CachedModel:
    """Keeps each answer in a file of its own. ``recipe`` names the model, and how it is asked."""

    def __init__(self, model: ChatModel, recipe: object, folder: Path) -> None:
        self._model, self._recipe, self._folder = model, recipe, folder

    def has(self, prompt: Messages) -> bool:
        return self._file(prompt).is_file()

    def has_failed(self, prompt: Messages) -> bool:
        """Say whether the model has replied to a prompt before, but with no answer."""
        return self._file(prompt).with_suffix(".failed").is_file()

    def replies(self, prompts: Sequence[Messages]) -> Iterator[tuple[int, Reply]]:
        places: dict[Path, list[int]] = {}
        for place, prompt in enumerate(prompts):
            if self.has(prompt):
                yield place, Reply(self._file(prompt).read_text("utf-8", "replace"), is_cached=True)
            else:
                places.setdefault(self._file(prompt), []).append(place)
        new = list(places.items())
        for number, reply in self._model.replies([prompts[reply[0]] for _, reply in new]) if new else ():
            file, (first, *same) = new[number]
            self._folder.mkdir(exist_ok=True)
            if read_answer(reply.text, prompts[first][-1]["content"]):
                with replacing(file) as scratch:
                    scratch.write_text(reply.text, "utf-8", "replace")
            elif reply.is_refused or not reply.failure:
                file.with_suffix(".failed").touch()
            yield first, reply
            yield from ((place, reply._replace(tokens=0, is_cached=True)) for place in same)

    def _file(self, prompt: Messages) -> Path:
        return self._folder / hashlib.sha256(json.dumps([self._recipe, prompt]).encode()).hexdigest()[:32]
