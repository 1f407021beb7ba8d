import csv
import json

import pytest
from support import KITCHEN, SHOP, A, B, classes, mapping_file, turtle, valid_sssom

from ontolace import Decision, InputError, Verdict
from ontolace.core.iri import OBO
from ontolace.exchange.formats import read_mappings
from ontolace.ingest.reader import read_ontology

ME, OTHER = "0000-0001-0000-0009", "0000-0002-0000-0006"
PART = ":{} rdfs:subClassOf [ a owl:Restriction ; owl:onProperty <{}BFO_0000050> ; owl:someValuesFrom :{} ] ."


@pytest.fixture
def sides(tmp_path):
    shared = classes("Plant", "Leaf < Plant", "Vein", "Venule < Vein", "Tool", "Saw < Tool", "Axe < Tool")
    shared += PART.format("Vein", OBO, "Leaf") + ':Saw rdfs:label "saw" ; skos:definition "It cuts." .'
    release = "<http://example.org/a> owl:versionIRI <http://example.org/a/2027> ."
    return turtle(tmp_path, "a", shared + release), turtle(
        tmp_path, "b", shared + classes("Handsaw < Tool") + ':Venule rdfs:label "venules" .'
    )


@pytest.mark.parametrize("ending", [".sssom.tsv", ".sssom.json"])
def test_every_row_says_where_it_comes_from(cli, workspace, sides, tmp_path, ending):
    cli("settings", f"reviewer_id=https://orcid.org/{ME}", "licence=CC BY 4.0", f"creator_id={ME}, {OTHER}")
    cli("settings", "--alignment", "a-b", "mapping_set_id=https://example.org/set", "title=Ours")
    workspace.match(*sides, effort="fast")
    for reviewer in (None, f"Second <{OTHER}>"):
        workspace.review("a-b", [Decision(A + "Leaf", B + "Leaf", Verdict.ACCEPT)], reviewer=reviewer)
    workspace.review("a-b", [Decision(A + "Axe", B + "Axe", Verdict.REJECT)])
    workspace.export("a-b", file := tmp_path / f"out{ending}")
    parsed = valid_sssom(file)
    rows = {row["subject_id"]: parsed.metadata | row for row in parsed.df.fillna("").to_dict("records")}
    leaf, saw = rows["a:Leaf"], rows["a:Saw"]
    assert (leaf["reviewer_id"], leaf["author_id"], leaf["confidence"]) == (
        *[f"orcid:{ME}|orcid:{OTHER}"] * 2,
        "",
    )
    assert (saw["match_string"], saw["subject_match_field"], saw["confidence"] > 0.5) == (
        "saw",
        "rdfs:label",
        True,
    )
    assert (saw["mapping_set_id"], saw["mapping_set_title"]) == ("https://example.org/set", "Ours")
    assert (saw["license"], len(saw["creator_id"])) == ("https://creativecommons.org/licenses/by/4.0/", 2)
    assert (saw["subject_source_version"], saw["object_source_version"][:7]) == (
        "http://example.org/a/2027",
        "sha256:",
    )
    assert parsed.converter.expand(saw["object_source"]) == "http://example.org/b"
    assert rows["a:Venule"]["match_string"] == "venule|venules"
    assert all(row["mapping_date"] for row in rows.values())
    again = read_mappings(file)
    assert {m.claim for m in again.mappings} == {m.claim for m in workspace.mappings("a-b")}
    assert [d.reviewer_id[-19:] for d in again.decisions] == [ME, OTHER, ME]


def test_a_wrong_setting_is_named(cli):
    assert "last digit" in cli("settings", "reviewer_id=0000-0001-0000-0000").error
    assert "--alignment" in cli("settings", "mapping_set_id=https://example.org/set").error
    assert "CC-BY-4.0" in cli("settings", "license=free").error
    assert "ontolace settings license" in cli("match", KITCHEN, SHOP, "--set", "license=CC0").error
    assert cli("settings", "reviewer=x", "license=CC0", "license=", "--json").json == {"reviewer": "x"}


def test_a_real_set_becomes_json_with_all_its_rows(cli, benchmarks, tmp_path):
    cli("convert", benchmarks / "formats/biomappings-negative.sssom.tsv", "-o", "out.json")
    rows = json.loads((tmp_path / "out.json").read_text())["mappings"]
    assert (len(rows), rows[0]["predicate_modifier"], len(rows[0]["author_id"])) == (1825, "Not", 1)


def test_a_template_and_xrefs_say_each_relation(workspace, sides, tmp_path):
    workspace.import_mappings(*sides, mapping_file(tmp_path, "Saw = Saw", "Saw > Handsaw", "Axe = Axe"))
    workspace.export("a-b", template := tmp_path / "x.robot.tsv")
    assert [row.split("\t") for row in template.read_text().splitlines()[1:4]] == [
        ["ID", "TYPE", "", "AI skos:exactMatch", "AI skos:narrowMatch", ""],
        [A + "Axe", "owl:Class", "Axe", B + "Axe", "", "Axe"],
        [A + "Saw", "owl:Class", "saw", "", B + "Handsaw", "Handsaw"],
    ]
    workspace.export("a-b", sheet := tmp_path / "x.csv")
    assert "saw > Handsaw (b:Handsaw, imported)" in sheet.read_text().splitlines()[-1]
    workspace.export("a-b", stanzas := tmp_path / "x.obo")
    assert [(e.iri, e.xrefs) for e in read_ontology(stanzas).classes] == [
        (A + "Axe", ("b:Axe",)),
        (A + "Saw", ("b:Saw",)),
    ]
    assert "property_value: skos:narrowMatch b:Handsaw ! Handsaw\n" in stanzas.read_text()


def test_a_branch_and_the_unmapped_classes_serve_every_command(cli, workspace, sides, tmp_path):
    rows = [
        f"{A}Plant\t=\t{B}Plant\t",
        f"{A}Venule\t<\t{B}Vein\t",
        f"{A}Axe\t=\t{B}Axe\tNot",
        f"{A}Tool\tother\t{B}Tool\t",
    ]
    (file := tmp_path / "set.tsv").write_text(
        "subject_id\tpredicate_id\tobject_id\tpredicate_modifier\n" + "\n".join(rows)
    )

    def subjects(*arguments):
        return {row["subject"].removeprefix(A) for row in cli(*arguments, "--json").json}

    suggest = "suggest", *sides, file, "--effort", "fast"
    assert "did you mean 'Plant'" in cli(*suggest, "--under", "Plan").error
    assert subjects(*suggest) == {"Leaf", "Vein", "Venule", "Saw"}
    assert subjects(*suggest, "--under", "a:Plant", "--unmapped") == {"Leaf", "Vein"}
    assert workspace.queue("a-b")[0].reason.startswith("Suggested for the set")
    assert subjects("queue", "a-b", "--under", "leaf") == {"Leaf", "Vein", "Venule"}
    assert subjects("queue", "a-b", "--under", "leaf", "--unmapped") == {"Leaf", "Vein"}
    assert (
        cli("export", "a-b", "-o", "vein.rdf", "--under", A + "Vein", "--unmapped", "--json").json["mappings"]
        == 1
    )
    query = "query", "--named", "mappings-under", "--param", "alignment=a-b", "--json"
    assert {row["label"] for row in cli(*query, "--under", "a:Plant").json} == {
        "Plant",
        "Leaf",
        "Vein",
        "Venule",
    }
    assert [row["label"] for row in cli(*query, "--under", "a:Tool", "--unmapped").json] == ["Axe"]
    cli("queue", "a-b", "--under", "a:Saw", "-o", "sheet.csv")
    with (tmp_path / "sheet.csv").open(encoding="utf-8-sig") as sheet:
        first = next(csv.DictReader(sheet))
    assert (first["subject_definition"], first["object_definition"], first["object_parents"]) == (
        "It cuts.",
        "It cuts.",
        "Tool",
    )
    with pytest.raises(InputError, match="Neither ontology"):
        workspace.queue("a-b", under="nothing")


def test_a_set_teaches_by_its_words_and_not_by_how_often_it_says_no(workspace, tmp_path, register):
    labels = [f"{thing}{number}" for number in range(12) for thing in "xyz"]
    extra = {"x": "serum", "y": "item", "z": ""}
    one = "\n".join(f':{name} a owl:Class ; rdfs:label "{name}" .' for name in labels)
    other = "\n".join(f':{name} a owl:Class ; rdfs:label "{name} {extra[name[0]]}" .' for name in labels)
    judged = [
        f"{A}{name}\t=\t{B}{name}\t{'Not' * (name[0] == 'x')}\n"
        for name in labels[:30]
        if name[0] == "x" or name in ("y0", "y1", "y2")
    ]
    (file := tmp_path / "set.tsv").write_text(
        "subject_id\tpredicate_id\tobject_id\tpredicate_modifier\n" + "".join(judged)
    )
    sides, wanted = (
        (turtle(tmp_path, "a", one), turtle(tmp_path, "b", other)),
        {A + n for n in labels[9:] if n[0] != "x"},
    )

    register(by_name="plug_ins:by_first_word")
    found = workspace.suggest(*sides, file, method="by_name")
    assert {m.subject for m in found} >= wanted
    assert not any("#x" in m.subject for m in found)
    assert workspace.update("a-b", full=True).removed == ()
    workspace.review("a-b", [Decision(A + "z0", B + "z0", Verdict.ACCEPT)])
    assert workspace.learn("a-b").removed == ()
