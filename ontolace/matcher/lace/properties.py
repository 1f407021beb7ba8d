"""Matches object and data properties by their words, and by the classes that they lead from and to."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass

from scipy.special import expit

from ontolace.core.doubt import Doubt
from ontolace.core.iri import is_vocabulary
from ontolace.core.mapping import Mapping, Origin, Relation
from ontolace.core.ontology import Entity, EntityKind, Ontology
from ontolace.core.rules import rewriter
from ontolace.core.text import normalise
from ontolace.matcher.arrays import Floats, row_dots
from ontolace.matcher.base import Task
from ontolace.matcher.descriptions import Answer, Description
from ontolace.matcher.idf import Idf
from ontolace.matcher.nearest import nearest
from ontolace.matcher.pair_model.model import PairModel
from ontolace.matcher.vetoes import veto
from ontolace.matcher.words import trigrams, words

#: ``property`` is always 1. These are set by hand. Fitted on made-up tasks, they mapped far more wrong pairs.
WEIGHTS = {
    "property": -6.5,
    "name": 4.5,
    "same_name": 2.2,
    "domain": 2.0,
    "range": 2.0,
    "only_link": 2.5,
    "compatible": 1.8,
    "inverse": -8.0,
    "veto": -8.0,
    Doubt.MEANING.value: -8.0,
}
CANDIDATES = 32
#: The pair model reads the pairs with at least these log-odds. It knows classes better than properties, so it
#: counts only where it finds a plain contradiction, as between "start date" and "end date".
RERANK_FROM, SURE = -2.0, 0.9
SAME_NAME = 0.93
#: The agreement of classes that overlap or include each other, and of those that do not.
NEAR, STRANGERS = -0.2, -1.3
#: Names of properties are paraphrased more than those of classes, so the model has most of the say.
MODEL_SHARE = 0.85
_GRAMMAR = frozenset(("has", "have", "is", "was", "a", "an"))
_TURNING = ("of", "by")
_NUMBERS = ("int", "integer", "long", "short", "decimal", "float", "double")


@dataclass(frozen=True)
class _Property:
    """``ends`` are its domains and its ranges. A ``turned`` name reads backwards: "cited by"."""

    entity: Entity
    texts: list[str]
    turned: bool
    ends: tuple[frozenset[str], frozenset[str]]


def score_properties(
    task: Task,
    classes: Sequence[Mapping],
    embed: Callable[[list[str]], Floats],
    model: PairModel | None,
) -> list[Mapping]:
    """Score the plausible pairs, given the mappings of ``classes``."""
    source, target, rewrite = task.source, task.target, rewriter(task.rules)
    ones, others = _properties(source, rewrite), _properties(target, rewrite)
    if not (ones and others):
        return []
    owners = [
        number for side in (ones, others) for number, described in enumerate(side) for _ in described.texts
    ]
    texts, split = (
        [text for described in (*ones, *others) for text in described.texts],
        sum(len(p.texts) for p in ones),
    )
    vectors, grams = embed(texts), [trigrams(words(text)) for text in texts]
    letters = Idf(0, {}).vectors(grams)
    rows, columns, cosines = nearest(vectors[:split], vectors[split:], CANDIDATES)
    alike = MODEL_SHARE * cosines + (1 - MODEL_SHARE) * row_dots(letters, rows, letters, columns + split)
    names: dict[tuple[int, int], float] = defaultdict(float)
    for row, column, value in zip(rows.tolist(), columns.tolist(), alike.tolist(), strict=True):
        key = owners[row], owners[split + column]
        names[key] = max(names[key], value)
    agreement, found = _Agreement(source, target, classes), {}
    for (s, t), name in names.items():
        one, other = ones[s].entity, others[t].entity
        if one.kind is other.kind and one.iri != other.iri:
            evidence = {"property": 1.0, "name": round(name, 3), "same_name": float(name > SAME_NAME)}
            if doubt := veto(rewrite(one.label), rewrite(other.label)):
                evidence |= {"veto": 1.0, doubt.value: 1.0}
            found[s, t] = evidence | agreement.of(ones[s], others[t], name)
    if model:
        likely = [ends for ends, evidence in found.items() if _odds(evidence) >= RERANK_FROM]
        asked = [(Description.of(ones[s].texts[0]), Description.of(others[t].texts[0])) for s, t in likely]
        for ends, pair, answer in zip(likely, asked, model(asked).tolist(), strict=True):
            one_words, other_words = (set(words(description.name)) for description in pair)
            if math.exp(answer[Answer.DIFFERENT]) >= SURE and one_words & other_words:
                found[ends][Doubt.MEANING.value] = 1.0
    return [_mapping(ones[s].entity, others[t].entity, evidence) for (s, t), evidence in found.items()]


def _odds(evidence: dict[str, float]) -> float:
    return sum(WEIGHTS.get(name, 0) * value for name, value in evidence.items())


def _mapping(one: Entity, other: Entity, evidence: dict[str, float]) -> Mapping:
    ends, score = (one.iri, other.iri, Relation.EQUIVALENT), round(float(expit(_odds(evidence))), 4)
    return Mapping(*ends, score, Origin.MODEL, one.label, other.label, evidence, one.kind)


class _Agreement:
    def __init__(self, source: Ontology, target: Ontology, classes: Sequence[Mapping]) -> None:
        self._mapped = {mapping.pair for mapping in classes if mapping.relation is Relation.EQUIVALENT}
        self._links = [
            Counter(described.ends for described in _properties(side)) for side in (source, target)
        ]
        self._entities = [{entity.iri: entity for entity in side.entities} for side in (source, target)]

    def of(self, one: _Property, other: _Property, name: float) -> dict[str, float]:
        straight, crossed = (
            [self._ends(one.ends[e], other.ends[e ^ turn]) for e in (0, 1)] for turn in (0, 1)
        )
        is_link = one.entity.kind is EntityKind.OBJECT_PROPERTY
        # Where the classes cannot tell the direction, the wording has to.
        inverse = sum(crossed) > sum(straight) or (
            sum(crossed) == sum(straight) and one.turned != other.turned
        )
        # Datatypes say little, so a data property's domain speaks for them unless they differ.
        ranges = straight[1] if is_link or straight[1] else straight[0] / 2
        alone = all(self._links[s][described.ends] == 1 for s, described in enumerate((one, other)))
        found = {
            "domain": straight[0],
            "range": ranges,
            "only_link": name * (alone and min(straight) == 1),
            "compatible": is_link and sorted(straight) == [NEAR, 1],
            "inverse": is_link and inverse,
        }
        return {key: round(float(value), 3) for key, value in found.items()}

    def _ends(self, ones: Set[str], others: Set[str]) -> float:
        """1 for mapped classes, and 0 where nothing is known."""
        if not (ones and others):
            return 0.0
        if any(map(is_vocabulary, ones)) and any(map(is_vocabulary, others)):
            return 0.0 if set(map(_datatype, ones)) & set(map(_datatype, others)) else -0.5
        if all(self._meet({one}, others) for one in ones) and all(self._meet(ones, {o}) for o in others):
            return 1.0
        above = self._above(0, ones), self._above(1, others)
        return NEAR if self._meet(above[0], others) or self._meet(ones, above[1]) else STRANGERS

    def _meet(self, ones: Set[str], others: Set[str]) -> bool:
        return any(one == other or (one, other) in self._mapped for one in ones for other in others)

    def _above(self, side: int, iris: Set[str]) -> set[str]:
        found = list(iris)
        for iri in found:
            if entity := self._entities[side].get(iri):
                found += [parent for parent in entity.parents if parent not in found]
        return set(found)


def _properties(ontology: Ontology, rewrite: Callable[[str], str] = str) -> list[_Property]:
    entities = {e.iri: e for e in ontology.entities if e.kind is not EntityKind.CLASS}
    found = []
    for entity in entities.values():
        if not entity.deprecated and entity.use_in_alignment and not is_vocabulary(entity.iri):
            names = [
                normalise(rewrite(label.written)).split() for label in entity.labels if label.kind.is_name
            ]
            inverses = [entities[iri] for iri in entity.inverse_of if iri in entities]
            parents = [entities[iri] for iri in entity.parents if iri in entities]
            stated = [_ends(entity), *(_ends(other)[::-1] for other in inverses), *map(_ends, parents)]
            domains, ranges = (next((ends[e] for ends in stated if ends[e]), frozenset()) for e in (0, 1))
            found.append(
                _Property(
                    entity, sorted(set(map(_plain, names))), names[0][-1] in _TURNING, (domains, ranges)
                )
            )
    return found


def _ends(entity: Entity) -> tuple[frozenset[str], frozenset[str]]:
    return frozenset(entity.domains + entity.domain_includes), frozenset(
        entity.ranges + entity.range_includes
    )


def _plain(name: Sequence[str]) -> str:
    return " ".join([word for word in name if word not in _GRAMMAR] or name)


def _datatype(iri: str) -> str:
    name = iri.rpartition("#")[2].lower()
    return "number" if name.endswith(_NUMBERS) else name.removesuffix("time")
