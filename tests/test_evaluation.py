import csv
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from oaei_bioml_eval import equivalence as official
from support import A, B, classes, mapping_file, turtle

from ontolace import InputError, Mapping, Relation
from ontolace.evaluate.metrics import evaluate
from ontolace.evaluate.ranks import rank_metrics
from ontolace.exchange.candidate_lists import read_candidate_lists

pairs = st.sets(st.tuples(st.sampled_from("abcd"), st.sampled_from("wxyz")))


@given(pairs, pairs, pairs)
def test_scores_agree_with_the_official_package(predicted, reference, flagged):
    rows = [Mapping(*pair) for pair in reference] + [Mapping(*pair, Relation.UNKNOWN) for pair in flagged]
    ours = evaluate([Mapping(*pair) for pair in predicted], rows)
    theirs = official.global_prf1_coherence_aware(predicted, reference, flagged)
    for name in ("precision", "recall", "f1"):
        assert getattr(ours, name) == pytest.approx(theirs[f"{name}_coherent"])
    assert not ours.predicted or ours.curve()[-1][1:] == (ours.precision, ours.recall, ours.f1)


@given(st.lists(st.tuples(st.sampled_from("abcdefghijklz"), st.permutations("abcdefghijkl")), min_size=1))
def test_ranks_agree_with_the_official_package(lists):
    answers, orders = (dict(enumerate(column)) for column in zip(*lists, strict=True))
    theirs = official.local_ranking_metrics(orders, answers, hits_ks=(1, 5, 10))
    assert rank_metrics(lists) | {"queries": len(lists)} == pytest.approx(theirs)


def test_errors_recall_plus_and_the_curve(cli, tmp_path):
    source = turtle(tmp_path, "a", classes("P", "Q", "R", "S", "K") + ':S rdfs:label "=1+1" .')
    target = turtle(tmp_path, "b", classes("P", "X", "Y", "Z", "K"))
    found = mapping_file(tmp_path, "P = P .9", "Q = X .8", "S = Z .6", "K = K", name="found.tsv")
    reference = mapping_file(tmp_path, "P = P", "Q = X", "R = Y", "K = K")
    options = ["--ontology", source, "--ontology", target, "--errors", "e.csv", "--curve", "c.png"]
    known = mapping_file(tmp_path, "K = K", name="known.tsv")
    scores = cli("evaluate", found, reference, "--known", known, *options, "--json").json
    assert [scores[key] for key in ("correct", "predicted", "expected", "recall_plus")] == [2, 3, 3, 0.5]
    rows = list(csv.reader(Path("e.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert [row[:2] + row[3:4] for row in rows[1:]] == [["false positive", "'=1+1", "Z"], ["miss", "R", "Y"]]
    assert Path("c.png").read_bytes().startswith(b"\x89PNG")
    compared = cli("compare", found, known, "--reference", reference, "--json").json
    assert (compared["shared"], [row["right"] for row in compared["only_first"]]) == (1, [True, True, False])
    assert "3 only in" in cli("compare", found, known).out


def test_a_track_sums_its_counts(cli, tmp_path):
    for folder, files in {
        "ours": {"a": ["P = P"]},
        "right": {"a": ["P = P"], "b": ["P = P", "Q = Q"]},
    }.items():
        Path(folder).mkdir()
        for name, lines in files.items():
            mapping_file(Path(folder), *lines, name=f"{name}.{'txt' if folder == 'ours' else 'tsv'}")
    outcome = cli("evaluate", "ours", "right", "--json")
    assert (outcome.json["f1"], outcome.json["pairs"]["a"]["f1"]) == (0.5, 1)
    assert "no file for b" in outcome.err


def test_splits_are_seeded_and_ignore_each_other(cli, tmp_path):
    reference = mapping_file(tmp_path, *(f"c{n} = c{n}" for n in range(50)), "x ? x")
    sizes = cli("split", reference, "-o", "one", "--semi-supervised", "--json").json
    assert [part["mappings"] for part in sizes.values()] == [10, 5, 35]
    scores = cli("evaluate", reference, "one/test.tsv", "--json").json
    assert (scores["f1"], scores["correct"]) == (1, 35)
    assert cli("evaluate", "one/train.tsv", "one/test.tsv", "--json").json["predicted"] == 0
    for folder, seed in (("two", 0), ("three", 0), ("four", 1)):
        cli("split", reference, "-o", folder, "--seed", seed)
    two, three, four = (Path(folder, "test.tsv").read_text() for folder in ("two", "three", "four"))
    assert two == three != four


def test_candidate_lists_are_literals_and_never_code(tmp_path):
    path = tmp_path / "lists.csv"
    path.write_text(f"\ufeffsrc entity;TgtEntity;TGTCANDIDATES\r\n{A}P;UnMatched;('{B}P',)\r\n\r\n", "utf-8")
    assert read_candidate_lists(path) == [(A + "P", "", (B + "P",))]
    path.write_text(f"SrcEntity\tTgtCandidates\n{A}P\t[str(1)]\n")
    with pytest.raises(InputError, match="line 2"):
        read_candidate_lists(path)
