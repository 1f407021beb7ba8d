import json
import subprocess
import sys

import pytest
from support import A, B, classes, turtle

from ontolace import InputError, Workspace
from ontolace.core.iri import OBO

HEAD = f"#curie_map:\n#  a: {A}\n#  b: {B}\n#  c: http://example.org/c#\n"
COLUMNS = "subject_id\tpredicate_id\tobject_id\tpredicate_modifier\tobject_label\tcomment\n"
#: The line of the first row.
FIRST = 6


@pytest.fixture
def sides(tmp_path):
    one = (
        classes("Plant", "Tool", "Leaf < Plant", "Bud < Plant", "Saw < Tool")
        + ":Plant owl:disjointWith :Tool ."
    )
    other = classes("Flora", "Blade < Flora", "Shoot < Flora", "Edge < Flora", "Old", "Gone")
    other += ':Blade rdfs:label "blade" ; obo:hasAlternativeId "b:Merged" . :Shoot rdfs:label "shoot" .'
    other += f":Old owl:deprecated true ; <{OBO}IAO_0100001> :Shoot . :Gone owl:deprecated true ."
    return turtle(tmp_path, "a", one), turtle(tmp_path, "b", other)


def write(folder, *rows):
    lines = (row.replace(" = ", " skos:exactMatch ").replace(" < ", " skos:broadMatch ") for row in rows)
    text = "".join(line.replace(" ", "\t").replace("\t-", "\t") + "\n" for line in lines)
    (folder / "set.sssom.tsv").write_text(HEAD + COLUMNS + text)
    return folder / "set.sssom.tsv"


@pytest.mark.parametrize(
    ("rows", "kind", "told", "fixed"),
    [
        (["a:Leaf = b:Blad - blade"], "unknown_id", "b:Blade (blade) has that label", None),
        (["a:Leaf = b:Blade", "a:Lef = c:Third"], "unknown_id", "a:Lef is in neither", None),
        (["a:Bud = b:Old - old"], "obsolete_id", "replaced by b:Shoot", ["a:Bud = b:Shoot - shoot"]),
        (["a:Leaf = b:Merged"], "obsolete_id", "was merged", ["a:Leaf = b:Blade"]),
        (["a:Bud = b:Gone"], "obsolete_id", "no replacement", None),
        (["a:Bud = b:Old Not"], "obsolete_id", "replaced by", None),
        (["a:Leaf = b:Shoot", "a:Bud = b:Old"], "obsolete_id", "equivalent_classes", None),
        (["a:Leaf = b:Blade - Blades x"], "changed_label", 'not "Blades"', ["a:Leaf = b:Blade - blade x"]),
        (["a:Leaf = b:Blade - lamina x"], "changed_label", "Does the mapping still hold?", None),
        (["a:Leaf = b:Blade - shoot"], "changed_label", "Is b:Shoot (shoot) meant?", None),
        (["a:Leaf = b:Blade - - x", "a:Leaf = b:Blade"], "duplicate", "line 6", ["a:Leaf = b:Blade - - x"]),
        (["a:Leaf = b:Blade", "a:Leaf = b:Blade - - x"], "duplicate", "other details", None),
        (["a:Leaf = b:Blade", "b:Blade = a:Leaf Not"], "contradiction", "line 6 says", None),
        (["a:Leaf < b:Blade", "b:Blade < a:Leaf"], "contradiction", "line 6 says", None),
        (["a:Leaf = b:Blade", "a:Leaf = sssom:NoTermFound"], "contradiction", "line 6 says", None),
        (["a:Leaf = b:Blade", "a:Bud = b:Blade"], "equivalent_classes", "together with line 6", None),
        (["a:Plant = b:Flora", "a:Saw = b:Edge"], "incoherence", "together with line 6", None),
        (["a:Leaf skos:exactMacth b:Blade"], "unreadable", "no predicate skos:exactMacth", None),
        (["a:Leaf = b:Blade Nope"], "unreadable", "'Nope'", None),
        (["a:Leaf = b:Blade", "a:Bud = d:1"], "unreadable", "the prefix d", None),
    ],
)
def test_each_problem_has_its_line_and_is_fixed_only_if_that_is_safe(
    tmp_path, sides, rows, kind, told, fixed
):
    workspace, file = Workspace(tmp_path / "home"), write(tmp_path, *rows)
    before, (problem,) = file.read_text(), workspace.lint(*sides, file).problems
    assert (problem.kind, problem.line, problem.fixable) == (kind, FIRST + len(rows) - 1, bool(fixed))
    assert told in problem.message
    result, after = workspace.lint(*sides, file, fix=True), file.read_text()
    assert (result.fixed, result.problems) == (((problem,), ()) if fixed else ((), (problem,)))
    assert after == write(tmp_path, *fixed or rows).read_text()
    assert [copy.read_text() for copy in tmp_path.glob("home/originals/*")] == [before] * bool(fixed)
    assert not (tmp_path / "home/neo4j").exists()


def test_what_may_well_be_meant_is_no_problem(tmp_path, sides):
    rows = (
        "a:Leaf = b:Blade",
        "a:Leaf < b:Blade Not",
        "a:Leaf = c:1",
        "a:Bud < b:Flora",
        "a:Bud = sssom:NoTermFound",
    )
    result = Workspace(tmp_path).lint(*sides, write(tmp_path, *rows, "a:Bud c:partOf b:Shoot"))
    assert (result.problems, result.warnings) == (
        (),
        ("1 row(s) have an id of another ontology, which was not checked (http://example.org/c#)",),
    )
    with pytest.raises(InputError, match="the right ones"):
        Workspace(tmp_path).lint(*sides, write(tmp_path, "a:Leaf = c:2"))


def test_the_command_annotates_and_fails_with_no_database_and_no_model(tmp_path, sides, monkeypatch):
    monkeypatch.setenv("ONTOLACE_HOME", str(tmp_path / "home"))
    file = write(tmp_path, 'a:Leaf = b:Blade - "100%\n::stop"')
    command = [sys.executable, "-X", "importtime", "-m", "ontolace", "lint", *sides, file.name]
    text, as_json = (
        subprocess.run([*command, *more], capture_output=True, text=True, cwd=tmp_path)
        for more in (["--format", "github"], ["--json"])
    )
    assert (text.returncode, as_json.returncode, " torch\n" in text.stderr) == (3, 3, False)
    assert text.stdout.splitlines()[:-1] == [
        "::error file=set.sssom.tsv,line=6,title=changed_label::b:Blade "
        'is called "blade", not "100%25 ::stop". Does the mapping still hold?'
    ]
    assert json.loads(as_json.stdout)["problems"][0]["line"] == FIRST
    assert not (tmp_path / "home").exists()


def test_check_fails_when_asked_to(cli, tmp_path, sides):
    file = write(tmp_path, "a:Plant = b:Flora", "a:Saw = b:Edge")
    assert cli("check", *sides, file, "--json", "--fail-on-incoherence").status == 3


def test_the_lines_of_an_alignment_file(tmp_path, benchmarks):
    sides = [benchmarks / "anatomy" / name for name in ("source.owl.gz", "target.owl.gz")]
    problems = Workspace(tmp_path).lint(*sides, file := benchmarks / "anatomy/noisy.rdf").problems
    lines = file.read_text().splitlines()
    assert {problem.kind for problem in problems} == {"incoherence", "equivalent_classes"}
    assert all("entity1" in lines[problem.line - 1] for problem in problems)
