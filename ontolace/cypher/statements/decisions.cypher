// name: read_decisions
// A few are found by index. Many are found in one pass, which also bounds the work where a graph has no index yet.
MATCH (alignment:OntolaceAlignment {name: $name}) WHERE alignment.last_decision > $after
WITH alignment, coalesce(size(keys($about)), alignment.last_decision - $after) <= 100 AS few
CALL (alignment, few) {
  WITH alignment WHERE NOT few
  MATCH (alignment)-[:HAS_DECISION]->(decision) RETURN decision
  UNION
  UNWIND CASE WHEN few AND $about IS NULL THEN range($after + 1, alignment.last_decision) END AS number
  MATCH (decision:OntolaceDecision {number: number})<-[:HAS_DECISION]-(alignment)
  USING INDEX SEEK decision:OntolaceDecision(number)
  RETURN decision
  UNION
  UNWIND CASE WHEN few THEN keys($about) END AS iri
  MATCH (decision:OntolaceDecision {subject: iri})<-[:HAS_DECISION]-(alignment)
  USING INDEX SEEK decision:OntolaceDecision(subject)
  RETURN decision
  UNION
  UNWIND CASE WHEN few THEN keys($about) END AS iri
  MATCH (decision:OntolaceDecision {object: iri})<-[:HAS_DECISION]-(alignment)
  USING INDEX SEEK decision:OntolaceDecision(object)
  RETURN decision
}
WITH alignment, decision
WHERE decision.number > $after
  AND ($about IS NULL OR $about[decision.subject] OR $about[coalesce(decision.object, '')])
OPTIONAL MATCH (alignment)-[:CURRENT_RUN]->(run)
OPTIONAL MATCH (run)-[reopened:REOPENED]->(decision)
RETURN decision {
  .*, at: toString(datetime.truncate('second', decision.at)), reopened: coalesce(reopened.reason, ''),
  held_back: decision.id IN coalesce(run.held_back, [])
} AS decision
ORDER BY decision.number

// name: create_decisions
MATCH (alignment:OntolaceAlignment {name: $name})
WITH alignment, coalesce(alignment.last_decision, 0) AS last
SET alignment.last_decision = last + size($rows)
WITH alignment, last
UNWIND range(0, size($rows) - 1) AS place
CREATE (alignment)-[:HAS_DECISION]->(decision:OntolaceDecision:Decision)
SET decision = $rows[place], decision.number = last + place + 1,
    decision.at = coalesce(datetime($rows[place].at), datetime())

// name: reopen_decisions
MATCH (run)<-[:CURRENT_RUN]-(:OntolaceAlignment {name: $name})-[:HAS_DECISION]->(decision)
WHERE $reasons[decision.id] IS NOT NULL
CREATE (run)-[:REOPENED {reason: $reasons[decision.id]}]->(decision)

// name: delete_decisions
MATCH (:OntolaceAlignment {name: $name})-[:HAS_DECISION]->(decision) DETACH DELETE decision

// name: read_current_versions
MATCH (:OntolaceAlignment {name: $name})-[:CURRENT_RUN]->(run)
MATCH (run)-[:SOURCE]->(source), (run)-[:TARGET]->(target)
RETURN source.id AS source, target.id AS target

// name: read_concluding
// A derived mapping leads to a class of its premise, or to a parent of one.
UNWIND keys($iris) AS iri
UNWIND [$source, $target] AS id
MATCH (entity:OntolaceEntity {version_id: id, iri: iri})-[:SUBCLASS_OF*0..1]->(broader)-[edge:MAPS_TO|CANDIDATE]-()
USING INDEX SEEK entity:OntolaceEntity(version_id, iri)
WHERE edge.alignment = $name AND edge.premise IS NOT NULL AND iri IN edge.premise
RETURN DISTINCT broader.iri AS iri

// name: count_edges
CALL () {
  MATCH ()-[edge:MAPS_TO {alignment: $name}]->() RETURN edge
  UNION ALL
  MATCH ()-[edge:CANDIDATE {alignment: $name}]->() RETURN edge
}
// As Mapping.is_waiting.
WITH edge
WHERE edge.status = 'reopened' OR (edge.origin = 'replacement' OR edge.warning = 'changed') AND edge.proposed IS NULL
WITH count(edge) AS waiting
WITH waiting, COUNT { ()-[:MAPS_TO {alignment: $name}]->() } AS mappings
RETURN mappings, waiting, mappings + COUNT { ()-[:CANDIDATE {alignment: $name}]->() } AS candidates

// name: count_disputes
MATCH (alignment:OntolaceAlignment {name: $name})
RETURN coalesce(alignment.last_decision, 0) AS decisions,
       COUNT { ()-[:MAPS_TO {alignment: $name, status: 'disputed'}]->() }
       + COUNT { ()-[:CANDIDATE {alignment: $name, status: 'disputed'}]->() } AS disputes

// name: read_edges
CALL () {
  MATCH (subject)-[edge:MAPS_TO {alignment: $name}]->(object:OntolaceEntity) RETURN subject, edge, object
  UNION ALL
  MATCH (subject)-[edge:CANDIDATE {alignment: $name}]->(object:OntolaceEntity) WHERE $candidates
  RETURN subject, edge, object
}
RETURN subject.iri AS subject, object.iri AS object, subject.label AS subject_label, object.label AS object_label,
       subject.kind AS kind, properties(edge) AS edge
