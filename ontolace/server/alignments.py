"""The routes that read stored alignments."""

from typing import Annotated, Any

from fastapi import APIRouter, Query

from ontolace.api.service import NotFoundError, Service
from ontolace.core.mapping import Mappings, Status

MAX_PAGE = 10_000


def routes(service: Service) -> APIRouter:
    router, workspace = APIRouter(tags=["Alignments"]), service.workspace

    @router.get("/alignments")
    def alignments() -> list[dict[str, Any]]:
        """List the alignments, each with its current run."""
        return [
            {"name": run.alignment, "run": run.number, "source": run.source, "target": run.target}
            for run in workspace.list().runs
            if run.current
        ]

    @router.get("/alignments/{name}/mappings")
    def mappings(
        name: str,
        iri: Annotated[
            str | None, Query(description="Only the mappings of this class, on either side")
        ] = None,
        status: Status | None = None,
        min_score: Annotated[float, Query(ge=0, le=1)] = 0,
        offset: Annotated[int, Query(ge=0)] = 0,
        limit: Annotated[int, Query(ge=1, le=MAX_PAGE)] = 1000,
    ) -> dict[str, Any]:
        """Give a page of an alignment's mappings as review has left them, and their `total`."""
        if name not in (listed["name"] for listed in alignments()):
            raise NotFoundError(f"{name[:100]}: no such alignment")
        found = [
            m
            for m in workspace.mappings(name)
            if iri in (None, *m.pair)
            and status in (None, m.status)
            and (m.weight >= min_score or m.status == Status.ACCEPTED)
        ]
        return {"total": len(found), "mappings": Mappings(found[offset : offset + limit]).to_json()}

    return router
