"""Clusters and translation, in the graph."""

import csv
import random
from itertools import combinations

import pandas
import pytest
from support import BODIES, E, classes, joining, orchestra, turtle, valid_sssom

from ontolace import Decision, InputError, Verdict, Workspace


def iri(short):
    return E + short.replace(":", "#")


def short(whole):
    return whole and whole.removeprefix(E).replace("#", ":")


def say(workspace, verdict, one, other="", alignment=None, reviewer="ann"):
    decision = Decision(iri(one), other and iri(other), Verdict(verdict))
    workspace.review(alignment or f"{one[0]}-{other[0]}", [decision], reviewer=reviewer)


def stored(workspace):
    """The clusters and the findings, as a user's own query sees them."""
    clusters = (
        "MATCH (e)-[:IN_CLUSTER]->(c:Cluster) WITH c, e ORDER BY e.iri RETURN c.key, collect(e.curie) AS own"
    )
    findings = "MATCH (f:Finding) RETURN f.kind + ' ' + f.subject_label + ' ' + f.object_label AS own"
    return [sorted(row["own"] for row in workspace.query(text).rows) for text in (clusters, findings)]


@pytest.fixture
def band(workspace, tmp_path):
    return orchestra(workspace, tmp_path)


def test_clusters_are_exported_with_their_chains_and_the_cut_link_waits_in_the_queue(band, cli, tmp_path):
    result = cli("cluster", "a-b", "b-c", "a-c", "--prefer", "c", "-o", "all.sssom.tsv", "--json").json
    assert {short(c["canonical"]): sorted(map(short, c["members"])) for c in result["clusters"]} == {
        "c:Violon": ["a:Violin", "b:Geige", "c:Violon"],
        "c:Cordes": ["a:String", "b:Streicher", "c:Cordes"],
        "c:Hautbois": ["a:Oboe", "b:Hoboe", "c:Hautbois"],
    }
    (cut,) = result["cut"]
    assert list(map(short, cut["path"])) == ["a:Fiddle", "c:Violon", "b:Geige", "a:Violin"]
    rows = valid_sssom(tmp_path / "all.sssom.tsv").df
    chained = rows[rows.mapping_justification == "semapv:MappingChaining"]
    assert (len(rows), sorted(zip(chained.subject_id, chained.confidence, strict=True))) == (
        9,
        [("a:String", 0.4), ("a:Violin", 0.72)],
    )
    asked = {(item.subject_label, item.mapped): item.reason for item in band.queue("a-c")[:3]}
    assert asked["Fiddle", True] == cut["reason"]
    assert asked["Violin", False].endswith("Violin (a:Violin) = Geige (b:Geige) = Violon (c:Violon)")
    assert "1 cut link and 2 proposed pairs" in cli("cluster", "-o", "all.csv").out
    table = list(csv.DictReader((tmp_path / "all.csv").open(encoding="utf-8-sig")))
    assert {row["id"]: row["canonical_label"] for row in table}["a:String"] == "'=cordes <b>*"
    assert "no such alignment" in cli("cluster", "a-x").error
    assert "cannot be preferred" in cli("cluster", "--prefer", "x").error
    assert [row["id"] for row in band.named_query("cluster-of", {"class": "geige"}).rows] == [
        "a:Violin",
        "b:Geige",
        "c:Violon",
    ]
    assert [len(band.named_query(name, {}).rows) for name in ("clusters", "cut-links")] == [3, 1]
    assert [
        (row["to_id"], row["relation"])
        for row in band.named_query("paths", {"class": "a:Horn", "to": "c"}).rows
    ] == [("c:Cor", None)]
    walk = {
        row["from_id"]: row["warning"]
        for row in band.named_query("crosswalk", {"alignment": "a-b", "other": "b-c"}).rows
    }
    assert walk == {"a:Violin": "a-c has a:Fiddle = c:Violon", "a:Oboe": None, "a:String": None}


def test_clusters_follow_decisions_releases_backups_and_removals(band, home, driver, tmp_path):
    band.cluster()
    session, before = band.review_session("b-c"), stored(band)
    assert "Cut" not in session.queue()[0].reason
    with Workspace(home) as other:
        say(other, "accept", "a:Fiddle", "c:Violon")
    assert ["a:Fiddle", "c:Violon"] in stored(band)[0]
    assert session.queue()[0].reason.startswith("Cut from the network")
    band.undo("a-c", reviewer="ann")
    assert stored(band) == before
    twins = BODIES["a"] + ":Violin rdfs:subClassOf :Fiddle . :Snare a owl:Class ."
    band.update("a-b", source=turtle(tmp_path, "a", twins))
    say(band, "accept", "a:Snare", "b:Trommel")
    say(band, "accept", "b:Trommel", "c:Tambour")
    assert "Snare" not in {item.subject_label for item in band.queue("a-c")}
    assert "a-c uses a@1, but another uses a@2: run `update`" in band.cluster().warnings
    band.update("a-c")
    assert "Snare" in {item.subject_label for item in band.queue("a-c")}
    assert ["a:Fiddle", "a:Violin", "b:Geige", "c:Violon"] in stored(band)[0]
    now = stored(band)
    band.db_backup(tmp_path / "all.zip")
    driver.execute_query("MATCH (n) WHERE NOT n:OntolaceSchema DETACH DELETE n")
    band.db_restore(tmp_path / "all.zip")
    assert stored(band) == now
    band.remove("b-c", force=True)
    band.cluster(name="a-b")
    with pytest.raises(InputError, match="both an alignment and a network"):
        band.remove("a-b")
    band.remove("a-b", kind="network")
    assert ["a:String", "b:Streicher"] in stored(band)[0]
    assert band.remove("network") == "network"
    assert stored(band) == [[], []]


def test_a_rejection_holds_against_chains_from_any_alignment(band, tmp_path):
    def reached(*ids):
        return [short(own.iri) for own in band.translate(ids, "c")]

    band.cluster(["a-b", "b-c"])
    assert reached("a:String", "a:Violin") == ["c:Cordes", "c:Violon"]
    say(band, "reject", "a:String", "c:Cordes")
    say(band, "no_match", "a:Violin", alignment="a-c")
    assert stored(band)[1] == ["cut Geige Violon", "cut Streicher =cordes <b>*"]
    assert reached("a:String", "a:Violin") == [None, None]
    assert "A reviewer has rejected" in band.translate("a:String", "c")[0].reason
    assert band.translate("a:Viola", "b", ancestors=True)[0].fit == "broader"
    band.review("a-b", [Decision(iri("a:Viola"), iri("b:Streicher"), Verdict.REJECT, "<")], reviewer="ann")
    assert band.translate("a:Viola", "b", ancestors=True)[0].iri is None
    walk = {
        row["from_id"]: row["warning"]
        for row in band.named_query("crosswalk", {"alignment": "a-b", "other": "b-c"}).rows
    }
    assert "a:String" not in walk
    assert walk["a:Violin"].startswith("A reviewer of a-c found no match for a:Violin")
    say(band, "accept", "a:String", "b:Streicher")
    say(band, "accept", "b:Streicher", "c:Cordes")
    result = band.cluster(output=tmp_path / "all.json")
    assert [own.subject_label for own in result.contradictions] == ["String"]
    assert result.contradictions[0].reason in result.warnings
    assert reached("a:String") == [None]
    rows = valid_sssom(tmp_path / "all.json").df
    assert list(rows[rows.object_id == "c:Cordes"].mapping_justification) == ["semapv:ManualMappingCuration"]
    assert "c:Cordes" not in set(rows.subject_id)


def test_following_each_decision_gives_what_clustering_anew_gives(workspace, tmp_path):
    generator, names = random.Random(0), [f"K{n}" for n in range(6)]
    for name in "abc":
        workspace.ingest(
            turtle(tmp_path, name, classes(*names) + ":K0 owl:equivalentClass :K1 ." * (name == "a"))
        )
    for one, other in combinations("abc", 2):
        lines = {
            f"{generator.choice(names)} {generator.choice('====<')} {own} .{generator.randint(1, 9)}"
            for own in names[:4]
        }
        joining(workspace, tmp_path, f"{one}-{other}", *lines)
    workspace.cluster()
    states = set()
    for _ in range(14):
        one, other = sorted(generator.sample("abc", 2))
        verdict = generator.choice(["accept", "accept", "reject", "no_match", "undo"])
        ends = [f"{side}:{generator.choice(names)}" for side in (one, other)][
            : 1 if verdict == "no_match" else 2
        ]
        if verdict == "undo":
            workspace.undo(f"{one}-{other}", reviewer="ann")
        else:
            say(workspace, verdict, *ends, alignment=f"{one}-{other}")
        followed = stored(workspace)
        workspace.cluster()
        assert stored(workspace) == followed
        states.add(repr(followed))
    assert len(states) > 5


def test_every_row_comes_back_with_its_route_or_a_reason(band, cli, tmp_path):
    ids = [
        iri("a:Violin"),
        " A:OBOE ",
        "a:Old",
        "a:Horn",
        "a:Viola",
        "",
        "a:Kazoo",
        "b:Blech",
        "c:Cor",
        "a:Violin",
    ]
    (tmp_path / "in.csv").write_text("n;Code\n" + "".join(f"{n};{own}\n" for n, own in enumerate(ids)))
    found = cli(
        "translate", "in.csv", "--column", "code", "--to", "c", "--ancestors", "-o", "out.csv", "--json"
    ).json
    assert [own["input"] for own in found] == ids
    assert [
        (short(own["iri"]), own["relation"], own["score"], own["via"] or own["reason"]) for own in found
    ] == [
        ("c:Violon", "=", 0.72, ["a-b", "b-c"]),
        ("c:Hautbois", "=", 0.9, ["a-c"]),
        ("c:Hautbois", "=", 0.9, ["replaced by", "a-c"]),
        (None, None, None, "No mapping leads to c"),
        ("c:Cordes", "<", 0.4, ["parent", "a-b", "b-c"]),
        (None, None, None, "The cell is empty"),
        (None, None, None, "The id is not in a, b, c"),
        ("c:Cor", ">", 0.9, ["b-c"]),
        ("c:Cor", "=", 1, ""),
        ("c:Violon", "=", 0.72, ["a-b", "b-c"]),
    ]
    assert list(map(short, found[4]["path"])) == ["a:Viola", "a:String", "b:Streicher", "c:Cordes"]
    rows = list(csv.DictReader((tmp_path / "out.csv").open(encoding="utf-8-sig"), delimiter=";"))
    assert [rows[4][key] for key in ("n", "translated_label", "translated_is")] == [
        "4",
        "'=cordes <b>*",
        "broader",
    ]
    assert "no such ontology" in cli("translate", "in.csv", "--column", "code", "--to", "x").error
    frame = band.translate(pandas.Series(["c:Cor", None, "c:Violon"], index=[7, 8, 9]), "b").to_frame()
    assert (frame.curie[7], frame.fit[7], frame.reason[8]) == ("b:Blech", "broader", "The cell is empty")
    assert band.translate("a:Violin", "c", hops=1)[0].iri is None
    assert band.translate("a:Old", "a")[0].curie == "a:Oboe"
    assert band.translate("a:Oboe", "b", reviewed=True)[0].reason == "No reviewed mapping leads to b"
    say(band, "accept", "a:Oboe", "b:Hoboe")
    assert band.translate("a:Oboe", "b", reviewed=True)[0].score == 1
    assert band.translate("a:Fiddle", "b")[0].curie == "b:Geige"
    band.cluster()
    assert band.translate("a:Fiddle", "b")[0].iri is None
    assert band.translate("a:Fiddle", "c")[0].reason.startswith("Cut from the network")
    with pytest.raises(InputError, match="1 to 6 hops"):
        band.translate("a:Oboe", "b", hops=99)


def test_a_rejection_in_a_second_alignment_of_two_ontologies_holds_too(band, tmp_path):
    band.import_mappings("a", "b", tmp_path / "a-b.tsv", name="again", repair="none")
    say(band, "reject", "a:String", "b:Streicher", alignment="again")
    assert [band.translate("a:String", to)[0].iri for to in "bc"] == [None, None]
    joining(band, tmp_path, "a-c", "Drum = Tambour .9", "Drum related Tambour 1")
    result = band.cluster()
    assert [own.subject_label for own in result.cut] == ["String"]
    assert [iri("a:Drum"), iri("c:Tambour")] in [own.members for own in result.clusters]
