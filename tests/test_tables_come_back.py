"""A user's table comes back from `lookup` and `translate` with every cell as it was."""

import csv
import re
import zipfile

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont

from ontolace import InputError, Workspace
from ontolace.exchange.string_table import read_strings


@pytest.fixture
def look_up(tmp_path):
    (terms := tmp_path / "sails.csv").write_text("id,label\nS:1,jib\nS:2,mainsail\nS:3,spinnaker\n")

    def run(table, output, **options):
        workspace = Workspace(tmp_path / "home")
        return workspace.lookup_table(
            tmp_path / table, terms, effort="fast", output=tmp_path / output, **options
        )

    return run


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return book


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def with_values(path, **values):
    """Store the formulas' values, as a spreadsheet does and openpyxl does not."""
    parts = members(path)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in parts.items():
            for cell, value in values.items():
                pattern = rf'<c r="{cell}">(<f>.*?</f>)<v ?/?>(</v>)?'.encode()
                content = re.sub(pattern, rf'<c r="{cell}" t="str">\1<v>{value}</v>'.encode(), content)
            archive.writestr(name, content)


def test_a_workbook_keeps_values_rich_text_merges_and_all_its_other_parts(look_up, tmp_path):
    area = CellRichText("10", TextBlock(InlineFont(vertAlign="superscript"), "3"))
    rows = [["sail", "area", "Match ID"], ['=LOWER("JIB")', area, "mine"], ["mainsail", 2, 7], ["Checked"]]
    book = workbook(path := tmp_path / "in.xlsx", Notes=[["Read me"]], Stock=rows)
    book["Stock"].merge_cells("A4:F4")
    book.save(path)
    with pytest.raises(InputError, match="row 2 has a formula without a stored value"):
        look_up("in.xlsx", "out.xlsx", column="sail")
    with_values(path, A2="jib")

    found = look_up("in.xlsx", "out.xlsx", column="sail")
    assert found.place == "column 'sail' of sheet 'Stock'"
    before, after = members(path), members(tmp_path / "out.xlsx")
    assert [name for name in before if before[name] != after[name]] == ["xl/worksheets/sheet2.xml"]
    frame = pd.read_excel(tmp_path / "out.xlsx", "Stock").head(2)
    assert frame[["sail", "Match ID", "match_id"]].values.tolist() == [
        ["jib", "mine", "S:1"],
        ["mainsail", 7, "S:2"],
    ]
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx", rich_text=True)["Stock"]
    assert (sheet["A2"].value, sheet["B2"].value, sheet["G1"].value) == ('=LOWER("JIB")', area, "match_id")
    again = look_up("out.xlsx", "again.csv", column="sail")
    assert [own.best.curie for own in again[:2]] == ["S:1", "S:2"]
    header, first, *_ = (tmp_path / "again.csv").read_text("utf-8-sig").splitlines()
    assert (header.count("_id"), first[:13]) == (1, "jib,10³,mine,")


@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [
        (2, "00000", "00002"),
        (123456, "00000", "123456"),
        (10.7, "00.00", "10.70"),
        (1.1, "00.00", "01.10"),
        (111011, "00\\-0000", "11-1011"),
        (21, '"K"000', "K021"),
        (1.2345, "0.00", "1.2345"),
        (2, "[$-409]00000_)", "00002"),
        (2, "General", "2"),
        (1200, "#,##0", "1200"),
    ],
)
def test_a_code_is_read_as_it_is_shown(tmp_path, value, number_format, shown):
    book = workbook(path := tmp_path / "in.xlsx", Codes=[["code"], [value]])
    book["Codes"]["A2"].number_format = number_format
    book.save(path)
    assert read_strings(path, None).texts == [shown]


def test_a_cell_that_is_merged_down_the_column_stands_in_each_row(tmp_path):
    book = workbook(path := tmp_path / "in.xlsx", Port=[["sail", "n"], ["jib", 1], [None, 2], [None, 3]])
    book["Port"].merge_cells("A2:A3")
    book.save(path)
    assert read_strings(path, "sail").texts == ["jib", "jib", ""]


def test_a_sheet_is_never_guessed(tmp_path):
    path = tmp_path / "in.xlsx"
    workbook(path, Notes=[["Read me"], ["first"]], Port=[["sail"], ["jib"]], Yard=[["Sail"], ["genoa"]])
    for column in (None, "sail"):
        with pytest.raises(InputError, match=r"'Port' and 'Yard' .* --sheet"):
            read_strings(path, column)
    assert read_strings(path, None, "yard").texts == ["genoa"]
    with pytest.raises(InputError, match="it has Notes, Port, Yard"):
        read_strings(path, "sail", "Dock")


def test_answers_replace_only_earlier_answers_to_the_same_question(look_up, tmp_path):
    (tmp_path / "in.csv").write_text("fore,aft,match_id,Match Score\njib,mainsail,ticket 7,high\n")
    look_up("in.csv", "one.csv", column="fore")
    look_up("one.csv", "two.csv", column="aft")
    look_up("two.csv", "three.csv", column="fore")
    assert (tmp_path / "three.csv").read_bytes() == (tmp_path / "two.csv").read_bytes()
    with (tmp_path / "three.csv").open() as file:
        (row,) = csv.DictReader(file)
    assert [row[name] for name in ("match_id", "Match Score", "match2_id", "match3_id", "match3_for")] == [
        *("ticket 7", "high", "S:1", "S:2", "aft")
    ]


cells = st.one_of(st.none(), st.integers(0, 9), st.text("ab<&= ", min_size=1, max_size=3).map("x{}x".format))


@given(st.lists(st.lists(cells, max_size=4), max_size=5))
def test_any_sheet_keeps_its_cells_beside_the_answers(tmp_path_factory, rows):
    path, out = (tmp_path_factory.getbasetemp() / name for name in ("any.xlsx", "any-out.xlsx"))
    workbook(path, Any=[["text"], *rows])
    table = read_strings(path, "text")
    answers = [f"={number}<" for number in range(len(table.texts))]
    table.write(out, "match", {"id": answers}, "text")
    again = read_strings(out, "text")
    assert [row[: len(old)] for row, old in zip(again.rows, table.rows, strict=True)] == table.rows
    assert again.cells("match_id") == answers
