"""A copy of the example project with its site, and headless Chromium. LIBDOC_BIN names the binary."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

CHECKOUT = Path(__file__).parents[2]
LIBDOC = os.path.abspath(os.environ.get("LIBDOC_BIN", CHECKOUT / "target/debug/libdoc"))


class Project:
    binary = LIBDOC

    def __init__(self, root):
        self.root = root

    def run(self, *args):
        return subprocess.run([LIBDOC, *args], cwd=self.root, check=True, capture_output=True, text=True).stdout

    def start(self, *args):
        return subprocess.Popen([LIBDOC, *args], cwd=self.root, stdout=subprocess.PIPE, text=True)

    def site(self):
        self.run("update")
        self.run("site")
        return (self.root / "Library-site").as_uri()


@pytest.fixture
def project(tmp_path):
    return Project(Path(shutil.copytree(CHECKOUT / "examples/tinylm", tmp_path / "a b")))


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)


@pytest.fixture
def open_page(browser):
    """Opens pages, and fails the test on a console error, a dialog or a request that leaves the machine."""
    faults, contexts = [], []
    local = ("file:", "data:", "http://127.0.0.1:")

    def opener(url, **options):
        contexts.append(browser.new_context(**{"viewport": {"width": 1400, "height": 900}, **options}))
        page = contexts[-1].new_page()
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: request.url.startswith(local) or faults.append(request.url))
        page.goto(url)
        return page

    yield opener
    for context in contexts:
        context.close()
    assert faults == []
