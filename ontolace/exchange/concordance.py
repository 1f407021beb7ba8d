"""Reads a concordance: a table that links two classifications by their codes, under any headings."""

import csv
import io
import re
from collections.abc import Sequence
from itertools import permutations
from urllib.parse import quote

from ontolace.core.crosswalk import code_of
from ontolace.core.errors import ContentError
from ontolace.core.ids import CODE, Ids, bare_code
from ontolace.core.iri import is_iri, namespace_of
from ontolace.core.ontology import Ontology
from ontolace.core.parsers.tables import Table, heading
from ontolace.core.text import collapse
from ontolace.exchange.records import HEADINGS

#: These head the second column of ids in a table of terms.
PARENTS = re.compile("parent.*|isa|subclassof|broader")
#: A column holds a classification's codes if this share of its filled cells are such.
LEAST_FOUND = 0.5
_ENDS = ("subject", "object")


def may_be_concordance(table: Table) -> bool:
    """Say whether two columns hold plain codes, which only the two classifications can explain."""
    columns = [
        [cell for cell in column if cell] for column in zip(*(cells for _, cells in table.rows), strict=True)
    ]

    def is_plain(cell: str) -> bool:
        return bool(CODE.fullmatch(cell)) and not is_iri(cell) and not re.match(r"<?[A-Za-z][\w.\-]*:", cell)

    coded = [cells for cells in columns if cells and 2 * sum(map(is_plain, cells)) >= len(cells)]
    return sum(not PARENTS.fullmatch(heading(cells[0])) for cells in coded) > 1


class _Codes:
    def __init__(self, ontology: Ontology) -> None:
        self._iris = [entity.iri for entity in ontology.classes]
        self._ids = Ids((entity.iri, "", code_of(entity)) for entity in ontology.classes)
        self._namespace = namespace_of(self._iris[0])

    def find(self, code: str) -> set[str]:
        return {self._iris[place] for place in self._ids.find_code(code)}

    def iris(self, column: Sequence[tuple[int, str]]) -> list[str]:
        """A code that the classification lacks gets an IRI too, so that it is reported as any other is."""
        numbers = [code for _, code in column if code.isdecimal()]
        # Where the others have four digits and none has a zero in front, 111 may have been 0111.
        widths = sorted(map(len, numbers)) if not any(code.startswith("0") for code in numbers) else []
        usual, iris = widths[len(widths) // 2] if widths else 0, []
        for line, code in column:
            padded = self.find(code.zfill(usual)) if code.isdecimal() else None
            if len(found := padded or self.find(code)) > 1:
                raise ContentError(
                    f"line {line} has the code {code!r}, which may be {' or '.join(sorted(found)[:3])}"
                )
            iris.append(min(found) if found else self._namespace + quote(code) if bare_code(code) else "")
        return iris


def with_iris(tables: Sequence[Table], ontologies: Sequence[Ontology], notes: list[str]) -> list[str]:
    """Give the lines of a table of mappings, with IRIs under `subject` and `object` in place of the codes."""
    sides = [_Codes(ontology) for ontology in ontologies[:2]]
    fitting = [(table, places) for table in tables if (places := _code_columns(table, sides))]
    if not fitting:
        raise ContentError("no two of its columns hold codes of the source and of the target")
    if len(fitting) > 1:
        names = " and ".join(repr(table.sheet) for table, _ in fitting)
        raise ContentError(
            f"the sheets {names} both link these codes; save the right one as a file of its own"
        )
    table, places = fitting[0]

    def count_codes(cells: list[str]) -> int:
        return sum(bool(side.find(cells[at])) for side, at in zip(sides, places, strict=True))

    rows = [(number, cells) for number, cells in table.rows if any(cells)]
    first = next(at for at, (_, cells) in enumerate(rows) if count_codes(cells))
    headers = [
        at
        for at, (_, cells) in enumerate(rows[:first])
        if all(re.search(r"[^\W\d]{2}", cells[p]) for p in places)
    ]
    start = headers[-1] + 1 if headers else first
    header = list(rows[start - 1][1]) if headers else [""] * len(rows[0][1])
    header = ["label" if any(heading(cell) in HEADINGS[end] for end in _ENDS) else cell for cell in header]
    # Footnotes have no code, and a code without a partner is no link. One that is beside a known code and
    # cannot be read stays, so that it is reported.
    filled = _filled_down(rows[start:], places)
    body = [
        (n, list(cells))
        for n, cells in filled
        if all(CODE.fullmatch(cells[at]) or (cells[at] and count_codes(cells)) for at in places)
    ]
    as_written = dict(rows)
    if continued := [n for n, cells in body if cells != as_written[n]]:
        notes.append(
            f"{len(continued):,} row(s) have no code on the left, and were taken for further links of the "
            f"code above them. The first is at line {continued[0]}"
        )
    for side, at, end in zip(sides, places, _ENDS, strict=True):
        header[at] = end
        for (_, cells), iri in zip(body, side.iris([(n, cells[at]) for n, cells in body]), strict=True):
            cells[at] = iri
    lines = dict.fromkeys(range(1, rows[-1][0] + 1), "\n") | {
        number: as_line(cells) for number, cells in body
    }
    # Rows keep the numbers of their lines, unless the first one has to make room for a header.
    return [as_line(header), *list(lines.values())[body[0][0] > 1 if body else 0 :]]


def _filled_down(rows: list[tuple[int, list[str]]], places: tuple[int, int]) -> list[tuple[int, list[str]]]:
    """Publishers leave a split code's cell empty, or merge it, beside all but its first target."""
    left, above, filled = min(places), "", []
    for number, cells in rows:
        is_continued = not any(cells[: max(places)])
        above = above if is_continued else cells[left]
        filled.append((number, [*cells[:left], above, *cells[left + 1 :]]))
    return filled


def _code_columns(table: Table, sides: Sequence[_Codes]) -> tuple[int, int] | None:
    """Two editions share most codes, so the better fit decides, and then the order of the columns."""
    columns = [set(column) - {""} for column in zip(*(cells for _, cells in table.rows), strict=True)]
    found = [[sum(bool(side.find(cell)) for cell in cells) for cells in columns] for side in sides]
    fitting = [
        (found[0][one] + found[1][other], -one, -other)
        for one, other in permutations(range(len(columns)), 2)
        if all(
            found[s][at] >= max(LEAST_FOUND * (len(columns[at]) - 3), 1) for s, at in enumerate((one, other))
        )
    ]
    return (-max(fitting)[1], -max(fitting)[2]) if fitting else None


def as_line(cells: Sequence[str]) -> str:
    csv.writer(text := io.StringIO(), delimiter="\t", lineterminator="\n").writerow(map(collapse, cells))
    return text.getvalue()
