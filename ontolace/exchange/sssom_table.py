"""An SSSOM table that can be edited cell by cell, and keeps every other byte as it was."""

import hashlib
import io
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import count

from ontolace.core.curated import Cells
from ontolace.core.errors import ContentError
from ontolace.core.mapping_set import MappingSet, Statement
from ontolace.core.parsers.tables import decoded, find_layout, heading, rows_in
from ontolace.exchange.cardinality import CARDINALITY, cardinalities
from ontolace.exchange.identifiers import Curies
from ontolace.exchange.records import HEADINGS
from ontolace.exchange.row_order import places
from ontolace.exchange.slots import OF_A_TOOL, ROW_SLOTS, SET_SLOTS, join_values
from ontolace.exchange.sssom import MANUAL, TOOL, Document
from ontolace.exchange.sssom_head import read_metadata, read_prefixes, with_prefix, without_slot, yaml_in

_SLOTS = {heading(slot): slot for slot in ROW_SLOTS}


@dataclass(eq=False)
class SssomRow:
    """``raw`` are the cells as they are written, with any quotation marks, and ``end`` is the line's end.

    A blank line or a comment has no ``statement``, and neither has a row that was added.
    """

    raw: list[str]
    end: str
    statement: Statement | None = None
    is_removed: bool = False


class SssomTable:
    """Columns go by the names of SSSOM's slots, however the header spells them."""

    def __init__(self, found: MappingSet) -> None:
        text, self._encoding = decoded(found.content)
        self._mark = found.content.removesuffix(text.encode(self._encoding, "replace"))
        lines = io.StringIO(text, newline="").readlines()
        layout = find_layout(lines, HEADINGS, {"subject", "object"})
        assert layout
        self._delimiter, self._head, self.beside = layout.delimiter, lines[: layout.start - 1], found.beside
        self._cell = re.compile(
            rf'( *"(?:[^"]|"")*"[^{self._delimiter}]*|[^{self._delimiter}]*){re.escape(self._delimiter)}'
        )
        self._header = self._row(lines[layout.start - 1])
        self.columns = [_SLOTS.get(heading(name), name) for name in map(_unquoted, self._header.raw)]
        self._body = self._rows(
            lines, layout.start, {first: last for first, last, _ in rows_in(lines, layout)}, found
        )
        self._added: list[SssomRow] = []
        #: The rows that the file had, in its order.
        self.rows = [row for row in self._body if row.statement]
        self._quotes_all = all(
            cell.startswith('"') for row in (self._header, *self.rows[:3]) for cell in row.raw
        )
        self.prefixes, self.metadata = dict(found.prefixes), read_metadata(self._yaml)
        self.curies = Curies(dict(found.prefixes), (), ())
        self.new_columns: list[str] = []
        self.new_prefixes: list[str] = []
        self._cardinalities = self._counted()

    @property
    def is_standard(self) -> bool:
        """Whether other SSSOM tools can read it, which they cannot once a spreadsheet has saved it."""
        is_clean = all(line[0] == "#" and "\t" not in line for line in self._head)
        return (
            bool(self.prefixes)
            and self._delimiter == "\t"
            and "mapping_justification" in self.columns
            and is_clean
        )

    def cells(self, row: SssomRow) -> Cells:
        """Read a row. Of two columns with one name, the first counts."""
        values = [*map(_unquoted, row.raw), *[""] * len(self.columns)]
        return dict(reversed(list(zip(self.columns, values, strict=False))))

    def change(self, row: SssomRow, cells: Cells) -> None:
        """Write those of the cells that the table has columns for, and that differ."""
        now = self.cells(row)
        for column, value in cells.items():
            if now.get(column, value) != value:
                place = self.columns.index(column)
                row.raw += [self._quoted("")] * (place + 1 - len(row.raw))
                row.raw[place] = self._quoted(value)

    def add(self, cells: Cells) -> SssomRow:
        """Add a row. Where the others have a ``record_id``, it gets one that no other branch will choose."""
        if self._record_space is not None and not cells.get("record_id"):
            digests = (hashlib.sha256(repr((n, sorted(cells.items()))).encode()) for n in count())
            ids = (self._record_space + digest.hexdigest()[:16] for digest in digests)
            cells = cells | {
                "record_id": next(record_id for record_id in ids if record_id not in self._record_ids)
            }
            self._record_ids.add(cells["record_id"])
        self._added.append(
            SssomRow([self._quoted(cells.get(column, "")) for column in self.columns], self._line_end)
        )
        return self._added[-1]

    def add_column(self, slot: str) -> None:
        """Add an empty last column, unless the table has it."""
        if slot not in self.columns:
            width, empty = len(self.columns), self._quoted("")
            for row in (*self.rows, *self._added):
                # A row that leaves off its last, empty cells needs no more of them.
                row.raw[width:width] = [empty] * (len(row.raw) >= width)
            self._header.raw.append(self._quoted(slot))
            self.columns.append(slot)
            self.new_columns.append(slot)

    def tool_of(self, row: SssomRow) -> Cells:
        """Give what the head says of the tool that found a row, unless the row says that itself."""
        cells = self.cells(row)
        is_manual = self.curies.reference(cells.get("mapping_justification", "")) == MANUAL
        # Up to storage format 3, Ontolace named itself above people's rows too.
        if is_manual and self.metadata.get("mapping_tool") == TOOL:
            return {}
        said = {slot: self.metadata[slot] for slot in self._tool_slots if not cells.get(slot)}
        return {slot: join_values(v) if isinstance(v, list) else str(v) for slot, v in said.items()}

    def move_tool_into_rows(self, spared: Collection[SssomRow]) -> None:
        """Keep what the head says of a tool from holding for the rows that are written from now on.

        The ``spared`` rows are known not to be that tool's.
        """
        if not (slots := self._tool_slots):
            return
        tools = {row: self.tool_of(row) for row in self.rows if row not in spared}
        for slot in slots:
            if any(slot in cells for cells in tools.values()):
                self.add_column(slot)
            if self.beside:
                self.beside = "".join(without_slot(self.beside.splitlines(keepends=True), slot))
            else:
                self._head = without_slot(self._head, slot)
            del self.metadata[slot]
        for row, cells in tools.items():
            self.change(row, cells)
        if read_metadata(self._yaml) != self.metadata:
            raise ContentError(f"its head names a tool for all rows; move {slots[0]} into a column")

    def add_prefix(self, prefix: str, space: str) -> None:
        if self.beside:
            self.beside = "".join(with_prefix(self.beside.splitlines(keepends=True), prefix, space))
        else:
            self._head = with_prefix(self._head, prefix, space)
        self.prefixes[prefix] = space
        self.new_prefixes.append(prefix)
        if read_prefixes(self._yaml) != self.prefixes:
            raise ContentError(
                f"the prefix {prefix} cannot be added to this curie_map; add `{prefix}: {space}`"
            )

    def to_bytes(self) -> bytes:
        """Give the file in its own encoding."""
        if len(self._mark) > 4:
            raise ContentError(f"it is not valid {self._encoding} throughout; save it as UTF-8")
        try:
            return self._mark + self._text(self._head).encode(self._encoding)
        except UnicodeEncodeError as error:
            letter = error.object[error.start]
            raise ContentError(
                f"its encoding, {self._encoding}, has no {letter!r}; save it as UTF-8"
            ) from error

    def to_text(self) -> str:
        """Give the file with its metadata above it, also if that was in a file beside it."""
        beside = (f"# {line}\n" for line in self.beside.splitlines() if line.strip() not in ("", "---"))
        return self._text([*beside, *self._head])

    def to_document(self) -> Document:
        added = set(self._added)
        rows = [row for row in self._ordered() if row.statement or row in added]
        return Document(
            self.prefixes, self.metadata, [dict(reversed(self.cells(row).items())) for row in rows]
        )

    @property
    def _tool_slots(self) -> list[str]:
        return sorted(slot for slot in OF_A_TOOL & SET_SLOTS if self.metadata.get(slot))

    @cached_property
    def _record_ids(self) -> set[str]:
        return {self.cells(row)["record_id"] for row in self.rows} if "record_id" in self.columns else set()

    @cached_property
    def _record_space(self) -> str | None:
        """How most rows' ids begin, up to the end of their prefix or namespace."""
        starts = Counter(
            re.sub(r"[^:/#]*$", "", record_id) for record_id in sorted(self._record_ids) if record_id
        )
        return starts.most_common(1)[0][0] if starts else None

    def _counted(self) -> dict[SssomRow, str]:
        """Work out each row's cardinality, if the table has a column for that."""
        if CARDINALITY not in self.columns:
            return {}
        rows = [row for row in (*self.rows, *self._added) if not row.is_removed]
        scope = self.metadata.get("cardinality_scope", [])
        values = cardinalities(
            list(map(self.cells, rows)), scope.split("|") if isinstance(scope, str) else scope
        )
        return dict(zip(rows, values, strict=True))

    @property
    def _yaml(self) -> str:
        return self.beside or yaml_in(self._head, self._delimiter)

    @property
    def _line_end(self) -> str:
        return next(filter(None, (row.end for row in (*self.rows[:1], self._header))), "\n")

    def _text(self, head: Sequence[str]) -> str:
        rows = [self._header, *self._ordered()]
        ends = [row.end or self._line_end for row in rows]
        if not (self._body or [self._header])[-1].end:
            ends[-1] = ""
        return "".join(
            [*head, *(self._delimiter.join(row.raw) + end for row, end in zip(rows, ends, strict=True))]
        )

    def _ordered(self) -> list[SssomRow]:
        """List the lines below the header, with the new rows in their places. Renew the cardinalities."""
        before, self._cardinalities = self._cardinalities, self._counted()
        for row, value in self._cardinalities.items():
            if value != before.get(row):
                self.change(row, {CARDINALITY: value})
        kept, added = ([row for row in rows if not row.is_removed] for rows in (self.rows, self._added))
        sorted_in = places(list(map(self.cells, kept)), list(map(self.cells, added))) if added else None
        # To go below a last line that has no line end would be to change that line too.
        last = len(kept) - bool(kept and not kept[-1].end)
        above: dict[SssomRow | None, list[SssomRow]] = defaultdict(list)
        wanted = sorted_in or [(last, number) for number in range(len(added))]
        for (place, _), row in sorted(zip(wanted, added, strict=True), key=lambda item: item[0]):
            above[kept[place] if place < len(kept) else None].append(row)
        found = [] if kept else above[None]
        for row in (row for row in self._body if not row.is_removed):
            found += [*above.get(row, ()), row, *above[None] * (row is kept[-1] if kept else False)]
        return found

    def _rows(
        self, lines: list[str], start: int, last_lines: dict[int, int], found: MappingSet
    ) -> list[SssomRow]:
        statements, rows, number = {s.line: s for s in found.statements}, [], start + 1
        while number <= len(lines):
            last = last_lines.get(number, number)
            rows.append(self._row("".join(lines[number - 1 : last]), statements.get(number)))
            number = last + 1
        return rows

    def _row(self, text: str, statement: Statement | None = None) -> SssomRow:
        body = text.removesuffix("\n").removesuffix("\r")
        split = (
            partial(self._cell.findall, body + self._delimiter)
            if '"' in body
            else partial(body.split, self._delimiter)
        )
        return SssomRow(split(), text[len(body) :], statement)

    def _quoted(self, value: str) -> str:
        # A decision is one line, whatever its comment holds.
        value = " ".join(value.splitlines())
        is_special = self._quotes_all or self._delimiter in value or '"' in value
        return '"' + value.replace('"', '""') + '"' if is_special else value


def _unquoted(raw: str) -> str:
    text = raw.strip()
    return text[1:-1].replace('""', '"').strip() if len(text) > 1 and text[0] == text[-1] == '"' else text
