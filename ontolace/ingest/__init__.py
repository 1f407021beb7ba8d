"""Ontology files to the model. Every syntax becomes triples, and one interpreter reads those."""
