"""Turns evidence into a probability, without a reference alignment.

Anchors that no other stage has learnt from are made into exercises. Hiding the label that an anchor's
classes share leaves a hard pair that is known to match; hiding one of the classes leaves the other with
no match. A logistic model learns to tell the two apart. How many of the real doubtful pairs match is
then estimated by expectation-maximisation (Saerens, Latinne and Decaestecker's prior adjustment).
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit, logit

from ontolace.matcher.arrays import Flags, Floats, Ints
from ontolace.matcher.class_arrays import Pair
from ontolace.matcher.lace.evidence import Evidence, Visible, contenders
from ontolace.matcher.lace.field import Field
from ontolace.matcher.lace.label_pairs import Table

Doubles = NDArray[np.float64]

#: Where fitting starts, and so where it stays when there are few exercises.
PRIOR = {
    "embedding": 4.0,
    "words": 0.5,
    "trigrams": 0.5,
    "profile": 1.5,
    "context": 1.5,
    "best_lead": 3.0,
    "free_lead": 8.0,
    "parents": 2.0,
    "children": 2.0,
    "children_apart": -2.0,
    "wording": 3.5,
    "opposites": -2.5,
    "definition": 2.0,
}
PRIOR_INTERCEPT = -9.0
PRIOR_STRENGTH = 1.0
# The share of doubtful pairs that match, as if this many had been seen.
PRIOR_SHARE, PRIOR_PAIRS = 0.3, 100
INEXACT_PER_EXACT, PRIOR_EXACT = 0.3, 5
# No exercise has an exact match, or a class that has one elsewhere, so those are not fitted.
# A bridge is weighed by its own agreement with the anchors.
FIXED = {"exact": 2.5, "exact_preferred": 1.5, "hint": 1.5, "taken": -4.0}
FIXED |= {"bridge": 12.0, "bridged_elsewhere": -2.0}

WITHHELD_SHARE, MAX_WITHHELD = 1 / 3, 1000
ROUNDS = 4
POSITIVE_SHARE = 0.7


@dataclass(frozen=True)
class Calibrator:
    weights: dict[str, float]
    intercept: float
    #: How many pairs that match it has learnt from.
    exercises: int

    def __call__(self, evidence: Evidence) -> Floats:
        return np.asarray(expit(self.odds(evidence)), dtype=np.float32)

    def odds(self, evidence: Evidence) -> Floats:
        """The logarithm of the odds."""
        total = sum(weight * evidence[name] for name, weight in self.weights.items() if name in evidence)
        return np.asarray(total + self.intercept, dtype=np.float32)


def withhold(anchors: Ints, seed: int) -> Ints:
    count = min(MAX_WITHHELD, int(WITHHELD_SHARE * len(anchors)))
    return anchors[np.random.default_rng(seed).permutation(len(anchors))[:count]]


def calibrate(field: Field, withheld: Ints, seed: int) -> Calibrator:
    pair, generator = field.pair, np.random.default_rng(seed)
    examples, answers = [], []
    for _ in range(ROUNDS):
        visible, matches, known = _exercises(pair, field.views.keys, field.table, withheld, generator)
        rows, evidence = field.exercise(visible, known)
        examples.append(_matrix(evidence))
        answers.append(matches[rows])
    # Across languages the wording says nothing, and the model has to speak for it.
    prior = PRIOR if pair.languages.shared else PRIOR | {"embedding": PRIOR["embedding"] + PRIOR["wording"]}
    weights = _fit(
        np.concatenate(examples), np.concatenate(answers), np.array([*prior.values(), PRIOR_INTERCEPT])
    )
    doubtful, exact = contenders(field.evidence), field.evidence["exact"].sum() + PRIOR_EXACT
    ratios = _matrix({name: values[doubtful] for name, values in field.evidence.items()}) @ weights
    # Ontologies that have few labels in common have few matches of any kind.
    expected = INEXACT_PER_EXACT * exact / max(len(ratios), 1) if pair.languages.shared else 1
    share = _share_of_matches(ratios, min(PRIOR_SHARE, expected))
    return Calibrator(
        dict(zip(PRIOR, weights[:-1].tolist(), strict=True)) | FIXED,
        float(weights[-1] + logit(share)),
        int(np.concatenate(answers).sum()),
    )


def _exercises(
    pair: Pair, keys: Ints, table: Table, withheld: Ints, generator: np.random.Generator
) -> tuple[Visible, Flags, Flags]:
    """The mentions left visible, the table's pairs that match, and those whose answer is known."""
    visible = (np.ones(len(pair.source.text), dtype=bool), np.ones(len(pair.target.text), dtype=bool))
    partner, names = np.full(len(pair.source), -1), [side.is_name & ~side.is_hint for side in pair.sides]
    for anchor in withheld.tolist():
        mentions = [
            np.arange(s.first[c], s.first[c] + s.count[c]) for s, c in zip(pair.sides, anchor, strict=True)
        ]
        own = [keys[side.text[rows]] for side, rows in zip(pair.sides, mentions, strict=True)]
        shared = [np.isin(own[s], own[1 - s]) for s in (0, 1)]
        with_other_names = [s for s in (0, 1) if (names[s][mentions[s]] & ~shared[s]).any()]
        if with_other_names and generator.random() < POSITIVE_SHARE:
            s = generator.choice(with_other_names)
            visible[s][mentions[s][shared[s]]] = False
            partner[anchor[0]] = anchor[1]
        else:
            s = generator.integers(2)
            visible[s][mentions[s]] = False
    known = np.isin(table.source, withheld[:, 0]) | np.isin(table.target, withheld[:, 1])
    return visible, partner[table.source] == table.target, known


def _matrix(evidence: Evidence) -> Doubles:
    absent = np.zeros(len(evidence["exact"]))
    return np.column_stack([*(evidence.get(name, absent) for name in PRIOR), absent + 1])


def _fit(examples: Doubles, answers: Flags, prior: Doubles) -> Doubles:
    """Weights whose sum is a log likelihood ratio: the exercises' own share of matches is taken out."""
    if answers.all() or not answers.any():
        return prior
    offset = logit(answers.mean())

    def loss(weights: Doubles) -> tuple[float, Doubles]:
        odds, drift = examples @ weights + offset, weights - prior
        value = np.logaddexp(0, odds).sum() - odds[answers].sum() + PRIOR_STRENGTH * (drift @ drift) / 2
        return value, examples.T @ (expit(odds) - answers) + PRIOR_STRENGTH * drift

    return np.asarray(minimize(loss, prior, jac=True, method="BFGS").x)


def _share_of_matches(ratios: Doubles, prior: float) -> float:
    share = prior
    for _ in range(100):
        share = (expit(ratios + logit(share)).sum() + prior * PRIOR_PAIRS) / (len(ratios) + PRIOR_PAIRS)
    return share
