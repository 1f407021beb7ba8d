"""Reads the OBO flat file format, by its standard translation into OWL."""

import re
from collections.abc import Iterator
from typing import IO

from ontolace.core.errors import ContentError
from ontolace.core.iri import OBO, OBO_IN_OWL, OWL
from ontolace.core.ontology import MAY_BE_TRUNCATED
from ontolace.core.parsers.tables import text_in
from ontolace.core.prefixes import Expander
from ontolace.ingest import triples as t
from ontolace.ingest.expressions import Expressions
from ontolace.ingest.obo_syntax import QUOTED, Clause, Stanza, clauses, flag, ids, plain, stanzas, unescape

_SCOPES = {
    scope.upper(): f"{OBO_IN_OWL}has{scope}Synonym" for scope in ("Exact", "Related", "Broad", "Narrow")
}
_SYNONYM_TAGS = {"synonym": _SCOPES["RELATED"]} | {f"{s.lower()}_synonym": p for s, p in _SCOPES.items()}
_TERM_LINKS = {
    "consider": t.CONSIDER,
    "equivalent_to": t.EQUIVALENT_CLASS,
    "disjoint_from": t.DISJOINT_WITH,
    "replaced_by": t.REPLACED_BY,
}
_TYPEDEF_LINKS = {
    "is_a": t.SUBPROPERTY_OF,
    "inverse_of": t.INVERSE_OF,
    "domain": t.DOMAIN,
    "range": t.RANGE,
    "disjoint_from": OWL + "propertyDisjointWith",
    "replaced_by": t.REPLACED_BY,
}
_BOUNDS = {
    "cardinality": "qualifiedCardinality",
    "minCardinality": "minQualifiedCardinality",
    "maxCardinality": "maxQualifiedCardinality",
}
_CHARACTERISTICS = {
    "is_transitive": OWL + "TransitiveProperty",
    "is_symmetric": OWL + "SymmetricProperty",
    "is_asymmetric": OWL + "AsymmetricProperty",
    "is_reflexive": OWL + "ReflexiveProperty",
    "is_functional": OWL + "FunctionalProperty",
    "is_inverse_functional": OWL + "InverseFunctionalProperty",
}


def read_obo(file: IO[bytes], base: str, notes: t.Notes) -> Iterator[t.Triple]:
    # Typedefs come last but decide the IRIs of relations, hence two passes.
    text = text_in(file, notes.warnings)
    header, *typedefs = (stanza for _, stanza in stanzas(text, notes.warnings, "typedef"))
    translator = _Translator(header, typedefs, base)
    if "owl-axioms" in header:
        notes.warnings.append("The axioms in the header's owl-axioms were not read; the OWL release has them")
    text.seek(max(text.tell() - 1, 0))
    if not text.read().isspace():
        notes.warnings.append(MAY_BE_TRUNCATED)
    notes.prefixes.update(translator.idspaces)
    yield from translator.preamble()
    text.seek(0)
    for kind, stanza in stanzas(text, notes.warnings, "term"):
        if kind == "term":
            yield from translator.term(stanza)


class _Translator:
    """The standard OBO to OWL translation."""

    def __init__(self, header: Stanza, typedefs: list[Stanza], base: str) -> None:
        self._header, self._typedefs = header, typedefs
        self._expressions = Expressions()
        self.idspaces = {fields[0]: fields[1] for fields, _ in clauses(header, "idspace") if len(fields) > 1}
        #: A synonym's line names its scope, or a type that has one.
        self._scopes = _SCOPES | {
            fields[0].upper(): _SCOPES[fields[-1]]
            for fields, _ in clauses(header, "synonymtypedef")
            if fields[-1] in _SCOPES
        }
        self._expander = Expander(self.idspaces)
        name = next(iter(ids(header, "ontology")), "")
        stem = name if "://" in name else OBO + name.removesuffix(".obo").removesuffix(".owl")
        self._ontology = name and (name if "://" in name else stem + ".owl")
        self._local = (stem if name else base) + "#"
        self._known: dict[str, str] = {}
        for typedef in typedefs:
            shorthand = ids(typedef, "id")[0]
            standard = [xref for xref in ids(typedef, "xref") if re.fullmatch(r"(BFO|RO):\d+", xref)]
            if ":" not in shorthand and standard:
                self._known[shorthand] = self._iri(standard[0])
        self._annotations = {ids(d, "id")[0] for d in typedefs if flag(d, "is_metadata_tag")}

    def preamble(self) -> Iterator[t.Triple]:
        if self._ontology:
            yield self._ontology, t.TYPE, t.ONTOLOGY
            for release in self._header.get("data-version", ()):
                yield self._ontology, t.VERSION_INFO, t.Literal(plain(release))
        if "owl-axioms" in self._header:
            yield self._ontology or self._local, t.OWL_AXIOMS, t.Literal("not read")
        for imported in ids(self._header, "import"):
            yield self._ontology or self._local, t.IMPORTS, imported
        for typedef in self._typedefs:
            if ids(typedef, "id")[0] not in self._annotations:
                yield from self._typedef(typedef)

    def term(self, stanza: Stanza) -> Iterator[t.Triple]:
        iri, make = self._iri(ids(stanza, "id")[0]), self._expressions
        yield iri, t.TYPE, t.CLASS
        yield from self._common(iri, stanza, _TERM_LINKS)
        for clause in clauses(stanza, "is_a"):
            yield self._subject(iri, clause), t.SUBCLASS_OF, self._iri(clause.fields[0])
        for clause in clauses(stanza, "relationship"):
            if len(clause.fields) > 1 and clause.fields[0] not in self._annotations:
                yield self._subject(iri, clause), t.SUBCLASS_OF, self._expression(clause)
        for tag, operator in (("intersection_of", t.INTERSECTION_OF), ("union_of", t.UNION_OF)):
            if members := list(map(self._expression, clauses(stanza, tag))):
                # One line alone is a fragment of a definition, not an equivalence.
                if len(members) > 1:
                    yield iri, t.EQUIVALENT_CLASS, make.combination(operator, members)
                elif operator == t.INTERSECTION_OF:
                    yield iri, t.SUBCLASS_OF, members[0]
        for value in stanza.get("property_value", ()):
            predicate, _, rest = value.partition(" ")
            if quoted := QUOTED.match(rest.strip()):
                yield iri, self._iri(predicate), t.Literal(unescape(quoted[1]))
            elif (named := plain(rest).split()) and ":" in named[0]:
                yield iri, self._iri(predicate), self._iri(named[0])
        yield from make.drain()

    def _typedef(self, stanza: Stanza) -> Iterator[t.Triple]:
        iri = self._iri(ids(stanza, "id")[0])
        yield iri, t.TYPE, t.OBJECT_PROPERTY
        yield from self._common(iri, stanza, _TYPEDEF_LINKS)
        yield from ((iri, t.TYPE, kind) for tag, kind in _CHARACTERISTICS.items() if flag(stanza, tag))
        chains = [[self._iri(name) for name in fields] for fields, _ in clauses(stanza, "holds_over_chain")]
        chains += [[iri, self._iri(name)] for name in ids(stanza, "transitive_over")]
        for chain in chains:
            yield iri, t.PROPERTY_CHAIN, self._expressions.sequence(chain)
        yield from self._expressions.drain()

    def _common(self, iri: str, stanza: Stanza, links: dict[str, str]) -> Iterator[t.Triple]:
        for tag, values in stanza.items():
            if tag in links:
                for clause in clauses(stanza, tag):
                    yield self._subject(iri, clause), links[tag], self._iri(clause.fields[0])
            elif tag == "name":
                yield from ((iri, t.LABEL, t.Literal(plain(value))) for value in values)
            elif tag in _SYNONYM_TAGS:
                for quoted in filter(None, map(QUOTED.match, values)):
                    predicate = self._scopes.get(quoted[2].upper(), _SYNONYM_TAGS[tag])
                    yield iri, predicate, t.Literal(unescape(quoted[1]))
            elif tag == "def":
                found = QUOTED.match(values[0])
                yield iri, t.DEFINITION, t.Literal(unescape(found[1]) if found else plain(values[0]))
            elif tag in ("xref", "xref_analog", "alt_id"):
                predicate = t.ALT_ID if tag == "alt_id" else t.XREF
                yield from ((iri, predicate, t.Literal(plain(v.partition(' "')[0]))) for v in values)
            elif tag == "is_obsolete" and flag(stanza, tag):
                yield iri, t.DEPRECATED, t.Literal("true")

    def _subject(self, iri: str, clause: Clause) -> str:
        """A line with a gci_filler only speaks of those of the class that have that relation to it."""
        relation, filler = (clause.qualifiers.get(f"gci_{part}") for part in ("relation", "filler"))
        if not (relation and filler):
            return iri
        condition = self._expressions.some(self._iri(relation), self._iri(filler))
        return self._expressions.combination(t.INTERSECTION_OF, [iri, condition])

    def _expression(self, clause: Clause) -> str:
        (fields, qualifiers), make = clause, self._expressions
        if len(fields) == 1:
            return self._iri(fields[0])
        relation, filler = map(self._iri, fields[:2])
        counts = {bound: qualifiers[name] for name, bound in _BOUNDS.items() if name in qualifiers}
        if not all(count.isdecimal() and len(count) < 10 for count in counts.values()):
            raise ContentError(f"the cardinality of `{' '.join(fields[:2])}` is not a whole number")
        parts = [
            make.counted(relation, filler, bound, int(count))
            if int(count) or bound.startswith("min")
            else make.only(relation, make.complement(filler))
            for bound, count in counts.items()
        ]
        if qualifiers.get("all_only") == "true":
            parts.append(make.only(relation, filler))
        if not parts or qualifiers.get("all_some") == "true":
            parts.append(make.some(relation, filler))
        return make.combination(t.INTERSECTION_OF, parts)

    def _iri(self, identifier: str) -> str:
        prefix, colon, local = identifier.partition(":")
        if not colon:
            return self._known.get(identifier) or self._local + identifier
        if local.startswith("//") or prefix == "urn":
            return identifier
        return self._expander.expand(identifier)
