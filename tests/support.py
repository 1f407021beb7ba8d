"""Paths and small ontologies that several test modules use."""

import os
import random
from itertools import product
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
CASES = ROOT / "tests" / "cases"
KITCHEN, SHOP = ROOT / "examples" / "kitchen.ttl", ROOT / "examples" / "shop.obo"
BENCHMARKS = Path(os.environ.get("ONTOLACE_BENCHMARKS", ROOT.parent / "shared" / "benchmarks")).resolve()

A, B = "http://example.org/a#", "http://example.org/b#"
E = "http://example.org/"
MINILM = "sentence-transformers/all-MiniLM-L6-v2"


def turtle(folder, name, body, file=None):
    """Write the ontology http://example.org/NAME. ``:`` is its namespace."""
    path = folder / (file or f"{name}.ttl")
    path.write_text(
        f"@prefix : <http://example.org/{name}#> .\n"
        "@prefix owl: <http://www.w3.org/2002/07/owl#> .\n"
        "@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .\n"
        "@prefix skos: <http://www.w3.org/2004/02/skos/core#> .\n"
        "@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .\n"
        "@prefix obo: <http://www.geneontology.org/formats/oboInOwl#> .\n"
        f"<http://example.org/{name}> a owl:Ontology .\n{body}\n",
        encoding="utf-8",
    )
    return path


def classes(*lines):
    """Turtle for lines such as ``Leaf < Part, Organ``."""
    statements = []
    for line in lines:
        name, _, parents = (part.strip() for part in line.partition("<"))
        statements.append(f":{name} a owl:Class .")
        statements += [f":{name} rdfs:subClassOf :{p.strip()} ." for p in parents.split(",") if p]
    return "\n".join(statements)


def workshop(folder):
    """Two ontologies with enough synonyms to train on, and the right mappings.

    The second has a filler word in every label, and a third of its classes use other words.
    """
    materials = {"steel": "inox", "wooden": "timber", "copper": "cuprous", "glass": "vitreous"}
    materials |= {"rubber": "latex", "stone": "lithic", "clay": "earthen", "golden": "gilt"}
    things = [
        "bowl",
        "hammer",
        "wheel",
        "pipe",
        "ladder",
        "bell",
        "chain",
        "lamp",
        "door",
        "fence",
        "roof",
        "bridge",
        "spoon",
        "bottle",
        "chair",
    ]
    generator = random.Random(0)
    ones, others = ([f':{thing} a owl:Class ; rdfs:label "{thing}" .' for thing in things] for _ in range(2))
    right = {(A + thing, B + thing) for thing in things}
    for number, ((word, synonym), thing) in enumerate(product(materials.items(), things)):
        start, hard = (
            f":c{number} a owl:Class ; rdfs:subClassOf :{thing} ; rdfs:label",
            generator.random() < 0.3,
        )
        ones.append(
            f'{start} "{word} {thing}"' + (" ." if hard else f' ; skos:altLabel "{synonym} {thing}" .')
        )
        others.append(f'{start} "{synonym if hard else word} {thing} item" .')
        right.add((f"{A}c{number}", f"{B}c{number}"))
    return turtle(folder, "a", "\n".join(ones)), turtle(folder, "b", "\n".join(others)), right


def mapping_file(folder, *lines, name="mappings.tsv"):
    """A table for lines such as ``Leaf = Blade .9``, from the ontology a to the ontology b."""
    rows = (
        f"{A}{s}\t{B}{o}\t{relation}\t{''.join(score)}\n" for s, relation, o, *score in map(str.split, lines)
    )
    (folder / name).write_text("subject\tobject\trelation\tscore\n" + "".join(rows))
    return folder / name


def valid_sssom(path):
    """Parse a table or JSON with sssom-py, which must find nothing wrong with it."""
    from sssom.constants import DEFAULT_VALIDATION_TYPES
    from sssom.parsers import parse_sssom_json, parse_sssom_table
    from sssom.validators import validate

    parsed = parse_sssom_json(path) if path.suffix == ".json" else parse_sssom_table(path)
    assert [
        r.message for report in validate(parsed, DEFAULT_VALIDATION_TYPES).values() for r in report.results
    ] == []
    return parsed


def joining(workspace, folder, name, *lines):
    """Import lines such as ``Leaf = Blade .9`` as the alignment of two stored ontologies."""
    one, other = name.split("-")
    rows = (
        f"{E}{one}#{s}\t{E}{other}#{o}\t{relation}\t{score}\n"
        for s, relation, o, score in map(str.split, lines)
    )
    (file := folder / f"{name}.tsv").write_text("subject\tobject\trelation\tscore\n" + "".join(rows))
    workspace.import_mappings(one, other, file, name=name, repair="none")


OBSOLETE = ":Old a owl:Class ; owl:deprecated true ; <http://purl.obolibrary.org/obo/IAO_0100001> :Oboe ."
BODIES = {
    "a": classes("Violin < String", "Viola < String", "Fiddle < Violin", "String", "Oboe", "Horn", "Drum")
    + OBSOLETE,
    "b": classes("Geige", "Streicher", "Hoboe", "Blech", "Trommel"),
    "c": classes("Violon", "Cordes", "Hautbois", "Cor", "Tambour") + ':Cordes rdfs:label "=cordes <b>*" .',
}


def orchestra(workspace, folder):
    """Violin = Geige = Violon = Fiddle would join a class with its own subclass."""
    for name, body in BODIES.items():
        workspace.ingest(turtle(folder, name, body))
    joining(
        workspace,
        folder,
        "a-b",
        "Violin = Geige .9",
        "String = Streicher .8",
        "Oboe = Hoboe .9",
        "Horn < Blech .9",
    )
    joining(
        workspace,
        folder,
        "b-c",
        "Geige = Violon .8",
        "Streicher = Cordes .5",
        "Hoboe = Hautbois 1",
        "Blech > Cor .9",
    )
    joining(workspace, folder, "a-c", "Fiddle = Violon .7", "Oboe = Hautbois .9")
    return workspace
