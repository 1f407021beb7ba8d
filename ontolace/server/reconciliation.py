"""The Reconciliation Service API 0.2, by which OpenRefine looks up a column."""

from collections import defaultdict
from html import escape
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import APIRouter, Form, Request
from fastapi.responses import HTMLResponse
from pydantic import BaseModel, TypeAdapter, ValidationError

from ontolace.api.service import NotFoundError, Service
from ontolace.core.errors import InputError
from ontolace.core.iri import OWL
from ontolace.lookup.results import Fit, Match
from ontolace.server.lookups import check_batch

#: OpenRefine takes a candidate without asking if it is the same, and scores at least this.
SURE = 0.9
_CLASS = {"id": "owl:Class", "name": "Class"}
_PAGE = """<!doctype html><meta charset="utf-8"><title>{label}</title>
<body style="font: 13px sans-serif; margin: 8px"><b>{label}</b> <small>{curie}</small>
<div>{definition}</div><div><i>{synonyms}</i></div><div>{parents}</div><small>{iri}</small></body>"""


class ReconciliationQuery(BaseModel):
    """One query. A ``type`` that names a class keeps the answers under that class."""

    query: str | int | float | None = ""
    type: str | list[str] | None = None
    limit: int | None = None


_QUERIES = TypeAdapter(dict[str, ReconciliationQuery])


def routes(service: Service, root: str) -> APIRouter:
    """``root`` begins the paths that OpenRefine is to call."""
    router = APIRouter(prefix="/reconcile/{ontology}", tags=["OpenRefine"])

    @router.get("/", include_in_schema=False)
    @router.get("")
    def reconcile(ontology: str, request: Request, queries: str | None = None) -> dict[str, Any]:
        """Give the service's manifest, or answer the `queries`."""
        # OpenRefine waits five seconds for the manifest, so the index is left to the first query.
        return (
            _manifest(service, ontology, request, root)
            if queries is None
            else _answers(service, ontology, queries)
        )

    @router.post("/", include_in_schema=False)
    @router.post("")
    def reconcile_form(
        ontology: str, request: Request, queries: Annotated[str | None, Form()] = None
    ) -> dict[str, Any]:
        """Answer the `queries` of a form."""
        return reconcile(ontology, request, queries or request.query_params.get("queries"))

    @router.get("/suggest/entity")
    def suggest(ontology: str, prefix: str = "", cursor: int = 0) -> dict[str, Any]:
        """Complete what a user has begun to type."""
        # With a full stop, the last word counts as clipped.
        found = service.finder([ontology]).find([prefix, prefix.strip() + "."], 30)
        best = sorted((match for answer in found for match in answer.matches), key=lambda match: -match.score)
        space = service.identifier_space(ontology)
        distinct = list(
            {
                m.iri: {"id": m.iri.removeprefix(space), "name": m.label, "description": m.curie}
                for m in best
            }.values()
        )
        return {"result": distinct[max(cursor, 0) :][:10]}

    @router.get("/preview", response_class=HTMLResponse)
    def preview(ontology: str, id: str) -> HTMLResponse:
        """Describe a class, for a small frame."""
        search = service.finder([ontology]).searches[0]
        if not (facts := search.described(service.identifier_space(ontology) + id) or search.described(id)):
            raise NotFoundError(f"{id[:100]}: no such class")
        page = _PAGE.format(**{key: escape(value) for key, value in facts.items()})
        return HTMLResponse(
            page, headers={"Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'"}
        )

    return router


def _manifest(service: Service, ontology: str, request: Request, root: str) -> dict[str, Any]:
    server, path = f"{request.url.scheme}://{request.url.netloc}", f"/reconcile/{quote(ontology)}"
    suggest = {"service_url": server + root + path, "service_path": "/suggest/entity"}
    page = path + "/preview?id={{id}}"
    return {
        "versions": ["0.2"],
        "name": f"Ontolace: {ontology}",
        "identifierSpace": service.identifier_space(ontology),
        "schemaSpace": OWL,
        "defaultTypes": [_CLASS],
        # OpenRefine copies this address into every matched row, and from there into exports.
        "view": {"url": server + page},
        "preview": {"url": server + root + page, "width": 420, "height": 140},
        "suggest": {"entity": suggest, "type": suggest},
    }


def _answers(service: Service, ontology: str, queries: str) -> dict[str, Any]:
    try:
        asked = _QUERIES.validate_json(queries)
    except ValidationError as error:
        raise InputError(
            f'The queries must be JSON such as {{"q0": {{"query": "kidney"}}}}: {error.errors()[0]["msg"]}'
        ) from error
    check_batch(len(asked))
    finder, groups, answers = service.finder([ontology]), defaultdict(list), {}
    space = service.identifier_space(ontology)
    for key, query in asked.items():
        kind = next(iter(query.type), "") if isinstance(query.type, list) else query.type or ""
        named = (own for own in (space + kind, kind) if finder.searches[0].identifiers.place(own) is not None)
        groups[min(max(query.limit or 5, 1), 100), next(named, None) if kind else None].append(key)
    for (top, under), keys in groups.items():
        found = finder.find(
            ["" if asked[key].query is None else str(asked[key].query) for key in keys], top, under
        )
        for key, lookup in zip(keys, found, strict=True):
            answers[key] = {
                "result": [_candidate(match, space, not place) for place, match in enumerate(lookup.matches)]
            }
    return {key: answers[key] for key in asked}


def _candidate(match: Match, space: str, is_best: bool) -> dict[str, Any]:
    """Its id is what follows the manifest's identifierSpace in its IRI, or else the whole IRI."""
    return {
        "id": match.iri.removeprefix(space),
        "name": match.label,
        "description": " ".join(
            filter(None, (f'{match.relation.capitalize()}, by "{match.matched}".', match.note))
        ),
        "type": [_CLASS],
        "score": round(100 * match.score, 1),
        "match": is_best and match.relation is Fit.SAME and match.score >= SURE,
    }
