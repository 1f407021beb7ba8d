"""Joins an ontology with the imports that Protégé's catalog finds in its own folder."""

import json
import os
import re
from pathlib import Path
from urllib.parse import urljoin
from xml.etree import ElementTree

from ontolace.core.files import path_of, reading
from ontolace.core.iri import XSD, iri_reference
from ontolace.core.parsers.xml import parsing_xml
from ontolace.ingest import triples as t
from ontolace.ingest.reader import read_triples

CATALOG = "catalog-v001.xml"
_BASE = "{http://www.w3.org/XML/1998/namespace}base"


def join_imports(path: Path, name: str, out: Path) -> t.Notes | None:
    """Write the ontology and its local imports as one Turtle file. None if it has no such import."""
    if not (files := _catalog(path.parent / CATALOG)):
        return None
    notes, pending = t.Notes(), [path.resolve()]
    with out.open("w", encoding="utf-8") as text:
        for number, file in enumerate(pending):
            shown = os.path.relpath(file, path.parent.resolve()) if number else name
            file_notes, blanks = t.Notes(), dict[str, str]()
            with reading(f"{name}: its import {shown}" if number else name):
                for subject, predicate, value in read_triples(file, shown, file_notes):
                    if predicate == t.IMPORTS and (local := files.get(str(value).rstrip("/#"))):
                        pending += [local] * (local not in pending)
                    elif not (number and value == t.ONTOLOGY):
                        print(
                            *(_written(term, number, blanks) for term in (subject, predicate, value)),
                            ".",
                            file=text,
                        )
            notes.prefixes = file_notes.prefixes | notes.prefixes
            notes.warnings += file_notes.warnings
            notes.imports += [shown] * bool(number)
        for prefix, space in notes.prefixes.items():
            if re.fullmatch(r"[A-Za-z]\w*", prefix, re.ASCII):
                print(f"@prefix {prefix}: {iri_reference(space)} .", file=text)
    return notes if notes.imports else None


def _catalog(path: Path) -> dict[str, Path]:
    """Map the catalog's IRIs to their files, as far as those exist inside its folder."""
    if not path.is_file():
        return {}
    with reading(path), parsing_xml():
        root = ElementTree.parse(path).getroot()
    folder, found = path.parent.resolve(), dict[str, Path]()
    pending = [(root, folder.as_uri() + "/")]
    for element, above in pending:
        base = urljoin(above, element.get(_BASE, ""))
        pending += [(child, base) for child in element]
        if element.tag.rpartition("}")[2] == "uri":
            address = urljoin(base, element.get("uri", "").replace("\\", "/"))
            file = path_of(address).resolve()
            if address.startswith("file:") and file.is_relative_to(folder) and file.is_file():
                found.setdefault(element.get("name", "").rstrip("/#"), file)
    return found


def _written(term: t.Term, file: int, blanks: dict[str, str]) -> str:
    if isinstance(term, t.Literal):
        kind = f"@{term.language}" if term.language else f"^^{iri_reference(term.datatype or XSD + 'string')}"
        return json.dumps(term.value, ensure_ascii=False) + kind
    return blanks.setdefault(term, f"_:f{file}b{len(blanks)}") if t.is_blank(term) else iri_reference(term)
