"""An SSSOM file is edited as a table, and keeps every byte that no edit touches."""

import csv
import io

from hypothesis import given
from hypothesis import strategies as st
from support import A, B, classes, mapping_file, turtle

from ontolace.exchange.formats import read_kept, read_mappings
from ontolace.exchange.slots import join_values, split_values
from ontolace.exchange.sssom_table import SssomTable

HEAD = f"#mapping_set_id: https://example.org/set\n#curie_map:\n#  a: {A}\n#  b: {B}\n"
cells = st.text("a é\"'#,\t\n\u2028|", max_size=4)


@st.composite
def saved_sets(draw):
    """A set as any editor or spreadsheet may have saved it."""
    columns = draw(st.permutations(["subject_id", "predicate_id", "object_id", "comment", "Mine"]))
    delimiter, end = draw(st.sampled_from("\t,;")), draw(st.sampled_from(["\n", "\r\n", "\r"]))
    quoting, text = draw(st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])), io.StringIO(newline="")
    text.write(HEAD.replace("\n", draw(st.sampled_from([end, "\n"]))))
    for number in range(-1, draw(st.integers(0, 5))):
        own = {
            "subject_id": f"a:{draw(st.integers(0, 9))}",
            "predicate_id": "skos:exactMatch",
            "object_id": f"b:{number}",
        }
        values = (
            columns
            if number < 0
            else [own.get(column) or draw(cells).lstrip("# \t\n\u2028") for column in columns]
        )
        csv.writer(line := io.StringIO(), delimiter=delimiter, quoting=quoting).writerow(values)
        text.write(
            line.getvalue().removesuffix("\r\n") + end + draw(st.sampled_from(["", "", end, f"# note{end}"]))
        )
    whole = text.getvalue().removesuffix(draw(st.sampled_from(["", end])))
    return whole.encode(draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16"])))


@given(saved_sets(), cells)
def test_any_table_keeps_its_bytes_and_takes_a_row_back_without_trace(content, comment):
    found = read_kept(content, "")
    table = SssomTable(found)
    assert table.to_bytes() == content
    table.add(
        {
            "subject_id": "a:5",
            "predicate_id": "skos:closeMatch",
            "object_id": "b:new",
            "comment": f"c{comment}",
        }
    )
    again = SssomTable(more := read_kept(table.to_bytes(), ""))
    (new,) = (own for own in again.rows if own.statement.object == B + "new")
    assert again.cells(new)["comment"] == " ".join(f"c{comment}".splitlines()).strip()
    assert [m for m in more.mappings if m.object != B + "new"] == list(found.mappings)
    new.is_removed = True
    assert again.to_bytes() == content


@given(st.lists(st.text("a|\\", min_size=1)))
def test_a_bar_within_a_value_comes_back(values):
    assert split_values(join_values(values)) == values


def test_the_head_speaks_for_every_row_and_lint_checks_justifications(workspace, tmp_path):
    head = f"#curie_map:\n#  a: {A}\n#  b: {B}\n#mapping_date: 2020-02-03\n"
    rows = "subject_id\tpredicate_id\tobject_id\tmapping_justification\treviewer_label\n"
    for name, why in (("P", "semapv:ManualMappingCuration"), ("Q", ""), ("R", "semapv:GutFeeling")):
        rows += f"a:{name}\tskos:exactMatch\tb:{name}\t{why}\tR\\|D team\n"
    (file := tmp_path / "set.sssom.tsv").write_text(head + rows)
    assert {(d.reviewer, d.at[:10]) for d in read_mappings(file).decisions} == {("R|D team", "2020-02-03")}
    sides = [turtle(tmp_path, name, classes("P", "Q", "R")) for name in "ab"]
    assert [problem.line for problem in workspace.lint(*sides, file).problems] == [7, 8]
    workspace.convert(mapping_file(tmp_path, "P = P"), out := tmp_path / "out.sssom.tsv")
    assert "# sssom_version: '1.1'" in out.read_text()
    file.write_text(f"{head}#subject_type: rdfs literal\n{rows}")
    assert read_mappings(file).mappings == ()
