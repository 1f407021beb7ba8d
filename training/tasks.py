"""Makes up matching tasks with known answers, from data that the pair model was not trained on.

Most are two views of one branch of an ontology, which share anything from none to nearly all of its classes.
"""

import random
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from ontolace.core.ontology import Entity, Label, LabelKind, Ontology
from ontolace.matcher.base import Task
from ontolace.matcher.descriptions import Answer, Description
from training import sources
from training.corpus import Corpus
from training.variants import Variants
from training.written import Topic

#: How many tasks each source gives, and how many each held-out topic of the model-labelled pairs gives.
VIEWS = {"WordNet": 55, "MONDO": 40, "EFO": 8, "CL": 10, "PATO": 4, "FBbt": 5, "ZFA": 20}
TRANSLATED, PARALLEL, BY_TOPIC = 30, 24, 2
OVERLAPS = 0.0, 0.05, 0.2, 0.5, 0.5, 0.7, 0.7, 0.9
MOST_CLASSES = 400


@dataclass(frozen=True)
class MadeUp:
    """Two classes match if they have the same IRI after the side's prefix."""

    name: str
    task: Task

    @property
    def is_topic(self) -> bool:
        return self.name.startswith("topic")

    def is_judged(self, one: str, other: str, are_equal: bool) -> bool:
        """In a topic, nobody has said how the parents relate, or two equal labels of different rows."""
        if not self.is_topic:
            # Where the added word was taken for a stop word, it may well be one.
            return not (are_equal and self.name.startswith("parallel"))
        is_one_row = one[2:] == other[2:].removesuffix("-other")
        return is_one_row or not (are_equal or "above-" in one + other)


def made_up_tasks(corpus: Corpus, folder: Path) -> Iterator[MadeUp]:
    generator = random.Random("tasks")
    variants, german = corpus.variants(generator), defaultdict(list)
    for foreign, names in sources.translations(folder)["de"]:
        german[names[0]].append(foreign)
    for name, count in [*VIEWS.items(), ("German", TRANSLATED)]:
        branches = corpus.branches.get(name, corpus.branches["WordNet"])
        for number in range(count):
            (branch,) = generator.choices(branches, [len(branch.entities) ** 0.5 for branch in branches])
            views = _Views(branch, variants, generator, german if name == "German" else None)
            yield MadeUp(f"{name} {number}", views.task())
    yield from (MadeUp(f"written {task.name}", task.task) for task in corpus.tasks if task.is_held_out)
    held = [topic for topic in corpus.topics if topic.is_held_out]
    for topic in held * BY_TOPIC:
        alike = [each for each in corpus.topics if each.languages == topic.languages and each is not topic]
        yield MadeUp(f"topic {topic.name}", _of_topic(topic, generator.choice(alike or [topic]), generator))
    for number in range(PARALLEL):
        branch = generator.choice(corpus.branches[generator.choice(["WordNet", "ZFA", "CL"])])
        yield MadeUp(f"parallel {number}", _parallel(branch, variants, generator))


def _parallel(branch: Ontology, variants: Variants, generator: random.Random) -> Task:
    """Set a branch against one of the same shape about related things, as trees are to their timbers."""
    entities = [replace(e, labels=e.labels[:1], definition="", related=()) for e in branch.entities[:150]]
    forms = [f"{{}} {variants.head()}" for _ in range(generator.choice([1, 3]))]
    related = [
        Entity(
            f"{e.iri}-x",
            (Label(generator.choice(forms).format(e.label)),),
            parents=tuple(f"{p}-x" for p in e.parents),
        )
        for e in entities
    ]
    return Task(_ontology("a", entities), _ontology("b", related))


class _Views:
    """Each task draws how much its two views share, and how well they agree on names and on parents."""

    def __init__(
        self,
        branch: Ontology,
        variants: Variants,
        generator: random.Random,
        german: dict[str, list[str]] | None,
    ) -> None:
        self._entities = {entity.iri: entity for entity in branch.entities}
        self._variants, self._random, self._german = variants, generator, german
        self._overlap, self._equal = (
            generator.choice(OVERLAPS),
            generator.choice([0, 0.3, 0.6, 0.7, 0.8, 0.9]),
        )
        self._synonyms = [generator.choice([0, 0.5, 1]) for _ in "ab"]
        self._decoys, self._scoped = generator.choice([0, 0, 0.1, 0.3]), generator.choice([0, 0, 0.15])

    def task(self) -> Task:
        views: tuple[list[Entity], list[Entity]] = [], []
        varied = list[Entity]()
        share = min(self._random.choice([0.3, 1, 1]), MOST_CLASSES / len(self._entities))
        for entity in (entity for entity in self._entities.values() if self._chance(share)):
            names, side = self._names(entity), self._random.randrange(2)
            is_shared = self._chance(self._overlap) and all(names)
            for s in (0, 1):
                if names[s] and (is_shared or s == side):
                    views[s].append(self._labelled(entity, names[s], s))
            if not is_shared and not self._german and self._chance(self._decoys):
                views[side].pop()
                varied.append(entity)
        placed = [self._placed(view or [next(iter(self._entities.values()))]) for view in views]
        for entity in varied:
            for view, more in zip(placed, self._variant(entity, placed), strict=True):
                view += more
        if self._chance(0.3):
            placed = self._coded(placed)
        return Task(_ontology("a", placed[0]), _ontology("b", placed[1]))

    def _names(self, entity: Entity) -> tuple[list[str], list[str]]:
        """Share a class's names out. The second list is empty if there is no other name to give it."""
        first, *others = (label.written for label in entity.labels)
        self._random.shuffle(others)
        if self._german is not None:
            return [first, *others], self._german.get(first, [])[:2] if " " in first or not others else []
        if self._chance(self._equal):
            shared = self._random.choice([first, first, *others[:1]])
            theirs = [shared] if self._chance(0.85) else [self._variants.harmless(shared)]
            return list(dict.fromkeys([first, shared, *others[1::2]])), [*theirs, *others[2::2]]
        if others:
            return [first, *others[1::2]], others[::2]
        reworded = self._variants.harmless(first)
        return [first], [reworded] * (reworded != first)

    def _labelled(self, entity: Entity, names: list[str], side: int) -> Entity:
        language = "de" if self._german and side else "en"
        labels = [Label(names[0], LabelKind.PREFERRED, language)]
        labels += [
            Label(synonym, LabelKind.EXACT, language)
            for synonym in names[1:]
            if self._chance(self._synonyms[side])
        ]
        if language == "en" and self._chance(self._scoped):
            # Editors call a parent's name a broad synonym, and now and then a true synonym too.
            named = [self._entities[iri].label for iri in entity.parents if iri in self._entities] * 3
            labels.append(
                Label(self._random.choice([*named, entity.labels[-1].written]), LabelKind.BROAD, "en")
            )
        return replace(entity, labels=tuple(labels), related=())

    def _variant(self, entity: Entity, views: list[list[Entity]]) -> Iterator[list[Entity]]:
        """Make a class for each view, by a rewriting that is either harmless or decisive."""
        kinds = [self._variants.example] * 6 + [self._variants.compounded, self._variants.generic]
        above = [self._entities[iri].label for iri in entity.parents if iri in self._entities]
        example = self._random.choice(kinds)(given := Description.of(entity.label, above))
        for side, view in enumerate(views):
            if not example:
                yield []
                continue
            described, iri = (
                example[:2][side],
                entity.iri + "-decoy" * (side and example.answer is not Answer.SAME),
            )
            parents = [e for e in view if e.iri in entity.parents] or self._random.sample(
                view, bool(view[-1].parents)
            )
            is_moved = described.ancestors[:1] not in (given.ancestors[:1], ())
            parents = (
                [Entity(f"above-{described.ancestors[0]}", (Label(described.ancestors[0], language="en"),))]
                if is_moved
                else parents[:1]
            )
            yield [
                *parents * is_moved,
                Entity(iri, (Label(described.name, language="en"),), parents=tuple(e.iri for e in parents)),
            ]

    def _placed(self, view: list[Entity]) -> list[Entity]:
        """Put each class under its nearest ancestor in the view, or higher, or somewhere else, or nowhere."""
        present, noise = {entity.iri for entity in view}, self._random.choice([0.1, 0.3, 0.5, 0.7, 1])
        inner = sorted({parent for entity in view for parent in entity.parents} & present)
        is_defined, placed = self._chance(0.4), []
        for entity in view:
            line, parents = list[str](), entity.parents
            while parents and parents[0] in self._entities and len(line) < 20:
                line.append(
                    parent := self._random.choice([parent for parent in parents if parent in self._entities])
                )
                parents = self._entities[parent].parents
            above = [ancestor for ancestor in line if ancestor in present]
            if self._chance(noise):
                above = self._random.choice([above[1:], above[-1:], self._random.sample(inner, len(inner))])
            kept = [word for word in entity.definition.split() if is_defined and self._chance(0.4)]
            parents = tuple(ancestor for ancestor in above[: noise < 1] if ancestor != entity.iri)
            placed.append(replace(entity, parents=parents, definition=" ".join(kept)))
        return placed

    def _coded(self, views: list[list[Entity]]) -> list[list[Entity]]:
        """Give classes the codes of a third vocabulary, of which some stand for a parent, and so mislead."""
        share, coarse = self._random.choice([0.05, 0.2, 0.8]), self._random.choice([0, 0, 0.1, 0.4, 0.8])
        codes = {
            iri: "CODE:"
            + (entity.parents[0] if entity.parents and self._chance(coarse) else iri).replace(":", "")
            for iri, entity in self._entities.items()
            if self._chance(share)
        }
        cited = (
            (e, codes.get(e.iri.removesuffix("-decoy") if self._chance(coarse) else e.iri))
            for view in views
            for e in view
        )
        coded = [replace(entity, xrefs=(code,) if code else ()) for entity, code in cited]
        return [coded[: len(views[0])], coded[len(views[0]) :]]

    def _chance(self, probability: float) -> bool:
        return self._random.random() < probability


def _of_topic(topic: Topic, other: Topic, generator: random.Random) -> Task:
    """Make two small ontologies of a topic's pairs, with some equal labels and strangers from another."""
    views: tuple[dict[str, Entity], dict[str, Entity]] = {}, {}
    root, kept = generator.choice(["", topic.name.rstrip(" 0123456789")]), generator.choice([0.3, 1, 1])

    def add(side: int, iri: str, described: Description) -> None:
        parent = described.ancestors[0] if described.ancestors else root * (topic.languages[side] == "en")
        for above in filter(None, [parent, root * (topic.languages[side] == "en")]):
            views[side].setdefault(
                iri_above := f"above-{above}",
                Entity(iri_above, (Label(above, language=topic.languages[side]),)),
            )
        label = Label(described.name, language=topic.languages[side])
        views[side][iri] = Entity(iri, (label,), parents=(f"above-{parent}",) * bool(parent))

    for number, (one, two, answer) in enumerate(topic.examples):
        if answer is not Answer.SAME or generator.random() < kept:
            add(0, f"row-{number}", one)
            add(1, f"row-{number}" + "-other" * (answer is not Answer.SAME), two)
    for number, (one, two, _) in enumerate(other.examples[: generator.choice([0, 5, 20])]):
        if topic.languages[0] == topic.languages[1] and generator.random() < 0.6:
            add(0, f"equal-{number}", one)
            add(1, f"equal-{number}", one._replace(ancestors=generator.choice([one.ancestors, ()])))
        else:
            add(side := generator.randrange(2), f"stranger-{number}", (one, two)[side])
    return Task(_ontology("a", _merged(views[0])), _ontology("b", _merged(views[1])))


def _merged(view: dict[str, Entity]) -> list[Entity]:
    """A parent that is also the class of a row is one class."""
    rows = {
        f"above-{described.label}".lower(): iri
        for iri, described in view.items()
        if not iri.startswith("above-")
    }
    return [
        replace(
            described, parents=tuple({rows.get(above.lower(), above) for above in described.parents} - {iri})
        )
        for iri, described in view.items()
        if iri.lower() not in rows
    ]


def _ontology(prefix: str, entities: list[Entity]) -> Ontology:
    named = (
        replace(
            entity, iri=f"{prefix}:{entity.iri}", parents=tuple(f"{prefix}:{iri}" for iri in entity.parents)
        )
        for entity in entities
    )
    return Ontology(prefix, tuple(entity for _, entity in sorted({item.iri: item for item in named}.items())))
