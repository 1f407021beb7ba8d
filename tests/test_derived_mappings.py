"""What a mapping rests on beside its labels: another mapping, or an xref."""

import pytest
from support import A, B, classes, turtle

from ontolace import Decision, Verdict

SHARED = "Vessel", "Ship < Vessel", "Ferry < Ship", "Tanker < Ship", "Harbour", "Quay < Harbour"


@pytest.fixture
def ships(workspace, tmp_path):
    source = turtle(tmp_path, "a", classes(*SHARED, "Trawler < Ship", "Invoice < Quay"))
    workspace.match(source, turtle(tmp_path, "b", classes(*SHARED)), subsumption=True)
    return workspace


def held(workspace):
    return {(m.subject_label, m.relation, m.object_label): m for m in workspace.mappings("a-b")}


def test_a_conclusion_needs_support_of_its_own_and_is_less_sure_than_its_premise(ships):
    found = held(ships)
    conclusion, premise = found["Trawler", "<", "Ship"], found["Ship", "=", "Ship"]
    assert (conclusion.premise, conclusion.score <= premise.score) == (premise.pair, True)
    assert "Invoice" not in {subject for subject, *_ in found}


@pytest.mark.parametrize("against", [(B + "Ship", Verdict.REJECT), ("", Verdict.NO_MATCH)])
def test_a_conclusion_goes_with_its_premise_and_comes_back_with_it(ships, against):
    before, claim = held(ships), ("Trawler", "<", "Ship")
    ships.review("a-b", [Decision(A + "Ship", *against)], reviewer="one")
    assert claim not in held(ships)
    assert ships.explain("a-b", "Trawler", "Ship")[0].outcome == "unsupported"
    assert "Trawler" not in {item.subject_label for item in ships.queue("a-b") if item.mapped}
    ships.undo("a-b", reviewer="one")
    assert held(ships) == before
    ships.review("a-b", [Decision(A + "Ship", *against)], reviewer="one")
    assert ships.learn("a-b").mappings == len(held(ships))
    ships.update("a-b", full=True)
    assert claim not in held(ships)
    ships.review("a-b", [Decision(A + "Trawler", B + "Ship", Verdict.ACCEPT, "<")], reviewer="one")
    assert held(ships)[claim].status == "accepted"


def test_a_conclusion_from_a_sibling_s_mapping_goes_too(workspace, tmp_path):
    source = turtle(tmp_path, "a", classes("Stock", "Ferry < Stock", "CargoShip < Stock"))
    workspace.match(source, turtle(tmp_path, "b", classes("Boat", "Ferry < Boat", "Tax")), subsumption=True)
    assert held(workspace)["Cargo Ship", "<", "Boat"].premise == (A + "Ferry", B + "Ferry")
    workspace.review("a-b", [Decision(A + "Ferry", B + "Ferry", Verdict.REJECT)])
    assert ("Cargo Ship", "<", "Boat") not in held(workspace)


def obo(path, prefix, terms):
    stanzas = (
        f"[Term]\nid: {prefix}:{number}\nname: {name}\n" + "".join(f"xref: {own}\n" for own in xrefs)
        for number, (name, *xrefs) in enumerate(terms)
    )
    path.write_text(f"ontology: {prefix.lower()}\n\n" + "\n".join(stanzas))
    return path


def test_a_code_counts_once_its_vocabulary_has_earned_it_and_never_against_the_labels(workspace, tmp_path):
    goods = "anchor bolt cable dowel easel funnel girder hinge ingot jack kettle ladder mallet nozzle oar"
    goods += " pulley quilt rivet shovel trowel urn valve wrench yoke zip awl barrel chisel drill file"
    goods += " axe broom crate dolly eyelet flask gimlet hook iron jug knob latch mop nail oven pail"
    goods += " rasp sieve tongs vat wedge basin crank drum fork grate hoe lever mould peg"
    anchors = [
        (name, f"CAT:{n}", f"PMID:{n}", f"https://example.org/books/{n}", f"LOT:{n}")
        for n, name in enumerate(goods.split())
    ]
    shifted = [(*own[:4], f"LOT:{(n + 1) % len(anchors)}") for n, own in enumerate(anchors)]
    pairs = [
        ("spirit level", "bubble gauge", "CAT:a"),
        ("13 amp fuse", "5 amp fuse", "CAT:b"),
        ("indoor paint", "outdoor paint", "CAT:c"),
        ("glue", "torch", "CAT:d"),
        ("sandpaper", "padlock", "PMID:99"),
        ("rake", "lantern", "https://example.org/books/99"),
        ("bucket", "compass", "LOT:99"),
    ]
    ones, others = ([(own[side], own[2]) for own in pairs] for side in (0, 1))
    source = obo(tmp_path / "a.obo", "AA", [*anchors, *ones, ("tape", "CAT:d")])
    found = workspace.match(source, obo(tmp_path / "b.obo", "BB", [*shifted, *others])).mappings
    assert [(m.subject_label, m.object_label) for m in found if m.origin != "exact"] == [pairs[0][:2]]
    assert all(m.origin == "exact" for m in workspace.match("aa", "bb", xrefs=False).mappings)
