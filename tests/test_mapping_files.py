import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sssom.constants import DEFAULT_VALIDATION_TYPES
from sssom.parsers import parse_sssom_table
from sssom.validators import validate
from support import CASES, A, B

from ontolace import InputError, Mapping, Relation
from ontolace.evaluate.metrics import evaluate
from ontolace.exchange.formats import read_mappings, write_mappings
from ontolace.model.mapping import MappingSet


def core(mappings):
    return [(m.subject, m.object, m.relation, m.score) for m in mappings]


@pytest.mark.parametrize("case", sorted((CASES / "mappings").iterdir()), ids=lambda path: path.name)
def test_a_file_as_people_save_it(case):
    expected = json.loads((case / "expected.json").read_text())
    if "error" in expected:
        with pytest.raises(InputError, match=expected["error"]):
            read_mappings(case / expected["file"])
    else:
        wanted = [(p["subject"], p["object"], p["relation"], p["confidence"]) for p in expected["pairs"]]
        assert core(read_mappings(case / expected["file"]).mappings) == wanted


iris = st.text("ab1_#/%é(&<\"'=,;", min_size=1, max_size=6).map(A.__add__)
scores = st.integers(0, 1000).map(lambda number: number / 1000)
labels = st.text("a#\"'\t=,é", max_size=5)


@pytest.mark.parametrize("ending", [".sssom.tsv", ".rdf", ".tsv"])
@given(st.lists(st.builds(Mapping, iris, iris, st.sampled_from(Relation), scores, subject_label=labels)))
def test_what_is_written_is_read_back(tmp_path_factory, ending, mappings):
    path = tmp_path_factory.getbasetemp() / f"out{ending}"
    write_mappings(MappingSet(tuple(mappings)), path)
    assert core(read_mappings(path).mappings) == core(mappings)


def test_sssom_py_keeps_and_accepts_every_row(tmp_path):
    subjects = [
        A + "Leaf",
        A + "caf%C3%A9",
        A + "a(b)",
        A + "é",
        "urn:x:1",
        "http://purl.obolibrary.org/obo/NO_1",
    ]
    mappings = [
        Mapping(iri, f"{B}{n}", Relation.NARROWER, 0.5, origin, 'a "#" sign', "NA")
        for n, (iri, origin) in enumerate(zip(subjects, ["exact", "model", "imported"] * 2, strict=True))
    ]
    path = tmp_path / "out.sssom.tsv"
    write_mappings(MappingSet(tuple(mappings), name="a: b", date="2026-01-01"), path)
    assert path.read_bytes().startswith(b"# curie_map:")
    parsed = parse_sssom_table(path)
    assert sorted(map(parsed.converter.expand, parsed.df["subject_id"])) == sorted(subjects)
    assert not any(report.results for report in validate(parsed, DEFAULT_VALIDATION_TYPES).values())


def test_unknown_pairs_and_other_relations_count_neither_way():
    reference = [Mapping("a", "x"), Mapping("b", "y"), Mapping("c", "z", Relation.UNKNOWN)]
    found = [Mapping("a", "x"), Mapping("a", "x"), Mapping("c", "z"), Mapping("d", "w", Relation.NARROWER)]
    scores = evaluate([*found, Mapping("e", "v"), Mapping("f", "u")], reference)
    assert (scores.precision, scores.recall, scores.f1, scores.ignored) == (1 / 3, 1 / 2, 2 / 5, 2)


def test_aml_gets_its_published_score(cli, benchmarks):
    anatomy = benchmarks / "anatomy"
    scores = cli("evaluate", anatomy / "systems/AML-2019.rdf.gz", anatomy / "reference.rdf", "--json").json
    assert round(scores["f1"], 3) == 0.943
