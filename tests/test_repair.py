"""Repair by the Horn projection, which needs no Java."""

from dataclasses import replace
from itertools import chain, combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import A, B, classes, mapping_file, turtle

from ontolace import Workspace
from ontolace.exchange.formats import read_mappings, write_mappings
from ontolace.repair import diagnosis

APART = classes("P", "Q", "X < Q") + ":P owl:disjointWith :Q ."


@pytest.fixture
def repair(tmp_path):
    def run(one, other, *lines, known=()):
        files = turtle(tmp_path, "a", one), turtle(tmp_path, "b", other), mapping_file(tmp_path, *lines)
        given = mapping_file(tmp_path, *known, name="known.tsv") if known else None
        return Workspace(tmp_path / "unused").repair(*files, known=given, repair="horn")

    return run


def gone(result):
    return [candidate.mapping.subject.removeprefix(A) for candidate in result.removed]


def test_the_weaker_mapping_goes_with_the_whole_chain(repair, tmp_path):
    result = repair(classes("P", "X < P"), APART, "P = P .9", "X = X .6")
    (removed,) = result.removed
    assert removed.conflict.unsatisfiable == A + "X"
    assert sorted(step.text for step in removed.conflict.steps) == [
        "P (a:P) is equivalent to P (b:P), by a mapping",
        "Q (b:Q) is disjoint with P (b:P)",
        "X (a:X) is a subclass of P (a:P)",
        "X (a:X) is equivalent to X (b:X), by a mapping",
        "X (b:X) is a subclass of Q (b:Q)",
    ]
    assert gone(result) == ["X"]
    assert not (tmp_path / "unused").exists()


@pytest.mark.parametrize(("top", "removed"), [(".9", ["P"]), ("1", ["X", "Y"])])
def test_the_total_weight_decides(repair, top, removed):
    other = APART + classes("Y < Q")
    assert (
        gone(repair(classes("P", "X < P", "Y < P"), other, f"P = P {top}", "X = X .48", "Y = Y .48"))
        == removed
    )


@pytest.mark.parametrize(
    ("upper", "lower", "removed"),
    [("<", "<", 1), ("<", ">", 1), (">", "=", 0), ("=", "close", 0)],
)
def test_only_the_stated_direction_counts(repair, upper, lower, removed):
    assert len(repair(classes("P", "X < P"), APART, f"P {upper} P", f"X {lower} X").removed) == removed


def test_intersections_domains_and_ranges_are_projected(repair):
    one = (
        classes("L", "R", "P", "D", "F", "Both < L, R", "Owner", "Value")
        + """
    :P owl:equivalentClass [ owl:intersectionOf (:L :R) ] .
    :p a owl:ObjectProperty ; rdfs:domain :D ; rdfs:range :F .
    :q a owl:ObjectProperty ; rdfs:subPropertyOf :p .
    :Owner rdfs:subClassOf [ owl:onProperty :q ; owl:someValuesFrom :Value ] ."""
    )
    other = APART + classes("D < P", "F < P", "Y < Q", "Z < Q")
    result = repair(one, other, "P = P", "D = D", "F = F", "Both = X .5", "Owner = Y .5", "Value = Z .5")
    kinds = {c.mapping.subject_label: {step.kind for step in c.conflict.steps} for c in result.removed}
    assert kinds.keys() == {"Both", "Owner", "Value"}
    assert all(map(set.__contains__, kinds.values(), ["intersection", "domain", "range"]))


def test_a_deep_hierarchy_with_a_cycle(repair):
    one = classes("P < C0", "C0 < P", *(f"C{n + 1} < C{n}" for n in range(20_000)))
    (removed,) = repair(one, APART, "P = P", "C20000 = X .5").removed
    assert len(removed.conflict.steps) == 20_005


def test_no_mapping_is_blamed_for_a_class_that_was_unsatisfiable(repair):
    needs = ":p a owl:ObjectProperty . :N rdfs:subClassOf [ owl:onProperty :p ; owl:someValuesFrom :U ] ."
    result = repair(APART + classes("U < P, X", "N") + needs, APART, "P = P", "Q = Q", "X = X")
    assert (result.removed, result.already_unsatisfiable) == ((), (A + "N", A + "U"))
    assert "2 class(es) are unsatisfiable without any mapping" in result.warnings[0]


def test_known_mappings_stay_and_their_conflicts_are_reported(repair):
    one = classes("P", "X < P")
    assert gone(repair(one, APART, "P = P .9", "X = X .1", known=["X = X"])) == ["P"]
    result = repair(one, APART, "P = P", "X = X", known=["P = P", "X = X"])
    assert (len(result.kept), result.removed) == (2, ())
    assert [conflict.mappings for conflict in result.unresolved] == [((A + "P", B + "P"), (A + "X", B + "X"))]


def test_side_effects_are_flagged_on_the_mappings_at_fault(repair):
    one, other = (
        classes("Top", "Low < Top", "S", "Fine < Top"),
        classes("Top < Low", "Low", "S", "T", "Fine < Top"),
    )
    result = repair(one, other, "Top = Top", "Low = Low", "S = S", "S = T", "Fine = Fine")
    flags = {m.object_label: m.warning and m.warning.kind for m in result.kept}
    assert flags == {
        "Top": "reversal",
        "Low": "reversal",
        "S": "equivalence",
        "T": "equivalence",
        "Fine": None,
    }


conflict_sets = st.lists(st.frozensets(st.integers(0, 7), min_size=1, max_size=3), min_size=1, max_size=12)
weight_lists = st.lists(st.integers(1, 20), min_size=8, max_size=8)


def diagnose(conflicts, weights):
    def first_open(removed):
        return [diagnosis.FoundConflict(members, list) for members in conflicts if not members & removed][:1]

    removed = diagnosis.diagnose(weights, [first_open])
    assert all(members & removed.keys() for members in conflicts)
    assert all(found.members & removed.keys() == {number} for number, found in removed.items())
    return removed


@given(conflict_sets, weight_lists)
def test_a_small_diagnosis_has_the_least_weight(conflicts, weights):
    subsets = map(set, chain.from_iterable(combinations(range(8), size) for size in range(9)))
    best = min(sum(weights[n] for n in subset) for subset in subsets if all(c & subset for c in conflicts))
    assert sum(weights[number] for number in diagnose(conflicts, weights)) == best


@pytest.mark.parametrize("limit", ["EXACT_CONFLICTS", "FRESH_ROUNDS"])
@given(conflict_sets, weight_lists)
def test_a_greedy_diagnosis_is_still_minimal(limit, conflicts, weights):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(diagnosis, limit, 0)
        assert diagnose(conflicts, weights)


@pytest.mark.parametrize(
    ("file", "score", "least"), [("noisy", None, 1514), ("noisy", 1.0, 1505), ("reference", None, 1516)]
)
def test_anatomy_keeps_its_true_mappings(benchmarks, tmp_path, file, score, least):
    anatomy = benchmarks / "anatomy"
    content = read_mappings(anatomy / f"{file}.rdf")
    rescored = tuple(replace(m, score=score or m.score) for m in content.mappings)
    write_mappings(replace(content, mappings=rescored), tmp_path / "in.rdf")
    workspace = Workspace(tmp_path)
    workspace.repair(
        anatomy / "source.owl.gz", anatomy / "target.owl.gz", tmp_path / "in.rdf", output=tmp_path / "out.rdf"
    )
    assert workspace.evaluate(tmp_path / "out.rdf", anatomy / "reference.rdf").correct >= least
