"""Writes the OAEI Bio-ML track's TSV."""

import csv
from typing import IO

from ontolace.core.mapping import Relation
from ontolace.core.mapping_set import MappingSet


def write_bioml(mappings: MappingSet, out: IO[str]) -> None:
    """The format has no relation, so a fourth column is added only where one would otherwise be lost."""
    width = 3 if all(mapping.relation is Relation.EQUIVALENT for mapping in mappings.mappings) else 4
    writer = csv.writer(out, delimiter="\t", lineterminator="\n")
    writer.writerow(("SrcEntity", "TgtEntity", "Score", "Relation")[:width])
    for mapping in mappings.mappings:
        writer.writerow((mapping.subject, mapping.object, mapping.weight, mapping.relation)[:width])
