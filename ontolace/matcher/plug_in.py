"""Runs another package's scoring function or ``Method``, with candidates, extension and selection."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from ontolace.core.errors import InputError, OntolaceError, one_line
from ontolace.core.mapping import Candidate, Origin
from ontolace.core.method import EntityPair, Method
from ontolace.core.trained import ModelSpecs
from ontolace.matcher.arrays import Floats, Ints
from ontolace.matcher.base import Matcher, Task
from ontolace.matcher.extension import Expand
from ontolace.matcher.idf import Idf
from ontolace.matcher.lace.candidates import nearest_classes
from ontolace.matcher.neural.models import ModelStore
from ontolace.matcher.selection import select
from ontolace.matcher.words import trigrams, words

if TYPE_CHECKING:
    from ontolace.core.settings import Settings

#: Up to so many pairs of classes, all are candidates. Beyond, each class has those that are spelt most alike.
ALL_PAIRS, CANDIDATES = 50_000, 10
#: ``score`` gets at most so many pairs at a time.
BATCH = 10_000
LEAST_KEPT = 0.01


def as_matcher(name: str, method: object) -> type[Matcher]:
    if isinstance(method, type) and issubclass(method, Matcher):
        return method
    if isinstance(method, type):
        with _blaming(name):
            method = method()
    if not isinstance(method, Method):
        if not callable(method):
            raise InputError(f"The method {name} is neither a function nor an ontolace.Method")
        method = _Function(method)
    if not (isinstance(method.threshold, int | float) and 0 < method.threshold <= 1):
        raise InputError(f"The method {name} needs a threshold above 0, up to 1, not {method.threshold!r}")
    return type(name, (PlugIn,), {"METHOD": method, "THRESHOLD": method.threshold})


class _Function(Method):
    def __init__(self, function: Callable[..., Iterable[float]]) -> None:
        self._function = function

    def score(self, pairs: Sequence[EntityPair], learnt: Any) -> Iterable[float]:
        return self._function(pairs)


class PlugIn(Matcher):
    METHOD: Method

    @classmethod
    def train(cls, tasks: Sequence[Task], settings: "Settings", models: ModelStore) -> ModelSpecs:
        if type(cls.METHOD).train is Method.train:
            return {}
        source, target = ([e for task in tasks for e in task.pair.sides[s].entities] for s in (0, 1))
        with models.tracker.stage("train", f"Training {settings.method}"), _blaming(settings.method):
            learnt = json.dumps(cls.METHOD.train(source, target, [m for task in tasks for m in task.known]))
        return {"learnt": models.keep_text(learnt)}

    def match(self, expand: Expand) -> list[Candidate]:
        with self.tracker.stage("candidates", "Finding candidates"):
            source, target = self._candidates().T
        scores, least = self.similarity(source, target), self.threshold - 1e-6
        first = dict(zip(self.pair.iris(source, target), scores.tolist(), strict=True))
        reached = self.extended([p for p in first if first[p] >= least], expand, self.similarity, least)
        found = {pair: s for pair, s in (reached | first).items() if s >= min(LEAST_KEPT, least)}
        scored = [
            self.pair.mapping(s, t, round(score, 4), Origin.MODEL if pair in first else Origin.EXTENSION)
            for (pair, score), (s, t) in zip(found.items(), self.pair.positions(found).tolist(), strict=True)
        ]
        may_share = self.settings.cardinality == "one-to-many"
        return select(scored, self.threshold, lambda _: may_share, self.task.known)

    def similarity(self, source: Ints, target: Ints) -> Floats:
        name, (ones, others) = self.settings.method, (side.entities for side in self.pair.sides)
        scores, learnt = np.zeros(len(source), dtype=np.float32), self._learnt
        with self.tracker.stage("score", f"Scoring with {name}", len(source)) as advance:
            for block in (slice(start, start + BATCH) for start in range(0, len(source), BATCH)):
                pairs = [(ones[s], others[t]) for s, t in zip(source[block], target[block], strict=True)]
                with _blaming(name):
                    given = [float(score) for score in self.METHOD.score(pairs, learnt)]
                if len(given) != len(pairs):
                    raise InputError(f"The method {name} gave {len(given):,} scores for {len(pairs):,} pairs")
                if wrong := [score for score in given if not 0 <= score <= 1]:
                    raise InputError(f"The method {name} gave the score {wrong[0]}, and not one from 0 to 1")
                scores[block] = given
                advance(len(pairs))
        return scores

    @cached_property
    def _learnt(self) -> Any:
        return json.loads(self.models.kept_text(self.specs["learnt"])) if self.specs else None

    def _candidates(self) -> Ints:
        (source, target), texts, learnt = self.pair.sides, self.pair.texts, self._learnt
        with _blaming(name := self.settings.method):
            proposed = self.METHOD.candidates(tuple(source.entities), tuple(target.entities), learnt)
            iris = None if proposed is None else [(one.iri, other.iri) for one, other in proposed]
        if iris is not None:
            if ((ends := self.pair.positions(iris)) < 0).any():
                raise InputError(f"The method {name} gave a candidate that is no pair of (source, target)")
            return np.unique(ends, axis=0)
        if len(source) * len(target) <= ALL_PAIRS and not self.settings.candidates:
            return np.indices((len(source), len(target))).reshape(2, -1).T
        grams, k = [trigrams(words(text)) for text in texts], self.settings.candidates or CANDIDATES
        vectors = Idf.fit(grams).vectors(grams)
        forth, back = nearest_classes(source, target, vectors, k), nearest_classes(target, source, vectors, k)
        found = np.column_stack(forth), np.column_stack(back[::-1]), self.pair.sharing(np.arange(len(texts)))
        return np.unique(np.concatenate(found), axis=0)


@contextmanager
def _blaming(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # Another package's code can raise anything.
        raise OntolaceError(f"The method {name} failed: {type(error).__name__}: {one_line(error)}") from error
