"""Ontologies by address, their imports, and several files as one."""

import hashlib
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from support import classes, mapping_file, turtle

from ontolace import InputError, OntolaceError, OntolaceWarning
from ontolace.core.people import IS_SHARED
from ontolace.core.progress import Tracker
from ontolace.ingest import downloads, gather


@pytest.fixture
def site(tmp_path_factory):
    """Serves its ``folder`` with ETags, and notes each path and status. A ``fault`` spoils its answers."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            content = file.read_bytes() if (file := server.folder / self.path[1:]).is_file() else b""
            content = b"<!DOCTYPE html><p>Please log in" if server.fault == "portal" else content
            tag = f'"{hashlib.sha256(content).hexdigest()}"'
            status = 404 if not content else 304 if self.headers["If-None-Match"] == tag else 200
            server.calls.append((self.path, status))
            self.send_response(503 if server.fault == "down" else status)
            self.send_header("ETag", tag)
            self.send_header("Content-Length", str(len(content) * (status == 200)))
            self.end_headers()
            self.wfile.write(content[: -9 if server.fault == "cut" else None] * (status == 200))

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.folder, server.calls, server.fault = tmp_path_factory.mktemp("site"), [], ""
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


def importing(name, *iris):
    return "".join(f"<http://example.org/{name}> owl:imports <{iri}> .\n" for iri in iris)


def labels(workspace, name):
    return sorted(entity.label for entity in workspace.show(name)[1].classes)


def test_an_update_asks_the_address_for_a_newer_release(cli, workspace, site, tmp_path, monkeypatch):
    monkeypatch.setenv(downloads.OBO_MIRROR, site.url)
    version = '<http://example.org/b> owl:versionInfo "{}" .'
    turtle(site.folder, "b", classes("U", "V") + version.format("spring"), "b.owl")
    assert "Release  spring" in cli("ingest", "obo:B").out
    workspace.import_mappings(turtle(tmp_path, "a", classes("P")), "obo:b", mapping_file(tmp_path, "P = U"))
    assert not workspace.update("a-b").new_run
    assert [status for _, status in site.calls] == [200, 304, 304]
    for count, release in ((3, "summer"), (4, "autumn")):
        turtle(site.folder, "b", classes(*"UVWX"[:count]) + version.format(release), "b.owl")
        assert workspace.update("a-b").new_run
        assert workspace.show("b")[0].release == release

    site.calls.clear()
    monkeypatch.setenv(IS_SHARED, "1")
    assert not workspace.update("a-b").new_run
    assert "fetches nothing" in cli("ingest", "obo:b").error
    assert site.calls == []


def test_a_download_is_whole_or_absent_and_serves_offline(workspace, site):
    address = f"{site.url}/b.ttl"
    turtle(site.folder, "b", classes("U", "V"))
    site.fault = "cut"
    with pytest.raises(OntolaceError, match="broke off"):
        workspace.ingest(address)
    site.fault = ""
    assert workspace.ingest(address).new
    turtle(site.folder, "b", classes("U", "V", "W"))
    site.fault = "portal"
    with pytest.raises(InputError, match="HTML page"):
        workspace.ingest(address + "?other")
    for site.fault in ("cut", "down", "portal"):
        with pytest.warns(OntolaceWarning, match="fetched earlier"):
            assert workspace.ingest(address).classes == 2
    site.fault = ""
    with pytest.raises(InputError, match="status 404"):
        workspace.ingest(f"{site.url}/none.ttl")
    with pytest.raises(InputError, match="netrc"):
        workspace.ingest(address.replace("//", "//me:secret@"))


def test_imports_are_fetched_for_an_address_and_else_only_on_request(workspace, site, tmp_path, monkeypatch):
    turtle(
        site.folder, "c", classes("Deep") + importing("c", f"{site.url}/b.ttl", tmp_path.as_uri() + "/s.ttl")
    )
    turtle(site.folder, "b", classes("Top") + importing("b", f"{site.url}/c.ttl"))
    turtle(tmp_path, "s", classes("Secret"))
    assert workspace.ingest(f"{site.url}/b.ttl").ontology == "b"
    assert labels(workspace, "b") == ["Deep", "Top"]
    site.calls.clear()
    local = turtle(tmp_path, "a", classes("Own") + importing("a", f"{site.url}/c.ttl"))
    assert "--fetch-imports" in " ".join(workspace.ingest(local).warnings)
    assert site.calls == []
    assert workspace.ingest(local, fetch_imports=True).classes == 3
    monkeypatch.setattr(gather, "MOST_IMPORTS", 1)
    with pytest.raises(InputError, match="more than 1 imports"):
        workspace.ingest(local, fetch_imports=True)


def test_a_public_ontology_cannot_import_from_a_private_network(site, tmp_path):
    turtle(site.folder, "b", classes("U"))
    with pytest.raises(InputError, match="private network"):
        downloads.Downloads(tmp_path, Tracker()).get(f"{site.url}/b.ttl", only_public=True)
    assert site.calls == []


def test_imports_are_found_by_their_iris_in_the_same_folder(workspace, tmp_path, monkeypatch):
    (folder := tmp_path / "modules").mkdir()
    top = turtle(folder, "top", importing("top", "https://example.org/parts/"))
    with pytest.raises(InputError, match=r"no classes.*imports https://example.org/parts/"):
        workspace.ingest(top)
    turtle(folder, "parts", classes("Wheel"), "download.owl")
    extra = turtle(folder, "extra", classes("Bell"))
    (folder / "package.json").write_text("{}")
    assert workspace.ingest(top).imports == ["download.owl"]
    assert labels(workspace, "top") == ["Wheel"]
    with zipfile.ZipFile(archive := tmp_path / "all.zip", "w") as packed:
        for file in folder.iterdir():
            packed.write(file, f"release/{file.name}")
    for number, given in enumerate((folder, archive, [top, extra])):
        workspace.ingest(given, name=f"whole{number}")
        assert labels(workspace, f"whole{number}") == ["Bell", "Wheel"]
    turtle(folder, "parts", classes("Tyre"), "older.owl")
    with pytest.raises(InputError, match=r"download\.owl and older\.owl"):
        workspace.ingest(top)


def test_the_modules_of_real_estate_core(benchmarks, workspace):
    result = workspace.ingest(benchmarks / "formats" / "rec-3.3-modules.zip")
    assert result.ontology == "full" and result.classes > 500
