"""A mapping file is read by its content, and written by its name."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import IO
from warnings import warn

from pyoxigraph import RdfFormat

from ontolace.core.decision import Verdict
from ontolace.core.errors import InputError, OntolaceWarning
from ontolace.core.files import is_workbook, open_bytes, opening_of, reading, replacing
from ontolace.core.iri import made_up_base
from ontolace.core.mapping import Mapping, Relation
from ontolace.core.mapping_set import MappingSet
from ontolace.core.ontology import Ontology
from ontolace.core.parsers.fhir import is_fhir
from ontolace.core.parsers.rdf import plain_turtle, plain_xml, triples_in
from ontolace.core.parsers.tables import TITLE_LINES, Table, decoded, heading, is_usagi, tables_in
from ontolace.core.parsers.xml import looks_like_xml
from ontolace.exchange.alignment_rdf import cell_lines, read_alignment, write_alignment
from ontolace.exchange.axioms import read_axioms
from ontolace.exchange.bioml import write_bioml
from ontolace.exchange.bridge import write_bridge
from ontolace.exchange.concept_map import read_concept_map, write_concept_map
from ontolace.exchange.crosswalk_table import write_crosswalk
from ontolace.exchange.identifiers import Curies
from ontolace.exchange.omop import read_usagi, write_source_to_concept_map, write_usagi
from ontolace.exchange.robot import write_template
from ontolace.exchange.skos import write_skos
from ontolace.exchange.sssom import COLUMNS, Document, dump_table, write_sssom
from ontolace.exchange.sssom_json import dump_json, read_json, write_json
from ontolace.exchange.sssom_table import SssomTable
from ontolace.exchange.tables import read_table
from ontolace.exchange.verdicts import write_sheet
from ontolace.exchange.xrefs import write_xrefs

NOT_HELD = "the Alignment format has no relation for skos:relatedMatch"
_BASE = "https://ontolace.invalid/mappings"
_TURTLE = re.compile(r"(?i)@prefix|@base|prefix\s+\S*:|<[^>\s]*> +<[^>\s]*> +\S.* \.\s")
_Writer = Callable[[MappingSet, IO[str]], None]
#: A workbook is no text, and so has no such writer.
_WRITERS: dict[str, tuple[str, _Writer | None]] = {
    ".sssom.tsv": ("SSSOM", write_sssom),
    ".robot.tsv": ("a ROBOT template", write_template),
    **{
        f"{mark}.fhir.{syntax}": (
            f"a FHIR R{release} ConceptMap",
            partial(write_concept_map, release=release, is_xml=syntax == "xml"),
        )
        for mark, release in ((".r5", 5), ("", 4))
        for syntax in ("json", "xml")
    },
    ".usagi.csv": ("Usagi", write_usagi),
    "source_to_concept_map.csv": ("OMOP's table", write_source_to_concept_map),
    ".json": ("SSSOM JSON", write_json),
    ".obo": ("OBO xrefs", write_xrefs),
    ".rdf": ("OAEI Alignment", write_alignment),
    ".tsv": ("Bio-ML", write_bioml),
    ".owl": ("bridge axioms", write_bridge),
    ".csv": ("a sheet for review", write_sheet),
    ".xlsx": ("a crosswalk table", None),
    ".ttl": ("SKOS", write_skos),
}


def read_mappings(
    path: Path, for_review: bool = False, ontologies: Sequence[Ontology] = (), lenient: bool = False
) -> MappingSet:
    """``ontologies`` expand the CURIEs of a table that has no ``curie_map``.

    A prefix that nothing defines is an error, unless the reading is ``lenient``.
    """
    found = read_early(path, for_review, ontologies, lenient)
    if found.has_plain_codes and found.needs_ontologies:
        raise InputError(f"{path}: it links plain codes, so name both classifications with --ontology")
    for prefix, place in () if lenient else found.undefined:
        raise InputError(
            f"{path}: {place} uses the prefix {prefix}, which nothing defines. Begin the file with the "
            f"lines `# curie_map:` and `#   {prefix}: NAMESPACE`. "
            "`convert` and `evaluate` also take --ontology"
        )
    return found


def read_early(
    path: Path, for_review: bool = False, ontologies: Sequence[Ontology] = (), lenient: bool = False
) -> MappingSet:
    """Read a file before its ontologies are. If it ``needs_ontologies``, it has to be read again."""
    curies = partial(curies_for, ontologies=ontologies, lenient=lenient)
    with reading(path):
        opening = "" if is_workbook(path) else opening_of(path)
        with open_bytes(path) as file:
            if is_fhir(opening):
                found = read_concept_map(file, for_review, ontologies)
            elif usagi := _usagi_in(path, opening):
                found = read_usagi(usagi, f"{made_up_base(path.name)}#", for_review, ontologies)
            elif looks_like_xml(opening):
                found = read_alignment(file) or _read_owl(path, for_review)
            elif opening.startswith("{"):
                found = read_json(file, for_review, curies)
            elif _TURTLE.match(re.sub(r"\A(?:\s*#.*\n)*\s*", "", opening)):
                with plain_turtle(file) as plain:
                    found = read_axioms(triples_in(plain, RdfFormat.TURTLE, _BASE, {}), for_review)
            else:
                found = read_table(file.read(), _metadata_beside(path), for_review, curies, ontologies)
    return replace(found, warnings=tuple(f"{path}: {warning}" for warning in found.warnings))


def _usagi_in(path: Path, opening: str) -> Table | None:
    if opening and "mappingstatus" not in heading(opening[:2000]):
        return None
    with open_bytes(path) as file:
        tables = tables_in(file.read(), "", [])
    return next(
        (table for table in tables if any(is_usagi(row) for _, row in table.rows[:TITLE_LINES])), None
    )


def read_kept(content: bytes, beside: str, ontologies: Sequence[Ontology] = ()) -> MappingSet:
    """Read an SSSOM table from its bytes."""
    return read_table(content, beside, False, partial(curies_for, ontologies=ontologies, lenient=True))


def with_lines(found: MappingSet, path: Path) -> MappingSet:
    """Place the cells of an Alignment file by their lines, as a table's rows are."""
    if not any(row.place.startswith("cell ") for row in found.statements):
        return found
    with reading(path), open_bytes(path) as file:
        lines = dict(enumerate(cell_lines(file), 1))
    # Cells that share a line, or lack their first entity, keep their numbers.
    if len(set(lines.values())) != len(found.mappings) + len(found.refused):
        return found
    places = {f"cell {number}": f"line {line}" for number, line in lines.items()}
    return replace(
        found,
        statements=tuple(replace(row, place=places[row.place]) for row in found.statements),
        refused=tuple(replace(row, place=places[row.place]) for row in found.refused),
    )


def curies_for(declared: dict[str, str], ontologies: Sequence[Ontology], lenient: bool = False) -> Curies:
    known = (entity.iri for ontology in ontologies for entity in ontology.entities)
    return Curies(declared, known, [prefix for o in ontologies for prefix in o.prefixes.items()], lenient)


def metadata_file(path: Path) -> Path | None:
    """Find set.sssom.yml, in which SSSOM may keep the metadata of set.sssom.tsv."""
    stem = Path(path.name.removesuffix(".gz")).stem
    return next(filter(Path.is_file, (path.with_name(stem + end) for end in (".yml", ".yaml"))), None)


def _metadata_beside(path: Path) -> str:
    if not (file := metadata_file(path)):
        return ""
    with reading(file):
        return decoded(file.read_bytes())[0]


def _read_owl(path: Path, for_review: bool) -> MappingSet:
    with open_bytes(path) as file, plain_xml(file) as (plain, _):
        return read_axioms(triples_in(plain, RdfFormat.RDF_XML, _BASE, {}), for_review)


def check_format(path: Path) -> None:
    _writer_for(path)


def is_by_code(path: Path, is_crosswalk: bool) -> bool:
    """Say whether a format lists every source code, and so needs a set's ``placements``."""
    return _writer_for(path) in (None, write_usagi, write_source_to_concept_map) or (
        is_crosswalk and is_sheet(path)
    )


def write_mappings(mappings: MappingSet, path: Path) -> int:
    """Write the mappings that the format can hold, and count them."""
    writer, held = _writer_for(path), held_by(path, mappings.mappings)
    if lost := len(mappings.mappings) - len(held):
        warn(f"{path}: left out {lost:,} mapping(s), because {NOT_HELD}", OntolaceWarning, stacklevel=1)
    if writer is None or (writer is write_sheet and mappings.placements):
        write_crosswalk(mappings, path)
    else:
        with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as out:
            writer(replace(mappings, mappings=held), out)
    return len(held)


def held_by(path: Path, mappings: Sequence[Mapping]) -> tuple[Mapping, ...]:
    """Other tools read a relation that they do not know as an equivalence, which "related" must never be."""
    is_alignment = _writer_for(path) is write_alignment
    return tuple(m for m in mappings if not (is_alignment and m.relation is Relation.RELATED))


def write_subset(mappings: MappingSet, original: MappingSet, path: Path) -> bool:
    """From SSSOM to SSSOM, only leave rows out, so that all else stays. Say whether that was possible."""
    claims, stated = ({m.claim for m in compared.mappings} for compared in (mappings, original))
    table = SssomTable(original) if original.content and is_sssom(path) and claims <= stated else None
    if not (table and table.is_standard):
        write_mappings(mappings, path)
        return False
    gone = stated - claims
    for row in table.rows:
        if (said := row.statement) and said.verdict is Verdict.ACCEPT:
            row.is_removed = (said.subject, said.object, said.relation) in gone
    write_table(table, path)
    return True


def write_table(table: SssomTable, path: Path) -> None:
    """Write a table that was read as another SSSOM file, be that a table or JSON."""
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as out:
        if _writer_for(path) is write_sssom:
            out.write(table.to_text())
        elif lost := dump_json(table.to_document(), out):
            warn(
                f"{path}: left out {', '.join(lost)}: SSSOM JSON has no such slot",
                OntolaceWarning,
                stacklevel=1,
            )


def write_document(document: Document, path: Path) -> None:
    """Write rows of SSSOM that are no one alignment's, as a table or as JSON."""
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as out:
        if _writer_for(path) is write_json:
            dump_json(document, out)
        else:
            dump_table(document, COLUMNS, out)


def is_sssom(path: Path) -> bool:
    return _writer_for(path) in (write_sssom, write_json)


def is_sheet(path: Path) -> bool:
    return _writer_for(path) is write_sheet


def _writer_for(path: Path) -> _Writer | None:
    if path.suffix.lower() in ("", ".sssom"):
        return write_sssom
    for ending, (_, writer) in _WRITERS.items():
        if path.name.lower().endswith(ending):
            return writer
    endings = ", ".join(f"{ending} ({name})" for ending, (name, _) in _WRITERS.items())
    raise InputError(f"{path}: the name picks the format, so end it with one of {endings}")
