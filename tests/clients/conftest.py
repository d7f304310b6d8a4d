"""Projects to document, and headless Chromium. LIBDOC_BIN names the binary."""

import json
import os
import re
import shutil
import subprocess
import sys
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

    def shell(self, command):
        """Runs a command as a reader of a page would, with this Python first on the PATH."""
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        environment = {**os.environ, "PATH": path}
        ran = subprocess.run(command, shell=True, cwd=self.root, env=environment, capture_output=True, text=True)
        assert ran.returncode == 0, f"{command}\n{ran.stdout}{ran.stderr}"
        return ran.stdout + ran.stderr

    def config(self, *args):
        """What `libdoc config` says, also where it finds the settings refused."""
        command = [LIBDOC, "config", "--format=json", *args]
        ran = subprocess.run(command, cwd=self.root, check=False, capture_output=True, text=True)
        assert ran.returncode in (0, 1), ran.stderr
        return json.loads(ran.stdout)

    def modules(self):
        return {module["path"]: module for module in json.loads(self.run("dump"))["modules"]}

    def commands(self, source):
        """The lines of the shell blocks on the page of `source`."""
        self.run("generate", source)
        page = (self.root / f"Library/{source}.md").read_text()
        return "".join(re.findall(r"^```sh\n(.*?)^```", page, re.MULTILINE | re.DOTALL)).splitlines()

    def site(self):
        self.run("update")
        self.run("site")
        return (self.root / "Library-site").as_uri()


@pytest.fixture
def project(tmp_path):
    return Project(Path(shutil.copytree(CHECKOUT / "examples/tinylm", tmp_path / "a b")))


@pytest.fixture
def make_project(tmp_path):
    """Makes a project from text that holds each file after a line `--- path`."""

    def make(files):
        for file in f"\n{files}".split("\n--- ")[1:]:
            path, _, text = file.partition("\n")
            (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / path).write_text(f"{text}\n")
        return Project(tmp_path)

    return make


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
