from pathlib import Path

from support import KITCHEN, SHOP, A, B, classes, mapping_file, turtle

MANDOLIN = "https://example.org/kitchen#Mandolin"


def test_match_repairs_and_the_reason_stays_in_the_graph(cli):
    result = cli("match", KITCHEN, SHOP, "--json").json
    assert [(r["subject"], r["object_label"]) for r in result["repair"]["removed"]] == [
        (MANDOLIN, "mandolins")
    ]
    (row,) = cli(
        "query", "MATCH (s)-[c:CANDIDATE {outcome: 'removed'}]->() RETURN s.iri, c.steps", "--json"
    ).json
    assert row["s.iri"] == MANDOLIN
    assert "is disjoint with" in row["c.steps"][-1]
    for terms in ([MANDOLIN], ["kitchen:Mandolin", "SHOP:027"], ["MANDOLINS", "mandolin"]):
        explained = cli("explain", "kitchen-shop", *terms, "--json").json[0]
        assert explained | {"weights": {}} == result["repair"]["removed"][0]
    assert "is a subclass of musical instruments (SHOP:026)" in cli("explain", "kitchen-shop", "mandolin").out
    assert "has this IRI, CURIE or label" in cli("explain", "kitchen-shop", "banjo").error
    assert cli("match", "kitchen", "shop", "--no-repair", "--json").json["mappings"] == result["mappings"] + 1


def test_a_known_mapping_outlasts_a_stronger_one(cli):
    Path("known.tsv").write_text(f"{MANDOLIN}\thttps://example.org/shop/027\t0.1\n")
    result = cli("match", KITCHEN, SHOP, "--known", "known.tsv", "--repair", "horn", "--json").json
    assert [r["subject_label"] for r in result["repair"]["removed"]] == ["Kitchen utensil"]
    assert cli("explain", "kitchen-shop", MANDOLIN, "--json").json[0]["origin"] == "known"


def test_import_turns_rows_round_and_accounts_for_the_rest(cli, tmp_path):
    ontologies = [turtle(tmp_path, name, classes("P", "Q", "R")) for name in "ab"]
    file = mapping_file(tmp_path, "P = P .5", "P = Q", "Absent = P", "Q ? R")
    file.write_text(f"{file.read_text()}{B}R\t{A}R\t<\t1\n")
    result = cli("import", *ontologies, file, "--name", "theirs", "--json").json
    assert (result["mappings"], result["left_out"], result["unknown"]) == (3, 2, 1)
    edges = "MATCH (s)-[m:MAPS_TO]->(o) RETURN s.curie + m.relation + o.curie AS m, m.warning AS w ORDER BY m"
    assert cli("query", edges, "--json").json == [
        {"m": "a:P=b:P", "w": "equivalence"},
        {"m": "a:P=b:Q", "w": "equivalence"},
        {"m": "a:R>b:R", "w": None},
    ]
    assert "the right ontologies?" in cli("check", KITCHEN, SHOP, file).error


def test_repairing_sssom_keeps_its_metadata_and_other_rows(cli, tmp_path):
    lines = [
        f"# curie_map:\n#   a: {A}\n#   b: {B}\n# license: https://example.org/licence\n",
        "subject_id\tpredicate_id\tobject_id\tmapping_justification\tconfidence\tcomment\n",
        'a:P\towl:equivalentClass\tb:P\tsemapv:ManualMappingCuration\t0.9\t"two\nlines"\n',
        "a:Absent\tskos:exactMatch\tb:Q\tsemapv:ManualMappingCuration\t0.9\t\n",
        'a:X\tskos:exactMatch\tb:X\tsemapv:LexicalMatching\t0.5\t"two\nlines"\n',
    ]
    Path("in.sssom.tsv").write_text("".join(lines))
    other = turtle(tmp_path, "b", classes("P", "Q", "X < Q") + ":P owl:disjointWith :Q .")
    cli("ingest", turtle(tmp_path, "a", classes("P", "X < P")))
    assert "1 removed" in cli("repair", "a", other, "in.sssom.tsv", "-o", "out.sssom.tsv").out
    assert Path("out.sssom.tsv").read_text() == "".join(lines[:-1])
    assert cli("check", "a", other, "out.sssom.tsv").out.startswith("Coherent")
