// Clusters and findings are derived: each has a key that covers its content, and is replaced, never changed.

// name: list_networks
MATCH (network:OntolaceNetwork)
RETURN network {.*} AS network,
       COLLECT { MATCH (network)-[:JOINS]->(alignment) RETURN alignment.name ORDER BY alignment.name } AS alignments
ORDER BY network.name

// name: define_network
MERGE (network:OntolaceNetwork {name: $name})
  ON CREATE SET network:Network, network.revision = 0
SET network.ontologies = $ontologies, network.revision = network.revision + 1, network.all_pending = true,
    network.current = false
WITH network
CALL (network) { MATCH (network)-[joins:JOINS]->() DELETE joins }
MATCH (alignment:OntolaceAlignment) WHERE alignment.name IN $alignments
CREATE (network)-[:JOINS]->(alignment)

// name: touch_networks
// An alignment that is no part of a network still bears on it by its rejections. Without $iris, all has changed.
MATCH (network:OntolaceNetwork)
WHERE COUNT {
  (:OntolaceAlignment {name: $name})-[:CURRENT_RUN]->()-[:SOURCE|TARGET]->()<-[:HAS_VERSION]-(ontology)
  WHERE ontology.name IN network.ontologies
} = 2
SET network.revision = network.revision + 1, network.current = false,
    network.all_pending = network.all_pending OR $iris IS NULL,
    network.pending = coalesce(network.pending, []) + coalesce($iris, [])

// name: settle_network
MATCH (network:OntolaceNetwork {name: $name})
SET network.all_pending = false, network.current = true, network.revision = network.revision + 1
REMOVE network.pending

// name: delete_network
MATCH (network:OntolaceNetwork {name: $name}) DETACH DELETE network

// name: links_of_alignment
CALL () {
  MATCH (subject)-[edge:MAPS_TO {alignment: $name}]->(object:OntolaceEntity) RETURN subject, edge, object
  UNION ALL
  MATCH (subject)-[edge:CANDIDATE {alignment: $name, outcome: 'removed'}]->(object:OntolaceEntity)
  RETURN subject, edge, object
}
WITH collect([subject.iri, object.iri, edge.relation, coalesce(edge.score, 1.0),
              coalesce(edge.outcome, CASE [edge.origin, edge.status] WHEN ['known', 'unsure'] THEN 'given' END, edge.status),
              edge.alignment]) AS links
UNWIND range(0, size(links), 5000) AS start
RETURN links[start..start + 5000] AS rows

// name: links_at
UNWIND $iris AS iri
MATCH (entity:OntolaceEntity {version_id: $id, iri: iri})-[edge:MAPS_TO|CANDIDATE]-()
USING INDEX SEEK entity:OntolaceEntity(version_id, iri)
WHERE edge.alignment IN $names AND coalesce(edge.outcome, 'removed') = 'removed'
RETURN collect([startNode(edge).iri, endNode(edge).iri, edge.relation, coalesce(edge.score, 1.0),
                coalesce(edge.outcome, CASE [edge.origin, edge.status] WHEN ['known', 'unsure'] THEN 'given' END, edge.status),
                edge.alignment]) AS rows

// name: members_at
UNWIND $iris AS iri
MATCH (entity:OntolaceEntity {version_id: $id, iri: iri})
USING INDEX SEEK entity:OntolaceEntity(version_id, iri)
WHERE NOT entity.deprecated
RETURN collect([iri, entity.curie, entity.label, entity.kind, [
  (entity)-[:SUBCLASS_OF|SUBPROPERTY_OF {logical: true}]->(twin)-[:SUBCLASS_OF|SUBPROPERTY_OF {logical: true}]->(entity)
  WHERE NOT twin.deprecated | twin.iri
]]) AS rows

// name: parents_at
UNWIND $iris AS iri
MATCH (entity:OntolaceEntity {version_id: $id, iri: iri})
USING INDEX SEEK entity:OntolaceEntity(version_id, iri)
RETURN collect([iri, [(entity)-[:SUBCLASS_OF|SUBPROPERTY_OF]->(parent) WHERE NOT parent.deprecated | parent.iri]]) AS rows

// name: terms_of_version
MATCH (:OntolaceVersion {id: $id})<-[:IN_VERSION]-(entity)
WHERE entity.kind <> 'external'
WITH collect(entity) AS entities
UNWIND range(0, size(entities), 5000) AS start
RETURN [
  e IN entities[start..start + 5000] | [e.iri, e.curie, e.label, e.deprecated, e.replaced_by, e.alt_ids, e.code]
] AS rows

// name: derived_keys
MATCH (derived:OntolaceDerived {network: $name}) RETURN collect(derived.key) AS rows

// name: derived_keys_at
UNWIND $iris AS iri
MATCH (entity:OntolaceEntity {version_id: $id, iri: iri})-[:IN_CLUSTER|HAS_FINDING]->(derived {network: $name})
USING INDEX SEEK entity:OntolaceEntity(version_id, iri)
RETURN collect(DISTINCT derived.key) AS rows

// name: delete_derived
UNWIND $rows AS key
MATCH (derived:OntolaceDerived {key: key})
USING INDEX SEEK derived:OntolaceDerived(key)
DETACH DELETE derived

// name: create_derived
UNWIND $rows AS row
WITH row WHERE NOT EXISTS {
  MATCH (there:OntolaceDerived {key: row[0]})
  USING INDEX SEEK there:OntolaceDerived(key)
}
CREATE (derived:OntolaceDerived:$($label) {key: row[0], network: $name})
SET derived += row[1]
WITH derived, row
UNWIND row[2] AS end
MATCH (entity:OntolaceEntity {version_id: end[0], iri: end[1]})
USING INDEX SEEK entity:OntolaceEntity(version_id, iri)
CREATE (entity)-[:$($type)]->(derived)

// name: read_findings
UNWIND coalesce($names, COLLECT { MATCH (a:OntolaceAlignment) RETURN a.name }) AS name
MATCH (finding:OntolaceDerived {alignment: name})
USING INDEX SEEK finding:OntolaceDerived(alignment)
WHERE finding.kind IN $kinds AND finding.network = coalesce($network, finding.network)
RETURN finding {.kind, .alignment, .subject, .object, .subject_label, .object_label, .score, .reason, .path} AS finding

// name: count_clusters
MATCH (cluster:OntolaceDerived:Cluster {network: $name})
RETURN cluster.ontologies AS ontologies, count(*) AS clusters

// name: find_clusters
MATCH (cluster:OntolaceDerived:Cluster {network: $name})
WHERE $text = '' OR EXISTS {
  (entity)-[:IN_CLUSTER]->(cluster)
  WHERE toLower(entity.label) CONTAINS toLower($text) OR $text IN [entity.iri, entity.curie]
}
WITH cluster ORDER BY toLower(cluster.label) <> toLower($text), cluster.size DESC, cluster.label LIMIT $limit
RETURN COLLECT {
  MATCH (e)-[:IN_CLUSTER]->(cluster)
  RETURN [e.iri, e.curie, e.label, e.kind, e.ontology, e.version_id] ORDER BY e.iri <> cluster.canonical, e.ontology
} AS entities
