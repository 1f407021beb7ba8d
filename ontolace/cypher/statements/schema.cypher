// The public labels (:Class, :Label, :Ontology ...) are common words that other data in the same
// database may use too. So each node of ours also has a label that starts with Ontolace, and only those
// labels are constrained, matched or deleted.

// name: read_format
MATCH (schema:OntolaceSchema) RETURN schema.format AS format, schema.restoring AS restoring,
       coalesce(schema.indexes, 0) AS indexes

// name: write_format
MERGE (schema:OntolaceSchema {id: 0}) ON CREATE SET schema.format = $format
SET schema.indexes = $indexes

// name: raise_format
MATCH (schema:OntolaceSchema) WHERE schema.format < $format SET schema.format = $format

// name: take_write_lock
// Held to the end of the transaction, this puts all that publish, remove or read a whole result into one order.
MATCH (schema:OntolaceSchema) SET schema.written_at = datetime()

// name: await_indexes
CALL db.awaitIndexes(300)

// name: schema_singleton
CREATE CONSTRAINT ontolace_schema IF NOT EXISTS FOR (n:OntolaceSchema) REQUIRE n.id IS UNIQUE

// name: schema_ontology
CREATE CONSTRAINT ontolace_ontology IF NOT EXISTS FOR (n:OntolaceOntology) REQUIRE n.name IS UNIQUE

// name: schema_version
CREATE CONSTRAINT ontolace_version IF NOT EXISTS FOR (n:OntolaceVersion) REQUIRE n.id IS UNIQUE

// name: schema_entity
CREATE CONSTRAINT ontolace_entity IF NOT EXISTS FOR (n:OntolaceEntity) REQUIRE (n.version_id, n.iri) IS UNIQUE

// name: schema_label
CREATE CONSTRAINT ontolace_label IF NOT EXISTS FOR (n:OntolaceLabel) REQUIRE n.text IS UNIQUE

// name: schema_alignment
CREATE CONSTRAINT ontolace_alignment IF NOT EXISTS FOR (n:OntolaceAlignment) REQUIRE n.name IS UNIQUE

// name: schema_derived
CREATE CONSTRAINT ontolace_derived IF NOT EXISTS FOR (n:OntolaceDerived) REQUIRE n.key IS UNIQUE

// name: schema_findings
CREATE INDEX ontolace_finding IF NOT EXISTS FOR (n:OntolaceDerived) ON n.alignment

// name: schema_decision_number
CREATE INDEX ontolace_decision_number IF NOT EXISTS FOR (n:OntolaceDecision) ON n.number

// name: schema_decision_subject
CREATE INDEX ontolace_decision_subject IF NOT EXISTS FOR (n:OntolaceDecision) ON n.subject

// name: schema_decision_object
CREATE INDEX ontolace_decision_object IF NOT EXISTS FOR (n:OntolaceDecision) ON n.object

// name: schema_mappings
CREATE INDEX ontolace_maps_to IF NOT EXISTS FOR ()-[m:MAPS_TO]-() ON m.alignment

// name: schema_candidates
CREATE INDEX ontolace_candidate IF NOT EXISTS FOR ()-[m:CANDIDATE]-() ON m.alignment

// name: schema_class_iri
// This and the next two serve users' own queries.
CREATE INDEX ontolace_class_iri IF NOT EXISTS FOR (n:Class) ON n.iri

// name: schema_class_curie
CREATE INDEX ontolace_class_curie IF NOT EXISTS FOR (n:Class) ON n.curie

// name: schema_label_text
CREATE INDEX ontolace_label_text IF NOT EXISTS FOR (n:Label) ON n.text
