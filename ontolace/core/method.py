"""What another package implements to add a matching method. docs/methods.md has an example."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from ontolace.core.mapping import Mapping
from ontolace.core.ontology import Entity

EntityPair = tuple[Entity, Entity]


class Method:
    """A method that can train, and bring its own candidates. Only ``score`` has to be overridden.

    It keeps nothing on ``self``: what ``train`` returns is stored with the run, and comes back as ``learnt``.
    """

    #: The least score of a mapping, unless the settings name another.
    threshold: float = 0.5

    def train(self, source: Sequence[Entity], target: Sequence[Entity], known: Sequence[Mapping]) -> Any:
        """Learn from the classes and the known mappings, and return anything that JSON can hold."""
        return None

    def candidates(
        self, source: Sequence[Entity], target: Sequence[Entity], learnt: Any
    ) -> Iterable[EntityPair] | None:
        """Give the (source, target) pairs that are worth scoring, or None to leave that to Ontolace."""
        return None

    def score(self, pairs: Sequence[EntityPair], learnt: Any) -> Iterable[float]:
        """Give each (source, target) pair a score from 0 to 1."""
        raise NotImplementedError(f"{type(self).__name__} has to override score")


#: A method is given as a scoring function, or as a ``Method`` or its class.
MethodObject = Callable[[Sequence[EntityPair]], Iterable[float]] | Method | type[Method]
