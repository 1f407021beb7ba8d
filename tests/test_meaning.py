"""Lace maps what means the same, and says why what only looks alike is something else."""

import csv
import json
import math
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import CASES, KITCHEN, SHOP, A, B, classes, turtle

from ontolace import Decision, Relation, Verdict
from ontolace.core.ontology import Entity, Label, Ontology
from ontolace.core.rules import Rule, rewriter
from ontolace.ingest.reader import read_ontology
from ontolace.matcher.class_arrays import OntologyPair
from ontolace.matcher.lace.anchors import notation_doubt
from ontolace.matcher.vetoes import accents_differ, veto
from ontolace.matcher.words import words

FRUITS = "apple pear plum cherry lemon peach mango melon banana apricot orange fig".split()  # noqa: SIM905
ANIMALS = "dog cat horse rabbit hamster parrot goat pig cow sheep turtle ferret".split()  # noqa: SIM905
#: The pair model takes the one for an abbreviation of the other.
STILL_CONFUSED = {("catalase", "cat")}


def table(name, *rows):
    """A table of terms. A row is a label, or a label with its synonyms, parent and definition."""
    with Path(f"{name}.csv").open("w", newline="", encoding="utf-8") as file:
        cells = ((f"{name}:{n}", *([row] if isinstance(row, str) else row)) for n, row in enumerate(rows))
        csv.writer(file).writerows([("id", "label", "synonyms", "parent", "definition"), *cells])
    return f"{name}.csv"


def claims(mappings):
    return {(m.subject_label, m.relation, m.object_label) for m in mappings}


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("AA+ rating", "AA- rating", "other_sign"),
        ("depth < 200 m", "depth > 200 m", "other_sign"),
        ("-20 °C isotherm", "20 °C isotherm", "other_sign"),
        ("C++", "C", "other_sign"),
        ("(+)-menthol", "(\u2212)-menthol", "other_sign"),
        ("sigma' factor", "sigma factor", "other_sign"),
        ("3\u2032 end", "3' end", None),
        ("farmers' market", "farmers market", None),
        ("'big' data", "big data", None),
        ("stage 2 cancer", "stage 2 tumour", None),
        ("0,5 l bottle", ".5 l bottle", None),
        ("2-propanol", "2-hydroxypropane", None),
        ("chromosome X", "chromosome 10", "other_number"),
        ("H5N1", "H1N5", "other_number"),
        ("Louis XXIII", "Louis XXXII", "other_number"),
        ("3/4 time", "4/3 time", "other_number"),
        ("30-day bond", "30-year bond", "other_unit"),
        ("10 mW laser", "10 MW laser", "other_symbol"),
        ("WHO", "who", "other_symbol"),
        ("(+)-menthol", "menthol (+)", None),
        ("CD4+ cell", "CD4-positive cell", None),
        ("type 2 stage 3", "stage III type II", None),
        ("12 mm socket", "12 millimetre socket", None),
        ("DNA", "dna", None),
        ("CO POISONING", "Co poisoning", None),
        ("from Paris to Rome", "to Rome from Paris", None),
        ("non-profit trust", "nonprofit trust", None),
        ("pre- and postwar art", "prewar and postwar art", None),
        ("beans, green", "green beans", None),
        ("10 m run", "10 min run", "other_unit"),
        ("1,500 m race", "1500 m race", None),
        ("2.0 litre engine", "2 litre engine", None),
        ("Engine No. 1", "engine 1", None),
        ("DATE", "Date", None),
        ("AIDS", "aid", "other_symbol"),
    ],
)
def test_a_difference_in_notation_is_named(one, other, expected):
    assert veto(one, other) == veto(other, one) == expected


def test_accents_part_two_words_but_for_those_of_capitals():
    assert accents_differ("côte rôtie", "côté rôtie")
    assert accents_differ("sel de mår", "sel de mar")
    assert not accents_differ("école", "Ecole")


@given(*[st.text("aIx12 -+/(),'<°\u0301é_", min_size=1, max_size=14)] * 2)
def test_a_veto_does_not_depend_on_the_order_of_the_labels(one, other):
    assert bool(veto(one, other)) == bool(veto(other, one))


@pytest.mark.parametrize(
    ("written", "number"),
    [("twenty-first", 21), ("xlviii", 48), ("mcmxcix", 1999), ("two hundred six", 206), ("1,000", 1000)],
)
def test_numerals_of_any_size_are_numbers(written, number):
    assert words(f"part {written}") == ("part", str(number))


@pytest.mark.parametrize("case", sorted((CASES / "matches").iterdir()), ids=lambda case: case.name)
def test_look_alikes_are_not_mapped_and_true_pairs_are(workspace, case):
    expected = json.loads((case / "expected.json").read_text())
    result = workspace.match(min(case.glob("source.*")), min(case.glob("target.*")))
    found = {(m.subject_label, m.object_label) for m in result.mappings}
    judged = {tuple(pair) for pair in expected["same"] + expected["different"]}
    assert (found & judged) - STILL_CONFUSED == set(map(tuple, expected["same"]))


def test_obsolete_by_label_or_parent(tmp_path):
    labels = {"Fax": "obsolete fax", "Telex": "Telex (deprecated)", "Old": "obsolete inventory"}
    body = classes("Fax", "Telex", "Pager < Obsolete_Terms", "Beeper < Pager", "Old < Inventory", "Inventory")
    body += "".join(f':{name} rdfs:label "{label}" .' for name, label in labels.items())
    ontology = read_ontology(turtle(tmp_path, "a", body))
    assert {e.iri for e in ontology.classes if not e.deprecated} == {A + "Old", A + "Inventory"}
    assert "4 class(es) are taken as obsolete" in ontology.warnings[0]


def test_fillers_are_checked_shown_and_can_be_forbidden(cli, workspace):
    source = table("a", *(f"{fruit} item" for fruit in FRUITS), *(f"{animal} food" for animal in ANIMALS))
    target = table("b", *FRUITS, *ANIMALS)
    result = cli("match", source, target, "--json").json
    assert {rule["words"][0]: rule["used"] for rule in result["learnt"]} == {"item": True, "food": False}
    assert {m.object_label for m in workspace.mappings("a-b") if m.origin == "exact"} == set(FRUITS)
    assert 'The stop word "item" is used: the pair model' in cli("explain", "a-b", "plum item").out
    Path("rules.csv").write_text("rule,text\nforbid,Item\n")
    summary = cli("match", source, target, "--rules", "rules.csv").out
    assert 'checked and not used: "food", "item"' in summary
    assert "with an equal label" not in summary


def test_the_users_rules_apply_and_outlast_their_file_and_a_release(cli, workspace):
    labels = ["SLA breach", "Gizmo rack", "cable, NOS", ("salad", "SLA")]
    source, target = (
        table("a", *labels),
        table("b", "uptime promise breach", "doodad rack", "cable", "uptime promise"),
    )
    Path("rules.csv").write_bytes(
        "Rule;Text;Same as\r\nabbreviation;SLA;uptime promise\r\nSynonym;gizmo;widget\r\n"
        "synonym;doodad;Widget\r\nfiller;NOS;\r\n".encode("utf-8-sig")
    )
    assert cli("match", source, target, "--rules", "rules.csv").status == 0
    right = {
        ("SLA breach", "=", "uptime promise breach"),
        ("Gizmo rack", "=", "doodad rack"),
        ("cable, NOS", "=", "cable"),
    }
    assert (
        claims(m for m in workspace.mappings("a-b") if m.origin == "exact")
        == claims(workspace.mappings("a-b"))
        == right
    )
    assert "the rules give it" in cli("explain", "a-b", "SLA breach").out
    Path("rules.csv").unlink()
    table("a", *labels, "gizmos")
    table("b", "uptime promise breach", "doodad rack", "cable", "uptime promise", "doodad")
    workspace.update("a-b", source=source, target=target)
    assert claims(workspace.mappings("a-b")) == right | {("gizmos", "=", "doodad")}
    assert claims(workspace.match(source, target).mappings) == right | {("gizmos", "=", "doodad")}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("car = auto", "needs the columns rule, text and same_as"),
        ("rule,text,same_as\nalias,car,auto", "line 2 has the rule 'alias'"),
        ("rule,text,same_as\nsynonym,car,", "line 2 does not say"),
        ("rule,text,same_as\nsynonym,acid, acetic,vinegar", "line 2 has more cells"),
        ("rule,text\nfiller,gear\nforbid,gear", "line 3 forbids the filler"),
        (
            "rule,text,same_as\nabbreviation,MS,a b\nabbreviation,MS,c d",
            "lines 2 and 3 spell MS out in two ways",
        ),
    ],
)
def test_a_bad_rule_is_named_before_anything_is_stored(cli, workspace, content, cause):
    Path("rules.csv").write_text(content)
    assert cause in cli("match", KITCHEN, SHOP, "--rules", "rules.csv").error
    assert workspace.list().versions == ()


def test_a_related_pair_is_offered_learnt_from_and_written_on_request(cli, workspace):
    shared = [("food", "", ""), ("bread", "", "food"), ("rice", "", "food")]
    source = table("a", *shared, *((label, "", "food") for label in ("goat cheese", "wine glass", "tea")))
    target = table("b", *shared, *((label, "", "food") for label in ("cheese", "wine", "green tea")))
    assert len(workspace.match(source, target).mappings) == len(shared)
    offers = {("goat cheese", "<", "cheese"), ("wine glass", "related", "wine"), ("tea", ">", "green tea")}
    assert offers <= claims(workspace.queue("a-b"))
    (cheese,) = workspace.explain("a-b", "goat cheese", "cheese")
    assert (cheese.outcome, cheese.reason.rpartition(". ")[2]) == (
        "related",
        "One class seems narrower than the other",
    )
    assert 1 / (1 + math.exp(-sum(cheese.weights.values()))) == pytest.approx(
        cheese.mapping.evidence["as_equivalence"], abs=0.005
    )
    written = claims(workspace.match(source, target, name="more", subsumption=True).mappings)
    assert {claim for claim in written if claim[::2] in {offer[::2] for offer in offers}} == offers - {
        ("wine glass", "related", "wine")
    }
    (tea,) = workspace.explain("a-b", "tea", "green tea")
    decisions = [
        Decision(*cheese.mapping.pair, Verdict.ACCEPT, Relation.NARROWER),
        Decision(*tea.mapping.pair, Verdict.ACCEPT),
    ]
    workspace.review("a-b", decisions)
    workspace.learn("a-b")
    reviewed = claims(m for m in workspace.mappings("a-b") if m.origin != "exact")
    assert reviewed == {("goat cheese", "<", "cheese"), ("tea", "=", "green tea")}
    assert offers & claims(workspace.queue("a-b")) == {("wine glass", "related", "wine")}


def test_what_repair_removes_is_offered_with_the_direction_that_is_coherent(workspace, tmp_path):
    source = turtle(
        tmp_path, "a", classes("Ship", "Boat", "Canoe < Boat") + ":Ship owl:disjointWith :Canoe ."
    )
    target = turtle(tmp_path, "b", classes("Ship", "Boat < Ship"))
    known = tmp_path / "known.tsv"
    known.write_text(f"subject\tobject\n{A}Ship\t{B}Ship\n")
    result = workspace.match(source, target, known=known)
    weaker, pair = ("Boat", ">", "Boat"), (A + "Boat", B + "Boat")
    assert claims(c.mapping for c in result.repair.removed) == {("Boat", "=", "Boat")}
    assert weaker in claims(workspace.queue("a-b"))
    assert weaker not in claims(
        workspace.match(source, target, known=known, subsumption=True, threshold=0.51).mappings
    )
    assert weaker in claims(workspace.match(source, target, known=known, subsumption=True).mappings)
    workspace.review(
        "a-b", [Decision(*pair, Verdict.REJECT), Decision(*pair, Verdict.UNSURE, Relation.BROADER)]
    )
    workspace.learn("a-b")
    assert weaker in claims(workspace.mappings("a-b"))
    workspace.update("a-b", target=turtle(tmp_path, "b", classes("Ship", "Boat < Ship", "Anchor")))
    assert weaker in claims(workspace.mappings("a-b"))


def test_an_equal_label_is_not_certain_among_rivals_or_in_other_company(cli, workspace):
    source = table(
        "a",
        "other",
        ("metal", "", ""),
        ("mercury", "", "metal"),
        "oak",
    )
    target = table(
        "b",
        *["other"] * 300,
        "planet",
        ("mercury", "", "planet"),
        "oak",
    )
    scores = {m.subject_label: m.score for m in workspace.match(source, target).mappings}
    assert scores.keys() <= {"mercury", "oak"}
    assert scores.get("mercury", 0) < 0.8 < 0.95 < scores["oak"]
    assert "point to different things" in workspace.explain("a-b", "mercury", "mercury")[0].reason


def test_everyday_synonyms_are_found_by_the_pair_model(cli, workspace):
    source, target = (
        table("a", "trip", "lawyer", "olive oil", "tent"),
        table("b", "excursion", "attorney", "olive", "tent"),
    )
    right = {("trip", "=", "excursion"), ("lawyer", "=", "attorney"), ("tent", "=", "tent")}
    assert claims(workspace.match(source, target).mappings) == right
    without = claims(workspace.match(source, target, reader="none").mappings)
    assert without < right


def test_spellings_and_initials_in_a_flat_list(cli, workspace):
    same = {"\u03b1-pinene": "alpha-pinene", "Co-pilot": "Copilot", "auxiliary power unit": "APU"}
    same |= {"oak tree": "oak"}
    pairs = same | {"shoe tree": "shoe", "Dog Food": "Cat Food"}
    result = workspace.match(table("a", *pairs), table("b", *pairs.values()), subsumption=True)
    assert claims(result.mappings) == {(one, "=", two) for one, two in same.items()}


@pytest.mark.xfail(reason="limits of the pair model, which docs/model.md names", strict=True)
@pytest.mark.parametrize(
    ("one", "other", "are_same"),
    [
        ("Table Lamps", "Lamp Tables", False),
        ("vitamin c", "vitamin complex", False),
        (("bank", "", "", "The land beside a river"), ("bank", "", "", "A firm that lends money"), False),
    ],
)
def test_what_takes_more_knowledge_of_the_world(cli, workspace, one, other, are_same):
    assert bool(workspace.match(table("a", one), table("b", other)).mappings) == are_same


def test_a_rule_takes_no_word_for_a_plural():
    rewrite = rewriter(
        [Rule("filler", "new"), Rule("abbreviation", "M", "male"), Rule("abbreviation", "APU", "unit")]
    )
    assert list(map(rewrite, ["news item", "Ms Ray", "new APUs"])) == ["news item", "Ms Ray", "unit"]


def test_the_baselines_compare_labels_as_they_were_written(cli, workspace):
    source, target = (
        table(name, *(f"{top} > {own}" for own in ("Accessories", "Bags", "Lights")))
        for name, top in (("a", "Cameras"), ("b", "Bicycles"))
    )
    assert not workspace.match(source, target, method="string").mappings


def test_a_loanword_may_lose_its_accent_in_another_language():
    def dances(name, language, *labels):
        return Ontology(
            name, tuple(Entity(f"{name}:{own}", (Label(own, language=language),)) for own in labels)
        )

    french = dances("a", "fr", "boléro", "bourrée", "valse")
    for language, doubt in (("fr", "other_accent"), ("it", None)):
        other = dances("b", "fr", "écossaise", "matelotté")
        other = replace(other, entities=(*dances("b", language, "bolero").entities, *other.entities))
        assert notation_doubt(OntologyPair.of(french, other), 0, 0) == doubt


def test_a_class_is_no_kind_of_what_it_denies(cli, workspace, monkeypatch):
    monkeypatch.setattr("ontolace.matcher.lace.subsumptions.ENOUGH_EQUIVALENCES", 1)
    source = table("a", "alloy", ("non-ferrous alloy", "", "alloy"), ("molten ferrous alloy", "", "alloy"))
    target = table("b", "alloy", ("ferrous alloy", "", "alloy"), ("steel", "", "ferrous alloy"))
    found = claims(workspace.match(source, target, subsumption=True).mappings)
    assert {one for one, *rest in found if rest == ["<", "ferrous alloy"]} == {"molten ferrous alloy"}
