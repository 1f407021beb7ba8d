import os
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest
from ray.cluster_utils import Cluster
from support import classes, turtle


@pytest.fixture
def files(tmp_path):
    return [
        turtle(tmp_path, name, classes("Plant", "Leaf < Plant", own))
        for name, own in zip("cab", ("Root", "Root", "Stem"), strict=True)
    ]


def test_every_pair_is_written_in_argument_order_and_done_once(cli, files, tmp_path):
    first, second = (cli("match-all", *files, "-o", "out", "--json").json["pairs"] for _ in range(2))
    assert [(pair["alignment"], pair["mappings"]) for pair in first] == [("c-a", 3), ("c-b", 2), ("a-b", 2)]
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["a-b.rdf", "c-a.rdf", "c-b.rdf"]
    assert [pair["skipped"] for pair in first + second] == [False] * 3 + [True] * 3
    assert not cli("match-all", *files, "--repair", "horn", "--json").json["pairs"][0]["skipped"]
    assert not cli("match-all", *files, "--seed", 1, "--json").json["pairs"][0]["skipped"]


def test_a_cluster_gives_the_same_mappings_and_survives_a_killed_worker(workspace, files):
    names = [pair.alignment for pair in workspace.match_all(files)]
    expected = [[m.claim for m in workspace.mappings(name)] for name in names]
    for name in names:
        workspace.remove(name)
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    cluster = Cluster(
        initialize_head=True,
        head_node_args={"num_cpus": 2, "include_dashboard": False, "object_store_memory": 10**8},
    )
    try:
        command = [sys.executable, "-m", "ontolace", "match-all", *files, "--ray", cluster.address]
        driver, busy = subprocess.Popen(command), []
        while not busy and driver.poll() is None:
            time.sleep(0.2)
            with suppress(psutil.NoSuchProcess):
                children = psutil.Process().children(recursive=True)
                busy = [child for child in children if child.name().startswith("ray::_work")]
        busy[0].kill()
        assert driver.wait(300) == 0
        assert [[m.claim for m in workspace.mappings(name)] for name in names] == expected
        assert all(pair.skipped for pair in workspace.match_all(files, ray=cluster.address))
    finally:
        cluster.shutdown()
