"""Corrects the scores of all pairs by a model of those that have an answer."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse
from scipy.special import expit

from ontolace.core.mapping import Mapping
from ontolace.matcher.arrays import log_odds
from ontolace.matcher.regression import fit_weights, logistic
from ontolace.matcher.words import words

# How far answers may move the weight of standardised evidence, of a differing word, and of a constant.
EVIDENCE_SPREAD, WORD_SPREAD, BIAS_SPREAD = 0.12, 1.4, 0.12


def refit(mappings: Sequence[Mapping], answers: Sequence[bool | None]) -> list[Mapping]:
    """Correct the first scores by a logistic model of the answered pairs' evidence and words."""
    first = [m.weight if m.first_score is None else m.first_score for m in mappings]
    answered = np.array([answer is not None for answer in answers], dtype=bool)
    if not answered.any():
        return [m if m.first_score is None else replace(m, score=m.first_score) for m in mappings]
    names = sorted({name for m in mappings for name in m.evidence})
    odds, right = log_odds(first), np.array([answer is True for answer in answers])[answered]
    values = np.column_stack([np.array([[m.evidence.get(n, 0) for n in names] for m in mappings]), odds])
    # Scaled by all pairs, and kept within the answered ones' range: answers say nothing beyond it.
    values = values.clip(values[answered].min(axis=0), values[answered].max(axis=0))
    values = (values - values[answered].mean(axis=0)) / np.maximum(values.std(axis=0), 0.05)
    dense = np.column_stack([values * EVIDENCE_SPREAD, np.full(len(values), BIAS_SPREAD)])
    # Words that no answer is about are left out.
    wording = differences(mappings)[0]
    wording = wording[:, np.flatnonzero(wording[answered].sum(axis=0))]
    features = sparse.hstack([dense, wording * WORD_SPREAD], format="csr")
    weights = fit_weights(features[answered], logistic(right), offset=odds[answered], robust=True)
    scores = expit(odds + features @ weights).round(4).tolist()
    return [
        m if m.score is None else replace(m, score=score, first_score=float(old))
        for m, score, old in zip(mappings, scores, first, strict=True)
    ]


def differing_words(mapping: Mapping) -> list[str]:
    """List the words that only one label has, with a minus if that is the subject's and else with a plus."""
    one, other = (set(words(label.lower())) for label in (mapping.subject_label, mapping.object_label))
    return [f"{'-' if word in one else '+'}{word}" for word in sorted(one ^ other)]


def differences(mappings: Sequence[Mapping]) -> tuple[sparse.csr_array, list[str]]:
    """Make a matrix of pairs by differing words, and name its columns."""
    columns: dict[str, int] = {}
    cells = [
        (row, columns.setdefault(word, len(columns)))
        for row, m in enumerate(mappings)
        for word in differing_words(m)
    ]
    places = np.array(cells, dtype=np.int64).reshape(-1, 2).T
    matrix = sparse.csr_array((np.ones(len(cells)), tuple(places)), shape=(len(mappings), len(columns)))
    return matrix, list(columns)
