// name: read_judgements
MATCH (:OntolaceAlignment {name: $name})-[:HAS_JUDGEMENT]->(judgement)
WHERE judgement.number > $after
RETURN judgement {.*, at: toString(datetime.truncate('second', judgement.at))} AS decision
ORDER BY judgement.number

// name: create_judgements
MATCH (alignment:OntolaceAlignment {name: $name})
WITH alignment, coalesce(alignment.last_judgement, 0) AS last
SET alignment.last_judgement = last + size($rows)
WITH alignment, last
UNWIND range(0, size($rows) - 1) AS place
CREATE (alignment)-[:HAS_JUDGEMENT]->(judgement:OntolaceRecord:Judgement)
SET judgement = $rows[place], judgement.number = last + place + 1, judgement.at = datetime()

// name: read_open_pass
MATCH (alignment:OntolaceAlignment {name: $name}) RETURN alignment.open_pass AS batch

// name: write_open_pass
MATCH (alignment:OntolaceAlignment {name: $name}) SET alignment.open_pass = $batch

// name: delete_judgements
MATCH (:OntolaceAlignment {name: $name})-[:HAS_JUDGEMENT]->(judgement) DETACH DELETE judgement
