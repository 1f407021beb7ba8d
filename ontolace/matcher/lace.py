"""Lace, the default method: learn from the two ontologies themselves, then score, extend and select."""

import json
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from ontolace.matcher.anchors import find_anchors, number_keys
from ontolace.matcher.arrays import Floats, Ints, group_max
from ontolace.matcher.calibration import Calibrator, Visible, calibrate, withhold
from ontolace.matcher.candidates import retrieve
from ontolace.matcher.corpus import build_corpus
from ontolace.matcher.evidence import PLAUSIBLE, Evidence, gather
from ontolace.matcher.extension import Expand, IriPair, extend
from ontolace.matcher.labels import Differences, Table, Views
from ontolace.matcher.lexicon import Lexicon, learn_edits, learn_fillers
from ontolace.matcher.models import Encoders, Tuning
from ontolace.matcher.selection import select
from ontolace.matcher.side import Pair
from ontolace.matcher.terms import Idf, trigrams
from ontolace.matcher.training import Budget
from ontolace.model.mapping import Candidate, Mapping, Relation
from ontolace.model.progress import Tracker

BUDGETS = {
    "fast": Budget(steps=20, epochs=1, layers=2, rate=4e-4),
    "balanced": Budget(steps=60, epochs=3, layers=2, rate=3e-4),
    "thorough": Budget(steps=600, epochs=8, layers=None, rate=1e-4),
}
EXTENSION_THRESHOLD = 0.9
#: Pairs that score less are not even kept as near misses.
NEAR_MISS = 0.02


@dataclass(frozen=True)
class Reading:
    """How labels are read. Once it is learnt, a label's every view depends on its text alone."""

    tuning: Tuning
    lexicon: Lexicon
    word_idf: Idf
    trigram_idf: Idf


@dataclass(frozen=True)
class Learnt:
    """All that a run learnt. With it, the same or a later pair of versions is scored without training."""

    reading: Reading
    calibrator: Calibrator

    def to_json(self) -> str:
        return json.dumps({"format": 1, **asdict(self.reading), "calibrator": asdict(self.calibrator)})

    @classmethod
    def from_json(cls, text: str) -> "Learnt":
        saved: dict[str, Any] = json.loads(text)
        idfs = Idf(**saved["word_idf"]), Idf(**saved["trigram_idf"])
        reading = Reading(Tuning(**saved["tuning"]), Lexicon(**saved["lexicon"]), *idfs)
        return cls(reading, Calibrator(**saved["calibrator"]))


class Lace:
    """One pair of ontologies with its candidates, ready to be scored."""

    def __init__(self, pair: Pair, reading: Reading, encoders: Encoders, tracker: Tracker) -> None:
        self._pair, self._tracker = pair, tracker
        embeddings = encoders.embed(reading.tuning, pair.texts)
        with tracker.stage("candidates", "Finding candidates"):
            bags = reading.lexicon.bags(pair.texts)
            self._views = Views.of(bags, reading.word_idf, reading.trigram_idf, embeddings)
            self._table = Table.of(pair, self._views, *retrieve(pair, self._views, encoders.hardware.device))
        self._retrieved = len(self._table)
        self._differences = Differences(reading.lexicon, bags)
        self._evidence: Evidence | None = None

    @classmethod
    def learn(
        cls, pair: Pair, encoders: Encoders, tracker: Tracker, *, model: str, effort: str, seed: int
    ) -> tuple["Lace", Learnt]:
        with tracker.stage("corpus", "Learning from synonyms and equal labels"):
            fillers = learn_fillers(pair)
            bags = Lexicon(fillers, {}).bags(pair.texts)
            anchors = find_anchors(pair, number_keys(bags))
            withheld = withhold(anchors, seed)
            lexicon = Lexicon(fillers, learn_edits(pair, bags, withheld))
            word_idf, trigram_idf = Idf.fit(bags), Idf.fit([trigrams(bag) for bag in bags])
            corpus = build_corpus(pair, bags, word_idf.vectors(bags), anchors, withheld, seed)
        tuning = encoders.tune(model, pair.texts, bags, corpus, BUDGETS[effort], seed)
        reading = Reading(tuning, lexicon, word_idf, trigram_idf)
        lace = cls(pair, reading, encoders, tracker)
        with tracker.stage("score", "Calibrating scores"):
            calibrator = calibrate(pair, lace._views.keys, lace._table, withheld, lace._gather, seed)
        return lace, Learnt(reading, calibrator)

    def match(
        self, calibrator: Calibrator, expand: Expand, threshold: float
    ) -> tuple[list[Mapping], list[Candidate]]:
        """The mappings, and the near misses."""
        with self._tracker.stage("extend", "Extending along the hierarchies"):
            confident = [m.pair for m in self._scored(calibrator, max(threshold, NEAR_MISS))]
            extend(confident, expand, lambda pairs: self._score(pairs, calibrator), EXTENSION_THRESHOLD)
        with self._tracker.stage("select", "Selecting mappings"):
            scored = self._scored(calibrator, min(threshold, NEAR_MISS))
            return select(scored, threshold, lambda mapping: mapping.evidence["exact_preferred"] > 0)

    def _gather(self, visible: Visible | None = None) -> Evidence:
        if visible is not None:
            return gather(self._pair, self._views, self._table, self._differences, visible)
        if self._evidence is None:
            self._evidence = gather(self._pair, self._views, self._table, self._differences)
        return self._evidence

    def _score(self, pairs: list[IriPair], calibrator: Calibrator) -> Floats:
        """Score any pairs. Those that are plausible join the candidates, and compete with them."""
        source, target = self._pair.sides
        ends = np.array([(source.position.get(s, -1), target.position.get(t, -1)) for s, t in pairs]).reshape(
            -1, 2
        )
        codes = np.where(ends.min(axis=1) < 0, -1, ends[:, 0] * len(target) + ends[:, 1]).astype(np.int64)
        new = np.setdiff1d(codes[codes >= 0], self._codes())
        table = self._table_of(new)
        plausible = new[group_max(table.pair, table.similarity, len(table)) > PLAUSIBLE]
        if len(plausible):
            self._table, self._evidence = self._table.joined(self._table_of(plausible)), None
        scores = dict(zip(self._codes().tolist(), calibrator(self._gather()).tolist(), strict=True))
        return np.array([scores.get(code, 0) for code in codes.tolist()], dtype=np.float32)

    def _codes(self) -> Ints:
        return self._table.source * len(self._pair.target) + self._table.target

    def _table_of(self, codes: Ints) -> Table:
        return Table.of(self._pair, self._views, *np.divmod(codes, len(self._pair.target)))

    def _scored(self, calibrator: Calibrator, least: float) -> list[Mapping]:
        evidence = self._gather()
        scores = calibrator(evidence)
        rows = np.flatnonzero(scores >= least)
        values = (
            np.column_stack([column[rows] for column in evidence.values()]).astype(float).round(3).tolist()
        )
        scored = []
        for row, shown in zip(rows.tolist(), values, strict=True):
            subject = self._pair.source.entities[self._table.source[row]]
            other = self._pair.target.entities[self._table.target[row]]
            origin = "extension" if row >= self._retrieved else "exact" if evidence["exact"][row] else "model"
            score, named = round(float(scores[row]), 4), dict(zip(evidence, shown, strict=True))
            labels = subject.label, other.label
            scored.append(Mapping(subject.iri, other.iri, Relation.EQUIVALENT, score, origin, *labels, named))
        return scored
