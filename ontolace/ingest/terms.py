"""Reads a plain table of terms."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import IO
from urllib.parse import quote

from ontolace.ingest import triples as t
from ontolace.model.errors import ContentError
from ontolace.model.iri import OBO_IN_OWL, is_iri
from ontolace.model.prefixes import OBO_ONLY
from ontolace.system.tables import Layout, find_layout, rows_in, text_in

_HEADINGS = {
    "id": ("id", "iri", "uri", "curie", "termid", "classid", "conceptid", "identifier", "code"),
    "label": ("label", "preflabel", "preferredlabel", "name", "term"),
    "synonyms": ("synonyms", "synonym", "altlabel", "altlabels", "aliases"),
    "parents": ("parent", "parents", "parentid", "parentids", "subclassof", "isa"),
    "definition": ("definition", "definitions", "description"),
    "obsolete": ("obsolete", "deprecated", "isobsolete"),
}
_YES, _NO = ("true", "1", "yes", "y", "x", "obsolete", "deprecated"), ("", "false", "0", "no", "n", "-")


def term_layout(lines: list[str]) -> Layout | None:
    return find_layout(lines, _HEADINGS, {"id", "label"})


def read_terms(file: IO[bytes], base: str, notes: t.Notes) -> Iterator[t.Triple]:
    lines = text_in(file, notes.warnings).readlines()
    if not (layout := term_layout(lines)):
        raise ContentError("a table of terms needs the columns id and label")
    rows = [(number, defaultdict(str, row)) for number, _, row in rows_in(lines, layout)]
    ids, by_label = {row["id"] for _, row in rows}, defaultdict(set)
    for _, row in rows:
        by_label[row["label"].casefold()].add(row["id"])

    def iri(identifier: str) -> str:
        plain = identifier.removeprefix("<").removesuffix(">")
        is_curie = re.fullmatch(r"[A-Za-z][\w.\-]*:\S+", plain)
        return plain if is_iri(plain) else OBO_ONLY.expand(plain) if is_curie else f"{base}#{quote(plain)}"

    doubts, first_label = defaultdict[str, list[int]](list), dict[str, str]()
    for number, row in rows:
        if not row["id"]:
            raise ContentError(f"line {number} has no id")
        term, obsolete = iri(row["id"]), row["obsolete"].lower()
        if obsolete not in (*_YES, *_NO):
            raise ContentError(f"line {number} has {row['obsolete']!r} as obsolete; write true or false")
        if not row["label"]:
            doubts["row(s) have no label, and are named after their id"].append(number)
        elif first_label.setdefault(term, row["label"]) != row["label"]:
            doubts["row(s) give an earlier row's id another label, and are one class with it"].append(number)
        yield term, t.TYPE, t.CLASS
        yield term, t.LABEL, t.Literal(row["label"])
        yield term, t.DEFINITION, t.Literal(row["definition"])
        yield term, t.DEPRECATED, t.Literal(str(obsolete in _YES))
        yield from (
            (term, OBO_IN_OWL + "hasExactSynonym", t.Literal(text)) for text in _listed(row["synonyms"])
        )
        for parent in _listed(row["parents"]):
            # People also name a parent by its label, or put commas between ids.
            parts = {part.strip() for part in parent.split(",")}
            named = {parent} & ids or (parts if parts <= ids else by_label.get(parent.casefold(), set()))
            if len(named) > 1 and named != parts:
                raise ContentError(
                    f"line {number} has the parent {parent!r}, which several terms are called; give its id"
                )
            if not named:
                doubts["parent(s) are not in the table"].append(number)
            yield from ((term, t.SUBCLASS_OF, iri(one)) for one in named or [parent])
    notes.warnings += [f"{len(at):,} {what}, the first at line {at[0]}" for what, at in doubts.items()]


def _listed(cell: str) -> list[str]:
    return [part.strip() for part in re.split(r"[|\n]" if "|" in cell else r"[;\n]", cell) if part.strip()]
