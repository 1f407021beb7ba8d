"""What the dashboard's pages take from a review session, tried without a browser."""

import ast
import random
import re
from pathlib import Path

import pytest
from support import KITCHEN, SHOP, A, B, classes, mapping_file, turtle

import ontolace
from ontolace import Decision, InputError, Verdict
from ontolace.core.iri import OBO
from ontolace.core.mapping import Mapping, Status
from ontolace.core.ontology import Entity, Label, LabelKind, Ontology
from ontolace.review.branches import SHOWN, branch_map
from ontolace.review.hierarchy import Hierarchy
from ontolace.ui.messages import without_options, without_paths


def tree(prefix, size, generator):
    parents = [
        (),
        *((f"{prefix}{generator.randrange(n)}",) * (generator.random() < 0.95) for n in range(1, size)),
    ]
    entities = (
        Entity(f"{prefix}{n}", (Label(f"class {n}", LabelKind.PREFERRED),), parents=above)
        for n, above in enumerate(parents)
    )
    return Hierarchy(Ontology(prefix, tuple(entities), {}))


@pytest.mark.parametrize("seed", range(12))
def test_between_two_trees_every_class_and_mapping_is_in_the_picture_once(seed):
    generator = random.Random(seed)
    sides = [tree(prefix, generator.randint(1, 400), generator) for prefix in (A, B)]
    iris = [sorted(side.entities) for side in sides]
    mappings = list({Mapping(*map(generator.choice, iris)) for _ in range(generator.randint(0, 150))})
    counted = list(map(frozenset, iris))
    for side, iri in ((0, ""), (0, A + "0"), (1, B + "0"), (1, generator.choice(iris[1]))):
        found = branch_map(sides, counted, mappings, side, iri, 0)
        inside = sides[side].below(iri) if iri else counted[side]
        assert sum(branch.classes for branch in found.sides[side]) == len(inside)
        assert sum(found.bands.values()) == sum(m.pair[side] in inside for m in mappings)
        assert sum(branch.mapped for branch in found.sides[side]) == len(
            {m.pair[side] for m in mappings} & inside
        )
        assert max(map(len, found.sides)) <= SHOWN + 1


def scores(workspace, name):
    return {c.mapping.claim: (c.mapping.score, c.is_mapped) for c in workspace.review_session(name).pairs()}


def ropes(workspace, tmp_path):
    names = "Bow", "Stern", "Deck", "Anchor"
    sides = [
        turtle(tmp_path, side, "".join(f':{n} a owl:Class ; rdfs:label "{n} {word}" .' for n in names))
        for side, word in (("a", "rope"), ("b", "line"))
    ]
    workspace.import_mappings(*sides, mapping_file(tmp_path, *(f"{n} = {n} .6" for n in names)))
    return workspace.review_session("a-b")


def test_an_undo_takes_with_it_what_was_learnt_and_learns_nothing_new(workspace):
    name = workspace.match(KITCHEN, SHOP, effort="fast").alignment
    steps = [scores(workspace, name)]
    asked = [question.candidate for question in workspace.review_session(name).queue()[:3]]
    contrary = [Decision(*c.mapping.pair, Verdict.REJECT if c.is_mapped else Verdict.ACCEPT) for c in asked]
    for decision in contrary[:2]:
        workspace.review(name, [decision], reviewer="first")
        workspace.learn(name)
        steps.append(scores(workspace, name))
    assert steps[0] != steps[1] != steps[2]
    workspace.review(name, contrary[2:], reviewer="second")
    for step in steps[1::-1]:
        workspace.undo(name, reviewer="first")
        now = scores(workspace, name)
        others = [claim for claim in step if not {*claim[:2]} & contrary[2].ends]
        assert [now[claim] for claim in others] == [step[claim] for claim in others]
        assert workspace.review_session(name).unlearnt() == 1


def test_a_wording_with_an_exception_becomes_no_rule(workspace, tmp_path):
    session = ropes(workspace, tmp_path)
    session.decide([Decision(A + "Anchor", B + "Anchor", Verdict.REJECT)])
    session.decide([Decision(A + n, B + n, Verdict.ACCEPT, rule="rope / line") for n in ("Bow", "Stern")])
    assert session.rules() == {}
    assert session.exception_to("rope / line", Verdict.ACCEPT).subject_label == "Anchor rope"


def test_a_dispute_is_settled_once(workspace, tmp_path):
    session, pair = ropes(workspace, tmp_path), (A + "Bow", B + "Bow")
    for reviewer, verdict in (("first", Verdict.ACCEPT), ("second", Verdict.REJECT)):
        session.decide([Decision(*pair, verdict)], reviewer=reviewer)
    session.settle([Decision(*pair, Verdict.ACCEPT, comment="It is")], reviewer="first")
    with pytest.raises(InputError, match="first has settled this dispute"):
        session.settle([Decision(*pair, Verdict.REJECT, comment="It is not")], reviewer="second")
    assert [m.pair for m in session.mappings(statuses=[Status.ACCEPTED])] == [pair]


def test_a_colleague_s_edit_is_in_every_later_download(workspace, tmp_path):
    curated = KITCHEN.with_name("kitchen-shop.sssom.tsv")
    name = workspace.suggest(KITCHEN, SHOP, curated, effort="fast").alignment
    (newer := tmp_path / curated.name).write_text("# comment: Checked by a colleague\n" + curated.read_text())
    session, sizes = workspace.review_session(name), []
    for copy in (newer, None, None):
        mapping = session.queue()[0].candidate.mapping
        session.decide([Decision(*mapping.pair, Verdict.ACCEPT, mapping.relation)])
        content, result = workspace.review_session(name).updated(copy)
        assert b"Checked by a colleague" in content and not result.missing
        sizes.append(len(content.splitlines()))
    session.undo()
    sizes.append(len(session.updated()[0].splitlines()))
    assert [size - sizes[0] for size in sizes] == [0, 1, 2, 1]


def test_an_alignment_is_compared_with_one_that_leads_the_other_way(workspace, tmp_path):
    session = ropes(workspace, tmp_path)
    (file := tmp_path / "back.tsv").write_text(f"subject\tobject\n{B}Bow\t{A}Bow\n{B}Deck\t{A}Stern\n")
    found = session.compare(workspace.review_session(workspace.import_mappings("b", "a", file).alignment))
    assert [m.pair for m in (*found.shared, *found.only_second)] == [
        (A + "Bow", B + "Bow"),
        (A + "Stern", B + "Deck"),
    ]


def test_a_class_that_keeps_its_old_name_as_a_synonym_keeps_its_mapping(workspace, tmp_path):
    name = workspace.match(KITCHEN, SHOP).alignment
    wrong = next(m for m in workspace.mappings(name) if m.object_label == "eggplant")
    workspace.review(name, [Decision(*wrong.pair, Verdict.REJECT)])
    text = SHOP.read_text()
    for old in ("lemons", "eggplant"):
        text = text.replace(f"name: {old}\n", f'name: fresh {old}\nsynonym: "{old}" EXACT []\n')
    (release := tmp_path / SHOP.name).write_text(text)
    assert workspace.update(name, target=release).removed == ()
    assert [c.object_label for c in workspace.diff(f"{name}@1", name).removed] == ["fresh eggplant"]


def test_a_named_query_takes_a_synonym_or_an_old_id_and_names_what_it_cannot_find(workspace, tmp_path):
    left = (
        classes("Sail", "Jib < Sail")
        + ':Sail skos:altLabel "Canvas" ; '
        + '<http://www.geneontology.org/formats/oboInOwl#hasAlternativeId> "a:Old" .'
    )
    gone = f":Cloth a owl:Class ; owl:deprecated true ; <{OBO}IAO_0100001> :Rig ."
    sides = turtle(tmp_path, "a", left), turtle(tmp_path, "b", classes("Rig") + gone)
    workspace.import_mappings(*sides, mapping_file(tmp_path, "Jib < Rig"))

    def under(branch):
        rows = workspace.named_query("mappings-under", {"alignment": "a-b", "branch": branch}).rows
        return [(row["label"], row["relation"], row["partner"], row["score"]) for row in rows]

    assert under("canvas") == under("a:Old") == [("Jib", "<", "Rig", None)]
    assert under("Rig") == [("Rig", ">", "Jib", None)]
    assert workspace.named_query("paths", {"class": "Jib", "to": "b"}).rows[0]["score"] is None
    with pytest.raises(InputError, match="No class or property has the label, synonym or id 'Mast'"):
        under("Mast")
    source, target = workspace.review_session("a-b").hierarchies
    assert [e.label for e in (*source.search("a:Old", kind=None), *target.search("b:Cloth", kind=None))] == [
        "Sail",
        "Cloth",
    ]


def test_no_message_reaches_the_browser_with_an_option_or_a_path(workspace, monkeypatch):
    package = Path(ontolace.__file__).parent
    modules = (path for path in package.rglob("*.py") if path.parent.name not in ("cli", "ui"))
    texts = (
        node.value
        for path in modules
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.Constant)
    )
    option = re.compile(r" --[a-z]|`ontolace ")
    advice = [text for text in texts if isinstance(text, str) and "\n" not in text and option.search(text)]
    assert len(advice) > 30 and [text for text in advice if option.search(without_options(text))] == []
    assert without_options("x: it is large. If it is right, give --yes").startswith(
        "x: it is large. If it is right, confirm"
    )
    assert without_options("T--cell is obsolete; see a -- b") == "T--cell is obsolete; see a -- b"
    monkeypatch.setattr("ontolace.ui.context.workspace", lambda: workspace)
    assert without_paths(f"{workspace.home}/job/source/a.ttl: line 3, and/or 4") == "a.ttl: line 3, and/or 4"
