"""Tables for people to open in a spreadsheet."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import IO

from ontolace.core.files import replacing

ENDINGS = (".csv", ".tsv")


def write_rows(rows: Iterable[Sequence[object]], out: IO[str], delimiter: str = ",") -> None:
    """Excel needs the byte order mark."""
    out.write("\ufeff")
    csv.writer(out, delimiter=delimiter).writerows(map(as_text, row) for row in rows)


def write_spreadsheet(rows: Iterable[Sequence[object]], path: Path) -> None:
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as out:
        write_rows(rows, out, "\t" if path.suffix.lower() == ".tsv" else ",")


def as_text(cell: object) -> object:
    """Keep a spreadsheet from taking a cell for a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell
