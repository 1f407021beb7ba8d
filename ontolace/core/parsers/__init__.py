"""The XML, RDF and table parsers, for ontologies and mapping files alike."""
