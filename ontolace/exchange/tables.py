"""Reads mappings from tables: SSSOM, Bio-ML TSV, CSV from a spreadsheet, and LogMap's pipe format."""

import io
import re
from collections.abc import Callable
from dataclasses import replace

from ontolace.exchange.identifiers import Curies
from ontolace.exchange.records import HEADINGS, read_records
from ontolace.exchange.relations import relation_named
from ontolace.exchange.sssom_head import read_prefixes, yaml_in
from ontolace.model.errors import ContentError
from ontolace.model.iri import is_iri
from ontolace.model.mapping_set import MappingSet
from ontolace.system.tables import find_layout, heading, rows_in, text_in


def read_table(
    content: bytes, beside: str, for_review: bool, curies: Callable[[dict[str, str]], Curies]
) -> MappingSet:
    """``beside`` is the text of a YAML file beside the table, which serves where that has no curie_map."""
    notes: list[str] = []
    lines = text_in(io.BytesIO(content), notes).readlines()
    if not (layout := find_layout(lines, HEADINGS, {"subject", "object"}, _unnamed_columns)):
        raise ContentError(
            "no mappings table was found: it needs the columns subject_id and object_id, "
            "or SrcEntity and TgtEntity, or two IRIs on each line"
        )
    if marker := next((n for n, line in enumerate(lines, 1) if line.startswith(("<<<<<<< ", ">>>>>>> "))), 0):
        raise ContentError(f"line {marker} is the marker of a merge conflict; resolve that first")
    own, is_sheet = (
        read_prefixes(yaml_in(lines[: layout.start], layout.delimiter)),
        "verdict" in layout.columns,
    )
    prefixes = own or read_prefixes(beside)
    if for_review and not is_sheet and re.search(r"(?i)verdict|decision|\bstatus\b", layout.header or ""):
        raise ContentError("this looks like a sheet for review, so name the column of answers `verdict`")
    rows, unread = list(rows_in(lines, layout)), layout.unread
    if "relation" not in layout.columns and "type" in layout.columns:
        named = sum(bool(cells["type"] and relation_named(cells["type"])) for *_, cells in rows)
        if named:
            rows = [(first, last, cells | {"relation": cells["type"]}) for first, last, cells in rows]
        unread = () if named else ("the type of match", *unread)
    if "relation" not in layout.columns and unread:
        notes.append(
            "No column is named relation or predicate_id, so every row is read as an equivalence. "
            f"These columns were not read: {', '.join(unread)[:200]}"
        )
    records = ((f"line {first}", cells) for first, _, cells in rows)
    found = read_records(records, curies(prefixes), for_review, is_sheet)
    names = set(map(heading, (layout.header or "").split(layout.delimiter)))
    if names >= {"subjectid", "predicateid", "objectid"} and not is_sheet:
        found = replace(found, content=content, beside="" if own else beside)
    return replace(found, warnings=(*found.warnings, *notes))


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
