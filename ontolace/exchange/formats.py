"""A mapping file is read by its content, and written by its name."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import IO
from warnings import warn

from ontolace.exchange.alignment_rdf import read_alignment, write_alignment
from ontolace.exchange.axioms import read_axioms
from ontolace.exchange.bioml import write_bioml
from ontolace.exchange.bridge import write_bridge
from ontolace.exchange.identifiers import Curies
from ontolace.exchange.skos import write_skos
from ontolace.exchange.sssom import write_sssom
from ontolace.exchange.sssom_json import read_json
from ontolace.exchange.tables import read_table
from ontolace.exchange.verdicts import write_sheet
from ontolace.model.errors import InputError, OntolaceWarning
from ontolace.model.mapping import Mapping, Relation
from ontolace.model.mapping_set import MappingSet
from ontolace.model.ontology import Ontology
from ontolace.system.files import open_bytes, opening_of, reading, replacing
from ontolace.system.rdf import RdfFormat, plain_turtle, plain_xml, triples_in
from ontolace.system.tables import text_in
from ontolace.system.xml import looks_like_xml

NOT_HELD = "the Alignment format has no relation for skos:relatedMatch"
_BASE = "https://ontolace.invalid/mappings"
_TURTLE = re.compile(r"(?i)@prefix|@base|prefix\s+\S*:|<[^>\s]*> +<[^>\s]*> +\S.* \.\s")
_Writer = Callable[[MappingSet, IO[str]], None]
_WRITERS: dict[str, tuple[str, _Writer]] = {
    ".sssom.tsv": ("SSSOM", write_sssom),
    ".rdf": ("OAEI Alignment", write_alignment),
    ".tsv": ("Bio-ML", write_bioml),
    ".owl": ("bridge axioms", write_bridge),
    ".csv": ("a sheet for review", write_sheet),
    ".ttl": ("SKOS", write_skos),
}


def read_mappings(path: Path, for_review: bool = False, ontologies: Sequence[Ontology] = ()) -> MappingSet:
    """``ontologies`` expand the CURIEs of a table that has no ``curie_map``."""
    known = (entity.iri for ontology in ontologies for entity in ontology.entities)
    usual = [prefix for ontology in ontologies for prefix in ontology.prefixes.items()]
    curies = partial(Curies, known=known, usual=usual)
    with reading(path):
        opening = opening_of(path)
        with open_bytes(path) as file:
            if looks_like_xml(opening):
                found = read_alignment(file) or _read_owl(path, for_review)
            elif opening.startswith("{"):
                found = read_json(file, for_review, curies)
            elif _TURTLE.match(re.sub(r"\A(?:\s*#.*\n)*\s*", "", opening)):
                with plain_turtle(file) as plain:
                    found = read_axioms(triples_in(plain, RdfFormat.TURTLE, _BASE, {}), for_review)
            else:
                found = read_table(file, _metadata_beside(path), for_review, curies)
    return replace(found, warnings=tuple(f"{path}: {warning}" for warning in found.warnings))


def _metadata_beside(path: Path) -> list[str]:
    """Read set.sssom.yml, in which SSSOM may keep the metadata of set.sssom.tsv."""
    stem = Path(path.name.removesuffix(".gz")).stem
    for file in (path.with_name(stem + ending) for ending in (".yml", ".yaml")):
        if file.is_file():
            with reading(file), file.open("rb") as content:
                return [line for line in text_in(content, []) if line.strip() not in ("", "---")]
    return []


def _read_owl(path: Path, for_review: bool) -> MappingSet:
    with open_bytes(path) as file, plain_xml(file) as (plain, _):
        return read_axioms(triples_in(plain, RdfFormat.RDF_XML, _BASE, {}), for_review)


def check_format(path: Path) -> None:
    _writer_for(path)


def write_mappings(mappings: MappingSet, path: Path) -> int:
    """Write the mappings that the format can hold, and count them."""
    writer, held = _writer_for(path), held_by(path, mappings.mappings)
    if lost := len(mappings.mappings) - len(held):
        warn(f"{path}: left out {lost:,} mapping(s), because {NOT_HELD}", OntolaceWarning, stacklevel=1)
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as out:
        writer(replace(mappings, mappings=held), out)
    return len(held)


def held_by(path: Path, mappings: Sequence[Mapping]) -> tuple[Mapping, ...]:
    """Other tools read a relation that they do not know as an equivalence, which "related" must never be."""
    is_alignment = _writer_for(path) is write_alignment
    return tuple(m for m in mappings if not (is_alignment and m.relation is Relation.RELATED))


def write_subset(mappings: MappingSet, original: MappingSet, path: Path) -> bool:
    """From SSSOM to SSSOM, only leave rows out, so that all else stays. Say whether that was possible."""
    claims = {mapping.claim for mapping in mappings.mappings}
    if not (
        original.verbatim
        and _writer_for(path) is write_sssom
        and claims <= {m.claim for m in original.mappings}
    ):
        write_mappings(mappings, path)
        return False
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as out:
        out.writelines(
            text for text, mapping in original.verbatim if mapping is None or mapping.claim in claims
        )
    return True


def _writer_for(path: Path) -> _Writer:
    if path.suffix.lower() in ("", ".sssom"):
        return write_sssom
    for ending, (_, writer) in _WRITERS.items():
        if path.name.lower().endswith(ending):
            return writer
    endings = ", ".join(f"{ending} ({name})" for ending, (name, _) in _WRITERS.items())
    raise InputError(f"{path}: the name picks the format, so end it with one of {endings}")
