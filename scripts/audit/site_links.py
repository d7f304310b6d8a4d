"""Follows every link, script and style sheet of a site, and every result that its search can give.

Usage: site_links.py SITE

Exits 1 if one leads nowhere, or if a page would load something from the network.
"""

from __future__ import annotations

import json
import os
import sys
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urlsplit


class Page(HTMLParser):
    def __init__(self, path: Path) -> None:
        super().__init__()
        self.anchors: set[str] = set()
        self.links: set[str] = set()
        self.loads: set[str] = set()
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        for name, value in attrs:
            if name == "id":
                self.anchors.add(value or "")
            elif name in ("href", "src"):
                (self.links if tag == "a" else self.loads).add(value or "")


def main(site: str) -> int:
    root = Path(site).resolve()
    pages = {path: Page(path) for path in root.rglob("*.html")}
    script = (root / "libdoc-assets/search-index.js").read_text(encoding="utf-8")
    entries = json.loads(script[script.index("{") : script.rindex("}") + 1])["entries"]
    pages[root / "index.html"].links.update(entry[3] for entry in entries if entry[3])
    faults, count = [], 0
    for path, page in pages.items():
        for link in page.links | page.loads:
            count += 1
            parts = urlsplit(link)
            if parts.scheme:
                is_sound = parts.scheme in (("data",) if link in page.loads else ("http", "https", "mailto"))
            else:
                target = Path(os.path.normpath(path.parent / unquote(parts.path))) if parts.path else path
                if target in pages:
                    is_sound = not parts.fragment or unquote(parts.fragment) in pages[target].anchors
                else:
                    is_sound = target.is_relative_to(root) and target.is_file()
            if not is_sound:
                faults.append(f"{path.relative_to(root)}: {link}")
    print(*faults[:30], f"{len(faults)} of {count} links in {len(pages)} files are dead", sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
