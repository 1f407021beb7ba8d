"""MELT's HTTP interface, by which the OAEI runs a matcher."""

import re
import threading
import uuid
from pathlib import Path
from typing import Any

import yaml
from fastapi import APIRouter, HTTPException, Request, Response
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData, UploadFile

from ontolace.api.jobs import save_upload
from ontolace.api.service import Service
from ontolace.core.errors import BusyError, InputError
from ontolace.core.files import path_of, scratch_folder
from ontolace.core.ontology import EntityKind

_BUSY = "One match runs at a time, and another is running. Try again when it has ended"
_FIELDS = ("source", "target", "inputAlignment", "parameters")
#: The settings that a caller may choose. The others name files, models or amounts of work.
_SETTINGS = ("effort", "threshold", "cardinality", "subsumption", "properties", "xrefs", "seed")
_KINDS = {
    "matchingClasses": EntityKind.CLASS,
    "matchingObjectProperties": EntityKind.OBJECT_PROPERTY,
    "matchingDataProperties": EntityKind.DATA_PROPERTY,
}
_FORMS = {
    kind: {"schema": {"type": "object", "required": _FIELDS[:2], "properties": dict.fromkeys(_FIELDS, field)}}
    for kind, field in (
        ("multipart/form-data", {"type": "string", "format": "binary"}),
        ("application/x-www-form-urlencoded", {"type": "string", "format": "uri"}),
    )
}


def routes(service: Service, shared: Path | None) -> APIRouter:
    """``shared`` is the only folder in which a caller may name files."""
    router, running = APIRouter(tags=["MELT"]), threading.Lock()

    @router.post("/match", openapi_extra={"requestBody": {"required": True, "content": _FORMS}})
    async def match(request: Request) -> Response:
        """Align two ontologies.

        Uploads are answered with Alignment RDF, and `file:` URLs with one of those.
        """
        is_upload = request.headers.get("content-type", "").lower().startswith("multipart/")
        if running.locked():
            raise BusyError(_BUSY)
        # The turn is taken only once the upload is whole, so that a slow caller holds nobody up.
        async with request.form(max_files=8, max_fields=8) as form:
            if not running.acquire(blocking=False):
                raise BusyError(_BUSY)
            try:
                return await run_in_threadpool(
                    _answer, service, form, None if is_upload else _allowed(shared)
                )
            finally:
                running.release()

    return router


def _allowed(shared: Path | None) -> Path:
    if not shared:
        raise HTTPException(
            403, "Upload the files, or start the server with --files FOLDER to name them by URL"
        )
    return shared


def _answer(service: Service, form: FormData, shared: Path | None) -> Response:
    with scratch_folder() as folder:
        source, target, known, parameters = (_file(name, form.get(name), folder, shared) for name in _FIELDS)
        if not (source and target):
            raise InputError("A match needs the fields source and target")
        output, given = (shared or folder) / f"alignment-{uuid.uuid4().hex}.rdf", _parameters(parameters)
        kinds = [kind for key, kind in _KINDS.items() if str(given.get(key)).lower() != "false"]
        try:
            known = known if known and known.stat().st_size else None
            service.match(
                source, target, known, output, kinds, **{key: given[key] for key in _SETTINGS if key in given}
            )
        except InputError as error:
            raise InputError(str(error).replace(f"{folder}/", "")) from error
        return (
            Response(output.as_uri(), media_type="text/plain")
            if shared
            else Response(output.read_bytes(), media_type="application/xml")
        )


def _file(name: str, value: UploadFile | str | None, folder: Path, shared: Path | None) -> Path | None:
    if not value:
        return None
    if isinstance(value, UploadFile):
        return save_upload(value.file, folder / name, value.filename or name)
    if not shared:
        # Some clients send a small part without a file's name.
        (folder / name).write_text(value, encoding="utf-8")
        return folder / name
    is_file = (
        value.lower().startswith("file:") and "\0" not in value and (path := path_of(value)).is_absolute()
    )
    if not (is_file and (path := path.resolve()).is_relative_to(shared)):
        raise HTTPException(
            403, f"{name} must be a file: URL in the folder that --files names. Nothing is fetched"
        )
    if not path.is_file():
        raise InputError(f"{name}: no such file")
    return path


def _parameters(file: Path | None) -> dict[str, Any]:
    """MELT sends JSON, YAML or Java's properties. Its own keys are IRIs, of which the last part counts."""
    text = file.read_text(encoding="utf-8-sig", errors="replace").strip() if file else ""
    given: Any = dict(re.findall(r"(?m)^\s*([^#\s=]+)\s*=\s*(.*?)\s*$", text))
    try:
        if not given or text[0] in "{[!":
            # The base loader makes no object of a tag such as !!java.net.URL. JSON is YAML, but for its tabs.
            given = yaml.load(text.expandtabs(), yaml.BaseLoader) or {}
        return {
            key.rpartition("/")[2]: None if value in ("null", "~") else value
            for key, value in given.items()
            if isinstance(value, str)
        }
    except (yaml.YAMLError, AttributeError, RecursionError) as error:
        raise InputError("parameters must be a JSON object, a YAML mapping or Java properties") from error
