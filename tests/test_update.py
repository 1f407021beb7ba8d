import random

import pytest
from support import KITCHEN, MINILM, A, B, classes, mapping_file, turtle, workshop

from ontolace import Decision, InputError, Verdict
from ontolace.core.mapping import Candidate, Mapping, Origin, Outcome
from ontolace.core.progress import ProgressEvent
from ontolace.ingest.changes import diff
from ontolace.ingest.reader import read_ontology
from ontolace.review.feedback.decisions import relearn


def obo(path, *terms):
    """Terms such as ``1 leaf | is_a: X:2``."""
    stanzas = []
    for term in terms:
        head, *lines = (part.strip() for part in term.split("|"))
        number, _, name = head.partition(" ")
        stanzas.append("\n".join(["[Term]", f"id: X:{number}", f"name: {name}", *lines]))
    path.write_text("format-version: 1.2\nontology: x\n\n" + "\n\n".join(stanzas) + "\n")
    return path


def x(number):
    return f"http://purl.obolibrary.org/obo/X_{number}"


OLD = ["1 leaf | is_a: X:9", "2 root | is_a: X:9", "3 stem", "4 bud", "5 seed", "6 bark", "7 thorn", "9 part"]
NEW = [
    '1 leaf | is_a: X:9 | synonym: "blade" EXACT []',
    "2 tractor | is_a: X:9",
    "3 obsolete stem | is_obsolete: true | replaced_by: X:13",
    "13 caulis | alt_id: X:4",
    "5 obsolete seed | is_obsolete: true",
    '7 thorn | is_a: X:9 | def: "A spine." [] | disjoint_from: X:1',
    "9 part",
    "10 flower",
]


def test_changes_are_typed(tmp_path):
    old, new = (read_ontology(obo(tmp_path / "x.obo", *terms)) for terms in (OLD, NEW))
    assert {(change.iri.rpartition("_")[2], change.kind) for change in diff(old, new)} == {
        *[("1", "NewSynonym"), ("1", "EdgeCreation"), ("2", "NodeRename"), ("4", "NodeDirectMerge")],
        *[("3", "NodeObsoletionWithDirectReplacement"), ("5", "NodeObsoletionWithNoDirectReplacement")],
        *[("6", "NodeDeletion"), ("7", "PlaceUnder"), ("7", "NewTextDefinition"), ("7", "EdgeCreation")],
        *[("10", "ClassCreation"), ("13", "ClassCreation")],
    }


@pytest.fixture
def reviewed(workspace, tmp_path):
    names = "Leaf", "Root", "Stem", "Bud", "Seed", "Bark", "Thorn"
    source = turtle(tmp_path, "a", classes(*names, "Flower"))
    workspace.match(source, obo(tmp_path / "old.obo", *OLD), repair="horn")
    decisions = [Decision(A + name, x(n), Verdict.ACCEPT) for n, name in enumerate(names[:5], 1)]
    workspace.review("a-x", [*decisions, Decision(A + "Thorn", x(7), Verdict.REJECT)], reviewer="one")
    obo(tmp_path / "new.obo", *NEW)
    return workspace


def statuses(workspace):
    return {(m.subject.removeprefix(A), m.object): m.status for m in workspace.mappings("a-x")}


def test_review_carries_over_and_the_report_names_the_causes(reviewed, cli, tmp_path):
    before = reviewed.list(), reviewed.query("MATCH (n) RETURN count(n) AS n").rows
    preview = cli("update", "a-x", "--target", "new.obo", "--dry-run", "--json").json
    assert (reviewed.list(), reviewed.query("MATCH (n) RETURN count(n) AS n").rows) == before
    result = cli(
        "update", "a-x", "--target", "new.obo", "--report", "r.md", "-o", "o.sssom.tsv", "--json"
    ).json
    assert all(preview[key] == result[key] for key in ("added", "removed", "needs_review"))
    assert statuses(reviewed) == {
        ("Leaf", x(1)): "accepted",
        ("Root", x(2)): "reopened",
        ("Stem", x(13)): "predicted",
        ("Bud", x(13)): "predicted",
        ("Flower", x(10)): "predicted",
    }
    reasons = {(row["subject"], row["object"]): row["reason"] for row in result["needs_review"]}
    assert "was renamed from “root”" in reasons[A + "Root", x(2)]
    assert "was merged into caulis" in reasons[A + "Bud", x(13)]
    assert "with no replacement" in reasons[A + "Seed", x(5)]
    assert len(reviewed.decisions("a-x")) == 6
    assert "### Re-targeted (2)" in (tmp_path / "r.md").read_text()
    assert "X:5" not in (tmp_path / "o.sssom.tsv").read_text()
    assert reviewed.queue("a-x")[0].reason.startswith("Reopened: root was renamed tractor")

    assert cli("update", "a-x", "--target", "new.obo", "--fail-on-review").status == 3
    answers = [Decision(A + "Root", x(2), Verdict.ACCEPT), Decision(A + "Stem", x(13), Verdict.ACCEPT)]
    reviewed.review("a-x", [*answers, Decision(A + "Bud", x(13), Verdict.REJECT)], reviewer="one")
    assert cli("update", "a-x", "--target", "new.obo", "--fail-on-review").status == 0
    assert statuses(reviewed)["Root", x(2)] == "accepted"


@pytest.mark.parametrize("updates_first", [True, False])
def test_match_keeps_the_successor_of_an_accepted_mapping_waiting(reviewed, tmp_path, updates_first):
    if updates_first:
        reviewed.update("a-x", target=tmp_path / "new.obo")
    result = reviewed.match("a", tmp_path / "new.obo", repair="horn", output=tmp_path / "o.sssom.tsv")
    waiting = {(m.subject, m.object) for m in reviewed.mappings("a-x") if m.is_waiting}
    assert waiting == {(A + "Stem", x(13)), (A + "Bud", x(13)), (A + "Root", x(2))}
    rows = (tmp_path / "o.sssom.tsv").read_text().splitlines()
    assert ["caulis" in row for row in rows if "carried over" in row] == [True, True]
    assert not any("gone back" in warning for warning in result.warnings)

    reviewed.review("a-x", [Decision(A + "Bud", x(13), Verdict.REJECT)], reviewer="one")
    reviewed.match("a", "x", repair="horn")
    assert ("Bud", x(13)) not in statuses(reviewed)
    back = reviewed.match("a", tmp_path / "old.obo", repair="horn")
    assert any("used x@2, and has gone back to x@1" in warning for warning in back.warnings)
    assert statuses(reviewed)["Stem", x(3)] == "accepted"


def test_learning_maps_no_part_of_a_class_that_was_split(reviewed, tmp_path):
    split = "3 obsolete stem | is_obsolete: true | replaced_by: X:13 | replaced_by: X:14"
    release = obo(tmp_path / "new.obo", *OLD[:2], split, *OLD[3:], "13 caulis", "14 stipes")
    reviewed.update("a-x", target=release)
    reviewed.learn("a-x")
    parts = [c for c in reviewed.explain("a-x", A + "Stem") if c.mapping.is_waiting]
    assert [(c.mapping.object, c.is_mapped) for c in parts] == [(x(13), False), (x(14), False)]


def test_learning_keeps_a_mapping_that_moved_to_a_replacement_whatever_its_score():
    moved = Candidate(Mapping("a", "successor", score=0.1, origin=Origin.REPLACEMENT), Outcome.MAPPED)
    rival = Candidate(Mapping("a", "rival", score=0.9, origin=Origin.MODEL), Outcome.OUTRANKED)
    assert set(relearn([moved, rival], 0.45, lambda _: True)) == {moved, rival}


def test_explanations_and_exports_say_what_review_and_a_release_did(reviewed, tmp_path):
    reviewed.update("a-x", target=tmp_path / "new.obo", output=tmp_path / "o.sssom.tsv")
    (row,) = (row for row in (tmp_path / "o.sssom.tsv").read_text().splitlines() if "tractor" in row)
    assert "has changed since" in row
    assert "is obsolete" in reviewed.explain("a-x", A + "Seed", x(5))[0].mapping.warning.text
    reviewed.review("a-x", [Decision(A + "Leaf", x(1), Verdict.REJECT)], reviewer="two")
    assert reviewed.explain("a-x", A + "Leaf", x(1))[0].reason.startswith("Reviewers disagree. The two have")


def test_a_report_names_each_reviewer_and_lists_first_what_is_in_the_queue(reviewed, cli, tmp_path):
    reviewed.review("a-x", [Decision(A + "Root", x(2), Verdict.ACCEPT)], reviewer="two")
    assert "nothing was stored" in cli("update", "a-x", "--target", "new.obo", "--dry-run").out
    listed = reviewed.update("a-x", target=tmp_path / "new.obo").needs_review
    assert listed[0].reason.startswith("The decision of one and two is reopened. ")
    queued = {(item.subject, item.object) for item in reviewed.queue("a-x")}
    absent = [(change.subject, change.object) not in queued for change in listed]
    assert absent == sorted(absent) == ["not in the queue" in change.reason for change in listed]
    assert any(absent)
    assert "Stem = stem" in cli("restore", "a-x", 1, "--dry-run").out


def test_an_export_says_that_it_leaves_a_dispute_out(reviewed, cli):
    assert "disputed" not in cli("export", "a-x", "-o", "calm.sssom.tsv").err
    reviewed.review("a-x", [Decision(A + "Leaf", x(1), Verdict.REJECT)], reviewer="two")
    assert "left out 1 disputed pair(s)" in cli("export", "a-x", "-o", "torn.sssom.tsv").err


def test_the_same_content_makes_no_run_and_another_ontology_is_refused(reviewed, tmp_path):
    assert not reviewed.update("a-x", target=obo(tmp_path / "shuffled.obo", *OLD[::-1])).new_run
    with pytest.raises(InputError, match="Check --source and --target"):
        reviewed.update("a-x", target=KITCHEN)
    assert (len(reviewed.list().runs), len(reviewed.list().versions)) == (1, 2)


def test_history_is_compared_restored_and_pruned(reviewed, cli):
    before = statuses(reviewed)
    cli("update", "a-x", "--target", "new.obo")
    assert x(10) in {row["object"] for row in cli("diff", "a-x@1", "a-x@2", "--json").json["added"]}
    assert cli("diff", "x@1", "new.obo", "--json").json["changes"][0]["kind"] == "NewSynonym"
    cli("restore", "a-x", 1)
    assert statuses(reviewed) == before
    assert cli("update", "a-x", "--json").json["run"] == 4
    after = statuses(reviewed)
    assert cli("prune", "a-x", "--json").json["versions"] == ["x@1"]
    assert (statuses(reviewed), len(reviewed.decisions("a-x"))) == (after, 6)


def test_an_interrupted_update_leaves_the_run_before(reviewed, home, tmp_path):
    def stop(event: ProgressEvent):
        if event.stage == "write":
            raise KeyboardInterrupt

    before = statuses(reviewed)
    with type(reviewed)(home, progress=stop) as other, pytest.raises(KeyboardInterrupt):
        other.update("a-x", target=tmp_path / "new.obo")
    assert statuses(reviewed) == before
    assert reviewed.update("a-x", target=tmp_path / "new.obo").run == 2


def test_an_imported_alignment_is_checked_and_carried_over(workspace, tmp_path):
    source = turtle(tmp_path, "a", classes("P", "Q < P", "R"))
    target = turtle(tmp_path, "b", classes("U", "V", "W"))
    workspace.import_mappings(source, target, mapping_file(tmp_path, "P = U .9", "Q = V .8", "R = W .7"))
    result = workspace.update(
        "a-b", target=turtle(tmp_path, "b", classes("U", "V") + ":U owl:disjointWith :V .")
    )
    assert [change.object for change in result.removed] == [B + "W"]
    assert "unsatisfiable" in {change.object: change.reason for change in result.needs_review}[B + "V"]
    assert len(workspace.mappings("a-b")) == 2


def edited(lines, generator):
    lines, words = list(lines), ["steel", "timber", "bowl", "gilt", "door", "lamp", "item"]
    for _ in range(generator.randint(1, 12)):
        place, text = generator.randrange(len(lines)), " ".join(generator.sample(words, 2))
        subject, new = lines[place].split()[0], f":n{generator.getrandbits(20)}"
        lines[place] = generator.choice(
            [
                f'{subject} a owl:Class ; rdfs:label "{text}" ; rdfs:subClassOf :door .',
                f'{lines[place]} {subject} skos:altLabel "{text}" .',
                f"{lines[place]} {subject} owl:deprecated true .",
                f'{lines[place]} {new} rdfs:subClassOf {subject} ; rdfs:label "{text}" .',
                f"{new} a owl:Class .",
            ]
        )
    return lines


UNHEARD_OF = ("violin", "glacier", "otter", "comet")


@pytest.mark.parametrize(("method", "rounds"), [("lace", 4), ("sorbet", 1), ("bertmap", 2), ("edit", 3)])
def test_update_agrees_with_the_long_way_over_random_edits(workspace, tmp_path, method, rounds):
    *files, _ = workshop(tmp_path)
    options = {"model": MINILM, "steps": 2, "candidates": 3}
    workspace.match(
        *files, method=method, precision="fp32", repair="horn", **({} if method == "lace" else options)
    )
    sides = [[line for line in file.read_text().splitlines() if line.startswith(":")] for file in files]
    generator = random.Random(method)
    for turn in range(rounds):
        fresh = f':fresh{turn} a owl:Class ; rdfs:label "{UNHEARD_OF[turn]}" .'
        before = {m.claim for m in workspace.mappings("a-b")}
        sides = [[*edited(lines, generator), fresh] for lines in sides]
        source, target = (
            turtle(tmp_path, name, "\n".join(lines)) for name, lines in zip("ab", sides, strict=True)
        )
        quick = workspace.update("a-b", source=source, target=target)
        long_way = workspace.update("a-b", full=True)
        assert "train" not in quick.seconds
        assert (long_way.added, long_way.removed) == ((), ())
        live = [{e.iri for e in read_ontology(file).classes if not e.deprecated} for file in (source, target)]
        after = {m.claim for m in workspace.mappings("a-b")}
        added, removed = (
            {(c.subject, c.object, c.relation) for c in own} for own in (quick.added, quick.removed)
        )
        assert (added, removed) == (after - before, before - after)
        assert all(subject in live[0] and other in live[1] for subject, other, _ in after)
        assert (A + f"fresh{turn}", B + f"fresh{turn}", "=") in added
        assert len(after & before) > len(before) / 2


def test_a_table_s_plain_ids_outlast_its_name_and_a_changed_mapping_waits(workspace, tmp_path):
    for name, label in (("terms", "leaf"), ("terms-2", "tractor"), ("terms-3", "tractor\n3,bud")):
        (tmp_path / f"{name}.csv").write_text(f"id,label\n2,root\n1,{label}\n")
    first, pair = tmp_path / "terms.csv", (A + "Leaf", "https://ontolace.invalid/terms#1")
    (file := tmp_path / "theirs.tsv").write_text("\t".join(pair))
    workspace.import_mappings(turtle(tmp_path, "a", classes("Leaf")), first, file, name="kept")
    assert [c.kind for c in workspace.diff(first, tmp_path / "terms-2.csv").source_changes] == ["NodeRename"]
    for name in ("terms-2", "terms-2", "terms-3"):
        assert (
            workspace.update("kept", target=tmp_path / f"{name}.csv", report=tmp_path / f"{name}.md").waiting
            == 1
        )
    assert "renamed" in (tmp_path / "terms-2.md").read_text()
    assert "changed its meaning" in workspace.queue("kept")[0].reason
    workspace.review("kept", [Decision(*pair, Verdict.ACCEPT)])
    assert workspace.update("kept").waiting == 0
