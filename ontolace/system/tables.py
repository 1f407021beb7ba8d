"""Text tables, however a person or a spreadsheet saved them."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice
from typing import IO, NamedTuple

from ontolace.model.errors import ContentError

DELIMITERS = "\t|;,"
_TITLE_LINES = 20
_KEYS = ("id", "subject", "object", "srcentity")


class Layout(NamedTuple):
    """``start`` is the number of lines above the first row."""

    start: int
    delimiter: str
    columns: dict[str, int]
    header: str | None
    #: The headings of the columns that are not read.
    unread: tuple[str, ...] = ()


def decoded(content: bytes) -> tuple[str, str]:
    """Give the text and the encoding of a file whose format does not state that."""
    from bs4.dammit import UnicodeDammit

    found = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"])
    return found.unicode_markup or "", found.original_encoding or "utf-8"


def text_in(file: IO[bytes], warnings: list[str]) -> io.StringIO:
    """Decode a file, and end all its lines alike."""
    text, encoding = decoded(file.read())
    if not encoding.startswith("utf"):
        warnings.append(f"The text is not UTF-8, and was read as {encoding}")
    return io.StringIO(text, newline=None)


def heading(cell: str) -> str:
    """A column's name, however it was typed."""
    return re.sub(r"[\W_]", "", cell.lower())


def find_layout(
    lines: Sequence[str],
    headings: Mapping[str, Sequence[str]],
    required: set[str],
    unnamed: Callable[[list[str]], dict[str, int]] = lambda _: {},
) -> Layout | None:
    """The header below any titles and comments, or a first row of which ``unnamed`` can tell the columns."""
    content = (n for n, line in enumerate(lines) if line.strip() and not line.lstrip('"').startswith("#"))
    for number in islice(content, _TITLE_LINES):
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
    # A list of candidates can be longer than the module's default for a cell.
    csv.field_size_limit(1 << 26)
    reader = csv.reader(lines[layout.start :], delimiter=layout.delimiter, strict=True, skipinitialspace=True)
    # In a first column of free text, a row may well begin with a hash.
    number, keyed = layout.start + 1, 0 in map(layout.columns.get, _KEYS)
    try:
        for record in reader:
            cells = [cell.strip() for cell in record]
            is_comment = any(cells) and cells[0].startswith(("#", "```")) and (keyed or not any(cells[1:]))
            if any(cells) and not is_comment and lines[number - 1] != layout.header:
                row = {name: cells[at] if at < len(cells) else "" for name, at in layout.columns.items()}
                yield number, layout.start + reader.line_num, row
            number = layout.start + reader.line_num + 1
    except csv.Error as error:
        raise ContentError(f"line {number} has a stray or unclosed quotation mark ({error})") from error
