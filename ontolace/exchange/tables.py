"""Reads mappings from tables: SSSOM, Bio-ML TSV, CSV from a spreadsheet, and LogMap's pipe format."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import IO, NamedTuple

from ontolace.exchange.identifiers import Curies
from ontolace.exchange.relations import relation_named
from ontolace.exchange.rows import Rows
from ontolace.exchange.sssom import NO_TERM, read_prefixes
from ontolace.exchange.verdicts import decision_in
from ontolace.model.decision import Decision, Verdict
from ontolace.model.errors import ContentError
from ontolace.model.iri import is_iri
from ontolace.model.mapping import Claim, Mapping
from ontolace.model.mapping_set import MappingSet
from ontolace.system.tables import find_layout, heading, rows_in, text_in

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


class _Row(NamedTuple):
    lines: range
    place: str
    cells: dict[str, str]
    ends: tuple[str, str]
    decision: Decision | None

    @classmethod
    def of(cls, lines: range, given: dict[str, str], curies: Curies, is_sheet: bool) -> "_Row":
        place, cells = f"line {lines[0]}", dict.fromkeys(_HEADINGS, "") | given
        subject, other = (curies.expand(cells[end], place) for end in ("subject", "object"))
        other = other or NO_TERM * (heading(cells["verdict"]) == "nomatch")
        terms = ("" if subject == NO_TERM else subject, "" if other == NO_TERM else other)
        decision = decision_in(cells, terms, is_sheet, place) if subject and other and any(terms) else None
        return cls(lines, place, cells, (subject, other), decision)

    def refusal(self, denied: set[Claim]) -> str:
        """Why a well-formed row is no mapping."""
        if not all(self.ends):
            return ""
        if NO_TERM in self.ends:
            return "they say that a term has no match"
        if self.cells["modifier"].lower() == "not" or (self.decision and self.decision.verdict in _AGAINST):
            return "they are negated"
        is_disputed = self.decision and self.decision.reviewer and self.decision.claim in denied
        return "another reviewer rejects them" if is_disputed else ""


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
    is_sheet = "verdict" in layout.columns
    if for_review and not is_sheet and re.search(r"(?i)verdict|decision|\bstatus\b", layout.header or ""):
        raise ContentError("this looks like a sheet for review, so name the column of answers `verdict`")
    read = [_Row.of(range(a, b + 1), cells, curies, is_sheet) for a, b, cells in rows_in(lines, layout)]
    decisions = [row.decision for row in read if row.decision]
    denied = {decision.claim for decision in decisions if decision.verdict is Verdict.REJECT}
    for row in read:
        if refusal := row.refusal(denied):
            if not for_review:
                rows.skip(row.place, refusal)
            continue
        cells, labels = row.cells, (row.cells["subject_label"], row.cells["object_label"])
        relation = row.decision.predicate if row.decision else cells["relation"]
        score = "" if for_review and is_sheet else cells["score"]
        if mapping := rows.add(row.place, *row.ends, relation, score, labels):
            stated |= dict.fromkeys(row.lines, mapping)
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
