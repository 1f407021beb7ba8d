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


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def dashboard(home, port=None, folder=None):
    """A page whose relative addresses lead to the dashboard of the workspace ``home``."""
    with served(home, port, folder) as address, browser(address) as page:
        yield page


@contextmanager
def served(home, port=None, folder=None):
    port = port or free_port()
    command = [sys.executable, "-m", "ontolace", "ui", "--port", str(port)]
    server = subprocess.Popen(command, env=os.environ | {"ONTOLACE_HOME": str(home)}, cwd=folder)
    try:
        while server.poll() is None:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.1)
        yield f"http://127.0.0.1:{port}"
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


def press(page, key):
    """Press a key in Review. It does nothing until the buttons are there, whose code is loaded late."""
    page.get_by_role("button", name="Skip").wait_for()
    settled(page)
    page.keyboard.press(key)


def click(page, name, twice=False):
    """Press a button, once it is there and the page is at rest."""
    (button := page.get_by_role("button", name=name).first).wait_for()
    settled(page)
    button.dblclick(delay=120) if twice else button.click()


def downloaded(page, name, as_text=True):
    with page.expect_download() as download:
        click(page, name)
    return download.value.path().read_text() if as_text else download.value.path().read_bytes()


def enter(page, name, text):
    (field := page.get_by_role("textbox", name=name).first).wait_for()
    settled(page)
    field.fill(text)
    field.press("Enter")


def upload(page, label, file):
    """A page draws its uploaders in any order, so only the label tells which is which."""
    uploader = page.get_by_test_id("stFileUploader").filter(has_text=label)
    uploader.locator("input[type=file]").set_input_files(file)
    expect(uploader.get_by_role("button", name=f"Remove {file.name}")).to_be_visible()
    settled(page)


def shows(page, text):
    expect(page.get_by_text(text).first).to_be_visible()
