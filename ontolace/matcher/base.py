"""What every matching method is given, and what it has to offer."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING, Any

import numpy as np

from ontolace.matcher.arrays import Floats, Ints
from ontolace.matcher.class_arrays import Pair
from ontolace.matcher.extension import Expand, IriPair
from ontolace.matcher.neural.hardware import Hardware
from ontolace.matcher.neural.models import Models
from ontolace.matcher.neural.trainer import Plan
from ontolace.model.learnt import Networks
from ontolace.model.mapping import Candidate, Mapping, Relation
from ontolace.model.ontology import Ontology

if TYPE_CHECKING:
    from ontolace.model.settings import Settings

_METHODS = {
    "lace": "lace.method:Lace",
    "bertmap": "papers.bertmap:BertMap",
    "sorbet": "papers.sorbet:Sorbet",
    "string": "papers.baselines:StringMatch",
    "edit": "papers.baselines:EditSimilarity",
    "cls": "papers.baselines:ClsEmbeddings",
    "mean": "papers.baselines:MeanEmbeddings",
}


@dataclass(frozen=True)
class Task:
    """Two ontologies and whatever else the user gave. ``background`` is by file name."""

    source: Ontology
    target: Ontology
    known: tuple[Mapping, ...] = ()
    validation: tuple[Mapping, ...] = ()
    background: tuple[tuple[str, Ontology], ...] = ()

    @cached_property
    def pair(self) -> Pair:
        return Pair.of(self.source, self.target)

    def positions(self, mappings: Sequence[Mapping], relation: Relation = Relation.EQUIVALENT) -> Ints:
        """Rows of (source class, target class), for one relation's mappings of matchable classes."""
        ends = self.pair.positions([mapping.pair for mapping in mappings if mapping.relation is relation])
        return np.unique(ends[ends.min(axis=1) >= 0], axis=0)


class Method(ABC):
    """A method with its trained networks, applied to one task.

    ``state`` is what the method fits to the task itself. Given an earlier one, it fits nothing.
    """

    USES: tuple[str, ...] = ()

    def __init__(
        self,
        task: Task,
        networks: Networks,
        settings: "Settings",
        models: Models,
        state: dict[str, Any] | None = None,
    ) -> None:
        self.task, self.pair, self.networks, self.settings = task, task.pair, networks, settings
        self.models, self.tracker, self.state = models, models.tracker, dict(state or {})

    @classmethod
    @abstractmethod
    def train(cls, tasks: Sequence[Task], settings: "Settings", models: Models) -> Networks:
        """Networks trained on all the tasks together."""

    @abstractmethod
    def match(self, expand: Expand) -> tuple[list[Mapping], list[Candidate]]:
        """The mappings, and the near misses."""

    @abstractmethod
    def similarity(self, source: Ints, target: Ints) -> Floats:
        """Of any pairs of classes: higher for those that are more likely to be equivalent."""

    def subsumption(self, source: Ints, target: Ints) -> Floats:
        """Higher where the target is more likely to be a parent of the source."""
        return self.similarity(source, target)

    def summary(self) -> dict[str, Any]:
        """The choices that the method made, for the user."""
        return {}

    def describe(self, source: int, target: int) -> Mapping:
        """Any pair with its score, and with whatever evidence the method has."""
        one, other = self.pair.source.entities[source], self.pair.target.entities[target]
        score = round(float(self.similarity(np.array([source]), np.array([target])).clip(0, 1)[0]), 4)
        return Mapping(one.iri, other.iri, Relation.EQUIVALENT, score, "model", one.label, other.label)

    def unused(self) -> list[str]:
        """A warning for each thing that the user gave, and that this method has no use for."""
        given = {
            "--validation": self.task.validation,
            "--background": self.task.background,
            "--subsumption": self.settings.subsumption,
        }
        spare = [option for option, value in given.items() if value and option not in self.USES]
        return [f"The method {self.settings.method} does not use {option}" for option in spare]

    def rank(self, pairs: Sequence[IriPair], subsumption: bool) -> Floats:
        """A pair with a class that is unknown or deprecated comes last."""
        ends = self.pair.positions(pairs)
        usable, scores = ends.min(axis=1) >= 0, np.full(len(ends), -np.inf, dtype=np.float32)
        if usable.any():
            scores[usable] = (self.subsumption if subsumption else self.similarity)(*ends[usable].T)
        return scores


def method_named(name: str) -> type[Method]:
    module, _, kind = _METHODS[name].partition(":")
    found: type[Method] = getattr(import_module(f"{__package__}.{module}"), kind)
    return found


def hardware_for(tasks: Sequence[Task], settings: "Settings") -> Hardware:
    return Hardware.choose(settings.device, settings.precision, max(len(task.pair.texts) for task in tasks))


def trained_layers(settings: "Settings") -> int | None:
    """A short training hardly moves the table of token embeddings, which is half of a small model."""
    return None if settings.effort == "thorough" else 1000


def planned(settings: "Settings", steps: int, rate: float, layers: int | None, validations: int = 0) -> Plan:
    """A method's own budget, with whatever the user set in its place."""
    return Plan(
        steps=steps if settings.steps is None else settings.steps,
        rate=settings.learning_rate or rate,
        seed=settings.seed,
        seconds=settings.train_seconds,
        layers=layers if settings.layers is None else settings.layers or None,
        validations=validations,
    )
