"""Reads XLSX, XLS and ODS workbooks as their cells are shown.

python-calamine would read all three, but gives no cell's format, and so makes 111 of the code 0111.
"""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple

import openpyxl
import xlrd
from lxml import etree
from openpyxl.cell.rich_text import CellRichText

from ontolace.core.errors import ContentError, one_line

MAX_BYTES = 1 << 30
#: An ODS file may say that a cell is repeated to the sheet's end. So many filled cells are the limit.
MAX_CELLS = 50_000_000
_TABLE, _TEXT = (f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("table", "text"))
_SCRIPTS = {
    "superscript": str.maketrans("0123456789+-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻"),
    "subscript": str.maketrans("0123456789+-", "₀₁₂₃₄₅₆₇₈₉₊₋"),
}
_FORMAT_PART = re.compile(r'"[^"]*"|\\.|[0#.\-/() ]')


class Sheet(NamedTuple):
    name: str
    is_hidden: bool
    rows: list[list[Any]]


def read_sheets(content: bytes) -> list[Sheet]:
    """Raise ``ContentError`` for a file that is no workbook."""
    if not content.startswith(b"PK"):
        return _read_xls(content)
    with opened(io.BytesIO(content)) as archive:
        if "content.xml" in archive.namelist():
            return _read_ods(archive.read("content.xml"))
        # The quick way of reading keeps rich text only among the shared strings.
        sheets = (archive.read(name) for name in archive.namelist() if "worksheets/" in name)
        is_quick = not any(b"vertAlign" in sheet for sheet in sheets)
        book = openpyxl.load_workbook(io.BytesIO(content), read_only=is_quick, data_only=True, rich_text=True)
        return [
            Sheet(worksheet.title, worksheet.sheet_state != "visible", _rows_of(worksheet))
            for worksheet in book.worksheets
        ]


def sheets_named(sheets: list[Sheet], name: str | None) -> list[Sheet]:
    """Find the sheet of this name. Without a name, give all that are filled and not hidden."""
    if not name:
        return [sheet for sheet in sheets if sheet.rows and not sheet.is_hidden]
    if not (named := [sheet for sheet in sheets if sheet.name.strip().lower() == name.strip().lower()]):
        raise ContentError(f"there is no sheet {name!r}; it has {', '.join(sheet.name for sheet in sheets)}")
    return named


@contextmanager
def opened(file: Path | IO[bytes]) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(file) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                raise ContentError(f"it unpacks to more than {MAX_BYTES >> 30} GB, which is the limit")
            yield archive
    except (
        zipfile.BadZipFile,
        LookupError,
        ValueError,
        TypeError,
        SyntaxError,
        OSError,
        zlib.error,
    ) as error:
        raise ContentError(f"this is no workbook, or it is damaged ({one_line(error, 100)})") from error


def _read_xls(content: bytes) -> list[Sheet]:
    def shown(cell: Any) -> Any:
        if cell.ctype == xlrd.XL_CELL_NUMBER and cell.value >= 0:
            number_format = book.format_map[book.xf_list[cell.xf_index].format_key].format_str
            return _as_code(cell.value, number_format) or cell.value
        return bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value

    try:
        book = xlrd.open_workbook(file_contents=content, formatting_info=True, logfile=io.StringIO())
        return [
            Sheet(sheet.name, bool(sheet.visibility), [list(map(shown, row)) for row in sheet.get_rows()])
            for sheet in book.sheets()
        ]
    except Exception as error:  # xlrd lets the errors of its unpacking through.
        raise ContentError(f"this is no workbook, or it is damaged ({one_line(error, 100)})") from error


def _read_ods(content: bytes) -> list[Sheet]:
    """Each cell holds the text that it shows."""
    root, cells = etree.fromstring(content, etree.XMLParser(resolve_entities=False)), 0
    for space in root.iter(_TEXT + "s", _TEXT + "tab", _TEXT + "line-break"):
        space.text = " "
    hidden = {
        style.get(style.tag.replace("}style", "}name"))
        for style in root.iter("{*}style")
        if any(part.get(_TABLE + "display") == "false" for part in style)
    }

    def repeated(items: Iterator[tuple[Any, Any]], what: str, empty: Any) -> list[Any]:
        nonlocal cells
        found, gap = [], 0
        for element, item in items:
            times = int(element.get(f"{_TABLE}number-{what}-repeated", 1))
            if (cells := cells + (gap + times) * bool(item)) > MAX_CELLS:
                raise ContentError(f"it has more than {MAX_CELLS:,} cells, which is the limit")
            found += [empty] * gap + [item] * times if item else []
            gap = 0 if item else gap + times
        return found

    def row_of(row: Any) -> list[Any]:
        texts = ((cell, "\n".join("".join(p.itertext()) for p in cell.iterfind(_TEXT + "p"))) for cell in row)
        return repeated(texts, "columns", "")

    return [
        Sheet(
            table.get(_TABLE + "name", ""),
            table.get(_TABLE + "style-name") in hidden,
            repeated(((row, row_of(row)) for row in table.iter(_TABLE + "table-row")), "rows", []),
        )
        for table in root.iter(_TABLE + "table")
    ]


def _rows_of(sheet: Any) -> list[list[Any]]:
    """The size that a sheet states may be wrong, and styled empty rows at its end are no part of it."""
    if sheet.parent.read_only:
        sheet.reset_dimensions()
    rows = [list(map(_shown, row)) for row in sheet.iter_rows()]
    while rows and all(cell is None for cell in rows[-1]):
        rows.pop()
    return rows


def _shown(cell: Any) -> Any:
    if isinstance(value := cell.value, CellRichText):
        scripts = (getattr(getattr(part, "font", None), "vertAlign", "") for part in value)
        return "".join(
            str(part).translate(_SCRIPTS.get(script, {})) for part, script in zip(value, scripts, strict=True)
        )
    is_number = type(value) in (int, float) and value >= 0
    return (_as_code(value, cell.number_format) or value) if is_number else value


def _as_code(number: float, number_format: str) -> str:
    """Show a number by a format of digits and fixed text, such as 00000 or 00.00, unless that rounds it."""
    # A colour, a locale and padding show no text.
    parts = _FORMAT_PART.findall(pattern := re.sub(r"\[[^]]*]|_.", "", number_format.partition(";")[0]))
    if "".join(parts) != pattern or "0" not in parts or parts.count(".") > 1:
        return ""
    decimals = sum(part in "0#" for part in parts[parts.index(".") :]) if "." in parts else 0
    if float(plain := f"{number:.{decimals}f}") != number:
        return ""
    digits, shown = list(plain.replace(".", "")), []
    first = min(place for place, part in enumerate(parts) if part in "0#")
    for place, part in reversed(list(enumerate(parts))):
        if part in "0#":
            taken, digits = (digits, []) if place == first else (digits[-1:], digits[:-1])
            shown.append("".join(taken) or part.strip("#"))
        else:
            shown.append(part[1:] if part[0] == "\\" else part.strip('"'))
    return "".join(reversed(shown))
