import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sssom.constants import DEFAULT_VALIDATION_TYPES
from sssom.parsers import parse_sssom_table
from sssom.validators import validate
from sssom.writers import write_json, write_owl, write_rdf
from support import CASES, KITCHEN, SHOP, A, B

from ontolace import InputError, Mapping, Relation
from ontolace.core.iri import OBO
from ontolace.core.mapping_set import MappingSet
from ontolace.evaluate.metrics import evaluate
from ontolace.exchange.formats import held_by, read_mappings, write_mappings


def core(mappings):
    return [(m.subject, m.object, m.relation, m.score) for m in mappings]


@pytest.mark.parametrize("case", sorted((CASES / "mappings").iterdir()), ids=lambda path: path.name)
def test_a_file_as_people_save_it(case):
    expected = json.loads((case / "expected.json").read_text())
    if "error" in expected:
        with pytest.raises(InputError, match=expected["error"]):
            read_mappings(case / expected["file"])
    else:
        found = read_mappings(case / expected["file"])
        wanted = [(p["subject"], p["object"], p["relation"], p.get("confidence")) for p in expected["pairs"]]
        held = core(held_by(Path("out.rdf"), found.mappings))
        assert [row[:3] for row in held] == [row[:3] for row in wanted]
        assert all(own[3] == row[3] for own, row in zip(held, wanted, strict=True) if row[3] is not None)
        assert expected.get("warning", "") in " ".join(found.warnings)


iris = st.text("ab1_#/%é(&<\"'=,;", min_size=1, max_size=6).map(A.__add__)
scores = st.integers(0, 1000).map(lambda number: number / 1000)
labels = st.text("a#\"'\t=,é", max_size=5)


@pytest.mark.parametrize("ending", [".sssom.tsv", ".rdf", ".tsv", ".csv"])
@given(st.lists(st.builds(Mapping, iris, iris, st.sampled_from(Relation), scores, subject_label=labels)))
def test_what_is_written_is_read_back(tmp_path_factory, ending, mappings):
    path = tmp_path_factory.getbasetemp() / f"out{ending}"
    mappings = held_by(path, mappings)
    write_mappings(MappingSet(mappings), path)
    assert core(read_mappings(path).mappings) == core(mappings)


@pytest.mark.parametrize("ending", [".sssom.tsv", ".rdf", ".tsv", ".csv", ".ttl", ".owl"])
@given(
    st.lists(st.text('a#/% é<>"\\{|^`&', min_size=1, max_size=6).map(lambda text: f"{A}{text}z"), unique=True)
)
def test_any_iri_survives_every_format(tmp_path_factory, ending, subjects):
    path = tmp_path_factory.getbasetemp() / f"iris{ending}"
    mappings = [Mapping(iri, "urn:x:1", Relation.NARROWER) for iri in subjects]
    write_mappings(MappingSet(tuple(mappings)), path)
    assert [m.claim for m in read_mappings(path).mappings] == [m.claim for m in mappings]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_rows_read_are_rows_kept_plus_rows_refused(cli, tmp_path, encoding, line_end):
    lines = ["Café mappings;;", "", "SUBJECT ID;Object_Id;Confidence", f"{A}é;{B}1;0,5", ";;", f"{A}2;;1"]
    lines += [f"{A}3;{B}3;high", "MA:4;UBERON:4;90%", f"{A}5;{B}5;"]
    (tmp_path / "in.csv").write_bytes(line_end.join(lines).encode(encoding))
    result = cli("convert", "in.csv", "-o", "out.rdf", "--json").json
    assert (result["read"], result["kept"], [r["place"] for r in result["refused"]]) == (
        5,
        3,
        ["line 6", "line 7"],
    )
    assert core(read_mappings(tmp_path / "out.rdf").mappings)[:2] == [
        (A + "é", B + "1", "=", 0.5),
        (OBO + "MA_4", OBO + "UBERON_4", "=", 0.9),
    ]


def test_curies_without_a_map_mean_what_the_ontologies_say(cli, tmp_path):
    (tmp_path / "m.csv").write_text("subject,object\nKitchen:Spinach,SHOP:010\n")
    assert cli("import", KITCHEN, SHOP, "m.csv", "--json").json["mappings"] == 1
    cli("export", "kitchen-shop", "-o", "out.rdf")
    for files in (("m.csv", "out.rdf", "--ontology", KITCHEN, "--ontology", SHOP), ("kitchen-shop", "m.csv")):
        assert cli("evaluate", *files, "--json").json["f1"] == 1
    assert cli("review", "kitchen-shop", "--from", "m.csv", "--json").json["recorded"] == 1


def test_sssom_py_keeps_and_accepts_every_row(tmp_path):
    subjects = [
        A + "Leaf",
        A + "caf%C3%A9",
        A + "a(b)",
        A + "é",
        "urn:x:1",
        "http://purl.obolibrary.org/obo/NO_1",
    ]
    mappings = [
        Mapping(iri, f"{B}{n}", Relation.NARROWER, 0.5, origin, 'a "#" sign', "NA")
        for n, (iri, origin) in enumerate(zip(subjects, ["exact", "model", "imported"] * 2, strict=True))
    ]
    path = tmp_path / "out.sssom.tsv"
    write_mappings(MappingSet(tuple(mappings), name="a: b", date="2026-01-01"), path)
    assert path.read_bytes().startswith(b"# curie_map:")
    parsed = parse_sssom_table(path)
    assert sorted(map(parsed.converter.expand, parsed.df["subject_id"])) == sorted(subjects)
    assert not any(report.results for report in validate(parsed, DEFAULT_VALIDATION_TYPES).values())


def test_unknown_pairs_and_other_relations_count_neither_way():
    reference = [Mapping("a", "x"), Mapping("b", "y"), Mapping("c", "z", Relation.UNKNOWN)]
    found = [Mapping("a", "x"), Mapping("a", "x"), Mapping("c", "z"), Mapping("d", "w", Relation.NARROWER)]
    scores = evaluate([*found, Mapping("e", "v"), Mapping("f", "u")], reference)
    assert (scores.precision, scores.recall, scores.f1, scores.ignored) == (1 / 3, 1 / 2, 2 / 5, 2)


def test_aml_gets_its_published_score(cli, benchmarks):
    anatomy = benchmarks / "anatomy"
    scores = cli("evaluate", anatomy / "systems/AML-2019.rdf.gz", anatomy / "reference.rdf", "--json").json
    assert round(scores["f1"], 3) == 0.943


def test_convert_counts_what_it_wrote(cli):
    result = cli("convert", CASES / "mappings/table_relation_words/m.csv", "-o", "out.rdf", "--json").json
    assert (result["kept"], len(result["refused"]), len(read_mappings(Path("out.rdf")).mappings)) == (3, 1, 3)
    assert "relatedMatch" in result["warnings"][-1]
    for case in ("sssom_literals", "sssom_cross_species", "sssom_external_metadata"):
        given = CASES / "mappings" / case / "m.sssom.tsv"
        result = cli("convert", given.as_uri(), "-o", f"{case}.sssom.tsv", "--json").json
        assert (result["kept"], result["refused"], result["warnings"]) == (result["read"], [], [])
        assert Path(f"{case}.sssom.tsv").read_text().endswith(given.read_text())
        assert read_mappings(Path(f"{case}.sssom.tsv")).mappings == read_mappings(given).mappings


def test_a_reviewers_agreement_is_a_verdict():
    found = read_mappings(CASES / "mappings/sssom_reviewer_agreement/agreement.sssom.tsv", for_review=True)
    assert [decision.verdict for decision in found.decisions] == ["accept", "reject", "unsure"]


@pytest.mark.parametrize("write", [write_json, write_rdf, write_owl])
def test_sssom_means_the_same_in_each_form_that_sssom_py_writes(tmp_path, write):
    rows = [
        "a:1 skos:exactMatch b:1 0.9 ",
        "a:2 skos:broadMatch b:2 0.5 ",
        "a:3 skos:exactMatch b:3 1 Not",
        "a:4 skos:exactMatch sssom:NoTermFound 1 ",
    ]
    header = "subject_id predicate_id object_id confidence predicate_modifier mapping_justification"
    lines = [header, *(f"{row} semapv:ManualMappingCuration" for row in rows)]
    table, other = tmp_path / "m.sssom.tsv", tmp_path / "other"
    table.write_text(f"# curie_map:\n#   a: {A}\n#   b: {B}\n" + "\n".join(lines).replace(" ", "\t") + "\n")
    with other.open("w") as file:
        write(parse_sssom_table(table), file)
    found = read_mappings(other)
    assert sorted(core(found.mappings)) == [(A + "1", B + "1", "=", 0.9), (A + "2", B + "2", "<", 0.5)]


def test_the_alignment_format_in_other_forms_of_rdf(tmp_path):
    (tmp_path / "m.rdf").write_text(
        '<r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xml:base="http://example.org/a" '
        'xmlns="http://knowledgeweb.semanticweb.org/heterogeneity/alignment#"><r:Description r:nodeID="c">'
        '<entity1 r:resource="#x"/><entity2 r:resource="b#y"/><relation>&gt;</relation>'
        "</r:Description></r:RDF>"
    )
    assert core(read_mappings(tmp_path / "m.rdf").mappings) == [(A + "x", B + "y", ">", None)]


@pytest.mark.parametrize(
    ("header", "cells", "expected"),
    [
        ("how", ["exact", "skos:broadMatch"], ["=", "<"]),
        ("Kind of link,how", ["close,exact", "Narrow,exact"], "different relations"),
        ("relationship_name", ["Maps to", "Is a"], "'relationship_name'"),
        ("p,q,rel_code", ["1,1,1", "1,1,2"], "'rel_code'"),
        ("predicate_label", ["exact match", "broad match"], ["=", "<"]),
        ("subject_match_field,notes", ["oboInOwl:hasDbXref,close", "oboInOwl:hasDbXref,?"], ["=", "="]),
        ("how,verified", ["exact,yes", "exact,no"], "some rows are wrong"),
        ("name,Art", ["a,=", "b,>"], ["=", ">"]),
        ("Beziehung", ["gleich", "breiter"], r"'Beziehung' \(gleich, breiter\) may say how"),
        ("status", ["approved", "rejected"], "'status'"),
        ("subject name,checked,p", ["oar,2026-01-02,.5", "keel,,1"], ["=", "="]),
    ],
)
def test_a_column_of_relations_is_told_by_what_it_holds(tmp_path, header, cells, expected):
    rows = "".join(f"{A}{number},{B}{number},{own}\n" for number, own in enumerate(cells))
    for first in ("source,target", "from,to"):
        (file := tmp_path / "m.csv").write_text(f"{first},{header}\n{rows}")
        if isinstance(expected, str):
            with pytest.raises(InputError, match=expected):
                read_mappings(file)
        else:
            assert [m.relation for m in read_mappings(file).mappings] == expected


def test_a_prefix_that_nothing_defines_is_refused(cli, tmp_path):
    (tmp_path / "m.csv").write_text("subject,object\nkitchen:Spinach,SHOP:010\nhp:0000118,SHOP:999\n")
    assert "line 2 uses the prefix kitchen" in cli("convert", "m.csv", "-o", "out.rdf").error
    assert "prefix SHOP" in cli("convert", "m.csv", "-o", "out.rdf", "--ontology", KITCHEN).error
    cli("convert", "m.csv", "-o", "out.rdf", "--ontology", KITCHEN, "--ontology", SHOP)
    assert read_mappings(tmp_path / "out.rdf").mappings[1].pair == (
        OBO + "HP_0000118",
        "https://example.org/shop/999",
    )


@pytest.mark.parametrize(
    "file",
    [KITCHEN, SHOP, *(min(case.glob("[!e]*.*")) for case in sorted((CASES / "ontologies").iterdir()))],
    ids=lambda path: f"{path.parent.name}/{path.name}",
)
def test_no_ontology_is_taken_for_a_mapping_file(file):
    with pytest.raises(InputError):
        read_mappings(file)


def test_a_reference_from_target_to_source_is_turned_round(cli, tmp_path):
    (tmp_path / "m.csv").write_text(f"subject,object,relation\n{A}1,{B}1,<\n")
    (tmp_path / "r.csv").write_text(f"subject,object,relation\n{B}1,{A}1,>\n")
    assert cli("evaluate", "m.csv", "r.csv", "--json").json["f1"] == 1
    assert len(cli("compare", "m.csv", "r.csv", "--json").json["only_first"]) == 0


def test_no_unknown_word_is_an_equivalence_and_a_match_type_may_be_no_relation(tmp_path):
    rows = "".join(
        f"{A}1,{B}1,{word}\n" for word in ("_", "close/exact", "http://example.org/", "Exact_Match")
    )
    (file := tmp_path / "m.csv").write_text("subject,object,relation\n" + rows)
    assert [refusal.place for refusal in read_mappings(file).refused] == ["line 2", "line 3", "line 4"]
    file.write_text(f"subject,object,match_type\n{A}1,{B}1,Lexical\n")
    assert core(read_mappings(file).mappings) == [(A + "1", B + "1", "=", None)]
