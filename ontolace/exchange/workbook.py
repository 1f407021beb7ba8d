"""Writes new XLSX workbooks, and adds cells to one sheet without touching the rest.

openpyxl cannot do the second: on saving, it drops each formula's value and all that it does not model.
"""

import posixpath
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import openpyxl
from lxml import etree
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter
from openpyxl.utils.cell import coordinate_to_tuple, range_boundaries

from ontolace.core.parsers.workbooks import opened

#: A row's place, a column's place, both from 0, and a value.
Cell = tuple[int, int, Any]
_PARSER = etree.XMLParser(resolve_entities=False)


def write_new(cells: Iterable[Cell], path: Path) -> None:
    """Write a workbook of one sheet."""
    book = openpyxl.Workbook()
    _fill(book.active, cells)
    book.save(path)


def write_tables(tables: Mapping[str, Sequence[Sequence[Any]]], path: Path) -> None:
    """Write a sheet for each table, whose first row stays in view and has a filter."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in tables.items():
        sheet = book.create_sheet(name)
        _fill(sheet, ((r, c, value) for r, row in enumerate(rows) for c, value in enumerate(row)))
        sheet.freeze_panes, sheet.auto_filter.ref = "A2", sheet.dimensions
        for heading, column in zip(sheet[1], zip(*rows, strict=True), strict=True):
            heading.font = Font(bold=True)
            widest = max(len(str(value or "")) for value in column)
            sheet.column_dimensions[heading.column_letter].width = min(widest + 4, 60)
    book.save(path)


def _fill(sheet: Any, cells: Iterable[Cell]) -> None:
    """No text is taken for a formula."""
    for row, column, value in cells:
        cell = sheet.cell(row + 1, column + 1)
        cell.value = _legal(value) or None if isinstance(value, str) else value
        if isinstance(cell.value, str):
            cell.data_type = "s"


class SheetXml:
    """One sheet as the file has it."""

    def __init__(self, path: Path, name: str) -> None:
        self._path = path
        with opened(path) as archive:
            self._member = _member_of(archive, name)
            self._root = etree.fromstring(archive.read(self._member), _PARSER)
            self._data = self._root.find("{*}sheetData")
            self._rows = _numbered(self._data.iterfind("{*}row"), int)

    def width(self, top: int) -> int:
        """Count the columns that merged ranges take, from the row ``top`` down."""
        return max((right for _, _, right, bottom in self._merged() if bottom > top), default=0)

    def merged_rows(self, column: int) -> list[range]:
        """List the places of the rows of each merged range that begins in a column."""
        return [range(top - 1, bottom) for left, top, _, bottom in self._merged() if left == column + 1]

    def _merged(self) -> list[tuple[int, int, int, int]]:
        return [range_boundaries(merged.get("ref")) for merged in self._root.iterfind(".//{*}mergeCell")]

    def uncomputed(self, column: int) -> list[int]:
        """List the numbers of the rows whose cell in a column is a formula without a stored value."""
        rows = ((number, row) for number, row in self._rows.items() if row.find(".//{*}f") is not None)
        return [
            number
            for number, row in rows
            if (cell := _cells_in(row).get(column + 1)) is not None and cell.find("{*}f") is not None
            if not cell.findtext("{*}v") and cell.get("t") != "str"
        ]

    def write(self, cells: Iterable[Cell], path: Path) -> None:
        """Write the workbook with some cells filled in, row by row. A formula stays."""
        last, held = 0, dict[int, Any]()
        for row, column, value in sorted(cells, key=lambda cell: cell[:2]):
            if last != row + 1:
                last = row + 1
                element = self._placed(self._data, self._rows, last, "row", str(last))
                element.attrib.pop("spans", None)
                held = _cells_in(element)
            cell = self._placed(element, held, column + 1, "c", f"{get_column_letter(column + 1)}{last}")
            if cell.find("{*}f") is None:
                self._fill(cell, value)
        if (size := self._root.find("{*}dimension")) is not None and held:
            width = max(max(_cells_in(row), default=1) for row in self._rows.values())
            size.set("ref", f"A1:{get_column_letter(width)}{max(self._rows)}")
        sheet = etree.tostring(self._root, xml_declaration=True, encoding="UTF-8", standalone=True)
        with opened(self._path) as archive:
            members = [(member, archive.read(member)) for member in archive.infolist()]
        with zipfile.ZipFile(path, "w") as out:
            for member, content in members:
                out.writestr(member, sheet if member.filename == self._member else content)

    def _placed(self, parent: Any, children: dict[int, Any], number: int, tag: str, reference: str) -> Any:
        """Find a row or a cell by its number, or make it in its place."""
        if number not in children:
            new = self._element(tag, r=reference)
            before = next((children[above] for above in range(number - 1, 0, -1) if above in children), None)
            parent.insert(0, new) if before is None else before.addnext(new)
            children[number] = new
        children[number].set("r", reference)
        return children[number]

    def _fill(self, cell: Any, value: Any) -> None:
        cell[:] = []
        cell.attrib.pop("t", None)
        if isinstance(value, str) and value:
            cell.set("t", "inlineStr")
            cell.append(inline := self._element("is"))
            inline.append(text := self._element("t"))
            text.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")
            text.text = _legal(value)
        elif value not in (None, ""):
            cell.append(number := self._element("v"))
            number.text = str(value)

    def _element(self, tag: str, **attributes: str) -> Any:
        return self._root.makeelement(etree.QName(etree.QName(self._root).namespace, tag), attributes)


def _member_of(archive: zipfile.ZipFile, sheet: str) -> str:
    """Follow the package's relationships to the workbook, and the workbook's to a sheet."""

    def related(part: str, key: str, ending: str) -> str:
        folder, name = posixpath.split(part)
        listed = etree.fromstring(archive.read(posixpath.join(folder, "_rels", f"{name}.rels")), _PARSER)
        (target,) = (
            relationship.get("Target")
            for relationship in listed
            if f"/{relationship.get(key)}".endswith(f"/{ending}")
        )
        return str(posixpath.normpath(posixpath.join("/", folder, target)).lstrip("/"))

    book = related("", "Type", "officeDocument")
    sheets = etree.fromstring(archive.read(book), _PARSER).iterfind("{*}sheets/{*}sheet")
    (found,) = (entry for entry in sheets if entry.get("name") == sheet)
    (key,) = (value for name, value in found.attrib.items() if name.endswith("}id"))
    return related(book, "Id", key)


def _numbered(elements: Iterable[Any], number_in: Any) -> dict[int, Any]:
    """A row or a cell that states no place follows the one before it."""
    found, number = {}, 0
    for element in elements:
        number = number_in(element.get("r")) if element.get("r") else number + 1
        found[number] = element
    return found


def _cells_in(row: Any) -> dict[int, Any]:
    return _numbered(row.iterfind("{*}c"), lambda reference: coordinate_to_tuple(reference)[1])


def _legal(text: str) -> str:
    return str(ILLEGAL_CHARACTERS_RE.sub("\ufffd", text))
