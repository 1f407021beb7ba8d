"""A whole workspace as one ZIP file. Cached embeddings are left out: they can be computed again."""

import json
import re
import shutil
import tempfile
import zipfile
import zlib
from pathlib import Path

from ontolace.core.errors import ContentError, InputError
from ontolace.core.files import reading, replacing
from ontolace.core.migrations import FOLDER_FORMAT, GRAPH_FORMAT
from ontolace.cypher import dump, schema
from ontolace.storage import originals
from ontolace.storage.context import Context
from ontolace.storage.journal import Journal

_MANIFEST, _GRAPH = "ontolace.json", "graph.jsonl"
_KEPT = re.compile(
    r"(files|background|models|corrections)/[0-9a-f]+(\.json|\.json\.gz|\.safetensors)?|settings\.json"
    rf"|{originals.FOLDER}/\d[^/\\:]*"
)


def back_up(context: Context, path: Path) -> None:
    store, folder = context.store(), context.home.path
    with (
        context.tracker().stage("write", f"Writing {path.name}"),
        context.home.writing(),
        replacing(path) as scratch,
        zipfile.ZipFile(scratch, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive,
        tempfile.TemporaryFile() as graph,
    ):
        archive.writestr(_MANIFEST, json.dumps({"workspace": FOLDER_FORMAT, "graph": GRAPH_FORMAT}))
        dump.dump(store.connection, graph)
        graph.seek(0)
        with archive.open(_GRAPH, "w", force_zip64=True) as member:
            shutil.copyfileobj(graph, member)
        for file in sorted([*folder.glob("*"), *folder.glob("*/*")]):
            if _KEPT.fullmatch(name := file.relative_to(folder).as_posix()):
                archive.write(file, name)


def restore(context: Context, path: Path) -> None:
    formats, tracker = _formats(path), context.tracker()
    if formats["workspace"] > FOLDER_FORMAT or formats["graph"] > GRAPH_FORMAT:
        raise InputError(f"{path}: a later Ontolace made this backup; upgrade")
    store = context.database.open(tracker, restoring=True)
    with (
        tracker.stage("write", f"Restoring {path.name}"),
        context.home.writing(),
        zipfile.ZipFile(path) as archive,
    ):
        if store.ontologies.versions() and not schema.is_restoring(store.connection):
            raise InputError("This workspace is not empty. Restore into a new one: set ONTOLACE_HOME")
        for name in filter(_KEPT.fullmatch, archive.namelist()):
            (file := context.home.path / name).parent.mkdir(exist_ok=True)
            with replacing(file) as scratch, archive.open(name) as member, scratch.open("wb") as copy:
                shutil.copyfileobj(member, copy)
        with archive.open(_GRAPH) as lines:
            dump.load(store.connection, lines, formats["graph"])
    for alignment in {run.alignment for run in store.alignments.runs()}:
        Journal(context.home, alignment).catch_up(store.alignments)


def is_backup(path: Path) -> bool:
    return zipfile.is_zipfile(path) and zipfile.Path(path, _MANIFEST).exists()


def _formats(path: Path) -> dict[str, int]:
    with reading(path):
        try:
            with zipfile.ZipFile(path) as archive:
                manifest = json.loads(archive.read(_MANIFEST))
                if archive.testzip() or not archive.getinfo(_GRAPH):
                    raise ValueError("a checksum is wrong")
                return {part: int(manifest[part]) for part in ("workspace", "graph")}
        except (zipfile.BadZipFile, zlib.error, LookupError, TypeError, ValueError) as error:
            raise ContentError(
                "this is not a backup of a workspace, or it is truncated or damaged"
            ) from error
