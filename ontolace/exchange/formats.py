"""A mapping file is read by its content, and written by its name."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import IO

from ontolace.exchange.alignment_rdf import read_alignment, write_alignment
from ontolace.exchange.axioms import read_axioms
from ontolace.exchange.bioml import write_bioml
from ontolace.exchange.bridge import write_bridge
from ontolace.exchange.skos import write_skos
from ontolace.exchange.sssom import write_sssom
from ontolace.exchange.tables import read_table
from ontolace.exchange.verdicts import write_sheet
from ontolace.model.errors import InputError
from ontolace.model.mapping_set import MappingSet
from ontolace.model.ontology import Ontology
from ontolace.system.files import open_bytes, opening_of, reading, replacing
from ontolace.system.rdf import RdfFormat, plain_text, plain_xml, triples_in
from ontolace.system.xml import looks_like_xml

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
    with reading(path):
        opening = opening_of(path)
        with open_bytes(path) as file:
            if looks_like_xml(opening):
                found = read_alignment(file) or _read_owl(path)
            elif _TURTLE.match(re.sub(r"\A(?:\s*#.*\n)*\s*", "", opening)):
                with plain_text(file) as plain:
                    found = read_axioms(triples_in(plain, RdfFormat.TURTLE, _BASE, {}))
            else:
                known = (entity.iri for ontology in ontologies for entity in ontology.entities)
                usual = [prefix for ontology in ontologies for prefix in ontology.prefixes.items()]
                found = read_table(file, for_review, known, usual)
    return replace(found, warnings=tuple(f"{path}: {warning}" for warning in found.warnings))


def _read_owl(path: Path) -> MappingSet:
    with open_bytes(path) as file, plain_xml(file) as (plain, _):
        return read_axioms(triples_in(plain, RdfFormat.RDF_XML, _BASE, {}))


def check_format(path: Path) -> None:
    _writer_for(path)


def write_mappings(mappings: MappingSet, path: Path) -> None:
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as out:
        _writer_for(path)(mappings, out)


def write_subset(mappings: MappingSet, original: MappingSet, path: Path) -> None:
    """From SSSOM to SSSOM, rows are only left out, so that all metadata and every other column stay."""
    claims = {mapping.claim for mapping in mappings.mappings}
    if not (
        original.verbatim
        and _writer_for(path) is write_sssom
        and claims <= {m.claim for m in original.mappings}
    ):
        write_mappings(mappings, path)
        return
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as out:
        out.writelines(
            text for text, mapping in original.verbatim if mapping is None or mapping.claim in claims
        )


def _writer_for(path: Path) -> _Writer:
    if path.suffix.lower() in ("", ".sssom"):
        return write_sssom
    for ending, (_, writer) in _WRITERS.items():
        if path.name.lower().endswith(ending):
            return writer
    endings = ", ".join(f"{ending} ({name})" for ending, (name, _) in _WRITERS.items())
    raise InputError(f"{path}: the name picks the format, so end it with one of {endings}")
