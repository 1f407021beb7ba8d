"""Text tables, however a person or a spreadsheet saved them."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import IO, NamedTuple

from ontolace.core.errors import ContentError
from ontolace.core.files import WORKBOOK_STARTS, open_bytes, opening_of

DELIMITERS = "\t|;,"
#: A header may stand below so many lines of titles.
TITLE_LINES = 20
# A list of candidates can be longer than the module's default for a cell.
_CONTROL = re.compile("[\x01-\x08\x0e-\x1a]")
_LONGEST_CELL = 1 << 26
_KEYS = ("subject", "object", "srcentity")


class Layout(NamedTuple):
    """``start`` is the number of lines above the first row."""

    start: int
    delimiter: str
    columns: dict[str, int]
    header: str | None
    #: The headings of the columns that are not read.
    unread: tuple[str, ...] = ()


class Table(NamedTuple):
    """A text file or one ``sheet``. Each row has the number of its line, and as many cells as any other."""

    rows: list[tuple[int, list[str]]]
    sheet: str = ""

    @classmethod
    def of(cls, rows: Iterable[tuple[int, Sequence[object]]], sheet: str = "") -> "Table":
        texts = [(number, list(map(cell_text, cells))) for number, cells in rows]
        width = max((at + 1 for _, cells in texts for at, cell in enumerate(cells) if cell), default=0)
        return cls([(number, (cells + [""] * width)[:width]) for number, cells in texts], sheet)


def tables_in(content: bytes, sheet: str, warnings: list[str]) -> list[Table]:
    """Read the sheets of a workbook, or only the named one, or else the one table of a text file."""
    if content.startswith(WORKBOOK_STARTS):
        from ontolace.core.parsers.workbooks import read_sheets, sheets_named

        return [Table.of(enumerate(s.rows, 1), s.name) for s in sheets_named(read_sheets(content), sheet)]
    lines = text_in(io.BytesIO(content), warnings).readlines()
    try:
        records = list(records_in(lines, delimiter := delimiter_of(lines)))
    except ContentError:
        if delimiter != "\t":
            raise
        # Most programs write such a table without quoting, so a quotation mark is only text.
        records = [(number, number, line.split("\t")) for number, line in enumerate(lines, 1)]
    return [Table.of((first, cells) for first, _, cells in records)]


def delimiter_of(lines: Sequence[str]) -> str:
    """Choose the delimiter that parts the most lines into as many cells as a header or a first row has.

    csv.Sniffer gives up on a title above the header, and on rows that leave out their last empty cells.
    """

    def fit(delimiter: str) -> int:
        sample = [line.replace("\0", "") for line in lines[:200] if line.strip() and line[0] != "#"]
        widths = [len(cells) for cells in csv.reader(sample, delimiter=delimiter, skipinitialspace=True)]
        fits = (
            sum(2 * (width == own) + (1 < width < own) - 2 * (width > own) for width in widths[at:])
            for at, own in enumerate(widths[:TITLE_LINES])
            if own > 1
        )
        return max(fits, default=0)

    csv.field_size_limit(_LONGEST_CELL)
    return max(DELIMITERS, key=fit)


def cell_text(cell: object) -> str:
    """A workbook may hold the code 111110 as the number 111110.0."""
    return (
        ""
        if cell is None
        else str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell).strip()
    )


def decoded(content: bytes) -> tuple[str, str]:
    """Give the text and the encoding of a file whose format does not state that."""
    from bs4.dammit import UnicodeDammit

    found = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"])
    return found.unicode_markup or "", found.original_encoding or "utf-8"


def text_in(file: IO[bytes], warnings: list[str]) -> io.StringIO:
    """Decode a file, and end all its lines alike."""
    text, encoding = decoded(file.read())
    if 20 * len(_CONTROL.findall(text[:4096])) > len(text[:4096]) > 0:
        raise ContentError("this is no text, and no workbook either; the file may be damaged")
    if not encoding.startswith("utf"):
        warnings.append(f"The text is not UTF-8, and was read as {encoding}")
    return io.StringIO(text, newline=None)


def read_lines(path: Path, warnings: list[str]) -> list[str]:
    """Read a user's text file, which may be gzipped. Raise ``ContentError`` for one that is no text."""
    opening_of(path)
    with open_bytes(path) as file:
        return text_in(file, warnings).readlines()


def records_in(
    lines: Sequence[str], delimiter: str, start: int = 0, keeps_spaces: bool = False
) -> Iterator[tuple[int, int, list[str]]]:
    """Yield the cells of each record from the line ``start`` on, with the numbers of its first and last line.

    Raises:
        ContentError: If a quotation mark leaves it open where a cell ends.
    """
    csv.field_size_limit(_LONGEST_CELL)
    reader = csv.reader(lines[start:], delimiter=delimiter, strict=True, skipinitialspace=not keeps_spaces)
    first = start + 1
    try:
        for cells in reader:
            yield first, start + reader.line_num, cells
            first = start + reader.line_num + 1
    except csv.Error as error:
        raise ContentError(f"line {first} has a stray or unclosed quotation mark ({error})") from error


def heading(cell: str) -> str:
    """A column's name, however it was typed."""
    return re.sub(r"[\W_]", "", cell.lower())


def is_usagi(cells: Sequence[str]) -> bool:
    """Say whether a row is the header of one of Usagi's files, which lists both codes and their mappings."""
    return {"sourcecode", "sourcename", "mappingstatus"} <= set(map(heading, cells))


def find_layout(
    lines: Sequence[str],
    headings: Mapping[str, Sequence[str]],
    required: set[str],
    unnamed: Callable[[list[str]], dict[str, int]] = lambda _: {},
) -> Layout | None:
    """The header below any titles and comments, or a first row of which ``unnamed`` can tell the columns."""
    content = (n for n, line in enumerate(lines) if line.strip() and not line.lstrip('"').startswith("#"))
    for number in islice(content, TITLE_LINES):
        for delimiter in DELIMITERS:
            cells = [cell.strip().strip('"') for cell in lines[number].split(delimiter)]
            names = list(map(heading, cells))
            columns = {
                column: names.index(next(name for name in known if name in names))
                for column, known in headings.items()
                if not set(known).isdisjoint(names)
            }
            if required <= columns.keys():
                unread = tuple(cell for at, cell in enumerate(cells) if cell and at not in columns.values())
                return Layout(number + 1, delimiter, columns, lines[number], unread)
            if columns := unnamed(cells):
                return Layout(number, delimiter, columns, None)
    return None


def rows_in(lines: Sequence[str], layout: Layout) -> Iterator[tuple[int, int, dict[str, str]]]:
    """Yield each row with its first and last line, but no blank row, comment or repeated header."""
    # In a first column of free text, a row may well begin with a hash.
    is_keyed = 0 in map(layout.columns.get, _KEYS)
    for first, last, record in records_in(lines, layout.delimiter, layout.start):
        cells = [cell.strip() for cell in record]
        is_comment = any(cells) and cells[0].startswith(("#", "```")) and (is_keyed or not any(cells[1:]))
        if any(cells) and not is_comment and lines[first - 1] != layout.header:
            yield (
                first,
                last,
                {name: cells[at] if at < len(cells) else "" for name, at in layout.columns.items()},
            )
