"""The queries that users run by name."""

import difflib
import functools
import json
import re
from dataclasses import dataclass
from importlib import resources
from typing import Any

from ontolace.core.errors import InputError

#: A query's parameters of these names may be left out.
OPTIONAL = {"unmapped", "corpus"}


@dataclass(frozen=True)
class NamedQuery:
    name: str
    description: str
    cypher: str

    @property
    def parameters(self) -> list[str]:
        return parameters_of(self.cypher)


def parameter_value(typed: str) -> Any:
    """Read what a user typed for a parameter: as JSON if it is valid JSON, and else as text."""
    try:
        return json.loads(typed)
    except ValueError:
        return typed


def parameters_of(cypher: str) -> list[str]:
    return list(dict.fromkeys(re.findall(r"\$([A-Za-z]\w*)", cypher)))


@functools.cache
def named_queries() -> dict[str, NamedQuery]:
    text = resources.files(__package__).joinpath("named.cypher").read_text(encoding="utf-8")
    found = re.findall(r"(?ms)^// name: (\S+)\n// ([^\n]+)\n(.+?)(?=^// name:|\Z)", text)
    return {name: NamedQuery(name, description, cypher.strip()) for name, description, cypher in found}


def query_named(name: str) -> NamedQuery:
    if name not in named_queries():
        close = difflib.get_close_matches(name, named_queries(), n=1) or named_queries()
        raise InputError(f"There is no query {name!r} (did you mean {' or '.join(close)}?)")
    return named_queries()[name]
