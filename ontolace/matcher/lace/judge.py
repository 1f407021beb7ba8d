"""Decides what the difference between two labels means for their classes."""

from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from itertools import permutations

import numpy as np

from ontolace.matcher.lace import findings
from ontolace.matcher.lace.comparison import Comparison
from ontolace.matcher.lace.field import Field
from ontolace.matcher.lace.findings import Finding
from ontolace.matcher.lace.words import words
from ontolace.model.doubt import Doubt
from ontolace.model.mapping import Relation
from ontolace.model.ontology import LabelKind

#: With this many anchors the two ontologies count as half overlapping, and with this many exercises
#: calibration counts as half done.
HALF_OVERLAP, HALF_CALIBRATED = 100, 50
#: What the reader's agreement adds to the log-odds, where calibration had nothing to learn from.
BOOST = 1.5
#: The log-odds that two classes are alike, if one calls the other's name a broad or narrow synonym.
STATED_ODDS = 2.0
#: A filler or a synonym has a witness already, which the reader overrules only below this chance.
OVERRULED = 0.2
#: Parents whose labels are less alike than this, and which are not matched, are unrelated.
RELATED_CONTEXT = 0.4
#: Levels for the share of words that two definitions have in common.
LIKE_DEFINITIONS, SAME_DEFINITION = 0.5, 0.95
#: The reader's answers to "the source's label implies the target's", and to the reverse.
WAYS = "implies", "implied"
#: By the side that has the more specific class.
_TOWARDS = Relation.NARROWER, Relation.BROADER


@dataclass(frozen=True)
class Judge:
    """Judges a field's rows. ``anchors`` and ``exercises`` count what the run had to learn from."""

    field: Field
    anchors: int
    exercises: int

    @property
    def overlap(self) -> float:
        return self.anchors / (self.anchors + HALF_OVERLAP)

    @property
    def is_calibrated(self) -> bool:
        return self.exercises > HALF_CALIBRATED

    def finding(self, row: int, labels: Comparison, answers: dict[str, float]) -> Finding:
        """A trusted bridge settles any doubt, but no decisive difference."""
        if not self.field.pair.languages.shared:
            return Finding(findings.VOUCHED)
        found = self._of_labels(row, labels, answers)
        # The reader finds a contradiction between any two words that it does not know as synonyms. That
        # tells only where the rest is the same, as in acute and chronic pancreatitis.
        is_denied = found.chance is findings.CONTRADICTION and not set(labels.bags[0]).isdisjoint(
            labels.bags[1]
        )
        is_decisive = labels.contrast or is_denied
        return Finding(findings.VOUCHED) if self.field.has("bridge", row, 0.5) and not is_decisive else found

    def _of_labels(self, row: int, labels: Comparison, answers: dict[str, float]) -> Finding:
        is_exact = self.field.has("exact", row)
        if labels.contrast:
            return Finding(findings.CONTRAST_BESIDE if is_exact else findings.CONTRAST, labels.contrast)
        if is_exact and (labels.is_settled or max(answers.get(way, 0) for way in WAYS) > OVERRULED):
            return self._of_equal_labels(row, labels)
        if is_exact:
            return replace(self._of_addition(labels), chance=findings.ADDITION_BESIDE)
        if scoped := self._scoped(row):
            return Finding(findings.CONTRAST, Doubt.SCOPE, scoped, least=STATED_ODDS)
        if self.field.has("definition", row, SAME_DEFINITION):
            return Finding(findings.PARAPHRASE)
        found = self._of_other_labels(labels, answers)
        if found.doubt is None and not (labels.is_preferred or labels.bags[0] == labels.bags[1]):
            return replace(found, chance=findings.PARAPHRASED_SYNONYM)
        return found

    def _of_equal_labels(self, row: int, labels: Comparison) -> Finding:
        if labels.is_reordered:
            return Finding(findings.REORDERED, Doubt.HEAD, Relation.RELATED)
        parents, children = self.field.has("parents", row, 0.1), self.field.has("children", row, 0.1)
        if (parents and children) or self.field.has("definition", row, LIKE_DEFINITIONS):
            return Finding(findings.VOUCHED)
        around = zip(self.field.differences.surroundings, labels.classes, strict=True)
        ones, others = (own.above(place) for own, place in around)
        related = parents or children or ones & others or self.field.has("context", row, RELATED_CONTEXT)
        if ones and others and not related:
            return Finding(findings.UNRELATED, Doubt.PARENTS)
        ends = zip(self.field.pair.sides, labels.classes, strict=True)
        one, other = (_content(side.entities[place].definition) for side, place in ends)
        if one and other and not (parents or children or (one & other) - set(labels.bags[0])):
            return Finding(findings.UNRELATED, Doubt.DEFINITIONS)
        return Finding(findings.EQUAL_ALONE)

    def _of_other_labels(self, labels: Comparison, answers: dict[str, float]) -> Finding:
        if labels.is_settled:
            return Finding(findings.PARAPHRASE)
        ways = [answers.get(way, labels.longer == s) > 0.5 for s, way in enumerate(WAYS)]
        if all(ways) and answers.get("same_words", not labels.adds_head) > 0.5:
            return Finding(findings.PARAPHRASE, boost=self._boost)
        if all(ways):
            chance = findings.LOOSE_PARAPHRASE if labels.longer is None else findings.IDLE_HEAD
            return Finding(chance, Doubt.MEANING, Relation.CLOSE, boost=self._boost * self.overlap)
        if labels.longer is not None:
            return self._of_addition(labels)
        if not answers:
            is_spelling = (
                SequenceMatcher(None, " ".join(labels.extra[0]), " ".join(labels.extra[1])).ratio() >= 0.8
            )
            return Finding(findings.UNREAD_SPELLING if is_spelling else findings.UNREAD_WORDS)
        if answers["denies"] > 0.5:
            return Finding(findings.CONTRADICTION, Doubt.MEANING)
        side = int(ways[1])
        says_more = any(ways) and len(labels.extra[side]) > len(labels.extra[1 - side])
        return Finding(findings.OTHER_WORDS, Doubt.MEANING, _TOWARDS[side] if says_more else Relation.CLOSE)

    def _of_addition(self, labels: Comparison) -> Finding:
        """Judge the words that one side's label has beyond the other's."""
        side = labels.longer or 0
        own, other = (self.field.differences.surroundings[s] for s in (side, 1 - side))
        if labels.adds_head:
            return Finding(findings.OTHER_HEAD, Doubt.HEAD, Relation.RELATED)
        if self.has_fellows(labels):
            return Finding(findings.ONE_OF_SEVERAL, Doubt.ADDED, _TOWARDS[side])
        # In two ontologies of conferences, a conference banquet is a banquet, and a paper author an author.
        if all(
            other.has_class(word)
            and (own.is_subject(word) or other.is_linked(labels.classes[1 - side], word))
            for word in labels.extra[side]
        ):
            return Finding(findings.ADDED_SUBJECT, Doubt.ADDED, _TOWARDS[side], boost=self._boost)
        return Finding(findings.ADDED_WORD, Doubt.ADDED, _TOWARDS[side])

    def has_fellows(self, labels: Comparison) -> bool:
        """Say whether the longer label's ontology adds other words to the shorter label too."""
        side = labels.longer or 0
        return self.field.differences.surroundings[side].has_kinds_of(
            labels.bags[1 - side], labels.classes[side]
        )

    def _scoped(self, row: int) -> Relation | None:
        """Find the relation that one class states by having the other's name as a broad or narrow synonym."""
        table, (source, target) = self.field.table, self.field.pair.sides
        own = range(*np.searchsorted(table.pair, [row, row + 1])) if self.field.has("hint", row) else ()
        for left, right in ((table.left[at], table.right[at]) for at in own if table.equal[at]):
            for side, (kind, other) in enumerate(permutations((source.kinds[left], target.kinds[right]))):
                if kind in (LabelKind.BROAD, LabelKind.NARROW) and other.is_name:
                    return _TOWARDS[side ^ (kind is LabelKind.NARROW)]
        return None

    @property
    def _boost(self) -> float:
        return BOOST * HALF_CALIBRATED / (HALF_CALIBRATED + self.exercises)


def _content(definition: str) -> set[str]:
    """Collect the words of a definition, without the short ones, which are mostly grammar."""
    return {word for word in words(definition.lower()) if len(word) > 3} - {"that", "which", "with", "from"}
