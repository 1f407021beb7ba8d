// name: count_published
MATCH (version:OntolaceVersion:Version) WHERE version.id IN $ids AND version.base IS NULL RETURN count(version) AS found

// name: keep_edges
// Deletes an alignment's edges, or those of some $iris, but for those that are to stay just so. Gives their digests.
CALL () {
  UNWIND CASE WHEN $iris IS NULL THEN $name END AS name
  MATCH (subject)-[edge:MAPS_TO {alignment: name}]->(object) RETURN subject, edge, object
  UNION ALL
  UNWIND CASE WHEN $iris IS NULL THEN $name END AS name
  MATCH (subject)-[edge:CANDIDATE {alignment: name}]->(object) RETURN subject, edge, object
  UNION ALL
  UNWIND $iris AS iri
  UNWIND [$source, $target] AS id
  MATCH (entity:OntolaceEntity {version_id: id, iri: iri})-[edge:MAPS_TO|CANDIDATE]-()
  USING INDEX SEEK entity:OntolaceEntity(version_id, iri)
  WHERE edge.alignment = $name
  WITH DISTINCT edge
  RETURN startNode(edge) AS subject, edge, endNode(edge) AS object
}
WITH subject, edge, object WHERE subject:OntolaceEntity
WITH edge, edge.digest AS digest,
     coalesce($digests[coalesce(edge.digest, '')] AND subject.version_id = $source AND object.version_id = $target, false) AS stays
CALL (edge, stays) { WITH edge WHERE NOT stays DELETE edge }
RETURN collect(CASE WHEN stays THEN digest END) AS digests

// name: create_run
MATCH (source:OntolaceVersion {id: $source}), (target:OntolaceVersion {id: $target})
MERGE (alignment:OntolaceAlignment {name: $name})
  ON CREATE SET alignment:Alignment, alignment.last_run = 0
SET alignment.last_run = alignment.last_run + 1
WITH alignment, source, target
CALL (alignment) { MATCH (alignment)-[current:CURRENT_RUN]->() DELETE current }
CREATE (alignment)-[:HAS_RUN]->(run:OntolaceRun:Run), (alignment)-[:CURRENT_RUN]->(run),
       (run)-[:SOURCE]->(source), (run)-[:TARGET]->(target),
       (run)-[:HAS_RECORD]->(:OntolaceRecord {mappings: $record, removed: $removed})
SET run = $properties, run.number = alignment.last_run, run.finished_at = datetime()
RETURN run.number AS number

// name: create_edges
UNWIND $rows AS row
MATCH (subject:OntolaceEntity {version_id: $source, iri: row[0]})
USING INDEX SEEK subject:OntolaceEntity(version_id, iri)
MATCH (object:OntolaceEntity {version_id: $target, iri: row[1]})
USING INDEX SEEK object:OntolaceEntity(version_id, iri)
// A decision outlives its classes, but its pair does not.
WHERE row[2].origin <> 'review' OR NOT (subject.deprecated OR object.deprecated)
CREATE (subject)-[edge:$($type)]->(object)
SET edge = row[2], edge.alignment = $name

// name: list_runs
MATCH (alignment:OntolaceAlignment)-[:HAS_RUN]->(run)
MATCH (run)-[:SOURCE]->(source)<-[:HAS_VERSION]-(source_ontology)
MATCH (run)-[:TARGET]->(target)<-[:HAS_VERSION]-(target_ontology)
RETURN alignment.name AS alignment,
       run {.*, finished_at: toString(datetime.truncate('second', run.finished_at))} AS run,
       source_ontology.name + '@' + source.number AS source,
       target_ontology.name + '@' + target.number AS target,
       EXISTS { (alignment)-[:CURRENT_RUN]->(run) } AS current
ORDER BY alignment, run.number

// name: read_record
MATCH (:OntolaceAlignment {name: $name})-[:HAS_RUN]->({number: $number})-[:HAS_RECORD]->(record)
RETURN record.mappings AS record, record.removed AS removed

// name: delete_alignment
MATCH (alignment:OntolaceAlignment {name: $name})-[:HAS_RUN]->(run)-[:HAS_RECORD]->(record)
DETACH DELETE record, run, alignment

// name: delete_runs
MATCH (alignment:OntolaceAlignment {name: $name})-[:HAS_RUN]->(run)-[:HAS_RECORD]->(record)
WHERE run.number IN $numbers AND NOT EXISTS { (alignment)-[:CURRENT_RUN]->(run) }
DETACH DELETE record, run

// name: write_examples
// All runs with one model share its examples, which are kept as one list for each column.
MATCH (alignment:OntolaceAlignment {name: $name})
MERGE (alignment)-[:TRAINED_ON]->(examples:OntolaceRecord {learnt: $learnt})
SET examples += $columns

// name: delete_examples
MATCH (alignment:OntolaceAlignment {name: $name})-[:TRAINED_ON]->(examples)
WHERE $all OR NOT EXISTS { (alignment)-[:HAS_RUN]->(run) WHERE run.learnt = examples.learnt }
DETACH DELETE examples

// name: read_pairs
MATCH (:OntolaceAlignment {name: $name})-[:CURRENT_RUN]->()-[:SOURCE|TARGET]->(version)
UNWIND $iris AS iri
MATCH (entity:OntolaceEntity {version_id: version.id, iri: iri})-[edge:MAPS_TO|CANDIDATE]-()
USING INDEX SEEK entity:OntolaceEntity(version_id, iri)
WHERE edge.alignment = $name
WITH DISTINCT edge
WITH edge, startNode(edge) AS subject, endNode(edge) AS object
RETURN subject.iri AS subject, object.iri AS object, subject.label AS subject_label, object.label AS object_label,
       subject.kind AS kind, properties(edge) AS edge

// name: read_set
MATCH (:OntolaceAlignment {name: $name})-[:HAS_SET]->(kept) RETURN kept.state AS state, kept.content AS content

// name: write_set
MATCH (alignment:OntolaceAlignment {name: $name})
MERGE (alignment)-[:HAS_SET]->(kept:OntolaceRecord)
SET kept.state = $state, kept.content = $content

// name: delete_set
MATCH (:OntolaceAlignment {name: $name})-[:HAS_SET]->(kept) DETACH DELETE kept
