"""Counts the Library lines that change for each changed line of Python or YAML.

Usage: churn.py LIBDOC CLONE REVISION [COMMITS]

It walks the last COMMITS first parents up to REVISION, and leaves out those that add, move or delete a Python file.
A changed line is one that `git diff --numstat` counts as added or deleted.
CLONE is a scratch clone: its work tree is checked out anew, and its Library is replaced.
"""

from __future__ import annotations

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path


def changed_lines(numstat: str) -> int:
    return sum(int(count) for line in numstat.splitlines() for count in line.split("\t")[:2] if count != "-")


def main(libdoc: str, clone: str, revision: str, commits: str = "40") -> None:
    def run(*command: str, check: bool = True) -> str:
        return subprocess.run(command, cwd=clone, capture_output=True, text=True, check=check).stdout

    def generate(commit: str, folder: Path) -> None:
        run("git", "checkout", "-qf", commit)
        shutil.rmtree(Path(clone) / "Library", ignore_errors=True)
        run(libdoc, "generate", "--all")
        shutil.move(Path(clone) / "Library", folder)

    history = run("git", "rev-list", "--first-parent", "--reverse", f"-{int(commits) + 1}", revision).split()
    counts = []
    with tempfile.TemporaryDirectory() as scratch:
        for old, new in zip(history, history[1:], strict=False):
            if run("git", "diff", "--name-only", "--no-renames", "--diff-filter=AD", old, new, "--", "*.py"):
                continue
            folders = [Path(scratch) / commit for commit in (old, new)]
            for commit, folder in zip((old, new), folders, strict=True):
                if not folder.exists():
                    generate(commit, folder)
            source = changed_lines(run("git", "diff", "--numstat", old, new, "--", "*.py", "*.yml", "*.yaml"))
            library = changed_lines(run("git", "diff", "--no-index", "--numstat", *map(str, folders), check=False))
            print(f"{new[:9]} {source:6} source lines {library:6} Library lines")
            counts.append((source, library))
    source, library = map(sum, zip(*counts, strict=True))
    print(f"{len(counts)} commits: {library} Library lines for {source} source lines, {library / source:.2f} each")


if __name__ == "__main__":
    main(*sys.argv[1:])
