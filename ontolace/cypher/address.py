"""Where a Neo4j server is, and how to log in."""

import os
from dataclasses import dataclass, field

from ontolace.core.errors import InputError


@dataclass(frozen=True)
class Address:
    uri: str
    username: str
    password: str = field(repr=False)
    database: str | None = None

    @classmethod
    def from_environment(cls) -> "Address | None":
        """The external server that ``NEO4J_URI`` selects, if it is set."""
        uri = os.environ.get("NEO4J_URI", "").strip()
        if not uri:
            return None
        if "@" in uri:
            raise InputError("NEO4J_URI must not hold a login: use NEO4J_USERNAME and NEO4J_PASSWORD")
        username, password = os.environ.get("NEO4J_USERNAME") or "neo4j", os.environ.get("NEO4J_PASSWORD", "")
        return cls(uri, username, password, os.environ.get("NEO4J_DATABASE") or None)
