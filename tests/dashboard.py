"""The real dashboard in a real browser, for the tests and the benchmark."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

_FLAGS = "no-sandbox disable-gpu disable-background-networking disable-component-update disable-sync"


@contextmanager
def browser(base_url=None):
    with sync_playwright() as playwright:
        flags = [f"--{flag}" for flag in _FLAGS.split()]
        opened = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        expect.set_options(timeout=30_000)
        yield opened.new_page(base_url=base_url, viewport={"width": 1440, "height": 1000})


@contextmanager
def dashboard(home):
    """A page whose relative addresses lead to the dashboard of the workspace ``home``."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "ontolace", "ui", "--port", str(port)]
    server = subprocess.Popen(command, env=os.environ | {"ONTOLACE_HOME": str(home)})
    try:
        while server.poll() is None:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.1)
        with browser(f"http://127.0.0.1:{port}") as page:
            yield page
    finally:
        server.terminate()
        server.wait()


def settled(page):
    """Wait until the script has run to its end."""
    page.wait_for_selector('[data-testid="stApp"][data-test-script-state="notRunning"]')


def visit(page, name):
    page.get_by_test_id("stSidebarNav").get_by_role("link", name=name).click()
    page.wait_for_url(lambda url: name == "Start" or f"/{name.lower()}" in url)
    settled(page)
