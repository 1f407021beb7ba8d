"""Reads mappings from tables: SSSOM, Bio-ML TSV, CSV from a spreadsheet, and LogMap's pipe format."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from typing import IO

from ontolace.exchange.rows import Rows
from ontolace.exchange.sssom import NO_TERM, read_prefixes
from ontolace.exchange.verdicts import decision_in
from ontolace.model.decision import Verdict
from ontolace.model.files import ContentError
from ontolace.model.iri import STANDARD_PREFIXES
from ontolace.model.mapping import Mapping, MappingSet

_HEADINGS = {
    "subject": (
        "subjectid",
        "srcentity",
        "subject",
        "source",
        "sourceid",
        "sourceiri",
        "subjectiri",
        "entity1",
    ),
    "object": ("objectid", "tgtentity", "object", "target", "targetid", "targetiri", "objectiri", "entity2"),
    "relation": ("predicateid", "relation", "predicate", "relationship"),
    "score": ("confidence", "score", "measure"),
    "modifier": ("predicatemodifier",),
    "subject_label": ("subjectlabel", "sourcelabel"),
    "object_label": ("objectlabel", "targetlabel"),
    "verdict": ("verdict", "decision"),
    "reviewer": ("reviewerlabel", "reviewer"),
    "reviewer_id": ("reviewerid",),
    "comment": ("comment", "comments"),
    "date": ("reviewdate", "mappingdate"),
}
DELIMITERS = "\t|;,"
_IRI = re.compile(r"[A-Za-z][\w+.\-]*://|(?i:urn|file|tag):")
_TITLE_LINES = 20
_AGAINST = (Verdict.REJECT, Verdict.NO_MATCH)


def read_table(file: IO[bytes], for_review: bool) -> MappingSet:
    """``for_review``, a file without reviewers decides with every row. Else only with the negative ones."""
    lines = io.TextIOWrapper(file, encoding="utf-8-sig").readlines()
    start, delimiter, columns, has_header = _layout(lines)
    prefixes = read_prefixes(lines[:start], delimiter)
    rows, header = Rows(), lines[start] if has_header else None
    stated: dict[int, Mapping] = {}
    decisions, is_sheet = [], "verdict" in columns
    for number, last, cells in records(lines, start + has_header, delimiter):
        if lines[number - 1] == header or not any(cells) or cells[0].startswith("#"):
            continue
        place = f"line {number}"
        row = dict.fromkeys(_HEADINGS, "") | {
            name: cells[at] for name, at in columns.items() if at < len(cells)
        }
        subject, other = (_expand(row[end], prefixes, place) for end in ("subject", "object"))
        if not subject or not other:
            raise ContentError(f"{place} has no {'object' if subject else 'subject'}")
        ends = ("" if subject == NO_TERM else subject, "" if other == NO_TERM else other)
        if decision := decision_in(row, ends, is_sheet, place):
            decisions.append(decision)
        if not all(ends) or row["modifier"].lower() == "not" or (decision and decision.verdict in _AGAINST):
            if not for_review:
                rows.skip(place, "they are negated" if all(ends) else "they say that a term has no match")
        else:
            labels = row["subject_label"], row["object_label"]
            if mapping := rows.add(place, subject, other, row["relation"], row["score"], labels):
                stated |= dict.fromkeys(range(number, last + 1), mapping)
    notes = []
    if not is_sheet and (not for_review or any(decision.reviewer for decision in decisions)):
        signed = [d for d in decisions if d.reviewer or d.verdict in _AGAINST]
        if for_review and len(signed) < len(decisions):
            notes.append(f"{len(decisions) - len(signed):,} row(s) name no reviewer, and stay undecided")
        decisions = signed
    if for_review and is_sheet and not decisions:
        raise ContentError("the verdict column is empty")
    is_sssom = prefixes and delimiter == "\t" and "mapping_justification" in (header or "")
    verbatim = tuple((line, stated.get(number)) for number, line in enumerate(lines, 1)) if is_sssom else ()
    return MappingSet(
        tuple(rows.mappings),
        prefixes=tuple(prefixes.items()),
        warnings=(*rows.warnings, *notes),
        decisions=tuple(decisions),
        verbatim=verbatim,
    )


def heading(cell: str) -> str:
    """A column's name, however it was typed."""
    return re.sub(r"[\W_]", "", cell.lower())


def records(lines: list[str], start: int, delimiter: str) -> Iterator[tuple[int, int, list[str]]]:
    """Each record with the numbers of its first and its last line."""
    # A list of candidates can be longer than the module's default for a cell.
    csv.field_size_limit(1 << 26)
    reader = csv.reader(lines[start:], delimiter=delimiter, strict=True, skipinitialspace=True)
    number = start + 1
    try:
        for cells in reader:
            yield number, start + reader.line_num, [cell.strip() for cell in cells]
            number = start + reader.line_num + 1
    except csv.Error as error:
        raise ContentError(f"line {number} has a stray or unclosed quotation mark ({error})") from error


def _layout(lines: list[str]) -> tuple[int, str, dict[str, int], bool]:
    """The table's first line, its delimiter, its columns, and whether that line is a header."""
    content = (n for n, line in enumerate(lines) if line.strip() and not line.lstrip('"').startswith("#"))
    for number in islice(content, _TITLE_LINES):
        for delimiter in DELIMITERS:
            cells = [cell.strip().strip('"') for cell in lines[number].split(delimiter)]
            names = list(map(heading, cells))
            columns = {
                column: names.index(next(known for known in headings if known in names))
                for column, headings in _HEADINGS.items()
                if not set(headings).isdisjoint(names)
            }
            if "subject" in columns and "object" in columns:
                return number, delimiter, columns, True
            if len(cells) > 1 and all(_IRI.match(cell.lstrip("<")) for cell in cells[:2]):
                return number, delimiter, _unnamed_columns(cells), False
    raise ContentError(
        "no mappings table was found: it needs the columns subject_id and object_id, "
        "or SrcEntity and TgtEntity, or two IRIs on each line"
    )


def _unnamed_columns(cells: list[str]) -> dict[str, int]:
    if any(_IRI.match(cell.lstrip("<")) for cell in cells[2:3]):
        raise ContentError(
            "the table has three columns of IRIs and no header; name them subject, predicate, object"
        )
    columns = {"subject": 0, "object": 1}
    for at, cell in enumerate(cells[2:4], 2):
        columns.setdefault("score" if re.match(r"[\d.]", cell) else "relation", at)
    return columns


def _expand(written: str, prefixes: dict[str, str], place: str) -> str:
    term = written[1:-1] if written.startswith("<") and written.endswith(">") else written
    prefix, colon, local = term.partition(":")
    space = prefixes.get(prefix) or STANDARD_PREFIXES.get(prefix)
    if colon and space and not local.startswith("//"):
        return space + local
    if not term or _IRI.match(term):
        return term
    if colon:
        raise ContentError(f"{place} uses the prefix {prefix}, which no curie_map in the file defines")
    raise ContentError(f"{place} has {term!r} where an IRI or a CURIE belongs")
