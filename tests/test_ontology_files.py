import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import CASES, KITCHEN, SHOP, A, classes, turtle

from ontolace import InputError
from ontolace.core.iri import OBO, OWL, RDFS
from ontolace.core.logic import Logic
from ontolace.core.ontology import LabelChoice
from ontolace.core.prefixes import Prefixes
from ontolace.core.text import normalise
from ontolace.ingest.logic import write_logic
from ontolace.ingest.reader import read_ontology

PIECES = [b"", b"\n", b'"', b"\\", b"\xff", b"\0", b":", b"[", b"(", b"null", b"\\ud800", b"\nid:\n", b"{}"]
LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
LAUGHS = f'<?xml version="1.0"?><!DOCTYPE a [<!ENTITY e0 "lol">{LAUGHS}]><a>&e9;</a>'


def entities(path):
    return {entity.iri.removeprefix(A): entity for entity in read_ontology(path).entities}


@pytest.mark.parametrize("case", sorted((CASES / "ontologies").iterdir()), ids=lambda path: path.name)
def test_a_file_as_people_save_it(case, cli):
    expected = json.loads((case / "expected.json").read_text(encoding="utf-8"))
    outcome = cli("ingest", case / expected["file"], "--name", "garden", "--json")
    if "error" in expected:
        assert expected["file"] in outcome.error
        assert expected["error"].lower() in outcome.error.rpartition(expected["file"])[2].lower()
        assert cli("list", "--json").json["ontologies"] == []
        return
    assert expected.get("warning", "") in " ".join(outcome.json["warnings"])
    shown = cli("show", "garden", "--json").json["classes"]
    assert len(shown) == len(expected["classes"])
    for key, wanted in expected["classes"].items():
        (found,) = (value for iri, value in shown.items() if iri.endswith(key))
        assert set(map(str.lower, wanted["labels"])) <= {label.lower() for label in found["labels"]}
        assert len(found["parents"]) == len(wanted["parents"])
        assert all(map(str.endswith, found["parents"], sorted(wanted["parents"])))
        assert found["deprecated"] == wanted["deprecated"]
    for old, new in expected.get("replaced_by", {}).items():
        assert shown[old]["replaced_by"] == [new]


@pytest.mark.parametrize("path", [KITCHEN, SHOP, CASES / "ontologies/obographs/garden.json"])
@pytest.mark.parametrize(
    "save",
    [gzip.compress, lambda data: b"\xef\xbb\xbf" + data, lambda data: data.replace(b"\n", b"\r\n")],
    ids=["gzip", "bom", "crlf"],
)
def test_how_a_file_was_saved_has_no_effect(path, save, tmp_path):
    copy = tmp_path / "download"
    copy.write_bytes(save(path.read_bytes()))
    assert read_ontology(copy) == read_ontology(path)


@pytest.mark.parametrize("syntax", ["functional", "jsonld", "manchester", "owlxml"])
def test_the_syntax_has_no_effect(syntax):
    def plain(case):
        (file,) = (CASES / "ontologies" / case).glob("garden.*")
        found = read_ontology(file).entities
        return [(e.iri, e.parents, e.disjoint_with, [own.written for own in e.labels]) for e in found]

    assert plain(syntax) == plain("turtle")


def test_a_table_of_terms(tmp_path):
    path = tmp_path / "terms.txt"
    text = 'Our terms\r\nID;Label;Synonyms;Parent\r\nX:1;Café;"bar; bistro";\r\n;;;\r\n'
    text += 'X:2;Pub;"inn;tavern";café\r\n'
    path.write_bytes(text.encode("cp1252"))
    one, other = read_ontology(path).entities
    assert [own.written for own in one.labels + other.labels] == [
        "Café",
        "bar",
        "bistro",
        "Pub",
        "inn",
        "tavern",
    ]
    assert other.parents == (OBO + "X_1",)


def test_label_properties_and_languages_can_be_set_and_are_reported(cli, tmp_path):
    body = """@prefix xl: <http://www.w3.org/2008/05/skos-xl#> .
    :X a skos:Concept ; :title "Leaf"@en-GB, "Blatt"@de ;
       xl:altLabel [ xl:literalForm "blade" ] ; :note "n" ."""
    options = "--label-property", A + "title", "--language", "en"
    result = cli("ingest", turtle(tmp_path, "a", body), *options, "--json").json
    assert list(result["labels"].values()) == [1, 1]
    assert result["skipped"] == {"labels in other languages": 1, f"values of {A}note": 1}
    assert cli("show", "a", "--json").json["classes"][A + "X"]["labels"] == ["Leaf", "blade"]
    assert A + "note" in cli("ingest", "a.ttl", "--label-property", A + "name").error


@pytest.mark.parametrize(("chosen", "tag"), [(["de"], "de"), (["en"], ""), (["de", "fr"], ""), ([], "")])
def test_one_chosen_language_is_that_of_labels_without_a_tag(tmp_path, chosen, tag):
    (path := tmp_path / "t.csv").write_text("id,label,synonyms\nT:1,Fahrrad,Rad\n")
    (entity,) = read_ontology(path, choice=LabelChoice(languages=tuple(chosen))).classes
    assert [label.language for label in entity.labels] == [tag, tag]


def test_a_catalog_cannot_lead_out_of_its_folder(workspace, tmp_path):
    (folder := tmp_path / "inner").mkdir()
    turtle(tmp_path, "b", classes("Outside"))
    (folder / "catalog-v001.xml").write_text(
        '<catalog><uri name="http://example.org/b" uri="../b.ttl"/></catalog>'
    )
    result = workspace.ingest(
        turtle(folder, "a", classes("X") + "<http://example.org/a> owl:imports <http://example.org/b> .")
    )
    assert (result.classes, result.skipped) == (1, {"imports": 1})


@pytest.mark.parametrize(
    "case", ["obo", "obographs", "jsonld", "functional", "manchester", "owlxml", "turtle"]
)
@given(
    st.lists(st.tuples(st.floats(0, 1), st.integers(0, 30), st.sampled_from(PIECES)), min_size=1, max_size=4)
)
def test_a_damaged_file_is_read_or_refused(tmp_path_factory, case, edits):
    data = next((CASES / "ontologies" / case).glob("garden.*")).read_bytes()
    for place, length, piece in edits:
        data = data[: (at := int(place * len(data)))] + piece + data[at + length :]
    (path := tmp_path_factory.getbasetemp() / "damaged").write_bytes(data)
    try:
        assert all(entity.label for entity in read_ontology(path).entities)
    except InputError as error:
        assert str(error).startswith(str(path))


def test_logical_axioms(tmp_path):
    body = """
    :partOf a owl:ObjectProperty ; rdfs:domain :Organ ; rdfs:range :Plant ; owl:inverseOf :hasPart .
    :hasPart a owl:ObjectProperty .
    :Tuber owl:equivalentClass [ owl:intersectionOf (:Root :Store) ] .
    :Leaf owl:equivalentClass
        [ owl:intersectionOf (:Organ [ owl:onProperty :partOf ; owl:someValuesFrom :Plant ]) ] .
    :Organ owl:equivalentClass [ owl:unionOf (:Root :Leaf) ] .
    [ a owl:AllDisjointClasses ; owl:members (:Root :Leaf :Plant) ] .
    :Store rdfs:subClassOf [ owl:complementOf :Plant ] .
    """
    found = entities(
        turtle(tmp_path, "a", classes("Tuber", "Root", "Store", "Leaf", "Organ", "Plant") + body)
    )
    assert found["Tuber"].parents == (A + "Root", A + "Store")
    assert found["Tuber"].implied_by == ((A + "Root", A + "Store"),)
    assert found["Leaf"].parents == (A + "Organ",)
    assert found["Leaf"].related == ((A + "partOf", A + "Plant"),)
    assert found["Leaf"].implied_by == ()
    assert found["Organ"].implied_by == ((A + "Leaf",), (A + "Root",))
    assert found["Plant"].disjoint_with == (A + "Leaf", A + "Root", A + "Store")
    assert (found["partOf"].domains, found["partOf"].ranges) == ((A + "Organ",), (A + "Plant",))
    assert found["hasPart"].inverse_of == (A + "partOf",)


def test_obo_annotations(tmp_path):
    path = tmp_path / "x.obo"
    path.write_text(
        "format-version: 1.2\n\n[Term]\nid: X:1\nname: leaf ! a comment\nalt_id: X:9\n"
        'def: "A \\"flat\\" organ." [X:ref]\nsynonym: "blade" NARROW []\nxref: PO:25 "leaf"\n'
        "relationship: part_of X:2 ! plant\n\n[Term]\nid: X:2\nname: plant\n"
    )
    leaf = entities(path)[OBO + "X_1"]
    assert [(label.written, label.kind) for label in leaf.labels] == [
        ("leaf", "preferred"),
        ("blade", "narrow"),
    ]
    assert (leaf.definition, leaf.xrefs, leaf.alt_ids) == ('A "flat" organ.', ("PO:25",), ("X:9",))
    assert [filler for _, filler in leaf.related] == [OBO + "X_2"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"just some words", "not an ontology"),
        (gzip.compress(KITCHEN.read_bytes())[:-40], "truncated"),
        (KITCHEN.read_bytes()[:-30], "truncated"),
        (KITCHEN.read_bytes().replace(b"Whisk", b"Wh\xefsk"), "UTF-8"),
        (b'{"graphs": 3}', "OBO Graphs"),
        (b"<http://example.org/s> <http://example.org/p> 1 .", "no classes"),
        (b"PK\x03\x04", "ZIP"),
        (gzip.compress(b" " * (100 << 20)), "limit"),
        (b"<?xml version='1.0'?>" + b"<a>" * 1000, "nested"),
        (b"Ontology(SubClassOf(<a:a> " + b"ObjectComplementOf(" * 100_000, "nested"),
        (b'[{"a":' * 100_000, "nested"),
        (LAUGHS.encode(), "amplification"),
        (f'<{A}a> a <{OWL}Class>; <{RDFS}label> "{"a" * 100_001}" .'.encode(), "label"),
        ((CASES / "ontologies/functional/garden.ofn").read_bytes()[:-40], "truncated"),
        (b'{"@context": "http://example.invalid/c", "@id": "a"}', "nothing is fetched"),
        (b"id,label,parent\n1,a,\n2,a,\n3,b,a", "line 4"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_named_with_its_cause(content, cause, tmp_path):
    (tmp_path / "bad.owl").write_bytes(content)
    with pytest.raises(InputError, match=rf"bad\.owl: .*{cause}"):
        read_ontology(tmp_path / "bad.owl")


def test_anatomy_has_its_synonyms_and_part_of(benchmarks):
    found = read_ontology(benchmarks / "anatomy/target.owl.gz").classes
    assert sum(len(entity.labels) > 1 for entity in found) > 1000
    assert sum(len(entity.related) for entity in found) == 1662


@given(st.text(min_size=1))
def test_a_normalised_label_fits_an_index_key(text):
    assert len(normalise(text * 3000).encode()) < 8000


@given(st.lists(st.text("ab1_#/:%é(", max_size=8).map("http://example.org/".__add__)))
def test_every_curie_expands_to_its_iri(iris):
    prefixes = Prefixes()
    curies = [prefixes.strict_curie(iri).partition(":") for iri in iris]
    assert [prefixes.used[prefix] + local for prefix, _, local in curies] == iris


def test_a_term_table_s_doubtful_rows_are_named(tmp_path):
    (file := tmp_path / "t.csv").write_text("id,label,obsolete\nT:1,Lemon,\nT:1,Lemon,\nT:2,,x\n```\n")
    ontology = read_ontology(file)
    assert [entity.deprecated for entity in ontology.classes] == [False, True]
    assert [warning[-6:] for warning in ontology.warnings] == ["line 4"]
    file.write_text("id,label,obsolete\nT:1,Lemon,WAHR\n")
    with pytest.raises(InputError, match="line 2 has 'WAHR'"):
        read_ontology(file)


def test_obo_qualifiers_and_small_clauses_keep_their_meaning(tmp_path):
    qualified = {e.label: e for e in read_ontology(CASES / "ontologies/obo_qualifiers/gci.obo").classes}
    assert qualified["boneless part"].related == ()
    small = read_ontology(CASES / "ontologies/obo_small_clauses/misc.obo")
    terms = {e.label: e for e in small.classes}
    assert {label.written: label.kind for label in terms["pear"].labels[1:]} == {
        "fruit": "broad",
        "perry": "related",
    }
    assert terms["quince"].xrefs == ("X:1", "X:2")
    assert (terms["old pear"].replaced_by, terms["old pear"].consider) == ((OBO + "M_1",), (OBO + "M_2",))
    assert ["owl-axioms" in warning for warning in small.warnings] == [True]
    (cut := tmp_path / "cut.obo").write_text(
        "[Term]\nid: X:1\nrelationship: has X:2 {minCardinality=2}\nname: pe"
    )
    assert "may be truncated" in read_ontology(cut).warnings[0]
    assert len(read_ontology(cut).classes[0].related) == 1


def test_a_replacement_is_a_term_of_the_files_own(tmp_path):
    replaced = ':{} <http://purl.obolibrary.org/obo/IAO_0100001> "{}" .'.format
    body = classes("EFO_1", "EFO_2", "EFO_3") + replaced("EFO_1", "EFO:2") + replaced("EFO_3", "MONDO:7")
    found = entities(turtle(tmp_path, "a", body))
    assert (found["EFO_1"].replaced_by, found["EFO_3"].replaced_by) == ((A + "EFO_2",), (OBO + "MONDO_7",))


def test_concepts_that_only_a_link_names(tmp_path):
    body = ":s skos:hasTopConcept :Top . :Other skos:topConceptOf :s . :Top skos:narrower :Leaf ."
    assert entities(turtle(tmp_path, "a", body)).keys() == {"Top", "Other", "Leaf"}


def test_obo_graphs_are_named_after_the_first(tmp_path):
    graphs = [{"id": f"http://e.org/{name}", "nodes": [{"id": f"{name}:1", "lbl": name}]} for name in "za"]
    (tmp_path / "g.json").write_text(json.dumps({"graphs": graphs}))
    assert read_ontology(tmp_path / "g.json").iri == "http://e.org/z"


def test_a_table_names_the_columns_that_it_does_not_read(tmp_path):
    (tmp_path / "t.csv").write_text("id,label,synonyms,weight\nT:1,a,t(9;22) form; other,12\n")
    ontology = read_ontology(tmp_path / "t.csv")
    assert [label.written for label in ontology.classes[0].labels] == ["a", "other", "t(9;22) form"]
    assert ontology.warnings == ("These columns were not read: weight",)


def test_only_brackets_that_nest_count_towards_the_limit(tmp_path):
    harmless = f':a a owl:Class ; rdfs:label "{"[" * 600}", """{"(" * 600} " """ . # {"[" * 600}'
    assert "a" in entities(turtle(tmp_path, "a", harmless))
    with pytest.raises(InputError, match="nested more than 500 deep"):
        read_ontology(
            turtle(tmp_path, "a", ":a a owl:Class ; :p " + "[ :p " * 100_000 + ":b" + " ]" * 100_000 + ".")
        )


def test_a_template_may_stand_below_a_title(tmp_path):
    template = CASES / "ontologies/table_robot_template/t.tsv"
    (tmp_path / "t.tsv").write_text("Our tools\n\n" + template.read_text())
    assert read_ontology(tmp_path / "t.tsv") == read_ontology(template)


def test_a_template_states_its_separator_and_its_types(tmp_path):
    (tmp_path / "t.tsv").write_text(
        "Id\tName\tKind\tAlso\nID\tLABEL\tTYPE\tA oboInOwl:hasExactSynonym SPLIT=,\n"
        "T:1\tsaw\tclass\tblade,cutter\nT:2\tcuts\towl:ObjectProperty\t\n"
    )
    (saw,) = read_ontology(tmp_path / "t.tsv").entities
    assert [label.written for label in saw.labels] == ["saw", "blade", "cutter"]


def test_a_class_below_skos_concept_stays_a_class_beside_its_data(tmp_path):
    body = classes("Flu < Disease") + ":Disease rdfs:subClassOf skos:Concept . :case a :Flu ."
    assert entities(turtle(tmp_path, "a", body)).keys() == {"Flu", "Disease"}


def test_a_table_that_gives_one_id_two_labels_is_refused(tmp_path):
    (file := tmp_path / "t.csv").write_text("id,label\nT:1,lemon\nT:1,lemon\nT:1,garden hose\n")
    with pytest.raises(InputError, match="line 4 calls T:1 'garden hose'"):
        read_ontology(file)
    assert len(read_ontology(file, is_kept=True).classes) == 1
    write_logic(file, "t.csv", read_ontology(file, is_kept=True), tmp_path / "logic.owl", Logic())
