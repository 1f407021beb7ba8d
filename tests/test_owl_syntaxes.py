"""An axiom of three operands means the same in each OWL syntax, as a reasoner judges it."""

import json

import pyhornedowl
import pytest
from support import CASES, A, B, classes, turtle


def some(name, filler="owl:Thing"):
    return f"ObjectSomeValuesFrom(:{name} {filler})"


#: By a class that is unsatisfiable only if the axiom also holds between its last two operands.
AXIOMS = {
    "Disjoint": ("DisjointClasses(:A1 :A2 :A3)", "ObjectIntersectionOf(:A2 :A3)"),
    "Anonymous": (
        f"DisjointClasses({some('p0')} :B2 {some('q0')})",
        f"ObjectIntersectionOf(:B2 {some('q0')})",
    ),
    "Union": ("DisjointUnion(:C0 :C1 :C2 :C3)", "ObjectIntersectionOf(:C2 :C3)"),
    "Equivalent": (
        f"EquivalentClasses({some('r0')} :D2 :D3)",
        "ObjectIntersectionOf(:D2 ObjectComplementOf(:D3))",
    ),
    "DisjointLinks": (
        "DisjointObjectProperties(:p1 :p2 :p3)",
        "ObjectIntersectionOf(ObjectHasValue(:p2 :i1) ObjectHasValue(:p3 :i1))",
    ),
    "EquivalentLinks": (
        "EquivalentObjectProperties(:q1 :q2 :q3)",
        f"ObjectIntersectionOf({some('q2')} ObjectComplementOf({some('q3')}))",
    ),
    "DisjointData": (
        "DisjointDataProperties(:d1 :d2 :d3)",
        'ObjectIntersectionOf(DataHasValue(:d2 "x") DataHasValue(:d3 "x"))',
    ),
    "EquivalentData": (
        "EquivalentDataProperties(:e1 :e2 :e3)",
        'ObjectIntersectionOf(DataHasValue(:e2 "x") ObjectComplementOf(DataHasValue(:e3 "x")))',
    ),
    "Different": (
        "DifferentIndividuals(:i1 :i2 :i3)",
        "ObjectIntersectionOf(ObjectOneOf(:i2) ObjectOneOf(:i3))",
    ),
    "Same": (
        "SameIndividual(:j1 :j2 :j3)",
        "ObjectIntersectionOf(ObjectOneOf(:j2) ObjectComplementOf(ObjectOneOf(:j3)))",
    ),
}
KINDS = {"ObjectProperty": "pqr", "DataProperty": "de", "NamedIndividual": "ij", "Class": "ABCD"}


@pytest.mark.parametrize("syntax", ["ofn", "owx", "omn"])
def test_every_axiom_of_three_operands_holds_between_all_of_them(workspace, tmp_path, syntax):
    lines = [
        f"Declaration({kind}(:{x}{n}))" for kind, names in KINDS.items() for x in names for n in range(4)
    ]
    for name, (axiom, description) in AXIOMS.items():
        lines += [f"Declaration(Class(:X{name}))", axiom, f"SubClassOf(:X{name} {description})"]
    text = (
        f"Prefix(:=<{A}>) Prefix(owl:=<http://www.w3.org/2002/07/owl#>) Ontology(<{A[:-1]}>\n"
        + "\n".join(lines)
        + ")"
    )
    (source := tmp_path / "a.owl").write_text(
        pyhornedowl.open_ontology_from_string(text, "ofn").save_to_string(syntax)
    )
    (mappings := tmp_path / "m.tsv").write_text(f"subject\tobject\n{A}A0\t{B}Leaf\n")
    found = workspace.check(source, turtle(tmp_path, "b", classes("Leaf")), mappings)
    assert {f"{A}X{name}" for name in AXIOMS} == set(found.classes)


def test_three_disjoint_classes_make_a_merge_incoherent(workspace):
    case = CASES / "coherence" / "three_disjoint_classes"
    expected = json.loads((case / "expected.json").read_text())
    for source in expected["sources"]:
        found = workspace.check(case / source, case / expected["target"], case / expected["mappings"])
        assert found.unsatisfiable == expected["unsatisfiable"]


def test_a_check_of_obo_with_unread_axioms_is_not_complete(workspace, tmp_path):
    (mappings := tmp_path / "m.tsv").write_text(f"subject\tobject\nM:1\t{B}Leaf\n")
    target = turtle(tmp_path, "b", classes("Leaf"))
    assert not workspace.check(CASES / "ontologies/obo_small_clauses/misc.obo", target, mappings).complete
    mappings.write_text(f"subject\tobject\nG:3\t{B}Leaf\n")
    found = workspace.check(CASES / "ontologies/obo_qualifiers/gci.obo", target, mappings)
    assert (found.complete, found.unsatisfiable) == (True, 0)
