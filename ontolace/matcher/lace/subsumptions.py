"""Maps each class that has no equivalent to the nearest broader class on the other side."""

from typing import Any

import numpy as np

from ontolace.matcher.arrays import Ints
from ontolace.matcher.class_arrays import Pair
from ontolace.matcher.lace.broader_scores import Upward
from ontolace.matcher.lace.label_pairs import Views
from ontolace.model.mapping import Mapping, Origin, Relation


def broader_mappings(
    pair: Pair, views: Views, equivalent: Ints, state: dict[str, Any], seed: int, threshold: float
) -> list[Mapping]:
    """In both directions. Weights that ``state`` lacks are fitted, and kept there."""
    found: dict[tuple[str, str], Mapping] = {}
    for side, upward in enumerate((Upward(pair, views, equivalent), Upward.turned(pair, views, equivalent))):
        if (key := f"broader_than_{('source', 'target')[side]}") not in state:
            state[key] = upward.fit(seed)
        alone = np.setdiff1d(np.arange(len(pair.sides[side])), equivalent[:, side])
        rows, columns, chances = upward.best(alone, state[key], threshold)
        evidence = upward.evidence(rows, columns) if len(rows) else {}
        for place, (row, column, chance) in enumerate(zip(rows, columns, chances.tolist(), strict=True)):
            narrow, broad = pair.sides[side].entities[row], pair.sides[1 - side].entities[column]
            values = {name: round(float(own[place]), 3) for name, own in evidence.items()}
            ends = narrow.iri, broad.iri, Relation.NARROWER
            mapping = Mapping(*ends, round(chance, 4), Origin.SUBSUMPTION, narrow.label, broad.label, values)
            mapping = mapping.reversed() if side else mapping
            # Both directions together would claim an equivalence.
            found[mapping.pair] = max(found.get(mapping.pair, mapping), mapping, key=lambda m: m.weight)
    return list(found.values())
