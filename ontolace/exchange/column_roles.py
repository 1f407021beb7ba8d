"""Finds the relations of a mapping table by what its columns hold, where no heading says it."""

import math
import re
from collections.abc import Mapping, Sequence

from ontolace.exchange.relations import relation_named
from ontolace.exchange.rows import score_in
from ontolace.exchange.slots import ROW_SLOTS
from ontolace.model.errors import ContentError, one_line
from ontolace.system.tables import heading

#: A column with more different values than this is no list of relations.
_MOST_RELATIONS = 12
#: These headings announce free text, or a list of Bio-ML's candidates.
_TEXT = re.compile("label|name|title|comment|note|definition|description|synonym|candidates")
_SLOTS = set(map(heading, ROW_SLOTS))
#: SSSOM's drafts had a column `match_type` for how a pair was found.
_METHODS = {"lexical", "logical", "humancurated", "manual", "complex", "semanticsimilarity", "unspecified"}


def relation_column(columns: Mapping[str, Sequence[str]]) -> str | None:
    """Name the one of a table's further ``columns`` that holds its relations, or None if none can.

    Raise ``ContentError`` if that is in doubt, since any row might then be no equivalence.
    """
    values = {name: [cell for cell in cells if cell] for name, cells in columns.items()}
    named = {name: sum(relation_named(cell) is not None for cell in cells) for name, cells in values.items()}
    found = [name for name, cells in values.items() if 2 * named[name] > len(cells)]
    if len({tuple(map(relation_named, columns[name])) for name in found}) > 1:
        raise ContentError(
            f"the columns {' and '.join(map(repr, found))} hold different relations; "
            "head the right one `relation`"
        )
    if found:
        return found[0]
    for name, cells in values.items():
        if _may_hold_relations(name, cells):
            examples = one_line(", ".join(list(dict.fromkeys(cells))[:3]), 80)
            raise ContentError(
                f"no column is headed `relation`, and {name!r} ({examples}) may say how the classes relate. "
                "Add a column `relation` with exact, broad, narrow, close or related. "
                "If all rows are equivalences, head that column `comment`"
            )
    return None


def _may_hold_relations(name: str, cells: Sequence[str]) -> bool:
    """Relations are a few words that repeat. Numbers, dates, labels and remarks are none."""
    words = {heading(cell) or cell for cell in cells if not _is_number(cell)} - _METHODS
    is_known = heading(name) in _SLOTS or _TEXT.search(heading(name))
    return bool(words) and len(words) <= _MOST_RELATIONS and not is_known


def _is_number(cell: str) -> bool:
    score = score_in(cell)
    return score is None or not math.isnan(score) or bool(re.fullmatch(r"\d[\d\s./:TZ+\-]*", cell))
