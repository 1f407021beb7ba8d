"""Maps each class that has no equivalent to the nearest broader class on the other side."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ontolace.matcher.arrays import Ints
from ontolace.matcher.class_arrays import Pair
from ontolace.matcher.lace.broader_scores import Upward
from ontolace.matcher.lace.contrasts import contrast
from ontolace.matcher.lace.judge import HALF_OVERLAP
from ontolace.matcher.lace.label_pairs import Views
from ontolace.matcher.lace.words import head_of, words
from ontolace.matcher.neural.hardware import Hardware
from ontolace.matcher.selection import equated, seekers
from ontolace.model.doubt import EXCLUSIVE
from ontolace.model.mapping import Candidate, Mapping, Origin, Outcome, Relation, as_mapped
from ontolace.model.text import normalise

#: The evidence that mappings around a pair speak for it.
_STRUCTURE = ("parent_mapped", "ancestor_mapped", "siblings_under", "children_under")
#: Most compounds are a kind of their last word, but a power plant is no plant.
_BY_WORDS = 0.7


def broader_mappings(
    pair: Pair,
    views: Views,
    equivalent: Ints,
    state: dict[str, Any],
    seed: int,
    threshold: float,
    hardware: Hardware,
) -> list[Mapping]:
    """Find them in both directions. Weights that ``state`` lacks are fitted, and kept there."""
    found: dict[tuple[str, str], Mapping] = {}
    for side, upward in enumerate(
        kind(pair, views, equivalent, hardware) for kind in (Upward, Upward.turned)
    ):
        if (key := f"broader_than_{('source', 'target')[side]}") not in state:
            state[key] = upward.fit(seed)
        alone = np.setdiff1d(np.arange(len(pair.sides[side])), equivalent[:, side])
        rows, columns, chances = upward.best(alone, state[key], threshold)
        evidence = upward.evidence(rows, columns) if len(rows) else {}
        for place, (row, column, chance) in enumerate(zip(rows, columns, chances.tolist(), strict=True)):
            narrow, broad = pair.sides[side].entities[row], pair.sides[1 - side].entities[column]
            values = {name: round(float(own[place]), 3) for name, own in evidence.items()}
            score = round(min(chance, _at_most(narrow.label, broad.label, values, len(equivalent))), 4)
            if score < threshold:
                continue
            ends = narrow.iri, broad.iri, Relation.NARROWER
            mapping = Mapping(*ends, score, Origin.SUBSUMPTION, narrow.label, broad.label, values)
            mapping = mapping.reversed() if side else mapping
            # Both directions together would claim an equivalence.
            found[mapping.pair] = max(found.get(mapping.pair, mapping), mapping, key=lambda m: m.weight)
    return list(found.values())


def _at_most(narrow: str, broad: str, evidence: dict[str, float], equivalences: int) -> float:
    """Limit the chance of the best candidate, which may be the best of a bad lot: cat food, for dog food."""
    if any(evidence[name] for name in _STRUCTURE):
        return 1.0
    if contrast(narrow, broad):
        return 0.0
    if equivalences >= HALF_OVERLAP and not evidence["leaf"]:
        return 1.0
    one, other = normalise(narrow), normalise(broad)
    return _BY_WORDS if head_of(one) == head_of(other) and set(words(other)) < set(words(one)) else 0.0


def with_subsumptions(
    pairs: Sequence[Candidate], broader: Sequence[Mapping], equivalent: Sequence[Mapping], threshold: float
) -> list[Candidate]:
    """Map the likely offers of classes that have no equivalent, and the ``broader`` classes of the rest."""
    held = {end for mapping in equivalent for end in equated(mapping)}
    offers = (
        c.mapping
        for c in pairs
        if c.outcome == Outcome.RELATED and c.mapping.relation is not Relation.RELATED
    )
    written = {
        offer.pair: replace(offer, origin=Origin.SUBSUMPTION)
        for offer in offers
        if offer.weight >= threshold and held.isdisjoint(seekers(offer))
    }
    # To the scorer of broader classes, a vaccine looks like a kind of its disease.
    others = {c.mapping.pair for c in pairs if not EXCLUSIVE.isdisjoint(c.mapping.evidence)}
    written = {mapping.pair: mapping for mapping in broader if mapping.pair not in others} | written
    rest = (c for c in pairs if not (c.outcome == Outcome.RELATED and c.mapping.pair in written))
    return [*rest, *as_mapped(written.values())]
