"""Learns from a curated set which differences in wording its curators put up with, and which they do not.

A set is no fair sample of the candidates: it may hold nearly only mappings, or nearly only rejections. So
how often it says yes is fitted, and then left out. Only what a word adds to that carries over.
"""

from collections.abc import Mapping as Dictionary
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse
from scipy.special import expit

from ontolace.core.doubt import CURATED_SET, EQUIVALENT
from ontolace.core.mapping import Candidate
from ontolace.matcher.arrays import log_odds
from ontolace.matcher.regression import fit_weights, logistic
from ontolace.review.feedback.decisions import relearn
from ontolace.review.feedback.refit import differences, differing_words

#: A score counts this much in the fit. It is too high for the pairs that the method was trained on.
TRUST = 0.5
#: A word whose weight in the log-odds is less than this is not kept.
SLIGHT = 0.05


def word_weights_from(
    pairs: Sequence[Candidate], answers: Dictionary[tuple[str, str], bool]
) -> dict[str, float]:
    """Weigh each word that only one label has, from the pairs of which a set says whether they are
    the same.
    """
    mappings = [c.mapping.as_equivalence() for c in pairs if c.mapping.pair in answers]
    right = np.array([answers[mapping.pair] for mapping in mappings], dtype=bool)
    if right.all() or not right.any():
        return {}
    (examples, names), start = differences(mappings), TRUST * log_odds([m.weight for m in mappings])
    # The first column is for how often the set says yes, and is free to take any value.
    columns = sparse.hstack([np.ones((len(right), 1)), examples], format="csr")
    strength = np.array([0.0, *[1.0] * len(names)])
    weights = fit_weights(columns, logistic(right), strength=strength, offset=start)[1:].tolist()
    return {
        name: round(weight, 2) for name, weight in zip(names, weights, strict=True) if abs(weight) >= SLIGHT
    }


def with_word_weights(
    pairs: Sequence[Candidate], word_weights: dict[str, float], threshold: float
) -> list[Candidate]:
    """Correct the scores of reviewed pairs, and select anew, so that a rejected pair frees its classes."""

    def corrected(candidate: Candidate) -> Candidate:
        mapping = candidate.mapping
        if mapping.score is None or not (
            step := sum(word_weights.get(word, 0) for word in differing_words(mapping))
        ):
            return candidate
        score = round(float(expit(log_odds([mapping.as_equivalence().weight])[0] + step)), 4)
        evidence = mapping.evidence | {CURATED_SET: round(step, 3)}
        if EQUIVALENT in evidence:
            return replace(candidate, mapping=replace(mapping, evidence=evidence | {EQUIVALENT: score}))
        return replace(candidate, mapping=replace(mapping, score=score, evidence=evidence))

    return relearn(list(map(corrected, pairs)), threshold, teaches=lambda _: False)
