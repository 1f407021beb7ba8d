// name: list_versions
MATCH (ontology:OntolaceOntology)-[:HAS_VERSION]->(version)
RETURN ontology.name AS ontology, ontology.identity AS identity,
       version {.*, ingested_at: toString(datetime.truncate('second', version.ingested_at))} AS version
ORDER BY ontology, version.number

// name: restamp_version
MATCH (version:OntolaceVersion {id: $id}) SET version.fingerprint = $fingerprint, version.release = $release

// name: note_address
MATCH (version:OntolaceVersion {id: $id}) SET version.address = $address

// name: alignments_on_versions
MATCH (alignment:OntolaceAlignment)-[:HAS_RUN]->()-[:SOURCE|TARGET]->(version)
WHERE version.id IN $ids
RETURN DISTINCT alignment.name AS name ORDER BY name

// name: read_digests
MATCH (:OntolaceVersion {id: $id})<-[:IN_VERSION]-(entity)
WHERE entity.digest IS NOT NULL
RETURN collect([entity.iri, entity.digest]) AS digests

// name: read_entities
// Reads all of a version's entities, or those with some $iris.
// The driver spends more on a record than on its content, so each holds a thousand entities.
CALL () {
  MATCH (version:OntolaceVersion {id: $id}) WHERE $iris IS NULL
  MATCH (version)<-[:IN_VERSION]-(member) RETURN member
  UNION ALL
  UNWIND $iris AS iri
  MATCH (member:OntolaceEntity {version_id: $id, iri: iri})
  USING INDEX SEEK member:OntolaceEntity(version_id, iri)
  RETURN member
}
WITH member WHERE member.kind <> 'external'
WITH collect(member) AS members
UNWIND range(0, size(members), 1000) AS start
RETURN [entity IN members[start..start + 1000] | {
  entity: entity {.iri, .kind, .definition, .deprecated, .use_in_alignment, .xrefs, .alt_ids, .replaced_by,
                  .consider, .code, .context},
  labels: [(entity)-[has:HAS_LABEL]->() | [has.rank, has.written, has.kind, has.language]],
  links: [(entity)-[link:SUBCLASS_OF|SUBPROPERTY_OF|DISJOINT_WITH|RELATED_TO|IMPLIED_BY|INVERSE_OF
                   |DOMAIN|RANGE|DOMAIN_INCLUDES|RANGE_INCLUDES]->(to)
          | [type(link), to.iri, coalesce(link.property_iri, link.group, link.logical)]]
}] AS rows

// name: expand_frontier
// One round of BERTMap's Algorithm 1: parents by parents, and children by children.
// A product above $limit is narrowed to the classes that have no mapping yet, and skipped if still too large.
// For a release that is not stored yet, a side's `parents` and `children` replace the links that have changed.
UNWIND $frontier AS pair
CALL (pair) {
  UNWIND [[0, $source], [1, $target]] AS end
  WITH end[0] AS number, end[1] AS side, pair[end[0]] AS iri
  OPTIONAL MATCH (class:OntolaceEntity {version_id: side.id, iri: iri})
  USING INDEX SEEK class:OntolaceEntity(version_id, iri)
  WITH number,
       coalesce(side.parents[iri], [(class)-[:SUBCLASS_OF]->(up) | up.iri], []) AS parents,
       coalesce([(class)<-[:SUBCLASS_OF]-(down) WHERE side.parents[down.iri] IS NULL | down.iri], [])
       + coalesce(side.children[iri], []) AS children
  ORDER BY number
  RETURN collect(parents) AS parents, collect(children) AS children
}
UNWIND [parents, children] AS sets
WITH CASE WHEN size(sets[0]) * size(sets[1]) <= $limit THEN sets ELSE [
  [iri IN sets[0] WHERE $source.mapped[iri] IS NULL], [iri IN sets[1] WHERE $target.mapped[iri] IS NULL]
] END AS sets
WHERE size(sets[0]) * size(sets[1]) <= $limit
UNWIND sets[0] AS subject
UNWIND sets[1] AS object
RETURN subject, collect(DISTINCT object) AS objects

// name: read_below
UNWIND $iris AS iri
MATCH (class:OntolaceEntity {version_id: $id, iri: iri})<-[:SUBCLASS_OF|RELATED_TO*1..2]-(below)
USING INDEX SEEK class:OntolaceEntity(version_id, iri)
RETURN collect(DISTINCT below.iri) AS iris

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
