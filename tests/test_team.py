"""Disputes, rules, restores and the account that is given of them, without a browser."""

import random
from dataclasses import replace

import pytest
from support import KITCHEN, SHOP, A, B, classes, mapping_file, turtle

from ontolace import Decision, InputError, Verdict
from ontolace.core.iri import OBO
from ontolace.core.mapping import Candidate, Mapping, Origin, Outcome, Relation
from ontolace.core.review_state import ReviewState
from ontolace.review.feedback.rules import with_rules

RIGHT = classes("U", "V", "W") + ":p a owl:ObjectProperty ."


@pytest.fixture
def session(workspace, tmp_path):
    sides = turtle(tmp_path, "a", classes("P", "Q")), turtle(tmp_path, "b", RIGHT)
    workspace.import_mappings(*sides, mapping_file(tmp_path, "P = U .9", "Q = V .6"))
    return workspace.review_session("a-b")


def say(session, reviewer, verdict, pair, comment="", **options):
    decision = Decision(A + pair[0], B + pair[1], Verdict(verdict), comment=comment)
    return session.decide([decision], reviewer=reviewer, **options)


def statuses(workspace):
    return {m.subject[-1] + m.object[-1]: m.status for m in workspace.mappings("a-b")}


def test_a_dispute_is_settled_with_a_reason_and_agreement_is_counted(session, workspace):
    for reviewer, verdict in (("first", "accept"), ("second", "reject")):
        say(session, reviewer, verdict, "PU")
        say(session, reviewer, "accept", "QV")
    assert [(one.reviewer, one.agreed, one.shared) for one in session.progress()] == [
        ("first", 1, 2),
        ("second", 1, 2),
    ]
    assert len(session.second_opinions("third")) == 1
    assert session.second_opinions("first") == []
    with pytest.raises(InputError, match="reason"):
        say(session, "third", "accept", "PU", settle=True)
    say(session, "third", "accept", "PU", "The definitions agree", settle=True)
    assert statuses(workspace)["PU"] == "accepted"
    assert session.second_opinions("second") == []
    session.undo(reviewer="third")
    assert statuses(workspace)["PU"] == "disputed"


def test_a_class_is_not_accepted_as_a_property(session):
    with pytest.raises(InputError, match="two kinds"):
        say(session, "first", "accept", "Pp")
    assert session.recorded() == []


def test_a_restore_holds_back_what_was_decided_on_other_versions(session, workspace, tmp_path, cli):
    before = statuses(workspace)
    release = turtle(tmp_path, "b", RIGHT + f":U owl:deprecated true ; <{OBO}IAO_0100001> :W .")
    workspace.update("a-b", target=release)
    correction = [Decision(A + "P", B + "W", Verdict.ACCEPT), Decision(A + "P", B + "V", Verdict.REJECT)]
    workspace.review("a-b", correction, reviewer="first")
    say(workspace.review_session("a-b"), "first", "accept", "QV")
    preview = cli("restore", "a-b", 1, "--dry-run", "--json").json
    assert [decision["object"] for decision in preview["held_back"]] == [B + "W", B + "V"]
    assert len(workspace.list().runs) == 2
    workspace.restore("a-b", 1)
    assert statuses(workspace) == before | {"QV": "accepted"}
    assert B + "W" not in cli("export", "a-b", "-o", "out.tsv").out + (tmp_path / "out.tsv").read_text()
    workspace.update("a-b", source=turtle(tmp_path, "a", classes("P", "Q", "R")))
    assert statuses(workspace) == before | {"QV": "accepted"}
    workspace.update("a-b", target=release)
    assert statuses(workspace) == {"PW": "accepted", "QV": "accepted"}


def test_a_restore_keeps_what_repair_removed(workspace):
    def removed():
        pairs = workspace.review_session("kitchen-shop").pairs()
        return {(c.mapping.claim, c.conflict.reason) for c in pairs if c.outcome == Outcome.REMOVED}

    first = workspace.match(KITCHEN, SHOP, repair="horn").mappings[0]
    before = removed()
    workspace.review("kitchen-shop", [Decision(*first.pair, Verdict.ACCEPT)])
    workspace.learn("kitchen-shop")
    workspace.restore("kitchen-shop", 1)
    assert removed() == before != set()


@pytest.mark.parametrize("verdict", [Verdict.ACCEPT, Verdict.REJECT])
def test_a_rule_decides_other_pairs_of_its_wording_and_takes_no_partner_away(verdict):
    def pair(subject, target, score):
        outcome = Outcome.MAPPED if score > 0.5 else Outcome.BELOW_THRESHOLD
        return Candidate(
            Mapping(subject, target, Relation.EQUIVALENT, score, Origin.MODEL, subject, target), outcome
        )

    pairs = [
        pair("bow rope", "bow line", 0.3),
        pair("deck rope", "deck line", 0.6),
        pair("mast rope", "mast line", 0.3),
        pair("mast rope", "halyard", 0.8),
        pair("keel rope", "keel bolt", 0.3),
    ]
    rule = Decision("stern rope", "stern line", verdict, reviewer="first", id="1", rule="rope / line")
    found = {c.mapping.object for c in with_rules(pairs, ReviewState([rule]), 0.5) if c.is_mapped}
    assert found == {"halyard", *(("bow line", "deck line") if verdict is Verdict.ACCEPT else ())}
    objection = replace(rule, verdict=Verdict.UNSURE, id="2", rule="")
    assert with_rules(pairs, ReviewState([rule, objection]), 0.5) == pairs


def test_a_session_that_follows_each_decision_sees_what_a_new_one_sees(session, workspace):
    generator, colleague = random.Random(0), workspace.review_session("a-b")
    for _ in range(25):
        reviewer, verdict = generator.choice(("first", "second")), generator.choice(list(Verdict))
        one, other = A + generator.choice("PQ"), B + generator.choice("UVW")
        if verdict is Verdict.UNDO:
            colleague.undo(reviewer=reviewer)
        else:
            pair = (generator.choice((one, other)), "") if verdict is Verdict.NO_MATCH else (one, other)
            relation = Relation(generator.choice("==<")) if pair[1] else Relation.EQUIVALENT
            colleague.decide([Decision(*pair, verdict, relation)], reviewer=reviewer)
        fresh = ReviewState(workspace._context.store().alignments.decisions("a-b"))
        assert session.pairs() == fresh.apply(session._state.proposed)
    assert len(session.pairs()) > 2
    assert session.queue() == workspace.review_session("a-b").queue()
