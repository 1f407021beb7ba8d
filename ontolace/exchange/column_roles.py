"""Tells by what they hold whether a mapping table's further columns change the meaning of its rows."""

import math
import re
from collections.abc import Mapping, Sequence

from ontolace.core.decision import Verdict
from ontolace.core.errors import ContentError, one_line
from ontolace.core.parsers.tables import heading
from ontolace.exchange.relations import relation_named
from ontolace.exchange.rows import score_in
from ontolace.exchange.slots import ROW_SLOTS
from ontolace.exchange.verdicts import VERDICT_WORDS

#: The cells of each column, by its heading.
Columns = Mapping[str, Sequence[str]]

#: A column with more different values than this is no list of relations.
_MOST_RELATIONS = 12
#: These headings announce a relation, whatever else they say.
_RELATION = re.compile("relation|predicate|equivalen|^rel(code|id|type)?$|(match|mapping|link)type")
#: These announce free text, or a list of Bio-ML's candidates.
_TEXT = re.compile("label|name|title|comment|note|definition|description|synonym|candidates")
_OTHER_SLOTS = {heading(slot) for slot in ROW_SLOTS - {"predicate_label"}}
#: SSSOM's drafts had a column `match_type` for how a pair was found.
_METHODS = {"lexical", "logical", "humancurated", "manual", "complex", "semanticsimilarity", "unspecified"}


def relation_column(columns: Columns, may_be_open: bool = False) -> str | None:
    """Name the one of a table's further ``columns`` that holds its relations, or None if none can.

    Raise ``ContentError`` if that is in doubt, since any row might then be no equivalence. A concordance
    ``may_be_open``, since its rows are not taken for equivalences.
    """
    columns = _unexplained(columns)
    found = [
        name
        for name, cells in columns.items()
        if 2 * sum(bool(cell and relation_named(cell)) for cell in cells) > len(cells)
    ]
    if len({tuple(map(relation_named, columns[name])) for name in found}) > 1:
        raise ContentError(
            f"the columns {' and '.join(map(repr, found))} hold different relations; "
            "head the right one `relation`"
        )
    if found:
        return found[0]
    for name, cells in columns.items():
        if _may_hold_relations(name, cells) and not may_be_open:
            raise ContentError(
                f"no column is headed `relation`, and {_shown(name, cells)} may say how the classes relate. "
                "Add a column `relation` with exact, broad, narrow, close or related. "
                "If all rows are equivalences, head that column `comment`"
            )
    return None


def may_mark_relations(columns: Columns) -> bool:
    return any(_may_hold_relations(name, cells) for name, cells in _unexplained(columns).items())


def refuse_verdicts(columns: Columns) -> None:
    """Raise ``ContentError`` if a further column seems to say that some rows are wrong."""
    for name, cells in _unexplained(columns).items():
        said = [VERDICT_WORDS.get(cell.lower()) for cell in cells if cell]
        if Verdict.REJECT in said and (all(said) or any(cell.lower().startswith("reject") for cell in cells)):
            raise ContentError(
                f"the column {_shown(name, cells)} may say that some rows are wrong. "
                "Head it `verdict` if it does, and else `comment`"
            )


def _unexplained(columns: Columns) -> Columns:
    """Leave out the columns whose headings say that they hold something else."""

    def is_explained(name: str) -> bool:
        return name in _OTHER_SLOTS or bool(_TEXT.search(name) and not _RELATION.search(name))

    return {name: cells for name, cells in columns.items() if not is_explained(heading(name))}


def _may_hold_relations(name: str, cells: Sequence[str]) -> bool:
    """Relations are a few words that repeat. Numbers and dates are none, unless the heading says so."""
    is_announced = bool(_RELATION.search(heading(name)))
    words = {heading(cell) or cell for cell in cells if cell and (is_announced or not _is_number(cell))}
    return 0 < len(words - _METHODS) <= _MOST_RELATIONS


def _is_number(cell: str) -> bool:
    score = score_in(cell)
    return score is None or not math.isnan(score) or bool(re.fullmatch(r"\d[\d\s./:TZ+\-]*", cell))


def _shown(name: str, cells: Sequence[str]) -> str:
    return f"{name!r} ({one_line(', '.join(list(dict.fromkeys(filter(None, cells)))[:5]), 80)})"
