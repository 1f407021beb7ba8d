import math
import random
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
import torch
from support import MINILM, A, B, classes, turtle, workshop
from transformers import AutoModel

from ontolace import Mapping, Settings
from ontolace.core.mapping import mapped
from ontolace.core.progress import Tracker
from ontolace.ingest.reader import read_ontology
from ontolace.matcher.base import Task
from ontolace.matcher.neural.cpu.support import has_integer_kernels
from ontolace.matcher.neural.cross_encoder import HEAD_SCALE, CrossEncoder, joined
from ontolace.matcher.neural.hardware import Hardware
from ontolace.matcher.neural.models import ModelStore
from ontolace.matcher.neural.pretrained import load_tokenizer
from ontolace.matcher.papers.bertmap import BertMap
from ontolace.matcher.papers.distances import Sampler
from ontolace.matcher.papers.subwords import SubwordIndex
from ontolace.matcher.papers.synonyms import build_corpora
from ontolace.matcher.papers.walks import Graph, WalkEncoder

CPU = Hardware.choose("cpu", "fp32")


def read(path):
    return read_ontology(path, path.name)


@pytest.fixture
def task(tmp_path):
    return Task(*map(read, workshop(tmp_path)[:2]))


def test_each_corpus_adds_its_own_synonyms(task, tmp_path):
    extra = """:x a owl:Class ; rdfs:label "bowl" ; skos:altLabel "basin" .
    :y a owl:Class ; rdfs:label "comet" ; skos:altLabel "broom star" ."""
    background = (("c", read(turtle(tmp_path, "c", extra))),)
    full = Task(task.source, task.target, (Mapping(A + "lamp", B + "bell"),), (), background)

    def synonyms(*parts):
        return {(a, b) for half in build_corpora([full], parts, 0) for a, b, same in half if same}

    assert {("steel bowl", "inox bowl"), ("inox bowl", "steel bowl")} <= synonyms("io")
    assert all(a != b for a, b in synonyms("io"))
    assert synonyms("io", "ids") - synonyms("io") == {(text, text) for text in task.pair.texts}
    assert synonyms("co") == {("lamp", "bell"), ("bell", "lamp")}
    assert synonyms("cp") == {("bowl", "basin"), ("basin", "bowl")}
    training, validation = build_corpora([task], ["io", "ids"], 0)
    answers = Counter(same for *_, same in training + validation)
    assert 3.4 < answers[False] / answers[True] <= 4
    assert len(training) / len(validation) == pytest.approx(4, abs=0.02)
    assert len({example[:2] for example in training + validation}) == answers.total()


def test_candidates_are_ranked_by_the_idf_of_shared_subwords(tmp_path):
    sides = classes("RedApple"), classes("RedCar", "RedHat", "GreenApple", "Sky")
    pair = Task(*(read(turtle(tmp_path, name, body)) for name, body in zip("ab", sides, strict=True))).pair
    index = SubwordIndex(pair, load_tokenizer(MINILM), 0)
    own, other = index.top(np.array([0]), 200)
    assert pair.iris(own, other)[0][1] == B + "GreenApple"
    assert index.scores(own, other) == pytest.approx([math.log10(4), *[math.log10(2)] * 2], abs=1e-4)


def test_the_cross_encoder_gives_what_the_plain_model_gives():
    pairs = [("left lung", "lung, left"), ("a", "third cervical spinal ganglion"), ("heart", "cor")]
    ours, plain = CrossEncoder.load(MINILM, CPU).eval(), AutoModel.from_pretrained(MINILM)
    torch.nn.init.ones_(ours.head[1].weight[:, :9])
    batch = ours.tokenizer(*map(list, zip(*pairs, strict=True)), padding=True, return_tensors="pt")
    expected = ours.head(plain(**batch).last_hidden_state[:, 0]).detach().numpy() * HEAD_SCALE
    texts = [joined(*pair) for pair in pairs]
    assert ours.infer(texts) == pytest.approx(expected, abs=1e-4)
    assert ours.attempt(texts).detach().numpy() == pytest.approx(expected, abs=1e-4)
    for precision in ["bf16", *["int8"] * has_integer_kernels()]:
        reduced = CrossEncoder.load(MINILM, Hardware.choose("cpu", precision)).eval()
        reduced.head = ours.head
        for outputs in (reduced.infer(texts), reduced.attempt(texts).detach().numpy()):
            assert outputs == pytest.approx(expected, abs=0.1 * float(np.ptp(expected)))


def test_bertmap_learns_and_giving_up_early_changes_no_score(task, tmp_path):
    settings, models = Settings(model=MINILM, steps=40, effort="fast"), ModelStore(tmp_path, CPU, Tracker())
    method = BertMap(task, BertMap.train([task], settings, models), settings, models)
    right = task.pair.positions((f"{A}c{n}", f"{B}c{n}") for n in range(120))
    source, target = np.tile(right[:, 0], 2), np.r_[right[:, 1], np.roll(right[:, 1], 17)]
    full = method.scores(source, target, 0)
    assert np.mean(full[:120] > full[120:]) > 0.9
    for least in (float(np.quantile(full, 0.75)) - 1e-4, 0.9):
        pruned, reached = method.scores(source, target, least), full >= least
        assert pruned[reached] == pytest.approx(full[reached])
        assert (pruned[~reached] < least).all()
    assert (pruned != full).any()


@pytest.mark.parametrize(("score", "threshold", "least"), [(0.965, 0.96, 0.9), (0.65, 0.6, 0.5)])
def test_validation_goes_below_the_usual_thresholds_only_if_it_must(task, tmp_path, score, threshold, least):
    right = [(f"{A}c{n}", f"{B}c{n}") for n in range(120)]
    ends = set(map(tuple, task.pair.positions(right).tolist()))

    class Knowing(BertMap):
        SHORT_CUT = False

        def scores(self, source, target, least):
            known = np.array([pair in ends for pair in zip(source.tolist(), target.tolist(), strict=True)])
            return known * (score if score >= least else 0.0)

    settings, models = Settings(model=MINILM), ModelStore(tmp_path, CPU, Tracker())
    validated = replace(task, validation=tuple(Mapping(*pair) for pair in right[::4]))
    method = Knowing(validated, {}, settings, models)
    mappings = mapped(method.match(lambda *_: ()))
    assert (method.state["threshold"], method.state["least"]) == (threshold, least)
    assert len(mappings) > 100
    assert mapped(Knowing(task, {}, settings, models, method.state).match(lambda *_: ())) == mappings


@pytest.fixture
def graph(tmp_path):
    part = ":Vein rdfs:subClassOf [ owl:onProperty :part_of ; owl:someValuesFrom :Leaf ] ."
    body = classes("Thing0 < Plant", "Plant < Thing0", "Leaf < Plant", "Root < Plant", "Vein") + part
    ontology = read(turtle(tmp_path, "a", body))
    pair = Task(ontology, ontology).pair
    return Graph(ontology, pair.source, pair.texts, part_of=True)


def test_a_walk_follows_part_of_and_revisits_no_class(graph):
    assert graph.walk(graph.side.position[A + "Vein"]).startswith("vein\tleaf\tplant")
    for place, entity in enumerate(graph.side.entities):
        branches = [line.split("\t") for line in graph.walk(place).split("\n")]
        assert {branch[0] for branch in branches} == {entity.label.lower()}
        assert max(Counter(label for branch in branches for label in branch[1:]).values()) == 1


def test_only_the_root_is_pooled():
    network = WalkEncoder.load(MINILM, CPU)
    (row,) = network.rows(["red leaf\tplant\t\nred leaf\tvein"])
    tokens = network.tokenizer.convert_ids_to_tokens(row.tokens)
    assert [token for token, mark in zip(tokens, row.marks, strict=True) if mark] == ["red", "leaf"] * 2
    assert tokens.count("[MASK]") == 1


def test_targets_fall_with_the_number_of_hops(graph):
    batch = Sampler([graph], [], 5, random_pairs=False, subsumption=False).batch(random.Random(0))
    depth = {"Vein": 2, "Leaf": 1, "Plant": 0, "Root": -1, "Thing0": -1}
    assert len(batch) == 32
    for (_, one), (_, other), target in batch:
        a, b = (graph.side.entities[place].label for place in (one, other))
        hops = 2 if {a, b} == {"Root", "Thing0"} else abs(depth[a] - depth[b])
        assert target == pytest.approx(1 - hops / 5)
