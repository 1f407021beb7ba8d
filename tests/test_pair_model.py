"""The shipped pair model, and its fine-tuning on a pair of ontologies."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import KITCHEN, MINILM, SHOP, A, B, workshop

from ontolace import Decision, Verdict
from ontolace.core.progress import Tracker
from ontolace.matcher.descriptions import Answer, Description
from ontolace.matcher.lace import fine_tuning, scores
from ontolace.matcher.lace.adjustment import SHORTFALL, _moved, shortfall
from ontolace.matcher.lace.combination import Combination
from ontolace.matcher.neural.hardware import Hardware
from ontolace.matcher.neural.models import ModelStore
from ontolace.matcher.pair_model.layers import WEIGHTS
from ontolace.matcher.pair_model.model import PairModel
from ontolace.matcher.pair_model.training import area_under_curve

TEXTS = st.text("abeé İß-2+(肺\u0301\u200b", max_size=20)
DESCRIPTIONS = st.builds(Description.of, TEXTS, st.lists(TEXTS, max_size=2), TEXTS)


@pytest.fixture(scope="module")
def model(tmp_path_factory, loaded_models):
    models = ModelStore(
        tmp_path_factory.mktemp("model"), Hardware.choose("cpu", "fp32"), Tracker(), loaded=loaded_models
    )
    return PairModel(PairModel.shipped(None, models), models)


@pytest.mark.parametrize(
    ("one", "other", "answer"),
    [
        ("repair of bicycles", "Bicycle repairs", Answer.SAME),
        ("Fahrradreparatur", "bicycle repair", Answer.SAME),
        ("electric bicycle", "bicycle", Answer.NARROWER),
        ("bicycle", "other bicycles", Answer.BROADER),
        ("bicycle pump", "bicycle", Answer.RELATED),
        ("motorised bicycle", "non-motorised bicycle", Answer.DIFFERENT),
        ("Fahrrad Typ A", "bicycle type B", Answer.DIFFERENT),
    ],
)
def test_the_model_tells_the_five_relations_apart(model, one, other, answer):
    assert model([(Description.of(one), Description.of(other))]).argmax() == answer


def test_the_parents_count_for_a_name_that_says_little(model):
    here, there, elsewhere = (
        Description.of("spare parts", [own]) for own in ("tractors", "Tractor", "pianos")
    )
    same, apart = np.exp(model([(here, there), (here, elsewhere)])[:, Answer.SAME])
    assert apart < 0.5 < same


@settings(max_examples=25)
@given(DESCRIPTIONS, DESCRIPTIONS)
def test_an_answer_depends_neither_on_the_order_of_the_classes_nor_on_other_pairs(model, one, other):
    (alone,) = np.exp(model.read([(one, other)]))
    turned, _ = np.exp(model.read([(other, one), (Description("a much longer name " * 9), one)]))
    assert turned[[answer.reversed for answer in Answer]] == pytest.approx(alone, abs=1e-3)
    assert alone.sum() == pytest.approx(1, abs=1e-4)


def test_the_package_ships_only_a_small_file():
    assert WEIGHTS.stat().st_size < 10_000_000


def test_the_held_out_score_counts_a_tie_as_half():
    assert area_under_curve(np.array([3, 2, 2, 1]), np.array([True, True, False, False])) == 0.875


def test_a_match_fine_tunes_by_default_and_says_what_that_gave(cli, workspace, tmp_path):
    source, target, _ = workshop(tmp_path)
    training = cli("match", source, target, "--json").json["training"]
    assert training["kept"]
    assert training["skipped"] is None
    assert training["examples"] > training["steps"] > 0
    assert training["after"] > training["before"]
    again = cli("match", source, target).out
    assert f"from {training['before']:.3f} to {training['after']:.3f}, so the result is used" in again
    shipped, tuned = (
        workspace.lookup("lithic anvil", [source], top=1, trained=trained)[0].matches[0].score
        for trained in (None, "a-b")
    )
    assert shipped != tuned


def test_training_that_does_harm_is_thrown_away(workspace, tmp_path, home):
    source, target, _ = workshop(tmp_path)
    before = set((home / "models").glob("*.safetensors"))
    harmed = workspace.match(source, target, learning_rate=0.5, repair="none")
    assert (harmed.training.kept, harmed.training.after < harmed.training.before) == (False, True)
    assert set((home / "models").glob("*.safetensors")) == before
    assert harmed.mappings == workspace.match(source, target, steps=0, repair="none").mappings


@pytest.mark.parametrize(
    ("options", "cause"),
    [({}, "too few synonyms"), ({"effort": "fast"}, "fast"), ({"reader": "none"}, "no model")],
)
def test_training_that_is_skipped_says_why(workspace, options, cause):
    training = workspace.match(KITCHEN, SHOP, repair="none", **options).training
    assert (training.kept, training.steps, cause in training.skipped) == (False, 0, True)


def test_decisions_become_examples_unless_reviewers_disagree(workspace, tmp_path, monkeypatch):
    source, target, _ = workshop(tmp_path)
    workspace.match(source, target, effort="fast", repair="none")
    said = [
        ("bowl", "bell", Verdict.REJECT),
        ("roof", "door", Verdict.ACCEPT),
        ("pipe", "lamp", Verdict.ACCEPT),
        ("chain", "chain", Verdict.REJECT),
    ]
    decisions = [Decision(A + one, B + other, verdict) for one, other, verdict in said]
    workspace.review("a-b", decisions, reviewer="first")
    workspace.review("a-b", [replace(decisions[2], verdict=Verdict.REJECT)], reviewer="second")
    seen, examples = set(), fine_tuning._examples

    def watched(*arguments):
        seen.update((e.one.name, e.other.name, e.answer) for _, (_, e) in examples(*arguments))
        return ()

    monkeypatch.setattr(fine_tuning, "_examples", watched)
    workspace.match(source, target, repair="none")
    assert {("bowl", "bell", Answer.DIFFERENT), ("roof", "door", Answer.SAME)} <= seen
    assert ("chain", "chain", Answer.DIFFERENT) in seen
    assert seen.isdisjoint({("pipe", "lamp", Answer.SAME), ("chain", "chain", Answer.SAME)})


def test_a_run_does_without_the_pair_model_only_if_asked(cli, workspace, monkeypatch):
    assert "rerank" not in workspace.match(KITCHEN, SHOP, reader="none", repair="none").seconds
    assert "has no pair model" in cli("lookup", "x", "--in", SHOP, "--trained", "kitchen-shop").error
    before = workspace.list()
    assert "is no copy of" in cli("match", KITCHEN, SHOP, "--set", f"reader={MINILM}").error
    monkeypatch.setattr("ontolace.matcher.pair_model.model.MULTILINGUAL", "no/such/model")
    assert "--set reader=none" in cli("match", KITCHEN, SHOP).error
    assert workspace.list() == before


def test_a_small_budget_leaves_pairs_unread_and_keeps_those_with_equal_labels(workspace, monkeypatch):
    def read(name):
        result = workspace.match(KITCHEN, SHOP, name=name)
        rows = workspace.query(
            "MATCH ()-[p {alignment: $name}]->() WHERE p.model_same IS NOT NULL RETURN count(p) AS n",
            {"name": name},
        ).rows
        return rows[0]["n"], {m.pair for m in result.mappings if m.evidence["exact"]}

    unlimited, equal = read("all")
    monkeypatch.setattr(scores, "MOST_RERANKED", 1)
    monkeypatch.setattr(scores, "RERANKED_PER_BEST", 1)
    limited, still_equal = read("few")
    assert 0 < limited < unlimited
    assert still_equal == equal


def test_no_examples_turn_a_piece_of_evidence_round():
    shipped = Combination.shipped(True).weights["other labels, reranked"]
    answers = np.arange(200) < 50
    # Only the pairs that do not match have mapped children, and only those that match have similar words.
    examples = dict.fromkeys(("exact", "taken", "free_lead"), np.zeros(200)) | {
        "similarity": np.ones(200),
        "children": 1.0 - answers,
        "children_apart": 1.0 * answers,
        "words": 1.0 * answers,
    }
    moved = _moved(shipped, examples, answers, examples)
    assert moved["children"] >= 0 >= moved["children_apart"]
    assert moved["words"] > shipped["words"] + 1


def test_a_pair_scores_lower_where_the_ontologies_have_little_in_common():
    def read(*odds):
        return dict.fromkeys(("exact", "taken", "free_lead"), np.zeros(len(odds))) | {
            "model_same": np.array(odds)
        }

    assert shortfall(read()) == shortfall(read(*[3.0] * 50)) == 0
    assert 0 < shortfall(read(-5.0, -5.0)) < 0.1 < 0.3 < shortfall(read(*[-5.0] * 50))
    assert all(
        Combination.shipped(own).weights["other labels, reranked"][SHORTFALL] < 0 for own in (True, False)
    )
