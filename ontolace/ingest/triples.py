"""Triples as plain tuples, and the terms that the readers share."""

from dataclasses import dataclass, field

from ontolace.core.iri import MADE_UP_BASE, OBO, OBO_IN_OWL, OWL, RDF, RDFS, SKOS
from ontolace.core.ontology import LabelChoice
from ontolace.core.parsers.rdf import Literal as Literal
from ontolace.core.parsers.rdf import Term as Term
from ontolace.core.parsers.rdf import Triple as Triple


@dataclass
class Notes:
    """How a file is to be read, and what its reader learns beside its triples."""

    choice: LabelChoice = field(default_factory=LabelChoice)
    #: Of a table: the headings that were taken for each role, and under "sheet" the name of that.
    columns: dict[str, list[str]] = field(default_factory=dict)
    prefixes: dict[str, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    imports: list[str] = field(default_factory=list)
    #: What can be read in two ways. A new file is refused for it, but one that a workspace holds is not.
    ambiguities: list[str] = field(default_factory=list)


def is_blank(node: str) -> bool:
    return node.startswith("_:")


TYPE = RDF + "type"
FIRST, REST, NIL = RDF + "first", RDF + "rest", RDF + "nil"
LABEL = RDFS + "label"
SUBCLASS_OF, SUBPROPERTY_OF = RDFS + "subClassOf", RDFS + "subPropertyOf"
DOMAIN, RANGE = RDFS + "domain", RDFS + "range"
ONTOLOGY, IMPORTS = OWL + "Ontology", OWL + "imports"
VERSION_IRI, VERSION_INFO = OWL + "versionIRI", OWL + "versionInfo"
CLASS, THING, NOTHING = OWL + "Class", OWL + "Thing", OWL + "Nothing"
OBJECT_PROPERTY, DATA_PROPERTY = OWL + "ObjectProperty", OWL + "DatatypeProperty"
ANNOTATION_PROPERTY = OWL + "AnnotationProperty"
EQUIVALENT_CLASS, DISJOINT_WITH = OWL + "equivalentClass", OWL + "disjointWith"
INTERSECTION_OF, UNION_OF = OWL + "intersectionOf", OWL + "unionOf"
RESTRICTION, ON_PROPERTY, SOME_VALUES_FROM = OWL + "Restriction", OWL + "onProperty", OWL + "someValuesFrom"
INVERSE_OF, PROPERTY_CHAIN = OWL + "inverseOf", OWL + "propertyChainAxiom"
DEPRECATED = OWL + "deprecated"
DEFINITION, REPLACED_BY = OBO + "IAO_0000115", OBO + "IAO_0100001"
XREF, ALT_ID = OBO_IN_OWL + "hasDbXref", OBO_IN_OWL + "hasAlternativeId"
CONSIDER, OWL_AXIOMS = OBO_IN_OWL + "consider", OBO_IN_OWL + "owl-axioms"
NOTATION = SKOS + "notation"
#: Its values are those of ``Entity.context``.
CONTEXT = MADE_UP_BASE + "context"
UNSCOPED_SYNONYM = OBO_IN_OWL + "hasSynonym"
