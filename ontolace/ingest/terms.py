"""Reads a plain table of terms."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import IO
from urllib.parse import quote

from ontolace.core.errors import ContentError
from ontolace.core.iri import OBO_IN_OWL, is_iri
from ontolace.core.parsers.tables import Layout, find_layout, rows_in, text_in
from ontolace.core.prefixes import OBO_ONLY
from ontolace.ingest import triples as t

_HEADINGS = {
    "id": ("id", "iri", "uri", "curie", "termid", "classid", "conceptid", "identifier", "code"),
    "label": ("label", "preflabel", "preferredlabel", "name", "term", "rdfslabel"),
    "synonyms": ("synonyms", "synonym", "altlabel", "altlabels", "aliases", "alternativeterm", "iao0000118"),
    **{
        scope: (f"{scope}synonyms", f"{scope}synonym", f"oboinowlhas{scope}synonym", f"has{scope}synonym")
        for scope in ("exact", "related", "broad", "narrow")
    },
    "parents": ("parent", "parents", "parentid", "parentids", "subclassof", "isa", "broader", "sc"),
    "definition": ("definition", "definitions", "description", "iao0000115"),
    "obsolete": ("obsolete", "deprecated", "isobsolete", "owldeprecated"),
    "status": ("status",),
    "type": ("type",),
}
_SYNONYMS = {"synonyms": "Exact"} | {
    scope.lower(): scope for scope in ("Exact", "Related", "Broad", "Narrow")
}
_RETIRED = ("obsolete", "deprecated", "retired", "inactive")
_YES, _NO = ("true", "1", "yes", "y", "x", *_RETIRED), ("", "false", "0", "no", "n", "-")
# A semicolon within brackets, as in t(9;22), separates nothing.
_SEMICOLON = re.compile(r";(?![^()\[\]]*[)\]])")
# In a ROBOT template, a second row of headings says what each column is.
_TEMPLATE = re.compile(r'(?=(?:.*[\t,;])?"?ID"?(?:[\t,;]|$))(?:.*[\t,;])?"?(?:LABEL\b|A[LT]? |SC )')
_TEMPLATE_LINES = 20
_DIRECTIVE = re.compile(r'(?:(?<=[\t,;"])|^)A[LT]? | SPLIT=.|@[a-z]{2}\b|\^\^[\w:]+')


def term_layout(lines: list[str]) -> Layout | None:
    for number in reversed([n for n, line in enumerate(lines[:_TEMPLATE_LINES]) if _TEMPLATE.match(line)]):
        if layout := find_layout([_DIRECTIVE.sub("", lines[number])], _HEADINGS, {"id", "label"}):
            return layout._replace(start=number + 1)
    return find_layout(lines, _HEADINGS, {"id", "label"})


def read_terms(file: IO[bytes], base: str, notes: t.Notes) -> Iterator[t.Triple]:
    lines = text_in(file, notes.warnings).readlines()
    if not (layout := term_layout(lines)):
        raise ContentError("a table of terms needs the columns id and label")
    rows = [(number, defaultdict(str, row)) for number, _, row in rows_in(lines, layout)]
    ids, by_label = {row["id"] for _, row in rows}, defaultdict(set)
    # One separator holds for the whole file.
    has_bars = any("|" in row[column] for _, row in rows for column in (*_SYNONYMS, "parents"))
    stated = re.findall(r" SPLIT=(.)", lines[layout.start - 1]) or "|" * has_bars
    separator = re.compile("|".join(["\n", *(map(re.escape, stated) if stated else [_SEMICOLON.pattern])]))

    def listed(cell: str) -> list[str]:
        return [part.strip() for part in separator.split(cell) if part.strip()]

    def parents_in(text: str) -> list[str]:
        parts = [part.strip() for part in text.split(";")]
        return parts if all(part in ids or part.casefold() in by_label for part in parts) else [text]

    for _, row in rows:
        by_label[row["label"].casefold()].add(row["id"])

    def iri(identifier: str) -> str:
        plain = identifier.removeprefix("<").removesuffix(">")
        is_curie = re.fullmatch(r"[A-Za-z][\w.\-]*:\S+", plain)
        return plain if is_iri(plain) else OBO_ONLY.expand(plain) if is_curie else f"{base}#{quote(plain)}"

    doubts, first_label = defaultdict[str, list[int]](list), dict[str, str]()
    for number, row in rows:
        if row["type"].lower().removeprefix("owl:").endswith(("property", "individual")):
            doubts["row(s) are properties or individuals, and were left out"].append(number)
            continue
        if not row["id"]:
            raise ContentError(f"line {number} has no id")
        term, obsolete = iri(row["id"]), row["obsolete"].lower()
        if obsolete not in (*_YES, *_NO):
            raise ContentError(f"line {number} has {row['obsolete']!r} as obsolete; write true or false")
        if not row["label"]:
            doubts["row(s) have no label, and are named after their id"].append(number)
        elif first_label.setdefault(term, row["label"]) != row["label"]:
            notes.ambiguities.append(
                f"line {number} calls {row['id']} {row['label']!r}, and an earlier line calls it "
                f"{first_label[term]!r}. Give each term its own id, and further names in a column `synonyms`"
            )
        yield term, t.TYPE, t.CLASS
        yield term, t.LABEL, t.Literal(row["label"])
        yield term, t.DEFINITION, t.Literal(row["definition"])
        if obsolete or row["status"].lower() in _RETIRED:
            yield term, t.DEPRECATED, t.Literal(str(not obsolete or obsolete in _YES))
        if has_bars and any(_SEMICOLON.search(row[column]) for column in _SYNONYMS):
            doubts["row(s) keep a semicolon within a synonym, since | separates values here"].append(number)
        for column, scope in _SYNONYMS.items():
            yield from (
                (term, f"{OBO_IN_OWL}has{scope}Synonym", t.Literal(text)) for text in listed(row[column])
            )
        for parent in (named_parent for cell in listed(row["parents"]) for named_parent in parents_in(cell)):
            # People also name a parent by its label, or put commas between ids.
            parts = {part.strip() for part in parent.split(",")}
            called = by_label.get(parent.casefold()) or by_label.get(parent.strip("'").casefold(), set())
            named = {parent} & ids or (parts if parts <= ids else called)
            if len(named) > 1 and named != parts:
                raise ContentError(
                    f"line {number} has the parent {parent!r}, which several terms are called; give its id"
                )
            if not named:
                doubts["parent(s) are not in the table"].append(number)
            yield from ((term, t.SUBCLASS_OF, iri(one)) for one in named or [parent])
    notes.warnings += [f"{len(at):,} {what}, the first at line {at[0]}" for what, at in doubts.items()]
    if layout.unread:
        notes.warnings.append(f"These columns were not read: {', '.join(layout.unread)[:300]}")
