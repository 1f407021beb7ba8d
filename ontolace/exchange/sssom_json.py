"""Reads and writes SSSOM as JSON."""

import json
import math
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any

from ontolace.core.errors import ContentError
from ontolace.core.mapping_set import MappingSet
from ontolace.core.prefixes import STANDARD_PREFIXES
from ontolace.exchange.identifiers import Curies
from ontolace.exchange.records import fields_in, read_records, with_head
from ontolace.exchange.slots import LISTS, NUMBERS, ROW_SLOTS, SET_SLOTS, join_values, split_values
from ontolace.exchange.sssom import Document, document_of


def read_json(file: IO[bytes], for_review: bool, curies: Callable[[dict[str, str]], Curies]) -> MappingSet:
    try:
        document = json.load(file)
    except json.JSONDecodeError as error:
        raise ContentError(f"not valid JSON, or truncated, at line {error.lineno}: {error.msg}") from error
    items = document.get("mappings")
    if not (isinstance(items, list) and all(isinstance(item, dict) for item in items)):
        raise ContentError('this JSON is no SSSOM: it needs a list of "mappings"')
    # As JSON-LD, a set has its prefixes in the context.
    maps = [
        declared
        for declared in (document.get("@context"), document.get("curie_map"))
        if isinstance(declared, dict)
    ]
    prefixes = {
        p: _text(space)
        for declared in maps
        for p, space in declared.items()
        if "://" in _text(space) and p[:1] != "@"
    }
    records = (
        (f"mapping {number}", fields_in({slot: _text(value) for slot, value in item.items()}))
        for number, item in enumerate(items, 1)
    )
    return read_records(with_head(records, document), curies(prefixes), for_review)


def _text(value: Any) -> str:
    if isinstance(value, list):
        return join_values(map(_text, value))
    if isinstance(value, dict):
        return _text(value.get("@id") or value.get("prefix_reference"))
    return "" if value is None else str(value).strip()


def write_json(mappings: MappingSet, out: IO[str]) -> None:
    dump_json(document_of(mappings), out)


def dump_json(document: Document, out: IO[str]) -> list[str]:
    """Write a set, and list the columns and metadata that were left out because SSSOM has no such slot."""
    head = {slot: _typed(slot, value) for slot, value in document.metadata.items() if slot in SET_SLOTS}
    rows = [
        {slot: _typed(slot, v) for slot, v in row.items() if v and slot in ROW_SLOTS} for row in document.rows
    ]
    # sssom-py looks for the prefixes in the context alone.
    context = {"@vocab": STANDARD_PREFIXES["sssom"]} | {
        prefix: {"@id": space, "@prefix": True} for prefix, space in document.prefixes.items()
    }
    json.dump({"@context": context, **head, "mappings": rows}, out, indent=2, ensure_ascii=False)
    out.write("\n")
    used = {slot for row in document.rows for slot, value in row.items() if value}
    return sorted((used - ROW_SLOTS) | (document.metadata.keys() - SET_SLOTS))


def _typed(slot: str, value: Any) -> Any:
    if slot in LISTS and isinstance(value, str):
        return split_values(value)
    with suppress(ValueError, TypeError):
        if slot in NUMBERS and math.isfinite(float(value)):
            return float(value)
    return value
