"""Tells an ontology file's syntax from its content, and reads it."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import IO

from ontolace.core.errors import ContentError
from ontolace.core.files import is_workbook, open_bytes, opening_of, reading
from ontolace.core.iri import made_up_base
from ontolace.core.ontology import LabelChoice, Ontology
from ontolace.core.parsers.fhir import is_fhir
from ontolace.core.parsers.rdf import Triple
from ontolace.core.parsers.xml import looks_like_xml
from ontolace.ingest.code_system import read_code_system
from ontolace.ingest.interpret import interpret
from ontolace.ingest.obo import read_obo
from ontolace.ingest.owl import read_owl
from ontolace.ingest.rdf import read_json, read_turtle, read_xml
from ontolace.ingest.terms import read_terms
from ontolace.ingest.triples import TYPE, Notes

#: Part of a version's identity. Raise it whenever the same bytes would be read differently.
READER_VERSION = 4

_Reader = Callable[[IO[bytes], str, Notes], Iterator[Triple]]


def read_ontology(
    path: Path,
    name: str | None = None,
    choice: LabelChoice | None = None,
    notes: Notes | None = None,
    is_kept: bool = False,
) -> Ontology:
    """Read a file, plain or gzipped. ``name`` is what the user calls it, if ``path`` is a copy.

    A file that ``is_kept`` in a workspace is read as it was then, though a new one would be refused.
    """
    name = name or str(path)
    notes, choice = notes or Notes(), choice or LabelChoice()
    notes.choice, base = choice, made_up_base(choice.first_file or name)
    with reading(name):
        ontology = interpret(read_triples(path, name, notes), notes)
        if notes.ambiguities and not is_kept:
            raise ContentError(notes.ambiguities[0])
    if any(entity.iri.startswith(base.rpartition("/")[0]) for entity in ontology.classes):
        warning = f"The file has relative IRIs or plain ids, so they were resolved against {base}"
        return replace(ontology, warnings=(*ontology.warnings, warning))
    return ontology


def read_triples(path: Path, name: str, notes: Notes) -> Iterator[Triple]:
    reader = read_terms if is_workbook(path) else _reader_for(opening_of(path))
    if notes.choice.of_table and reader is not read_terms:
        raise ContentError("this is no table, so it has no use for --column, --sheet or --namespace")
    with open_bytes(path) as file:
        yield from reader(file, made_up_base(notes.choice.first_file or name), notes)


def classes_in_order(path: Path, name: str, choice: LabelChoice) -> list[str]:
    """List the IRIs that a file declares, in the order in which it does."""
    with reading(name):
        triples = read_triples(path, name, Notes(choice))
        return list(dict.fromkeys(subject for subject, predicate, _ in triples if predicate == TYPE))


def _reader_for(opening: str) -> _Reader:
    if is_fhir(opening):
        return read_code_system
    if looks_like_xml(opening):
        return read_xml
    if opening.startswith("version https://git-lfs"):
        raise ContentError("this is a Git LFS pointer, not the ontology; run `git lfs pull`")
    start = re.sub(r"\A(?:\s*[#!].*\n)*\s*", "", opening)
    if re.match(r"\{|\[\s*\{", start):
        return read_json
    if re.match(r"(Prefix|Ontology)\s*\(", start):
        return partial(read_owl, "ofn")
    if re.match(r"Prefix:|Ontology:\s*(<|\n|$)", start):
        return partial(read_owl, "omn")
    if re.match(r"(?i)@prefix|@base|prefix\s+\S*:|base\s+<|<|_:", start):
        return read_turtle
    if re.search(r"(?im)^\s*(format-version\s*:|\[(Term|Typedef)\])", start):
        return read_obo
    return read_terms
