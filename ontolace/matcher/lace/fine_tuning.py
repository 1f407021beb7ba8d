"""Fine-tunes the pair model on the ontologies to be matched, and keeps the result only if it helps."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ontolace.core.mapping import Relation
from ontolace.core.trained import ModelSpec, ModelSpecs, Training, TrainingExample
from ontolace.matcher.base import Task, planned
from ontolace.matcher.class_arrays import OntologyArrays
from ontolace.matcher.descriptions import Answer, Example
from ontolace.matcher.lace.candidates import nearest_classes
from ontolace.matcher.lace.label_statistics import Statistics, statistics_of
from ontolace.matcher.neural.models import ModelStore
from ontolace.matcher.pair_model.examples import examples_in
from ontolace.matcher.pair_model.model import PairModel, same_odds
from ontolace.matcher.pair_model.training import area_under_curve
from ontolace.matcher.words import words

if TYPE_CHECKING:
    from ontolace.core.settings import Settings


#: An example, after the name of its corpus.
Sourced = tuple[str, Example]


class Budget(NamedTuple):
    """Training takes about so many ``examples``, and at most so many ``steps``."""

    examples: int
    steps: int


#: A GPU gets the largest budget at any effort but `fast`.
BUDGETS = {"fast": Budget(0, 0), "balanced": Budget(4000, 150), "thorough": Budget(40_000, 2000)}
BATCH, RATE, MOST_EPOCHS = 64, 1e-4, 3
HELD_OUT = 0.2
#: With fewer held-out examples of the same meaning, or of another, a gain could not be told from luck.
LEAST_HELD_OUT = 20
#: What a person has said counts as this many examples.
STATED = 3
_ANSWERS = {
    Relation.EQUIVALENT: Answer.SAME,
    Relation.NARROWER: Answer.NARROWER,
    Relation.BROADER: Answer.BROADER,
    Relation.RELATED: Answer.RELATED,
}


def fine_tuned(
    shipped: ModelSpecs, tasks: Sequence[Task], settings: "Settings", models: ModelStore
) -> ModelSpec:
    """Give the upper layers to use, with an account of their training."""
    has_gpu = models.hardware.device.type != "cpu" and settings.effort != "fast"
    budget = BUDGETS[
        "thorough"
        if has_gpu
        else "balanced"
        if settings.steps and settings.effort == "fast"
        else settings.effort
    ]
    base = shipped["pairs"]
    if not budget.steps or settings.steps == 0:
        cause = "the setting steps is 0" if settings.steps == 0 else "the effort fast trains nothing"
        return replace(base, training=Training(skipped=cause))
    with models.tracker.stage("corpus", "Making training examples"):
        parts: tuple[list[Sourced], list[Sourced]] = [], []
        for task in tasks:
            found = statistics_of(task, shipped, settings, models)
            for is_held, sourced in _examples(task, found, budget.examples // len(tasks), settings.seed):
                parts[is_held].append(sourced)
    parts = _with_strangers(parts[0], settings.seed), _with_strangers(parts[1], settings.seed)
    learnt, held = ([example for _, example in part] for part in parts)
    answers = np.array([example.answer is Answer.SAME for example in held], dtype=bool)
    if min(answers.sum(), (~answers).sum()) < LEAST_HELD_OUT:
        cause = "the ontologies have too few synonyms, equal labels and decisions to learn from"
        return replace(base, training=Training(len(learnt), skipped=cause))
    models.examples += [
        TrainingExample(corpus, one.name, other.name, answer.name.lower(), part is parts[1])
        for part in parts
        for corpus, (one, other, answer) in part
    ]
    steps = min(budget.steps, MOST_EPOCHS * len(learnt) // BATCH)

    def score(upper: ModelSpec) -> float:
        odds = same_odds(PairModel(shipped | {"pairs": upper}, models)([example[:2] for example in held]))
        return round(area_under_curve(odds, answers), 4)

    tuned = PairModel(shipped, models).trained(learnt, planned(settings, steps, RATE, None), BATCH)
    before, after = score(base), score(tuned)
    training = Training(len(learnt), tuned.steps, before, after, kept=after > before)
    if not training.kept:
        models.discard(tuned)
    return replace(tuned if training.kept else base, training=training)


def _examples(task: Task, found: Statistics, count: int, seed: int) -> Iterator[tuple[bool, Sourced]]:
    """Yield about ``count`` examples, each with whether it is held out. A class's examples stay together.

    The anchors that are withheld for adjusting the weights give none.
    """
    pair, generator, plain = task.pair, random.Random(seed), found.lexicon.plain
    vectors, withheld = found.weights.words.vectors(found.bags), set(map(tuple, found.withheld.tolist()))
    is_held = [
        np.random.default_rng([seed, s]).random(len(arrays)) < HELD_OUT for s, arrays in enumerate(pair.sides)
    ]
    is_held[1][found.anchors[:, 1]] = is_held[0][found.anchors[:, 0]]

    def across(corpus: str, one: int, other: int, answer: Answer) -> tuple[bool, Sourced]:
        ends = [
            (side, _names(side, position)) for side, position in zip(pair.sides, (one, other), strict=True)
        ]
        left, right = (generator.choice(names) for _, names in ends)
        first, second = pair.source.describe(left), pair.target.describe(right)
        return bool(is_held[0][one]), (corpus, Example(plain(first), plain(second), answer))

    stated = [(m.pair, _ANSWERS.get(m.relation)) for m in (*task.known, *task.accepted)]
    related = {ends for ends, _ in stated}
    stated += [(m.pair, Answer.DIFFERENT) for m in task.rejected if m.pair not in related]
    for ends, answer in generator.sample(stated, min(len(stated), count // (2 * STATED))):
        ((one, other),) = pair.positions([ends]).tolist()
        if answer is not None and min(one, other) >= 0 and (one, other) not in withheld:
            for _ in range(1 if is_held[0][one] else STATED):
                yield across("decisions", one, other, answer)
    anchors = [(s, t) for s, t in found.anchors.tolist() if (s, t) not in withheld]
    anchors = generator.sample(anchors, min(len(anchors), count // 8))
    rivals = dict[int, list[int]]()
    for one, other in np.column_stack(nearest_classes(*pair.sides, vectors, 4)).tolist() if anchors else ():
        rivals.setdefault(one, []).append(other)
    for one, other in anchors:
        yield across("anchors", one, other, Answer.SAME)
        # An anchor's class has its partner, so the other ontology's similar classes are something else.
        if others := [
            near
            for near in rivals.get(one, ())
            if set(pair.target.labels(near)).isdisjoint(pair.source.labels(one)) and near != other
        ]:
            rival = generator.choice(others)
            is_above, is_below = rival in pair.target.ancestors(other), other in pair.target.ancestors(rival)
            answer = Answer.NARROWER if is_above else Answer.BROADER if is_below else Answer.DIFFERENT
            yield across("similar labels", one, rival, answer)
    for s, side in enumerate(pair.sides):
        free = np.setdiff1d(np.arange(len(side)), found.withheld[:, s]).tolist()
        # Classes with synonyms teach the most, so they come first.
        chosen = sorted(
            generator.sample(free, len(free)), key=lambda position: len(_names(side, position)) < 2
        )[: count // 7]
        for held in (False, True):
            classes = [position for position in chosen if is_held[s][position] == held]
            for corpus, example in examples_in(side, vectors, classes, generator):
                first, second = plain(example.one), plain(example.other)
                # Two classes that differ only in a stop word would teach that equal names differ.
                bags = {frozenset(words(end.name.lower())) for end in (first, second)}
                if example.answer is Answer.SAME or len(bags) > 1:
                    yield held, (corpus, Example(first, second, example.answer))


def _with_strangers(examples: list[Sourced], seed: int) -> list[Sourced]:
    """Add the names of unrelated classes, under the same parents.

    Most other negative examples look alike. From those alone, the model would learn that unlike names match.
    """
    same = [example for _, example in examples if example.answer is Answer.SAME]
    synonyms, found = {(example.one.name, example.other.name) for example in same}, list(examples)
    same = random.Random(seed).sample(same, len(same))
    for (one, other, _), stranger in zip(same[::2], same[1::2], strict=False):
        name = stranger.other.name
        if name.lower() not in (one.name.lower(), other.name.lower()) and (one.name, name) not in synonyms:
            found.append(("unrelated", Example(one, other._replace(name=name), Answer.DIFFERENT)))
    return found


def _names(side: OntologyArrays, position: int) -> list[int]:
    mentions = side.mentions(position)
    return [mention for mention in mentions if side.is_name[mention] and not side.is_hint[mention]] or [
        mentions[0]
    ]
