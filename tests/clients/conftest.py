"""Projects to document, and headless Chromium and Firefox. LIBDOC_BIN names the binary."""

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
AXE = Path(os.environ.get("AXE_SCRIPT", CHECKOUT / "target/ci/node/node_modules/axe-core/axe.min.js"))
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

    def write(self, files):
        """Writes text that holds each file after a line `--- path`."""
        for file in f"\n{files}".split("\n--- ")[1:]:
            path, _, text = file.partition("\n")
            (self.root / path).parent.mkdir(parents=True, exist_ok=True)
            (self.root / path).write_text(f"{text}\n")
        return self

    def site(self):
        self.run("update")
        self.run("site")
        return (self.root / "Library-site").as_uri()


@pytest.fixture
def project(tmp_path):
    return Project(Path(shutil.copytree(CHECKOUT / "examples/tinylm", tmp_path / "a b")))


@pytest.fixture
def make_project(tmp_path):
    return Project(tmp_path).write


@pytest.fixture(scope="session")
def playwright():
    with sync_playwright() as started:
        yield started


@pytest.fixture(scope="session", params=["chromium", "firefox"])
def browser(playwright, request):
    if request.param == "chromium":
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
        launched = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)
    else:
        # This channel drives an ordinary Firefox, over WebDriver BiDi.
        program = shutil.which("firefox-esr") or shutil.which("firefox")
        # A context cannot choose its colour scheme there, so the system's is dark throughout.
        dark = {"ui.systemUsesDarkTheme": 1, "layout.css.prefers-color-scheme.content-override": 0}
        launched = playwright.firefox.launch(channel="moz-firefox", executable_path=program, firefox_user_prefs=dark)
    yield launched
    launched.close()


@pytest.fixture
def open_page(browser):
    """Opens pages, and fails the test on a console error, a dialog or a request that leaves the machine."""
    faults, contexts = [], []
    local = ("file:", "data:", "http://127.0.0.1:")

    def opener(url, expected_errors=(), **options):
        def on_console(message):
            if message.type == "error" and not any(part in message.text for part in expected_errors):
                faults.append(message.text)

        contexts.append(browser.new_context(**{"viewport": {"width": 1400, "height": 900}, **options}))
        page = contexts[-1].new_page()
        page.on("console", on_console)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: request.url.startswith(local) or faults.append(request.url))
        page.goto(url)
        return page

    yield opener
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def serious_findings():
    """What axe finds serious or critical on a page as it is now."""

    def check(page):
        page.evaluate(f"() => {{ {AXE.read_text()} }}")
        violations = page.evaluate("async () => JSON.stringify((await axe.run({ preload: false })).violations)")
        serious = [it for it in json.loads(violations) if it["impact"] in ("serious", "critical")]
        return [(it["id"], node["html"][:200]) for it in serious for node in it["nodes"][:3]]

    return check
