"""Draws random statements from generated pages, each to be checked against the source by reading.

Usage: draw_statements.py LIBRARY COUNT SEED

A statement is a bullet, a table row, a line of a call tree, or a line of prose that libdoc derived.
"""

from __future__ import annotations

import random
import re
import sys
from collections.abc import Iterator
from pathlib import Path

DERIVED_PROSE = (
    "**Runnable",
    "**Excerpt",
    "Module `",
    "No test",
    "No file",
    "No call",
    "Reached ",
    "pytest ",
    "python ",
    "cargo ",
)


def statements(page: Path) -> Iterator[str]:
    lines = page.read_text().splitlines()
    heading = ""
    for number, line in enumerate(lines, 1):
        is_table_head = line.startswith("|---") or lines[min(number, len(lines) - 1)].startswith("|---")
        if re.match(r"#{2,4} ", line):
            heading = line.lstrip("# ")
        elif not is_table_head and line.lstrip().startswith(("- ", "| ", *DERIVED_PROSE)):
            yield f"{page}:{number} under {heading}\n    {re.sub(r'`\]\([^)]*\)', '`]', line)}"


def main(library: str, count: str, seed: str) -> None:
    pages = sorted(page for suffix in ("py", "rs") for page in Path(library).rglob(f"*.{suffix}.md"))
    everything = [it for page in pages for it in statements(page)]
    print(*sorted(random.Random(int(seed)).sample(everything, int(count))), sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
