"""Reads the OMOP vocabularies as Athena delivers them. Of their millions of rows, only the chosen stay."""

import csv
import gzip
import io
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO

from ontolace.core.errors import ContentError
from ontolace.core.files import is_zip, open_bytes
from ontolace.core.iri import MADE_UP_BASE, OBO_IN_OWL, OMOP, SKOS, short_name
from ontolace.core.ontology import ALL_CONCEPTS, LabelChoice
from ontolace.core.parsers.tables import DELIMITERS
from ontolace.ingest import triples as t

#: By a table's name in lower case: how to open it.
Athena = dict[str, Callable[[], IO[bytes]]]

#: More concepts than this do not fit a laptop's memory.
MOST_CONCEPTS = 1_000_000
_COLUMNS = "concept_id concept_name domain_id vocabulary_id standard_concept concept_code invalid_reason"
_ENGLISH = "4180186"
_LINKS = {"Is a": SKOS + "broader", "Concept replaced by": t.REPLACED_BY}


def athena_in(path: Path) -> Athena | None:
    """Find the tables of a download, given its ZIP archive, its folder, or its table CONCEPT."""
    tables: Athena = {}
    if path.is_file() and is_zip(path):
        if zipfile.is_zipfile(path):
            archive = zipfile.ZipFile(path)
            tables = {_table(name): partial(_member, archive, name) for name in archive.namelist()}
    elif path.is_dir() or (path.is_file() and _has_concepts(partial(open_bytes, path))):
        # A table of one's own with these columns has nothing to do with the files beside it.
        folder = path if path.is_dir() else path.parent if _table(path.name) == "concept" else None
        tables = {
            _table(f.name): partial(open_bytes, f)
            for f in (sorted(folder.iterdir()) if folder else ())
            if f.is_file()
        }
        tables |= {"concept": partial(open_bytes, path)} if path.is_file() else {}
    return tables if "concept" in tables and _has_concepts(tables["concept"]) else None


def read_athena(tables: Athena, choice: LabelChoice, notes: t.Notes) -> Iterator[t.Triple]:
    """Yield the standard, valid concepts of the chosen domains and vocabularies, unless all are asked for."""
    wanted = {
        kind: {
            value.lower() for name, _, value in (c.partition("=") for c in choice.concepts) if name == kind
        }
        for kind in ("domain", "vocabulary")
    }
    kept, seen = set[str](), {kind: Counter[str]() for kind in wanted}
    name = short_name("-".join(["omop", *sorted(chain(*wanted.values()))]).replace("/", "-"))
    notes.prefixes["OMOP"] = OMOP
    yield MADE_UP_BASE + name, t.TYPE, t.ONTOLOGY
    for number, label, domain, vocabulary, standard, code, invalid in _rows(tables, "concept", _COLUMNS):
        if ALL_CONCEPTS not in choice.concepts and (standard != "S" or invalid):
            continue
        own = {"domain": domain, "vocabulary": vocabulary}
        for kind, value in own.items():
            seen[kind][value] += 1
        if any(wanted[kind] and value.lower() not in wanted[kind] for kind, value in own.items()):
            continue
        kept.add(number)
        if len(kept) > MOST_CONCEPTS:
            raise ContentError(
                f"it has over {MOST_CONCEPTS:,} such concepts, which is the limit. "
                "Choose some with `ontolace ingest FILE --domain D --vocabulary V`"
            )
        yield OMOP + number, t.TYPE, t.CLASS
        texts = {
            t.LABEL: label,
            t.NOTATION: code,
            t.XREF: f"{vocabulary}:{code}",
            t.CONTEXT: f"domain: {domain}",
        }
        texts |= {t.DEPRECATED: "true"} if invalid else {}
        yield from ((OMOP + number, predicate, t.Literal(text)) for predicate, text in texts.items())
    for kind, counts in seen.items():
        if absent := wanted[kind] - set(map(str.lower, counts)):
            listed = ", ".join(value for value, _ in counts.most_common(15))
            raise ContentError(f"it has no standard concept of the {kind} {min(absent)!r}, but of {listed}")
    if not kept:
        raise ContentError("none of its concepts is standard, valid, and of such a domain and vocabulary")
    for number, synonym, language in _rows(
        tables, "concept_synonym", "concept_id concept_synonym_name language_concept_id"
    ):
        if number in kept and language == _ENGLISH:
            yield OMOP + number, OBO_IN_OWL + "hasSynonym", t.Literal(synonym)
    columns = "concept_id_1 concept_id_2 relationship_id invalid_reason"
    for one, other, relationship, invalid in _rows(tables, "concept_relationship", columns):
        if relationship in _LINKS and one in kept and other in kept and not invalid:
            yield OMOP + one, _LINKS[relationship], OMOP + other
    for vocabulary, version in _rows(tables, "vocabulary", "vocabulary_id vocabulary_version"):
        if vocabulary == "None":
            yield MADE_UP_BASE + name, t.VERSION_INFO, t.Literal(version)


def _table(file_name: str) -> str:
    name = file_name.rpartition("/")[2].lower().removesuffix(".gz")
    return name.rpartition(".")[0] if name.endswith((".csv", ".tsv", ".txt")) else ""


def _member(archive: zipfile.ZipFile, name: str) -> IO[bytes]:
    return gzip.open(archive.open(name)) if name.endswith(".gz") else archive.open(name)  # type: ignore[return-value]


def _header(line: str) -> tuple[str, list[str]]:
    delimiter = max(DELIMITERS, key=line.count)
    return delimiter, [cell.strip().strip('"').lower() for cell in line.split(delimiter)]


def _has_concepts(opened: Callable[[], IO[bytes]]) -> bool:
    with opened() as file:
        return set(_COLUMNS.split()) <= set(_header(file.readline(1000).decode("utf-8-sig", "replace"))[1])


def _rows(tables: Athena, table: str, columns: str) -> Iterator[Sequence[str]]:
    """Athena's own files have tabs and no quoting, so a name may begin with a quotation mark."""
    if table not in tables:
        return
    with io.TextIOWrapper(tables[table](), "utf-8-sig", newline="") as text:
        delimiter, header = _header(first := text.readline())
        if absent := [name for name in columns.split() if name not in header]:
            raise ContentError(f"its table {table.upper()} has no column {absent[0]}")
        places, is_quoted = list(map(header.index, columns.split())), delimiter != "\t" or '"' in first
        rows = csv.reader(
            text, delimiter=delimiter, quoting=csv.QUOTE_MINIMAL if is_quoted else csv.QUOTE_NONE
        )
        for row in (row for row in rows if "".join(row).strip()):
            # Only invalid_reason, which comes last, may be left off.
            if not len(header) - 1 <= len(row) <= len(header):
                raise ContentError(
                    f"line {rows.line_num + 1} of its table {table.upper()} is cut off or damaged"
                )
            yield [row[at].strip() if at < len(row) else "" for at in places]
