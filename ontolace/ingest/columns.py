"""Finds the header and the rows of a table of terms, and tells each column's role."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Self

from ontolace.core.errors import ContentError, one_line
from ontolace.core.ids import CODE
from ontolace.core.parsers.tables import TITLE_LINES, Table, heading, is_usagi
from ontolace.ingest.headings import Heading, read_heading

Rows = list[tuple[int, list[str]]]

ADVICE = "Say which with `ontolace ingest FILE --column {}=HEADING`"
#: A column is of a kind if this share of its filled cells is.
MOSTLY = 0.9
#: Only one column can have each of these roles.
_SINGLE = ("id", "code", "parent", "obsolete", "status", "replaced_by", "type", "depth", "path")
_FOOTNOTE_MARK = re.compile(r"\W+|.*:|[(\[]\w+[)\]]|\d+\)")
# In a ROBOT template, a second row of headings says what each column is.
_TEMPLATE = re.compile(r"LABEL\b|A[LT]? |SC ")
_DIRECTIVE = re.compile(r"^A[LT]? | SPLIT=.|\^\^[\w:]+")
PATH_STEP = re.compile(r" > | » | :: ")


class NoTerms(ContentError):
    """Nothing in a table suggests that it lists terms."""


@dataclass(frozen=True, eq=False)
class Column:
    place: int
    heading: str
    said: Heading
    cells: list[str]

    @cached_property
    def filled(self) -> list[str]:
        return list(filter(None, self.cells))

    @cached_property
    def distinct(self) -> int:
        return len(set(self.filled))

    @cached_property
    def has_codes(self) -> bool:
        return self.mostly(CODE.fullmatch)

    @cached_property
    def has_words(self) -> bool:
        return not self.has_codes and 2 * sum(bool(re.search(r"[^\W\d_]", c)) for c in self.filled) > len(
            self.filled
        )

    @property
    def is_key(self) -> bool:
        return self.distinct >= MOSTLY * len(self.cells)

    @property
    def counts_rows(self) -> bool:
        numbers = [int(cell) for cell in self.filled if re.fullmatch(r"[1-9]\d{0,8}", cell)]
        return numbers == list(range(1, len(self.cells) + 1))

    def mostly(self, test: Callable[[str], object]) -> bool:
        sample = self.filled[:: len(self.filled) // 1000 + 1]
        return bool(sample) and sum(bool(test(cell)) for cell in sample) >= MOSTLY * len(sample)

    def determines(self, other: "Column") -> bool:
        """Say whether each value here comes with only one value there."""
        pairs = {pair for pair in zip(self.cells, other.cells, strict=True) if pair[0]}
        return len(pairs) <= self.distinct / MOSTLY and len(pairs) - self.distinct <= self.distinct // 50


@dataclass(frozen=True)
class TermTable:
    """A table's rows without titles and footnotes, and its columns by their roles."""

    sheet: str
    header: list[str]
    rows: Rows
    roles: dict[str, list[Column]]
    #: The numbers of the lines below the header that were taken for notes.
    notes: list[int]
    #: Whether the headings tell which column has the ids, and which the labels.
    is_headed: bool

    @classmethod
    def of(cls, table: Table, stated: Sequence[str]) -> Self:
        """Raise ``ContentError`` if the ids or the labels could be in several columns, or in none."""
        told = [(role, name) for role, _, name in (one.partition("=") for one in stated)]
        if not told and (usagi := next((c for _, c in table.rows[:TITLE_LINES] if is_usagi(c)), None)):
            own = {"sourcecode": "id", "sourcename": "label"}
            told = [
                (own.get(heading(c), "context" if c.startswith("ADD_INFO:") else "ignore"), c)
                for c in usagi
                if c
            ]
        start, header = _header(table.rows, [name for _, name in told if name])
        rows, notes = _body(table.rows[start:], header)
        names = [_DIRECTIVE.sub("", cell) if _is_template(header) else cell for cell in header]
        columns = [
            Column(at, one_line(name) or f"column {at + 1}", read_heading(name), [row[at] for _, row in rows])
            for at, name in enumerate(names)
        ]
        roles = _Roles(columns, told).found()
        return cls(table.sheet, header, rows, roles, notes, _names_both(header) or bool(told))


def _is_template(cells: Sequence[str]) -> bool:
    return "ID" in cells and any(map(_TEMPLATE.match, cells))


def _names_both(cells: Sequence[str], only_usual: bool = False) -> bool:
    said = [read_heading(cell) for cell in cells if 0 < len(cell) <= 120]
    roles = {heading.role for heading in said if heading.is_usual or not only_usual}
    return bool(roles & {"id", "code"} and roles & {"label", "definition"})


def _header(rows: Rows, wanted: Sequence[str]) -> tuple[int, list[str]]:
    """Give the place of the first row below the header, and its cells. They are empty if there is none."""
    filled = [(at, cells) for at, (_, cells) in enumerate(rows) if any(cells)]
    content = [(at, cells) for at, cells in filled if not cells[0].startswith(("# ", "##", "```"))]
    firsts = [(at, cells) for at, cells in content if not cells[0].startswith("#") or any(cells[1:])][
        :TITLE_LINES
    ]
    counts = sorted(sum(map(bool, cells)) for _, cells in content)
    usual = counts[len(counts) // 2] if counts else 0
    full = [(at, cells) for at, cells in firsts if sum(map(bool, cells)) >= max(usual, min(counts[-1], 2))]
    named = {heading(name) for name in wanted if not re.fullmatch(r"column \d+", name)}
    for found in (
        [row for row in firsts[::-1] if _is_template(row[1])],
        [row for row in firsts if named and named <= set(map(heading, row[1]))],
        [row for row in firsts if _names_both(row[1], only_usual=True)],
        [row for row in firsts if _names_both(row[1])],
    ):
        if found:
            return found[0][0] + 1, found[0][1]
    if not full:
        raise NoTerms
    at, cells = full[0]
    # A heading has no digits where the rows below it have codes, and is no path.
    is_row = any(re.fullmatch(r"[^a-z]*\d[^a-z]*|\S+[:/]\S+", cell) for cell in cells)
    is_unnamed = not (named or any(read_heading(cell).role for cell in cells))
    is_row |= is_unnamed and (len(cells) == 1 or bool(re.fullmatch("[A-Z]{1,2}", cells[0])))
    return (at, [""] * len(cells)) if is_row else (at + 1, cells)


def _body(rows: Rows, header: list[str]) -> tuple[Rows, list[int]]:
    """Leave out blank rows, comments, a repeated header, and the footnotes at the end."""

    def is_comment(cells: list[str]) -> bool:
        is_keyed = read_heading(header[0]).role in ("id", "code")
        return cells[0].startswith(("#", "```")) and (is_keyed or not any(cells[1:]))

    def is_note(cells: list[str]) -> bool:
        first, *further = filter(None, cells)
        return bool(_FOOTNOTE_MARK.fullmatch(first)) or (
            not further and is_wide and not CODE.fullmatch(first)
        )

    def shape(cells: list[str]) -> str:
        return re.sub(r"[^\W\d]+", "a", re.sub(r"\d", "9", next(filter(None, cells))))

    kept = [
        (number, cells) for number, cells in rows if any(cells) and cells != header and not is_comment(cells)
    ]
    is_wide, end = 2 * sum(sum(map(bool, cells)) > 1 for _, cells in kept) > len(kept), len(kept)
    blanks = [number for number, cells in rows if not any(cells) and kept and number < kept[-1][0]]
    last = [cells for number, cells in kept if blanks and number > blanks[-1]]
    above = {shape(cells) for _, cells in kept[: end - len(last)]}
    # Numbered notes below a gap look like no code above it.
    if is_wide and 5 * len(last) < end and all(len(shape(c)) < min(map(len, above)) for c in last):
        end -= len(last)
    while end and is_note(kept[end - 1][1]):
        end -= 1
    return kept[:end], [number for number, _ in kept[end:]]


class _Roles:
    """What the user has stated comes first, then the usual headings, and then words and content together."""

    def __init__(self, columns: list[Column], told: Sequence[tuple[str, str]]) -> None:
        self._all, self._roles = columns, defaultdict[str, list[Column]](list)
        self._closed = {role for role, _ in told} - {"context", "ignore"}
        for role, name in told:
            self._roles[role] += [self._named(name)] if name else []

    def found(self) -> dict[str, list[Column]]:
        roles = self._roles
        for column in sorted(self._free(), key=lambda column: column.said.rank):
            if column.said.is_usual and self._fits(column):
                self._take(column.said.role, column)
        self._paths()
        self._levels()
        self._keys()
        self._labels()
        for column in self._free():
            role = column.said.role
            if role in ("parent", "synonyms", "definition") and self._fits(column):
                self._take(role, column)
        for column in self._free():
            is_telling = column.has_words or (column.filled and column.said.role == "context")
            is_context = is_telling and column.said.role not in ("ignore", "id", "code", "parent")
            roles["context" if is_context else "ignore"] += [column] * bool(column.filled)
        return {role: columns for role, columns in roles.items() if columns}

    def _named(self, name: str) -> Column:
        found = [c for c in self._all if c.heading == name] or [
            c for c in self._all if heading(name) in (heading(c.heading), f"column{c.place + 1}")
        ]
        if len(found) != 1:
            problem = "several columns are headed" if found else "there is no column"
            raise ContentError(f"{problem} {name!r}; it has {_listed(self._all)}")
        return found[0]

    def _free(self) -> list[Column]:
        taken = {column for columns in self._roles.values() for column in columns}
        return [column for column in self._all if column not in taken]

    def _has(self, *roles: str) -> bool:
        return any(self._roles[role] or role in self._closed for role in roles)

    def _take(self, role: str, column: Column) -> None:
        """A second column of labels or definitions counts only if it is in another language."""
        languages = {other.said.language for other in self._roles[role]}
        is_full = self._roles[role] if role in _SINGLE else column.said.language in languages
        if role not in self._closed and not (is_full and role in (*_SINGLE, "label", "definition")):
            self._roles[role].append(column)

    def _fits(self, column: Column) -> bool:
        """Some usual headings mean other things in a classification."""
        match column.said.role:
            case "depth":
                return column.mostly(lambda cell: re.fullmatch(r"\d\d?", cell))
            case "type":
                return column.mostly(lambda cell: re.search(r"(?i)(class|property|individual)$", cell))
            case "code":
                return bool(column.filled) and (column.is_key or not self._has("id"))
            case "parent" if not column.said.is_usual:
                keys = (c for role in ("id", "code", "label") for c in self._roles[role])
                known = {cell for key in keys for cell in key.filled}
                return column.has_codes or 2 * sum(cell in known for cell in column.filled) > len(
                    column.filled
                )
        return True

    def _paths(self) -> None:
        for column in () if self._has("path", "level", "parent") else (*self._free(), *self._roles["label"]):
            steps = PATH_STEP if column.said.role != "path" else re.compile(r"[>»/|\\]|::")
            if 2 * sum(bool(steps.search(cell)) for cell in column.filled) > len(column.cells):
                self._take("path", column)
                self._roles["label"] = [label for label in self._roles["label"] if label is not column]

    def _levels(self) -> None:
        """Find columns that each hold one level: side by side as headings say, or staggered like stairs."""
        if self._has("path", "level", "parent"):
            return
        free = [column for column in self._free() if column.filled and column.said.role != "ignore"]
        for kind in ("has_codes", "has_words"):
            steps = [c for c in free if getattr(c, kind) and len(c.filled) < len(c.cells)]
            steps = [c for c in steps if c.said.is_level or c.said.role in ("", "code", "id")]
            filled = [sum(map(bool, cells)) for cells in zip(*(c.cells for c in steps), strict=True)]
            if len(steps) > 1 and steps[0].cells[0] and filled.count(1) >= MOSTLY * len(filled):
                self._roles["level"] = steps
                return
        named = [
            c for c in free if c.said.is_level and c.said.role in ("", "code", "id", "label", "definition")
        ]
        is_nested = all(_is_above(upper, lower) for upper, lower in pairwise(named))
        if not is_nested and all(_is_above(upper, lower) for upper, lower in pairwise(named[::-1])):
            named, is_nested = named[::-1], True
        # One column of words, such as "category", is context. So are a few that say the same of every row.
        if len(named) > 1 and is_nested and named[-1].distinct > 1 and not named[0].is_key:
            self._roles["level"] = named

    def _keys(self) -> None:
        keys = [c for c in self._free() if c.is_key and (c.has_codes or c.said.role in ("id", "code"))]
        for role in ("id", "code"):
            found = [c for c in keys if c.said.role == role and not (c.counts_rows and len(keys) > 1)]
            if len(found) > 1 and not self._has("id", "code"):
                raise ContentError(f"the ids may be in {_listed(found, ' or ')}. {ADVICE.format('id')}")
            if len(found) == 1:
                self._take(role, found[0])
        if self._has("id", "code") or (self._has("level", "path") and not keys):
            return
        repeating = [c for c in self._free() if c.said.role in ("id", "code") and c.filled]
        found = [c for c in keys if not c.counts_rows and c.said.role != "ignore"] or keys or repeating
        if not found:
            if not any(column.said.role for column in self._all):
                raise NoTerms
            raise ContentError(f"none of {_listed(self._all)} seems to hold ids. {ADVICE.format('id')}")
        if len(found) > 1:
            raise ContentError(f"the ids may be in {_listed(found, ' or ')}. {ADVICE.format('id')}")
        self._take("id", found[0])

    def _labels(self) -> None:
        texts = [column for column in self._free() if column.has_words]
        titles = [column for column in texts if column.said.role == "label"]
        if not self._has("label"):
            described = [*self._roles["definition"], *(c for c in texts if c.said.role == "definition")]
            plain = [c for c in texts if not c.said.role and 2 * c.distinct > len(c.cells)]
            has_names = any(c.has_words for role in ("level", "path") for c in self._roles[role])
            found = titles or ([] if has_names else described or plain)
            found = [c for c in found if c.distinct >= 0.7 * max(other.distinct for other in found)]
            if len({column.said.language for column in found}) < len(found):
                raise ContentError(f"the labels may be in {_listed(found, ' or ')}. {ADVICE.format('label')}")
            if not (found or has_names or any(column.filled for column in self._all)):
                raise NoTerms
            if not (found or has_names):
                raise ContentError(
                    f"none of {_listed(self._all)} seems to hold labels. {ADVICE.format('label')}"
                )
            self._roles["definition"] = [c for c in self._roles["definition"] if c not in found]
            titles = found
        for column in titles:
            self._take("label", column)


def _is_above(upper: Column, lower: Column) -> bool:
    """A code and its title are on one level. A name such as "Other" may stand under several parents."""
    pairs = {pair for pair in zip(upper.cells, lower.cells, strict=True) if all(pair)}
    return len(pairs) <= 1.25 * lower.distinct


def _listed(columns: Sequence[Column], joint: str = ", ") -> str:
    return one_line(joint.join(repr(column.heading) for column in columns if column.filled), 250)
