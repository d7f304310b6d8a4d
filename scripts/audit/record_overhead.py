"""Times a command with and without `libdoc record`, in turns, and prints the medians.

Usage: record_overhead.py LIBDOC ROOT COMMAND…

The recorded time includes libdoc's own reading of the sources and the logs. It leaves no recording behind.
"""

from __future__ import annotations

import statistics
import subprocess
import sys
import time

RUNS = 7


def main(libdoc: str, root: str, *command: str) -> None:
    def seconds(*prefix: str) -> float:
        start = time.perf_counter()
        subprocess.run([*prefix, *command], cwd=root, capture_output=True, check=False)
        return time.perf_counter() - start

    seconds()
    pairs = [(seconds(), seconds(libdoc, "record", "--name", "overhead", "--")) for _ in range(RUNS)]
    subprocess.run([libdoc, "-q", "record", "--remove", "overhead"], cwd=root, check=True)
    plain, recorded = map(statistics.median, zip(*pairs, strict=True))
    print(f"{plain:.2f} s plain, {recorded:.2f} s recorded: {recorded / plain - 1:.0%} more")


if __name__ == "__main__":
    main(*sys.argv[1:])
