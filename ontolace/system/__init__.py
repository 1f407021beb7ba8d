"""Files, Java, and the XML, RDF and table parsers that several stages share."""
