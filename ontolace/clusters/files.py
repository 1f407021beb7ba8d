"""Writes the clusters of a network as a table, or as SSSOM."""

import datetime
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from ontolace.alignment.provenance import published
from ontolace.clusters.clustering import REPAIR_OBJECTS, Clustering
from ontolace.core.mapping import Mapping, Relation
from ontolace.core.mapping_set import MappingSet, Slots
from ontolace.core.network import Network
from ontolace.core.publication import as_slots
from ontolace.exchange.filters import undisputed
from ontolace.exchange.formats import write_document
from ontolace.exchange.relations import SKOS_PREDICATES
from ontolace.exchange.spreadsheet import write_spreadsheet
from ontolace.exchange.sssom import CHAINING, claim_slots, document_of, rows_of, tool_slots
from ontolace.storage.context import Context
from ontolace.storage.preferences import Preferences

#: What an alignment says of all its rows, and each of them has to say for itself among other alignments'.
_OF_A_SET = ("subject_source", "subject_source_version", "object_source", "object_source_version", "license")
_COLUMNS = ("canonical_id", "canonical_label", "id", "label", "ontology", "canonical_iri", "iri")


def write_clusters(found: Clustering, network: Network, path: Path, context: Context) -> None:
    if path.suffix.lower() != ".json" and not path.name.lower().endswith(".sssom.tsv"):
        rows = (
            (cluster.entities[0].curie, cluster.label, m.curie, m.label, m.ontology, cluster.canonical, m.iri)
            for cluster in found.clusters
            for m in cluster.entities
        )
        write_spreadsheet([_COLUMNS, *rows], path)
        return
    today = datetime.date.today().isoformat()
    sets = [undisputed(published(context, context.run(name)), path) for name in network.alignments]
    prefixes = [prefix for mapping_set in sets for prefix in mapping_set.prefixes]
    # The set's id is made from its mappings.
    star = tuple(Mapping(iri, cluster.canonical) for cluster in found.clusters for iri in cluster.members)
    about = as_slots(Preferences(context.home).of())
    head = MappingSet(star, network.name, prefixes=tuple(prefixes), date=today, about=about)
    kept = (row for mapping_set in sets for row in _kept(mapping_set, found))
    write_document(document_of(head, chain(kept, _chained(found, today))), path)


def _kept(alignment: MappingSet, found: Clustering) -> Iterator[Slots]:
    """Give an alignment's own rows, with all their provenance, for the links that hold."""
    shared = {slot: value for slot, value in alignment.about.items() if slot in _OF_A_SET}
    for row in rows_of(alignment):
        is_equal = row["predicate_id"] == SKOS_PREDICATES[Relation.EQUIVALENT]
        if is_equal and row["object_id"][0] in found.chains.neighbours.get(row["subject_id"][0], ()):
            yield shared | row


def _chained(found: Clustering, date: str) -> Iterator[Slots]:
    """Give a row for each pair of a cluster that no link joins directly, unless a reviewer denies it."""
    objected = {
        frozenset((finding.subject, finding.object))
        for finding in found.findings
        if finding.reason.startswith(REPAIR_OBJECTS)
    }
    for cluster in found.clusters:
        order = {iri: place for place, iri in enumerate(cluster.members)}
        # A row leads towards the canonical id.
        pairs = {
            (a.iri, b.iri): (a, b, way)
            for a, b, way in found.unlinked(cluster)
            if order[a.iri] > order[b.iri]
        }
        for pair, (one, other, (path, score)) in pairs.items():
            objection = ". Repair removed this pair from its alignment" * (frozenset(pair) in objected)
            yield claim_slots(Mapping(*pair, subject_label=one.label, object_label=other.label)) | {
                **tool_slots(),
                "mapping_justification": (CHAINING,),
                "confidence": str(round(score, 4)),
                "mapping_date": date,
                "comment": found.told(path) + objection,
            }
