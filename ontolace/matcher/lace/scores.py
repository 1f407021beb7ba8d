"""Scores candidates in two stages, and says what speaks against each and what else it may be."""

from dataclasses import dataclass, replace
from itertools import permutations
from typing import Self

import numpy as np
from scipy.special import expit

from ontolace.core.doubt import RIVALS, Doubt
from ontolace.core.mapping import Mapping, Origin, Relation
from ontolace.core.ontology import LabelKind
from ontolace.core.weights import MODEL_SAME
from ontolace.matcher.arrays import Flags, Floats, Ints, log_odds
from ontolace.matcher.class_arrays import OntologyPair
from ontolace.matcher.descriptions import Answer
from ontolace.matcher.lace.anchors import notation_doubt
from ontolace.matcher.lace.candidate_set import CandidateSet
from ontolace.matcher.lace.combination import Combination
from ontolace.matcher.lace.evidence import Evidence, are_best, are_hinted, closest_labels
from ontolace.matcher.lace.label_pairs import LabelPairs
from ontolace.matcher.lace.reranking import OTHER_ANSWERS, Reranker, with_answers

#: Pairs whose first probability lies between these are reranked. The pair model would not change the others.
RERANK_FROM, RERANK_UP_TO = 0.03, 0.995
#: The pair model reads about so many pairs at most, or so many for each pair of classes that are each other's
#: best, if that is more.
MOST_RERANKED, RERANKED_PER_BEST = 4000, 3
#: A pair this probable is read even beyond that, so that none is mapped unread.
ALWAYS_RERANKED = 0.25
#: Pairs that score less are not even kept as candidates.
LEAST_KEPT = 0.01
#: A doubt that leaves more than this share of a score is not worth a curator's time.
SLIGHT = 0.9
LEAST_OTHER_RELATION = 0.2
_MEANS = {
    Answer.NARROWER: (Doubt.ADDED, Relation.NARROWER),
    Answer.BROADER: (Doubt.ADDED, Relation.BROADER),
    Answer.RELATED: (Doubt.HEAD, Relation.RELATED),
    Answer.DIFFERENT: (Doubt.MEANING, None),
}


@dataclass(frozen=True)
class Scorer:
    """A class may have so many ``partners`` with an equal label before they count as rivals."""

    combination: Combination
    reranker: Reranker | None
    partners: int = 1
    rerank_from: float = RERANK_FROM

    @property
    def least_kept(self) -> float:
        """Where pairs are too many to read, those that go unread are no candidates either."""
        return self.rerank_from if self.rerank_from > RERANK_FROM else LEAST_KEPT

    def within_budget(self, candidates: CandidateSet) -> Self:
        """Raise ``rerank_from`` as far as it takes to leave the pair model no more pairs than it can read.

        In ontologies with little in common, no partner stands out, and so all of them seem worth reading.
        """
        budget = max(MOST_RERANKED, RERANKED_PER_BEST * int(are_best(candidates.evidence).sum()))
        first = np.sort(expit(self.first_odds(candidates))[self.to_rerank(candidates)])
        if len(first) <= budget:
            return self
        return replace(self, rerank_from=float(np.clip(first[-budget], self.rerank_from, ALWAYS_RERANKED)))

    def first_odds(self, candidates: CandidateSet) -> Floats:
        """Give each pair's log-odds without the pair model."""
        return self.combination.odds(candidates.evidence)

    def to_rerank(self, candidates: CandidateSet, near: Ints | None = None) -> Ints:
        """List the rows to rerank: all, or those with a class of the rows ``near``."""
        first, evidence = expit(self.first_odds(candidates)), candidates.evidence
        # Synonyms with no letters in common score low at first, but are often each other's best.
        is_hinted = are_best(evidence) | (are_hinted(evidence) & (evidence["taken"] == 0))
        is_sure = (first > RERANK_UP_TO) & (evidence["identical"] > 0)
        is_chosen = ((first >= self.rerank_from) | is_hinted) & ~is_sure & (evidence["veto"] == 0)
        if near is not None:
            ones, others = candidates.ends.source, candidates.ends.target
            is_chosen &= np.isin(ones, ones[near]) | np.isin(others, others[near])
        return np.flatnonzero(is_chosen)

    def reranked(self, candidates: CandidateSet, rows: Ints) -> tuple[Floats, Evidence]:
        """Rerank some rows, in their order. Give all rows' log-odds, and those rows' new evidence."""
        odds = self.first_odds(candidates)
        if not self.reranker:
            return odds, {}
        table = candidates.table(rows)
        first = {name: values[rows] for name, values in candidates.evidence.items()}
        answers = with_answers(first, table, self.reranker(table))
        odds[rows] = self.combination.odds(first | answers, is_reranked=True)
        return odds, answers

    def worth_scoring(self, candidates: CandidateSet, least: float) -> Ints:
        """List the rows that may reach ``least``, are kept anyway, or bear on another pair's score."""
        evidence = candidates.evidence
        is_worth = (
            (expit(self.first_odds(candidates)) >= least) | _are_shown(evidence) | (evidence["exact"] > 0)
        )
        return np.union1d(np.flatnonzero(is_worth), self.to_rerank(candidates))

    def mappings(self, candidates: CandidateSet, least: float, rows: Ints) -> list[Mapping]:
        """Score some rows, and give those that reach ``least`` before or after reranking.

        If that is 0, the least probable rows are reranked too.
        """
        first, chosen = expit(self.first_odds(candidates)), self.to_rerank(candidates, rows)
        if not least:
            chosen = np.union1d(chosen, rows[first[rows] < self.rerank_from])
        odds, answers = self.reranked(candidates, chosen)
        rows = rows[((np.maximum(first, expit(odds)) >= least) | _are_shown(candidates.evidence))[rows]]
        shown, shares = _by_row(candidates.evidence, rows, rows), _shares(candidates, odds, self.partners)
        answered, table = _by_row(answers, np.arange(len(chosen)), chosen), candidates.table(rows)
        pair, scored = candidates.pair, []
        for (row, evidence), labels in zip(shown.items(), closest_labels(pair, table).tolist(), strict=True):
            evidence |= answered.get(row, {})
            same, share = float(expit(odds[row])), shares.get(row, 1.0)
            evidence |= _objections(pair, table, labels, evidence, same)
            if share < 1:
                evidence[RIVALS] = round(float(np.diff(log_odds([same, same * share]))[0]), 3)
                evidence |= {Doubt.RIVALS.value: 1.0} if share < SLIGHT else {}
            origin = Origin.EXACT if evidence["exact"] else Origin.MODEL
            origin = Origin.EXTENSION if row >= candidates.retrieved else origin
            source, target = int(candidates.ends.source[row]), int(candidates.ends.target[row])
            scored.append(pair.mapping(source, target, round(same * share, 4), origin, **evidence))
        return scored


def _are_shown(evidence: Evidence) -> Flags:
    """A vetoed pair is kept if no rival is more similar, so that a curator can see why it is no mapping."""
    return evidence["veto"] * (evidence["lead"] >= 0) > 0


def _by_row(evidence: Evidence, places: Ints, rows: Ints) -> dict[int, dict[str, float]]:
    if not evidence:
        return {}
    values = np.column_stack([column[places] for column in evidence.values()]).astype(float).round(3)
    return {
        row: dict(zip(evidence, cells, strict=True))
        for row, cells in zip(rows.tolist(), values.tolist(), strict=True)
    }


def _objections(
    pair: OntologyPair, table: LabelPairs, labels: int, evidence: dict[str, float], same: float
) -> dict[str, float]:
    """Name what speaks against a pair, and score the relation that it has if it is no equivalence.

    ``labels`` is the table's row of its closest labels.
    """
    relation, belief = None, 0.0
    if evidence["veto"]:
        doubt = notation_doubt(pair, table.left[labels], table.right[labels])
    elif evidence["scoped"]:
        doubt, relation, belief = Doubt.SCOPE, _stated(pair, table, table.pair[labels]), SLIGHT
    elif MODEL_SAME in evidence:
        others = {answer: evidence[name] for answer, name in OTHER_ANSWERS.items()}
        answer = max(others, key=others.__getitem__)
        if sum(others.values()) < 0.5:
            return {}
        (doubt, relation), belief = _MEANS[answer], others[answer] / sum(others.values())
        doubt = Doubt.PARENTS if evidence["identical"] and answer is Answer.DIFFERENT else doubt
    else:
        return {}
    found = {doubt.value: 1.0} if doubt and same < SLIGHT else {}
    if relation and (score := (1 - same) * belief) >= LEAST_OTHER_RELATION:
        found[relation.as_evidence] = round(score, 4)
    return found


def _stated(pair: OntologyPair, table: LabelPairs, row: int) -> Relation | None:
    """Find the relation that one class states by having the other's name as a broad or narrow synonym."""
    source, target = pair.sides
    for at in range(*np.searchsorted(table.pair, [row, row + 1])):
        for side, (kind, other) in enumerate(
            permutations((source.kinds[table.left[at]], target.kinds[table.right[at]]))
        ):
            if table.equal[at] and kind in (LabelKind.BROAD, LabelKind.NARROW) and other.is_name:
                return (Relation.NARROWER, Relation.BROADER)[side ^ (kind is LabelKind.NARROW)]
    return None


def _shares(candidates: CandidateSet, odds: Floats, partners: int) -> dict[int, float]:
    """Divide a class among those that have its label."""
    shares: dict[int, float] = {}
    exact, preferred = candidates.evidence["exact"] > 0, candidates.evidence["exact_preferred"] > 0
    # An equal synonym is no rival of an equal preferred label.
    for rivals, shared_by in ((exact, exact & ~preferred), (preferred, preferred)):
        rows = np.flatnonzero(rivals)
        weights = np.exp(odds[rows].clip(-30, 30).astype(float))
        ends = candidates.ends.source[rows], candidates.ends.target[rows]
        totals = np.maximum(*(np.bincount(classes, weights)[classes] for classes in ends))
        sizes = np.maximum(*(np.bincount(classes)[classes] for classes in ends))
        # An ontology may well hold one thing twice, so the lesser of two keeps an even share.
        found = np.minimum(partners * np.maximum(weights / totals, (sizes <= 2) / 2), 1)
        shares |= {
            row: share for row, share in zip(rows.tolist(), found.tolist(), strict=True) if shared_by[row]
        }
    return shares
