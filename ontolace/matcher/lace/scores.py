"""Joins a pair's likeness, its second reading and its rivals into one score, and offers other relations."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from ontolace.matcher.arrays import Floats, Ints, log_odds
from ontolace.matcher.lace.field import Field
from ontolace.matcher.lace.second_reading import SecondReading
from ontolace.model.doubt import CORRECTIONS, EQUIVALENT, Doubt
from ontolace.model.mapping import Candidate, Mapping, Origin, Outcome, Relation

#: A doubt that leaves more than this share of a score is not worth a curator's time.
SLIGHT = 0.9
#: Of the pairs that are alike but not the same, about this share has the relation that the reading found.
RELATION_SHARE = {Relation.NARROWER: 0.8, Relation.BROADER: 0.8, Relation.CLOSE: 0.6, Relation.RELATED: 0.6}
LEAST_OFFER = 0.2


class Scored(NamedTuple):
    """``offer`` is the same pair with another relation, for the case that it is no equivalence."""

    mapping: Mapping
    offer: Mapping | None


def score(reading: SecondReading, odds: Floats, rows: Ints, retrieved: int, partners: int) -> list[Scored]:
    """Score rows of a field, given all rows' log-``odds`` of likeness.

    The rows after the first ``retrieved`` came by extension. A class may have so many ``partners``.
    """
    field, table, scored = reading.field, reading.field.table, []
    values = np.column_stack([column[rows] for column in field.evidence.values()]).astype(float).round(3)
    shares = _shares(field, odds, partners)
    for row, shown, found in zip(rows.tolist(), values.tolist(), reading(rows), strict=True):
        alike, same = (
            float(expit(max(odds[row] + found.boost, found.least))),
            found.chance.at(reading.judge.overlap),
        )
        share = shares.get(row, 1.0)
        evidence = dict(zip(field.evidence, shown, strict=True)) | found.answers
        steps = np.diff(log_odds([float(expit(odds[row])), alike * same, alike * same * share])).round(3)
        evidence |= {name: float(step) for name, step in zip(CORRECTIONS, steps, strict=True) if step}
        doubts = (found.doubt if same < SLIGHT else None, Doubt.RIVALS if share < SLIGHT else None)
        evidence |= {doubt.value: 1.0 for doubt in doubts if doubt}
        origin = Origin.EXACT if evidence["exact"] else Origin.MODEL
        origin, chance = origin if row < retrieved else Origin.EXTENSION, round(alike * same * share, 4)
        mapping, offer = (
            field.pair.mapping(table.source[row], table.target[row], chance, origin, **evidence),
            None,
        )
        if found.relation and (other := alike * (1 - same) * RELATION_SHARE[found.relation]) >= LEAST_OFFER:
            offer = replace(
                mapping,
                relation=found.relation,
                score=round(other, 4),
                evidence=evidence | {EQUIVALENT: chance},
            )
        scored.append(Scored(mapping, offer))
    return scored


def with_offers(pairs: Sequence[Candidate], scored: Sequence[Scored]) -> list[Candidate]:
    """Give each near miss the relation that seems right, where that is likelier than an equivalence."""
    offers = {own.pair: offer for own, offer in scored if offer and offer.weight > own.weight}
    return [
        Candidate(offers[c.mapping.pair], Outcome.RELATED)
        if c.outcome == Outcome.BELOW_THRESHOLD and c.mapping.pair in offers
        else c
        for c in pairs
    ]


def _shares(field: Field, odds: Floats, partners: int) -> dict[int, float]:
    """Divide a class among the classes that have its label, and that the evidence does not tell apart."""
    shares: dict[int, float] = {}
    exact, preferred = field.evidence["exact"] > 0, field.evidence["exact_preferred"] > 0
    # An equal synonym is no rival of an equal preferred label.
    for rivals, own in ((exact, exact & ~preferred), (preferred, preferred)):
        rows = np.flatnonzero(rivals)
        weights = np.exp(odds[rows].clip(-30, 30).astype(float))
        ends = field.table.source[rows], field.table.target[rows]
        totals = np.maximum(*(np.bincount(classes, weights)[classes] for classes in ends))
        sizes = np.maximum(*(np.bincount(classes)[classes] for classes in ends))
        # An ontology may well hold one thing twice, so the lesser of two keeps an even share.
        found = np.minimum(partners * np.maximum(weights / totals, (sizes <= 2) / 2), 1)
        shares.update(zip(rows[own[rows]].tolist(), found[own[rows]].tolist(), strict=True))
    return shares
