// name: mappings-under
// The mappings of a class, its kinds and its parts. $branch is a label, a CURIE or an IRI. With $unmapped true, the classes there that have none.
MATCH (root:Class) WHERE $branch IN [root.iri, root.curie] OR toLower(root.label) = toLower($branch)
MATCH (root)<-[links:SUBCLASS_OF|RELATED_TO*0..]-(class:Class)
WHERE all(link IN links WHERE type(link) = 'SUBCLASS_OF' OR link.property =~ '(.*_)?part_?of'
                              OR link.property_iri ENDS WITH 'BFO_0000050')
WITH DISTINCT class
WHERE EXISTS { (class)-[:IN_VERSION]->()<-[:SOURCE|TARGET]-()<-[:CURRENT_RUN]-(:Alignment {name: $alignment}) }
OPTIONAL MATCH (class)-[m:MAPS_TO {alignment: $alignment}]-(other)
WITH class, m, other WHERE (m IS NULL) = (toLower($unmapped) IN ['true', 'yes', '1'])
RETURN class.curie AS id, class.label AS label, other.curie AS partner_id, other.label AS partner,
       m.score AS score, m.status AS status
ORDER BY label

// name: unmapped-below-mapped
// Classes without a mapping whose parent has one: the likeliest gaps.
MATCH (parent:Class)-[:MAPS_TO {alignment: $alignment}]-(partner)
MATCH (class:Class)-[:SUBCLASS_OF]->(parent)
WHERE NOT class.deprecated AND NOT EXISTS { (class)-[:MAPS_TO {alignment: $alignment}]-() }
RETURN class.curie AS id, class.label AS label, parent.label AS parent, partner.label AS parents_partner
ORDER BY parent, label

// name: one-to-many
// Classes with more than one equivalent.
MATCH (class:Class)-[:MAPS_TO {alignment: $alignment, relation: '='}]-(other)
WITH class, collect(other.label) AS partners WHERE size(partners) > 1
RETURN class.curie AS id, class.label AS label, partners ORDER BY size(partners) DESC, label

// name: parents-disagree
// Equivalences whose classes both have mapped parents, none of which is mapped to an ancestor of the other.
MATCH (s:Class)-[m:MAPS_TO {alignment: $alignment, relation: '='}]->(o)
WITH s, m, o,
     [(s)-[:SUBCLASS_OF]->()-[:MAPS_TO {alignment: $alignment}]->(image) | image] AS ones,
     [(o)-[:SUBCLASS_OF]->()<-[:MAPS_TO {alignment: $alignment}]-(image) | image] AS others
WHERE ones <> [] AND others <> []
  AND none(image IN ones WHERE EXISTS { (o)-[:SUBCLASS_OF*0..]->(image) })
  AND none(image IN others WHERE EXISTS { (s)-[:SUBCLASS_OF*0..]->(image) })
RETURN s.label AS subject, o.label AS object, m.score AS score,
       [(s)-[:SUBCLASS_OF]->(p) | p.label] AS subject_parents, [(o)-[:SUBCLASS_OF]->(p) | p.label] AS object_parents
ORDER BY score

// name: removed-by-repair
// What repair removed, and why.
MATCH (s)-[c:CANDIDATE {alignment: $alignment, outcome: 'removed'}]->(o)
RETURN s.label AS subject, o.label AS object, c.score AS score, c.reason AS reason ORDER BY score DESC

// name: methods-disagree
// Mappings that only one of two alignments has.
UNWIND [[$alignment, $other], [$other, $alignment]] AS names
MATCH (s)-[m:MAPS_TO {alignment: names[0]}]->(o)
WHERE NOT EXISTS { (:Class {iri: s.iri})-[:MAPS_TO {alignment: names[1]}]-(:Class {iri: o.iri}) }
RETURN names[0] AS only_in, s.label AS subject, o.label AS object, m.score AS score ORDER BY subject, only_in

// name: crosswalk
// Equivalences that follow from two alignments, through the ontology that they share.
MATCH (start:Class)-[first:MAPS_TO {alignment: $alignment, relation: '='}]-(middle)
MATCH (:Class {iri: middle.iri, ontology: middle.ontology})-[second:MAPS_TO {alignment: $other, relation: '='}]-(end)
WHERE end.ontology <> start.ontology
RETURN start.curie AS from_id, start.label AS from, middle.label AS through, end.curie AS to_id, end.label AS to,
       coalesce(first.score, 1) * coalesce(second.score, 1) AS score
ORDER BY from

// name: least-certain
// Mappings that nobody has reviewed, lowest score first.
MATCH (s)-[m:MAPS_TO {alignment: $alignment, status: 'predicted'}]->(o)
RETURN s.label AS subject, o.label AS object, m.score AS score, m.origin AS origin ORDER BY score

// name: near-misses
// The best candidates between two classes that have no mapping.
MATCH (s)-[c:CANDIDATE {alignment: $alignment, outcome: 'below_threshold'}]->(o)
WHERE NOT EXISTS { (s)-[:MAPS_TO {alignment: $alignment}]->() }
  AND NOT EXISTS { ()-[:MAPS_TO {alignment: $alignment}]->(o) }
RETURN s.label AS subject, o.label AS object, c.score AS score ORDER BY score DESC

// name: side-effects
// Mappings that change what one ontology says about itself.
MATCH (s)-[m:MAPS_TO {alignment: $alignment}]->(o) WHERE m.warning IS NOT NULL
RETURN s.label AS subject, o.label AS object, m.warning AS warning, m.warning_reason AS reason ORDER BY subject

// name: disputed
// Pairs on which reviewers disagree.
MATCH (s)-[m:MAPS_TO|CANDIDATE {alignment: $alignment, status: 'disputed'}]->(o)
RETURN s.label AS subject, m.relation AS relation, o.label AS object, COLLECT {
  MATCH (:Alignment {name: $alignment})-[:HAS_DECISION]->(d:Decision {subject: s.iri, object: o.iri})
  RETURN d.reviewer + ': ' + d.verdict ORDER BY d.number
} AS history

// name: decisions
// Every decision, newest first.
MATCH (:Alignment {name: $alignment})-[:HAS_DECISION]->(d:Decision)
RETURN d.at AS at, d.reviewer AS reviewer, d.verdict AS verdict, d.subject_label AS subject,
       d.predicate AS predicate, d.object_label AS object, d.comment AS comment
ORDER BY d.number DESC

// name: neighbourhood
// A class with its parents, children, mappings and near misses, as a graph. $class is a label, a CURIE or an IRI.
MATCH (class:Class) WHERE $class IN [class.iri, class.curie] OR toLower(class.label) = toLower($class)
MATCH path = (class)-[edge:SUBCLASS_OF|RELATED_TO|MAPS_TO|CANDIDATE]-()
WHERE coalesce(edge.alignment, $alignment) = $alignment
RETURN path
