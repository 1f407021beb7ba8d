"""Writes mappings as OBO stanzas, to be merged into the source ontology."""

import re
from itertools import groupby
from typing import IO

from ontolace.core.iri import OBO, SKOS
from ontolace.core.mapping import Mapping, Relation
from ontolace.core.mapping_set import MappingSet
from ontolace.core.ontology import EntityKind
from ontolace.core.prefixes import Prefixes
from ontolace.core.text import collapse
from ontolace.exchange.relations import SKOS_PREDICATES


def write_xrefs(mappings: MappingSet, out: IO[str]) -> None:
    """Most tools take an xref for an equivalence, so any other relation becomes a ``property_value``."""
    prefixes, stanzas = Prefixes(mappings.prefixes), []

    def identifier(iri: str) -> str:
        return re.sub(r'[\s!{}"\\,]', r"\\\g<0>", prefixes.curie(iri))

    def clause(mapping: Mapping) -> str:
        other, predicate = identifier(mapping.object), SKOS_PREDICATES[mapping.relation]
        is_exact = mapping.relation is Relation.EQUIVALENT
        text = (
            f'xref: {other} {{source="{predicate}"}}' if is_exact else f"property_value: {predicate} {other}"
        )
        return text + _remark(mapping.object_label)

    for _, group in groupby(sorted(mappings.mappings, key=lambda m: m.claim), lambda m: m.subject):
        first, *_ = members = list(group)
        kind = "Term" if first.kind is EntityKind.CLASS else "Typedef"
        head = f"id: {identifier(first.subject)}{_remark(first.subject_label)}"
        stanzas.append("\n".join([f"[{kind}]", head, *map(clause, members)]))
    spaces = {prefix: space for prefix, space in prefixes.used.items() if space != f"{OBO}{prefix}_"}
    header = [f"idspace: {prefix} {space}" for prefix, space in sorted((spaces | {"skos": SKOS}).items())]
    out.write("\n\n".join(["\n".join(["format-version: 1.4", *header]), *stanzas]) + "\n")


def _remark(label: str) -> str:
    """A backslash at the end of a line would join the next one to it."""
    text = collapse(label).rstrip("\\")
    return f" ! {text}" if text else ""
