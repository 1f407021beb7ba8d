"""Reads mappings from tables: SSSOM, Bio-ML TSV, CSV from a spreadsheet, and LogMap's pipe format."""

import io
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice

from ontolace.core.crosswalk import Links
from ontolace.core.errors import ContentError
from ontolace.core.files import WORKBOOK_STARTS
from ontolace.core.iri import is_iri
from ontolace.core.mapping import Relation
from ontolace.core.mapping_set import MappingSet
from ontolace.core.ontology import Ontology
from ontolace.core.parsers.tables import Layout, find_layout, heading, rows_in, tables_in, text_in
from ontolace.exchange.column_roles import Columns, may_mark_relations, refuse_verdicts, relation_column
from ontolace.exchange.concordance import PARENTS, as_line, may_be_concordance, with_iris
from ontolace.exchange.identifiers import Curies
from ontolace.exchange.records import HEADINGS, read_records, with_head
from ontolace.exchange.relations import relation_named
from ontolace.exchange.sssom_head import read_metadata, read_prefixes, yaml_in


def read_table(
    content: bytes,
    beside: str,
    for_review: bool,
    curies: Callable[[dict[str, str]], Curies],
    ontologies: Sequence[Ontology] = (),
) -> MappingSet:
    """``beside`` is the text of a YAML file beside the table, which serves where that has no curie_map.

    A concordance of plain codes gives no mappings until it is read with its two ``ontologies``.
    """
    notes: list[str] = []
    is_workbook = content.startswith(WORKBOOK_STARTS)
    lines = [] if is_workbook else text_in(io.BytesIO(content), notes).readlines()
    tables = [] if _names_terms(lines) else tables_in(content, "", [])
    if is_workbook:
        lines = next(filter(_names_terms, (list(map(as_line, (c for _, c in t.rows))) for t in tables)), [])
    if by_code := not _names_terms(lines) and any(map(may_be_concordance, tables)):
        if len(ontologies) < 2:
            return MappingSet((), needs_ontologies=True, has_plain_codes=True)
        lines = with_iris(tables, ontologies, notes)
    if not (layout := find_layout(lines, HEADINGS, {"subject", "object"}, _unnamed_columns)):
        raise ContentError(
            "no mappings table was found: it needs the columns subject_id and object_id, "
            "or SrcEntity and TgtEntity, or two IRIs or codes on each line. An ontology is no mapping file"
        )
    if marker := next((n for n, line in enumerate(lines, 1) if line.startswith(("<<<<<<< ", ">>>>>>> "))), 0):
        raise ContentError(f"line {marker} is the marker of a merge conflict; resolve that first")
    declared, is_sheet = (
        read_prefixes(yaml_in(lines[: layout.start], layout.delimiter)),
        "verdict" in layout.columns,
    )
    prefixes = declared or read_prefixes(beside)
    if for_review and not is_sheet and re.search(r"(?i)verdict|decision|\bstatus\b", layout.header or ""):
        raise ContentError("this looks like a sheet for review, so name the column of answers `verdict`")
    names = set(map(heading, (layout.header or "").split(layout.delimiter)))
    is_sssom = names >= {"subjectid", "predicateid", "objectid"} and not is_sheet
    places, further = ({}, {}) if is_sssom else _further_columns(layout, lines)
    if "relation" not in layout.columns:
        if name := relation_column(further, may_be_open=by_code):
            layout = layout._replace(columns=layout.columns | {"relation": places[name]})
        elif further and not by_code:
            unread = ", ".join(further)[:200]
            notes.append(f"No column holds relations, so each row is an equivalence. Not read: {unread}")
    if not is_sheet:
        refuse_verdicts(further)
    records = ((f"line {first}", cells) for first, _, cells in rows_in(lines, layout))
    head = read_metadata(
        beside if not declared and beside else yaml_in(lines[: layout.start], layout.delimiter)
    )
    found = read_records(with_head(records, head), curies(prefixes), for_review, is_sheet)
    if is_sssom and not (is_workbook or by_code):
        found = replace(found, content=content, beside="" if declared else beside)
    if by_code and not found.states_relations:
        # A column that marks partial links, in whatever way, may speak of any row.
        alone = Relation.CLOSE if may_mark_relations(further) else Relation.EQUIVALENT
        shapes = Links(mapping.pair for mapping in found.mappings)
        related = (replace(m, relation=shapes.shape(m.pair).relation or alone) for m in found.mappings)
        found = replace(found, mappings=tuple(related))
    return replace(found, has_plain_codes=by_code, warnings=(*found.warnings, *notes))


def _names_terms(lines: Sequence[str]) -> bool:
    """Say whether a table's columns are known, and hold IRIs or CURIEs. One with no rows counts too."""
    if not (layout := find_layout(lines, HEADINGS, {"subject", "object"}, _unnamed_columns)):
        return False
    subjects = [row["subject"] for *_, row in islice(rows_in(lines, layout), 50)]
    return not subjects or any(":" in subject for subject in subjects)


def _further_columns(layout: Layout, lines: Sequence[str]) -> tuple[dict[str, int], Columns]:
    """Give the places and the cells of the filled columns that no known heading names."""
    above = (layout.header or "".join(lines[layout.start - 1 : layout.start])).split(layout.delimiter)
    if not layout.header and any(PARENTS.fullmatch(heading(cell)) for cell in above):
        raise ContentError("this is a table of terms and their parents, not of mappings")
    headings = [cell.strip().strip('"') for cell in above if len(above) > 1]
    width = max(line.count(layout.delimiter) for line in lines[max(layout.start - 1, 0) :]) + 1
    places: dict[str, int] = {}
    for at in sorted(set(range(width)) - set(layout.columns.values())):
        name = "".join(headings[at : at + 1])
        places[name if name and name not in places else f"column {at + 1}"] = at
    keyed = places | {"subject": layout.columns["subject"]}
    rows = [cells for *_, cells in rows_in(lines, layout._replace(columns=keyed))] if places else []
    return places, {name: cells for name in places if any(cells := [row[name] for row in rows])}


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
    scores = (at for at, cell in enumerate(cells[2:4], 2) if re.fullmatch(r"[\d.,]+([eE]-?\d+)? ?%?", cell))
    return columns | dict(zip(["score"], scores, strict=False))
