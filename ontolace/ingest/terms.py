"""Reads a table of terms, or a classification as its publisher ships it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import IO
from urllib.parse import quote

from ontolace.core.errors import ContentError
from ontolace.core.iri import OBO_IN_OWL, is_iri
from ontolace.core.parsers.tables import heading, tables_in
from ontolace.core.prefixes import OBO_ONLY
from ontolace.core.text import collapse
from ontolace.ingest import triples as t
from ontolace.ingest.code_hierarchy import parents_by_code
from ontolace.ingest.columns import NoTerms, TermTable
from ontolace.ingest.headings import SCOPES
from ontolace.ingest.level_columns import Row, with_levels

_SYNONYMS = {"synonyms": "Exact"} | {scope: scope.title() for scope in SCOPES}
_RETIRED = ("obsolete", "deprecated", "retired", "inactive")
_YES, _NO = ("true", "1", "yes", "y", "x", *_RETIRED), ("", "false", "0", "no", "n", "-")
# A semicolon within brackets, as in t(9;22), separates nothing.
_SEMICOLON = re.compile(r";(?![^()\[\]]*[)\]])")
_CURIE = re.compile(r"[A-Za-z][\w.\-]*:\S+")
#: What tables write where a cell has no value.
_BLANKS = ("", "-", "n/a", "na", "null", "none", "nan")


def read_terms(file: IO[bytes], base: str, notes: t.Notes) -> Iterator[t.Triple]:
    table = _chosen(file.read(), notes)
    notes.columns = {"sheet": [table.sheet]} if table.sheet else {}
    notes.columns |= {
        role: [c.heading for c in columns] for role, columns in table.roles.items() if role != "ignore"
    }
    yield from _Terms(table, notes.choice.namespace or f"{base}#", notes).triples()
    read = ((role, c.said) for role, columns in table.roles.items() if role != "ignore" for c in columns)
    if "parents" in notes.columns or any(not said.is_usual or said.role != role for role, said in read):
        taken = "; ".join(f"{role}: {', '.join(headings)}" for role, headings in notes.columns.items())
        notes.warnings.append(f"The table was read as {taken}"[:600])
    if unread := [column.heading for column in table.roles.get("ignore", ())]:
        notes.warnings.append(f"These columns were not read: {', '.join(unread)[:300]}")


def _chosen(content: bytes, notes: t.Notes) -> TermTable:
    """Take the only sheet that lists terms. One whose headings say so comes before one of notes."""
    found, errors = [], []
    for table in tables_in(content, notes.choice.sheet, notes.warnings):
        try:
            found.append(TermTable.of(table, notes.choice.columns))
        except NoTerms:
            continue
        except ContentError as error:
            errors.append((len(table.rows), table.sheet, error))
    found = [table for table in found if table.is_headed] or found
    longest = max((len(table.rows) for table in found), default=0)
    # A longer sheet that cannot be read may well be the one that is meant.
    sheets = [*(table.sheet for table in found), *(sheet for size, sheet, _ in errors if size > longest)]
    if found and len(sheets) > 1:
        names = " and ".join(map(repr, sheets))
        raise ContentError(
            f"the sheets {names} may list the terms. Say which with `ontolace ingest FILE --sheet NAME`"
        )
    if found:
        return found[0]
    if errors:
        _, sheet, longest_error = max(errors, key=lambda error: error[0])
        raise ContentError(f"in the sheet {sheet!r}, " * bool(sheet) + str(longest_error))
    raise ContentError(
        "this is not an ontology in RDF, OWL, OBO or JSON, nor a table with the columns id and label"
    )


class _Terms:
    def __init__(self, table: TermTable, namespace: str, notes: t.Notes) -> None:
        self._table, self._namespace, self._notes = table, namespace, notes
        self._doubts = defaultdict[str, list[int]](list)
        if table.notes:
            self._doubts["row(s) were taken for notes, and left out"] += table.notes
        self._rows = self._with_parents(list(self._plain_rows()))
        self._ids = {row["code"]: row["id"] for _, row in self._rows if row["code"]}
        self._ids |= {row["id"]: row["id"] for _, row in self._rows}
        self._by_label = defaultdict[str, set[str]](set)
        for _, row in self._rows:
            self._by_label[row["label"].casefold()].add(row["id"])
        # One separator holds for the whole file.
        lists = (c for role in (*_SYNONYMS, "parent") for c in table.roles.get(role, ()))
        self._has_bars = any("|" in cell for column in lists for cell in column.filled)
        stated = re.findall(r" SPLIT=(.)", "\n".join(table.header)) or "|" * self._has_bars
        self._separator = re.compile(
            "|".join(["\n", *(map(re.escape, stated) if stated else [_SEMICOLON.pattern])])
        )

    def triples(self) -> Iterator[t.Triple]:
        labels = dict[str, str]()
        for number, row in self._rows:
            if row["type"].lower().removeprefix("owl:").endswith(("property", "individual")):
                self._doubts["row(s) are properties or individuals, and were left out"].append(number)
                continue
            if not row["id"]:
                raise ContentError(f"line {number} has no id")
            term, obsolete = self._iri(row["id"]), row["obsolete"].lower()
            if obsolete not in (*_YES, *_NO):
                raise ContentError(f"line {number} has {row['obsolete']!r} as obsolete; write true or false")
            if not row["label"]:
                self._doubts["row(s) have no label, and are named after their id"].append(number)
            elif labels.setdefault(term, row["label"]) != row["label"]:
                self._notes.ambiguities.append(
                    f"line {number} calls {row['id']} {row['label']!r}, and an earlier line calls it "
                    f"{labels[term]!r}. Give each term its own id, and further names in a column `synonyms`"
                )
            yield term, t.TYPE, t.CLASS
            yield from ((term, predicate, value) for predicate, value in self._texts(number, row))
            if obsolete or row["status"].lower() in _RETIRED:
                yield term, t.DEPRECATED, t.Literal(str(not obsolete or obsolete in _YES))
            for successor in self._listed(row["replaced_by"]):
                yield term, t.REPLACED_BY, self._iri(self._ids.get(successor, successor))
            yield from ((term, t.SUBCLASS_OF, self._iri(one)) for one in self._parents(number, row["parent"]))
        self._notes.warnings += [
            f"{len(at):,} {what}, the first at line {at[0]}" for what, at in self._doubts.items()
        ]

    def _plain_rows(self) -> Iterator[Row]:
        """Give each row the cell of each role's first column, and its own place."""
        firsts = {role: columns[0].cells for role, columns in self._table.roles.items()}
        for at, (number, _) in enumerate(self._table.rows):
            row = defaultdict(str, {role: cells[at] for role, cells in firsts.items()}, place=str(at))
            row["id"] = row["id"] if "id" in firsts else row["code"]
            yield number, row

    def _with_parents(self, rows: list[Row]) -> list[Row]:
        roles = self._table.roles
        if "level" in roles or "path" in roles:
            return list(with_levels(self._table, rows))
        # A publisher puts subheadings between the codes. In a table of one's own, an id is missing.
        if heading(roles.get("id", roles.get("code", []))[0].heading) != "id":
            lone = {
                number
                for (number, cells), (_, row) in zip(self._table.rows, rows, strict=True)
                if sum(map(bool, cells)) == 1 and (not row["id"] or row["id"].count(" ") > 1)
            }
            if lone:
                self._doubts["row(s) were taken for notes, and left out"][:0] = sorted(lone)
            rows = [(number, row) for number, row in rows if number not in lone]
        if "parent" in roles or "parent=" in self._notes.choice.columns:
            return rows
        codes = list(dict.fromkeys(filter(None, (row["code"] or row["id"] for _, row in rows))))
        parents = {} if any(map(_CURIE.fullmatch, codes)) else parents_by_code(codes)
        if parents:
            self._notes.columns["parents"] = ["from the codes, which nest"]
        elif "depth" in roles:
            parents = _by_depth(rows)
        for _, row in rows:
            row["parent"] = parents.get(row["code"] or row["id"], "")
        return rows

    def _texts(self, number: int, row: defaultdict[str, str]) -> Iterator[tuple[str, t.Literal]]:
        def cells(role: str) -> list[tuple[str, str, str]]:
            columns = self._table.roles.get(role, ()) if row["place"] else ()
            return [(c.cells[int(row["place"])], c.said.language, c.heading) for c in columns]

        labels = [t.Literal(text, language) for text, language, _ in cells("label") if text]
        yield from ((t.LABEL, label) for label in labels or [t.Literal(row["label"])])
        # The last step of a path, such as Accessories, may say little without the others.
        paths = () if labels else (text for text, _, _ in cells("path") if text != row["label"])
        yield from ((f"{OBO_IN_OWL}hasExactSynonym", t.Literal(path)) for path in paths)
        yield from ((t.DEFINITION, t.Literal(text, language)) for text, language, _ in cells("definition"))
        # Without a namespace, a plain id can be read from its IRI.
        if row["code"] not in ("", row["id"]) or self._iri(row["id"]).startswith(
            self._notes.choice.namespace or " "
        ):
            yield t.NOTATION, t.Literal(row["code"] or row["id"])
        for text, _, name in cells("context"):
            if text.lower() not in _BLANKS:
                yield t.CONTEXT, t.Literal(f"{collapse(name.replace(':', ' '))}: {text}")
        for role, scope in _SYNONYMS.items():
            for text, language, _ in cells(role):
                if self._has_bars and _SEMICOLON.search(text):
                    self._doubts[
                        "row(s) keep a semicolon within a synonym, since | separates values here"
                    ].append(number)
                yield from (
                    (f"{OBO_IN_OWL}has{scope}Synonym", t.Literal(one, language)) for one in self._listed(text)
                )

    def _parents(self, number: int, cell: str) -> Iterator[str]:
        """People also name a parent by its label, or put commas between ids."""
        ids, by_label = self._ids, self._by_label
        for text in [cell] if cell and cell in ids else self._listed(cell):
            parts = [part.strip() for part in text.split(";")]
            for parent in parts if all(p in ids or p.casefold() in by_label for p in parts) else [text]:
                listed = {parent} if parent in ids else {part.strip() for part in parent.split(",")}
                called = by_label.get(parent.casefold()) or by_label.get(parent.strip("'").casefold(), set())
                if listed <= ids.keys():
                    yield from map(ids.__getitem__, listed)
                elif len(called) > 1:
                    raise ContentError(
                        f"line {number} has the parent {parent!r}, which several terms are called; "
                        "give its id"
                    )
                elif called or parent.lower() not in _BLANKS:
                    if not called:
                        self._doubts["parent(s) are not in the table"].append(number)
                    yield from called or [parent]

    def _listed(self, cell: str) -> list[str]:
        return [part.strip() for part in self._separator.split(cell) if part.strip()]

    def _iri(self, identifier: str) -> str:
        plain = identifier.removeprefix("<").removesuffix(">")
        if is_iri(plain):
            return plain
        is_curie = _CURIE.fullmatch(plain) and not self._notes.choice.namespace
        return OBO_ONLY.expand(plain) if is_curie else self._namespace + quote(plain)


def _by_depth(rows: list[Row]) -> dict[str, str]:
    """A code's parent is the last one above it with a lesser depth, unless the rows go level by level."""
    coded = [(int(row["depth"]), row["code"] or row["id"]) for _, row in rows if row["depth"].isdecimal()]
    if (depths := [depth for depth, _ in coded]) == sorted(depths) and depths.count(min(depths)) > 1:
        return {}
    parents, path = {}, list[tuple[int, str]]()
    for depth, code in coded:
        path = [step for step in path if step[0] < depth]
        if path:
            parents[code] = path[-1][1]
        path.append((depth, code))
    return parents
