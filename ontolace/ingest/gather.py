"""Makes one file of whatever a user gives as one ontology: an address, files, a folder or a ZIP archive.

Several files become one in Turtle, so that a version is always one file, which is hashed and kept.
"""

import json
import os
import re
import shutil
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from warnings import warn

from ontolace.core.errors import ContentError, InputError, OntolaceWarning
from ontolace.core.files import (
    MAX_BYTES,
    check_size,
    check_unpacked,
    is_workbook,
    is_zip,
    opening_of,
    path_of,
    reading,
)
from ontolace.core.iri import XSD, iri_reference
from ontolace.core.ontology import LabelChoice
from ontolace.ingest import triples as t
from ontolace.ingest.downloads import Downloads, Unreachable, file_name_of, is_address, is_private, url_of
from ontolace.ingest.imports import LocalImports, may_import, ontology_files
from ontolace.ingest.omop import athena_in, read_athena
from ontolace.ingest.reader import read_triples

#: So many imports of one ontology are fetched at most, with so many bytes in all.
MOST_IMPORTS, MOST_IMPORTED_BYTES = 100, MAX_BYTES // 4
_OTHER_DATA = re.compile(r"(?i)\.(xml|json)(\.gz)?$")


@dataclass(frozen=True)
class Part:
    """A file on this machine, with its name as the user knows it, and the address that it came from."""

    path: Path
    name: str
    address: str = ""

    @classmethod
    def of(cls, given: str | os.PathLike[str], downloads: Downloads) -> "Part":
        if is_address(given):
            return cls(downloads.get(str(given)), file_name_of(str(given)), str(given))
        return cls(path_of(given), os.fspath(path_of(given)))


def gather(parts: Sequence[Part], choice: LabelChoice, downloads: Downloads, out: Path) -> t.Notes | None:
    """Write the file ``out``. Give notes unless that is a plain copy of the only part."""
    first, notes = parts[0], t.Notes(choice)
    with reading(first.name):
        if len(parts) == 1 and (athena := athena_in(first.path)):
            _write(read_athena(athena, choice, notes), notes, out)
            return notes
        if choice.concepts:
            raise ContentError("this is no OMOP vocabulary, so it has no use for --domain or --vocabulary")
    files = [file for n, part in enumerate(parts) for file in _files_in(part, out.with_suffix(f".{n}"))]
    with reading(first.name if files[1:] else files[0].name):
        if len(files) > 1 or (
            files[0].path.is_file() and not is_workbook(files[0].path) and may_import(files[0].path)
        ):
            folder = files[0].path.parent if not first.address or files[0].path != first.path else None
            _write(_Joining(files, folder, downloads, notes).triples(), notes, out)
        if not notes.imports:
            if files[0] != first and not is_workbook(files[0].path):
                # From here on, the file goes by the name of its folder or its archive.
                opening_of(files[0].path)
            with files[0].path.open("rb") as file, out.open("wb") as copy:
                shutil.copyfileobj(file, copy)
    return notes if notes.imports else None


def _files_in(part: Part, scratch: Path) -> list[Part]:
    with reading(part.name):
        folder = part.path if part.path.is_dir() else None
        if not folder:
            check_size(part.path)
            if not (part.path.is_file() and is_zip(part.path)) or is_workbook(part.path):
                return [part]
            _unpack(part.path, folder := scratch)
        every = [path for path in folder.rglob("*") if path.is_file() and "__MACOSX" not in path.parts]
        # A project's folder also has XML and JSON files of other kinds.
        named = ontology_files(folder, "**/*")
        plain = [file for file in named if not _OTHER_DATA.search(file.name) or _is_ontology(file)]
        if not (files := plain or every[: len(every) == 1]):
            raise ContentError("it holds no file in OWL, RDF, OBO or JSON. Of several tables, name one")
    return [Part(file, f"{part.name}/{file.relative_to(folder).as_posix()}", part.address) for file in files]


def _is_ontology(file: Path) -> bool:
    with suppress(ContentError):
        return bool(
            re.search(
                r'w3\.org/(1999/02/22-rdf|2002/07/owl)|"(@context|graphs)"|\bCodeSystem\b', opening_of(file)
            )
        )
    return False


def _unpack(path: Path, folder: Path) -> None:
    """zipfile keeps every member inside the folder, and to the size that the archive states for it."""
    try:
        with zipfile.ZipFile(path) as archive:
            check_unpacked(sum(member.file_size for member in archive.infolist()), path.stat().st_size)
            archive.extractall(folder)
    except (zipfile.BadZipFile, RuntimeError) as error:
        raise ContentError(f"the ZIP archive cannot be unpacked: {error}") from error


class _Joining:
    """Reads some files and their imports. The first file that none of the others imports names the whole."""

    def __init__(
        self, files: Sequence[Part], folder: Path | None, downloads: Downloads, notes: t.Notes
    ) -> None:
        self._files, self._downloads, self._notes, self._fetches = list(files), downloads, notes, 0
        self._folder, self._local = folder, folder and LocalImports(folder, [file.path for file in files])
        self._found, self._room = dict[tuple[str, str], Path | None](), MOST_IMPORTED_BYTES

    def triples(self) -> Iterator[t.Triple]:
        notes, given = self._notes, len(self._files)
        declared, imported = dict[Path, list[t.Triple]](), set[Path]()
        for number, file in enumerate(self._files):
            own, blanks = (
                t.Notes(notes.choice if given == 1 and not number else LabelChoice()),
                dict[str, str](),
            )
            with reading(file.name if number < given else f"{self._files[0].name}: its import {file.name}"):
                for triple in read_triples(file.path, file.name, own):
                    subject, predicate, value = (
                        blanks.setdefault(term, f"_:f{number}b{len(blanks)}")
                        if isinstance(term, str) and t.is_blank(term)
                        else term
                        for term in triple
                    )
                    if value == t.ONTOLOGY:
                        declared.setdefault(file.path.resolve(), []).append((str(subject), t.TYPE, value))
                    elif predicate == t.IMPORTS and (path := self._import(str(value), file.address)):
                        imported.add(path)
                    else:
                        yield str(subject), str(predicate), value
            notes.prefixes = own.prefixes | notes.prefixes
            notes.warnings += own.warnings
            notes.ambiguities += own.ambiguities
        tops = [path for path in declared if path not in imported] or list(declared)
        yield from declared[tops[0]] if tops else ()
        notes.imports = [self._shown(file) for file in self._files[given == 1 :]]

    def _import(self, iri: str, origin: str) -> Path | None:
        """``origin`` is the address that the importing file came from, if any."""
        if (iri, origin) not in self._found:
            path = self._found[iri, origin] = (self._local and self._local.find(iri)) or self._fetched(
                iri, origin
            )
            if path and all(path != file.path.resolve() for file in self._files):
                is_local = self._folder and path.is_relative_to(self._folder.resolve())
                self._files.append(Part(path, path.name if is_local else iri, origin if is_local else iri))
        return self._found[iri, origin]

    def _fetched(self, iri: str, origin: str) -> Path | None:
        if not (re.match("https?://", iri) and (origin or self._notes.choice.fetches_imports)):
            return None
        if known := next((file.path for file in self._files if file.address == file.name == iri), None):
            return known
        self._fetches += 1
        if self._fetches > MOST_IMPORTS:
            raise ContentError(f"it has more than {MOST_IMPORTS} imports to fetch, which is the limit")
        try:
            only_public = bool(origin) and not is_private(url_of(origin))
            path = self._downloads.get(iri, self._room, only_public)
        except Unreachable as error:
            # To go on would make a release that lacks classes only because a server is down.
            raise Unreachable(f"{error}. It is an import: try again, or store the files by hand") from error
        except InputError as error:
            warn(f"An import is left out. {error}", OntolaceWarning, stacklevel=1)
            return None
        self._room -= path.stat().st_size
        return path.resolve()

    def _shown(self, file: Part) -> str:
        if file.address and not (self._folder and file.path.resolve().is_relative_to(self._folder.resolve())):
            return file.address
        return os.path.relpath(file.path.resolve(), (self._folder or file.path.parent).resolve())


def _write(triples: Iterable[t.Triple], notes: t.Notes, out: Path) -> None:
    with out.open("w", encoding="utf-8") as text:
        text.writelines(f"{' '.join(map(_written, triple))} .\n" for triple in triples)
        for prefix, space in notes.prefixes.items():
            if re.fullmatch(r"[A-Za-z]\w*", prefix, re.ASCII):
                print(f"@prefix {prefix}: {iri_reference(space)} .", file=text)


def _written(term: t.Term) -> str:
    if isinstance(term, t.Literal):
        kind = f"@{term.language}" if term.language else f"^^{iri_reference(term.datatype or XSD + 'string')}"
        return json.dumps(term.value, ensure_ascii=False) + kind
    return term if t.is_blank(term) else iri_reference(term)
