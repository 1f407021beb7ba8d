"""Maps each class that has no equivalent to the nearest broader class on the other side."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ontolace.core.doubt import EXCLUSIVE
from ontolace.core.mapping import Candidate, Mapping, Origin, Outcome, Relation, as_mapped
from ontolace.matcher.class_arrays import OntologyArrays, OntologyPair
from ontolace.matcher.descriptions import Answer
from ontolace.matcher.lace.broader_scores import BroaderScorer
from ontolace.matcher.lace.label_pairs import LabelVectors
from ontolace.matcher.lace.reranking import SURE
from ontolace.matcher.neural.hardware import Hardware
from ontolace.matcher.pair_model.model import PairModel
from ontolace.matcher.selection import claimed_ends, equivalence_ends
from ontolace.matcher.vetoes import veto

#: With this many equivalences to learn from, the hierarchy is believed without the pair model.
ENOUGH_EQUIVALENCES = 100


def broader_mappings(
    pair: OntologyPair,
    vectors: LabelVectors,
    model: PairModel | None,
    mappings: Sequence[Mapping],
    state: dict[str, Any],
    seed: int,
    threshold: float,
    hardware: Hardware,
) -> list[Mapping]:
    """Find them in both directions, beside the ``mappings`` so far.

    One that needs an equivalence to be likely has that as its premise, and is less sure than it.
    Weights that ``state`` lacks are fitted, and kept there.
    """
    equal = [mapping for mapping in mappings if equivalence_ends(mapping)]
    places = pair.positions([mapping.pair for mapping in equal]).tolist()
    by_place = {
        (one, other): mapping
        for (one, other), mapping in zip(places, equal, strict=True)
        if min(one, other) >= 0
    }
    equivalent = np.array(sorted(by_place), dtype=np.int64).reshape(-1, 2)
    found: dict[tuple[str, str], Mapping] = {}
    for side, kind in enumerate((BroaderScorer, BroaderScorer.turned)):
        upward = kind(pair, vectors, equivalent, hardware)
        if (key := f"broader_than_{('source', 'target')[side]}") not in state:
            state[key] = upward.fit(seed)
        alone = np.setdiff1d(np.arange(len(pair.sides[side])), equivalent[:, side])
        best = list(upward.best(alone, state[key], threshold))
        evidence = upward.evidence(*np.array([choice[:2] for choice in best]).T) if best else {}
        limits = _limits(
            pair.sides[side],
            pair.sides[1 - side],
            {choice[:2]: bool(evidence["words_all_kept"][place]) for place, choice in enumerate(best)},
            model,
            len(equivalent),
        )
        for place, (row, column, probability, unaided_probability) in enumerate(best):
            if (row, column) not in limits:
                continue
            narrow, broad = pair.sides[side].entities[row], pair.sides[1 - side].entities[column]
            values = {name: round(float(cells[place]), 3) for name, cells in evidence.items()}
            by_itself = min(probability, unaided_probability, limits[row, column])
            premises = (
                by_place[ends[side], ends[1 - side]] for ends in upward.premises(row, column).tolist()
            )
            premise = max(premises, key=lambda equivalence: equivalence.weight, default=None)
            derived = probability * premise.weight if premise else 0
            if (score := round(max(by_itself, derived), 4)) < threshold:
                continue
            ends = narrow.iri, broad.iri, Relation.NARROWER
            mapping = Mapping(*ends, score, Origin.SUBSUMPTION, narrow.label, broad.label, values)
            mapping = mapping.reversed() if side else mapping
            if premise and derived > by_itself:
                mapping = replace(mapping, premise=premise.pair)
            # Both directions together would claim an equivalence.
            found[mapping.pair] = max(found.get(mapping.pair, mapping), mapping, key=lambda m: m.weight)
    return list(found.values())


def _limits(
    narrow: OntologyArrays,
    broad: OntologyArrays,
    ends: dict[tuple[int, int], bool],
    model: PairModel | None,
    equivalences: int,
) -> dict[tuple[int, int], float]:
    """Limit each best candidate's probability. It may be the best of a bad lot: cat food, for dog food.

    ``ends`` says of each whether the narrower label has all the other's words. If it has, and the pair model
    is still sure that they are different things, as for "non-ferrous alloy", the pair is left out.
    """
    is_believed = (broad.parents.sum(axis=0) > 0) & (equivalences >= ENOUGH_EQUIVALENCES)
    pairs = {
        key: (narrow.describe(narrow.first[key[0]]), broad.describe(broad.first[key[1]])) for key in ends
    }
    possible = [key for key, (one, other) in pairs.items() if not veto(one.name, other.name)]
    limits = dict.fromkeys(ends, 0.0) | {key: 1.0 for key in possible if is_believed[key[1]]}
    if model:
        asked = [key for key in possible if ends[key] or not limits[key]]
        for key, answer in zip(asked, np.exp(model([pairs[item] for item in asked])).tolist(), strict=True):
            limits[key] = limits[key] or answer[Answer.NARROWER]
            if ends[key] and answer[Answer.DIFFERENT] >= SURE:
                del limits[key]
    return limits


def with_subsumptions(
    pairs: Sequence[Candidate], broader: Sequence[Mapping], equivalent: Sequence[Mapping], threshold: float
) -> list[Candidate]:
    """Map the likely narrower and broader candidates of unmatched classes, and the ``broader`` classes."""
    held = {end for mapping in equivalent for end in equivalence_ends(mapping)}
    related = (
        c.mapping
        for c in pairs
        if c.outcome == Outcome.RELATED and c.mapping.relation is not Relation.RELATED
    )
    written = {
        near.pair: replace(near, origin=Origin.SUBSUMPTION)
        for near in related
        if near.weight >= threshold and held.isdisjoint(claimed_ends(near))
    }
    # To the scorer of broader classes, a vaccine looks like a kind of its disease.
    others = {c.mapping.pair for c in pairs if not EXCLUSIVE.isdisjoint(c.mapping.evidence)}
    written = {mapping.pair: mapping for mapping in broader if mapping.pair not in others} | written
    rest = (c for c in pairs if not (c.outcome == Outcome.RELATED and c.mapping.pair in written))
    return [*rest, *as_mapped(written.values())]
