"""Classifications as their publishers ship them."""

import random
import zipfile
from xml.sax.saxutils import escape

import openpyxl
import pytest
import xlwt
from hypothesis import given
from hypothesis import strategies as st

from ontolace import InputError
from ontolace.core.crosswalk import code_of
from ontolace.core.ontology import LabelChoice
from ontolace.ingest.code_hierarchy import parents_by_code
from ontolace.ingest.reader import read_ontology

#: Each label with its parent's.
TREE = {"Plants": "", "Trees": "Plants", "Oak": "Trees", "Elm": "Trees", "Herbs": "Plants", "Mint": "Herbs"}
CODES = ["01", "011", "0111", "0112", "012", "0121"]
ROWS = [["Flora 2020"], [], ["Flora 2020 Code", "Description"], *map(list, zip(CODES, TREE, strict=True))]
ROWS += [[], ["Source: the botanic garden, 2020."]]


def read(folder, text, **choice):
    (file := folder / "flora.csv").write_text(text, encoding="utf-8")
    return read_ontology(file, choice=LabelChoice(**choice))


def tree(ontology):
    labels = {entity.iri: entity.label for entity in ontology.classes}
    return {entity.label: "".join(map(labels.get, entity.parents)) for entity in ontology.classes}


def as_xlsx(file, sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for r, row in enumerate(rows, 1):
            for c, text in enumerate(row, 1):
                cell = sheet.cell(r, c, int(text) if text.isdecimal() else text)
                cell.number_format = "0" * len(text) if text.isdecimal() else "General"
    book.save(file)


def as_xls(file, sheets):
    book = xlwt.Workbook()
    for name, rows in sheets.items():
        sheet = book.add_sheet(name)
        for r, row in enumerate(rows):
            for c, text in enumerate(row):
                style = xlwt.easyxf(num_format_str="0" * len(text) if text.isdecimal() else "General")
                sheet.write(r, c, int(text) if text.isdecimal() else text, style)
    book.save(file)


def as_ods(file, sheets):
    def row(cells):
        filled = "".join(
            f"<table:table-cell><text:p>{escape(cell)}</text:p></table:table-cell>" for cell in cells
        )
        rest = '<table:table-cell table:number-columns-repeated="16000"/>'
        return f"<table:table-row>{filled}{rest}</table:table-row>"

    end = '<table:table-row table:number-rows-repeated="1000000"><table:table-cell/></table:table-row>'
    tables = "".join(
        f'<table:table table:name="{n}">{"".join(map(row, rows))}{end}</table:table>'
        for n, rows in sheets.items()
    )
    spaces = " ".join(
        f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text")
    )
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(
            "content.xml", f"<office:document-content {spaces}>{tables}</office:document-content>"
        )


@pytest.mark.parametrize("save", [as_xlsx, as_xls, as_ods])
def test_a_workbook_keeps_leading_zeros_and_leaves_out_titles_and_notes(save, tmp_path):
    save(file := tmp_path / "download", {"About": [["Issued by", "the garden"]], "Codes": ROWS})
    ontology = read_ontology(file)
    assert list(map(code_of, ontology.classes)) == CODES
    assert tree(ontology) == TREE
    assert ontology.report["columns"]["sheet"] == ["Codes"]
    file.write_bytes(file.read_bytes()[:300])
    with pytest.raises(InputError, match="damaged"):
        read_ontology(file)


def test_two_sheets_of_codes_need_a_choice(cli, tmp_path):
    as_xlsx(tmp_path / "flora.xlsx", {"2010": ROWS[:5], "2020": ROWS})
    assert "--sheet" in cli("ingest", "flora.xlsx").error
    assert cli("ingest", "flora.xlsx", "--sheet", "2020", "--json").json["classes"] == 6


@pytest.mark.parametrize(
    "text",
    [
        "Unique ID;Parent ID;Name\n7;;Plants\n3;7;Trees\n9;3;Oak\n2;3;Elm\n5;7;Herbs\n1;5;Mint",
        "Order\tLevel\tNr\tBezeichnung\n1\t1\tK9\tPlants\n2\t2\tB4\tTrees\n3\t3\tX1\tOak\n4\t3\tC7\tElm\n5\t2\tD2\tHerbs\n6\t3\tE5\tMint",
        "Major,Minor,Detailed,Title\n10-00,,,Plants\n,10-10,,Trees\n,,10-11,Oak\n,,10-12,Elm\n,10-20,,Herbs\n,,10-21,Mint",
        "Level 1,Level 2,Level 3\nPlants,Trees,Oak\nPlants,Trees,Elm\nPlants,Herbs,Mint",
        "Level 1,Level 2,Level 3\nPlants,Trees,Oak\n,,Elm\n,Herbs,Mint",
        "ID,Tier 1,Tier 2,Tier 3\n8,Plants,,\n4,Plants,Trees,\n6,Plants,Trees,Oak\n7,Plants,Trees,Elm\n"
        "3,Plants,Herbs,\n5,Plants,Herbs,Mint",
        "Segment,Segment Title,Family,Family Title,Code,Title\n1,Plants,15,Trees,77,Oak\n"
        "1,Plants,15,Trees,78,Elm\n1,Plants,16,Herbs,79,Mint",
        "id,category\n1,Plants > Trees > Oak\n2,Plants > Trees > Elm\n3,Plants > Herbs > Mint",
        "code,name,path\nq1,Oak,Plants/Trees\nq2,Elm,Plants/Trees\nq3,Mint,Plants/Herbs",
        "Plants\nPlants > Trees\nPlants > Trees > Oak\nPlants > Trees > Elm\n"
        "Plants > Herbs\nPlants > Herbs > Mint",
        "A|Plants\n01|Trees\n01.1|Oak\n01.2|Elm\n02|Herbs\n02.1|Mint",
        "Code,Title\n31-33,Plants\n311,Trees\n3111,Oak\n3112,Elm\n332,Herbs\n3321,Mint",
        "Code,Title\n1000,Plants\n1100,Trees\n1110,Oak\n1120,Elm\n1200,Herbs\n1210,Mint",
    ],
)
def test_each_way_of_giving_parents(text, tmp_path):
    assert tree(read(tmp_path, text)) == TREE


@given(st.integers(5, 400), st.randoms(), st.sampled_from(["", "T"]), st.floats(0.7, 1))
def test_serial_numbers_make_no_hierarchy(count, generator, letter, share):
    numbers = generator.sample(range(1, count + 1), round(share * count))
    assert parents_by_code([f"{letter}{number}" for number in numbers]) == {}


def test_further_columns_are_context_but_exclusions_are_not(tmp_path):
    ontology = read(
        tmp_path,
        "item no,label_en,label_fi,specimen,unit,Includes,Excludes,price\n"
        "0042,Glucose,Glukoosi,Urine,mg/dL,dipstick tests,blood sugar,3.5\n0043,Iron,Rauta,Serum,N/A,,,4",
    )
    glucose, iron = ontology.classes
    assert (code_of(glucose), [(own.written, own.language) for own in glucose.labels]) == (
        "0042",
        [("Glucose", "en"), ("Glukoosi", "fi")],
    )
    assert glucose.context == ("specimen: Urine", "unit: mg/dL", "Includes: dipstick tests")
    assert iron.context == ("specimen: Serum",)
    assert "These columns were not read: Excludes, price" in ontology.warnings


@pytest.mark.parametrize(
    ("text", "role"),
    [
        ("Old code,New code,Title\n11,21,Oak\n12,22,Elm", "id"),
        ("Code,Latin,Vernacular\n11,Quercus,Oak\n12,Ulmus,Elm", "label"),
    ],
)
def test_an_ambiguous_table_names_its_columns_and_the_option(text, role, tmp_path):
    with pytest.raises(InputError, match=f"may be in '.*' or '.*--column {role}=HEADING"):
        read(tmp_path, text)
    heading = text.partition("\n")[0].split(",")[1 + (role == "label")]
    assert [entity.label for entity in read(tmp_path, text, columns=(f"{role}={heading}",)).classes] == [
        "Oak",
        "Elm",
    ]


def test_what_ingest_was_told_holds_for_the_file_and_its_next_release(cli, workspace, tmp_path):
    (tmp_path / "a.csv").write_text("Old code,New code,Title\n11,021,Oak\n12,022,Elm")
    (tmp_path / "b.csv").write_text("code,title\n021,Oak\n022,Elm\n023,Ash")
    told = cli("ingest", "a.csv", "--column", "id=New code", "--namespace", "https://example.org/tree/")
    assert "id: New code" in told.out
    assert cli("ingest", "a.csv", "--json").json["new"] is False
    assert cli("ingest", "b.csv", "--name", "a").status == 0
    stored = {entity.iri: entity.code for entity in workspace.show("a")[1].classes}
    assert stored == {f"https://example.org/tree/{code}": code for code in ("021", "022", "023")}
    assert "no role 'colour'" in cli("ingest", "a.csv", "--column", "colour=Title").error
    assert "it has 'Old code'" in cli("ingest", "a.csv", "--column", "id=Number").error


def test_a_table_with_headings_alone_is_refused(tmp_path):
    (file := tmp_path / "empty.csv").write_text("Code,Description\n")
    with pytest.raises(InputError, match="no classes"):
        read_ontology(file, file.name)


def test_random_bytes_are_no_table(tmp_path):
    (file := tmp_path / "junk.xlsx").write_bytes(random.Random(0).randbytes(300))
    with pytest.raises(InputError, match="no text"):
        read_ontology(file, file.name)
