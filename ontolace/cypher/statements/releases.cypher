// An update changes the nodes of a version into those of the next. See cypher/patches.py.

// name: find_spare_version
MATCH (version:OntolaceVersion {id: $id})
WHERE version.base IS NULL AND NOT EXISTS {
  (other:OntolaceAlignment)-[:CURRENT_RUN]->()-[:SOURCE|TARGET]->(version) WHERE other.name <> $alignment
}
RETURN version.id AS id

// name: unlink_entities
UNWIND $rows AS iri
MATCH (entity:OntolaceEntity {version_id: $id, iri: iri})
      -[link:HAS_LABEL|SUBCLASS_OF|SUBPROPERTY_OF|DISJOINT_WITH|RELATED_TO|IMPLIED_BY|INVERSE_OF
        |DOMAIN|RANGE|DOMAIN_INCLUDES|RANGE_INCLUDES]->(to)
USING INDEX SEEK entity:OntolaceEntity(version_id, iri)
WITH link, to.text AS text
DELETE link
RETURN collect(DISTINCT text) AS texts

// name: drop_entities
UNWIND $rows AS iri
MATCH (entity:OntolaceEntity {version_id: $id, iri: iri})
USING INDEX SEEK entity:OntolaceEntity(version_id, iri)
DETACH DELETE entity

// name: patch_entities
MATCH (version:OntolaceVersion {id: $id})
UNWIND $rows AS row
MERGE (entity:OntolaceEntity {version_id: $id, iri: row.iri})
MERGE (entity)-[:IN_VERSION]->(version)
SET entity = {version_id: $id, iri: row.iri}
SET entity += row.properties
REMOVE entity:Class:Property:External
WITH entity, row
UNWIND row.labels AS label
MERGE (text:OntolaceLabel {text: label[0]})
  ON CREATE SET text:Label
CREATE (entity)-[:HAS_LABEL {written: label[1], kind: label[2], language: label[3], rank: label[4]}]->(text)

// name: write_digests
UNWIND $rows AS row
MATCH (entity:OntolaceEntity {version_id: $id, iri: row[0]})
USING INDEX SEEK entity:OntolaceEntity(version_id, iri)
SET entity.digest = row[1]

// name: drop_labels
UNWIND $rows AS written
MATCH (text:OntolaceLabel {text: written})
USING INDEX SEEK text:OntolaceLabel(text)
WHERE NOT EXISTS { (text)--() }
DELETE text

// name: hand_over_nodes
// The version's own node goes with its entities, which saves moving an edge for each. The old version gets a new one.
MATCH (ontology:OntolaceOntology)-[has:HAS_VERSION]->(version:OntolaceVersion {id: $base})
WITH ontology, has, version, properties(version) AS before
DELETE has
SET version = {id: $id}
CREATE (ontology)-[:HAS_VERSION]->(old:OntolaceVersion:Version)-[:HAS_RECORD]->(:OntolaceRecord {difference: $difference})
SET old = before, old.in_use = false, old.base = $id
WITH version
MATCH (version)<-[:IN_VERSION]-(entity)
SET entity.version_id = $id

// name: move_runs
MATCH (old:OntolaceVersion {id: $old})<-[stands:SOURCE|TARGET]-(run), (new:OntolaceVersion {id: $new})
WITH run, new, stands, type(stands) AS side
DELETE stands
CREATE (run)-[:$(side)]->(new)

// name: adopt_nodes
MATCH (ontology:OntolaceOntology)-[:HAS_VERSION]->(old:OntolaceVersion {id: $id})-[:HAS_RECORD]->(record)
MATCH (version:OntolaceVersion {id: $staged})
WITH ontology, old, record, version, properties(old) AS before
DETACH DELETE old, record
CREATE (ontology)-[:HAS_VERSION]->(version)
SET version = before, version:Version
REMOVE version.base
WITH ontology, version
MATCH (version)<-[:IN_VERSION]-(entity)
SET entity.version_id = $id, entity.ontology = ontology.name, entity.version = version.number

// name: read_difference
MATCH (version:OntolaceVersion:Version {id: $id})
OPTIONAL MATCH (version)-[:HAS_RECORD]->(record)
RETURN version.base AS base, record.difference AS difference
