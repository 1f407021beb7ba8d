"""The model-labelled data is well formed, and holds none of the pairs on which the model is tested."""

import csv
import json
from itertools import product
from pathlib import Path

from support import CASES

from ontolace.core.text import normalise
from training.written import topics, written_tasks


def key(*labels):
    return frozenset(map(normalise, labels))


def test_each_mark_has_its_partner():
    tasks = written_tasks()
    assert len({own.name for own in tasks}) == len(tasks) > 0
    for own in tasks:
        sides = own.task.source, own.task.target
        ones, others = ([e.iri[2:] for e in side.entities if "only" not in e.iri] for side in sides)
        assert sorted(ones) == sorted(others) == sorted(set(ones)), own.name


def test_no_pair_of_a_test_is_trained_on():
    with (Path(__file__).parents[1] / "benchmarks" / "lookalikes.tsv").open(encoding="utf-8") as file:
        tested = {key(*row[3:]) for row in csv.reader(file, delimiter="\t") if row[3:]}
    for file in (CASES / "matches").glob("*/expected.json"):
        expected = json.loads(file.read_bytes())
        tested |= {key(*pair) for pair in expected["same"] + expected["different"]}
    trained = {key(own.one.name, own.other.name) for topic in topics() for own in topic.examples}
    for task in (own.task for own in written_tasks()):
        labels = (
            [label.written for e in side.classes for label in e.labels] for side in (task.source, task.target)
        )
        trained |= {key(*pair) for pair in product(*labels)}
    assert {pair for pair in tested & trained if len(pair) > 1} == set()
