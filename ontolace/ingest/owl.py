"""Reads OWL's own syntaxes, by way of RDF/XML."""

import io
import re
from collections.abc import Iterator
from typing import IO, Any, Literal

from pyoxigraph import RdfFormat

from ontolace.core.errors import ContentError, one_line
from ontolace.core.files import check_nesting
from ontolace.core.iri import OWL, RDF, RDFS, XSD
from ontolace.core.parsers.rdf import Triple, triples_in
from ontolace.ingest.triples import TYPE, Notes

Syntax = Literal["owx", "ofn", "omn"]

_TITLES = {"owx": "OWL/XML", "ofn": "functional syntax", "omn": "Manchester syntax"}
_NOT_STRUCTURE = re.compile(r'"(?:[^"\\]|\\.)*+"|<[^<>\s]*+>|#.*|[^()"<#]++|["<]')
# OWL predefines these prefixes, but the parser does not. A file's own declaration comes later, and wins.
_PREDEFINED = {"rdf": RDF, "rdfs": RDFS, "owl": OWL, "xsd": XSD}
_DECLARATIONS = {"ofn": "Prefix({}:=<{}>) ", "omn": "Prefix: {}: <{}> ", "owx": ""}
_STAND_IN = "https://ontolace.invalid/disjoint/"


def read_owl(syntax: Syntax, file: IO[bytes], base: str, notes: Notes) -> Iterator[Triple]:
    import pyhornedowl

    text = file.read().decode("utf-8-sig")
    if syntax != "owx":
        # The parser recurses, and would take the process down with it.
        check_nesting(_NOT_STRUCTURE.sub("", text).encode())
    declarations = "".join(_DECLARATIONS[syntax].format(*prefix) for prefix in _PREDEFINED.items())
    try:
        ontology = pyhornedowl.open_ontology_from_string(declarations + text, syntax)
        if "Disjoint" in text:
            _stand_in_for_disjoint_sets(ontology)
        rdf = ontology.save_to_string("rdf")
    except BaseException as error:
        # A panic in the parser is no Exception.
        if isinstance(error, KeyboardInterrupt | SystemExit):
            raise
        raise ContentError(f"not valid {_TITLES[syntax]}, or truncated: {one_line(error, 200)}") from error
    for subject, predicate, value in triples_in(io.BytesIO(rdf.encode()), RdfFormat.RDF_XML, base, {}):
        if subject.startswith(_STAND_IN):
            group = "_:disjoint" + subject.removeprefix(_STAND_IN)
            yield from ((group, TYPE, OWL + "AllDisjointClasses"), (group, OWL + "members", value))
        else:
            yield subject, predicate, value
    notes.prefixes.update(ontology.prefix_mapping)


def _stand_in_for_disjoint_sets(ontology: Any) -> None:
    """The RDF writer would part only the first class from the others, but writes a disjoint union whole."""
    import pyhornedowl.model as model

    for number, axiom in enumerate(ontology.get_axioms()):
        if isinstance(axiom.component, model.DisjointClasses) and len(members := axiom.component.first) > 2:
            ontology.add_axiom(
                model.DisjointUnion(model.Class(model.IRI.parse(f"{_STAND_IN}{number}")), members)
            )
