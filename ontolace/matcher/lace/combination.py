"""Combines the evidence into a probability, by weights that were fitted on made-up tasks.

There are weights for pairs with an equal label and for the others, each before and after the pair model has
read them, and all that for ontologies in one language and in two. training/combination.py fitted them. A pair
of ontologies moves them as far as it has evidence.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from ontolace.core.weights import MODEL_SAME, START, Weights, weights_name
from ontolace.matcher.arrays import Doubles, Floats
from ontolace.matcher.lace.evidence import Evidence

FITTED = Path(__file__).with_name("combination.json")
ONE_LANGUAGE, TWO_LANGUAGES = "one language", "two languages"

# What each set of weights is for. A sign says which way a piece of evidence may count.
_AROUND = "+profile +context +parents +children -children_apart +definition +linked -bridged_elsewhere"
EQUAL = f"+exact_preferred +identical {_AROUND}"
OTHER = (
    "+embedding +words +trigrams +best_lead +free_lead -taken +wording +witnessed -opposites "
    f"+subject_word +hint +initials +bridge {_AROUND}"
)
EQUAL_MODEL = f"+{MODEL_SAME} ±model_against +model_against_alike +model_against_preferred"
# On words that it has never met, the model can be sure of nonsense. So its approval counts only as far as the
# labels are alike. And its objections must count, though these tasks have synonyms that no model could know.
MODEL = "+model_alike -model_rival +model_against +model_against_alike +model_against_preferred"
_BOUNDS = {"+": (0, None), "-": (None, 0), "±": (None, None)}


@dataclass(frozen=True)
class Combination:
    """``weights`` has a set for each ``weights_name``."""

    weights: dict[str, Weights]

    @classmethod
    def shipped(cls, share_a_language: bool) -> Self:
        return cls(json.loads(FITTED.read_bytes())[ONE_LANGUAGE if share_a_language else TWO_LANGUAGES])

    def odds(self, evidence: Evidence, is_reranked: bool = False) -> Floats:
        """Give each pair's log-odds of meaning the same."""
        equal, other = (
            weighed(evidence, self.weights[weights_name(is_equal, is_reranked)]) for is_equal in (True, False)
        )
        return np.where(evidence["exact"] > 0, equal, other)


def bounds_in(signed: str) -> dict[str, tuple[float | None, float | None]]:
    """Give the least and the greatest weight of ``START``, and of each name in a text such as ``OTHER``."""
    return {name[1:]: _BOUNDS[name[0]] for name in (f"±{START}", *signed.split())}


def weighed(evidence: Evidence, weights: Weights) -> Floats:
    total = np.full(len(evidence["exact"]), weights.get(START, 0), np.float32)
    # In a fixed order, since a sum of floats depends on it.
    for name in sorted(weights.keys() & evidence.keys()):
        total += np.float32(weights[name]) * evidence[name]
    return total


def as_matrix(evidence: Evidence, names: Sequence[str]) -> Doubles:
    """Make a column for each name. Evidence that is absent is 0, and ``START`` is 1."""
    absent = np.zeros(len(evidence["exact"]))
    return np.column_stack([evidence.get(name, absent + (name == START)) for name in names]).astype(float)
