"""The reasons why two classes that look alike may not be the same."""

from collections.abc import Mapping
from enum import StrEnum

#: In the evidence of a pair that is offered with another relation: its score as an equivalence.
EQUIVALENT = "as_equivalence"
#: In a pair's evidence: what the second reading, and what equal-labelled rivals, add to its log-odds.
SECOND_READING = "second_reading"
CORRECTIONS = SECOND_READING, "rivals"
#: In a pair's evidence: what a curated set's answers on like wordings add to its log-odds.
LESSONS = "curated_set"
#: In a pair's evidence: 1 if a reviewer's rule for its wording has mapped it, and -1 if one has unmapped it.
BY_RULE = "by_rule"
#: In a pair's evidence: what a machine's verdict adds to its log-odds.
JUDGED = "judged"
#: In the evidence of a pair that verdicts have changed: its score without them, and 1 if it was then mapped.
UNJUDGED_SCORE, UNJUDGED_MAPPED = "unjudged_score", "unjudged_mapped"


class Doubt(StrEnum):
    """A doubt stands in a pair's evidence under its name, with the value 1."""

    SIGN = "other_sign"
    NUMBER = "other_number"
    UNIT = "other_unit"
    SYMBOL = "other_symbol"
    DIRECTION = "other_direction"
    NEGATION = "negated"
    OPPOSITE = "opposite_word"
    HEAD = "other_head"
    ADDED = "added_word"
    MEANING = "other_meaning"
    SCOPE = "scoped_synonym"
    PARENTS = "unrelated_parents"
    DEFINITIONS = "unlike_definitions"
    RIVALS = "equal_rivals"
    REPAIRED = "weakened"


#: With one of these, neither class is a kind of the other.
EXCLUSIVE = frozenset((Doubt.NUMBER, Doubt.UNIT, Doubt.DIRECTION, Doubt.NEGATION, Doubt.OPPOSITE, Doubt.HEAD))
_TEXTS = {
    Doubt.SIGN: "The labels differ in a sign",
    Doubt.NUMBER: "The labels differ in a number, or in what it counts",
    Doubt.UNIT: "The labels have different words after the same number",
    Doubt.SYMBOL: "The labels differ in a short symbol, or in its case",
    Doubt.DIRECTION: "The labels name the same things in opposite roles",
    Doubt.NEGATION: "One label denies what the other says",
    Doubt.OPPOSITE: "The labels have words that exclude each other",
    Doubt.HEAD: "The labels have different main words, and so seem to name different kinds of thing",
    Doubt.ADDED: "One label says more than the other",
    Doubt.MEANING: "The words in which the labels differ may not mean the same",
    Doubt.SCOPE: "One class has the other's name only as a broad or narrow synonym",
    Doubt.PARENTS: "The labels are equal, but the parents seem unrelated",
    Doubt.DEFINITIONS: "The labels are equal, but the definitions have little in common",
    Doubt.RIVALS: "Other classes have the same label",
    Doubt.REPAIRED: "Repair removed the equivalence, and found no conflict with this weaker relation",
}


def doubts_in(evidence: Mapping[str, float]) -> list[str]:
    """Put the doubts in a pair's evidence into sentences."""
    return [text for doubt, text in _TEXTS.items() if evidence.get(doubt)]
