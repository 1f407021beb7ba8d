"""Cuts an OBO file into stanzas, and their lines into parts. Real releases break the grammar in many ways."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import IO, NamedTuple

from ontolace.core.errors import ContentError

#: The values of a stanza's lines, by their tag.
Stanza = dict[str, list[str]]

QUOTED = re.compile(r'"((?:[^"\\]|\\.)*)"\s*([^\s\[{!,]*)')
_COMMENT = re.compile(r"\s!")
_QUALIFIERS = re.compile(r"\s\{[\w:/#.\-]+\s*=.*\}$")
_QUALIFIER = re.compile(r'([\w:/#.\-]+)\s*=\s*(?:"((?:[^"\\]|\\.)*)"|([^\s,}]*))|(})')
_ESCAPE = re.compile(r"\\(.)")
_ESCAPED = {"n": "\n", "t": "\t", "W": " "}


class Clause(NamedTuple):
    """Holds the identifiers of one line, and the qualifiers in braces after them."""

    fields: list[str]
    qualifiers: dict[str, str]


def stanzas(lines: IO[str], warnings: list[str], wanted: str) -> Iterator[tuple[str, Stanza]]:
    """Yield the header, and then each stanza of the ``wanted`` kind."""
    kind, start = "header", 0
    stanza: Stanza = defaultdict(list)
    skipped = []
    for number, line in _whole_lines(lines):
        if line.startswith("["):
            if kind == wanted and not ids(stanza, "id"):
                raise ContentError(f"the stanza at line {start} has no id; the file may be truncated")
            if kind in (wanted, "header"):
                yield kind, stanza
            if "]" not in line:
                raise ContentError(f"line {number} breaks off; the file may be truncated")
            kind, start, stanza = line[1:].partition("]")[0].strip().lower(), number, defaultdict(list)
        elif line and line[0] != "!" and kind in (wanted, "header"):
            tag, colon, value = line.partition(":")
            tag, value = tag.strip().lower(), value.strip()
            if colon and (not tag.endswith("synonym") or QUOTED.match(value)):
                stanza[tag].append(value)
            elif kind == wanted:
                skipped.append(number)
    if skipped:
        warnings.append(f"Skipped {len(skipped)} malformed OBO line(s), the first at line {skipped[0]}")


def _whole_lines(lines: IO[str]) -> Iterator[tuple[int, str]]:
    """Join each line that ends in a backslash with the next, and close the last stanza."""
    number, begun = 0, ""
    for number, raw in enumerate(lines, 1):
        line = begun + raw.strip()
        begun = line[:-1] if (len(line) - len(line.rstrip("\\"))) % 2 and line[0] != "!" else ""
        if not begun:
            yield number, line
    yield from ((number, begun), (number, "[end]"))


def unescape(value: str) -> str:
    return _ESCAPE.sub(lambda m: _ESCAPED.get(m[1], m[1]), value) if "\\" in value else value


def plain(value: str) -> str:
    """Give a value without its trailing comment and qualifiers."""
    return unescape(_QUALIFIERS.sub("", _COMMENT.split(value, maxsplit=1)[0].rstrip()).strip())


def clauses(stanza: Stanza, tag: str) -> Iterator[Clause]:
    for value in stanza.get(tag, ()):
        before, mark, after = (*re.split(r"(?<!\\)([!{])", value, maxsplit=1), "", "")[:3]
        qualifiers = {}
        for name, quoted, bare, end in _QUALIFIER.findall(after) if mark == "{" else ():
            if end:
                break
            qualifiers[name] = quoted or bare
        if fields := before.split():
            yield Clause(list(map(unescape, fields)), qualifiers)


def ids(stanza: Stanza, tag: str) -> list[str]:
    return [clause.fields[0] for clause in clauses(stanza, tag)]


def flag(stanza: Stanza, tag: str) -> bool:
    return any(value.lower() == "true" for value in ids(stanza, tag))
