import json
import os
import re
import shutil
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import requests
from dashboard import browser
from playwright.sync_api import expect
from reconciler import reconcile
from support import KITCHEN, SHOP, turtle

from ontolace import OntolaceError
from ontolace.core.files import path_of
from ontolace.core.java import fetch_jars, read_lock
from ontolace.core.progress import Tracker
from ontolace.exchange.formats import read_mappings
from ontolace.ingest.reader import read_ontology
from ontolace.server.matching import _parameters

ELSEWHERE = {"Origin": "https://example.org"}


@contextmanager
def serving(*options, log=None, **environment):
    command = [sys.executable, "-m", "ontolace", "serve", "--port", "0", "--in", SHOP, *options]
    with subprocess.Popen(
        command, env=os.environ | environment, stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            yield next(found[0] for line in process.stderr if (found := re.search(r"http://[\d.:]+", line)))
        finally:
            process.terminate()
            if log is not None:
                log.append(process.stderr.read())


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shared")
    for file in (KITCHEN, SHOP):
        shutil.copy(file, folder)
    return folder


@pytest.fixture(scope="module")
def server(home, shared):
    with serving(
        "--files", shared, "--max-upload", "1", "--allow-origin", "https://friend.example.org/"
    ) as address:
        yield address


def test_strings_are_looked_up_in_stored_ontologies_and_never_in_files(server, workspace):
    workspace.ingest(KITCHEN)
    assert requests.get(f"{server}/health").json()["status"] == "ok"
    (found,) = requests.get(f"{server}/lookup", {"text": "stawberry", "top": 1}).json()
    assert [(m["label"], m["ontology"], m["relation"]) for m in found["matches"]] == [
        ("strawberries", "shop", "same")
    ]
    found = requests.post(
        f"{server}/lookup", json={"texts": ["skillet", "limes"], "in": ["kitchen", "shop"]}
    ).json()
    assert [own["matches"][0]["label"] for own in found] == ["Frying pan", "limes"]
    assert requests.get(f"{server}/lookup", {"text": "x", "in": str(KITCHEN)}).status_code == 404
    assert requests.get(f"{server}/lookup", {"text": "x", "top": 0}).status_code == 400


def test_an_alignment_s_mappings_are_read_in_pages_and_followed(server, workspace):
    workspace.import_mappings(KITCHEN, SHOP, KITCHEN.with_name("kitchen-shop.sssom.tsv"))
    assert [own["name"] for own in requests.get(f"{server}/alignments").json()] == ["kitchen-shop"]
    first = workspace.mappings("kitchen-shop")[0]
    found = requests.get(f"{server}/translate", {"id": [first.object, "x"], "to": "kitchen"}).json()
    assert [(own["iri"], own["via"]) for own in found] == [(first.subject, ["kitchen-shop"]), (None, [])]
    asked = {"ids": [first.subject], "to": "shop", "from": "kitchen"}
    assert requests.post(f"{server}/translate", json=asked).json()[0]["iri"] == first.object
    assert requests.post(f"{server}/translate", json=asked | {"to": str(SHOP)}).status_code == 404
    page = requests.get(f"{server}/alignments/kitchen-shop/mappings", {"offset": 4}).json()
    assert (page["total"], [m["subject_label"] for m in page["mappings"]]) == (5, ["Yoghurt"])
    assert requests.get(f"{server}/alignments/none/mappings").status_code == 404


def test_a_reconciliation_client_gets_its_answers(server, monkeypatch):
    # For an empty answer, the client uses a name that NumPy 2 has dropped.
    monkeypatch.setattr(np, "NaN", np.nan, raising=False)
    frame = reconcile(
        pd.Series(["Lemons", "yogurt (plain)", "N/A"]), reconciliation_endpoint=f"{server}/reconcile/shop"
    )
    assert frame[["id", "match"]].fillna("").values.tolist() == [
        ["004", True],
        ["016", False],
        ["", False],
    ]


def test_openrefine_can_follow_the_manifest(server, workspace, tmp_path):
    workspace.ingest(turtle(tmp_path, "a", ':X a owl:Class ; rdfs:label "<script>lemon</script>" .'))
    refine = {"Origin": "http://127.0.0.1:3333"}
    answer = requests.get(f"{server}/reconcile/shop", headers=refine)
    assert answer.headers["Access-Control-Allow-Origin"] == refine["Origin"]
    entity = answer.json()["suggest"]["entity"]
    assert (
        requests.get(entity["service_url"] + entity["service_path"], {"prefix": "stra"}).json()["result"][0][
            "name"
        ]
        == "strawberries"
    )
    page = requests.get(
        requests.get(f"{server}/reconcile/a").json()["preview"]["url"].replace("{{id}}", "a:X")
    )
    assert "&lt;script&gt;lemon" in page.text
    queries = {
        "q0": {"query": "spinach", "type": "SHOP:002"},
        "q1": {"query": "spinach", "type": "owl:Class", "limit": 1},
    }
    found = requests.get(f"{server}/reconcile/shop", {"queries": json.dumps(queries)}).json()
    assert ["spinach" in [own["name"] for own in found[key]["result"]] for key in queries] == [False, True]
    assert answer.json()["identifierSpace"] + found["q1"]["result"][0]["id"] in {
        entity.iri for entity in read_ontology(SHOP).classes
    }
    assert requests.post(f"{server}/reconcile/shop", {"queries": "[1"}).status_code == 400


def test_the_manifest_builds_no_index(server, workspace, home, tmp_path):
    workspace.ingest(turtle(tmp_path, "unseen", ":Quince a owl:Class ."))
    before = set(home.glob("indexes/*"))
    assert (
        requests.get(f"{server}/reconcile/unseen").json()["identifierSpace"] == "http://example.org/unseen#"
    )
    assert set(home.glob("indexes/*")) == before
    assert "Quince" in requests.get(f"{server}/reconcile/unseen/preview", {"id": "Quince"}).text


@pytest.mark.parametrize("path", ["lookup", "translate"])
@pytest.mark.parametrize("value", ["NaN", '"\\ud800"', '["\\ud800"]'])
def test_what_json_cannot_hold_is_the_caller_s_fault(server, workspace, path, value):
    for key in ("texts", "top", "under", "in", "ids", "to"):
        body = f'{{"texts": ["a"], "ids": ["a:1"], "to": "shop", "{key}": {value}}}'
        answer = requests.post(f"{server}/{path}", body, headers={"Content-Type": "application/json"})
        assert answer.status_code < 500 and answer.json()


@pytest.mark.parametrize(
    "text",
    [
        '{\t"http://oaei.ontologymatching.org/matchingClasses": false, "effort": "fast"}',
        "http://oaei.ontologymatching.org/matchingClasses: false\neffort: fast\nurl: !!java.net.URL 'a'",
        "{'http://oaei.ontologymatching.org/matchingClasses': false, effort: fast}",
        "#Properties\nhttp\\://oaei.ontologymatching.org/matchingClasses=false\neffort = fast",
    ],
)
def test_melt_s_parameters_in_each_syntax(text, tmp_path):
    (file := tmp_path / "parameters").write_text(text)
    assert _parameters(file).items() >= {"matchingClasses": "false", "effort": "fast"}.items()


def test_a_stalled_upload_holds_nobody_up_and_a_hang_up_is_no_error(home):
    head = "POST /match HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: 9000\r\n"
    head += "Content-Type: multipart/form-data; boundary=b\r\n\r\n--b\r\n"
    with serving(log=(log := [])) as address:
        with socket.create_connection(("127.0.0.1", int(address.rpartition(":")[2]))) as stalled:
            stalled.sendall(head.encode())
            requests.get(f"{address}/health")
            assert requests.post(f"{address}/match", files={"source": b"x"}).status_code == 400
        requests.get(f"{address}/health")
    assert "Traceback" not in log[0]


def uploads(**more):
    return {
        "source": KITCHEN.read_bytes(),
        "target": SHOP.read_bytes(),
        "parameters": b'{"effort": "fast"}',
        **more,
    }


def test_one_match_runs_at_a_time_and_leaves_the_workspace_as_it_was(server, workspace, tmp_path):
    workspace.ingest(KITCHEN.with_name("shop-2027.obo"))
    before, known = workspace.list(), KITCHEN.with_name("kitchen-shop.sssom.tsv").read_bytes()
    with ThreadPoolExecutor() as pool:
        answers = pool.map(
            lambda _: requests.post(f"{server}/match", files=uploads(inputAlignment=known)), range(2)
        )
    done, refused = sorted(answers, key=lambda answer: answer.status_code)
    assert (done.status_code, refused.status_code, workspace.list()) == (200, 429, before)
    (tmp_path / "answer.rdf").write_bytes(done.content)
    assert {"ChoppingBoard", "Lemon"} <= {
        m.subject.partition("#")[2] for m in read_mappings(tmp_path / "answer.rdf").mappings
    }
    broken = requests.post(f"{server}/match", files=uploads(target=("page.owl", b"<html></html>")))
    assert (broken.status_code, broken.json()["detail"][:16], workspace.list()) == (
        400,
        "target/page.owl:",
        before,
    )


@pytest.mark.parametrize("how", ["upload", "urls"])
def test_melt_s_own_client_gets_an_alignment(server, shared, how):
    try:
        jars = fetch_jars(read_lock(Path(__file__).with_name("melt.lock").read_text()), "MELT", Tracker())
    except OntolaceError as error:
        pytest.skip(str(error))
    command = [sys.executable, Path(__file__).with_name("melt_client.py"), f"{server}/match"]
    done = subprocess.run(
        [*command, shared / KITCHEN.name, shared / SHOP.name, how, *jars],
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stderr[-600:]
    assert len(read_mappings(path_of(done.stdout.strip())).mappings) > 15


def test_a_url_may_only_name_a_file_in_the_shared_folder(server, shared):
    (shared / "link.ttl").symlink_to(KITCHEN)
    for source in (
        KITCHEN.as_uri(),
        (shared / "link.ttl").as_uri(),
        f"{shared.as_uri()}/../x",
        f"{server}/health",
    ):
        assert (
            requests.post(
                f"{server}/match", {"source": source, "target": (shared / SHOP.name).as_uri()}
            ).status_code
            == 403
        )


def test_another_site_can_neither_match_nor_read_unless_allowed(server):
    friend = {"Origin": "https://friend.example.org"}
    assert (
        requests.get(f"{server}/lookup?text=a", headers=friend).headers["Access-Control-Allow-Origin"]
        == friend["Origin"]
    )
    for answer in (
        requests.get(f"{server}/lookup?text=a", headers=ELSEWHERE),
        requests.get(f"{server}/reconcile/shop", headers=ELSEWHERE),
        requests.get(f"{server}/alignments", headers={"Origin": "http://127.0.0.1:3333"}),
        requests.get(f"{server}/alignments", headers={"Host": "example.org"}),
        requests.post(f"{server}/match", files=uploads(), headers=friend),
        requests.post(f"{server}/match", files=uploads(), headers={"Sec-Fetch-Site": "cross-site"}),
    ):
        assert (answer.status_code, "Access-Control-Allow-Origin" in answer.headers) == (403, False)


def test_each_limit_is_named_in_its_refusal(server):
    for answer, limit in (
        (requests.post(f"{server}/lookup", json={"texts": ["a"] * 1001}), "1,000"),
        (requests.post(f"{server}/lookup", json={"texts": ["a" * (3 << 20)]}), "2 MB"),
        (requests.post(f"{server}/lookup", iter([b" " * (1 << 20)] * 3)), "2 MB"),
        (requests.post(f"{server}/match", files=uploads(source=b" " * (2 << 20))), "1 MB"),
    ):
        assert (answer.status_code, limit in answer.json()["detail"]) == (413, True)


def test_a_token_guards_all_but_the_health_and_the_docs_need_no_other_host(home, cli):
    assert "token" in cli("serve", "--host", "0.0.0.0").error
    with serving("--effort", "fast", ONTOLACE_TOKEN="secret") as server, browser() as page:
        statuses = [
            requests.get(server + path, headers={"Authorization": f"Bearer {token}"}).status_code
            for path, token in (
                ("/health", ""),
                ("/ontologies", "wrong"),
                ("/ontologies", "secret"),
                ("/token/no/ontologies", ""),
            )
        ]
        assert statuses == [200, 401, 200, 401]
        manifest = requests.get(f"{server}/token/secret/reconcile/shop")
        view, preview = (
            manifest.json()[key]["url"].replace("{{id}}", "SHOP:001") for key in ("view", "preview")
        )
        assert ("secret" in manifest.text, "token" in view) == (False, False)
        assert requests.get(view).headers["WWW-Authenticate"].startswith("Basic")
        assert requests.get(view, auth=("", "secret")).ok
        assert requests.get(preview).ok
        assert requests.get(preview.partition("/reconcile")[0] + "/ontologies").status_code == 401
        assert (
            requests.post(
                f"{server}/token/secret/match", {"source": "file:/a", "target": "file:/b"}
            ).status_code
            == 403
        )
        asked = []
        page.on("request", lambda request: asked.append(request.url))
        page.goto(f"{server}/token/secret/docs")
        expect(page.get_by_text("Look Up Many")).to_be_visible()
        assert all(url.startswith((server, "data:")) for url in asked)
