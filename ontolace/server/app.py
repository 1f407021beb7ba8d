"""Puts the routes together, and turns Ontolace's errors into answers."""

import json
from importlib.metadata import version
from pathlib import Path

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi_offline import FastAPIOffline
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp

from ontolace.api.service import NotFoundError, Service
from ontolace.core.errors import BusyError, InputError, OntolaceError
from ontolace.server import alignments, lookups, matching, reconciliation, translations
from ontolace.server.guard import Access, Guard

_STATUSES = {NotFoundError: 404, InputError: 400, BusyError: 429, OntolaceError: 503}


def _json(content: object, status: int, headers: dict[str, str] | None = None) -> Response:
    return Response(json.dumps(content), status, headers, "application/json")


def application(service: Service, access: Access, shared: Path | None) -> ASGIApp:
    """``shared`` is the folder in which a caller of /match may name files."""
    app = FastAPIOffline(title="Ontolace", version=version("ontolace"), redoc_url=None)

    @app.get("/health", tags=["Server"])
    async def health() -> dict[str, str]:
        """Say that the server answers. This needs no token."""
        return {"status": "ok", "version": app.version}

    @app.exception_handler(OntolaceError)
    async def refuse(_: Request, error: OntolaceError) -> Response:
        status = next(status for kind, status in _STATUSES.items() if isinstance(error, kind))
        return _json({"detail": str(error)}, status, {"Retry-After": "30"} if status == 429 else None)

    @app.exception_handler(RequestValidationError)
    async def explain(_: Request, error: RequestValidationError) -> Response:
        """FastAPI's own answer repeats the input, which JSON may not be able to hold."""
        problems = [{key: problem[key] for key in ("type", "loc", "msg")} for problem in error.errors()]
        return _json({"detail": problems}, 422)

    @app.exception_handler(ClientDisconnect)
    async def forget(*_: object) -> Response:
        return Response(status_code=400)

    for routes in (lookups.routes, alignments.routes, translations.routes):
        app.include_router(routes(service))
    app.include_router(reconciliation.routes(service, access.reconciliation_root))
    app.include_router(matching.routes(service, shared))
    return Guard(app, access)
