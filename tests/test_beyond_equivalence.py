import re

import pytest
from support import A, B, classes, turtle

from ontolace.matcher.words import words


def found(result):
    return {(m.subject.removeprefix(A), m.relation, m.object.removeprefix(B)) for m in result.mappings}


def test_a_class_without_an_equivalent_gets_its_nearest_broader_one(workspace, tmp_path):
    shared = "Food", "Fruit < Food", "Apple < Fruit", "Cheese < Food"
    source = turtle(tmp_path, "a", classes(*shared, "Mango < Fruit", "GoatCheese", "Invoice"))
    target = turtle(tmp_path, "b", classes(*shared, "Gouda < Cheese"))
    result = workspace.match(source, target, subsumption=True)
    assert {claim for claim in found(result) if claim[1] != "="} == {
        ("Mango", "<", "Fruit"),
        ("GoatCheese", "<", "Cheese"),
        ("Cheese", ">", "Gouda"),
    }
    assert not workspace.update("a-b", full=True).removed


def test_a_property_matches_neither_its_inverse_nor_a_class(workspace, cli, tmp_path):
    def link(name, domain, range_):
        return f":{name} a owl:ObjectProperty ; rdfs:domain :{domain} ; rdfs:range :{range_} .\n"

    common = classes("Book", "Person") + ":isbn a owl:DatatypeProperty ; rdfs:domain :Book .\n"
    source = (
        common
        + link("writes", "Person", "Book")
        + link("owner", "Book", "Person")
        + ":cites a owl:ObjectProperty ."
    )
    target = (
        common + link("writtenBy", "Book", "Person") + link("isWriting", "Person", "Book") + classes("Owner")
    )
    result = workspace.match(
        turtle(tmp_path, "a", source), turtle(tmp_path, "b", target + ":citedBy a owl:ObjectProperty .")
    )
    properties = {(m.subject_label, m.object_label) for m in result.mappings if m.kind != "class"}
    assert properties - {("owner", "written By")} == {("writes", "is Writing"), ("isbn", "isbn")}
    assert ("owner", "=", "Owner") not in found(result)
    assert workspace.explain("a-b", "writes")[0].weights["domain"] > 0
    assert re.search(r"domain +1.00 +\+2.00", cli("explain", "a-b", "writes").out)


def test_skos_broader_is_no_ground_for_repair(workspace, tmp_path):
    source = turtle(tmp_path, "a", ":Car a skos:Concept . :Wheel a skos:Concept ; skos:broader :Car .")
    target = turtle(tmp_path, "b", classes("Car", "Wheel") + ":Car owl:disjointWith :Wheel .")
    assert found(workspace.match(source, target)) == {("Car", "=", "Car"), ("Wheel", "=", "Wheel")}


def labelled(*labels):
    return "\n".join(f":c{n} a owl:Class ; rdfs:label {own} ." for n, own in enumerate(labels))


def test_labels_are_compared_within_a_language(workspace, tmp_path):
    source = turtle(tmp_path, "a", labelled('"gift"@en, "Geschenk"@de', '"dog"@en, "Hund"@de'))
    target = turtle(tmp_path, "b", labelled('"poison"@en, "Gift"@de', '"hound"@en, "Hund"@de'))
    assert found(workspace.match(source, target)) == {("c1", "=", "c1")}


@pytest.mark.parametrize(
    ("tag", "texts"), [("de", ["Hund", "Schule", "Wasser"]), ("zh", ["狗", "学校", "水"])]
)
def test_without_a_shared_language_a_multilingual_model_is_used(workspace, tmp_path, tag, texts):
    source = turtle(tmp_path, "a", labelled('"dog"@en', '"school"@en', '"water"@en'))
    result = workspace.match(source, turtle(tmp_path, "b", labelled(*(f'"{text}"@{tag}' for text in texts))))
    assert found(result) == {(f"c{n}", "=", f"c{n}") for n in range(3)}
    assert "multilingual" in result.warnings[0]


def test_scripts_without_spaces_or_with_vowel_signs_have_words():
    assert set(words("心脏瓣膜")) & set(words("心脏疾病")) == {"心脏"}
    assert words("कमी") != words("कम")
