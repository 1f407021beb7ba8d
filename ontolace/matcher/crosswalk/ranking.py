"""Ranks every source code's candidates in stages, and gives each the probability that it is a link.

training/crosswalk.py fitted each stage's weights on public concordances. Known links adjust them.
"""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import expit

from ontolace.core.weights import START, Weights
from ontolace.matcher.arrays import Doubles, Flags, Floats, Ints, best_in_group, places_in
from ontolace.matcher.crosswalk.comparison import CodeComparison
from ontolace.matcher.crosswalk.votes import Votes
from ontolace.matcher.descriptions import Answer
from ontolace.matcher.lace.combination import as_matrix, weighed
from ontolace.matcher.lace.evidence import Evidence
from ontolace.matcher.regression import conditional_logit, fit_weights, logistic, softmax

FITTED = Path(__file__).with_name("weights.json")
#: The stages. In the first two, a code's candidates compete. The last scores each as a link by itself.
ALONE, VOTED, LINK, LINK_UNREAD = "alone", "voted", "link", "link without the pair model"
ROUNDS = 3
#: A code keeps so many candidates after the first stage, and the pair model reads so many of them.
KEPT, READ = 50, 5
#: The last stage scores so many candidates of a code, or as many as are asked for.
SCORED = 10
#: Below this similarity, two codes have next to nothing in common.
UNLIKE = 0.35
#: From this probability on, the pair model is sure that two titles mean different things.
SURELY = 0.9
#: Look-alikes and codes that are used anew are too rare in concordances for the weights to learn how often
#: they are wrong, which is about half the time. From this much of such evidence on, a pair has a ceiling:
#: the first if its code is the same in two editions, and else the second.
DOUBTED, CEILINGS = 0.1, (0.5, 0.35)
#: It takes about so many known codes to move a weight halfway to what they say.
PRIOR_CODES = 20

#: From sources' and targets' numbers among their classes, to each ``Answer``'s probability.
Read = Callable[[Ints, Ints], Floats]


@dataclass(frozen=True)
class Given:
    """What people have said. ``complete`` flags the sources that have no further links, or none at all."""

    links: Ints
    rejected: Ints
    complete: Flags


class Stage(NamedTuple):
    """Some pairs with their evidence. ``pairs`` are as a link would name them, at the chosen level."""

    name: str
    sources: Ints
    pairs: Ints
    evidence: Evidence

    @property
    def is_choice(self) -> bool:
        return self.name in (ALONE, VOTED)

    def examples(self, given: Given) -> tuple[Flags, Flags]:
        """Flag the rows that ``given`` settles, and those that are links."""
        is_link = np.isin(self.pairs, given.links)
        if self.is_choice:
            return np.isin(self.sources, self.sources[is_link]), is_link
        return given.complete[self.sources] | is_link | np.isin(self.pairs, given.rejected), is_link


class Ranking:
    """``level`` gives each target the row of the one that stands for it at the chosen level."""

    def __init__(self, comparison: CodeComparison, level: Ints, read: Read | None, top: int) -> None:
        self._comparison, self._level, self._read, self._top = comparison, level, read, max(top, SCORED)

    def scored(self, given: Given) -> tuple[Stage, Floats, Weights]:
        """Give the last stage, each of its pairs' probability, and the weights that led to that."""
        shipped, weights = json.loads(FITTED.read_bytes()), dict[str, Weights]()
        for stage in self.stages(weights, given):
            weights[stage.name] = _adjusted(shipped[stage.name], stage, given)
        found, scores = stage.evidence, expit(weighed(stage.evidence, weights[stage.name]))
        ceiling = np.where(found["code"] >= 1, *CEILINGS).astype(np.float32)
        is_lookalike = found.get("read_lookalike", 0) * (found["exact"] == 0) > DOUBTED
        scores = np.where(found["reused_code"] > DOUBTED, np.minimum(scores, ceiling), scores)
        return stage, np.where(is_lookalike, scores * ceiling, scores), weights[stage.name]

    def stages(self, weights: dict[str, Weights], given: Given) -> Iterator[Stage]:
        """Yield each stage. Before asking for the next one, the caller puts its weights into ``weights``."""
        comparison = self._comparison
        pairs = np.union1d(comparison.retrieved, given.links)
        alone = comparison.evidence(pairs)
        yield self._stage(ALONE, pairs, alone)
        odds = weighed(alone, weights[ALONE])
        kept = best_in_group(comparison.ends(pairs)[0], odds, max(KEPT, self._top))
        kept = np.union1d(kept, np.flatnonzero(np.isin(pairs, given.links)))
        pairs, odds, alone = pairs[kept], odds[kept], _rows(alone, kept)
        shares = self._shares(pairs, odds, given)
        for _ in range(ROUNDS):
            # Were each round to start afresh, two rivals would both give a target up, and both take it again.
            shares = (shares + self._shares(pairs, odds, given)) / 2
            votes = Votes(comparison, shares, given.complete)
            if len(new := np.setdiff1d(votes.candidates(), pairs)):
                further, order = comparison.evidence(new), np.argsort(pairs := np.concatenate([pairs, new]))
                alone = {name: np.concatenate([alone[name], further[name]])[order] for name in alone}
                pairs = pairs[order]
            alike = (alone["title"] + alone["trigrams"]) / 2
            evidence = alone | votes.evidence(pairs, alike)
            yield self._stage(VOTED, pairs, evidence)
            odds = weighed(evidence, weights[VOTED])
        yield self._links(pairs, odds, evidence)

    def _stage(self, name: str, pairs: Ints, evidence: Evidence) -> Stage:
        ones, others = self._comparison.ends(pairs)
        return Stage(name, ones, pairs - others + self._level[others], evidence)

    def _shares(self, pairs: Ints, odds: Floats, given: Given) -> sparse.csr_array:
        """Share each source out among its candidates, as far as people have not placed it."""
        stage, comparison = self._stage("", pairs, {}), self._comparison
        ones, others = comparison.ends(pairs)
        is_link = np.isin(stage.pairs, given.links)
        is_open = ~(
            given.complete[ones] | np.isin(ones, ones[is_link]) | np.isin(stage.pairs, given.rejected)
        )
        shares = softmax(ones, np.where(is_link, np.clip(odds, -2, 2), odds) - 50 * ~(is_link | is_open))
        shape = len(comparison.source), len(comparison.target)
        return sparse.csr_array(
            ((shares * (is_link | is_open)).astype(np.float32), (ones, others)), shape=shape
        )

    def _links(self, pairs: Ints, odds: Floats, evidence: Evidence) -> Stage:
        """Add up the shares at the chosen level. Each target there has the evidence of its best member."""
        stage, comparison = self._stage("", pairs, evidence), self._comparison
        links, members = np.unique(stage.pairs, return_inverse=True)
        shares = np.bincount(members, softmax(stage.sources, odds)).astype(np.float32)
        kept = best_in_group(comparison.ends(links)[0], shares, self._top)
        best = best_in_group(members, odds, 1)
        best = best[np.argsort(members[best])][kept]
        links, shares, found = links[kept], shares[kept].clip(1e-4, 1 - 1e-3), _rows(evidence, best)
        ones, others = comparison.ends(links)
        first = best_in_group(ones, shares, 1)[places_in(np.unique(ones), ones)]
        alike = (found["title"] + found["description"] + found["source_covered"]) / 3
        found |= {
            "share": np.log(shares),
            "unrivalled": -np.log1p(-shares),
            "first": (first == np.arange(len(links))).astype(np.float32),
            "best_alike": alike[first].astype(np.float32),
            # The best of some unrelated targets has a large share too.
            "unlike": (UNLIKE - np.maximum(alike, found["target_covered"])).clip(0),
            # An edition may give a code that has become free to something else.
            "reused_code": found["code"] * (UNLIKE - alike).clip(0),
            "best_exact": found["exact"][first],
            "best_code": found["code"][first],
            # A target that is new in an edition is often split off the code that is most like it.
            "only_source": shares / (np.bincount(others, shares)[others] + 0.01),
            "all_alike": np.full(len(links), alike[np.unique(first)].mean(), np.float32),
        }
        if not self._read:
            return Stage(LINK_UNREAD, ones, links, found)
        read, answers = best_in_group(ones, shares, READ), np.zeros((len(links), len(Answer)), np.float32)
        answers[read] = self._read(
            comparison.source.position[ones[read]], comparison.target.position[others[read]]
        )
        found |= {f"read_{answer.name.lower()}": answers[:, answer] for answer in Answer}
        # A right target is often something different, but seldom one that is spelt nearly alike.
        surely = ((found["read_different"] - SURELY) / (1 - SURELY)).clip(0)
        return Stage(
            LINK, ones, links, found | {"read_lookalike": surely * (found["trigrams"] - UNLIKE).clip(0)}
        )


def spread_of(stage: Stage, names: list[str]) -> Doubles:
    """Say how much each piece of evidence varies, which is the scale of its weight."""
    return np.where([name == START for name in names], 1, as_matrix(stage.evidence, names).std(axis=0)) + 1e-3


def _adjusted(shipped: Weights, stage: Stage, given: Given) -> Weights:
    rows, is_link = stage.examples(given)
    if not rows.any():
        return shipped
    names = list(shipped)
    spread = spread_of(stage, names)
    groups = np.unique(stage.sources[rows], return_inverse=True)[1]
    loss = conditional_logit(groups, is_link[rows]) if stage.is_choice else logistic(is_link[rows])
    examples, prior = as_matrix(_rows(stage.evidence, rows), names) / spread, spread * list(shipped.values())
    fitted = fit_weights(examples, loss, prior, PRIOR_CODES / 4) / spread
    return dict(zip(names, fitted.tolist(), strict=True))


def _rows(evidence: Evidence, rows: Ints | Flags) -> Evidence:
    return {name: values[rows] for name, values in evidence.items()}
