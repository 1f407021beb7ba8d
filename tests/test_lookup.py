import csv
import subprocess
import sys

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import KITCHEN, SHOP, valid_sssom

from ontolace import InputError, Workspace
from ontolace.matcher.neural.pretrained import current_revision

TERMS = """
1|part|
2|bearing|is_a: M:1
3|ball bearing|is_a: M:2
4|carburettor|is_a: M:1|alt_id: M:104|xref: ISO:77
5|cylinder head gasket|is_a: M:1
6|left headlamp|is_a: M:1|synonym: "left headlight" EXACT []
7|right headlamp|is_a: M:1|synonym: "right headlight" EXACT []
8|exhaust gas recirculation|
9|ferrous alloy|
10|windscreen|is_a: M:1
11|obsolete dynamo|is_obsolete: true|replaced_by: M:12
12|alternator|is_a: M:1
13|obsolete starting handle|is_obsolete: true
14|bearing cage|relationship: BFO:0000050 M:2
15|type 2 connector|is_a: M:1
16|=HYPERLINK("x") pump|is_a: M:1
17|coolant temperature sensor|is_a: M:1
18|automobile tyre|is_a: M:1
19|seal|is_a: M:1
20|seal|
"""


def obo(path, terms=TERMS, name="motor"):
    stanzas = (
        f"[Term]\nid: M:{n}\nname: {label}\n" + "\n".join(more)
        for n, label, *more in (line.split("|") for line in terms.strip().splitlines())
    )
    path.write_text(f"format-version: 1.4\nontology: {name}\n\n" + "\n\n".join(stanzas) + "\n")
    return path


@pytest.fixture(scope="module")
def motor(tmp_path_factory):
    return obo(tmp_path_factory.mktemp("lookup") / "motor.obo")


@pytest.fixture(scope="module")
def offline(motor):
    """A workspace whose database is never started."""
    yield Workspace(motor.parent / "home")
    assert not (motor.parent / "home" / "neo4j").exists()


@pytest.mark.parametrize(
    ("text", "number", "relation"),
    [
        ("BALL_BEARINGS", 3, "same"),
        ("bearing, ball", 3, "same"),
        ("carburetor", 4, "same"),
        ("cylnder haed gasket", 5, "same"),
        ("cyl. head gasket", 5, "same"),
        ("coolant temp sensor", 17, "same"),
        ("L headlight", 6, "same"),
        ("EGR", 8, "same"),
        ("wind screen", 10, "same"),
        ("Type II connector", 15, "same"),
        ("alternator (refurbished)", 12, "broader"),
        ("ball bearing, 5 mm", 3, "broader"),
        ("ball bearing [g]", 3, "same"),
        ("tapered roller bearing", 2, "broader"),
        ("car tyre", 18, "same"),
        ("dynamo", 12, "same"),
        ("m:11", 12, "same"),
        ("M_3", 3, "same"),
        ("http://purl.obolibrary.org/obo/M_104", 4, "same"),
        ("ISO:77", 4, "related"),
    ],
)
def test_a_string_as_people_type_it(offline, motor, text, number, relation):
    (found,) = offline.lookup(text, motor)
    assert (found.matches[0].curie, found.matches[0].relation) == (f"M:{number}", relation)
    assert found.best or relation != "same"


@pytest.mark.parametrize(
    "text",
    [
        "N/A",
        "",
        " - ",
        "unknown",
        "see notes",
        "non-ferrous alloy",
        "alternator (missing)",
        "ball bearing: no",
        "alternator belt",
        "type 3 connector",
        "M:13",
        "M:999",
        "headlamp",
        "starting handle",
    ],
)
def test_a_string_with_no_answer_scores_below_a_half(offline, motor, text):
    assert offline.lookup(text, motor)[0].best is None


def test_two_classes_with_one_name_are_no_answer_until_a_branch_is_named(offline, motor):
    assert [(m.score, m.note) for m in offline.lookup("seal", motor, top=2)[0].matches] == [
        (0.45, "Another class fits as well")
    ] * 2
    assert offline.lookup("seal", motor, under="part")[0].best.score == 1
    cage, other = offline.lookup(["cage", "alternator"], motor, under="M:2")
    assert (cage.matches[0].curie, other.best) == ("M:14", None)
    with pytest.raises(InputError, match="M:19, M:20"):
        offline.lookup("x", motor, under="seal")


@given(st.lists(st.text("abegilnr .(/:_-2İ\u0301\0\ud7ff", max_size=14), max_size=4))
def test_strings_are_independent_and_their_matches_are_in_order(offline, motor, texts):
    together = offline.lookup([*texts, "bearing"], motor, effort="fast")
    assert [own.text for own in together] == [*texts, "bearing"]
    assert list(together[:1]) == list(offline.lookup([*texts, "bearing"][:1], motor, effort="fast"))
    for scores in ([match.score for match in own.matches] for own in together):
        assert scores == sorted(scores, reverse=True)
        assert all(0 <= score <= 1 for score in scores)


def test_an_earlier_ontology_wins_unless_a_later_one_is_clearly_better(offline):
    found = offline.lookup(["eggplant", "limes"], [KITCHEN, SHOP])
    assert [(own.best.ontology, own.best.matched) for own in found] == [
        ("kitchen", "Eggplant"),
        ("shop", "limes"),
    ]


def test_a_label_is_found_with_or_without_its_code_but_not_without_its_remark(offline, tmp_path):
    rows = "01.1 Gout (ruled out)", "01.2 Fever (finding)", "01.3 Cough (finding)", "02.1 Rash (finding)"
    terms = obo(tmp_path / "coded.obo", "\n".join(f"{n}|{label}|" for n, label in enumerate(rows)), "coded")
    whole, bare, gout = offline.lookup([rows[1], "fever (finding)", "gout"], terms)
    assert [(own.best.curie, own.best.relation) for own in (whole, bare)] == [("M:1", "same")] * 2
    assert gout.best is None


def test_rules_are_those_of_a_match(offline, motor, tmp_path):
    (rules := tmp_path / "rules.csv").write_text(
        "rule,text,same_as\nabbreviation,CHG,cylinder head "
        "gasket\nfiller,genuine,\nsynonym,windshield,windscreen\n"
    )
    found = offline.lookup(["genuine CHG", "windshield"], motor, rules=rules, effort="fast")
    assert [(own.best.curie, own.best.score) for own in found] == [("M:5", 1), ("M:10", 1)]


def test_a_series_comes_back_as_a_frame_with_its_index(offline, motor):
    series = pd.Series(["bearing", None, float("nan"), 7, "bearing"], index=list("vwxyz"))
    frame = offline.lookup(series, motor).to_frame()
    assert frame["curie"].dropna().to_dict() == {"v": "M:2", "z": "M:2"}
    assert list(frame.index) == list("vwxyz")
    assert len(offline.lookup(series, motor, top=2).to_frame(candidates=True).loc["v"]) == 2
    with pytest.raises(InputError, match="one column"):
        offline.lookup(series.to_frame(), motor)


def test_mappings_and_queries_are_frames_too(workspace):
    workspace.import_mappings(KITCHEN, SHOP, KITCHEN.with_name("kitchen-shop.sssom.tsv"))
    assert list(workspace.mappings("kitchen-shop").to_frame()["status"]) == ["imported"] * 5
    assert workspace.query("UNWIND [1, 2] AS n RETURN n").to_frame()["n"].sum() == 3
    assert workspace.lookup("lemon", "shop@1", effort="fast")[0].best.ontology == "shop"


def read(path, **options):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file, **options))


def test_a_table_keeps_every_row_in_its_place_and_holds_no_formula(offline, motor, tmp_path):
    lines = [
        "Stock list;;",
        "No;Part name;Note",
        "007;bearing;-80",
        ";;",
        "8;pump;=1+1",
        '9;"seal; worn"',
        "007;bearing;é;more",
    ]
    (table := tmp_path / "in.csv").write_bytes("\r\n".join(lines).encode("cp1252"))
    offline.lookup_table(table, motor, column="part_name", output=(out := tmp_path / "out.csv"))
    rows = read(out, delimiter=";")
    assert [row[:5] for row in rows[:4]] == [
        ["Stock list", "", ""],
        ["No", "Part name", "Note", "", "match_id"],
        ["007", "bearing", "-80", "", "M:2"],
        [""] * 5,
    ]
    assert [row[1] for row in rows[4:]] == ["pump", "seal; worn", "bearing"]
    assert not any(cell.startswith("=") for row in rows for cell in row)
    with pytest.raises(InputError, match="it has No, Part name, Note"):
        offline.lookup_table(table, motor, column="parts")
    with pytest.raises(InputError, match="one of the inputs"):
        offline.lookup_table(table, motor, column="Note", output=table)


def test_one_column_is_enough_and_may_hold_commas(offline, motor, tmp_path):
    (table := tmp_path / "in.csv").write_text('part\nbearing, ball\n\n"alternator, worn"\n')
    assert [own.text for own in offline.lookup_table(table, motor)] == [
        "bearing, ball",
        "",
        "alternator, worn",
    ]
    offline.lookup_table(table, motor, output=(out := tmp_path / "out.sssom.tsv"))
    rows = valid_sssom(out).df
    assert rows[["subject_label", "subject_type", "predicate_id"]].values.tolist() == [
        ["alternator, worn", "rdfs literal", "skos:broadMatch"],
        ["bearing, ball", "rdfs literal", "skos:exactMatch"],
    ]


def test_a_workbook_keeps_its_own_formulas_and_gains_none(offline, motor, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    sheet = book.create_sheet("Stock")
    for row in (["part", "count"], ['=HYPERLINK("x") pump', "=1+1"], [], ["alternator", 3]):
        sheet.append(row)
    sheet["A2"].data_type = "s"
    book.save(table := tmp_path / "in.xlsx")
    offline.lookup_table(table, motor, column="part", output=(out := tmp_path / "out.xlsx"))
    sheet = openpyxl.load_workbook(out)["Stock"]
    assert [cell.coordinate for row in sheet for cell in row if cell.data_type == "f"] == ["B2"]
    assert [[cell.value for cell in row[1:4]] for row in sheet][1:] == [
        ["=1+1", "M:16", '=HYPERLINK("x") pump'],
        [None] * 3,
        [3, "M:12", "alternator"],
    ]
    table.write_bytes(table.read_bytes()[:-40])
    with pytest.raises(InputError, match="damaged"):
        offline.lookup_table(table, motor)


def test_corrections_come_back_in_the_table_and_outlive_a_release_and_a_backup(
    workspace, cli, motor, tmp_path
):
    (tmp_path / "in.tsv").write_text("part\nalt\nseal\nbearing\nwiper\n")
    options = "--column", "part", "--effort", "fast", "--json"
    cli("lookup", "--file", "in.tsv", "--in", motor, *options, "-o", "out.tsv")
    rows = read(tmp_path / "out.tsv", delimiter="\t")
    rows[1][-1], rows[2][1], rows[3][-1] = "Alternator", "M:20" if rows[2][1] == "M:19" else "M:19", "none"
    (tmp_path / "back.tsv").write_text("\n".join(map("\t".join, rows)))
    assert (
        "Remembered 3" in cli("lookup", "--file", "back.tsv", "--in", motor, *options, "-o", "again.tsv").err
    )
    assert read(tmp_path / "again.tsv", delimiter="\t")[0] == rows[0]
    later = obo(
        tmp_path / "later.obo",
        TERMS.replace("12|alternator|is_a: M:1", "12|old|is_obsolete: true|replaced_by: M:10"),
    )
    found = cli("lookup", "ALT", "alt", "Seal", "bearing", "--in", later, *options[2:]).json
    assert [[m["curie"] for m in own["matches"] if m["score"] > 0.9] for own in found] == [
        [],
        ["M:10"],
        [rows[2][1]],
        [],
    ]
    assert "Nothing was remembered" in cli("lookup", "--correct", "wiper=M:404", "--in", motor).error
    assert (
        cli("lookup", "--correct", "bearing=", "--in", motor, *options[2:]).json[0]["matches"][0]["curie"]
        == "M:2"
    )
    workspace.db_backup(tmp_path / "backup.zip")
    assert b"corrections/" in (tmp_path / "backup.zip").read_bytes()


def test_an_equal_label_in_a_kept_index_needs_no_torch_and_a_damaged_one_is_built_again(
    offline, motor, monkeypatch
):
    expected = offline.lookup("car tyre", motor)
    monkeypatch.setenv("ONTOLACE_HOME", str(home := motor.parent / "home"))
    command = [sys.executable, "-X", "importtime", "-m", "ontolace", "lookup", "Alternators", "--in", motor]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert ("M:12" in done.stdout, " torch\n" in done.stderr, "Indexing" in done.stderr) == (
        True,
        False,
        False,
    )
    for file in (home / "indexes").glob("*.np?"):
        file.write_bytes(file.read_bytes()[:200])
    assert Workspace(home).lookup("car tyre", motor) == expected


def test_damaged_anatomy_labels_are_found(offline, benchmarks):
    rows = read(benchmarks / "lookup/damaged.tsv", delimiter="\t")[1:]
    found = offline.lookup([text for text, _ in rows], benchmarks / "releases/ma.obo", effort="fast")
    asked = [(own, answer) for own, (_, answer) in zip(found, rows, strict=True)]
    assert all(own.matches[0].curie == answer for own, answer in asked if answer)
    # A replaced letter may make another word, so words alone leave a few strings without an answer.
    assert sum(bool(answer) and not own.best for own, answer in asked) <= 8
    assert sum(bool(own.best) and own.best.curie != answer for own, answer in asked) <= 2


def test_a_lookup_stops_if_its_model_cannot_be_loaded(offline, tmp_path, monkeypatch):
    monkeypatch.setattr("ontolace.lookup.index_files.folder_of", lambda _: None)
    monkeypatch.setattr(
        "ontolace.matcher.neural.models.current_revision", lambda _: current_revision("no/such/model")
    )
    with pytest.raises(InputError, match="--effort fast"):
        offline.lookup("seal", obo(tmp_path / "other.obo", name="other"))


def test_a_path_tells_equal_names_apart(offline, tmp_path):
    labels = [f"{top} > {own}" for top in ("Cameras", "Bicycles") for own in ("Accessories", "Bags")]
    labels.append("Cameras > Digital single lens reflex")
    (shop := tmp_path / "shop.csv").write_text(
        "id,label\n" + "".join(f"S:{n},{own}\n" for n, own in enumerate(labels))
    )
    found = offline.lookup(["bicycle accessories", "Cameras > Bags", "DSLR"], shop, effort="fast")
    assert [own.best.curie for own in found] == ["S:2", "S:1", "S:4"]
