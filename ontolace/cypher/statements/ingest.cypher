// A version is written in many small transactions under internal labels only, and published in one.

// name: stage_version
CREATE (:OntolaceVersion {id: $id, staged_by: $workspace, staged_at: datetime()})

// name: stage_entities
// The name and the number are those that the version is likely to get, which keeps its publishing small.
MATCH (version:OntolaceVersion {id: $id})
UNWIND $rows AS row
CREATE (entity:OntolaceEntity {version_id: $id, iri: row.iri, ontology: $name, version: $number})-[:IN_VERSION]->(version)
SET entity += row.properties
WITH entity, row
UNWIND row.labels AS label
MERGE (text:OntolaceLabel {text: label[0]})
  ON CREATE SET text:Label
CREATE (entity)-[:HAS_LABEL {written: label[1], kind: label[2], language: label[3], rank: label[4]}]->(text)

// name: stage_links
UNWIND $rows AS row
MATCH (from:OntolaceEntity {version_id: $id, iri: row[0]})
USING INDEX SEEK from:OntolaceEntity(version_id, iri)
MATCH (to:OntolaceEntity {version_id: $id, iri: row[1]})
USING INDEX SEEK to:OntolaceEntity(version_id, iri)
CREATE (from)-[link:$($type)]->(to)
SET link = row[2]

// name: publish_version
MATCH (version:OntolaceVersion {id: $id})
MERGE (ontology:OntolaceOntology {name: $name})
  ON CREATE SET ontology:Ontology, ontology.last_version = 0
SET ontology.last_version = ontology.last_version + 1, ontology.identity = $identity
CREATE (ontology)-[:HAS_VERSION]->(version)
SET version:Version, version += $properties, version.number = ontology.last_version,
    version.ingested_at = datetime(), version.in_use = false
REMOVE version.staged_by, version.staged_at
WITH version
MATCH (version)<-[:IN_VERSION]-(entity)
WHERE NOT coalesce(entity.ontology = $name AND entity.version = version.number, false)
SET entity.ontology = $name, entity.version = version.number

// name: hide_unused_versions
MATCH (ontology:OntolaceOntology)-[:HAS_VERSION]->(version {in_use: true})
WHERE EXISTS { (ontology)-[:HAS_VERSION]->(later) WHERE later.number > version.number }
  AND NOT EXISTS { (:OntolaceAlignment)-[:CURRENT_RUN]->()-[:SOURCE|TARGET]->(version) }
SET version.in_use = false
WITH version
MATCH (version)<-[:IN_VERSION]-(entity)
REMOVE entity:Class:Property:External

// name: show_used_versions
MATCH (ontology:OntolaceOntology)-[:HAS_VERSION]->(version {in_use: false})
WHERE NOT EXISTS { (ontology)-[:HAS_VERSION]->(later) WHERE later.number > version.number }
  OR EXISTS { (:OntolaceAlignment)-[:CURRENT_RUN]->()-[:SOURCE|TARGET]->(version) }
SET version.in_use = true
WITH version
MATCH (version)<-[:IN_VERSION]-(entity)
SET entity:$(CASE entity.kind WHEN 'class' THEN 'Class' WHEN 'external' THEN 'External' ELSE 'Property' END)

// name: withdraw_versions
// Unpublished again, they are debris that any workspace may clear.
MATCH (ontology:OntolaceOntology)-[has:HAS_VERSION]->(version)
WHERE version.id IN $ids
DELETE has
REMOVE version:Version
SET version.staged_at = datetime({year: 1970})
WITH ontology, version
CALL (version) {
  MATCH (version)<-[:IN_VERSION]-(entity)
  REMOVE entity:Class:Property:External
}
WITH DISTINCT ontology
WHERE NOT EXISTS { (ontology)-[:HAS_VERSION]->() }
DETACH DELETE ontology

// name: find_debris
// Another workspace's staged version may be on its way in, unless it is a day old.
MATCH (version:OntolaceVersion)
WHERE version.staged_by = $workspace OR version.staged_at < datetime() - duration('P1D')
RETURN version.id AS id

// name: delete_entities
MATCH (:OntolaceVersion {id: $id})<-[:IN_VERSION]-(entity:OntolaceEntity)
WITH entity LIMIT $limit
WITH collect(entity) AS entities
WITH entities, COLLECT {
  UNWIND entities AS entity
  MATCH (entity)-[:HAS_LABEL]->(text:OntolaceLabel)
  RETURN DISTINCT text
} AS texts
FOREACH (entity IN entities | DETACH DELETE entity)
WITH size(entities) AS deleted, texts
CALL (texts) {
  UNWIND texts AS text
  WITH text WHERE NOT EXISTS { (text)--() }
  DELETE text
}
RETURN deleted

// name: delete_version
MATCH (version:OntolaceVersion {id: $id})
OPTIONAL MATCH (version)-[:HAS_RECORD]->(record)
DETACH DELETE version, record
