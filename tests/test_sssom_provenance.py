"""Each row of an SSSOM file says who made it, and the columns that follow from other rows stay true."""

import csv

import pytest
from support import A, B, classes, turtle, valid_sssom

from ontolace import Decision, Verdict

ONE, TWO = "0000-0001-0000-0009", "0000-0002-0000-0006"
HEAD = f"#curie_map:\n#  a: {A}\n#  b: {B}\n#  orcid: https://orcid.org/\n#  rec: https://example.org/r/\n"


@pytest.fixture
def sides(tmp_path):
    return [turtle(tmp_path, name, classes("Oar", "Keel", "Mast", "Sail")) for name in "ab"]


def written(folder, *lines, head=""):
    (path := folder / "set.sssom.tsv").write_text(
        HEAD + head + "".join(f"{line}\n".replace(" ", "\t") for line in lines)
    )
    return path


def rows_in(path):
    lines = [line for line in path.read_text().splitlines() if line[0] != "#"]
    return list(csv.DictReader(lines, delimiter="\t"))


@pytest.mark.parametrize(("ids", "labels"), [([ONE], ["Bo"]), ([ONE, TWO], ["Bo", "Al"])])
def test_a_label_is_never_taken_for_the_name_of_an_id(workspace, sides, tmp_path, ids, labels):
    people = f"{'|'.join(f'orcid:{own}' for own in ids)} {'|'.join(labels)}"
    file = written(
        tmp_path,
        "subject_id predicate_id object_id reviewer_id reviewer_label",
        f"a:Oar skos:exactMatch b:Oar {people}",
    )
    workspace.import_mappings(*sides, file)
    assert [(d.reviewer, d.reviewer_id[-19:]) for d in workspace.decisions("a-b")] == [
        *((f"orcid:{own}", own) for own in ids),
        *((name, "") for name in labels),
    ]


def test_an_export_names_each_person_once_and_the_tool_only_in_its_own_rows(workspace, sides, tmp_path):
    workspace.match(*sides, method="string")
    for reviewer in (f"Al {ONE}", "Bo"):
        workspace.review("a-b", [Decision(A + "Oar", B + "Oar", Verdict.ACCEPT)], reviewer=reviewer)
    workspace.export("a-b", file := tmp_path / "out.sssom.tsv")
    parsed = valid_sssom(file)
    parsed.propagate()
    rows = parsed.df.fillna("").set_index("subject_id")
    assert rows.loc["a:Oar", ["reviewer_id", "reviewer_label", "mapping_tool"]].tolist() == [
        f"orcid:{ONE}",
        "Bo",
        "",
    ]
    assert rows.loc["a:Keel", "mapping_tool"] == "Ontolace"
    assert workspace.review("a-b", file).recorded == ()


@pytest.mark.parametrize(("tool", "manual"), [("Ontolace", ""), ("Other", "Other")])
def test_the_tool_in_a_head_does_not_come_to_hold_for_a_new_row(workspace, sides, tmp_path, tool, manual):
    file = written(
        tmp_path,
        "subject_id predicate_id object_id mapping_justification",
        "a:Keel skos:exactMatch b:Keel semapv:LexicalMatching",
        "a:Mast skos:exactMatch b:Mast semapv:ManualMappingCuration",
        head=f"#mapping_tool: {tool}\n#subject_match_field:\n#- rdfs:label\n#license: https://example.org/l\n",
    )
    workspace.import_mappings(*sides, file)
    workspace.review("a-b", [Decision(A + "Oar", B + "Oar", Verdict.ACCEPT)])
    workspace.export_into("a-b", file)
    assert file.read_text().startswith(HEAD + "#license: https://example.org/l\nsubject_id")
    assert [row["mapping_tool"] for row in rows_in(file)] == [tool, manual, ""]
    assert rows_in(file)[0]["subject_match_field"] == "rdfs:label"


def test_new_rows_get_a_record_id_and_cardinalities_follow_also_after_an_undo(workspace, sides, tmp_path):
    file = written(
        tmp_path,
        "record_id subject_id predicate_id object_id mapping_cardinality",
        "rec:1 a:Keel skos:exactMatch b:Keel 1:1",
        "rec:2 a:Mast skos:exactMatch b:Mast 1:1",
    )
    before = file.read_text()
    workspace.import_mappings(*sides, file)
    decisions = (
        Decision(A + "Keel", B + "Oar", Verdict.ACCEPT, "close"),
        Decision(A + "Sail", "", Verdict.NO_MATCH),
    )
    workspace.review("a-b", decisions)
    workspace.export_into("a-b", file)
    rows = rows_in(file)
    assert {row["object_id"]: row["mapping_cardinality"] for row in rows} == {
        "b:Keel": "1:n",
        "b:Oar": "1:n",
        "b:Mast": "1:1",
        "sssom:NoTermFound": "1:0",
    }
    assert len({row["record_id"] for row in rows if row["record_id"].startswith("rec:")}) == 4
    workspace.undo("a-b")
    workspace.export_into("a-b", file)
    assert file.read_text() == before
    workspace.review("a-b", decisions)
    workspace.export_into("a-b", file)
    file.write_text(file.read_text().replace("b:Oar", "b:Mast"))
    workspace.export_into("a-b", file, missing="write")
    assert len({row["record_id"] for row in rows_in(file)}) == len(rows_in(file)) == 5
