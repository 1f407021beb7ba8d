"""Matching. It takes plain values and arrays, and knows nothing of files or of Neo4j."""
