"""Reads a FHIR CodeSystem, of R4 or R5."""

from collections.abc import Iterator
from functools import partial
from typing import IO

from ontolace.core.errors import ContentError
from ontolace.core.iri import SKOS
from ontolace.core.parsers.fhir import Node, iri_of, nodes, resources_in, text
from ontolace.ingest import triples as t

_PARENTS, _CHILD = ("parent", "subsumedBy"), "child"
#: A designation with one of these uses, or with none, is a name that is preferred in its language.
_PREFERRED = ("", "display", "preferredForLanguage", "900000000000548007")
_DEFINITION = ("definition", "900000000000550004")


def read_code_system(file: IO[bytes], base: str, notes: t.Notes) -> Iterator[t.Triple]:
    for number, system in enumerate(resources_in(file, "CodeSystem")):
        url = text(system, "url") or base
        if not nodes(system, "concept"):
            raise ContentError(f"the CodeSystem {url} lists no concepts; get the file that has them")
        if not number:
            yield url, t.TYPE, t.ONTOLOGY
            yield url, t.VERSION_INFO, t.Literal(text(system, "version"))
        yield from _concepts(system, url)


def _concepts(system: Node, url: str) -> Iterator[t.Triple]:
    iri, language = partial(iri_of, url), text(system, "language")
    # A system may call a standard property what it likes, and say by its URI which one it is.
    meanings = {
        text(p, "code"): text(p, "uri").partition("concept-properties#")[2] for p in nodes(system, "property")
    }
    below = t.SUBCLASS_OF if text(system, "hierarchyMeaning") == "is-a" else SKOS + "broader"
    pending = [(concept, "") for concept in nodes(system, "concept")]
    for concept, parent in pending:
        if not (code := text(concept, "code")):
            raise ContentError(f"the concept {text(concept, 'display')[:60]!r} has no code")
        pending += [(child, code) for child in nodes(concept, "concept")]
        yield iri(code), t.TYPE, t.CLASS
        yield iri(code), t.NOTATION, t.Literal(code)
        yield from ((iri(code), predicate, value) for predicate, value in _texts(concept, language))
        yield from [(iri(code), below, iri(parent))] * bool(parent)
        for stated in nodes(concept, "property"):
            name = meanings.get(text(stated, "code")) or text(stated, "code")
            codings = (text(coding, "code") for coding in nodes(stated, "valueCoding"))
            value = text(stated, "valueCode", "valueString", "valueBoolean") or next(codings, "")
            if name in (*_PARENTS, _CHILD) and value:
                yield (iri(value), below, iri(code)) if name == _CHILD else (iri(code), below, iri(value))
            elif (name, value) == ("inactive", "true") or (
                name == "status" and value in ("retired", "deprecated", "inactive")
            ):
                yield iri(code), t.DEPRECATED, t.Literal("true")
            elif name.replace("-", "").lower() == "replacedby" and value:
                yield iri(code), t.REPLACED_BY, iri(value)


def _texts(concept: Node, language: str) -> Iterator[tuple[str, t.Literal]]:
    named = {language.partition("-")[0] or "en"} if (display := text(concept, "display")) else set()
    yield t.LABEL, t.Literal(display, language)
    yield t.DEFINITION, t.Literal(text(concept, "definition"), language)
    for designation in nodes(concept, "designation"):
        use = next((text(coding, "code") for coding in nodes(designation, "use")), "")
        value = t.Literal(text(designation, "value"), text(designation, "language") or language)
        tag = value.language.partition("-")[0] or "en"
        if use in _DEFINITION:
            yield t.DEFINITION, value
        elif use in _PREFERRED and tag not in named:
            named.add(tag)
            yield t.LABEL, value
        else:
            yield SKOS + "altLabel", value
