"""The Bio-ML track's lists of candidates: SrcEntity, TgtEntity and TgtCandidates."""

import ast
import csv
import io
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from ontolace.exchange.tables import DELIMITERS, heading, records
from ontolace.model.files import ContentError, open_bytes, opening_of, reading, replacing

_NO_MATCH = "UnMatched"


class CandidateList(NamedTuple):
    """``answer`` is empty where the file gives none, or says that there is no match."""

    subject: str
    answer: str
    candidates: tuple[str, ...]


def read_candidate_lists(path: Path) -> list[CandidateList]:
    with reading(path):
        opening_of(path)
        with open_bytes(path) as file:
            lines = io.TextIOWrapper(file, encoding="utf-8-sig").readlines()
        start, delimiter, names = _header(lines)
        found = []
        for number, _, cells in records(lines, start + 1, delimiter):
            if not any(cells) or lines[number - 1] == lines[start]:
                continue
            row = dict(zip(names, cells, strict=False))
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


def _header(lines: list[str]) -> tuple[int, str, list[str]]:
    for number, line in enumerate(lines[:20]):
        for delimiter in DELIMITERS:
            names = list(map(heading, line.split(delimiter)))
            if {"srcentity", "tgtcandidates"} <= set(names):
                return number, delimiter, names
    raise ContentError("candidate lists need the columns SrcEntity and TgtCandidates")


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
