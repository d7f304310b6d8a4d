"""Times `libdoc stale` after an edit to each source that has a page, and prints how the times spread.

Usage: stale_spread.py LIBDOC ROOT

It works on a copy of ROOT. An edit costs more the more pages read the edited file.
"""

from __future__ import annotations

import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

RUNS = 3


def main(libdoc: str, root: str) -> int:
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch) / "root"
        shutil.copytree(root, copy, symlinks=True, ignore=shutil.ignore_patterns(".git", "Library", "Library-site"))

        def seconds(*arguments: str) -> float:
            start = time.perf_counter()
            subprocess.run([libdoc, "-C", copy, *arguments], capture_output=True, check=True)
            return time.perf_counter() - start

        def after_edit(source: Path, number: int) -> float:
            seconds("update")
            with (copy / source).open("a", encoding="utf-8") as file:
                file.write(f"\ndef edit_{number}(): ...\n")
            return seconds("stale")

        seconds("generate", "--all")
        library = copy / "Library"
        sources = [page.relative_to(library).with_suffix("") for page in sorted(library.rglob("*.py.md"))]
        times = {source: statistics.median(after_edit(source, run) for run in range(RUNS)) for source in sources}
    deciles = statistics.quantiles(times.values(), n=10)
    print(f"{len(times)} sources: median {deciles[4]:.3f} s, nine in ten within {deciles[8]:.3f} s. The slowest:")
    for source in sorted(times, key=times.__getitem__, reverse=True)[:10]:
        print(f"{times[source]:.3f} s  {source}")
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
