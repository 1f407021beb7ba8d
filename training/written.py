"""Reads the model-labelled data: pairs of labels by topic, and small ontologies with their equivalences."""

import csv
import re
import zlib
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from ontolace.core.ontology import Entity, Label, LabelKind, Ontology
from ontolace.matcher.base import Task
from ontolace.matcher.descriptions import Answer, Description, Example

PAIRS, ONTOLOGIES = (Path(__file__).with_name(name) for name in ("pairs.tsv", "ontologies.txt"))
#: The shares that the pair model never sees, so that the other weights can be fitted on them.
HELD_OUT_TOPICS, HELD_OUT_TASKS = 0.2, 0.4
_MARK = re.compile(r" #(\d+)")


@dataclass(frozen=True)
class Topic:
    """Holds the pairs of one field, and the languages of their first and second labels."""

    name: str
    languages: tuple[str, str]
    examples: list[Example]

    @property
    def is_held_out(self) -> bool:
        return _is_among(self.name, HELD_OUT_TOPICS)


@dataclass(frozen=True)
class WrittenTask:
    """Two classes match if they have the same IRI after the side's prefix."""

    name: str
    languages: tuple[str, str]
    task: Task

    @property
    def is_held_out(self) -> bool:
        return _is_among(self.name, HELD_OUT_TASKS)


def topics() -> list[Topic]:
    rows = csv.DictReader(_lines(PAIRS), delimiter="\t", quoting=csv.QUOTE_NONE)
    return [
        Topic(name, (one, other), list(map(_example, of_topic)))
        for (name, one, other), of_topic in groupby(
            rows, lambda r: (r["field"], r["language"], r["other_language"])
        )
    ]


def written_tasks() -> list[WrittenTask]:
    found = []
    for block in "\n".join(_lines(ONTOLOGIES)).strip().split("\n\n"):
        heading, _, *lines = block.splitlines()
        (name, one, other), middle = heading.removeprefix("= ").split(" | "), lines.index("B")
        task = Task(_ontology("a", lines[:middle], one), _ontology("b", lines[middle + 1 :], other))
        found.append(WrittenTask(name, (one, other), task))
    return found


def _lines(path: Path) -> list[str]:
    return [line for line in path.read_text(encoding="utf-8").splitlines() if not line.startswith("#")]


def _example(row: dict[str, str]) -> Example:
    ends = (Description.of(row[f"{s}label"], [row[f"{s}parent"]]) for s in ("", "other_"))
    return Example(next(ends), next(ends), Answer[row["relation"].upper()])


def _ontology(prefix: str, lines: list[str], language: str) -> Ontology:
    entities, path = list[Entity](), list[str]()
    for number, line in enumerate(lines):
        mark, depth = _MARK.search(line), (len(line) - len(line.lstrip())) // 2
        iri = f"{prefix}:{mark[1] if mark else f'only-{prefix}-{number}'}"
        name, *synonyms = (cell.strip() for cell in _MARK.sub("", line).split("|"))
        labels = (
            Label(name, language=language),
            *(Label(synonym, LabelKind.EXACT, language) for synonym in synonyms),
        )
        entities.append(Entity(iri, labels, parents=tuple(path[:depth][-1:])))
        path[depth:] = [iri]
    return Ontology(prefix, tuple(sorted(entities, key=lambda entity: entity.iri)))


def _is_among(name: str, share: float) -> bool:
    return zlib.crc32(name.encode()) % 100 < 100 * share
