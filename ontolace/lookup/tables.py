"""Writes what a lookup found beside its strings, and reads the corrections in a table that comes back."""

import datetime
from collections.abc import Sequence
from pathlib import Path

from ontolace.core.errors import InputError
from ontolace.core.mapping_set import MappingSet
from ontolace.core.publication import as_slots
from ontolace.core.text import collapse
from ontolace.exchange.string_table import StringTable
from ontolace.lookup.finder import Finder
from ontolace.lookup.literals import write_literals
from ontolace.lookup.results import Lookup, Match
from ontolace.storage.context import Context
from ontolace.storage.preferences import Preferences

_STEM = "match"
_COLUMNS = {
    "id": "curie",
    "label": "label",
    "score": "score",
    "relation": "relation",
    "text": "matched",
    "ontology": "ontology",
    "iri": "iri",
    "note": "note",
}
_NAMES = (*_COLUMNS, "candidates", "correction")


def write_found(
    table: StringTable, found: Sequence[Lookup], finder: Finder, path: Path, context: Context
) -> None:
    """A string's answer fills the columns. Its other matches, and any that is too weak, are only listed."""
    if path.name.lower().endswith(".sssom.tsv"):
        prefixes = tuple(
            prefix for search in finder.searches for prefix in search.index.about["prefixes"].items()
        )
        about, today = as_slots(Preferences(context.home).of()), datetime.date.today().isoformat()
        write_literals(found, MappingSet((), prefixes=prefixes, date=today, about=about), path)
        return
    added: dict[str, Sequence[object]] = {
        name: [_plain(getattr(answer.best, field)) if answer.best else "" for answer in found]
        for name, field in _COLUMNS.items()
    }
    added["note"] = [a.matches[0].note if a.matches else "You chose no class" * a.corrected for a in found]
    added["candidates"] = [" | ".join(map(_told, answer.matches[bool(answer.best) :])) for answer in found]
    table.write(path, _STEM, added | {"correction": [""] * len(found)}, table.heading)


def corrections_in(table: StringTable, finder: Finder) -> dict[str, str]:
    """Read the column for corrections. An id that was typed over the one found counts as one too."""
    blank, found = [""] * len(table.texts), dict[str, tuple[str, str, int]]()
    start = table.answers(_STEM, _NAMES, table.heading)
    is_ours = table.cells(start + "iri") is not None
    columns = [table.cells(start + name) or blank for name in ("correction", "id", "iri")]
    if not is_ours and table.cells("match_for") is None:
        # A table that has no answers yet may still have been given a column of corrections.
        columns[0] = table.cells("match_correction") or blank
    for row, (text, given, curie, iri) in enumerate(
        zip(table.texts, *columns, strict=True), table.header + 2
    ):
        is_typed = is_ours and curie.strip() and not _are_one(curie, iri, finder)
        if answer := given.strip() or (curie.strip() if is_typed else ""):
            _, other, first = found.setdefault(collapse(text), (text, answer, row))
            if other.lower() != answer.lower():
                raise InputError(f"{table.path}: rows {first} and {row} correct {text!r} in two ways")
    return {text: answer for text, answer, _ in found.values()}


def _are_one(curie: str, iri: str, finder: Finder) -> bool:
    """An IRI that these ontologies lack is from a lookup in others, and its id is then no correction."""
    places = [(search.identifiers.place(curie), search.identifiers.place(iri)) for search in finder.searches]
    known = [(one, other) for one, other in places if other is not None]
    return any(one == other for one, other in known) or bool(iri.strip() and not known)


def _plain(value: object) -> object:
    return str(value) if isinstance(value, str) else value


def _told(match: Match) -> str:
    return f"{match.curie} {match.label} ({match.score:.2f})"
