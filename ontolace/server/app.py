"""Puts the routes together, and turns Ontolace's errors into answers."""

from importlib.metadata import version
from pathlib import Path

from fastapi import Request
from fastapi.responses import JSONResponse
from fastapi_offline import FastAPIOffline
from starlette.types import ASGIApp

from ontolace.api.service import NotFoundError, Service
from ontolace.core.errors import BusyError, InputError, OntolaceError
from ontolace.server import alignments, lookups, matching, reconciliation, translations
from ontolace.server.guard import Access, Guard

_STATUSES = {NotFoundError: 404, InputError: 400, BusyError: 429, OntolaceError: 503}


def application(service: Service, access: Access, shared: Path | None) -> ASGIApp:
    """``shared`` is the folder in which a caller of /match may name files."""
    app = FastAPIOffline(title="Ontolace", version=version("ontolace"), redoc_url=None)

    @app.get("/health", tags=["Server"])
    async def health() -> dict[str, str]:
        """Say that the server answers. This needs no token."""
        return {"status": "ok", "version": app.version}

    @app.exception_handler(OntolaceError)
    async def refuse(_: Request, error: OntolaceError) -> JSONResponse:
        status = next(status for kind, status in _STATUSES.items() if isinstance(error, kind))
        return JSONResponse({"detail": str(error)}, status, {"Retry-After": "30"} if status == 429 else None)

    for routes in (lookups.routes, alignments.routes, translations.routes):
        app.include_router(routes(service))
    app.include_router(reconciliation.routes(service, access.reconciliation_root))
    app.include_router(matching.routes(service, shared))
    return Guard(app, access)
