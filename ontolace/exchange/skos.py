"""Writes mappings as SKOS triples."""

import re
from typing import IO

from ontolace.exchange.relations import SKOS_PREDICATES
from ontolace.model.iri import SKOS
from ontolace.model.mapping import MappingSet

_UNSAFE = re.compile(r'[\x00-\x20<>"{}|^`\\]')


def write_skos(mappings: MappingSet, out: IO[str]) -> None:
    out.write(f"@prefix skos: <{SKOS}> .\n\n")
    for mapping in mappings.mappings:
        subject, other = (_UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04X}", iri) for iri in mapping.pair)
        out.write(f"<{subject}> {SKOS_PREDICATES[mapping.relation]} <{other}> .\n")
