// name: mappings-under
// The mappings of a class, its kinds and its parts. $branch is a label, a synonym or an id. With $unmapped true, the classes there that have none.
MATCH (root:Class) WHERE $branch IN [root.iri, root.curie] OR toLower(root.label) = toLower($branch)
MATCH (root)<-[links:SUBCLASS_OF|RELATED_TO*0..]-(class:Class)
WHERE all(link IN links WHERE type(link) = 'SUBCLASS_OF' OR link.property =~ '(.*_)?part_?of'
                              OR link.property_iri ENDS WITH 'BFO_0000050')
WITH DISTINCT class
WHERE EXISTS { (class)-[:IN_VERSION]->()<-[:SOURCE|TARGET]-()<-[:CURRENT_RUN]-(:Alignment {name: $alignment}) }
OPTIONAL MATCH (class)-[m:MAPS_TO {alignment: $alignment}]-(other)
WITH class, m, other WHERE (m IS NULL) = (toLower($unmapped) IN ['true', 'yes', '1'])
RETURN class.curie AS id, class.label AS label,
       CASE WHEN startNode(m) = class THEN m.relation
            ELSE CASE m.relation WHEN '<' THEN '>' WHEN '>' THEN '<' ELSE m.relation END END AS relation,
       other.curie AS partner_id, other.label AS partner,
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
// Equivalences that follow from two alignments, through the ontology that they share. A rejected pair is left out, and one that another mapping speaks against has a warning.
MATCH (start:Class)-[first:MAPS_TO {alignment: $alignment, relation: '='}]-(middle)
MATCH (:Class {iri: middle.iri, ontology: middle.ontology})-[second:MAPS_TO {alignment: $other, relation: '='}]-(end)
WHERE end.ontology <> start.ontology
  AND NOT EXISTS {
    (:Class {iri: start.iri})-[:CANDIDATE {relation: '=', outcome: 'rejected'}]-(:Class {iri: end.iri})
  }
WITH start, first, middle, second, end, COLLECT {
  UNWIND [[start, end], [end, start]] AS pair
  WITH pair[0] AS one, pair[1] AS two
  CALL (one, two) {
    MATCH (:Class {iri: one.iri})-[direct:MAPS_TO]-(rival {ontology: two.ontology})
    WHERE (rival.iri = two.iri) <> (direct.relation = '=')
    RETURN direct.alignment + ' has ' + startNode(direct).curie + ' ' + direct.relation + ' ' + endNode(direct).curie AS text
    UNION
    MATCH (a:Alignment)-[:HAS_DECISION]->(d:Decision {verdict: 'no_match', subject: one.iri})
    WHERE EXISTS { (a)-[:CURRENT_RUN]->()-[:SOURCE|TARGET]->()<-[:HAS_VERSION]-({name: two.ontology}) }
      AND NOT EXISTS { (a)-[:HAS_DECISION]->({supersedes: d.id}) }
      AND NOT EXISTS { (:Class {iri: one.iri})-[:MAPS_TO {alignment: a.name, relation: '='}]-() }
    RETURN 'A reviewer of ' + a.name + ' found no match for ' + one.curie AS text
  }
  RETURN DISTINCT text ORDER BY text
} AS objections
RETURN start.curie AS from_id, start.label AS from, middle.label AS through, end.curie AS to_id, end.label AS to,
       coalesce(first.score * second.score, first.score, second.score) AS score,
       reduce(all = head(objections), text IN tail(objections) | all + '; ' + text) AS warning
ORDER BY from

// name: clusters
// The clusters that `cluster` made, largest first.
MATCH (cluster:Cluster)
RETURN cluster.network AS network, cluster.curie AS canonical, cluster.label AS label, cluster.size AS size,
       COLLECT { MATCH (member)-[:IN_CLUSTER]->(cluster) RETURN member.curie ORDER BY member.curie } AS members
ORDER BY size DESC, label

// name: cluster-of
// The entities that are the same as $class, which is a label, a synonym or an id.
MATCH (class:Class|Property) WHERE $class IN [class.iri, class.curie] OR toLower(class.label) = toLower($class)
MATCH (class)-[:IN_CLUSTER]->(cluster:Cluster)
WITH DISTINCT cluster
MATCH (member)-[:IN_CLUSTER]->(cluster)
RETURN cluster.network AS network, cluster.curie AS canonical, member.ontology AS ontology, member.curie AS id,
       member.label AS label
ORDER BY network, canonical, ontology

// name: cut-links
// The mappings that the clusters do without, each with the chain that it would have closed.
MATCH (f:Finding {kind: 'cut'})
RETURN f.network AS network, f.alignment AS alignment, f.subject_label AS subject, f.object_label AS object,
       f.score AS score, f.reason AS reason
ORDER BY alignment, subject

// name: paths
// Every path of up to four mappings from $class to the ontology $to, with the relation that follows from it. Unlike `translate`, this shows also those that a rejection or a cut speaks against.
MATCH (start:Class|Property) WHERE $class IN [start.iri, start.curie] OR toLower(start.label) = toLower($class)
MATCH path = (start) ((a)-[m:MAPS_TO]-(b) WHERE a.ontology <> $to AND b.ontology <> start.ontology){1,4} (end {ontology: $to})
WHERE all(n IN b WHERE single(other IN b WHERE other.ontology = n.ontology))
WITH path, start, end, m, [i IN range(0, size(m) - 1) WHERE m[i].relation <> '=' |
  CASE WHEN startNode(m[i]) = a[i] THEN m[i].relation
       ELSE CASE m[i].relation WHEN '<' THEN '>' WHEN '>' THEN '<' ELSE m[i].relation END END] AS steps
RETURN start.curie AS from_id, end.curie AS to_id, end.label AS to,
       CASE WHEN steps = [] THEN '='
            WHEN size(steps) = 1 OR steps[0] IN ['<', '>'] AND all(s IN steps WHERE s = steps[0]) THEN steps[0] END AS relation,
       reduce(score = null, edge IN m | coalesce(score * edge.score, score, edge.score)) AS score,
       [n IN nodes(path) | n.curie] AS path, [edge IN m | edge.alignment] AS via
ORDER BY size(via), coalesce(score, 1) DESC, to_id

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

// name: training-examples
// The pairs of names that the alignment's model was trained on, or tested on if held out. With $corpus, only those of one corpus.
MATCH (run)<-[:CURRENT_RUN]-(:Alignment {name: $alignment})-[:TRAINED_ON]->(examples {learnt: run.learnt})
UNWIND [n IN range(0, size(examples.corpus) - 1) WHERE $corpus IN ['', examples.corpus[n]]] AS n
RETURN examples.corpus[n] AS corpus, examples.one[n] AS one, examples.answer[n] AS answer, examples.other[n] AS other,
       examples.held_out[n] AS held_out

// name: synonyms
// The corpus of synonyms: each class's label with its other labels.
MATCH (:Alignment {name: $alignment})-[:CURRENT_RUN]->()-[:SOURCE|TARGET]->()<-[:IN_VERSION]-(class:Class)
MATCH (class {deprecated: false})-[has:HAS_LABEL]->() WHERE has.written <> class.label
RETURN DISTINCT class.curie AS id, class.label AS label, has.written AS synonym, has.kind AS kind ORDER BY id, synonym

// name: parents
// The corpus of parents and children.
MATCH (:Alignment {name: $alignment})-[:CURRENT_RUN]->()-[:SOURCE|TARGET]->()<-[:IN_VERSION]-(class:Class)
MATCH (class {deprecated: false})-[:SUBCLASS_OF]->(parent:Class {deprecated: false})
RETURN DISTINCT class.curie AS id, class.label AS label, parent.curie AS parent_id, parent.label AS parent ORDER BY id, parent_id

// name: siblings
// The corpus of siblings: the children of each class that has several.
MATCH (:Alignment {name: $alignment})-[:CURRENT_RUN]->()-[:SOURCE|TARGET]->()<-[:IN_VERSION]-(parent:Class)
MATCH (parent {deprecated: false})<-[:SUBCLASS_OF]-(child:Class {deprecated: false})
WITH DISTINCT parent, child ORDER BY child.label
WITH parent, collect(child.label) AS siblings WHERE size(siblings) > 1
RETURN parent.curie AS parent_id, parent.label AS parent, siblings ORDER BY parent_id

// name: anchors
// The corpus of anchors, as far as their labels are equal as written: classes that share a label with each other and with no third.
MATCH (:Alignment {name: $alignment})-[:CURRENT_RUN]->(run), (source)<-[:SOURCE]-(run)-[:TARGET]->(target)
MATCH (source)<-[:IN_VERSION]-(s:Class {deprecated: false})-[one:HAS_LABEL]->(label)
MATCH (label)<-[other:HAS_LABEL]-(o:Class {deprecated: false, version_id: target.id})
WHERE none(has IN [one, other] WHERE has.kind IN ['related', 'broad', 'narrow'])
WITH s, o, min(label.text) AS shared
WITH s, collect([o, shared]) AS partners
UNWIND partners AS partner
WITH partner[0] AS o, collect([s, partner[1], size(partners)]) AS rivals WHERE size(rivals) = 1 AND rivals[0][2] = 1
RETURN rivals[0][0].curie AS subject_id, o.curie AS object_id, rivals[0][1] AS label ORDER BY subject_id

// name: neighbourhood
// A class with its parents, children, mappings and candidates, as a graph. $class is a label, a synonym or an id.
MATCH (class:Class) WHERE $class IN [class.iri, class.curie] OR toLower(class.label) = toLower($class)
MATCH path = (class)-[edge:SUBCLASS_OF|RELATED_TO|MAPS_TO|CANDIDATE]-()
WHERE coalesce(edge.alignment, $alignment) = $alignment
RETURN path
