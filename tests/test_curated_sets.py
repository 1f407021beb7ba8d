import difflib
import gzip
import itertools

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st
from support import A, B, classes, mapping_file, turtle, valid_sssom

from ontolace import Decision, InputError, Relation, Verdict
from ontolace.exchange.formats import read_mappings

ME, COLLEAGUE = "0000-0001-0000-0009", "0000-0002-0000-0006"
HEAD = f"""#mapping_set_id: https://example.org/plants.sssom.tsv
#license: https://creativecommons.org/licenses/by/4.0/
#ours: kept as it is
#curie_map:
#  a: {A}
#  b: {B}
#  c: http://example.org/c#
#  orcid: https://orcid.org/
"""
COLUMNS = "subject_id predicate_id predicate_modifier object_id mapping_justification"
COLUMNS += " author_id confidence comment mine"


def row(subject, other, predicate="skos:exactMatch", modifier="", comment="", author=COLLEAGUE):
    cells = (
        subject,
        predicate,
        modifier,
        other,
        "semapv:ManualMappingCuration",
        f"orcid:{author}",
        "",
        comment,
        "x",
    )
    return "\t".join(cells) + "\n"


ROWS = [
    row("a:Bud", "b:Shoot", modifier="Not"),
    row("a:Leaf", "b:Blade", comment="old"),
    row("a:Leaf", "c:Lamina"),
    row("a:Root", "b:Radix", "c:develops_into"),
    row("a:Seed", "sssom:NoTermFound"),
    row("a:Thorn", "b:Piece", "skos:broadMatch"),
]
TEXT = HEAD + COLUMNS.replace(" ", "\t") + "\n" + "".join(ROWS)


def say(verdict, subject, other="", relation="=", **more):
    return Decision(A + subject, other and B + other, Verdict(verdict), Relation(relation), **more)


def changes(before, after):
    lines = difflib.ndiff(*(text.splitlines(keepends=True) for text in (before, after)))
    return [line for line in lines if line[0] in "+-"]


class Curator:
    def __init__(self, workspace, folder):
        self.workspace, self.file = workspace, folder / "plants.sssom.tsv"
        self.sides = (
            turtle(folder, "a", classes("Bud", "Leaf", "Root", "Seed", "Stem", "Thorn")),
            turtle(folder, "b", classes("Blade", "Kernel", "Piece", "Radix", "Shoot", "Stalk")),
        )
        self.file.write_text(TEXT)

    def take(self):
        return self.workspace.import_mappings(*self.sides, self.file)

    def decide(self, *decisions, reviewer=ME):
        return self.workspace.review("a-b", decisions, reviewer=reviewer)

    def write(self, **options):
        before = self.file.read_text()
        self.result = self.workspace.export_into("a-b", self.file, **options)
        return changes(before, self.file.read_text())

    def edit(self, old, new):
        assert old in self.file.read_text()
        self.file.write_text(self.file.read_text().replace(old, new))

    @property
    def counts(self):
        return self.result.added, self.result.changed, self.result.removed, self.result.unchanged

    @property
    def mapped(self):
        return {(m.subject[len(A) :], m.object[len(B) :]): m.status for m in self.workspace.mappings("a-b")}


@pytest.fixture
def curator(workspace, tmp_path):
    own = Curator(workspace, tmp_path)
    own.take()
    return own


def test_with_no_decision_the_file_comes_back_as_it_was(curator, tmp_path):
    assert (curator.write(), curator.counts) == ([], (0, 0, 0, 6))
    curator.workspace.export("a-b", tmp_path / "out.sssom.tsv")
    assert (tmp_path / "out.sssom.tsv").read_text() == TEXT
    assert {(d.verdict, d.reviewer) for d in curator.workspace.decisions("a-b")} == {
        ("reject", f"orcid:{COLLEAGUE}"),
        ("no_match", f"orcid:{COLLEAGUE}"),
    }


def mine(*arguments, **more):
    return row(*arguments, author=ME, **more)


@pytest.mark.parametrize(
    ("decision", "old", "new"),
    [
        (say("accept", "Stem", "Stalk"), None, mine("a:Stem", "b:Stalk").replace("\tx", "\t")),
        (say("no_match", "Stem"), None, mine("a:Stem", "sssom:NoTermFound").replace("\tx", "\t")),
        (
            say("reject", "Leaf", "Blade", comment="two\nlines"),
            1,
            mine("a:Leaf", "b:Blade", modifier="Not", comment="old; two lines"),
        ),
        (say("accept", "Leaf", "Blade", "<"), 1, mine("a:Leaf", "b:Blade", "skos:broadMatch", comment="old")),
        (say("accept", "Leaf", "Blade", comment="sure"), 1, row("a:Leaf", "b:Blade", comment="old; sure")),
        (say("no_match", "Leaf"), 1, mine("a:Leaf", "sssom:NoTermFound", comment="old")),
        (say("accept", "Bud", "Shoot"), 0, mine("a:Bud", "b:Shoot")),
        (say("accept", "Seed", "Kernel"), 4, mine("a:Seed", "b:Kernel")),
    ],
)
def test_one_decision_is_one_line_and_undo_takes_it_back(curator, decision, old, new):
    curator.decide(decision)
    assert sorted(curator.write()) == [f"+ {new}", *([] if old is None else [f"- {ROWS[old]}"])]
    assert curator.counts == ((1, 0, 0, 6) if old is None else (0, 1, 0, 5))
    subjects = [line.partition("\t")[0] for line in curator.file.read_text().splitlines() if line[:2] == "a:"]
    assert subjects == sorted(subjects)
    assert curator.write() == []
    curator.workspace.undo("a-b", reviewer=ME)
    curator.write()
    assert curator.file.read_text() == TEXT


def test_edits_made_meanwhile_are_merged(curator):
    curator.decide(say("reject", "Leaf", "Blade"), say("accept", "Stem", "Stalk"))
    curator.edit("old", "theirs")
    curator.edit(ROWS[5], row("a:Stem", "b:Stalk"))
    assert curator.write() == [
        "- " + row("a:Leaf", "b:Blade", comment="theirs"),
        "+ " + mine("a:Leaf", "b:Blade", modifier="Not", comment="theirs"),
    ]


@pytest.mark.parametrize(
    ("decision", "old", "new"),
    [
        (say("accept", "Stem", "Stalk"), ROWS[5], ROWS[5] + row("a:Stem", "b:Stalk", modifier="Not")),
        (say("accept", "Stem", "Stalk"), ROWS[5], ROWS[5] + row("b:Stalk", "a:Stem", "skos:broadMatch")),
        (say("accept", "Stem", "Stalk"), ROWS[5], ROWS[5] + row("a:Stem", "sssom:NoTermFound")),
        (say("reject", "Stem", "Stalk"), ROWS[5], ROWS[5] + row("a:Stem", "b:Stalk")),
        (say("no_match", "Stem"), ROWS[5], ROWS[5] + row("a:Stem", "b:Stalk")),
        (say("accept", "Leaf", "Blade"), ROWS[1], ""),
    ],
)
def test_a_clash_is_named_and_stays_a_dispute_until_someone_decides_again(curator, decision, old, new):
    curator.decide(decision)
    curator.edit(old, new)
    theirs = curator.file.read_text()
    with pytest.raises(InputError, match="line 16 now says" if new else "has been deleted"):
        curator.write()
    assert curator.file.read_text() == theirs
    assert "disputed" in curator.take().warnings[-1]
    assert (curator.write(), "disputed" in curator.result.warnings[0]) == ([], True)
    assert curator.workspace.queue("a-b")[0].reason == "Reviewers disagree"
    curator.take()
    curator.decide(decision)
    assert curator.write()
    assert curator.result.warnings == ()
    assert curator.workspace.lint(*curator.sides, curator.file).problems == ()


def test_importing_again_takes_in_edits_and_deletions_and_keeps_every_decision_made_here(curator):
    curator.decide(say("accept", "Stem", "Stalk"), say("accept", "Root", "Radix"))
    curator.write()
    curator.decide(say("reject", "Thorn", "Piece", "<"))
    curator.edit(ROWS[0], row("a:Bud", "b:Shoot"))
    curator.edit(ROWS[1], "")
    curator.edit(ROWS[4], "")
    curator.edit(mine("a:Stem", "b:Stalk").replace("\tx", "\t"), "")
    curator.decide(say("accept", "Seed", "Piece", "<"))
    assert "They still hold" in curator.take().warnings[-1]
    kept = {("Bud", "Shoot"): "imported", ("Root", "Radix"): "accepted", ("Seed", "Piece"): "accepted"}
    assert curator.mapped == kept | {("Stem", "Stalk"): "accepted"}
    assert (curator.write(), [own.subject for own in curator.result.missing]) == ([], [A + "Stem"])
    assert sorted(line[:8] for line in curator.write(missing="withdraw")) == [
        "+ a:Seed",
        "+ a:Thor",
        "- a:Thor",
    ]
    assert (curator.mapped, len(curator.result.withdrawn)) == (kept, 1)
    assert (curator.write(), curator.result.missing) == ([], ())


@pytest.mark.parametrize("count", [1, 3])
@pytest.mark.parametrize("imports", [False, True])
def test_rows_that_a_merge_has_lost_are_listed_and_can_be_written_again(curator, cli, count, imports):
    decisions = say("accept", "Stem", "Stalk"), say("accept", "Root", "Radix"), say("reject", "Leaf", "Blade")
    curator.decide(*decisions[:count])
    written = curator.write()
    assert curator.result.copy.read_text() == TEXT
    if imports:
        curator.take()
    curator.file.write_text(theirs := TEXT + row("a:Thorn", "c:Spine"))
    stopped = cli("export", "a-b", "--into", curator.file)
    assert (stopped.status, curator.file.read_text()) == (3, theirs)
    assert all(text in stopped.out for text in ('accepted "Stem"', "--missing write", "--missing withdraw"))
    if count == 1 or not imports:
        curator.take()
    assert (
        sum(d.reviewer == ME and not d.file for d in curator.workspace.review_session("a-b").recorded())
        == count
    )
    assert sorted(curator.write(missing="write")) == sorted(written)


@pytest.mark.parametrize("imports", [False, True])
def test_an_agreement_that_a_merge_has_lost_is_missing_too(curator, imports):
    curator.decide(say("accept", "Leaf", "Blade", comment="seen"))
    written = curator.write()
    curator.file.write_text(TEXT)
    if imports:
        curator.take()
    assert (curator.write(), len(curator.result.missing)) == ([], 1)
    assert curator.write(missing="write") == written
    assert (curator.write(), curator.result.missing) == ([], ())


def test_an_export_that_fails_on_a_clash_withdraws_nothing(curator):
    curator.decide(say("accept", "Stem", "Stalk"))
    curator.write()
    curator.decide(say("accept", "Root", "Kernel"))
    curator.file.write_text(TEXT + row("a:Root", "b:Kernel", modifier="Not"))
    with pytest.raises(InputError, match="clash"):
        curator.write(missing="withdraw")
    assert curator.mapped["Stem", "Stalk"] == "accepted"


def test_what_went_into_another_copy_is_written_unasked(curator, tmp_path):
    (first := tmp_path / "first.sssom.tsv").write_text(TEXT)
    curator.decide(say("accept", "Stem", "Stalk"))
    curator.workspace.export_into("a-b", first)
    assert [line[:8] for line in curator.write()] == ["+ a:Stem"]


def test_a_colleague_s_correction_of_my_row_becomes_a_dispute(curator):
    curator.decide(say("accept", "Stem", "Stalk"))
    curator.write()
    curator.edit(mine("a:Stem", "b:Stalk").replace("\tx", "\t"), row("a:Stem", "b:Stalk", modifier="Not"))
    assert (curator.write(), "line 15 says a:Stem Not" in curator.result.missing[0].text) == ([], True)
    assert "disputed" in curator.take().warnings[-1]
    assert curator.workspace.queue("a-b")[0].reason == "Reviewers disagree"


def test_undo_spares_what_a_colleague_or_a_second_reviewer_has_added(curator):
    curator.decide(say("accept", "Stem", "Stalk"), say("accept", "Root", "Radix", comment="mine"))
    curator.decide(say("accept", "Stem", "Stalk"), reviewer=f"Second {COLLEAGUE}")
    curator.write()
    curator.edit("\tmine\t", "\tmine, and theirs\t")
    curator.workspace.undo("a-b", reviewer=ME)
    assert curator.write()[1:] == ["+ " + row("a:Stem", "b:Stalk").replace("\tx", "\t")]
    assert "someone has edited" in curator.result.warnings[0]


def test_a_rejection_holds_for_as_long_as_its_row_and_its_author_never_disputes_it(curator):
    curator.decide(say("reject", "Stem", "Stalk"), say("reject", "Root", "Radix"), reviewer=f"Me {ME}")
    curator.write()
    curator.decide(say("accept", "Root", "Radix"), reviewer=f"Me {ME}")
    curator.take()
    assert curator.mapped["Root", "Radix"] == "accepted"
    curator.workspace.undo("a-b", reviewer=f"Me {ME}")
    with pytest.warns(UserWarning, match="its rows stay"):
        curator.workspace.undo("a-b", reviewer=f"Me {ME}")
    assert (A + "Stem", "reject") in {(d.subject, d.verdict) for d in curator.workspace.decisions("a-b")}


def test_a_prefix_or_a_column_is_added_only_where_it_is_needed(curator):
    plain = (
        f"# curie_map:\r\n#   a: '{A}'\r\n#   b: '{B}'\r\nobject_id\tpredicate_id\tsubject_id\tauthor_id\r\n"
    )
    plain += "a:Leaf\towl:equivalentClass\tb:Blade\t\r\n"
    curator.file.write_bytes(plain.encode("utf-16"))
    curator.take()
    curator.decide(say("accept", "Stem", "Stalk", comment="lost"), reviewer="nobody")
    result = curator.workspace.export_into("a-b", curator.file)
    plain += "a:Stem\towl:equivalentClass\tb:Stalk\t\r\n"
    assert (curator.file.read_bytes(), len(result.warnings)) == (plain.encode("utf-16"), 2)
    curator.decide(say("reject", "Leaf", "Blade"))
    result = curator.workspace.export_into("a-b", curator.file)
    assert (result.new_columns, result.new_prefixes, result.changed) == (
        ("predicate_modifier",),
        ("orcid",),
        1,
    )
    assert curator.file.read_text("utf-16").splitlines()[3:6] == [
        "#   orcid: 'https://orcid.org/'",
        "object_id\tpredicate_id\tsubject_id\tauthor_id\tpredicate_modifier",
        f"a:Leaf\towl:equivalentClass\tb:Blade\torcid:{ME}\tNot",
    ]


def test_a_gzipped_set_keeps_its_metadata_beside_it(curator, tmp_path):
    (beside := tmp_path / "set.sssom.yml").write_text(f"curie_map:\n  a: {A}\n  b: {B}\nlicense: x\n")
    curator.file = tmp_path / "set.sssom.tsv.gz"
    curator.file.write_bytes(gzip.compress(b"subject_id\tpredicate_id\tobject_id\tauthor_id\n"))
    curator.file.chmod(0o640)
    curator.take()
    curator.decide(say("accept", "Stem", "Stalk"))
    curator.workspace.export_into("a-b", curator.file)
    assert (
        gzip.decompress(curator.file.read_bytes())
        .decode()
        .endswith(f"\na:Stem\tskos:exactMatch\tb:Stalk\torcid:{ME}\n")
    )
    assert (beside.read_text().splitlines()[3], curator.file.stat().st_mode & 0o777) == (
        "  orcid: https://orcid.org/",
        0o640,
    )


def test_known_rejections_hold_and_only_reviewed_rows_are_written_unasked(workspace, tmp_path):
    curator = Curator(workspace, tmp_path)
    curator.sides = [turtle(tmp_path, name, classes("Bud", "Leaf", "Seed", "Stem", "Root")) for name in "ab"]
    curator.file.write_text(TEXT.replace("Shoot", "Bud").replace("Blade", "Leaf"))
    workspace.match(
        *curator.sides, known=curator.file, effort="fast", output=(out := tmp_path / "out.sssom.tsv")
    )
    expected = {("Leaf", "Leaf"): "given", ("Root", "Root"): "predicted", ("Stem", "Stem"): "predicted"}
    assert curator.mapped == expected
    rows = {own["subject_id"]: own for own in valid_sssom(out).df.to_dict("records")}
    assert (rows["a:Bud"]["predicate_modifier"], rows["a:Seed"]["object_id"]) == ("Not", "sssom:NoTermFound")
    assert {rows[subject]["author_id"] for subject in ("a:Leaf", "a:Bud")} == {f"orcid:{COLLEAGUE}"}
    assert "by/4.0" in out.read_text()
    workspace.update("a-b", full=True)
    assert (curator.mapped, curator.write()) == (expected, [])
    (line,) = curator.write(statuses=["predicted"], under="Stem")
    assert line.split("\t")[4:6] == ["semapv:LexicalMatching", ""]
    assert float(line.split("\t")[6]) > 0.5
    curator.decide(say("accept", "Stem", "Stem"))
    assert curator.write()[1] == "+ " + mine("a:Stem", "b:Stem").replace("\tx", "\t")


def test_no_term_in_a_third_ontology_says_nothing_of_the_target(curator):
    header = "subject_id\tpredicate_id\tobject_id\tobject_source\n"
    rows = [
        f"a:{name}\tskos:exactMatch\tsssom:NoTermFound\t{source}\n"
        for name, source in (("Bud", "a:c"), ("Seed", "a:b"), ("Stem", "a:any"))
    ]
    curator.file.write_text(HEAD + header + "".join(rows))
    curator.take()
    assert [d.subject for d in curator.workspace.decisions("a-b")] == [A + "Seed", A + "Stem"]


def test_an_accepted_replacement_takes_its_old_row(curator, tmp_path):
    gone = ":Blade owl:deprecated true ; obo:replacedBy :Lamina ."
    curator.workspace.update(
        "a-b", target=turtle(tmp_path, "b", classes("Blade", "Lamina", "Piece", "Shoot") + gone), yes=True
    )
    curator.decide(say("accept", "Leaf", "Lamina"))
    assert curator.write() == [f"- {ROWS[1]}", "+ " + mine("a:Leaf", "b:Lamina", comment="old")]


def test_what_cannot_be_edited_is_refused(curator, cli, tmp_path):
    assert "SSSOM table" in cli("export", "a-b", "--into", mapping_file(tmp_path, "Leaf = Blade")).error
    assert "no such file" in cli("export", "a-b", "--into", "none.tsv").error
    (tmp_path / "merged.tsv").write_text(TEXT + "<<<<<<< HEAD\n")
    assert "merge conflict" in cli("export", "a-b", "--into", "merged.tsv").error
    assert "either" in cli("export", "a-b").error
    assert cli("export", "a-b", "--into", curator.file, "--json").json["unchanged"] == 6


def test_a_backup_keeps_the_set_and_what_was_written(curator, driver, tmp_path):
    curator.decide(say("accept", "Stem", "Stalk"))
    curator.write()
    curator.workspace.db_backup(tmp_path / "backup.zip")
    curator.workspace.remove("a-b", force=True)
    assert driver.execute_query("MATCH (n:OntolaceRecord) RETURN n").records == []
    driver.execute_query("MATCH (n) WHERE NOT n:OntolaceSchema DETACH DELETE n")
    curator.workspace.db_restore(tmp_path / "backup.zip")
    curator.workspace.undo("a-b", reviewer=ME)
    curator.write()
    assert curator.file.read_text() == TEXT


steps = st.one_of(
    st.builds(
        say,
        st.sampled_from(["accept", "reject"]),
        st.sampled_from(["Bud", "Leaf", "Seed"]),
        st.sampled_from(["Blade", "Shoot"]),
        st.sampled_from("==<"),
    ),
    st.builds(say, st.just("no_match"), st.sampled_from(["Bud", "Leaf"])),
    st.sampled_from(["write", "write", "undo", "discard"]),
)
NAMES = (f"a-b-{number}" for number in itertools.count())


@settings(max_examples=14, suppress_health_check=[HealthCheck.function_scoped_fixture])
@example([say("no_match", "Leaf"), say("accept", "Leaf", "Shoot")])
@example([say("accept", "Leaf", "Blade", "<"), say("reject", "Leaf", "Blade", "<")])
@given(st.lists(steps, min_size=2, max_size=7))
def test_after_any_week_the_file_says_what_the_alignment_says(workspace, tmp_path, week):
    curator, name = Curator(workspace, tmp_path), next(NAMES)
    workspace.import_mappings(*curator.sides, curator.file, name=name)
    for step in (*week, "write"):
        if step == "write":
            workspace.export_into(name, curator.file, missing="write")
        elif step == "discard":
            curator.file.write_text(TEXT)
        else:
            workspace.undo(name, reviewer=ME) if step == "undo" else workspace.review(
                name, [step], reviewer=ME
            )
    stated = {m.claim for m in read_mappings(curator.file).mappings if m.object.startswith(B)}
    assert stated == {m.claim for m in workspace.mappings(name)}
    assert {ROWS[2], ROWS[3], ROWS[5]} <= set(curator.file.read_text().splitlines(keepends=True))
    while workspace.undo(name, reviewer=ME):
        pass
    workspace.export_into(name, curator.file)
    assert curator.file.read_text() == TEXT


def test_the_real_mouse_to_human_set(workspace, benchmarks, tmp_path):
    original = (benchmarks / "formats/mp-hp.sssom.tsv").read_bytes()
    (file := tmp_path / "mp-hp.sssom.tsv").write_bytes(original)
    sides = [benchmarks / "phenotypes" / name for name in ("source.csv", "target.csv")]
    first, second, *_ = workspace.import_mappings(*sides, file, name="x").mappings
    workspace.export_into("x", file)
    workspace.export("x", tmp_path / "out.sssom.tsv")
    assert file.read_bytes() == (tmp_path / "out.sssom.tsv").read_bytes() == original
    workspace.review(
        "x", [Decision(first.subject, second.object, Verdict.ACCEPT, Relation.CLOSE)], reviewer=ME
    )
    workspace.export_into("x", file)
    (line,) = set(file.read_bytes().splitlines(keepends=True)) - set(original.splitlines(keepends=True))
    assert (line[:3], file.read_bytes().replace(line, b"")) == (b"HP:", original)
    workspace.review("x", [Decision(*first.pair, Verdict.REJECT, first.relation)], reviewer=ME)
    assert workspace.export_into("x", file).new_columns == ("predicate_modifier",)
    assert first.claim not in {m.claim for m in read_mappings(file).mappings}


def test_the_real_set_of_rejections(workspace, benchmarks, tmp_path):
    original = (benchmarks / "formats/biomappings-negative.sssom.tsv").read_bytes()
    (file := tmp_path / "negative.sssom.tsv").write_bytes(original)
    rows = [
        own
        for own in read_mappings(file).statements
        if own.fields["subject"][:5] == "doid:" and own.fields["object"][:5] == "mesh:"
    ]
    sides = [
        turtle(tmp_path, name, "\n".join(f"<{getattr(own, name)}> a owl:Class ." for own in rows))
        for name in ("subject", "object")
    ]
    workspace.import_mappings(*sides, file, name="x")
    assert len(workspace.decisions("x")) == len(rows) > 1
    assert all(d.reviewer_id.startswith("https://orcid.org/") for d in workspace.decisions("x"))
    assert (workspace.export_into("x", file).unchanged, file.read_bytes()) == (1825, original)
    workspace.review("x", [Decision(rows[0].subject, rows[-1].object, Verdict.REJECT)], reviewer=ME)
    workspace.export_into("x", file)
    lines = file.read_bytes().splitlines(keepends=True)
    (line,) = set(lines) - set(original.splitlines(keepends=True))
    assert (line[-2:], file.read_bytes().replace(line, b"")) == (b"\r\n", original)
    subjects = [own.partition(b"\t")[0] for own in lines if own[:1] != b"#"][1:]
    assert subjects == sorted(subjects)
