"""The reasons why two classes that look alike may not be the same."""

from collections.abc import Mapping
from enum import StrEnum

from ontolace.core.migrations import RETIRED_DOUBTS

#: In the evidence of a pair that is proposed with another relation: its score as an equivalence.
EQUIVALENT = "as_equivalence"
#: In a pair's evidence: what rivals with an equal label add to its log-odds.
RIVALS = "rivals"
#: In a pair's evidence: what a curated set's answers on like wordings add to its log-odds.
CURATED_SET = "curated_set"
#: In a pair's evidence: 1 if a reviewer's rule for its wording has mapped it, and -1 if one has unmapped it.
BY_RULE = "by_rule"
#: In a pair's evidence: what a machine's verdict adds to its log-odds.
JUDGED = "judged"


class Doubt(StrEnum):
    """A doubt stands in a pair's evidence under its name, with the value 1."""

    SIGN = "other_sign"
    NUMBER = "other_number"
    UNIT = "other_unit"
    SYMBOL = "other_symbol"
    ACCENT = "other_accent"
    HEAD = "other_head"
    ADDED = "added_word"
    MEANING = "other_meaning"
    SCOPE = "scoped_synonym"
    PARENTS = "unrelated_parents"
    RIVALS = "equal_rivals"
    REPAIRED = "weakened"


#: With one of these, neither class is a kind of the other.
EXCLUSIVE = frozenset((Doubt.NUMBER, Doubt.UNIT, Doubt.HEAD))
_TEXTS = {
    Doubt.SIGN: "The labels differ in a sign",
    Doubt.NUMBER: "The labels differ in a number, or in what it counts",
    Doubt.UNIT: "The labels have different words after the same number",
    Doubt.SYMBOL: "The labels differ in a short symbol, or in its case",
    Doubt.ACCENT: "The labels differ in an accent, and both ontologies write accents",
    Doubt.HEAD: "The labels seem to name related things of different kinds",
    Doubt.ADDED: "One class seems narrower than the other",
    Doubt.MEANING: "The words in which the labels differ do not seem to mean the same",
    Doubt.SCOPE: "One class has the other's name only as a broad or narrow synonym",
    Doubt.PARENTS: "They share a name, but their parents or definitions point to different things",
    Doubt.RIVALS: "Other classes have the name that they share",
    Doubt.REPAIRED: "Repair removed the equivalence, and found no conflict with this weaker relation",
}


def doubts_in(evidence: Mapping[str, float]) -> list[str]:
    """Put the doubts in a pair's evidence into sentences."""
    return [text for doubt, text in (*_TEXTS.items(), *RETIRED_DOUBTS.items()) if evidence.get(doubt)]
