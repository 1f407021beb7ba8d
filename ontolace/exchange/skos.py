"""Writes mappings as SKOS triples."""

from typing import IO

from ontolace.exchange.relations import SKOS_PREDICATES
from ontolace.model.iri import SKOS, iri_reference
from ontolace.model.mapping_set import MappingSet


def write_skos(mappings: MappingSet, out: IO[str]) -> None:
    out.write(f"@prefix skos: <{SKOS}> .\n\n")
    for mapping in mappings.mappings:
        subject, other = map(iri_reference, mapping.pair)
        out.write(f"{subject} {SKOS_PREDICATES[mapping.relation]} {other} .\n")
