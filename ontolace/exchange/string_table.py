"""A user's table with a column of strings, as CSV, TSV or XLSX: read whole, and written back with
more columns.
"""

import csv
import io
import re
import zipfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from ontolace.exchange.spreadsheet import as_text
from ontolace.model.errors import ContentError, one_line
from ontolace.system.files import open_bytes, opening_of, reading, replacing
from ontolace.system.tables import DELIMITERS, heading, text_in

ENDINGS = (".csv", ".tsv", ".xlsx")
MAX_WORKBOOK = 1 << 30
_TITLE_LINES = 20
#: A signed number or word, such as -80 or +ve, calls nothing in a spreadsheet, and so stays as it is.
_HARMLESS = re.compile(r"\s*[+\-][\w\s.,%/°\-]*")
_GUARD = re.compile(r"^'(?=[=+\-@])")

Rows = list[list[Any]]


@dataclass(frozen=True)
class StringTable:
    """``rows[header]`` names the columns. A workbook has its ``sheet``, and a text file its ``delimiter``."""

    path: Path
    rows: Rows
    header: int
    column: int
    delimiter: str = ","
    sheet: str | None = None
    warnings: tuple[str, ...] = ()

    @property
    def texts(self) -> list[str]:
        return self._cells(self.column)

    def cells(self, name: str) -> list[str] | None:
        """Read another column, if the table has it."""
        place = _place(self.rows[self.header], name)
        return None if place is None else self._cells(place)

    def write(self, path: Path, added: dict[str, Sequence[Any]]) -> None:
        """Write the table with further columns. One that it has already is filled in anew."""
        width, places = max(map(len, self.rows)), {}
        for name in added:
            own = _place(self.rows[self.header], name)
            places[name], width = (width, width + 1) if own in (None, self.column) else (own, width)
        columns = [(places[name], (name, *values)) for name, values in added.items()]
        with replacing(path) as scratch:
            if path.suffix.lower() == ".xlsx":
                cells = ((row, at, cell) for at, own in columns for row, cell in enumerate(own, self.header))
                self._write_workbook(scratch, cells)
                return
            rows = [row + [""] * (width - len(row)) for row in self.rows[self.header :]]
            for place, values in columns:
                for row, value in zip(rows, values, strict=True):
                    row[place] = value
            text = io.StringIO(newline="")
            delimiter = "\t" if path.suffix.lower() == ".tsv" else ";" if self.delimiter == ";" else ","
            csv.writer(text, delimiter=delimiter).writerows(map(_as_text, (*self.rows[: self.header], *rows)))
            content = text.getvalue()
            # Excel needs the byte order mark to read a CSV file as UTF-8.
            scratch.write_bytes(
                content.encode("utf-8" if delimiter == "\t" or content.isascii() else "utf-8-sig")
            )

    def _cells(self, place: int) -> list[str]:
        cells = (row[place] if place < len(row) else None for row in self.rows[self.header + 1 :])
        return [_GUARD.sub("", _text(cell)) for cell in cells]

    def _write_workbook(self, path: Path, added: Iterable[tuple[int, int, Any]]) -> None:
        """A workbook keeps its other sheets, its styles and its own formulas."""
        import openpyxl
        from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

        book = openpyxl.Workbook() if self.sheet is None else _workbook(self.path)
        sheet = book.active if self.sheet is None else book[self.sheet]
        own = [
            (r, c, value)
            for r, row in enumerate(self.rows)
            for c, value in enumerate(row)
            if self.sheet is None
        ]
        for row, place, value in (*own, *added):
            cell = sheet.cell(row + 1, place + 1)
            cell.value = (
                ILLEGAL_CHARACTERS_RE.sub("\ufffd", value) or None if isinstance(value, str) else value
            )
            if isinstance(cell.value, str):
                cell.data_type = "s"
        book.save(path)


def read_strings(path: Path, column: str | None) -> StringTable:
    """Find the ``column`` by its heading.

    A table with only one needs no name, and a .txt file has no heading.
    """
    warnings: list[str] = []
    with reading(path):
        with open_bytes(path) as file:
            is_workbook = file.read(4) == b"PK\x03\x04"
        if is_workbook:
            sheets = _workbook(path, read_only=True, data_only=True)
            tables = [(",", sheet.title, _rows_of(sheet)) for sheet in sheets.worksheets]
            sheets.close()
        else:
            opening_of(path)
            with open_bytes(path) as file:
                lines = text_in(file, warnings).readlines()
            if column is None and path.suffix.lower() == ".txt":
                return StringTable(path, [["text"], *([line.rstrip("\n")] for line in lines)], 0, 0)
            delimiter = _delimiter(lines, column)
            tables = [(delimiter or ",", None, _parsed(lines, delimiter))]
        for delimiter, sheet, rows in tables:
            if found := _header(rows, column):
                return StringTable(
                    path, rows, *found, delimiter, sheet, tuple(f"{path}: {w}" for w in warnings)
                )
        # A title has only one cell, so the header is the first row that has more.
        firsts = [row for *_, rows in tables for row in rows[:_TITLE_LINES]]
        widest = max(firsts, key=lambda row: min(sum(map(bool, row)), 2), default=[])
        names = one_line(", ".join(filter(None, map(_text, widest))), 200) or "none"
        raise ContentError(
            f"{f'there is no column {column!r}' if column else 'name the column with --column'}; "
            f"it has {names}"
        )


def _delimiter(lines: list[str], column: str | None) -> str:
    """Find what parts the header's cells. A table of one column has nothing, and its rows may hold commas."""
    content = [line for line in lines[:_TITLE_LINES] if line.strip()]
    for line in content if column else content[:1]:
        if column and heading(line) == heading(column) and not line.rstrip("\n").endswith(tuple(DELIMITERS)):
            return ""
        for delimiter in DELIMITERS:
            if len(cells := next(csv.reader([line], delimiter=delimiter))) > 1 and (
                not column or _place(cells, column) is not None
            ):
                return delimiter
    return max(DELIMITERS, key="".join(content).count) if column else ""


def _parsed(lines: list[str], delimiter: str) -> Rows:
    csv.field_size_limit(1 << 26)
    reader = csv.reader(lines, delimiter=delimiter or "\0", strict=True)
    try:
        return list(reader)
    except csv.Error as error:
        if delimiter in ("", "\t"):
            # Most programs write such a table without quoting, so a quotation mark is only text.
            return [line.rstrip("\n").split(delimiter or "\0") for line in lines]
        raise ContentError(
            f"line {reader.line_num} has a stray or unclosed quotation mark ({error})"
        ) from error


def _header(rows: Rows, column: str | None) -> tuple[int, int] | None:
    for number, row in enumerate(islice(rows, _TITLE_LINES)):
        if column and (place := _place(row, column)) is not None:
            return number, place
        if not column and (named := [place for place, cell in enumerate(row) if _text(cell).strip()]):
            is_alone = all(
                not _text(cell).strip() for own in rows for at, cell in enumerate(own) if at != named[0]
            )
            return (number, named[0]) if is_alone else None
    return None


def _place(row: Sequence[Any], name: str) -> int | None:
    """A heading that is written just so comes before one that differs in case or spacing."""
    cells = [_text(cell).strip() for cell in row]
    alike = (at for at, cell in enumerate(cells) if heading(cell) == heading(name) != "")
    return cells.index(name) if name in cells else next(alike, None)


def _workbook(path: Path, **options: bool) -> Any:
    import openpyxl

    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_WORKBOOK:
                raise ContentError(f"it unpacks to more than {MAX_WORKBOOK >> 30} GB, which is the limit")
        return openpyxl.load_workbook(io.BytesIO(path.read_bytes()), **options)
    except (zipfile.BadZipFile, LookupError, ValueError, TypeError, SyntaxError, OSError) as error:
        raise ContentError(f"this is no XLSX workbook, or it is damaged ({one_line(error, 100)})") from error


def _rows_of(sheet: Any) -> Rows:
    """The size that a sheet states may be wrong, and styled empty rows at its end are no part of
    the table.
    """
    sheet.reset_dimensions()
    rows = [list(row) for row in sheet.iter_rows(values_only=True)]
    while rows and all(cell is None for cell in rows[-1]):
        rows.pop()
    return rows


def _text(cell: Any) -> str:
    return "" if cell is None else str(cell)


def _as_text(row: list[Any]) -> list[Any]:
    return [
        as_text(cell)
        if isinstance(cell, str) and not (cell[:1].isalnum() or _HARMLESS.fullmatch(cell))
        else cell
        for cell in row
    ]
