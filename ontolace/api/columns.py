"""Takes one value, a list or a pandas Series as a column of strings."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ontolace.core.errors import InputError
from ontolace.exchange.string_table import StringTable


def column_of(values: Any, heading: str) -> tuple[StringTable, list[str], Any]:
    """Give the values as a table and as strings, and the index that a Series has."""
    if hasattr(values, "columns"):
        raise InputError("Give one column of the DataFrame, as in frame['tissue']")
    is_single = isinstance(values, str) or not isinstance(values, Iterable)
    strings = list(map(_text, [values] if is_single else values))
    labels = values.index if hasattr(values, "iloc") and hasattr(values, "index") else None
    return StringTable(Path(), [[heading], *([text] for text in strings)], 0, 0), strings, labels


def _text(value: Any) -> str:
    """A missing value, be it Python's or pandas', is an empty string."""
    if isinstance(value, str):
        return value
    return "" if str(value) in ("None", "nan", "<NA>", "NaT") else str(value)
