"""The routes that carry ids to another ontology."""

from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import AliasChoices, BaseModel, Field

from ontolace.api.service import NotFoundError, Service
from ontolace.clusters.results import Translation
from ontolace.server.lookups import check_batch


class TranslationRequest(BaseModel):
    """Ids to carry to the ontology ``to``, with the options of the command."""

    ids: list[str] = Field(validation_alias=AliasChoices("ids", "id"), examples=[["kitchen:Aubergine"]])
    to: str
    source: str | None = Field(None, validation_alias=AliasChoices("from", "source"))
    ancestors: bool = False
    reviewed: bool = False
    hops: int = 3
    via: list[str] = []


def routes(service: Service) -> APIRouter:
    router = APIRouter(tags=["Translation"])

    @router.get("/translate")
    def translate(
        ids: Annotated[list[str], Query(alias="id")],
        to: str,
        source: Annotated[str | None, Query(alias="from")] = None,
        ancestors: bool = False,
        reviewed: bool = False,
        hops: int = 3,
        via: Annotated[list[str] | None, Query()] = None,
    ) -> tuple[Translation, ...]:
        """Give each `id` its class in the ontology `to`, or the reason why it has none."""
        check_batch(len(ids))
        stored = {version.ontology for version in service.workspace.list().versions}
        for name in {to, source or to} - stored:
            raise NotFoundError(f"{name[:100]}: no such ontology")
        how: dict[str, Any] = {"ancestors": ancestors, "reviewed": reviewed, "hops": hops, "via": via or ()}
        return service.workspace.translate(ids, to, source=source or None, **how).items

    @router.post("/translate")
    def translate_many(asked: TranslationRequest) -> tuple[Translation, ...]:
        """Translate up to 1,000 ids."""
        return translate(**asked.model_dump())

    return router
