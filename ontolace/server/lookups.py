"""The routes that look strings up."""

from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query
from pydantic import AliasChoices, BaseModel, ConfigDict, Field

from ontolace.api.service import Service
from ontolace.lookup.results import Lookup
from ontolace.server.guard import MAX_BODY

#: The most strings in one request.
MAX_BATCH = 1000


class LookupRequest(BaseModel):
    """Strings to look up, in ontologies that are listed in order of preference."""

    # A string with a limit is also checked for being text, which half a surrogate pair is not.
    model_config = ConfigDict(str_max_length=MAX_BODY)

    texts: list[str] | str = Field(
        validation_alias=AliasChoices("texts", "text"), examples=[["kidny", "Liver (frozen)"]]
    )
    ontologies: list[str] | str = Field([], validation_alias=AliasChoices("in", "ontologies", "ontology"))
    top: int = 5
    under: str | None = None


def check_batch(size: int) -> None:
    if size > MAX_BATCH:
        raise HTTPException(413, f"The request has {size:,} strings, and {MAX_BATCH:,} is the limit")


def routes(service: Service) -> APIRouter:
    router = APIRouter(tags=["Lookup"])

    @router.get("/ontologies")
    def ontologies() -> list[str]:
        """List the ontologies to look in."""
        return service.names()

    @router.get("/lookup")
    def look_up(
        text: Annotated[list[str], Query()],
        ontologies: Annotated[list[str] | None, Query(alias="in")] = None,
        top: int = 5,
        under: str | None = None,
    ) -> tuple[Lookup, ...]:
        """Find the best classes for each `text`. A match that scores below 0.5 is no answer."""
        check_batch(len(text))
        return service.finder(ontologies or ()).find(text, top, under)

    @router.post("/lookup")
    def look_up_many(asked: LookupRequest) -> tuple[Lookup, ...]:
        """Find the best classes for up to 1,000 strings."""
        return look_up(_listed(asked.texts), _listed(asked.ontologies), asked.top, asked.under)

    return router


def _listed(given: Any) -> list[str]:
    return [given] if isinstance(given, str) else given
