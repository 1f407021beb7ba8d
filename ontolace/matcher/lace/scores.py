"""Joins a pair's likeness, its second reading and its rivals into one score."""

import numpy as np
from scipy.special import expit

from ontolace.matcher.arrays import Floats, Ints, log_odds
from ontolace.matcher.lace.field import Field
from ontolace.matcher.lace.second_reading import SecondReading
from ontolace.model.doubt import CORRECTIONS, Doubt
from ontolace.model.mapping import Mapping, Origin, Relation

#: A doubt that leaves more than this share of a score is not worth a curator's time.
SLIGHT = 0.9
#: Of the pairs that are alike but not the same, about this share has the relation that the reading found.
RELATION_SHARE = {Relation.NARROWER: 0.8, Relation.BROADER: 0.8, Relation.CLOSE: 0.6, Relation.RELATED: 0.6}
LEAST_OFFER = 0.2


def score(reading: SecondReading, odds: Floats, rows: Ints, retrieved: int, partners: int) -> list[Mapping]:
    """Score rows of a field, given all rows' log-``odds`` of likeness.

    The rows after the first ``retrieved`` came by extension. A class may have so many ``partners``.
    """
    field, table, scored = reading.field, reading.field.table, []
    values = np.column_stack([column[rows] for column in field.evidence.values()]).astype(float).round(3)
    shares = _shares(field, odds, partners)
    for row, shown, found in zip(rows.tolist(), values.tolist(), reading(rows), strict=True):
        alike = float(expit(max(odds[row] + found.boost, found.least)))
        same, (share, is_even) = found.chance.at(reading.judge.overlap), shares.get(row, (1.0, False))
        # Between even rivals, both doubts say one thing: that the other may be the right one.
        chance = alike * (min(same, share) if is_even else same * share)
        steps = np.diff(log_odds([float(expit(odds[row])), alike * same, chance])).round(3)
        doubts = found.doubt if same < SLIGHT else None, Doubt.RIVALS if share < SLIGHT else None
        evidence = dict(zip(field.evidence, shown, strict=True)) | found.answers
        evidence |= {name: float(step) for name, step in zip(CORRECTIONS, steps, strict=True) if step}
        evidence |= {doubt.value: 1.0 for doubt in doubts if doubt}
        if found.relation and (other := alike * (1 - same) * RELATION_SHARE[found.relation]) >= LEAST_OFFER:
            evidence[found.relation.as_evidence] = round(other, 4)
        origin = Origin.EXACT if evidence["exact"] else Origin.MODEL
        origin = origin if row < retrieved else Origin.EXTENSION
        scored.append(
            field.pair.mapping(table.source[row], table.target[row], round(chance, 4), origin, **evidence)
        )
    return scored


def _shares(field: Field, odds: Floats, partners: int) -> dict[int, tuple[float, bool]]:
    """Divide a class among those that have its label, and say whether each is about as good as the best."""
    shares: dict[int, tuple[float, bool]] = {}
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
        verdicts = zip(found.tolist(), (weights / totals > 1 / 3).tolist(), strict=True)
        shares.update(
            (row, verdict) for row, verdict in zip(rows.tolist(), verdicts, strict=True) if own[row]
        )
    return shares
