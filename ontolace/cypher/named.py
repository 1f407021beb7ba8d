"""The queries that users run by name."""

import difflib
import functools
import json
import re
from collections.abc import Collection
from dataclasses import dataclass
from importlib import resources
from typing import Any

from ontolace.core.errors import InputError
from ontolace.core.text import normalise
from ontolace.cypher.connection import Connection
from ontolace.cypher.query import run_query

#: A query's parameters of these names may be left out.
OPTIONAL = {"unmapped", "corpus"}
#: Finds what a user's text names. What the named queries find by themselves has the rank 0.
_FIND = """CALL () {
  MATCH (entity:Class|Property)
  WITH entity, CASE
    WHEN $text IN [entity.iri, entity.curie] OR toLower(entity.label) = toLower($text) THEN 0
    WHEN toLower(entity.curie) = toLower($text) OR entity.code = $text OR $text IN entity.alt_ids THEN 1
  END AS rank WHERE rank IS NOT NULL
  RETURN entity, rank
  UNION
  MATCH (:Label {text: $plain})<-[:HAS_LABEL]-(entity:Class|Property) RETURN entity, 2 AS rank
}
RETURN entity.iri AS iri, entity.ontology AS ontology, entity.deprecated AS obsolete,
       entity.replaced_by AS heirs, rank"""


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


def entities_named(connection: Connection, text: str, ontologies: Collection[str]) -> list[str]:
    """Give what a query is to be asked for: the text if it finds that itself, and else the IRIs it names.

    Raises:
        InputError: If it is no label, synonym or id of the ``ontologies``, or without those of any.
    """
    rows = run_query(connection, _FIND, {"text": text.strip(), "plain": normalise(text)}, 1000, 60).rows
    rows = [row for row in rows if row["ontology"] in ontologies or not ontologies]
    if not rows:
        raise InputError(f"No class or property has the label, synonym or id {text!r}")
    if all(row["obsolete"] for row in rows):
        heirs = " and ".join(rows[0]["heirs"] or ())
        raise InputError(f"{text} is obsolete" + f", and is replaced by {heirs}" * bool(heirs))
    best = min(row["rank"] for row in rows)
    return sorted({row["iri"] for row in rows if row["rank"] == best}) if best else [text.strip()]


def query_named(name: str) -> NamedQuery:
    if name not in named_queries():
        close = difflib.get_close_matches(name, named_queries(), n=1) or named_queries()
        raise InputError(f"There is no query {name!r} (did you mean {' or '.join(close)}?)")
    return named_queries()[name]
