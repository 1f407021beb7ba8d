"""The name in a label is found where an ontology's conventions show it, and nowhere else."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ontolace.matcher.names import LabelFormat, Name, in_agreement, without_markup


def names(*labels):
    conventions = LabelFormat.of(labels, [()] * len(labels))
    return [conventions.name(label) for label in labels]


@pytest.mark.parametrize(
    ("label", "plain"),
    [
        ("SO<sub>2</sub> level", "SO2 level"),
        ('<span class="x">Tilia</span> honey', "Tilia honey"),
        ("nuts &amp; bolts", "nuts & bolts"),
        ("first<br/>aid", "first aid"),
        ("*Salix* bark", "Salix bark"),
        ("10<sup>3</sup> cells", "10^3 cells"),
        ("<p>first</p><p>aid</p>", "first  aid"),
        ("NO$_2$", "NO2"),
        (r"\textit{Salix}", "Salix"),
        *(
            (text, text)
            for text in ("List<T>", "R&D; sales", "a < b > c", "2*3*4", "HLA-B*27*", "<b></b>", "&copy")
        ),
    ],
)
def test_markup_is_taken_off_and_what_only_looks_like_it_stays(label, plain):
    assert without_markup(label) == plain


@pytest.mark.parametrize(
    "labels",
    [
        ("01.1 Rope", "01.2 Sail", "02 Mast"),
        ("A - Rope", "B - Sail", "C - Mast"),
        ("[K01] Rope", "[K02] Sail", "[K10] Mast"),
        ("1. Rope", "2. Sail", "3. Mast"),
        ("Boats > Rope", "Boats > Rigging > Sail", "Boats > Mast"),
        ("Boats::Rope", "Boats::Sail", "Boats::Mast"),
        ("Rope (part)", "Sail (part)", "Mast [spar]"),
    ],
)
def test_a_convention_is_taken_off(labels):
    assert [name.text for name in names(*labels)] == ["Rope", "Sail", "Mast"]


def test_what_is_taken_off_becomes_context():
    assert names("Boats > Rigging > Sail", "Boats > Rope", "Boats > Mast")[0].path == ("Rigging", "Boats")
    assert names("Food > Nuts / seeds", "Food > Rice", "Food > Oats")[0].text == "Nuts / seeds"
    assert LabelFormat(codes=True).name("B12 Deficiency", is_preferred=False).text == "B12 Deficiency"
    authored = names("Tilia cordata Mill.", "Salix alba L.", "Lutra lutra (Linnaeus, 1758)")
    assert authored[::2] == [Name("Tilia cordata", " Mill."), Name("Lutra lutra", " (Linnaeus, 1758)")]


@pytest.mark.parametrize(
    "labels",
    [
        ("5 mm bolt", "8 inch nail", "12 volt battery"),
        ("2012 Summer Games", "2016 Summer Games", "2020 Summer Games"),
        ("12 Angry Men", "Casablanca", "Vertigo", "Rashomon"),
        ("milk (dried)", "milk (fresh)", "figs (dried)", "figs (fresh)"),
        ("E. coli", "S. aureus", "B. subtilis"),
        ("age > 65", "age > 18", "age > 40"),
        ("input / output", "black / white", "on / off"),
        ("Vitamin C", "Hepatitis B", "Plan A"),
        ("Delta Air Lines Inc.", "General Motors Co.", "Bank of Ireland Ltd."),
        ("Rh (+)", "Kell (+)", "Duffy (-)"),
    ],
)
def test_what_belongs_to_the_name_stays(labels):
    assert names(*labels) == list(map(Name, labels))


def test_a_label_that_both_ontologies_have_is_read_alike():
    labels = ("milk", "Milk (dried)", "figs", "oats", "rice"), ("milk (dried)", "peas (dried)", "eggs (raw)")
    one, other = in_agreement([LabelFormat.of(own, [()] * len(own)) for own in labels], labels)
    assert (one.name("Milk (dried)"), other.name("milk (dried)")) == (
        Name("Milk (dried)"),
        Name("milk (dried)"),
    )
    assert other.name("peas (dried)") == Name("peas", " (dried)")


@given(st.lists(st.text("Ab1. >(<i/)&;*", min_size=1, max_size=16).filter(str.strip), min_size=1, max_size=6))
def test_no_label_loses_its_whole_name(labels):
    assert all(name.text.strip() for name in names(*labels))
