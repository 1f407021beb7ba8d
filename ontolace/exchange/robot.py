"""Writes mappings as a ROBOT template, which annotates each subject with its objects."""

import csv
from typing import IO

from ontolace.core.mapping_set import MappingSet
from ontolace.exchange.bridge import OWL_TYPES
from ontolace.exchange.relations import SKOS_PREDICATES
from ontolace.exchange.spreadsheet import as_text


def write_template(mappings: MappingSet, out: IO[str]) -> None:
    """The labels are there for people. They have no template string, so ROBOT relabels nothing."""
    used = {mapping.relation for mapping in mappings.mappings}
    predicates = {relation: curie for relation, curie in SKOS_PREDICATES.items() if relation in used}
    writer = csv.writer(out, delimiter="\t", lineterminator="\n")
    writer.writerow(("subject_id", "type", "subject_label", *predicates.values(), "object_label"))
    writer.writerow(("ID", "TYPE", "", *(f"AI {curie}" for curie in predicates.values()), ""))
    for mapping in mappings.mappings:
        objects = (mapping.object * (relation is mapping.relation) for relation in predicates)
        labels = [as_text(label) for label in (mapping.subject_label, mapping.object_label)]
        writer.writerow((mapping.subject, OWL_TYPES[mapping.kind], labels[0], *objects, labels[1]))
