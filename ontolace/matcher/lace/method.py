"""Lace, the default method: learn from the two ontologies themselves, then score, extend and select."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from ontolace.matcher.arrays import Floats, Ints
from ontolace.matcher.base import Matcher, Task
from ontolace.matcher.extension import Expand, IriPair, extend
from ontolace.matcher.lace.anchors import find_anchors, share_with_several
from ontolace.matcher.lace.bridges import find_bridges
from ontolace.matcher.lace.broader_scores import Upward
from ontolace.matcher.lace.calibration import Calibrator, calibrate
from ontolace.matcher.lace.candidates import retrieve, spelt_out
from ontolace.matcher.lace.entailment import ENGLISH_READER, Entailment
from ontolace.matcher.lace.field import Field
from ontolace.matcher.lace.judge import Judge
from ontolace.matcher.lace.label_pairs import Table, Views
from ontolace.matcher.lace.label_search import LabelSearch
from ontolace.matcher.lace.label_statistics import Reading, Study, study
from ontolace.matcher.lace.networks import embed, train_networks, unadapted
from ontolace.matcher.lace.outside_evidence import Hints
from ontolace.matcher.lace.properties import WEIGHTS, score_properties
from ontolace.matcher.lace.scores import score
from ontolace.matcher.lace.second_reading import SecondReading
from ontolace.matcher.lace.subsumptions import broader_mappings, with_subsumptions
from ontolace.matcher.lace.word_differences import Differences
from ontolace.matcher.lace.words import words
from ontolace.matcher.neural.models import Models
from ontolace.matcher.selection import select
from ontolace.model.errors import InputError
from ontolace.model.learnt import REVISION, Networks
from ontolace.model.mapping import Candidate, Mapping, Outcome, Relation, mapped, with_offers

if TYPE_CHECKING:
    from ontolace.model.settings import Settings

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


class Lace(Matcher):
    USES = ("--background", "--subsumption", "--rules")
    # With calibrated scores, F1 is highest at a threshold of half the F1 that can be reached.
    THRESHOLD = 0.45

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
            if state:
                reading, split = Reading.from_state(state), list(map(words, pair.texts))
                bags = reading.lexicon.bags(split)
            else:
                found = study(task, settings, models)
                reading, split, bags = found.reading, found.split, found.bags
        embeddings = embed(pair.texts, split, networks, models)
        with self.tracker.stage("candidates", "Finding candidates"):
            views = Views.of(split, bags, reading.word_idf, reading.trigram_idf, embeddings)
            known = task.positions(task.known)
            anchors = find_anchors(pair, views.keys, known)
            bridges = find_bridges(task, reading.lexicon, bags, anchors, settings.xrefs)
            hints = Hints.of(pair, known, bridges, reading.definition_idf)
            files = networks["adapter"].neighbours_files(models.cache) if "adapter" in networks else []
            search = LabelSearch(pair, embeddings, models.hardware, self.state.get("centres"), files)
            hinted = np.concatenate([hints.pairs, spelt_out(pair, views)])
            table = Table.of(pair, views, *retrieve(pair, views, hinted, search))
            self.field = Field.of(pair, views, hints, Differences(task, reading.lexicon, bags), table)
        if not state:
            self.state = self._fitted(found) | {"centres": search.centres}
            reads = settings.effort != "fast" and Entailment.of(task, settings, models).reader
            self.networks = {part: own for part, own in networks.items() if part != "reader"}
            self.networks |= {"reader": reads} if reads else {}
        # Runs from before the second reading lack both counts. About one anchor in seven gives an exercise.
        self.state.setdefault("anchors", len(anchors))
        self.calibrator = Calibrator(**{"exercises": len(anchors) // 7} | self.state["calibrator"])

    def _fitted(self, found: Study) -> dict[str, Any]:
        field, keys = self.field, self.field.views.keys
        with self.tracker.stage("score", "Calibrating scores"):
            calibrator = calibrate(field, found.withheld, self.settings.seed)
        return {name: vars(part) for name, part in vars(found.reading).items()} | {
            "calibrator": asdict(calibrator),
            "learnt": list(map(asdict, found.learnt)),
            "property_weights": WEIGHTS,
            "revision": REVISION,
            "several": share_with_several(self.pair, keys),
        }

    @classmethod
    def train(cls, tasks: Sequence[Task], settings: "Settings", models: Models) -> Networks:
        return train_networks(tasks, settings, models)

    def match(self, expand: Expand) -> list[Candidate]:
        threshold, known = self.threshold, self.task.known
        with self.tracker.stage("extend", "Extending along the hierarchies"):
            table, likely = (
                self.field.table,
                self.calibrator(self.field.evidence) >= max(threshold, NEAR_MISS),
            )
            confident = self.pair.iris(table.source[likely], table.target[likely])
            _, field = extend(confident, expand, self._score_among, EXTENSION_THRESHOLD, self.field)
        with self.tracker.stage("select", "Selecting mappings"):
            scored = self._scored(field, min(threshold, NEAR_MISS))
            may_share = _MAY_SHARE[self.summary()["cardinality"]]
            pairs = with_offers(select(scored, threshold, may_share, known))
        classes = [*mapped(pairs), *known]
        if self.settings.properties:
            with self.tracker.stage("properties", "Matching properties"):
                read = partial(unadapted, self.networks, self.models)
                # A property of authors is the same as one of regular authors, though the classes are not.
                near = (
                    c.mapping for c in pairs if c.outcome == Outcome.RELATED and c.mapping.weight >= threshold
                )
                ends = [
                    m.as_equivalence() for m in near if m.relation in (Relation.NARROWER, Relation.BROADER)
                ]
                links = score_properties(self.task, [*classes, *ends], read)
                pairs += select(
                    (m for m in links if m.weight >= NEAR_MISS), threshold, lambda _: False, known
                )
        if self.settings.subsumption:
            with self.tracker.stage("subsumption", "Finding broader classes"):
                broader = broader_mappings(
                    self.pair,
                    field.views,
                    classes,
                    self.state,
                    self.settings.seed,
                    threshold,
                    self.models.hardware,
                )
                pairs = with_subsumptions(pairs, broader, classes, threshold)
        return pairs

    def subsumption(self, source: Ints, target: Ints) -> Floats:
        scored = self._scored(self.field, self.THRESHOLD)
        found = select(scored, self.THRESHOLD, lambda _: False, self.task.known)
        upward = Upward(
            self.pair,
            self.field.views,
            self.task.positions([*mapped(found), *self.task.known]),
            self.models.hardware,
        )
        return upward.odds(source, target, upward.fit(self.settings.seed))

    def check_whole(self) -> None:
        # At revision 1, a run went on if its reader could not be downloaded.
        wants = self.settings.effort != "fast" and not self.settings.reader and self.pair.languages.is_english
        if wants and self.state.get("revision") == 1 and "reader" not in self.networks:
            raise InputError(
                f"This alignment was matched without the model {ENGLISH_READER}, which could not be "
                "downloaded then. Run match again: decisions stay"
            )

    def summary(self) -> dict[str, Any]:
        inferred = "one-to-many" if self.state["several"] > MANY_SHARE else "mostly one-to-one"
        cardinality = inferred if self.settings.cardinality == "auto" else self.settings.cardinality
        return super().summary() | {"cardinality": cardinality}

    def describe(self, source: int, target: int) -> Mapping:
        field = self.field.including(codes := np.array([source * len(self.pair.target) + target]))
        return self._scored(field, rows=field.rows(codes))[0]

    def similarity(self, source: Ints, target: Ints) -> Floats:
        field = self.field.including(codes := source * len(self.pair.target) + target)
        return self.calibrator.odds(field.evidence)[field.rows(codes)]

    def _score_among(self, pairs: list[IriPair], field: Field) -> tuple[list[float], Field]:
        """Score any pairs. Those that are plausible join the field, and compete in it."""
        ends = self.pair.positions(pairs)
        codes = np.where(ends.min(axis=1) < 0, -1, ends[:, 0] * len(self.pair.target) + ends[:, 1])
        field = field.including(codes[codes >= 0], only_plausible=True)
        rows = np.isin(field.codes, codes)
        scores = dict(
            zip(field.codes[rows].tolist(), self.calibrator(field.evidence)[rows].tolist(), strict=True)
        )
        return [scores.get(code, 0) for code in codes.tolist()], field

    def _scored(self, field: Field, least: float = 0.0, rows: Ints | None = None) -> list[Mapping]:
        """Score some ``rows``, or else all that are at ``least`` so alike, before or after a second look."""
        odds, likeness = self.calibrator.odds(field.evidence), self.calibrator(field.evidence)
        read = Entailment(self.models, partial(self.networks.get, "reader"))
        reading = SecondReading(
            Judge(field, self.state["anchors"], self.calibrator.exercises), likeness, read
        )
        partners = 2 if self.summary()["cardinality"] == "one-to-many" else 1
        if rows is not None:
            return score(reading, odds, rows, len(self.field.table), partners)
        hinted = (field.evidence["hint"] > 0) & (field.evidence["taken"] == 0)
        rows = np.union1d(
            np.flatnonzero((likeness >= least) | hinted), np.union1d(reading.unspoken_for(), reading.coded())
        )
        scored = score(reading, odds, rows, len(self.field.table), partners)
        return [own for own, row in zip(scored, rows, strict=True) if max(likeness[row], own.weight) >= least]
