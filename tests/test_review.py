import csv
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sssom.parsers import parse_sssom_table
from sssom.validators import validate
from support import KITCHEN, SHOP, A, B, classes, mapping_file, turtle

from ontolace import Decision, InputError, Mapping, Relation, Verdict, Workspace
from ontolace.core.mapping import Candidate, Status
from ontolace.core.review_state import ReviewState
from ontolace.cypher.named import named_queries
from ontolace.exchange.formats import read_mappings
from ontolace.review.feedback.refit import refit
from ontolace.review.queue import questions


def say(verdict, subject, other="", **more):
    return Decision(A + subject, other and B + other, Verdict(verdict), **more)


def pairs(workspace, name="a-b"):
    return {(m.subject.removeprefix(A), m.object.removeprefix(B)): m.status for m in workspace.mappings(name)}


@pytest.fixture
def files(tmp_path):
    one = classes("Leaf < Part", "Root < Part", "Stem < Part", "Part", "Bud") + '\n:Bud rdfs:label "=1+1" .'
    other = classes("Blade < Piece", "Radix < Piece", "Stalk < Piece", "Piece", "Shoot")
    lines = "Leaf = Blade .9", "Root = Radix .8", "Bud = Shoot .55", "Part = Piece .95"
    return turtle(tmp_path, "a", one), turtle(tmp_path, "b", other), mapping_file(tmp_path, *lines)


@pytest.fixture
def imported(workspace, files):
    workspace.import_mappings(*files)
    return workspace


def test_decisions_change_the_edges_at_once_and_undo_takes_them_back(imported):
    before = pairs(imported)
    decisions = [say("reject", "Bud", "Shoot"), say("accept", "Stem", "Stalk"), say("no_match", "Root")]
    imported.review("a-b", decisions, reviewer="one")
    assert pairs(imported) == {
        ("Leaf", "Blade"): "imported",
        ("Part", "Piece"): "imported",
        ("Stem", "Stalk"): "accepted",
    }
    assert {item.subject for item in imported.queue("a-b")} == {A + "Leaf", A + "Part"}
    assert len(imported.undo("a-b", reviewer="one")) == 3
    assert pairs(imported) == before
    assert imported.query("MATCH (d:Decision) RETURN count(d) AS n").rows == [{"n": 6}]


def test_a_rejection_outlives_runs_in_either_direction_and_spares_other_relations(imported, files, tmp_path):
    imported.review("a-b", [Decision(B + "Blade", A + "Leaf", Verdict.REJECT)])
    imported.import_mappings(*files)
    assert ("Leaf", "Blade") not in pairs(imported)
    imported.import_mappings(*files[:2], mapping_file(tmp_path, "Leaf < Blade"))
    assert [m.relation for m in imported.mappings("a-b")] == [Relation.NARROWER]
    with pytest.raises(InputError, match="--force"):
        imported.remove("a-b")


def test_reviewers_at_once_lose_nothing_and_see_their_dispute(imported, home):
    def work(reviewer, verdict):
        with Workspace(home) as own:
            for pair in (("Leaf", "Blade"), ("Root", "Radix"), ("Stem", "Stalk")):
                own.review("a-b", [say(verdict, *pair)], reviewer=reviewer)

    with ThreadPoolExecutor() as pool:
        list(pool.map(work, ("one", "two"), ("accept", "reject")))
    assert len(imported.decisions("a-b")) == 6
    assert [item.reason for item in imported.queue("a-b", limit=3)] == ["Reviewers disagree"] * 3
    assert len(imported.named_query("disputed", {"alignment": "a-b"}).rows) == 3


def test_sssom_carries_the_review_to_another_alignment(imported, files, tmp_path):
    decisions = [
        say("accept", "Leaf", "Blade", comment='=a "b"\tc\nd'),
        say("reject", "Bud", "Shoot"),
        say("no_match", "Stem"),
        say("accept", "Root", "Piece", predicate=Relation.NARROWER),
    ]
    imported.review("a-b", decisions, reviewer="Zoë")
    imported.export("a-b", path := tmp_path / "out.sssom.tsv")
    parsed = parse_sssom_table(path)
    validate(parsed)
    assert (len(parsed.df), list(parsed.df.predicate_modifier).count("Not")) == (6, 1)
    imported.import_mappings(*files[:2], path, name="again")

    def said(name):
        return {(d.claim, d.verdict, d.reviewer, d.comment) for d in imported.decisions(name)}

    assert said("again") == said("a-b")
    assert pairs(imported, "again") == pairs(imported)


@pytest.mark.parametrize("delimiter", ",;")
def test_a_sheet_goes_out_and_comes_back(imported, cli, tmp_path, delimiter):
    cli("queue", "a-b", "-o", "sheet.csv")
    with (tmp_path / "sheet.csv").open(encoding="utf-8-sig", newline="") as file:
        head, *rows = csv.reader(file)
    assert rows[0][0] == "'=1+1"
    rows[0][head.index("verdict")], rows[1][head.index("verdict")] = "No", "broader "
    with (tmp_path / "sheet.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows([head, *rows])
    assert cli("review", "a-b", "--from", "sheet.csv", "--json").json["recorded"] == 2
    assert cli("review", "a-b", "--from", "sheet.csv", "--json").json["recorded"] == 0
    claims = {m.claim for m in imported.mappings("a-b")}
    assert (A + "Root", B + "Radix", Relation.NARROWER) in claims
    assert len(claims) == 3


def test_learning_keeps_decisions_and_says_what_accepting_would_break(cli, workspace):
    cli("match", KITCHEN, SHOP)
    assert "no decisions" in cli("learn", "kitchen-shop").error
    session = workspace.review_session("kitchen-shop")
    (removed,) = (c.mapping for c in session.pairs() if c.outcome == "removed")
    assert "disjoint" in session.would_break(removed).steps[-1].text
    first, second = workspace.mappings("kitchen-shop")[:2]
    assert session.would_break(first) is None
    decisions = [Decision(*first.pair, Verdict.REJECT), Decision(*second.pair, Verdict.ACCEPT)]
    workspace.review("kitchen-shop", decisions)
    assert cli("learn", "kitchen-shop", "--json").json["run"] == 2
    statuses = {m.pair: m.status for m in workspace.mappings("kitchen-shop")}
    assert (first.pair in statuses, statuses[second.pair]) == (False, "accepted")


def test_each_named_query_gives_its_rows(workspace, tmp_path):
    shared = "Plant", "Tool", "Leaf < Plant", "Saw < Tool", "Root < Plant"
    one = classes(*shared, "Bud < Plant", "Fern < Plant", "Foliage < Plant", "Oak < Plant", "Spade < Tool")
    other = classes(*shared, "Spade < Plant", "Oak < Tool", "Sprout") + ":Plant owl:disjointWith :Tool ."
    files = turtle(tmp_path, "a", one), turtle(tmp_path, "b", other)
    scores = {(name, name): 0.9 for name in ("Plant", "Tool", "Leaf", "Saw")}
    scores |= {("Oak", "Oak"): 0.6, ("Foliage", "Leaf"): 0.7, ("Bud", "Sprout"): 0.3}

    def by_table(pairs):
        return [scores.get((s.label, o.label), 0) for s, o in pairs]

    workspace.match(*files, method=by_table, cardinality="one-to-many")
    workspace.import_mappings(
        *files, mapping_file(tmp_path, "Plant = Plant", "Tool = Tool", "Oak = Oak"), name="x"
    )
    for reviewer, verdict in (("one", "accept"), ("two", "reject")):
        workspace.review("a-b", [say(verdict, "Saw", "Saw")], reviewer=reviewer)
    expected = {
        "mappings-under": ("label", ["Saw", "Tool"]),
        "unmapped-below-mapped": ("label", ["Bud", "Fern", "Oak", "Oak", "Root", "Root", "Spade", "Spade"]),
        "one-to-many": ("label", ["Leaf"]),
        "parents-disagree": ("subject", []),
        "removed-by-repair": ("subject", ["Oak"]),
        "methods-disagree": ("subject", ["Foliage", "Leaf", "Oak", "Saw"]),
        "least-certain": ("subject", ["Foliage", "Leaf", "Plant", "Tool"]),
        "near-misses": ("object", ["Sprout"]),
        "side-effects": ("subject", ["Foliage", "Leaf"]),
        "disputed": ("subject", ["Saw"]),
        "decisions": ("reviewer", ["one", "two"]),
    }
    values = {"alignment": "a-b", "unmapped": False, "other": "x", "branch": "a:Tool", "class": "a:Saw"}

    def rows(name, **changed):
        given = {key: (values | changed)[key] for key in named_queries()[name].parameters}
        return workspace.named_query(name, given).rows

    assert {
        name: (key, sorted(row[key] for row in rows(name))) for name, (key, _) in expected.items()
    } == expected
    assert [row["subject"] for row in rows("parents-disagree", alignment="x")] == ["Oak"]
    assert sorted(row["path"][1] for row in rows("neighbourhood")) == ["MAPS_TO", "SUBCLASS_OF"]
    assert named_queries().keys() - expected.keys() == {
        *("training-examples", "synonyms", "parents", "siblings", "anchors"),
        "neighbourhood",
        "crosswalk",
        "clusters",
        "cluster-of",
        "cut-links",
        "paths",
    }


def test_a_session_follows_the_decisions_of_another_workspace(imported, home, tmp_path):
    session = imported.review_session("a-b")
    first = session.queue()[0].candidate.mapping
    assert first.pair == (A + "Bud", B + "Shoot")
    with Workspace(home) as other:
        other.review("a-b", [say("reject", "Bud", "Shoot", comment="no")], reviewer="two")
    assert first.pair not in {m.pair for m in session.mappings()}
    assert session.decide([say("accept", "Bud", "Shoot")], reviewer="one").disputed == 1
    assert {who: verdict for who, (verdict, _) in session.opinions(first).items()} == {
        "one": "accept",
        "two": "reject",
    }
    assert [m.subject for m in session.mappings(statuses=[Status.DISPUTED])] == [A + "Bud"]
    assert len(session.undo(reviewer="one")) == len(session.recorded()) == 1
    assert session.evaluate(mapping_file(tmp_path, "Leaf = Blade", "Stem = Stalk")).recall == 0.5
    assert session.learn().run == 2


def test_a_crosswalk_leads_through_the_shared_ontology(imported, files, tmp_path):
    (tmp_path / "bc.tsv").write_text(f"{B}Blade\thttp://example.org/c#Lamina\n")
    imported.import_mappings(files[1], turtle(tmp_path, "c", classes("Lamina")), tmp_path / "bc.tsv")
    (row,) = imported.named_query("crosswalk", {"alignment": "a-b", "other": "b-c"}).rows
    assert (row["from"], row["through"], row["to"]) == ("Leaf", "Blade", "Lamina")


def test_answers_move_the_scores_of_pairs_with_like_evidence():
    mappings = [Mapping(f"s{n}", f"o{n}", score=0.5, evidence={"sign": n % 2.0}) for n in range(60)]
    *_, even, odd = refit(mappings, [n % 2 == 1 for n in range(40)] + [None] * 20)
    assert even.score < 0.35 < 0.65 < odd.score


@given(
    st.lists(st.tuples(st.sampled_from(["accept", "reject", "unsure"]), st.sampled_from("xy")), min_size=1)
)
def test_undoing_the_last_decision_restores_the_state_before_it(said):
    history = [say(verdict, "s", "o", reviewer=who, id=str(n)) for n, (verdict, who) in enumerate(said)]
    undone = [*history, say("undo", "s", "o", supersedes=history[-1].id, id="undo")]
    assert ReviewState(undone).review(history[0].claim) == ReviewState(history[:-1]).review(history[0].claim)


def test_a_known_mapping_in_doubt_outlasts_learning(workspace, files):
    workspace.match(*files[:2], known=files[2], effort="fast", repair="horn")
    workspace.review("a-b", [say("unsure", "Leaf", "Blade"), say("accept", "Stem", "Stalk")], reviewer="one")
    workspace.learn("a-b")
    assert pairs(workspace)["Leaf", "Blade"] == "unsure"
    workspace.undo("a-b", reviewer="one")
    assert pairs(workspace)["Leaf", "Blade"] == "given"


@pytest.mark.parametrize("command", ["match", "update"])
def test_a_rejected_known_mapping_frees_its_classes(workspace, tmp_path, command):
    files = [turtle(tmp_path, name, classes("Plant", "Leaf < Plant", "Root < Plant")) for name in "ab"]
    options = {"known": mapping_file(tmp_path, "Leaf = Root"), "effort": "fast", "repair": "horn"}
    workspace.match(*files, **options)
    assert set(pairs(workspace)) == {("Plant", "Plant"), ("Leaf", "Root")}
    workspace.review("a-b", [say("reject", "Leaf", "Root")], reviewer="one")
    workspace.match(*files, **options) if command == "match" else workspace.update("a-b", full=True)
    assert set(pairs(workspace)) == {(name, name) for name in ("Plant", "Leaf", "Root")}
    workspace.undo("a-b", reviewer="one")
    assert pairs(workspace)["Leaf", "Root"] == "given"
    workspace.update("a-b", full=True)
    assert set(pairs(workspace)) == {("Plant", "Plant"), ("Leaf", "Root")}


@pytest.mark.parametrize("ending", [".sssom.tsv", ".sssom.json", ".rdf", ".owl"])
def test_an_export_leaves_disputed_pairs_out_and_passes_lint(imported, tmp_path, ending):
    imported.review("a-b", [say("accept", "Stem", "Stalk"), say("accept", "Leaf", "Blade")], reviewer="one")
    imported.review(
        "a-b", [say("reject", "Stem", "Stalk"), Decision(A + "Leaf", "", Verdict.NO_MATCH)], reviewer="two"
    )
    with pytest.warns(UserWarning, match="left out 2 disputed"):
        imported.export("a-b", file := tmp_path / f"out{ending}")
    assert {row.said[:3] for row in read_mappings(file).statements} == {
        m.claim for m in imported.mappings("a-b") if m.subject != A + "Leaf"
    }
    assert imported.lint("a", "b", file, repair="none").problems == ()


def test_a_sheet_s_verdict_outweighs_its_other_cells(imported, tmp_path):
    rows = f"{A}Leaf,{B}Blade,95,broader\n{A}Root,,,No match\n"
    (file := tmp_path / "sheet.csv").write_text(f"subject,object,score,verdict\n{rows}")
    result = imported.review("a-b", file)
    assert ([d.verdict for d in result.recorded], result.warnings) == (["accept", "no_match"], ())
    file.write_text(file.read_text().replace("95", ".9"))
    assert [m.relation for m in read_mappings(file).mappings] == [Relation.NARROWER]


def test_a_reference_s_question_marks_decide_nothing(imported, tmp_path):
    doubts = mapping_file(tmp_path, "Leaf ? Blade", "Root = Radix", name="reference.tsv")
    imported.convert(doubts, file := tmp_path / "reference.rdf")
    assert [d.subject for d in imported.review("a-b", file).recorded] == [A + "Root"]


def test_an_answer_carries_over_to_pairs_that_differ_in_the_same_word():
    labels = [(f"{side}{n}", f"{side}{n} {word}") for n in range(9) for side, word in ("ax", "by")]
    mappings = [Mapping(A + a, B + a, score=0.5, subject_label=a, object_label=b) for a, b in labels]
    *_, harmless, harmful = refit(mappings, [True, False] * 8 + [None, None])
    assert harmful.score < 0.3 < 0.7 < harmless.score


def test_a_filled_sheet_is_neither_overwritten_nor_misread(imported, tmp_path):
    imported.queue("a-b", output=(file := tmp_path / "sheet.csv"))
    filled = file.read_text().replace("Shoot,,,", "Shoot,reject,,")
    assert "imported,A doubtful mapping" in filled
    file.write_text(filled.replace("verdict", "Verdict (mine)"))
    with pytest.raises(InputError, match="name the column"):
        imported.review("a-b", file)
    file.write_text(filled)
    with pytest.raises(InputError, match="not recorded"):
        imported.queue("a-b", output=file)
    with pytest.raises(InputError, match="no backup"):
        imported.db_backup(file)
    assert len(imported.review("a-b", file).recorded) == 1
    assert len(imported.queue("a-b", output=file)) == 3


@pytest.mark.parametrize(("several", "first"), [(False, "rivalled"), (True, "alone")])
def test_a_rival_brings_a_mapping_forward_only_where_classes_have_one_partner(several, first):
    def pair(subject, other, score, outcome="mapped"):
        return Candidate(Mapping(subject, other, score=score), outcome)

    found = [pair("alone", "x", 0.7), pair("rivalled", "y", 0.8), pair("rivalled", "z", 0.75, "outranked")]
    found += [pair("alone", "unscored", None, "unconsidered")]
    found += [pair("wide", "v", 1), pair("wide" if several else "other", "w", 1)]
    asked = [q.candidate for q in questions(found, 0.5, ReviewState()) if q.candidate.outcome == "mapped"]
    assert asked[0].mapping.subject == first
