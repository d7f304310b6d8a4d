"""Draws random statements from generated pages, each to be checked against the source by reading.

Usage: draw_statements.py LIBRARY COUNT SEED [negative]

A statement is a bullet, a table row, a line of a call tree or a data flow, or a line of prose that libdoc derived.
Those that say that something does not exist are a group of their own, which `negative` draws from.
"""

from __future__ import annotations

import random
import re
import sys
from collections.abc import Iterator
from pathlib import Path

NEGATIVE = (
    "No test",
    "No file",
    "No `.py`",
    "No other",
    "No import",
    "No configuration",
    "No loops",
    "No recursion",
    "No example",
)
DERIVED_PROSE = ("**Runnable", "**Excerpt", "Reached ", "python ", "cargo ")


def statements(page: Path, is_negative: bool) -> Iterator[str]:
    lines = page.read_text().splitlines()
    heading = ""
    for number, line in enumerate(lines, 1):
        is_table_head = line.startswith("|---") or lines[min(number, len(lines) - 1)].startswith("|---")
        is_step = heading == "Data flow" and " → " in line
        is_positive = is_step or (not is_table_head and line.lstrip().startswith(("- ", "| ", *DERIVED_PROSE)))
        if re.match(r"#{2,4} ", line):
            heading = line.lstrip("# ")
        elif line.startswith(NEGATIVE) if is_negative else is_positive:
            shown = re.sub(r"(?<=`\])\([^)]*\)|<!--\w*-->", "", line)
            yield f"{page}:{number} under {heading}\n    {shown}"


def main(library: str, count: str, seed: str, group: str = "") -> None:
    pages = sorted(page for suffix in ("py", "rs") for page in Path(library).rglob(f"*.{suffix}.md"))
    everything = [it for page in pages for it in statements(page, group == "negative")]
    print(*sorted(random.Random(int(seed)).sample(everything, int(count))), sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
