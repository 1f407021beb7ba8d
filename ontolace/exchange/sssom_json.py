"""Reads SSSOM as JSON."""

import json
from collections.abc import Callable
from typing import IO, Any

from ontolace.exchange.identifiers import Curies
from ontolace.exchange.records import fields_in, read_records
from ontolace.model.errors import ContentError
from ontolace.model.mapping_set import MappingSet


def read_json(file: IO[bytes], for_review: bool, curies: Callable[[dict[str, str]], Curies]) -> MappingSet:
    try:
        document = json.load(file)
    except json.JSONDecodeError as error:
        raise ContentError(f"not valid JSON, or truncated, at line {error.lineno}: {error.msg}") from error
    items = document.get("mappings")
    if not (isinstance(items, list) and all(isinstance(item, dict) for item in items)):
        raise ContentError('this JSON is no SSSOM: it needs a list of "mappings"')
    # As JSON-LD, a set has its prefixes in the context.
    maps = [own for own in (document.get("@context"), document.get("curie_map")) if isinstance(own, dict)]
    prefixes = {
        p: _text(space) for own in maps for p, space in own.items() if "://" in _text(space) and p[:1] != "@"
    }
    records = (
        (f"mapping {number}", fields_in({slot: _text(value) for slot, value in item.items()}))
        for number, item in enumerate(items, 1)
    )
    return read_records(records, curies(prefixes), for_review)[0]


def _text(value: Any) -> str:
    if isinstance(value, list):
        return "|".join(map(_text, value))
    if isinstance(value, dict):
        return _text(value.get("@id") or value.get("prefix_reference"))
    return "" if value is None else str(value).strip()
