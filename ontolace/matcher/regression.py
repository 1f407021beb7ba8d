"""Fits the weights of a linear model that starts from prior ones. Every weight in Ontolace is fitted here.

scikit-learn's logistic regression has neither an offset nor a prior other than zero, and both are the point:
a few examples should only correct the scores that there are.
"""

from collections.abc import Callable, Sequence

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit

from ontolace.matcher.arrays import Doubles, Flags, Ints, group_max

#: From each example's log-odds, to the negative log-likelihood of all and its gradient.
Loss = Callable[[Doubles], tuple[float, Doubles]]


def logistic(answers: Flags, counts: Doubles | float = 1.0) -> Loss:
    """The loss for examples that are each right or wrong. One ``counts`` so many times."""

    def loss(odds: Doubles) -> tuple[float, Doubles]:
        return (counts * (np.logaddexp(0, odds) - odds * answers)).sum(), counts * (expit(odds) - answers)

    return loss


def conditional_logit(groups: Ints, answers: Flags) -> Loss:
    """The loss for examples that compete within ``groups``, each of which has at least one right answer."""

    def loss(odds: Doubles) -> tuple[float, Doubles]:
        shares = softmax(groups, odds)
        right = np.bincount(groups, shares * answers)[groups] + 1e-12
        return -(shares * np.log(right)).sum(), shares - shares * answers / right

    return loss


def fit_weights(
    examples: Doubles | sparse.csr_array,
    loss: Loss,
    prior: Doubles | float = 0.0,
    strength: Doubles | float = 1.0,
    *,
    offset: Doubles | float = 0.0,
    robust: bool = False,
    bounds: Sequence[tuple[float | None, float | None]] | None = None,
) -> Doubles:
    """Find the weights with the least loss.

    Args:
        examples: A row for each example, and a column for each weight.
        loss: From ``logistic`` or ``conditional_logit``.
        prior: Where each weight stays unless the examples move it.
        strength: How strongly each weight is drawn to its prior.
        offset: Is added to each example's log-odds.
        robust: Makes the pull grow only linearly beyond 1, so that examples can move a weight far.
        bounds: The least and the greatest value of each weight.
    """
    start = np.zeros(examples.shape[1]) + prior

    def objective(weights: Doubles) -> tuple[float, Doubles]:
        (value, gradient), drift = loss(examples @ weights + offset), weights - start
        bends = np.hypot(1, drift)
        cost, pull = (bends - 1, drift / bends) if robust else (drift**2 / 2, drift)
        return value + (strength * cost).sum(), examples.T @ gradient + strength * pull

    # With its default tolerance, the search can end at one small step, long before rare evidence is fitted.
    options = {"ftol": 1e-14, "maxcor": 40}
    return np.asarray(
        minimize(objective, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options).x
    )


def softmax(groups: Ints, odds: np.ndarray) -> np.ndarray:
    """Turn log-odds into shares that add up to 1 in each group."""
    shifted = odds - odds.min()
    powers = np.exp(shifted - group_max(groups, shifted, groups.max() + 1)[groups])
    return np.asarray(powers / np.bincount(groups, powers)[groups])
