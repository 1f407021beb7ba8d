"""Reads each likely pair again, and asks whether its classes are the same, one narrower, or different.

The first score measures likeness, in which a decisive difference is one weight among many. Here a
difference gives the chance that the two are the same *although* they are alike.
"""

from dataclasses import dataclass, replace

import numpy as np

from ontolace.matcher.arrays import Floats, Ints, group_max, rank_in_group
from ontolace.matcher.lace.candidates import spelt_out
from ontolace.matcher.lace.comparison import Comparison
from ontolace.matcher.lace.entailment import Entailment
from ontolace.matcher.lace.field import Field
from ontolace.matcher.lace.findings import Finding
from ontolace.matcher.lace.judge import WAYS, Judge

#: Pairs that are less alike than this are not worth the reader's time.
READ_FROM = 0.15
#: Words with no letters in common are synonyms if the reader is this sure. They then get these log-odds.
SURE, SYNONYM_ODDS = 0.975, 0.7
#: The reader looks for such synonyms among this many pairs, whose embeddings are at least this close.
MOST_SYNONYMS, LEAST_EMBEDDING = 300, 0.25
#: A class with no pair as alike as this has no likely partner.
LIKELY = 0.6


@dataclass(frozen=True)
class SecondReading:
    """Chooses the labels to compare and the questions for the reader. ``likeness`` is by row of the field."""

    judge: Judge
    likeness: Floats
    read: Entailment

    @property
    def field(self) -> Field:
        return self.judge.field

    def unspoken_for(self) -> Ints:
        """Find the pairs of classes that have no likely partner, and are each other's nearest in meaning.

        Calibration rightly distrusts such pairs, where it has had exercises. Elsewhere, they hold the
        everyday synonyms, such as trip and excursion.
        """
        table, embedding = self.field.table, self.field.evidence["embedding"]
        if self.judge.is_calibrated or not self.field.pair.languages.shared:
            return np.zeros(0, dtype=np.int64)
        ends = zip((table.source, table.target), self.field.pair.sides, strict=True)
        best = np.maximum(*(group_max(classes, self.likeness, len(side))[classes] for classes, side in ends))
        free = (best < LIKELY) | (best == self.likeness)
        spelt = free & np.isin(
            self.field.codes, spelt_out(self.field.pair, self.field.views) @ [len(self.field.pair.target), 1]
        )
        rows = np.flatnonzero(free & (embedding > LEAST_EMBEDDING))
        ranks = sum(rank_in_group(classes[rows], embedding[rows]) for classes in (table.source, table.target))
        rows = rows[(ranks == 0) & (self.likeness[rows] < LIKELY)]
        return np.union1d(
            rows[np.argsort(-embedding[rows], kind="stable")[:MOST_SYNONYMS]], np.flatnonzero(spelt)
        )

    def coded(self) -> Ints:
        """Find the pairs of unmatched classes that an xref joins, unless the anchors speak against it."""
        evidence = self.field.evidence
        return np.flatnonzero((evidence.get("via xrefs", 0) >= 0.5) & (evidence["taken"] == 0))

    def __call__(self, rows: Ints) -> list[Finding]:
        """Give a finding for each of some rows of the field's table."""
        lonely, coded = set(self.unspoken_for().tolist()), set(self.coded().tolist())
        compared = {
            row: self._telling(row, closest)
            for row, closest in zip(rows.tolist(), self._closest(rows), strict=True)
        }
        open_pairs = {
            row: labels
            for row, labels in compared.items()
            if (self.likeness[row] >= READ_FROM or row in lonely or row in coded)
            and not (labels.is_settled or labels.contrast)
            and self.read.speaks(labels.language)
        }
        answers = self._answers(open_pairs) if open_pairs and self.read else {}
        found = []
        for row, labels in compared.items():
            own = answers.get(row, {})
            finding = replace(self.judge.finding(row, labels, own), answers=own)
            is_synonym = row in lonely and (own.get("same_words", 0) >= SURE or labels.is_acronym)
            # A shared code is too little until its vocabulary has earned trust, and so is the reader's guess.
            is_synonym |= row in coded and not finding.doubt and min(own.get(way, 0) for way in WAYS) > 0.5
            found.append(replace(finding, least=SYNONYM_ODDS) if is_synonym else finding)
        return found

    def _telling(self, row: int, closest: Comparison) -> Comparison:
        """Go by the preferred labels where they show a difference that two synonyms hide."""
        fillers = self.field.differences.lexicon.fillers
        if fillers and closest.is_settled and self.field.has("exact", row) and self._reads_fillers(closest):
            # An oak tree is an oak, but a shoe tree is no shoe.
            return closest.with_fillers(fillers)
        if closest.is_preferred or closest.contrast or self.field.has("exact_preferred", row):
            return closest
        (source, target), (one, other) = self.field.pair.sides, closest.classes
        preferred = self._compare(int(source.first[one]), int(target.first[other]))
        if preferred.contrast and sum(map(len, preferred.extra)) <= 2:
            return preferred
        if preferred.longer is None or not self.field.has("exact", row):
            return closest
        divides = any(map(self.field.differences.lexicon.divides, preferred.extra[preferred.longer]))
        return preferred if divides or preferred.adds_head or self.judge.has_fellows(preferred) else closest

    def _reads_fillers(self, labels: Comparison) -> bool:
        return not self.judge.is_calibrated and bool(self.read) and self.read.speaks(labels.language)

    def _closest(self, rows: Ints) -> list[Comparison]:
        """Compare the two most similar labels of each pair."""
        table, pair = self.field.table, self.field.pair
        own = np.flatnonzero(np.isin(table.pair, rows))
        trust = table.trust[own] * pair.comparable(table.left[own], table.right[own])
        preferred = pair.source.is_preferred[table.left[own]] & pair.target.is_preferred[table.right[own]]
        alike = (
            table.similarity(pair)[own] + 1 + (table.equal[own] & (trust == 1)) * (1 + preferred)
        ) * trust
        best = own[rank_in_group(table.pair[own], alike) == 0]
        mentions = np.column_stack([table.left[best], table.right[best]]).tolist()
        by_row = dict(zip(table.pair[best].tolist(), mentions, strict=True))
        return [self._compare(*by_row[row]) for row in rows.tolist()]

    def _compare(self, left: int, right: int) -> Comparison:
        return Comparison.of(self.field.pair, self.field.views.bags, self.field.differences, left, right)

    def _answers(self, pairs: dict[int, Comparison]) -> dict[int, dict[str, float]]:
        """Ask the reader. That a longer label implies the shorter one goes without asking."""
        answers: dict[int, dict[str, float]] = {row: {} for row in pairs}
        asked = [(row, s) for row, labels in pairs.items() for s in (0, 1) if labels.longer != s]
        found = self.read([(pairs[row].texts[s], pairs[row].texts[1 - s]) for row, s in asked])
        for (row, s), (implies, denies) in zip(asked, found.astype(float).round(3).tolist(), strict=True):
            answers[row][WAYS[s]] = implies
            answers[row]["denies"] = min(denies, answers[row].get("denies", 1))
        if not self.judge.is_calibrated:
            # Shared words lull the reader: it takes gross profit for net profit, but not gross for net.
            agreed = {row: min(own.get("implies", 0), own.get("implied", 0)) for row, own in answers.items()}
            rows = [row for row in agreed if agreed[row] > 0.5]
            for row in rows:
                answers[row]["same_words"] = 0.0
            rows = [row for row in rows if self.read.understands(*pairs[row].unshared_texts)]
            alone = self.read.mutual([pairs[row].unshared_texts for row in rows])
            for row, chance in zip(rows, alone.tolist(), strict=True):
                answers[row]["same_words"] = round(min(chance, agreed[row]), 3)
        return answers
