"""SSSOM's ``mapping_cardinality``, which follows from all the rows of a set."""

from collections import defaultdict
from collections.abc import Sequence

from ontolace.core.curated import Cells

CARDINALITY = "mapping_cardinality"


def cardinalities(rows: Sequence[Cells], scope: Sequence[str]) -> list[str]:
    """Give each row's value, among the rows that agree in the slots of its own scope, or else the set's."""
    partners: dict[tuple[object, ...], set[str]] = defaultdict(set)
    scopes = [
        tuple(filter(None, row.get("cardinality_scope", "").split("|"))) or tuple(scope) for row in rows
    ]

    def ends(row: Cells, slots: tuple[str, ...]) -> list[tuple[object, ...]]:
        values = [row.get(slot, "") for slot in slots]
        return [(end, row[end], slots, *values) for end in ("subject_id", "object_id")]

    for slots in set(scopes):
        for row in (row for row in rows if not any(_unmatched(row))):
            subject, other = ends(row, slots)
            partners[subject].add(row["object_id"])
            partners[other].add(row["subject_id"])
    found = []
    for row, slots in zip(rows, scopes, strict=True):
        if any(unmatched := _unmatched(row)):
            found.append(":".join("0" if alone else "1" for alone in unmatched))
        else:
            found.append(":".join("n" if len(partners[end]) > 1 else "1" for end in ends(row, slots)[::-1]))
    return found


def _unmatched(row: Cells) -> list[bool]:
    return [row[end].endswith("NoTermFound") for end in ("subject_id", "object_id")]
