"""An id names its own class or none, in `lookup`, `translate` and `lint`."""

import pytest
from support import turtle

from ontolace import Workspace
from ontolace.core.ids import Ids
from ontolace.core.iri import OBO

TOOLS = """format-version: 1.2
ontology: tl

[Term]
id: TL:1
name: clamp
xref: PMID:7

[Term]
id: TL:2
name: vice

[Term]
id: TL:3
name: obsolete holding tool
is_obsolete: true
replaced_by: TL:1
replaced_by: TL:2
"""


def table(folder, name, *rows):
    (path := folder / f"{name}.csv").write_text("\n".join(["id,label", *rows, ""]))
    return path


def mapping_set(folder, *rows):
    prefixes = {cell.partition(":")[0] for row in rows for cell in (row[0], row[2])}
    head = "#curie_map:\n" + "".join(f"#  {prefix}: {OBO}{prefix}_\n" for prefix in prefixes)
    head += "subject_id\tsubject_label\tobject_id\tobject_label\tpredicate_id\n"
    (path := folder / "set.sssom.tsv").write_text(
        head + "".join("\t".join([*row, "skos:exactMatch\n"]) for row in rows)
    )
    return path


def answers(folder, ontology, *texts):
    found = Workspace(folder / "home").lookup(texts, ontology, effort="fast")
    return [own.best and own.best.label for own in found]


def test_letter_case_counts_where_it_tells_two_ids_apart(tmp_path):
    codes = table(tmp_path, "codes", "RC:7b2a,ladder", "RC:7b2A,boiler", "RC:7b3c,roof", "XY:7b3c,cellar")
    texts = "RC:7b2a", "RC:7b2A", "rc:7b2A", "7b2a", "RC:7B3C", "7b3c"
    assert answers(tmp_path, codes, *texts) == ["ladder", "boiler", "boiler", "ladder", None, None]
    assert answers(tmp_path, table(tmp_path, "plain", "RC:7b3c,roof"), "rc:7B3C") == ["roof"]


def test_digits_are_an_id_only_where_a_table_writes_them_so(tmp_path):
    assert answers(tmp_path, table(tmp_path, "bare", "0110,seed"), "0110", "110") == ["seed", None]
    assert answers(tmp_path, table(tmp_path, "coded", "T:0110,seed"), "0110") == [None]


def test_a_split_term_and_a_citation_have_no_answer(tmp_path):
    (tools := tmp_path / "tools.obo").write_text(TOOLS)
    assert answers(tmp_path, tools, "TL:3", "PMID:7") == [None, None]
    (split,) = Workspace(tmp_path / "home").lookup("TL:3", tools, effort="fast")
    assert [(m.label, m.relation) for m in split.matches] == [("clamp", "narrower"), ("vice", "narrower")]
    assert split.matches[0].note == "TL:3 was split into TL:1 (clamp) and TL:2 (vice)"


@pytest.mark.parametrize(("label", "is_fixed"), [("holding tools", True), ("ladder", False)])
def test_lint_follows_a_replacement_only_from_the_class_that_the_row_meant(tmp_path, label, is_fixed):
    (tools := tmp_path / "tools.obo").write_text(TOOLS.removesuffix("replaced_by: TL:2\n"))
    file, shop = mapping_set(tmp_path, ("TL:3", label, "S:1", "")), table(tmp_path, "shop", "S:1,holder")
    (problem,) = Workspace(tmp_path / "home").lint(tools, shop, file).problems
    assert (problem.kind, problem.fixable) == ("obsolete_id", is_fixed)


def test_a_mapping_to_a_split_term_waits_for_a_choice(workspace, tmp_path):
    (tools := tmp_path / "tools.obo").write_text(TOOLS.partition("obsolete h")[0] + "holding tool\n")
    shop = table(tmp_path, "shop", "S:1,holder")
    workspace.import_mappings(tools, shop, mapping_set(tmp_path, ("TL:3", "", "S:1", "")), name="x")
    tools.write_text(TOOLS)
    assert (workspace.update("x", source=tools).waiting, workspace.mappings("x")) == (2, ())
    assert [item.subject_label for item in workspace.queue("x")] == ["clamp", "vice"]


def test_the_codes_of_a_column_are_of_one_ontology_and_never_the_goal_s(workspace, tmp_path):
    trades = table(tmp_path, "trades", "TR:04,fish farming", "TR:07,brewing", "TR:12,weaving")
    sectors = table(tmp_path, "sectors", "S:4,beverages", "S:7,textiles", "S:8,fisheries", "S:9,dairy")
    rows = ("TR:04", "", "S:8", ""), ("TR:07", "", "S:4", ""), ("TR:12", "", "S:7", "")
    workspace.import_mappings(trades, sectors, mapping_set(tmp_path, *rows))

    def translated(*codes, **options):
        found = workspace.translate(codes, "sectors", **options)
        assert all(own.curie or "--from" in own.reason for own in found)
        return [own.curie for own in found]

    assert translated("12", "4", "7", "9", "S:9") == ["S:7", "S:8", "S:4", None, "S:9"]
    assert translated("4", "7") == translated("4", "9") == [None, None]
    assert translated("4", "7", source="trades") == ["S:8", "S:4"]
    assert translated("9", source="sectors") == ["S:9"]


@pytest.mark.parametrize(
    ("old", "now", "is_fixed"),
    [
        ("lemons", "garden hoses", False),
        ("type 1 fuse", "type 2 fuse", False),
        ("lemons", "dried lemons", False),
        ("Lemon", "lemons", True),
        ("colours", "color", True),
    ],
)
def test_lint_puts_in_only_a_label_that_says_the_same(tmp_path, old, now, is_fixed):
    sides = table(tmp_path, "kitchen", "K:1,lemon"), table(tmp_path, "shop", f"SHOP:1,{now}")
    before = (file := mapping_set(tmp_path, ("K:1", "lemon", "SHOP:1", old))).read_text()
    result = Workspace(tmp_path / "home").lint(*sides, file, fix=True)
    assert ([p.kind for p in result.problems], now in file.read_text()) == (
        ["changed_label"] * (not is_fixed),
        is_fixed,
    )
    assert (result.copy.read_text() if is_fixed else file.read_text()) == before


@pytest.mark.parametrize(
    "text",
    [
        *("TL:1", "tl_1", "obo:TL_1", "TL:TL:1", f"<{OBO}TL_1>", "https://purl.obolibrary.org/obo/TL_1"),
        *("https://identifiers.org/TL:1", "http://identifiers.org/TL/1", "https://bioregistry.io/tl:1"),
        *("clamp [TL:1]", "clamp (TL:1)", "TL:1 ! clamp", "TL:1 - clamp", "TL:1 clamp"),
    ],
)
def test_every_command_finds_an_id_however_it_is_spelt(text, workspace, tmp_path):
    tools, shop = table(tmp_path, "tools", "TL:1,clamp", "TL:2,vice"), table(tmp_path, "shop", "S:5,clamps")
    workspace.import_mappings(tools, shop, mapping_set(tmp_path, ("TL:1", "", "S:5", "")))
    assert workspace.lookup(text, tools, effort="fast")[0].best.score == 1
    assert workspace.translate([text], "shop")[0].iri == OBO + "S_5"
    assert workspace.review_session("tools-shop").hierarchies[0].search(text)[0].label == "clamp"


def test_a_dot_may_be_missing_but_not_elsewhere():
    ids = Ids((f"urn:x:{n}", "", code) for n, code in enumerate(("01.41", "14.1", "K21.9", "E119")))
    found = {text: ids.find_code(text) for text in ("1.41", "K219", "K2.19", "E11.9", "141")}
    assert found == {"1.41": [0], "K219": [2], "K2.19": [], "E11.9": [3], "141": [1]}


def test_notations_idspaces_and_codes_without_their_dots(tmp_path):
    body = ':p1 a skos:Concept ; skos:prefLabel "Baking" ; skos:notation "10.71" .'
    body += (
        f':p2 a skos:Concept ; skos:prefLabel "Reflux" ; skos:notation "K21.9" ; skos:exactMatch <{OBO}X_9> .'
    )
    found = answers(tmp_path, turtle(tmp_path, "t", body), "10.71", "K219", "X:9", "1071", "Reflux [10.71]")
    assert found[:4] == ["Baking", "Reflux", "Reflux", None] and found[4] != "Baking"
    (file := tmp_path / "t.obo").write_text(
        "idspace: T_a http://example.org/a_\n\n[Term]\nid: T_a:01\nname: saw\n"
    )
    assert answers(tmp_path, file, "T_a:01") == ["saw"]


def test_replacements_that_were_merged_or_lie_elsewhere(workspace, tmp_path):
    stanzas = ["TL:2\nname: rasp\nalt_id: TL:20"]
    stanzas += [
        f"TL:{n}\nname: old\nis_obsolete: true\nreplaced_by: {new}" for n, new in ((3, "TL:20"), (4, "K:7"))
    ]
    (tools := tmp_path / "tools.obo").write_text("".join(f"[Term]\nid: {stanza}\n\n" for stanza in stanzas))
    shop, file = (
        table(tmp_path, "shop", "S:5,rasps"),
        mapping_set(tmp_path, ("TL:2", "", "S:5", ""), ("TL:4", "", "S:5", "")),
    )
    workspace.import_mappings(tools, shop, file)
    assert workspace.translate(["TL:3"], "shop")[0].iri == OBO + "S_5"
    assert (
        "replaced by K:7, which is in another ontology"
        in workspace.lint(tools, shop, file).problems[0].message
    )
    file.write_text(file.read_text().replace(f"{OBO}S_", "'https://identifiers.org/S:'"))
    assert "another spelling of S:5 (rasps)" in workspace.lint(tools, shop, file).problems[0].message
