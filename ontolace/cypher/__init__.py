"""Neo4j: the local server, every Cypher statement, and the store that runs them."""
