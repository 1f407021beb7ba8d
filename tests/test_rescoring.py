"""An update scores only what a release touches, and gives what `--full` gives."""

import random
from dataclasses import dataclass, field, replace

import pytest
from support import A, B, mapping_file, turtle

from ontolace import Decision, Verdict, Workspace
from ontolace.cypher import ontologies
from ontolace.matcher.lace.method import Lace
from ontolace.matcher.neural.models import ModelStore

THINGS = ["bowl", "hammer", "wheel", "pipe", "ladder", "bell", "chain", "lamp", "door", "fence"]
MATERIALS = [("steel", "inox"), ("wooden", "timber"), ("glass", "glass"), ("golden", "gilded")]
WORDS = [*THINGS, *(word for pair in MATERIALS for word in pair), "small", "type 1", "type 2", "part"]


@dataclass(frozen=True)
class Term:
    label: str
    parents: tuple = ()
    statements: dict = field(default_factory=dict)


def catalogue(side):
    terms = {thing: Term(thing) for thing in THINGS}
    for thing in THINGS:
        for number, words in enumerate(MATERIALS):
            terms[f"{thing}{number}"] = Term(f"{words[side]} {thing}", (thing,))
        terms[f"{thing}9"] = Term(f"{('old', 'antique')[side]} glass {thing}", (f"{thing}2",))
    return terms


def written(folder, side, terms):
    lines = []
    for name, term in terms.items():
        said = [f'rdfs:label "{term.label}"', *(f"rdfs:subClassOf :{parent}" for parent in term.parents)]
        lines.append(f":{name} a owl:Class ; {' ; '.join([*said, *term.statements.values()])} .")
    return turtle(folder, "ab"[side], "\n".join(lines))


def edit(terms, generator):
    name, other = generator.sample(sorted(terms), 2)
    term, text = terms[name], " ".join(generator.sample(WORDS, 2))
    statements = {
        "synonym": f'skos:altLabel "{generator.choice([text, terms[other].label])}"',
        "definition": f'skos:definition "Like a {text}"',
        "whole": f"rdfs:subClassOf [ owl:onProperty :part_of ; owl:someValuesFrom :{other} ]",
        "disjoint": f"owl:disjointWith :{other}",
        "xref": f'obo:hasDbXref "CAT:{generator.randrange(3)}"',
        "obsolete": f"owl:deprecated true ; <http://purl.obolibrary.org/obo/IAO_0100001> :{other}",
    }
    match kind := generator.choice(["rename", "move", "add", "twin", "delete", "plain", *statements]):
        case "rename":
            terms[name] = replace(term, label=text)
        case "move":
            terms[name] = replace(term, parents=(other,))
        case "add" | "twin":
            terms[f"n{generator.getrandbits(20)}"] = Term(text if kind == "add" else term.label, (other,))
        case "delete":
            del terms[name]
        case "plain":
            terms[name] = Term(term.label, term.parents)
        case _:
            terms[name] = replace(term, statements=term.statements | {kind: statements[kind]})


def review(workspace, generator):
    """Do to the stored pairs some of what curators do between two releases."""
    pairs = [c.mapping for c in workspace.review_session("a-b").pairs()]
    verdicts = [Decision(*m.pair, generator.choice([Verdict.ACCEPT, Verdict.REJECT])) for m in pairs]
    workspace.review("a-b", generator.sample(verdicts, 3), reviewer=generator.choice(["one", "two"]))
    if generator.random() < 0.3:
        workspace.learn("a-b")


@pytest.fixture
def matched(monkeypatch):
    """Collects the pairs that each run of Lace gives."""
    found, match = [], Lace.match

    def recording(method, expand):
        pairs = match(method, expand)
        found.append({candidate.mapping.claim: candidate for candidate in pairs})
        return pairs

    monkeypatch.setattr(Lace, "match", recording)
    return found


@pytest.mark.parametrize(("seed", "options"), [(0, {}), (1, {"effort": "fast", "subsumption": True})])
def test_any_sequence_of_small_releases_gives_what_a_full_update_gives(
    workspace, tmp_path, matched, seed, options
):
    generator, sides, shares = random.Random(seed), [catalogue(0), catalogue(1)], []
    files = [written(tmp_path, side, terms) for side, terms in enumerate(sides)]
    known = mapping_file(tmp_path, "bowl0 = bowl0", "lamp = bell")
    workspace.match(*files, known=known, precision="fp32", repair="horn", **options)
    for _ in range(8):
        if generator.random() < 0.4:
            review(workspace, generator)
        for _ in range(generator.randint(1, 3)):
            edit(generator.choice(sides), generator)
        source, target = (written(tmp_path, side, terms) for side, terms in enumerate(sides))
        if generator.random() < 0.2:
            workspace.restore("a-b", generator.choice(workspace.list().runs).number)
        if not (result := workspace.update("a-b", source=source, target=target, yes=True)).new_run:
            continue
        long_way = workspace.update("a-b", full=True, dry_run=True)
        assert (long_way.added, long_way.removed) == ((), ())
        quick, full = matched[-2:]
        assert {claim: c.outcome for claim, c in quick.items()} == {k: c.outcome for k, c in full.items()}
        for claim, candidate in full.items():
            ours, theirs = quick[claim].mapping, candidate.mapping
            assert (ours.origin, ours.score) == (theirs.origin, pytest.approx(theirs.score, abs=2e-3))
            assert ours.evidence == pytest.approx(theirs.evidence, abs=2e-2)
        shares.append(result.rescored / result.candidates)
    assert len(shares) > 4
    assert sorted(shares)[len(shares) // 2] < 0.5


@pytest.fixture
def terms(workspace, tmp_path):
    """The target's terms, once the two catalogues are matched."""
    workspace.match(*(written(tmp_path, side, catalogue(side)) for side in (0, 1)), repair="horn")
    return catalogue(1)


def test_the_counts_are_those_of_the_graph(workspace, terms, cli, tmp_path):
    terms["door9"] = replace(terms["door9"], label="old glass door")
    preview = workspace.update("a-b", target=written(tmp_path, 1, terms), dry_run=True)
    result = cli("update", "a-b", "--target", "b.ttl", "--json").json
    (row,) = workspace.query("MATCH ()-[e:MAPS_TO|CANDIDATE]->() RETURN count(e) AS edges").rows
    assert 0 < result["rescored"] == preview.rescored < result["candidates"] / 4
    assert result["candidates"] == row["edges"] == workspace.update("a-b").candidates
    assert workspace.explain("a-b", A + "door9", B + "door9")[0].mapping.evidence["exact"] == 1
    full = workspace.update("a-b", full=True)
    assert full.rescored == full.candidates


def test_a_release_that_touches_no_label_loads_no_model(workspace, terms, tmp_path, monkeypatch):
    monkeypatch.delattr(ModelStore, "load")
    terms["door"] = replace(terms["door"], statements={"disjoint": "owl:disjointWith :lamp"})
    result = workspace.update("a-b", target=written(tmp_path, 1, terms))
    assert (result.new_run, result.rescored) == (True, 0)
    del terms["door9"]
    result = workspace.update("a-b", target=written(tmp_path, 1, terms))
    assert [change.object for change in result.removed] == [B + "door9"]


def test_only_the_entities_that_differ_are_read_of_the_old_version(home, terms, tmp_path, monkeypatch):
    read, entity_from = [], ontologies.entity_from
    monkeypatch.setattr(ontologies, "entity_from", lambda row: read.append(e := entity_from(row)) or e)
    terms["door9"] = replace(terms["door9"], label="old glass door")
    with Workspace(home) as workspace:
        workspace.update("a-b", target=written(tmp_path, 1, terms))
    assert [entity.label for entity in read if entity.iri.startswith(B)] == ["antique glass door"]


@pytest.mark.parametrize("damage", [lambda file: file.unlink(), lambda file: file.write_bytes(b"PK")])
def test_without_its_cache_an_update_scores_everything(workspace, home, terms, tmp_path, damage):
    before = workspace.mappings("a-b")
    for file in home.glob("outputs/*.evidence.npz"):
        damage(file)
    terms["door"] = replace(terms["door"], statements={"disjoint": "owl:disjointWith :lamp"})
    result = workspace.update("a-b", target=written(tmp_path, 1, terms))
    assert (result.rescored, workspace.mappings("a-b")) == (result.candidates, before)
