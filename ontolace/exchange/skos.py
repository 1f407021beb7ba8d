"""Writes mappings as SKOS triples."""

from typing import IO

from ontolace.core.iri import SKOS, iri_reference
from ontolace.core.mapping_set import MappingSet
from ontolace.exchange.relations import SKOS_PREDICATES


def write_skos(mappings: MappingSet, out: IO[str]) -> None:
    out.write(f"@prefix skos: <{SKOS}> .\n\n")
    for mapping in mappings.mappings:
        subject, other = map(iri_reference, mapping.pair)
        out.write(f"{subject} {SKOS_PREDICATES[mapping.relation]} {other} .\n")
