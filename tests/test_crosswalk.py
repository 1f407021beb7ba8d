import csv

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import ROOT, valid_sssom

from ontolace import Decision, InputError, Mapping, Origin, Outcome, Relation, Verdict
from ontolace.core.crosswalk import Links, Shape
from ontolace.core.mapping import Candidate, mapped
from ontolace.core.review_state import ReviewState
from ontolace.review.links import with_relations, without_relations

TRADES, ACTIVITIES = (ROOT / "examples" / name for name in ("trades.csv", "activities.csv"))
S, T, NAME = (
    "https://ontolace.invalid/trades#",
    "https://ontolace.invalid/activities#",
    "trades-to-activities",
)


def links(workspace, name=NAME):
    return {
        (m.subject.partition("#")[2], m.object.partition("#")[2]): m.relation
        for m in workspace.mappings(name)
    }


def table(folder, name, *rows):
    (folder / name).write_text("\n".join(["Code;Title", *rows]), encoding="utf-8")
    return folder / name


def test_every_code_is_placed_and_merges_and_splits_are_shown(cli, tmp_path):
    result = cli("crosswalk", TRADES, ACTIVITIES, "--top", "3", "-o", "out.xlsx", "--json").json
    rows = {row["code"]: row["targets"] for row in result["rows"]}
    assert len(rows) == 12 and {len(targets) for targets in rows.values()} == {3}
    found = {
        code: [(t["code"], t["relation"]) for t in targets if t["proposed"]] for code, targets in rows.items()
    }
    assert found["1010"] == found["1020"] == [("011", "<")]
    assert sorted(found["4020"]) == [("042", ">"), ("043", ">")]
    assert found["9010"] == [] and found["3020"] != [("032", "=")]
    crosswalk, unreached = openpyxl.load_workbook(tmp_path / "out.xlsx")
    cells = list(crosswalk.values)
    assert cells[1][:6] == ("1010", "Rice farms", "011", "Growing of cereals", "broader", "merge")
    assert (cells[-1][0], cells[-1][2], cells[-1][7]) == ("9010", None, "no target")
    assert list(unreached.values)[1:] == [("024", "Manufacture of sugar")]
    assert cli("export", NAME, "-o", "out.sssom.tsv").status == 0
    assert "skos:broadMatch" in set(valid_sssom(tmp_path / "out.sssom.tsv").df["predicate_id"])
    assert cli("evaluate", NAME, "out.xlsx", "--json").json["f1"] == 1


def test_a_level_and_the_order_of_the_source(workspace, tmp_path):
    source = table(tmp_path, "mine.csv", "9;=Drinks", "92;Breweries", "91;Cideries", "1;Farms", "11;Orchards")
    result = workspace.crosswalk(source, ACTIVITIES, level=1, output=tmp_path / "out.csv")
    assert [(row.code, row.targets[0].code) for row in result.rows] == [
        ("9", "02"),
        ("92", "02"),
        ("91", "02"),
        ("1", "01"),
        ("11", "01"),
    ]
    written = list(csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()))
    assert [(row["source_title"], row["status"]) for row in written[:2]] == [
        ("'=Drinks", "group"),
        ("Breweries", "proposed"),
    ]
    assert "03,Retail trade" in (tmp_path / "out.unreached.csv").read_text("utf-8-sig")
    with pytest.raises(InputError, match=r"no level 3.*2 \(such as 011\)"):
        workspace.crosswalk(source, ACTIVITIES, level=3)


def test_an_equal_code_counts_between_editions_and_not_between_strangers(workspace, tmp_path):
    kept = [
        "Violins",
        "Cellos",
        "Flutes",
        "Oboes",
        "Trumpets",
        "Tubas",
        "Drums",
        "Harps",
        "Pianos",
        "Guitars",
    ]
    rows = [f"{710 + 13 * n};{title}" for n, title in enumerate(kept)]
    old = table(tmp_path, "old.csv", *rows, "905;Organs")
    new = table(tmp_path, "new.csv", *rows, "905;Church keyboards", "977;Accordions")
    shuffled = [f"{710 + 13 * n};{title}" for n, title in enumerate(kept[3:] + kept[:3])]
    other = table(tmp_path, "other.csv", *shuffled, "905;Church keyboards", "977;Accordions")
    workspace.crosswalk(old, new), workspace.crosswalk(old, other)
    between = {
        name: workspace.explain(f"old-to-{name}", "Organs", "Church keyboards")[0].mapping
        for name in ("new", "other")
    }
    assert between["new"].evidence["code"] > 0.5 and between["other"].evidence["code"] == 0
    assert between["new"].score > between["other"].score + 0.2
    assert links(workspace, "old-to-other")["710", "801"] is Relation.EQUIVALENT

    # Review makes a merge of an equivalence.
    session = workspace.review_session("old-to-new")
    session.place("https://ontolace.invalid/old#905", ["https://ontolace.invalid/new#814"], reviewer="a")
    assert links(workspace, "old-to-new")["814", "814"] is Relation.NARROWER


def test_unrelated_classifications_get_no_links(workspace, tmp_path):
    source = table(
        tmp_path, "ills.csv", "J45;Asthma", "G43;Migraine", "K35;Acute appendicitis", "L40;Psoriasis"
    )
    assert not any(row.is_placed for row in workspace.crosswalk(source, ACTIVITIES).rows)


def test_a_concordance_is_read_by_its_codes_wherever_they_stand(cli, workspace, tmp_path):
    book = openpyxl.Workbook()
    rows = [
        ["Concordance"],
        ["Activity", "Part", "Trade 2020", "Title"],
        [11, "*", 1010, "Rice"],
        [11, "*", 1020, "Wheat"],
    ]
    for row in (*rows, [24, None, 9010, "Astrologers"], [], ["* a part of the class"]):
        book.active.append(row)
    book.save(tmp_path / "known.xlsx")
    result = workspace.crosswalk(TRADES, ACTIVITIES, known=tmp_path / "known.xlsx")
    given = {
        row.code: (row.targets[0].code, row.targets[0].relation)
        for row in result.rows
        if row.status == "given"
    }
    assert given == {"1010": ("011", "<"), "1020": ("011", "<"), "9010": ("024", "close")}
    (tmp_path / "all.tsv").write_text("source\ttarget\n1010\t011\n2010\t021\n2030\t024\n4020\t042\n\t043\n")
    scores = cli("evaluate", NAME, "all.tsv", "--json").json
    assert (scores["correct"], scores["expected"]) == (3, 4)
    assert (round(scores["hits_at_1"], 2), scores["hits_at_5"]) == (0.67, 1)
    assert "--ontology" in cli("convert", "all.tsv", "-o", "all.sssom.tsv").error


def test_answers_hold_through_learning_a_release_and_a_second_reviewer(cli, workspace, tmp_path):
    workspace.crosswalk(TRADES, ACTIVITIES)
    session = workspace.review_session(NAME)
    assert (
        len({question.candidate.mapping.subject for question in session.queue()})
        == len(session.queue())
        == 12
    )
    assert session.queue()[0].candidate.mapping.subject == S + "9010"
    session.place(S + "9010", [], reviewer="a")
    session.place(S + "1010", [T + "012"], reviewer="a")
    session.place(S + "2030", [], reviewer="a")
    session.decide([Decision(S + "4020", T + "043", Verdict.REJECT)], reviewer="a")
    assert len(session.queue()) == 9

    def check():
        found = links(workspace)
        assert found["1010", "012"] is found["1030", "012"] is Relation.NARROWER
        assert not {("1010", "011"), ("4020", "043")} & found.keys()
        assert not {"9010", "2030"} & {source for source, _ in found}

    workspace.learn(NAME)
    check()
    (tmp_path / "2030.csv").write_text(
        ACTIVITIES.read_text("utf-8") + '"025","Manufacture of ale"\n', "utf-8"
    )
    workspace.update(NAME, target=tmp_path / "2030.csv")
    check()
    session = workspace.review_session(NAME)
    session.place(S + "2030", [T + "023"], reviewer="b")
    assert session.queue()[0].reason == "Reviewers disagree"
    session.place(S + "2030", [T + "023"], reviewer="b", comment="Beer", settle=True)
    assert ("2030", "023") in links(workspace)
    assert "is a crosswalk" in cli("match", TRADES, "activities", "--name", NAME).error


def test_a_machine_s_verdicts_and_translate_work_on_a_crosswalk(cli, workspace, tmp_path):
    workspace.crosswalk(TRADES, ACTIVITIES)
    before = links(workspace)
    said = [Decision(S + "1010", T + "011", Verdict.REJECT), Decision(S + "9010", T + "024", Verdict.ACCEPT)]
    workspace.review(NAME, said, machine="m")
    assert links(workspace).keys() ^ before.keys() == {("1010", "011"), ("9010", "024")}
    assert cli("judge", NAME, "--undo").status == 0
    assert links(workspace) == before
    (tmp_path / "firms.csv").write_text("firm,trade\nx,1020\n")
    (row,) = cli("translate", "firms.csv", "--column", "trade", "--to", "activities", "--json").json
    assert (row["iri"], row["relation"]) == (T + "011", "<")


@given(st.dictionaries(st.tuples(st.sampled_from("abcd"), st.sampled_from("wxyz")), st.floats(0, 1)))
def test_no_merge_or_split_is_an_equivalence(scores):
    pairs = [
        Candidate(
            Mapping(*pair, score=score, origin=Origin.EXACT),
            Outcome.MAPPED if score > 0.4 else Outcome.BELOW_THRESHOLD,
        )
        for pair, score in scores.items()
    ]
    found = mapped(with_relations(without_relations(pairs), (), ReviewState()))
    shapes = Links(mapping.pair for mapping in found)
    assert {m.pair for m in found} == {m.pair for m in mapped(pairs)}
    assert all(shapes.shape(m.pair) is Shape.ONE_TO_ONE for m in found if m.relation is Relation.EQUIVALENT)


def test_the_publishers_files_of_naics_and_isic(benchmarks, workspace):
    folder = benchmarks / "crosswalks" / "naics-isic"
    result = workspace.crosswalk(folder / "source.xlsx", folder / "target.txt", steps=0)
    scores = workspace.evaluate(result.alignment, folder / "reference.tsv")
    assert scores.hits_at_1 > 0.7 and scores.hits_at_5 > 0.92


def test_two_editions_with_one_file_name_stay_apart(workspace, tmp_path):
    kept = "0101;Murder", "0102;Robbery", "0103;Burglary", "0104;Perjury", "0105;Bribery", "0106;Smuggling"
    changed = {
        "2015": ("0201;Shoplifting", "0202;Stalking and harassment"),
        "2025": ("0201;Arson", "0202;Stalking", "0203;Harassment", "0204;Shoplifting"),
    }
    for year in changed:
        (tmp_path / year).mkdir()
    name = workspace.crosswalk(
        *(table(tmp_path / year, "crime.csv", *kept, *changed[year]) for year in changed)
    ).alignment
    assert name == "crime-2015-to-crime-2025" and not workspace.update(name).new_run
    assert workspace.translate(["0201"], "crime-2025", source="crime-2015")[0].label == "Shoplifting"
    halves = [item for item in workspace.queue(name) if item.subject_label == "Stalking and harassment"]
    assert sorted(item.object_label for item in halves) == ["Harassment", "Stalking"]
    workspace.review(
        name, [Decision(halves[0].subject, halves[0].object, Verdict.ACCEPT, halves[0].relation)]
    )
    assert workspace.learn(name).removed == ()


def test_a_look_alike_is_no_likely_target(workspace, tmp_path):
    same = "Pneumonia", "Gout", "Asthma", "Psoriasis", "Glaucoma"
    sides = {
        "ours": (*same, "Hypothyroidism", "Migraine without aura"),
        "theirs": (*same, "Hyperthyroidism", "Migraine with aura", "Migraine"),
    }
    files = (
        table(tmp_path, name, *(f"{name[0]}{n};{title}" for n, title in enumerate(sides[name])))
        for name in sides
    )
    found = {
        (m.subject_label, m.object_label): m.score
        for m in workspace.mappings(workspace.crosswalk(*files).alignment)
    }
    assert found.pop(("Migraine without aura", "Migraine")) > found.get(
        ("Migraine without aura", "Migraine with aura"), 0
    )
    assert sorted(found) == sorted((title, title) for title in same)
