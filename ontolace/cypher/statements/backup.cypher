// name: dump_nodes
// Staged versions are left out, and so are labels that only they have.
MATCH (n:OntolaceOntology|OntolaceVersion|OntolaceEntity|OntolaceLabel|OntolaceAlignment|OntolaceRun
         |OntolaceRecord|OntolaceDecision|OntolaceNetwork|OntolaceDerived)
WHERE NOT (n:OntolaceVersion AND NOT n:Version)
  AND NOT (n:OntolaceEntity AND NOT EXISTS { (n)-[:IN_VERSION]->(:Version) })
  AND NOT (n:OntolaceLabel AND NOT EXISTS { (n)<-[:HAS_LABEL]-()-[:IN_VERSION]->(:Version) })
RETURN elementId(n), labels(n), properties(n)

// name: dump_edges
MATCH (n:OntolaceOntology|OntolaceVersion|OntolaceEntity|OntolaceAlignment|OntolaceRun|OntolaceNetwork)-[edge]->(other)
RETURN elementId(n), type(edge), elementId(other), properties(edge)

// name: begin_restore
MATCH (schema:OntolaceSchema) SET schema.restoring = true

// name: clear_restored
MATCH (n:OntolaceOntology|OntolaceVersion|OntolaceEntity|OntolaceLabel|OntolaceAlignment|OntolaceRun
         |OntolaceRecord|OntolaceDecision|OntolaceNetwork|OntolaceDerived)
WITH n LIMIT $limit
DETACH DELETE n
RETURN count(*) AS deleted

// name: restore_index
CREATE INDEX ontolace_restored IF NOT EXISTS FOR (n:OntolaceRestored) ON n.restored_as

// name: restore_nodes
UNWIND $rows AS row
CREATE (n:OntolaceRestored:$($kind))
SET n = row[2], n.restored_as = row[0]

// name: restore_edges
UNWIND $rows AS row
MATCH (from:OntolaceRestored {restored_as: row[0]})
USING INDEX SEEK from:OntolaceRestored(restored_as)
MATCH (to:OntolaceRestored {restored_as: row[2]})
USING INDEX SEEK to:OntolaceRestored(restored_as)
CREATE (from)-[edge:$($kind)]->(to)
SET edge = row[3]

// name: unmark_restored
MATCH (n:OntolaceRestored)
WITH n LIMIT $limit
REMOVE n:OntolaceRestored, n.restored_as
RETURN count(*) AS unmarked

// name: end_restore
MATCH (schema:OntolaceSchema) SET schema.format = $format REMOVE schema.restoring
