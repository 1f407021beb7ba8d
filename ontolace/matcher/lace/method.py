"""Lace, the default method: learn from the two ontologies themselves, then score, extend and select."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from ontolace.matcher.arrays import Floats, Ints, group_max
from ontolace.matcher.base import Method, Task
from ontolace.matcher.extension import Expand, IriPair, extend
from ontolace.matcher.lace.anchors import find_anchors, share_with_several
from ontolace.matcher.lace.bridges import find_bridges
from ontolace.matcher.lace.broader_scores import Upward
from ontolace.matcher.lace.calibration import Calibrator, Visible, calibrate
from ontolace.matcher.lace.candidates import retrieve
from ontolace.matcher.lace.evidence import PLAUSIBLE, Evidence, gather
from ontolace.matcher.lace.label_pairs import Table, Views
from ontolace.matcher.lace.label_statistics import Reading, study
from ontolace.matcher.lace.networks import embed, train_networks, unadapted
from ontolace.matcher.lace.outside_evidence import Hints
from ontolace.matcher.lace.properties import WEIGHTS, score_properties
from ontolace.matcher.lace.subsumptions import broader_mappings
from ontolace.matcher.lace.word_differences import Differences
from ontolace.matcher.neural.models import Models
from ontolace.matcher.selection import select
from ontolace.model.learnt import Networks
from ontolace.model.mapping import Candidate, Mapping, Relation

if TYPE_CHECKING:
    from ontolace.model.settings import Settings

# With calibrated scores, F1 is highest at a threshold of half the F1 that can be reached.
THRESHOLD = 0.45
EXTENSION_THRESHOLD = 0.9
#: Pairs that score less are not even kept as near misses.
NEAR_MISS = 0.01
#: Above this share of classes with several equal-labelled partners, the ontologies differ in grain.
MANY_SHARE = 0.04
_MAY_SHARE: dict[str, Callable[[Mapping], bool]] = {
    "one-to-one": lambda _: False,
    "mostly one-to-one": lambda mapping: mapping.evidence["exact_preferred"] > 0,
    "one-to-many": lambda _: True,
}


class Lace(Method):
    USES = ("--background", "--subsumption")

    def __init__(
        self,
        task: Task,
        networks: Networks,
        settings: "Settings",
        models: Models,
        state: dict[str, Any] | None = None,
    ) -> None:
        super().__init__(task, networks, settings, models, state)
        pair = self.pair
        with self.tracker.stage("corpus", "Learning from synonyms and equal labels"):
            reading = Reading.from_state(state) if state else study(task, settings.seed).reading
        embeddings = embed(pair.texts, networks, models)
        with self.tracker.stage("candidates", "Finding candidates"):
            bags = reading.lexicon.bags(pair.texts)
            self._views = Views.of(bags, reading.word_idf, reading.trigram_idf, embeddings)
            known = task.positions(task.known)
            anchors = find_anchors(pair, self._views.keys, known)
            bridges = find_bridges(task, reading.lexicon, bags, anchors, settings.xrefs)
            self._hints = Hints.of(pair, known, bridges, reading.definition_idf)
            found = retrieve(pair, self._views, self._hints.pairs, models.hardware)
            self._table = Table.of(pair, self._views, *found)
        self._retrieved = len(self._table)
        self._differences = Differences(pair, reading.lexicon, bags)
        self._evidence: Evidence | None = None
        if not state:
            with self.tracker.stage("score", "Calibrating scores"):
                withheld, keys = study(task, settings.seed).withheld, self._views.keys
                calibrator = calibrate(pair, keys, self._table, withheld, self._gather, settings.seed)
                self.state = {name: vars(part) for name, part in vars(reading).items()}
                self.state["calibrator"] = asdict(calibrator)
                self.state["property_weights"] = WEIGHTS
                self.state["several"] = share_with_several(pair, keys)
        self._calibrator = Calibrator(**self.state["calibrator"])

    @classmethod
    def train(cls, tasks: Sequence[Task], settings: "Settings", models: Models) -> Networks:
        return train_networks(tasks, settings, models)

    def match(self, expand: Expand) -> tuple[list[Mapping], list[Candidate]]:
        threshold, cardinality = self.summary()["threshold"], self.summary()["cardinality"]
        with self.tracker.stage("extend", "Extending along the hierarchies"):
            confident = [m.pair for m in self._scored(max(threshold, NEAR_MISS))]
            extend(confident, expand, self._score, EXTENSION_THRESHOLD)
        with self.tracker.stage("select", "Selecting mappings"):
            scored = self._scored(min(threshold, NEAR_MISS))
            mappings, misses = select(scored, threshold, _MAY_SHARE[cardinality], self.task.known)
        classes = [*mappings, *self.task.known]
        if self.settings.properties:
            with self.tracker.stage("properties", "Matching properties"):
                read = partial(unadapted, self.networks, self.models)
                scored = score_properties(self.task.source, self.task.target, classes, read)
                found = select(
                    (m for m in scored if m.weight >= NEAR_MISS), threshold, lambda _: False, self.task.known
                )
                mappings, misses = mappings + found[0], misses + found[1]
        if self.settings.subsumption:
            with self.tracker.stage("subsumption", "Finding broader classes"):
                equivalent = self.task.positions(classes)
                mappings += broader_mappings(
                    self.pair, self._views, equivalent, self.state, self.settings.seed, threshold
                )
        return mappings, misses

    def subsumption(self, source: Ints, target: Ints) -> Floats:
        classes, _ = select(self._scored(THRESHOLD), THRESHOLD, lambda _: False, self.task.known)
        upward = Upward(self.pair, self._views, self.task.positions([*classes, *self.task.known]))
        return upward.odds(source, target, upward.fit(self.settings.seed))

    def summary(self) -> dict[str, Any]:
        inferred = "one-to-many" if self.state["several"] > MANY_SHARE else "mostly one-to-one"
        cardinality = inferred if self.settings.cardinality == "auto" else self.settings.cardinality
        return {"threshold": self.settings.threshold or THRESHOLD, "cardinality": cardinality}

    def describe(self, source: int, target: int) -> Mapping:
        (row,) = self._rows(np.array([source]), np.array([target]))
        return self._mappings(np.array([row]))[0]

    def similarity(self, source: Ints, target: Ints) -> Floats:
        rows = self._rows(source, target)
        return self._calibrator.odds(self._gather())[rows]

    def _rows(self, source: Ints, target: Ints) -> Ints:
        """Where pairs stand among the candidates, which they join if need be."""
        codes = source * len(self.pair.target) + target
        self._add(np.setdiff1d(codes, self._codes()))
        order = np.argsort(self._codes())
        return order[np.searchsorted(self._codes(), codes, sorter=order)]

    def _gather(self, visible: Visible | None = None) -> Evidence:
        if visible is None and self._evidence is not None:
            return self._evidence
        # In an exercise, a known mapping is the answer, and so must not be given away.
        known = self._hints.is_known(self._table) & (visible is None)
        evidence = gather(self.pair, self._views, self._table, self._differences, known, visible)
        evidence |= self._hints.evidence(self._table)
        if visible is None:
            self._evidence = evidence
        return evidence

    def _score(self, pairs: list[IriPair]) -> Floats:
        """Score any pairs. Those that are plausible join the candidates, and compete with them."""
        ends = self.pair.positions(pairs)
        codes = np.where(ends.min(axis=1) < 0, -1, ends[:, 0] * len(self.pair.target) + ends[:, 1])
        new = np.setdiff1d(codes[codes >= 0], self._codes())
        table = self._table_of(new)
        self._add(new[group_max(table.pair, table.similarity(self.pair), len(table)) > PLAUSIBLE])
        scores = dict(zip(self._codes().tolist(), self._calibrator(self._gather()).tolist(), strict=True))
        return np.array([scores.get(code, 0) for code in codes.tolist()], dtype=np.float32)

    def _add(self, codes: Ints) -> None:
        if len(codes):
            self._table, self._evidence = self._table.joined(self._table_of(codes)), None

    def _codes(self) -> Ints:
        return self._table.source * len(self.pair.target) + self._table.target

    def _table_of(self, codes: Ints) -> Table:
        return Table.of(self.pair, self._views, *np.divmod(codes, len(self.pair.target)))

    def _scored(self, least: float) -> list[Mapping]:
        return self._mappings(np.flatnonzero(self._calibrator(self._gather()) >= least))

    def _mappings(self, rows: Ints) -> list[Mapping]:
        evidence = self._gather()
        scores = self._calibrator(evidence)
        values = (
            np.column_stack([column[rows] for column in evidence.values()]).astype(float).round(3).tolist()
        )
        scored = []
        for row, shown in zip(rows.tolist(), values, strict=True):
            subject = self.pair.source.entities[self._table.source[row]]
            other = self.pair.target.entities[self._table.target[row]]
            origin = "extension" if row >= self._retrieved else "exact" if evidence["exact"][row] else "model"
            score, named = round(float(scores[row]), 4), dict(zip(evidence, shown, strict=True))
            labels = subject.label, other.label
            scored.append(Mapping(subject.iri, other.iri, Relation.EQUIVALENT, score, origin, *labels, named))
        return scored
