"""All that a lookup needs of one version of an ontology, as arrays in one file that loads at once."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int32]
Floats = NDArray[np.float32]
#: Part of an index's name. Raise it whenever the same ontology would give another index.
INDEX_VERSION = 4


@dataclass(frozen=True)
class Lists:
    """Many short lists of numbers. List n is ``values[starts[n]:starts[n + 1]]``."""

    starts: Ints
    values: Ints

    @classmethod
    def of(cls, lists: Sequence[Sequence[int]]) -> Self:
        values = np.array([value for numbers in lists for value in numbers], dtype=np.int32)
        return cls(np.cumsum([0, *map(len, lists)], dtype=np.int32), values)

    def __getitem__(self, number: int) -> Ints:
        return self.values[self.starts[number] : self.starts[number + 1]]

    @property
    def owners(self) -> Ints:
        """For each value, the number of its list."""
        return np.repeat(np.arange(len(self.starts) - 1, dtype=np.int32), np.diff(self.starts))

    def turned(self, size: int) -> "Lists":
        """List, for each of ``size`` values, the lists that hold it."""
        starts = np.cumsum([0, *np.bincount(self.values, minlength=size)], dtype=np.int32)
        return Lists(starts, self.owners[np.argsort(self.values, kind="stable")])


@dataclass(frozen=True)
class Index:
    """Classes, labels and words are known by their places in these lists."""

    #: The ontology's ``name``, ``identity``, ``release``, ``prefixes``, main ``namespace`` and ``model``.
    about: dict[str, Any]
    iris: list[str]
    curies: list[str]
    codes: list[str]
    names: list[str]
    definitions: list[str]
    #: By class: 1 if it is obsolete, the live classes that replace it, its parents, and its kinds and parts.
    obsolete: Ints
    heirs: Lists
    parents: Lists
    children: Lists
    #: Merged ids and xrefs in lower case, and their classes. The first ``about["merged"]`` are merged ids.
    aliases: list[str]
    alias_owners: Ints
    #: By label: its text as written, its name if that differs, its class, its kind, and its words.
    written: list[str]
    texts: list[str]
    owners: Ints
    kinds: Ints
    bags: Lists
    #: By word, in alphabetical order: its text, its weight, and the labels that have it.
    words: list[str]
    weights: Floats
    postings: Lists
    #: By word: those that the ontology's synonyms put in its place, and for each how far that holds.
    synonyms: Lists
    synonym_shares: Floats

    @cached_property
    def masses(self) -> Floats:
        """By label: the sum of its words' weights."""
        return np.bincount(self.bags.owners, self.weights[self.bags.values], len(self.texts)).astype(
            np.float32
        )

    def name_of(self, label: int) -> str:
        return self.texts[label] or self.written[label]

    def labels_of(self, number: int) -> range:
        """A class's labels stand in a row, the one to display first."""
        return range(*np.searchsorted(self.owners, np.array([number, number + 1], dtype=np.int32)).tolist())

    def below(self, number: int) -> NDArray[np.bool_]:
        """Mark a class, its kinds and its parts, and theirs in turn."""
        found, pending = np.zeros(len(self.iris), dtype=bool), [number]
        for member in pending:
            if not found[member]:
                found[member] = True
                pending += self.children[member].tolist()
        return found

    def save(self, path: Path) -> None:
        with path.open("wb") as file:
            np.savez(file, **dict(self._arrays()))

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path) as saved:

            def value(name: str) -> Any:
                if f"{name}.json" in saved:
                    return json.loads(saved[f"{name}.json"].tobytes())
                return (
                    saved[name] if name in saved else Lists(saved[f"{name}.starts"], saved[f"{name}.values"])
                )

            return cls(*(value(part.name) for part in fields(cls)))

    def _arrays(self) -> Iterator[tuple[str, Any]]:
        for name in (part.name for part in fields(self)):
            if isinstance(value := getattr(self, name), Lists):
                yield from ((f"{name}.starts", value.starts), (f"{name}.values", value.values))
            elif isinstance(value, np.ndarray):
                yield name, value
            else:
                yield f"{name}.json", np.frombuffer(json.dumps(value).encode(), dtype=np.uint8)
