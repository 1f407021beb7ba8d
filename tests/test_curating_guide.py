import csv
import re
import shlex
import subprocess

from support import ROOT, valid_sssom


def test_the_week_runs_as_it_is_told(cli, tmp_path, monkeypatch):
    values = {"EXAMPLES": str(ROOT / "examples"), "ORCID": "0000-0001-0000-0009"}
    for role in ("AUTHOR", "COMMITTER"):
        values |= {f"GIT_{role}_NAME": "test", f"GIT_{role}_EMAIL": "test@example.org"}
    for name, value in values.items():
        monkeypatch.setenv(name, value)
    printed, blocks = (
        "",
        re.findall(r"(?ms)^```(sh|text)\n(.*?)^```", (ROOT / "docs/curating.md").read_text()),
    )
    for kind, block in blocks:
        if kind == "text":
            assert printed.startswith(block)
            continue
        printed = ""
        for line in block.splitlines():
            if not line.startswith("ontolace"):
                printed += subprocess.run(line, shell=True, check=True, capture_output=True, text=True).stdout
                continue
            if "--from fruit.csv" in line:
                accept_all(tmp_path / "fruit.csv")
            outcome = cli(*shlex.split(line.replace("$ORCID", values["ORCID"]), comments=True)[1:])
            assert outcome.status == 3 * line.endswith("exits with 3"), outcome.err
            printed += outcome.out
    assert len(valid_sssom(tmp_path / "kitchen-shop.sssom.tsv").df) == 12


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
