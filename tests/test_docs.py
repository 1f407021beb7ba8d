"""Runs what the docs show."""

import ast
import csv
import doctest
import importlib
import re
import shlex
import shutil
import subprocess
from collections import Counter

import pytest
import typer
from support import ROOT, valid_sssom

import ontolace
from ontolace.cli.main import app

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
ORCID = "0000-0001-0000-0009"


def blocks(page, kinds):
    return re.findall(rf"(?ms)^```({kinds})\n(.*?)^```", (ROOT / page).read_text(encoding="utf-8"))


@pytest.fixture
def follow(cli, tmp_path, monkeypatch):
    """Runs a page's shell blocks in a folder with the examples. A text block must be in what they printed."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    values = {"EXAMPLES": str(ROOT / "examples"), "ORCID": ORCID}
    for role in ("AUTHOR", "COMMITTER"):
        values |= {f"GIT_{role}_NAME": "test", f"GIT_{role}_EMAIL": "test@example.org"}
    for name, value in values.items():
        monkeypatch.setenv(name, value)

    def run(line):
        if not line.startswith("ontolace"):
            return subprocess.run(line, shell=True, check=True, capture_output=True, text=True).stdout
        outcome = cli(*shlex.split(line.replace("$ORCID", ORCID), comments=True)[1:])
        assert outcome.status == 3 * line.endswith("exits with 3"), outcome.err
        return outcome.out

    def follow(page, before=lambda line: None):
        printed = ""
        for kind, block in blocks(page, "sh|text"):
            if kind == "text":
                # Scores differ in their last digits between processors.
                pattern = re.sub(r"[01]\\\.\d+", r"[01]\\.\\d+", re.escape(block))
                assert re.search(pattern, printed), printed
                continue
            printed = ""
            for line in [block] if "<<" in block else block.splitlines():
                if not line.startswith("make "):
                    before(line)
                    printed += run(line)

    return follow


def test_the_readme_shows_what_it_prints(follow, tmp_path, capsys):
    follow("README.md")
    (tmp_path / "food.sssom.tsv").unlink()
    ((_, example),) = blocks("README.md", "python")
    exec(example, {})
    assert "Yoghurt = yogurt" in capsys.readouterr().out
    assert (tmp_path / "food.sssom.tsv").exists()


def test_the_tutorial_ends_with_a_valid_set(follow, tmp_path):
    follow("docs/tutorial.md")
    rows = valid_sssom(tmp_path / "food.sssom.tsv").df.set_index("subject_label")
    assert rows.loc["Chopping board", "object_label"] == "chopping boards"


def test_the_page_on_matching_runs(follow, workspace):
    follow("docs/match.md")
    assert {mapping.status for mapping in workspace.mappings("food")} == {"given", "predicted"}


def test_the_page_on_crosswalks_runs(follow, workspace):
    follow("docs/crosswalks.md")
    assert {m.subject_label for m in workspace.mappings("trades-to-activities") if m.status == "given"} == {
        "Dairy farms"
    }


def test_the_week_of_a_curator_runs_as_it_is_told(follow, tmp_path):
    follow("docs/curating.md", lambda line: "--from fruit.csv" in line and accept_all(tmp_path / "fruit.csv"))
    assert len(valid_sssom(tmp_path / "kitchen-shop.sssom.tsv").df) == 12


def test_the_python_page_runs(follow, capsys):
    names = {}
    for _, block in blocks("docs/python.md", "python"):
        exec(block, names)
    assert capsys.readouterr().out.endswith("done\n")
    assert len(names["workspace"].decisions("kitchen-shop")) == 1


def test_the_examples_in_docstrings_run(follow, workspace):
    names, runner = {name: getattr(ontolace, name) for name in ontolace.__all__}, doctest.DocTestRunner()
    modules = "matching crosswalk curating evaluation lookup mapping_files network workspace review versions"
    for module in (*(f"api.{name}" for name in modules.split()), "core.settings"):
        found = doctest.DocTestFinder().find(importlib.import_module(f"ontolace.{module}"))
        for test in sorted(found, key=lambda test: test.lineno or 0):
            test.globs = names | {"workspace": workspace}
            runner.run(test)
    assert runner.tries > 15 and not runner.failures


def test_every_public_method_says_what_it_does():
    for kind in (ontolace.Workspace, ontolace.ReviewSession, ontolace.Job, ontolace.Method):
        members = {name: getattr(kind, name) for name in dir(kind) if not name.startswith("_")}
        assert not [name for name, member in members.items() if not member.__doc__]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_and_links_exist(page):
    text = page.read_text(encoding="utf-8")
    for line in re.findall(r"(?m)^(?:\$ )?ontolace (\S.*)|`ontolace ([a-z][^`\n]*)`", text):
        words, command = "".join(line).partition(" #")[0].split(), typer.main.get_command(app)
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        options = {name for option in command.params for name in (*option.opts, *option.secondary_opts)}
        assert {word for word in words if re.fullmatch(r"--?[a-z][a-z-]*", word)} <= options, line
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        linked = page.parent / file if file else page
        assert linked.exists(), file
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", linked.read_text(encoding="utf-8"))
            assert anchor in {re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings}, (
                file,
                anchor,
            )


def test_the_files_that_contributors_are_sent_to_exist():
    named = re.findall(r"`(\w+/[\w/.]*)`", (ROOT / "CONTRIBUTING.md").read_text(encoding="utf-8"))
    assert len(named) > 30
    assert not [name for name in named if not ((ROOT / name).exists() or (ROOT / "ontolace" / name).exists())]


def test_no_two_classes_have_one_name():
    trees = (ast.parse(file.read_text(encoding="utf-8")) for file in ROOT.glob("ontolace/**/*.py"))
    names = Counter(node.name for tree in trees for node in tree.body if isinstance(node, ast.ClassDef))
    assert not [name for name, count in names.items() if count > 1]


def accept_all(sheet):
    with sheet.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    (lemon,) = (row for row in rows if row["subject_label"] == "Lemon")
    assert (lemon["subject_parents"], lemon["object_parents"]) == ("Citrus fruit", "citrus")
    assert "Lemon peel" in {row["subject_label"] for row in rows}
    with sheet.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(row | {"verdict": "accept"} for row in rows)
