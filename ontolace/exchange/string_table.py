"""A user's table with a column of strings, as CSV, TSV or XLSX: read whole, and written back with
more columns.
"""

import csv
import io
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import count, islice
from pathlib import Path
from typing import Any, NoReturn

from ontolace.core.errors import ContentError, InputError, one_line
from ontolace.core.files import open_bytes, reading, replacing
from ontolace.core.parsers.tables import DELIMITERS, TITLE_LINES, heading, read_lines, records_in
from ontolace.exchange.spreadsheet import as_text

ENDINGS = (".csv", ".tsv", ".xlsx")
_MOST_COLUMNS = 16_384
#: One of the added columns says what the others answer.
_QUESTION = "for"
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

    @property
    def heading(self) -> str:
        return _text(self.rows[self.header][self.column]).strip()

    @property
    def place(self) -> str:
        """Says where the strings were read."""
        return f"column {self.heading!r}" + f" of sheet {self.sheet!r}" * (self.sheet is not None)

    def cells(self, name: str) -> list[str] | None:
        """Read another column, if the table has one with exactly this heading."""
        return self._cells(self._headings.index(name)) if name in self._headings else None

    def answers(self, stem: str, names: Collection[str], question: str) -> str:
        """Choose how the headings of some answers begin, such as `match_`, so that none is the user's own.

        Columns are taken for earlier answers if the table has most of them, and for the same ``question``.
        """
        for number in count(1):
            start = f"{stem}{str(number) * (number > 1)}_"
            held = {start + name for name in (*names, _QUESTION)}.intersection(self._headings)
            asked = set(map(heading, self.cells(start + _QUESTION) or ())) - {""}
            is_earlier = (
                2 * len(held) > len(names) and asked <= {heading(question)} and self.heading not in held
            )
            if is_earlier or not held:
                break
        return start

    def write(self, path: Path, stem: str, answers: dict[str, Sequence[Any]], question: str) -> None:
        """Write the table with further columns, or with earlier ``answers`` filled in anew."""
        start = self.answers(stem, answers, question)
        *first, last = answers.items()
        answers = dict([*first, (_QUESTION, [question] * len(last[1])), last])
        width, sheet = max(map(len, self.rows)), None
        if is_workbook := path.suffix.lower() == ".xlsx":
            from ontolace.exchange.workbook import SheetXml, write_new

            with reading(self.path):
                sheet = None if self.sheet is None else SheetXml(self.path, self.sheet)
            width = max(width, sheet.width(self.header)) if sheet else width
        headings = self._headings + [""] * (width - len(self._headings))
        headings += [start + name for name in answers if start + name not in headings]
        if is_workbook and len(headings) > _MOST_COLUMNS:
            raise InputError(f"{self.path}: the sheet has no free columns, as when a whole row is merged")
        columns = [
            (headings.index(start + name), (start + name, *values)) for name, values in answers.items()
        ]
        added = ((row, at, cell) for at, values in columns for row, cell in enumerate(values, self.header))
        with replacing(path) as scratch:
            if sheet:
                sheet.write(added, scratch)
            elif is_workbook:
                given = ((r, c, value) for r, row in enumerate(self.rows) for c, value in enumerate(row))
                write_new((*given, *added), scratch)
            else:
                rows = [row + [""] * (len(headings) - len(row)) for row in self.rows[self.header :]]
                for row, place, value in added:
                    rows[row - self.header][place] = value
                delimiter = "\t" if path.suffix.lower() == ".tsv" else ";" if self.delimiter == ";" else ","
                scratch.write_bytes(_delimited([*self.rows[: self.header], *rows], delimiter))

    @property
    def _headings(self) -> list[str]:
        return [_text(cell).strip() for cell in self.rows[self.header]]

    def _cells(self, place: int) -> list[str]:
        cells = (row[place] if place < len(row) else None for row in self.rows[self.header + 1 :])
        return [_GUARD.sub("", _text(cell)) for cell in cells]


def read_strings(path: Path, column: str | None, sheet: str | None = None) -> StringTable:
    """Find the ``column`` by its heading, in a workbook on the ``sheet`` or on the only one that fits.

    A table with only one column needs no name, and a .txt file has no heading.
    """
    warnings: list[str] = []
    with reading(path):
        with open_bytes(path) as file:
            if file.read(4) == b"PK\x03\x04":
                return _read_workbook(path, column, sheet)
        if sheet is not None:
            raise ContentError("it is no workbook, and so has no sheets")
        lines = read_lines(path, warnings)
        if column is None and path.suffix.lower() == ".txt":
            return StringTable(path, [["text"], *([line.rstrip("\n")] for line in lines)], 0, 0)
        rows = _parsed(lines, delimiter := _delimiter(lines, column))
        found = _header(rows, column) or _refuse([rows], column)
        return StringTable(
            path, rows, *found, delimiter or ",", None, tuple(f"{path}: {w}" for w in warnings)
        )


def _read_workbook(path: Path, column: str | None, name: str | None) -> StringTable:
    from ontolace.core.parsers.workbooks import read_sheets, sheets_named
    from ontolace.exchange.workbook import SheetXml

    sheets = sheets_named(read_sheets(path.read_bytes()), name)
    # Without a heading to go by, a sheet of notes looks just like a list of strings.
    fitting = [each for each in sheets if not column or _header(each.rows, column)]
    if len(fitting) > 1:
        raise ContentError(
            f"the sheets {' and '.join(repr(each.name) for each in fitting)} "
            f"{f'have a column {column!r}' if column else 'may hold the strings'}; name one with --sheet"
        )
    if not (found := _header(fitting[0].rows, column) if fitting else None):
        _refuse([each.rows for each in sheets], column)
    if rows := (sheet := SheetXml(path, fitting[0].name)).uncomputed(found[1]):
        raise ContentError(
            f"row {rows[0]} has a formula without a stored value; open the file in a spreadsheet, and save it"
        )
    # A cell that is merged down the column is shown in each of its rows.
    (header, place), cells = found, fitting[0].rows
    for top, *below in (merged for merged in sheet.merged_rows(place) if header < merged[0] < len(cells)):
        for row in (cells[number] for number in below if number < len(cells)):
            row += [None] * (place + 1 - len(row))
            row[place : place + 1] = cells[top][place : place + 1] or [None]
    return StringTable(path, cells, *found, sheet=fitting[0].name)


def _refuse(tables: Sequence[Rows], column: str | None) -> NoReturn:
    # A title has only one cell, so the header is the first row that has more.
    firsts = [row for rows in tables for row in rows[:TITLE_LINES]]
    widest = max(firsts, key=lambda row: min(sum(map(bool, row)), 2), default=[])
    names = one_line(", ".join(filter(None, map(_text, widest))), 200) or "none"
    raise ContentError(
        f"{f'there is no column {column!r}' if column else 'name the column with --column'}; it has {names}"
    )


def _delimited(rows: Rows, delimiter: str) -> bytes:
    csv.writer(text := io.StringIO(newline=""), delimiter=delimiter).writerows(map(_as_text, rows))
    content = text.getvalue()
    # Excel needs the byte order mark to read a CSV file as UTF-8.
    return content.encode("utf-8" if delimiter == "\t" or content.isascii() else "utf-8-sig")


def _delimiter(lines: list[str], column: str | None) -> str:
    """Find what parts the header's cells. A table of one column has nothing, and its rows may hold commas."""
    content = [line for line in lines[:TITLE_LINES] if line.strip()]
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
    try:
        return [cells for *_, cells in records_in(lines, delimiter or "\0", keeps_spaces=True)]
    except ContentError:
        if delimiter not in ("", "\t"):
            raise
        # Most programs write such a table without quoting, so a quotation mark is only text.
        return [line.rstrip("\n").split(delimiter or "\0") for line in lines]


def _header(rows: Rows, column: str | None) -> tuple[int, int] | None:
    for number, row in enumerate(islice(rows, TITLE_LINES)):
        if column and (place := _place(row, column)) is not None:
            return number, place
        if not column and (named := [place for place, cell in enumerate(row) if _text(cell).strip()]):
            is_alone = all(
                not _text(cell).strip() for cells in rows for at, cell in enumerate(cells) if at != named[0]
            )
            return (number, named[0]) if is_alone else None
    return None


def _place(row: Sequence[Any], name: str) -> int | None:
    """A heading that is written just so comes before one that differs in case or spacing."""
    cells = [_text(cell).strip() for cell in row]
    found = [at for at, cell in enumerate(cells) if cell == name] or [
        at for at, cell in enumerate(cells) if heading(cell) == heading(name) != ""
    ]
    if len(found) > 1:
        raise ContentError(
            f"the columns {found[0] + 1} and {found[1] + 1} are both headed {name!r}; rename one"
        )
    return found[0] if found else None


def _text(cell: Any) -> str:
    return "" if cell is None else str(cell)


def _as_text(row: list[Any]) -> list[Any]:
    return [
        as_text(cell)
        if isinstance(cell, str) and not (cell[:1].isalnum() or _HARMLESS.fullmatch(cell))
        else cell
        for cell in row
    ]
