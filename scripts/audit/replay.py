"""Replays a repository's last commits with `libdoc update` under full coverage.

Usage: replay.py LIBDOC CLONE [COMMITS]

CLONE is a scratch clone: its work tree is checked out anew, and its Library and libdoc.toml are replaced.
Exits 1 unless the cache changes no list of stale pages, every update leaves `check` passing, and the end
is byte-identical to a fresh `generate --all`.
"""

from __future__ import annotations

import json
import shutil
import statistics
import subprocess
import sys
from pathlib import Path


def read_tree(folder: Path) -> dict[Path, bytes]:
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def main(libdoc: str, clone: str, commits: str = "50") -> int:
    def run(*command: str) -> str:
        return subprocess.run(command, cwd=clone, capture_output=True, text=True, check=True).stdout

    library = Path(clone) / "Library"
    history = run("git", "rev-list", "--first-parent", "--reverse", f"-{int(commits) + 1}", "HEAD").split()
    run("git", "checkout", "-q", history[0])
    shutil.rmtree(library, ignore_errors=True)
    (Path(clone) / "libdoc.toml").write_text('coverage = "all"\n')
    run(libdoc, "generate", "--all")
    collateral = []
    for old, new in zip(history, history[1:], strict=False):
        run("git", "checkout", "-q", new)
        changed = set(run("git", "diff", "--name-only", "--no-renames", old, new).splitlines())
        stale = json.loads(run(libdoc, "stale", "--format", "json"))["stale"]
        if stale != json.loads(run(libdoc, "--no-cache", "stale", "--format", "json"))["stale"]:
            print(f"{new[:9]}: the cache changes the list of stale pages")
            return 1
        others = [page for page in stale if page["source"] not in changed]
        if any(path.endswith(".py") for path in changed):
            collateral.append(len(others))
            print(f"{new[:9]}  {len(changed):3} files changed, {len(others):3} other pages stale")
        run(libdoc, "update")
        run(libdoc, "check")
    replayed = read_tree(library)
    shutil.rmtree(library)
    run(libdoc, "--no-cache", "generate", "--all")
    fresh = read_tree(library)
    differing = sorted(str(path) for path in replayed.keys() | fresh.keys() if replayed.get(path) != fresh.get(path))
    print(
        f"{len(collateral)} commits changed a source; the median made {statistics.median(collateral)} other pages stale"
    )
    print(f"{len(differing)} of {len(fresh)} pages differ from a fresh run", *differing, sep="\n")
    return 1 if differing else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
