"""Reads mappings from tables: SSSOM, Bio-ML TSV, CSV from a spreadsheet, and LogMap's pipe format."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import IO

from ontolace.exchange.curies import Curies
from ontolace.exchange.relations import relation_named
from ontolace.exchange.rows import Rows
from ontolace.exchange.sssom import NO_TERM, read_prefixes
from ontolace.exchange.verdicts import decision_in
from ontolace.model.decision import Verdict
from ontolace.model.files import ContentError
from ontolace.model.iri import is_iri
from ontolace.model.mapping import Mapping, MappingSet
from ontolace.model.tables import find_layout, rows_in, text_in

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
_AGAINST = (Verdict.REJECT, Verdict.NO_MATCH)


def read_table(
    file: IO[bytes], for_review: bool, known: Iterable[str], usual: Iterable[tuple[str, str]]
) -> MappingSet:
    """``for_review``, a file without reviewers decides with every row. Else only with the negative ones."""
    notes: list[str] = []
    lines = text_in(file, notes).readlines()
    if not (layout := find_layout(lines, _HEADINGS, {"subject", "object"}, _unnamed_columns)):
        raise ContentError(
            "no mappings table was found: it needs the columns subject_id and object_id, "
            "or SrcEntity and TgtEntity, or two IRIs on each line"
        )
    prefixes = read_prefixes(lines[: layout.start], layout.delimiter)
    rows, curies, stated = Rows(), Curies(prefixes, known, usual), dict[int, Mapping]()
    decisions, is_sheet = [], "verdict" in layout.columns
    for number, last, cells in rows_in(lines, layout):
        place, row = f"line {number}", dict.fromkeys(_HEADINGS, "") | cells
        subject, other = (curies.expand(row[end], place) for end in ("subject", "object"))
        ends = ("" if subject == NO_TERM else subject, "" if other == NO_TERM else other)
        is_whole = subject and other and any(ends)
        if decision := decision_in(row, ends, is_sheet, place) if is_whole else None:
            decisions.append(decision)
        is_negative = row["modifier"].lower() == "not" or (decision and decision.verdict in _AGAINST)
        if subject and other and (is_negative or not all(ends)):
            if not for_review:
                rows.skip(place, "they are negated" if all(ends) else "they say that a term has no match")
        else:
            labels = row["subject_label"], row["object_label"]
            if mapping := rows.add(place, subject, other, row["relation"], row["score"], labels):
                stated |= dict.fromkeys(range(number, last + 1), mapping)
    if not is_sheet and (not for_review or any(decision.reviewer for decision in decisions)):
        signed = [d for d in decisions if d.reviewer or d.verdict in _AGAINST]
        if for_review and len(signed) < len(decisions):
            notes.append(f"{len(decisions) - len(signed):,} row(s) name no reviewer, and stay undecided")
        decisions = signed
    if for_review and is_sheet and not decisions:
        raise ContentError("the verdict column is empty")
    if curies.guessed:
        notes.append(
            f"Nothing defines the prefix {', '.join(sorted(curies.guessed)[:5])}, so OBO's IRIs were assumed"
        )
    found = rows.collected()
    # Only a file that no spreadsheet has touched can be passed on as it is.
    is_sssom = prefixes and layout.delimiter == "\t" and "mapping_justification" in (layout.header or "")
    is_sssom = is_sssom and all(
        line.startswith("#") and "\t" not in line for line in lines[: layout.start - 1]
    )
    verbatim = tuple((line, stated.get(number)) for number, line in enumerate(lines, 1)) if is_sssom else ()
    return replace(
        found,
        prefixes=tuple(prefixes.items()),
        warnings=(*found.warnings, *notes),
        guessed=bool(curies.guessed),
        decisions=tuple(decisions),
        verbatim=verbatim,
    )


def _unnamed_columns(cells: list[str]) -> dict[str, int]:
    terms = [
        is_iri(cell.lstrip("<")) or bool(re.fullmatch(r"[A-Za-z][\w.\-]*:[^\s,;|]+", cell))
        for cell in cells[:3]
    ]
    if terms[:2] != [True, True]:
        return {}
    if terms[2:] == [True] and relation_named(cells[1]):
        return {"subject": 0, "relation": 1, "object": 2}
    if terms[2:] == [True] and not relation_named(cells[2]):
        raise ContentError(
            "the table has three columns of IRIs and no header; name them subject, predicate, object"
        )
    columns = {"subject": 0, "object": 1}
    for at, cell in enumerate(cells[2:4], 2):
        columns.setdefault("score" if re.match(r"[\d.]", cell) else "relation", at)
    return columns
