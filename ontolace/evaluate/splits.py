"""The BERTMap report's seeded splits of a reference."""

import random
from collections.abc import Iterable
from dataclasses import replace

from ontolace.core.mapping import Mapping, Relation

#: In tenths.
SHARES = {False: {"validation": 1, "test": 9}, True: {"train": 2, "validation": 1, "test": 7}}


def split(reference: Iterable[Mapping], semi_supervised: bool, seed: int) -> dict[str, list[Mapping]]:
    """Validation and test mark the rest of the reference ``?``, so that it counts neither way."""
    rows = sorted({mapping.claim: mapping for mapping in reference}.values(), key=lambda m: m.claim)
    unknown = {m.pair for m in rows if m.relation is Relation.UNKNOWN}
    pairs = sorted({m.pair for m in rows} - unknown)
    random.Random(seed).shuffle(pairs)
    parts, tenths = {}, 0
    for name, share in SHARES[semi_supervised].items():
        part = set(pairs[len(pairs) * tenths // 10 : len(pairs) * (tenths + share) // 10])
        marked = [m if m.pair in part else replace(m, relation=Relation.UNKNOWN) for m in rows]
        parts[name] = [m for m in marked if m.pair in part or name != "train"]
        tenths += share
    return parts
