"""What makes an alignment a crosswalk: codes, levels, merges and splits."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from urllib.parse import unquote

from ontolace.core.decision import Decision
from ontolace.core.errors import InputError
from ontolace.core.iri import OBO, OMOP, is_vocabulary, namespace_of
from ontolace.core.mapping import Mapping, Relation
from ontolace.core.ontology import Entity, Ontology

#: The name of the method whose runs are crosswalks.
CROSSWALK = "crosswalk"
#: The levels that are no depth.
LEAVES, ALL = "leaves", "all"


class Shape(StrEnum):
    """Says whether a link's target has further sources, and whether its source has further targets."""

    ONE_TO_ONE = "one to one"
    MERGE = "merge"
    SPLIT = "split"
    BOTH = "merge and split"

    @property
    def relation(self) -> Relation | None:
        """What follows for the source: it is a part of the target, has it as a part, or overlaps with it."""
        relations = Relation.NARROWER, Relation.BROADER, Relation.RELATED
        return dict(zip((Shape.MERGE, Shape.SPLIT, Shape.BOTH), relations, strict=True)).get(self)


class Links:
    """Counts the links at each end, to tell the shape that any pair has, or would have as a further link."""

    def __init__(self, pairs: Iterable[tuple[str, str]]) -> None:
        self._pairs = set(pairs)
        self._sources, self._targets = (Counter(pair[end] for pair in self._pairs) for end in (0, 1))

    def shape(self, pair: tuple[str, str]) -> Shape:
        """A pair that is no link is taken to replace its source's links."""
        is_link = pair in self._pairs
        is_merge, is_split = self._targets[pair[1]] > is_link, is_link and self._sources[pair[0]] > 1
        return list(Shape)[is_merge + 2 * is_split]


@dataclass(frozen=True)
class Target:
    """One of a code's best targets. Only a ``proposed`` one is a link, and has a status and a shape."""

    object: str
    code: str
    label: str
    relation: Relation
    score: float | None
    proposed: bool
    status: str = ""
    shape: Shape | None = None
    #: Of an OMOP concept.
    vocabulary: str = ""


@dataclass(frozen=True)
class Placement:
    """A source code with its targets, best first.

    ``status`` is that of its first link, or else "no target", "no target, confirmed", "disputed" or "group".
    """

    subject: str
    code: str
    label: str
    status: str
    targets: tuple[Target, ...]

    @property
    def is_placed(self) -> bool:
        return any(target.proposed for target in self.targets)


def without_false_equivalences(mappings: Sequence[Mapping]) -> tuple[Mapping, ...]:
    """Review can make a merge or a split of a link that was one to one. Then it is no equivalence."""
    links = Links(mapping.pair for mapping in mappings)
    return tuple(
        replace(m, relation=links.shape(m.pair).relation or m.relation)
        if m.relation is Relation.EQUIVALENT
        else m
        for m in mappings
    )


def with_relations_of(mappings: Sequence[Mapping], decisions: Iterable[Decision]) -> list[Decision]:
    """Give each decision on a link the relation that the link has now, unless it has stated another one."""
    relations = {mapping.pair: mapping.relation for mapping in mappings}
    return [
        replace(d, predicate=relations.get(d.claim[:2], d.predicate)) if d.any_relation else d
        for d in decisions
    ]


def code_of(entity: Entity) -> str:
    """Give an entity's identifier as its publisher writes it."""
    return entity.code or code_in(entity.iri)


def code_in(iri: str) -> str:
    if iri.startswith(OBO):
        return iri.removeprefix(OBO).replace("_", ":", 1)
    return unquote(iri.removeprefix(namespace_of(iri)))


class Levels:
    """The live classes of an ontology as a tree. Of several parents, the one nearest to the top counts."""

    def __init__(self, ontology: Ontology) -> None:
        self.entities = {e.iri: e for e in ontology.classes if not (e.deprecated or is_vocabulary(e.iri))}
        children = defaultdict(list)
        for entity in self.entities.values():
            for parent in sorted(
                {p for p in (*entity.parents, *entity.broader) if p in self.entities} - {entity.iri}
            ):
                children[parent].append(entity.iri)
        self.leaves = [iri for iri in self.entities if iri not in children]
        below = {child for of_one in children.values() for child in of_one}
        #: By class: itself and its ancestors, the top one last.
        self.paths: dict[str, tuple[str, ...]] = {iri: (iri,) for iri in self.entities if iri not in below}
        for iri in (pending := list(self.paths)):
            for child in children.get(iri, ()):
                if child not in self.paths:
                    self.paths[child] = (child, *self.paths[iri])
                    pending.append(child)
        # Classes in a cycle have no top.
        self.paths |= {iri: (iri,) for iri in self.entities if iri not in self.paths}
        self.leaves = self.leaves or list(self.entities)

    @property
    def usual_level(self) -> str:
        """In a classification, cases are coded at the leaves. In OMOP, any standard concept will do."""
        return ALL if next(iter(self.entities), "").startswith(OMOP) else LEAVES

    def at(self, level: str | None) -> dict[str, str]:
        """Map each leaf, and each class of a level, to the class that stands for it at that level.

        Raises:
            InputError: If the hierarchy is not that deep.
        """
        if (level := level or self.usual_level) in (LEAVES, ALL):
            return {iri: iri for iri in (self.leaves if level == LEAVES else self.entities)}
        depth, examples = int(level), {len(path): iri for iri, path in reversed(self.paths.items())}
        if self.entities and depth not in examples:
            listed = ", ".join(
                f"{n} (such as {code_of(self.entities[examples[n]])})" for n in sorted(examples)
            )
            raise InputError(f"The target has no level {level}. Counted from the top, it has {listed}")
        members = [*self.leaves, *(iri for iri, path in self.paths.items() if len(path) == depth)]
        return {iri: self.paths[iri][-depth:][0] for iri in sorted(members)}
