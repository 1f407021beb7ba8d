"""SORBETMatcher: a string matcher, then the cosine of tree walks for the classes that are left."""

import math
import re
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ontolace.core.mapping import Candidate, Mapping, Origin, Relation
from ontolace.core.trained import ModelSpec, ModelSpecs, TrainingExample
from ontolace.matcher.arrays import Floats, Ints, number_keys, row_dots
from ontolace.matcher.base import Matcher, Task, planned, trained_layers
from ontolace.matcher.class_arrays import OntologyPair
from ontolace.matcher.extension import Expand
from ontolace.matcher.nearest import nearest
from ontolace.matcher.neural.models import ModelStore
from ontolace.matcher.neural.trainer import Objective
from ontolace.matcher.papers.distances import MAPPING_SHARE, POSITIVES, Node, Sampler
from ontolace.matcher.papers.walks import Graph, WalkEncoder
from ontolace.matcher.selection import select

if TYPE_CHECKING:
    from ontolace.core.settings import Settings

LEAST_KEPT = 0.6
CANDIDATES = 32
EPOCHS = 60
#: The most steps, the most epochs, the learning rate and the distance at which the cosine is to be 0.
#: ``thorough`` is the authors' own training. ``fast`` needs a steeper fall to tell neighbours apart.
BUDGETS = {"fast": (80, 4, 5e-5, 3), "balanced": (600, 20, 5e-5, 5), "thorough": (10**9, EPOCHS, 1e-6, 5)}


class Sorbet(Matcher):
    THRESHOLD = 0.75

    @classmethod
    def train(cls, tasks: Sequence[Task], settings: "Settings", models: ModelStore) -> ModelSpecs:
        return {"encoder": _tune(tasks, settings, models, subsumption=False)}

    def match(self, expand: Expand) -> list[Candidate]:
        used = [np.array([e.use_in_alignment for e in side.entities]) for side in self.pair.sides]
        equal = _string_matches(self.pair)
        equal = equal[used[0][equal[:, 0]] & used[1][equal[:, 1]]]
        known = self.task.positions(self.task.known)
        equal = equal[~np.isin(equal[:, 0], known[:, 0]) & ~np.isin(equal[:, 1], known[:, 1])]
        settled = np.concatenate([equal, known])
        scored = self._mappings(equal[:, 0], equal[:, 1], np.ones(len(equal), dtype=np.float32), Origin.EXACT)
        pools = [np.setdiff1d(np.flatnonzero(used[s]), settled[:, s]) for s in (0, 1)]
        if all(map(len, pools)):
            ones, others = (self._embed(self.specs["encoder"], s, pools[s]) for s in (0, 1))
            with self.tracker.stage("candidates", "Finding candidates"):
                k = self.settings.candidates or CANDIDATES
                rows, columns, cosines = nearest(ones, others, k, self.models.hardware)
                near = cosines >= min(self.threshold, LEAST_KEPT)
                cosines = np.minimum(cosines[near], np.float32(0.9999))
                scored += self._mappings(pools[0][rows[near]], pools[1][columns[near]], cosines, Origin.MODEL)
        with self.tracker.stage("select", "Selecting mappings"):
            return select(scored, self.threshold, lambda _: False)

    def similarity(self, source: Ints, target: Ints) -> Floats:
        size = len(self.pair.target)
        equal = np.isin(source * size + target, _string_matches(self.pair) @ [size, 1])
        return np.where(equal, np.float32(1), self._cosines(self.specs["encoder"], source, target))

    def subsumption(self, source: Ints, target: Ints) -> Floats:
        return self._cosines(_tune([self.task], self.settings, self.models, subsumption=True), source, target)

    @cached_property
    def _graphs(self) -> list[Graph]:
        return _graphs(self.task, self.settings)

    def _embed(self, spec: ModelSpec, side: int, classes: Ints) -> Floats:
        walks = list(map(self._graphs[side].walk, classes.tolist()))
        return self.models.embed(spec, WalkEncoder, walks, f"the {('source', 'target')[side]}'s walks")

    def _cosines(self, spec: ModelSpec, source: Ints, target: Ints) -> Floats:
        (ones, rows), (others, columns) = (np.unique(ends, return_inverse=True) for ends in (source, target))
        return row_dots(self._embed(spec, 0, ones), rows, self._embed(spec, 1, others), columns)

    def _mappings(self, source: Ints, target: Ints, scores: Floats, origin: Origin) -> list[Mapping]:
        rows = zip(source.tolist(), target.tolist(), scores.tolist(), strict=True)
        return [self.pair.mapping(s, t, round(score, 4), origin) for s, t, score in rows]


def _string_matches(pair: OntologyPair) -> Ints:
    """Classes that share a label, whatever its spaces and punctuation."""
    return pair.sharing(number_keys([re.sub(r"[\W_]", "", text) or text for text in pair.texts]))


def _graphs(task: Task, settings: "Settings") -> list[Graph]:
    sides = zip((task.source, task.target), task.pair.sides, strict=True)
    return [Graph(ontology, side, task.pair.texts, settings.part_of) for ontology, side in sides]


def _tune(tasks: Sequence[Task], settings: "Settings", models: ModelStore, subsumption: bool) -> ModelSpec:
    base = models.pretrained(settings.model_name, WalkEncoder)
    graphs: list[Graph] = []
    mappings: list[tuple[Node, Node]] = []
    with models.tracker.stage("corpus", "Building the hierarchies"):
        for task in tasks:
            one, other = _graphs(task, settings)
            equivalent = np.concatenate([_string_matches(task.pair), task.positions(task.known)])
            ends = np.unique(equivalent, axis=0).tolist()
            if subsumption:
                ends = [(s, parent) for s, t in ends for parent in other.parents[t]]
                ends += task.positions(task.known, Relation.NARROWER).tolist()
            graphs += [one, other]
            mappings += [((one, s), (other, t)) for s, t in ends]
    models.examples += [
        TrainingExample("anchors", one.side.entities[s].label, other.side.entities[t].label, "same")
        for (one, s), (other, t) in mappings
    ]
    most, epochs, rate, distance = BUDGETS[settings.effort]
    sampler = Sampler(graphs, mappings, settings.max_distance or distance, settings.random_pairs, subsumption)
    pairs = max(len(mappings), sum(len(graph.side) for graph in graphs) // 20)
    plan = planned(
        settings,
        min(most, epochs * math.ceil(pairs / (POSITIVES * MAPPING_SHARE))),
        rate,
        trained_layers(settings),
    )
    corpus = (
        [(task.source, task.target, [m.claim for m in task.known]) for task in tasks],
        (sampler.max_distance, settings.random_pairs, settings.part_of, subsumption),
    )

    def objective(model: WalkEncoder) -> Objective:
        return Objective(model.trainable(plan.layers), lambda _, generator: sampler.loss(model, generator))

    return models.fine_tune(base, WalkEncoder, corpus, plan, objective)
