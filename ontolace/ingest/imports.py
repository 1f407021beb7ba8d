"""Finds the file of an import on this machine: by Protégé's catalog, or by the IRI that a file declares."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from urllib.parse import urljoin
from xml.etree import ElementTree

from ontolace.core.errors import ContentError, InputError
from ontolace.core.files import open_bytes, opening_of, path_of, reading
from ontolace.core.iri import short_name
from ontolace.core.parsers.xml import parsing_xml
from ontolace.ingest import triples as t
from ontolace.ingest.reader import read_triples

CATALOG = "catalog-v001.xml"
#: In a folder, only files with such a name are looked at.
ONTOLOGY_FILE = re.compile(r"(?i)[^.].*\.(owl|owx|ofn|omn|obo|rdfs?|skos|ttl|nt|n3|xml|json|jsonld)(\.gz)?")
_BASE = "{http://www.w3.org/XML/1998/namespace}base"
_IMPORT = re.compile(rb'[:#"]imports\b|\nimport:|Import ?[(:>]')


def may_import(path: Path) -> bool:
    """Look for the word, which takes far less time than to parse the file."""
    with open_bytes(path) as file:
        tail = b""
        while chunk := file.read(1 << 24).replace(b"\0", b""):
            if b"mport" in (text := tail + chunk) and _IMPORT.search(text):
                return True
            tail = chunk[-16:]
    return False


def plain_iri(iri: str) -> str:
    """Imports often differ from the IRI that is declared in their scheme, or in a last slash."""
    return re.sub("^https:", "http:", iri.rstrip("/#"))


def ontology_files(folder: Path, pattern: str = "*") -> list[Path]:
    """List what may be ontologies, without links that lead out of the folder."""
    files = (path for path in sorted(folder.glob(pattern)) if ONTOLOGY_FILE.fullmatch(path.name))
    return [
        path
        for path in files
        if path.name != CATALOG and path.is_file() and path.resolve().is_relative_to(folder.resolve())
        if not any(part.startswith((".", "__MACOSX")) for part in path.relative_to(folder).parts)
    ]


class LocalImports:
    """Looks in one folder. ``given`` are further files, which the user has named."""

    def __init__(self, folder: Path, given: Sequence[Path]) -> None:
        self._catalog, self._given, self._folder = _catalog(folder / CATALOG), given, folder
        self._declared = cache(_declared_in)

    def find(self, iri: str) -> Path | None:
        """Raise ``ContentError`` if several files declare the IRI, and none of them is named after it."""
        wanted = plain_iri(iri)
        for files in (self._given, (), ontology_files(self._folder)):
            found = [file for file in files if _mentions(file, iri) and wanted in self._declared(file)]
            found = [file for file in found if file.name == wanted.rpartition("/")[2]] or found
            if len(found) > 1 and files is not self._given:
                names = " and ".join(file.name for file in found[:3])
                raise ContentError(f"it imports {iri}, which {names} both are; move one out of the folder")
            if found or wanted in self._catalog:
                return found[0].resolve() if found else self._catalog[wanted]
        return None


def _mentions(file: Path, iri: str) -> bool:
    """Spare a folder's other ontologies from being parsed."""
    with suppress(InputError), reading(file):
        return short_name(iri).lower() in opening_of(file).lower()
    return False


def _declared_in(file: Path) -> set[str]:
    """Give a file's ontology IRI and its version IRI, without those of the imports that it declares."""
    found, imported = set[str](), set[str]()
    with suppress(InputError), reading(file):
        for subject, predicate, value in read_triples(file, file.name, t.Notes()):
            if value == t.ONTOLOGY or predicate == t.VERSION_IRI:
                found.add(subject if value == t.ONTOLOGY else str(value))
            elif predicate == t.IMPORTS:
                imported.add(str(value))
    return set(map(plain_iri, found - imported))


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
                found.setdefault(plain_iri(element.get("name", "")), file)
    return found
