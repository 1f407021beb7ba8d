// name: list_versions
MATCH (ontology:OntolaceOntology)-[:HAS_VERSION]->(version)
RETURN ontology.name AS ontology, ontology.identity AS identity,
       version {.*, ingested_at: toString(datetime.truncate('second', version.ingested_at))} AS version
ORDER BY ontology, version.number

// name: restamp_version
MATCH (version:OntolaceVersion {id: $id}) SET version.fingerprint = $fingerprint, version.release = $release

// name: alignments_on_versions
MATCH (alignment:OntolaceAlignment)-[:HAS_RUN]->()-[:SOURCE|TARGET]->(version)
WHERE version.id IN $ids
RETURN DISTINCT alignment.name AS name ORDER BY name

// name: read_entities
// The driver spends more on a record than on its content, so each holds a thousand entities.
MATCH (:OntolaceVersion {id: $id})<-[:IN_VERSION]-(member)
WHERE member.kind <> 'external'
WITH collect(member) AS members
UNWIND range(0, size(members), 1000) AS start
RETURN [entity IN members[start..start + 1000] | {
  entity: entity {.iri, .kind, .definition, .deprecated, .use_in_alignment, .xrefs, .alt_ids, .replaced_by,
                  .consider},
  labels: [(entity)-[has:HAS_LABEL]->() | [has.rank, has.written, has.kind, has.language]],
  links: [(entity)-[link:SUBCLASS_OF|SUBPROPERTY_OF|DISJOINT_WITH|RELATED_TO|IMPLIED_BY|INVERSE_OF
                   |DOMAIN|RANGE|DOMAIN_INCLUDES|RANGE_INCLUDES]->(to)
          | [type(link), to.iri, coalesce(link.property_iri, link.group, link.logical)]]
}] AS rows

// name: expand_frontier
// One round of BERTMap's Algorithm 1: parents by parents, and children by children.
// A product above $limit is narrowed to the classes that have no mapping yet, and skipped if still too large.
UNWIND $frontier AS pair
MATCH (subject:OntolaceEntity {version_id: $source, iri: pair[0]})
USING INDEX SEEK subject:OntolaceEntity(version_id, iri)
MATCH (object:OntolaceEntity {version_id: $target, iri: pair[1]})
USING INDEX SEEK object:OntolaceEntity(version_id, iri)
UNWIND [
  [[(subject)-[:SUBCLASS_OF]->(up) | up.iri], [(object)-[:SUBCLASS_OF]->(up) | up.iri]],
  [[(subject)<-[:SUBCLASS_OF]-(down) | down.iri], [(object)<-[:SUBCLASS_OF]-(down) | down.iri]]
] AS sets
WITH CASE WHEN size(sets[0]) * size(sets[1]) <= $limit THEN sets ELSE [
  [iri IN sets[0] WHERE $mapped_subjects[iri] IS NULL], [iri IN sets[1] WHERE $mapped_objects[iri] IS NULL]
] END AS sets
WHERE size(sets[0]) * size(sets[1]) <= $limit
UNWIND sets[0] AS subject
UNWIND sets[1] AS object
RETURN subject, collect(DISTINCT object) AS objects

// name: look_up
CALL () {
  MATCH (entity:OntolaceEntity {version_id: $id, iri: $term})
  USING INDEX SEEK entity:OntolaceEntity(version_id, iri)
  RETURN entity
  UNION
  MATCH (entity:Class {curie: $term})
  USING INDEX SEEK entity:Class(curie)
  WHERE entity.version_id = $id RETURN entity
  UNION
  MATCH (entity:Property {curie: $term}) WHERE entity.version_id = $id RETURN entity
  UNION
  MATCH (text:OntolaceLabel {text: $text})<-[:HAS_LABEL]-(entity)
  USING INDEX SEEK text:OntolaceLabel(text)
  WHERE entity.version_id = $id RETURN entity
}
WITH entity WHERE entity.kind <> 'external'
RETURN entity.iri AS iri, entity.label AS label ORDER BY iri

// name: read_labels
UNWIND $iris AS iri
MATCH (entity:OntolaceEntity {version_id: $id, iri: iri})
USING INDEX SEEK entity:OntolaceEntity(version_id, iri)
RETURN iri, [(entity)-[has:HAS_LABEL]->(label) | [has.rank, label.text, has.kind]] AS labels
