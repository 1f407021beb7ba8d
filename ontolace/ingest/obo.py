"""A tolerant reader of the OBO flat file format. Real releases break its grammar in many small ways."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import IO

from ontolace.ingest import triples as t
from ontolace.ingest.expressions import Expressions
from ontolace.model.errors import ContentError
from ontolace.model.iri import OBO, OBO_IN_OWL, OWL
from ontolace.model.prefixes import Expander
from ontolace.system.tables import text_in

Stanza = dict[str, list[str]]

_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*)"\s*(\w*)')
_COMMENT = re.compile(r"\s!(\s|$)")
_QUALIFIERS = re.compile(r'\s\{[\w:/#.\-]+\s*=\s*".*\}$')
_ESCAPE = re.compile(r"\\(.)")
_ESCAPED = {"n": "\n", "t": "\t", "W": " "}

_SCOPES = {
    scope.upper(): f"{OBO_IN_OWL}has{scope}Synonym" for scope in ("Exact", "Related", "Broad", "Narrow")
}
_SYNONYM_TAGS = {"synonym": t.UNSCOPED_SYNONYM} | {f"{s.lower()}_synonym": p for s, p in _SCOPES.items()}
_TERM_LINKS = {
    "is_a": t.SUBCLASS_OF,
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
    stanzas = _stanzas(text, notes, {"typedef"})
    _, header = next(stanzas)
    translator = _Translator(header, [stanza for _, stanza in stanzas], base)
    notes.prefixes.update(translator.idspaces)
    yield from translator.preamble()
    text.seek(0)
    for kind, stanza in _stanzas(text, notes, {"term"}):
        if kind == "term":
            yield from translator.term(stanza)


def _stanzas(lines: IO[str], notes: t.Notes, wanted: set[str]) -> Iterator[tuple[str, Stanza]]:
    """The header, then each stanza of a wanted kind."""
    kind, start = "header", 0
    stanza: Stanza = defaultdict(list)
    skipped = []
    for number, raw in enumerate(_with_end(lines), 1):
        line = raw.strip()
        if line.startswith("["):
            if kind in wanted and not _ids(stanza, "id"):
                raise ContentError(f"the stanza at line {start} has no id; the file may be truncated")
            if kind in wanted or kind == "header":
                yield kind, stanza
            if "]" not in line:
                raise ContentError(f"line {number} breaks off; the file may be truncated")
            kind, start, stanza = line[1:].partition("]")[0].strip().lower(), number, defaultdict(list)
        elif line and line[0] != "!" and (kind in wanted or kind == "header"):
            tag, colon, value = line.partition(":")
            tag, value = tag.strip().lower(), value.strip()
            if colon and (tag not in _SYNONYM_TAGS or _QUOTED.match(value)):
                stanza[tag].append(value)
            elif kind in wanted:
                skipped.append(number)
    if skipped:
        notes.warnings.append(f"Skipped {len(skipped)} malformed OBO line(s), the first at line {skipped[0]}")


def _with_end(lines: IO[str]) -> Iterator[str]:
    yield from lines
    yield "[end]"


def _unescape(value: str) -> str:
    return _ESCAPE.sub(lambda m: _ESCAPED.get(m[1], m[1]), value) if "\\" in value else value


def _plain(value: str) -> str:
    """A value without its trailing comment and qualifiers."""
    return _unescape(_QUALIFIERS.sub("", _COMMENT.split(value, maxsplit=1)[0].rstrip()).strip())


def _fields(stanza: Stanza, tag: str) -> list[list[str]]:
    """The identifiers on each line with this tag."""
    lines = (re.split(r"(?<!\\)[!{]", value, maxsplit=1)[0].split() for value in stanza.get(tag, ()))
    return [[_unescape(field) for field in fields] for fields in lines if fields]


def _ids(stanza: Stanza, tag: str) -> list[str]:
    return [fields[0] for fields in _fields(stanza, tag)]


def _flag(stanza: Stanza, tag: str) -> bool:
    return any(value.lower() == "true" for value in _ids(stanza, tag))


class _Translator:
    """The standard OBO to OWL translation."""

    def __init__(self, header: Stanza, typedefs: list[Stanza], base: str) -> None:
        self._header, self._typedefs = header, typedefs
        self._expressions = Expressions()
        self.idspaces = {fields[0]: fields[1] for fields in _fields(header, "idspace") if len(fields) > 1}
        self._expander = Expander(self.idspaces)
        name = next(iter(_ids(header, "ontology")), "")
        stem = name if "://" in name else OBO + name.removesuffix(".obo").removesuffix(".owl")
        self._ontology = name and (name if "://" in name else stem + ".owl")
        self._local = (stem if name else base) + "#"
        self._known: dict[str, str] = {}
        for typedef in typedefs:
            shorthand = _ids(typedef, "id")[0]
            standard = [xref for xref in _ids(typedef, "xref") if re.fullmatch(r"(BFO|RO):\d+", xref)]
            if ":" not in shorthand and standard:
                self._known[shorthand] = self._iri(standard[0])
        self._annotations = {_ids(d, "id")[0] for d in typedefs if _flag(d, "is_metadata_tag")}

    def preamble(self) -> Iterator[t.Triple]:
        if self._ontology:
            yield self._ontology, t.TYPE, t.ONTOLOGY
        for imported in _ids(self._header, "import"):
            yield self._ontology or self._local, t.IMPORTS, imported
        for typedef in self._typedefs:
            if _ids(typedef, "id")[0] not in self._annotations:
                yield from self._typedef(typedef)

    def term(self, stanza: Stanza) -> Iterator[t.Triple]:
        iri, make = self._iri(_ids(stanza, "id")[0]), self._expressions
        yield iri, t.TYPE, t.CLASS
        yield from self._common(iri, stanza, _TERM_LINKS)
        for fields in _fields(stanza, "relationship"):
            if len(fields) > 1 and fields[0] not in self._annotations:
                yield iri, t.SUBCLASS_OF, self._expression(fields)
        for tag, operator in (("intersection_of", t.INTERSECTION_OF), ("union_of", t.UNION_OF)):
            if members := [self._expression(fields) for fields in _fields(stanza, tag)]:
                # One line alone is a fragment of a definition, not an equivalence.
                if len(members) > 1:
                    yield iri, t.EQUIVALENT_CLASS, make.combination(operator, members)
                elif operator == t.INTERSECTION_OF:
                    yield iri, t.SUBCLASS_OF, members[0]
        for value in stanza.get("property_value", ()):
            predicate, _, rest = value.partition(" ")
            if quoted := _QUOTED.match(rest.strip()):
                yield iri, self._iri(predicate), t.Literal(_unescape(quoted[1]))
        yield from make.drain()

    def _typedef(self, stanza: Stanza) -> Iterator[t.Triple]:
        iri = self._iri(_ids(stanza, "id")[0])
        yield iri, t.TYPE, t.OBJECT_PROPERTY
        yield from self._common(iri, stanza, _TYPEDEF_LINKS)
        yield from ((iri, t.TYPE, kind) for tag, kind in _CHARACTERISTICS.items() if _flag(stanza, tag))
        chains = [[self._iri(name) for name in fields] for fields in _fields(stanza, "holds_over_chain")]
        chains += [[iri, self._iri(name)] for name in _ids(stanza, "transitive_over")]
        for chain in chains:
            yield iri, t.PROPERTY_CHAIN, self._expressions.sequence(chain)
        yield from self._expressions.drain()

    def _common(self, iri: str, stanza: Stanza, links: dict[str, str]) -> Iterator[t.Triple]:
        for tag, values in stanza.items():
            if tag in links:
                yield from ((iri, links[tag], self._iri(name)) for name in _ids(stanza, tag))
            elif tag == "name":
                yield from ((iri, t.LABEL, t.Literal(_plain(value))) for value in values)
            elif tag in _SYNONYM_TAGS:
                for quoted in filter(None, map(_QUOTED.match, values)):
                    predicate = _SCOPES.get(quoted[2].upper(), _SYNONYM_TAGS[tag])
                    yield iri, predicate, t.Literal(_unescape(quoted[1]))
            elif tag == "def":
                found = _QUOTED.match(values[0])
                yield iri, t.DEFINITION, t.Literal(_unescape(found[1]) if found else _plain(values[0]))
            elif tag in ("xref", "xref_analog", "alt_id"):
                predicate = t.ALT_ID if tag == "alt_id" else t.XREF
                yield from ((iri, predicate, t.Literal(_plain(v.partition(' "')[0]))) for v in values)
            elif tag == "is_obsolete" and _flag(stanza, tag):
                yield iri, t.DEPRECATED, t.Literal("true")

    def _expression(self, fields: list[str]) -> str:
        if len(fields) == 1:
            return self._iri(fields[0])
        return self._expressions.some(self._iri(fields[0]), self._iri(fields[1]))

    def _iri(self, identifier: str) -> str:
        prefix, colon, local = identifier.partition(":")
        if not colon:
            return self._known.get(identifier) or self._local + identifier
        if local.startswith("//") or prefix == "urn":
            return identifier
        return self._expander.expand(identifier)
