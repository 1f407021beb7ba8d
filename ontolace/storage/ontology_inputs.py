"""Takes an ontology as the user gives it, and makes it a stored version."""

import filecmp
import hashlib
import io
import os
import shutil
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import astuple, dataclass, replace
from itertools import zip_longest
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

from ontolace.core.entity_index import VersionPair
from ontolace.core.errors import InputError
from ontolace.core.files import replacing, scratch_folder
from ontolace.core.iri import namespace_of, short_name
from ontolace.core.ontology import LabelChoice, Ontology, Version
from ontolace.core.progress import Tracker
from ontolace.cypher.comparisons import VersionDiff
from ontolace.cypher.patches import Patch
from ontolace.cypher.version_rows import Provenance
from ontolace.ingest.downloads import Downloads, is_address
from ontolace.ingest.gather import Part, gather
from ontolace.ingest.reader import READER_VERSION, read_ontology
from ontolace.storage.database import Store
from ontolace.storage.home import Home
from ontolace.storage.lineage import name_for
from ontolace.storage.losses import large_loss, refuse_loss
from ontolace.storage.names import find_version, find_versions, looks_like_a_path
from ontolace.storage.outputs import File


@runtime_checkable
class Owlready2Ontology(Protocol):
    base_iri: str

    def save(self, file: Any, format: str) -> None: ...


#: A file or a folder, an address or ``obo:PREFIX``, the name of a stored ontology (``NAME`` or
#: ``NAME@VERSION``), or a loaded owlready2 ontology.
OntologyInput = str | os.PathLike[str] | Owlready2Ontology


@dataclass(frozen=True)
class LoadedOntology:
    """An ontology with its file, which a reasoner needs. A workspace that shares its Neo4j may lack it."""

    ontology: Ontology
    file: Path
    file_name: str
    sha256: str
    label_choice: LabelChoice

    @classmethod
    def of(cls, version: Version, ontology: Ontology, home: Home) -> "LoadedOntology":
        file = home.ontology_file(version.sha256)
        return cls(ontology, file, version.file_name, version.sha256, version.label_choice)


LoadedPair = tuple[LoadedOntology, LoadedOntology]


def version_pair(sides: LoadedPair) -> VersionPair:
    return VersionPair(sides[0].ontology, sides[1].ontology)


class IncomingOntology:
    """A snapshot of an ontology, so that what is hashed, read and kept are the same bytes."""

    def __init__(
        self,
        given: OntologyInput | Sequence[File],
        snapshot: Path,
        home: Home,
        tracker: Tracker,
        choice: LabelChoice,
        called: str = "",
        is_lazy: bool = False,
    ) -> None:
        """``called`` is the name of the user's file, if ``given`` is the workspace's copy of it.

        A bad file is refused at once, unless this ``is_lazy``.
        """
        self._snapshot, self._home, self._tracker, self._choice = snapshot, home, tracker, choice
        self._ontology: Ontology | None = None
        self._notes, self._is_told = None, choice != LabelChoice()
        self.address = str(given) if is_address(given) else ""
        if called:
            self._name = called
            shutil.copyfile(str(given), snapshot)
        elif isinstance(given, str | os.PathLike | list | tuple):
            downloads = Downloads(home.path / "downloads", tracker)
            parts = [
                Part.of(one, downloads) for one in (given if isinstance(given, list | tuple) else [given])
            ]
            self._name = parts[0].name if parts[0].path.name else os.fspath(parts[0].path.resolve())
            self._notes = gather(parts, choice, downloads, snapshot)
        elif isinstance(given, Owlready2Ontology):
            self._name = f"{short_name(given.base_iri) or 'ontology'}.nt"
            given.save(buffer := io.BytesIO(), format="ntriples")
            snapshot.write_bytes(b"".join(sorted(buffer.getvalue().splitlines(keepends=True))))
        else:
            raise InputError(
                f"An ontology is a path, a name or an owlready2 ontology, not {type(given).__name__}"
            )
        with snapshot.open("rb") as file:
            self._sha256 = hashlib.file_digest(file, "sha256").hexdigest()
        self._fingerprint = fingerprint_of(self._sha256, choice)
        self._file_name = Path(self._name).name.encode(errors="replace").decode()
        self._choice = replace(choice, first_file=choice.first_file or self._file_name)
        if not (is_lazy or home.ontology_file(self._sha256).exists()):
            # A bad file is refused before a database is set up or anything is stored.
            self._read()

    @property
    def recipe(self) -> tuple[str, str]:
        """Two files with the same recipe are read alike."""
        return self._fingerprint, self._choice.first_file

    def store(
        self, store: Store, name: str | None = None, tracker: Tracker | None = None, *, yes: bool = False
    ) -> tuple[Version, bool]:
        """Store the ontology unless it is there already. Returns its version, and whether that is new.

        One that lacks much of the version before it needs a ``yes``.
        """
        version, is_new = self._store(store, name, tracker, yes)
        if not is_new:
            store.ontologies.note_address(version, self.address)
        return version, is_new

    def _store(
        self, store: Store, name: str | None, tracker: Tracker | None, yes: bool
    ) -> tuple[Version, bool]:
        with self._home.writing():
            if any(version.sha256 == self._sha256 for version in store.ontologies.versions()):
                self._keep_file()
            if version := self._as_told(store, name) or store.ontologies.find(self._fingerprint, name):
                return version, False
            ontology, self._ontology = self._read(), None
            if earlier := self._read_before(store, name):
                is_latest = earlier == find_version(store.ontologies.versions(), earlier.ontology)
                if store.ontologies.load(earlier).entities == ontology.entities:
                    store.ontologies.restamp(earlier, self._fingerprint, ontology.release)
                    return earlier, False
                if not is_latest:
                    # Stored anew, an old release would become the newest version.
                    return earlier, False
                name, yes = earlier.ontology, True
            provenance = self._provenance(ontology, name)
            if name is None:
                provenance = replace(provenance, name=name_for(ontology, provenance, store.ontologies))
            for last in () if yes else find_versions(store.ontologies.versions(), provenance.name)[-1:]:
                runs = (run for run in store.alignments.runs() if run.current)
                refuse_loss(self._name, large_loss(last, store.ontologies.load(last), ontology, runs, store))
            self._keep_file()
            return store.ontologies.add(ontology, provenance, tracker or self._tracker), True

    def patch(self, comparison: VersionDiff, store: Store) -> Patch | None:
        """Prepare to store this as its difference from a version, unless some version has these bytes."""
        base = comparison.base
        if base.reader < READER_VERSION or any(v.sha256 == self._sha256 for v in store.ontologies.versions()):
            return None
        with self._home.writing():
            self._keep_file()
        return Patch(comparison, self._provenance(self._read(), base.ontology))

    def _keep_file(self) -> None:
        kept = self._home.ontology_file(self._sha256)
        if not (kept.exists() and filecmp.cmp(kept, self._snapshot, shallow=False)):
            with replacing(kept) as scratch:
                shutil.copyfile(self._snapshot, scratch)

    def _provenance(self, ontology: Ontology, name: str | None) -> Provenance:
        spaces = Counter(() if ontology.iri else (namespace_of(entity.iri) for entity in ontology.classes))
        return Provenance(
            name=name or short_name(ontology.iri) or short_name(self._file_name) or "ontology",
            name_is_given=name is not None,
            identity=ontology.iri or spaces.most_common(1)[0][0],
            fingerprint=self._fingerprint,
            sha256=self._sha256,
            file_name=self._file_name,
            label_choice=self._choice,
            address=self.address,
        )

    def _as_told(self, store: Store, name: str | None) -> Version | None:
        """Find this table as `ingest` stored it with options, which `match` and others do not have."""
        same = (v for v in reversed(store.ontologies.versions()) if v.sha256 == self._sha256)
        told = (v for v in same if v.label_choice.of_table and name in (None, v.ontology))
        return None if self._is_told else next(told, None)

    def _read_before(self, store: Store, name: str | None) -> Version | None:
        """Find the version that an earlier reader made of the same file, with the same choice of labels."""
        for version in reversed(store.ontologies.versions()):
            is_same = (
                version.sha256 == self._sha256
                and astuple(version.label_choice)[:3] == astuple(self._choice)[:3]
            )
            if (
                is_same
                and not self._choice.of_table
                and version.reader < READER_VERSION
                and name in (None, version.ontology)
            ):
                return version
        return None

    def is_stored_as(self, version: Version, store: Store) -> bool:
        return store.ontologies.find(self._fingerprint, version.ontology) == version

    def loaded(self) -> LoadedOntology:
        """Read the ontology without storing it."""
        return LoadedOntology(self._read(), self._snapshot, Path(self._name).name, self._sha256, self._choice)

    def _read(self) -> Ontology:
        if self._ontology is None:
            with self._tracker.stage("read", f"Reading {Path(self._name).name}"):
                is_kept = self._home.ontology_file(self._sha256).exists()
                self._ontology = read_ontology(self._snapshot, self._name, self._choice, self._notes, is_kept)
        return self._ontology


def fingerprint_of(sha256: str, choice: LabelChoice) -> str:
    """Name a file's bytes together with how they are read."""
    return f"{sha256}/{READER_VERSION}/{choice.labels, choice.synonyms, choice.languages, *choice.of_table}"


def read_again(version: Version, snapshot: Path, home: Home, tracker: Tracker) -> IncomingOntology | None:
    """Take a version's file in again, if the reader has changed since and the workspace has the file."""
    kept = home.ontology_file(version.sha256)
    if version.reader >= READER_VERSION or not kept.is_file():
        return None
    return IncomingOntology(kept, snapshot, home, tracker, version.label_choice, version.file_name)


def is_name(given: object) -> bool:
    """Whether an argument is to be looked up in the workspace. A file of that name comes first."""
    return isinstance(given, str) and not looks_like_a_path(given) and not os.path.isfile(given)  # noqa: PTH113


@contextmanager
def receiving(
    ontologies: Sequence[OntologyInput], home: Home, tracker: Tracker, choices: Sequence[LabelChoice] = ()
) -> Iterator[list[IncomingOntology | str]]:
    """Yield each ontology as a name to look up, or as a snapshot that lasts for the block."""
    with scratch_folder() as folder:
        yield [
            str(given)
            if is_name(given)
            else IncomingOntology(
                given, folder / str(number), home, tracker, choices[number] if choices else LabelChoice()
            )
            for number, given in enumerate(ontologies)
        ]


def versions_of(
    inputs: list[IncomingOntology | str],
    store: Store,
    home: Home,
    tracker: Tracker,
    yes: bool,
    names: Sequence[str] = (),
) -> list[Version]:
    """Store the files and find the named versions, the names first, so that a wrong one stores nothing."""
    stored = store.ontologies.versions()
    named = {given: find_version(stored, given) for given in inputs if isinstance(given, str)}
    for given, version in named.items():
        with scratch_folder() as folder:
            is_latest = version == find_version(stored, version.ontology)
            if is_latest and (again := read_again(version, folder / "again", home, tracker)):
                named[given] = again.store(store, version.ontology)[0]
    versions = [
        named[given] if isinstance(given, str) else given.store(store, name, yes=yes)[0]
        for given, name in zip_longest(inputs, names)
    ]
    unpack(versions, store, home, tracker)
    return versions


def unpack(versions: Sequence[Version], store: Store, home: Home, tracker: Tracker) -> None:
    """Give those of some versions that are kept as differences their nodes again."""
    for version in store.ontologies.versions() if versions else ():
        if version.base and version in versions:
            with home.writing():
                store.ontologies.unpack(version, tracker)
