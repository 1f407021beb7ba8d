"""A version that would cost much needs a yes, and a new match keeps what the last one was given."""

import pytest
from support import KITCHEN, SHOP, A, B, classes, mapping_file, turtle

from ontolace import ConfirmationError, Decision, Verdict

PARTS = [f"Part{letter}" for letter in "ABCDEFGHIJKLMNOPQRST"]


@pytest.fixture
def truncated(tmp_path):
    text = SHOP.read_text()
    (path := tmp_path / "shop.obo").write_text(text[: text.index("[Term]", len(text) // 2)])
    return path


def test_a_truncated_release_changes_nothing_without_a_yes(cli, workspace, truncated, tmp_path):
    workspace.match(KITCHEN, SHOP, method="string")
    before, curated = workspace.list(), KITCHEN.with_name("kitchen-shop.sssom.tsv")
    for command in (
        ("update", "kitchen-shop", "--target", truncated),
        ("match", KITCHEN, truncated),
        ("match-all", KITCHEN, truncated),
        ("suggest", KITCHEN, truncated, curated),
        ("import", KITCHEN, truncated, curated),
        ("ingest", truncated),
    ):
        assert "classes of shop@1. It may be truncated" in cli(*command).error
    assert "needs --yes" in cli("update", "kitchen-shop", "--target", truncated, "--dry-run").err
    assert workspace.list() == before
    assert cli("ingest", truncated, "--yes", "--json").json["version"] == 2
    for command in (("update", "kitchen-shop"), ("match", "kitchen", "shop", "--method", "string")):
        assert "give --yes" in cli(*command).error
    assert cli("update", "kitchen-shop", "--yes", "--json").json["run"] == 2


def test_a_file_that_ends_within_a_line_may_lose_no_class_at_all(workspace, tmp_path):
    workspace.ingest(SHOP)
    text = SHOP.read_text()
    (path := tmp_path / "shop.obo").write_text(text[: text.rindex("[Term]") - 8])
    with pytest.raises(ConfirmationError, match=r"would cost 1 of the \d+ classes"):
        workspace.ingest(path)


def test_few_classes_can_cost_many_accepted_mappings_unless_they_are_replaced(workspace, tmp_path):
    workspace.match(*(turtle(tmp_path, name, classes(*PARTS)) for name in "ab"), method="string")
    workspace.review("a-b", [Decision(A + part, B + part, Verdict.ACCEPT) for part in PARTS[:4]])
    with pytest.raises(
        ConfirmationError, match="2 of the 20 classes of b@1 and 2 of the 4 accepted mappings"
    ):
        workspace.update("a-b", target=turtle(tmp_path, "b", classes(*PARTS[2:])))
    moved = "".join(
        f":{p} owl:deprecated true ; obo:replacedBy :New{p} . :New{p} a owl:Class ." for p in PARTS
    )
    assert len(workspace.update("a-b", target=turtle(tmp_path, "b", classes(*PARTS) + moved)).retargeted) >= 4


def test_a_new_match_keeps_the_rules_the_background_and_the_known_mappings(cli, workspace, tmp_path):
    sides = (
        turtle(tmp_path, "a", classes("Qux", "Foo", "Zap")),
        turtle(tmp_path, "b", classes("Wob", "Bar", "Yen")),
    )
    (tmp_path / "rules.csv").write_text("rule,text,same_as\nsynonym,qux,wob\n")
    background = turtle(tmp_path, "c", ':X a owl:Class ; rdfs:label "zap" ; obo:hasExactSynonym "yen" .')
    given = "--rules", "rules.csv", "--known", mapping_file(tmp_path, "Foo = Bar"), "--background", background
    match = "match", *sides, "--effort", "fast"
    assert cli(*match, *given, "--json").json["mappings"] == 3
    before = workspace.mappings("a-b")
    cli("match", *sides, "--method", "string")
    assert "Kept     the last match's known mappings, background, rules" in cli(*match).out
    assert workspace.mappings("a-b") == before
    fresh = cli(*match, "--fresh", "--json").json
    assert (fresh["mappings"], fresh["kept"]) == (0, [])
