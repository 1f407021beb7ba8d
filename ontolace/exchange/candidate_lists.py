"""The Bio-ML track's lists of candidates: SrcEntity, TgtEntity and TgtCandidates."""

import ast
import csv
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from ontolace.core.errors import ContentError
from ontolace.core.files import reading, replacing
from ontolace.core.parsers.tables import find_layout, read_lines, rows_in

_COLUMNS = ("srcentity", "tgtentity", "tgtcandidates")
_NO_MATCH = "UnMatched"


class CandidateList(NamedTuple):
    """``answer`` is empty where the file gives none, or says that there is no match."""

    subject: str
    answer: str
    candidates: tuple[str, ...]


def read_candidate_lists(path: Path) -> list[CandidateList]:
    with reading(path):
        lines = read_lines(path, [])
        if not (layout := find_layout(lines, {name: [name] for name in _COLUMNS}, set(_COLUMNS[::2]))):
            raise ContentError("candidate lists need the columns SrcEntity and TgtCandidates")
        found = []
        for number, _, row in rows_in(lines, layout):
            answer = row.get("tgtentity", "")
            answer = "" if answer.lower() == _NO_MATCH.lower() else answer
            found.append(CandidateList(row.get("srcentity", ""), answer, _listed(row, number)))
        if not found:
            raise ContentError("the table has no rows")
        return found


def write_candidate_lists(lists: Iterable[CandidateList], path: Path) -> None:
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as out:
        writer = csv.writer(out, delimiter="\t", lineterminator="\n")
        writer.writerow(("SrcEntity", "TgtEntity", "TgtCandidates"))
        writer.writerows((one.subject, one.answer or _NO_MATCH, list(one.candidates)) for one in lists)


def _listed(row: dict[str, str], number: int) -> tuple[str, ...]:
    try:
        listed = ast.literal_eval(row.get("tgtcandidates", ""))
    except (ValueError, SyntaxError, TypeError, MemoryError):
        listed = None
    if not (
        row.get("srcentity") and isinstance(listed, list | tuple) and all(type(c) is str for c in listed)
    ):
        raise ContentError(f"line {number} needs a SrcEntity, and TgtCandidates such as ['iri', 'iri']")
    return tuple(dict.fromkeys(listed))
