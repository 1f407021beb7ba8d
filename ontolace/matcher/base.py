"""What every matching method is given, and what it has to offer."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from ontolace.core.mapping import Candidate, Mapping, Origin, Relation
from ontolace.core.ontology import Ontology
from ontolace.core.rules import Rule, rewriter
from ontolace.core.trained import ModelSpecs
from ontolace.matcher.arrays import Floats, Ints
from ontolace.matcher.class_arrays import OntologyPair
from ontolace.matcher.extension import Expand, IriPair, extend
from ontolace.matcher.neural.hardware import Hardware
from ontolace.matcher.neural.models import ModelStore
from ontolace.matcher.neural.trainer import TrainingPlan

if TYPE_CHECKING:
    from ontolace.core.settings import Settings


@dataclass(frozen=True)
class PreviousRun:
    """What the graph has for a method that is to score only what a release touches."""

    #: The last run's pairs of live classes, as its method scored them.
    pairs: Sequence[Mapping]
    #: From a side's number and some changed classes, to all classes whose evidence they are a part of.
    neighbours: Callable[[int, Sequence[str]], Iterable[str]]
    #: False for a dry run, after which the graph still has these pairs.
    is_replaced: bool = True


@dataclass(frozen=True)
class Task:
    """Two ontologies and whatever else the user gave. ``background`` is by file name.

    ``accepted`` and ``rejected`` are reviewers' decisions, which a method may train on.
    """

    source: Ontology
    target: Ontology
    known: tuple[Mapping, ...] = ()
    validation: tuple[Mapping, ...] = ()
    background: tuple[tuple[str, Ontology], ...] = ()
    rules: tuple[Rule, ...] = ()
    accepted: tuple[Mapping, ...] = ()
    rejected: tuple[Mapping, ...] = ()
    finds_names: bool = True
    earlier: PreviousRun | None = None

    @cached_property
    def pair(self) -> OntologyPair:
        return OntologyPair.of(self.source, self.target, rewriter(self.rules), self.finds_names)

    @property
    def denied(self) -> Ints:
        """List the rows of (source class, target class) that a person has told apart."""
        others = (m for m in (*self.known, *self.accepted) if m.relation is not Relation.EQUIVALENT)
        return self.positions([*self.rejected, *(replace(m, relation=Relation.EQUIVALENT) for m in others)])

    def positions(self, mappings: Sequence[Mapping], relation: Relation = Relation.EQUIVALENT) -> Ints:
        """Turn the mappings that have one relation into rows of (source class, target class)."""
        ends = self.pair.positions([mapping.pair for mapping in mappings if mapping.relation is relation])
        return np.unique(ends[ends.min(axis=1) >= 0], axis=0)


class Matcher(ABC):
    """A method with its trained models, applied to one task.

    ``state`` is what the method fits to the task itself. Given an earlier one, it fits nothing.
    """

    #: Which of --validation, --background, --subsumption and --rules the method makes use of.
    USES: tuple[str, ...] = ()
    #: The least score of a mapping, unless the settings name another.
    THRESHOLD: float
    #: Whether the method compares the names in labels, and not the labels as they were written.
    FINDS_NAMES = False

    def __init__(
        self,
        task: Task,
        specs: ModelSpecs,
        settings: "Settings",
        models: ModelStore,
        state: dict[str, Any] | None = None,
    ) -> None:
        self.task, self.pair, self.specs, self.settings = task, task.pair, specs, settings
        self.models, self.tracker, self.state = models, models.tracker, dict(state or {})
        self.threshold = settings.threshold or self.THRESHOLD
        #: The pairs that ``match`` took from the task's earlier ones, and did not score again.
        self.reused: set[IriPair] = set()

    @classmethod
    @abstractmethod
    def train(cls, tasks: Sequence[Task], settings: "Settings", models: ModelStore) -> ModelSpecs:
        """Train the method's models on all the tasks together."""

    @abstractmethod
    def match(self, expand: Expand) -> list[Candidate]:
        """Find the mappings and the candidates. ``expand`` traverses the graph, for extension."""

    @abstractmethod
    def similarity(self, source: Ints, target: Ints) -> Floats:
        """Score any pairs of classes, higher for those that are more likely to be equivalent."""

    def subsumption(self, source: Ints, target: Ints) -> Floats:
        """Score any pairs of classes, higher where the target is likelier to be a parent of the source."""
        return self.similarity(source, target)

    def summary(self) -> dict[str, Any]:
        """Tell the choices that the method made. `learn` and the queue rely on the threshold."""
        return {"threshold": self.threshold}

    def describe(self, source: int, target: int) -> Mapping:
        """Score any one pair, with whatever evidence the method has."""
        score = self.similarity(np.array([source]), np.array([target])).clip(0, 1)[0]
        return self.pair.mapping(source, target, round(float(score), 4), Origin.MODEL)

    def extended(
        self,
        start: Iterable[IriPair],
        expand: Expand,
        score: Callable[[Ints, Ints], Floats],
        threshold: float,
    ) -> dict[IriPair, float]:
        """Extend along the hierarchies, for a ``score`` that does not depend on a pair's rivals."""
        with self.tracker.stage("extend", "Extending along the hierarchies"):
            return extend(
                start, expand, lambda new, _: (self.scored(new, score).tolist(), None), threshold, None
            )[0]

    def unused(self) -> list[str]:
        """Warn of each thing that the user gave, and that this method has no use for."""
        given = {
            "--validation": self.task.validation,
            "--background": self.task.background,
            "--subsumption": self.settings.subsumption,
        }
        spare = [option for option, value in given.items() if value and option not in self.USES]
        return [f"The method {self.settings.method} does not use {option}" for option in spare]

    def scored(self, pairs: Sequence[IriPair], score: Callable[[Ints, Ints], Floats]) -> Floats:
        """Score pairs of IRIs. One with a class that is unknown or deprecated gets minus infinity."""
        ends = self.pair.positions(pairs)
        usable, scores = ends.min(axis=1) >= 0, np.full(len(ends), -np.inf, dtype=np.float32)
        if usable.any():
            scores[usable] = score(*ends[usable].T)
        return scores


def hardware_for(tasks: Sequence[Task], settings: "Settings") -> Hardware:
    return Hardware.choose(settings.device, settings.precision, max(len(task.pair.texts) for task in tasks))


def trained_layers(settings: "Settings") -> int | None:
    """Say how many layers learn. A short training spares the token table, which it would hardly move."""
    return None if settings.effort == "thorough" else 1000


def planned(
    settings: "Settings", steps: int, rate: float, layers: int | None, validations: int = 0
) -> TrainingPlan:
    """Plan a training by a method's own budget, with whatever the user set in its place."""
    return TrainingPlan(
        steps=steps if settings.steps is None else settings.steps,
        rate=settings.learning_rate or rate,
        seed=settings.seed,
        seconds=settings.train_seconds,
        layers=layers if settings.layers is None else settings.layers or None,
        validations=validations,
    )
