"""Adjusts the shipped weights to one pair of ontologies, without a reference alignment.

Anchors that nothing has learnt from give pairs with known answers. Hiding the label that an anchor's classes
share leaves a hard pair that matches, and hiding one of its classes leaves the other with no match. With
few such examples the weights stay where they are, and with none they are the shipped ones.

Two ontologies may also have little in common. That shows where the pair model doubts most of the classes that
are each other's best, and then every pair without an equal label starts lower.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit

from ontolace.core.weights import MODEL_SAME, START, Weights, weights_name
from ontolace.matcher.arrays import Flags, Ints
from ontolace.matcher.lace.candidate_set import CandidateSet
from ontolace.matcher.lace.combination import MODEL, OTHER, Combination, as_matrix, bounds_in, weighed
from ontolace.matcher.lace.evidence import Evidence, Visible, are_best, contenders
from ontolace.matcher.lace.reranking import Reranker, with_answers
from ontolace.matcher.lace.scores import Scorer
from ontolace.matcher.regression import fit_weights, logistic

ROUNDS = 4
POSITIVE_SHARE = 0.7
#: How strongly a weight is drawn to the shipped one. The examples are no look-alikes, and so would teach
#: less respect for the pair model than it deserves.
STRENGTH, MODEL_STRENGTH = 1.0, 20.0
#: The shipped weights' share of matches among the doubtful pairs counts as if this many pairs had shown it.
PRIOR_PAIRS = 100
#: With this many examples of a match, the pair's own estimate of that share counts half.
HALF_TRUSTED = 5
# Hiding a label makes no example that has any of these.
_UNSEEN = frozenset(("taken", "veto", "hint", "scoped", "initials", "linked", "bridge", "bridged_elsewhere"))
#: The name of the weight of ``shortfall``.
SHORTFALL = "shortfall"
#: The pair model usually believes this share of the best pairs, which counts as if so many had shown it.
USUAL_BELIEF, USUAL_PAIRS = 0.45, 10


def adjusted(
    shipped: Combination, candidates: CandidateSet, withheld: Ints, reranker: Reranker | None, seed: int
) -> Scorer:
    """Adjust the weights for pairs without an equal label, which are those that the examples have.

    The scorer has these weights, and keeps to the pair model's budget.
    """
    made = list(_examples(candidates, withheld, reranker, seed))
    answers = np.concatenate([np.zeros(0, bool), *(matches for _, matches in made)])
    examples = (
        {name: np.concatenate([evidence[name] for evidence, _ in made]) for name in made[0][0]}
        if made
        else {}
    )
    weights, first, second = dict(shipped.weights), weights_name(False, False), weights_name(False, True)
    weights[first] = _moved(weights[first], examples, answers, candidates.evidence)
    scorer = Scorer(Combination(weights), reranker).within_budget(candidates)
    if reranker:
        chosen = scorer.to_rerank(candidates)
        real = {name: values[chosen] for name, values in candidates.evidence.items()}
        real |= scorer.reranked(candidates, chosen)[1]
        start = weights[second][START] + weights[second][SHORTFALL] * shortfall(real)
        weights[second] = _moved(weights[second] | {START: start}, examples, answers, real)
    return replace(scorer, combination=Combination(weights))


def shortfall(reranked: Evidence) -> float:
    """Say how much less than usual the pair model believes of the free pairs that are each other's best."""
    best = are_best(reranked) & (reranked["exact"] == 0)
    lack = (USUAL_BELIEF - expit(reranked[MODEL_SAME][best])).sum() / (best.sum() + USUAL_PAIRS)
    return max(float(lack), 0)


def _moved(shipped: Weights, examples: Evidence, answers: Flags, real: Evidence) -> Weights:
    """Fit weights to the examples, and their start to the share of matches among the ``real`` doubtful pairs.

    That share is found by expectation-maximisation (Saerens, Latinne and Decaestecker's prior adjustment).
    """
    if answers.all() or not answers.any() or not (doubtful := contenders(real)).any():
        return shipped
    real = {name: values[doubtful] for name, values in real.items()}
    names = [name for name in shipped if name not in (*_UNSEEN, SHORTFALL)]
    strength = [0.01 if name == START else MODEL_STRENGTH if "model" in name else STRENGTH for name in names]
    fixed = weighed(examples, {name: shipped[name] for name in shipped.keys() & _UNSEEN} | {START: 0})
    prior = np.array([shipped[name] for name in names])
    # A few odd examples must not turn evidence round, so that mapped children would speak against a pair.
    bounds = bounds_in(f"{OTHER} {MODEL}")
    fitted = fit_weights(
        as_matrix(examples, names),
        logistic(answers),
        prior,
        np.array(strength),
        offset=fixed.astype(float),
        bounds=[bounds[name] for name in names],
    )
    weights = shipped | dict(zip(names, fitted.tolist(), strict=True))
    ratios = weighed(real, weights).astype(float) - logit(answers.mean())
    share = expected = float(expit(weighed(real, shipped).astype(float)).mean().clip(1e-4, 1 - 1e-4))
    for _ in range(100):
        share = (expit(ratios + logit(share)).sum() + expected * PRIOR_PAIRS) / (len(ratios) + PRIOR_PAIRS)
    as_shipped = brentq(lambda shift: expit(ratios + shift).mean() - expected, -100, 100)
    trust = answers.sum() / (answers.sum() + HALF_TRUSTED)
    start = weights[START] - logit(answers.mean()) + trust * logit(share) + (1 - trust) * as_shipped
    return weights | {START: float(start)}


def _examples(
    candidates: CandidateSet, withheld: Ints, reranker: Reranker | None, seed: int
) -> Iterator[tuple[Evidence, Flags]]:
    """Yield the evidence of pairs that hiding has put in doubt, and whether each is a match."""
    generator = np.random.default_rng(seed)
    for _ in range(ROUNDS if len(withheld) else 0):
        visible, matches, known = _hidden(candidates, withheld, generator)
        rows, evidence = candidates.without(visible, known)
        if reranker:
            table = candidates.table(rows)
            evidence |= with_answers(evidence, table, reranker(table, visible))
        yield evidence, matches[rows]


def _hidden(
    candidates: CandidateSet, withheld: Ints, generator: np.random.Generator
) -> tuple[Visible, Flags, Flags]:
    """Give the mentions that stay visible, the pairs that match, and the pairs whose answer is known."""
    pair, keys, table = candidates.pair, candidates.vectors.keys, candidates.ends
    visible = (np.ones(len(pair.source.text), dtype=bool), np.ones(len(pair.target.text), dtype=bool))
    partner, names = np.full(len(pair.source), -1), [side.is_name & ~side.is_hint for side in pair.sides]
    for anchor in withheld.tolist():
        mentions = [
            np.arange(s.first[c], s.first[c] + s.count[c]) for s, c in zip(pair.sides, anchor, strict=True)
        ]
        label_keys = [keys[side.text[rows]] for side, rows in zip(pair.sides, mentions, strict=True)]
        shared = [np.isin(label_keys[s], label_keys[1 - s]) for s in (0, 1)]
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
