"""Times a site's search in headless Chromium, from a keystroke's event to the results being laid out.

Usage: search_speed.py SITE QUERY…

Each query is typed letter by letter. It needs the `playwright` package, and `chromium` on the PATH.
"""

from __future__ import annotations

import shutil
import statistics
import sys
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

TYPE_AND_TIME = """text => {
    const box = document.getElementById("libdoc-search");
    box.value = text;
    const start = performance.now();
    box.dispatchEvent(new Event("input"));
    document.getElementById("libdoc-results").offsetHeight;
    return performance.now() - start;
}"""


def main(site: str, *queries: str) -> None:
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
        page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet).new_page()
        page.goto((Path(site).resolve() / "index.html").as_uri())
        start = time.perf_counter()
        page.keyboard.press("/")
        while not page.evaluate("'libdocIndex' in window"):
            pass
        print(f"The index loads in {1000 * (time.perf_counter() - start):.0f} ms, once a page.")
        times = [page.evaluate(TYPE_AND_TIME, query[: end + 1]) for query in queries for end in range(len(query))]
        print(f"{len(times)} keystrokes: median {statistics.median(times):.1f} ms, slowest {max(times):.1f} ms")


if __name__ == "__main__":
    main(*sys.argv[1:])
