"""Replays a repository's merges with a committed Library on both sides, and counts those that conflict in it.

Usage: merges.py LIBDOC CLONE REVISION FOLDER [MERGES]

Of the last MERGES merges up to REVISION, it takes those in which both sides change Python under FOLDER and the source
merges cleanly. CLONE is a scratch clone: its work tree is checked out anew, and it gets libdoc's hooks.
Exits 1 if a merge conflicts with the driver, or if `update` then gives other pages than a fresh run.
"""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
from pathlib import Path

IDENTITY = {f"GIT_{role}_{field}": "audit" for role in ("AUTHOR", "COMMITTER") for field in ("NAME", "EMAIL")}


class Clone:
    def __init__(self, libdoc: str, path: str) -> None:
        self.libdoc, self.path = str(Path(libdoc).resolve()), Path(path)

    def run(self, *command: str, check: bool = True) -> str:
        env = os.environ | IDENTITY | {"LIBDOC_BIN": self.libdoc}
        return subprocess.run(
            command, cwd=self.path, env=env, capture_output=True, text=True, check=check
        ).stdout.strip()

    def check_out(self, revision: str) -> None:
        self.run("git", "checkout", "-qf", "--detach", revision)

    def library(self) -> str:
        """The work tree with its Library, as a tree."""
        self.run("git", "add", "-A", "Library")
        return self.run("git", "write-tree")

    def generated(self) -> str:
        shutil.rmtree(self.path / "Library", ignore_errors=True)
        self.run(self.libdoc, "generate", "--all")
        return self.library()

    def documented(self, revision: str, *parents: str) -> str:
        self.check_out(revision)
        return self.run("git", "commit-tree", "-m", revision, *(f"-p{parent}" for parent in parents), self.generated())

    def merge(self, ours: str, theirs: str) -> tuple[str, list[str]]:
        """The merged tree, and the files that conflict."""
        command = ["git", "merge-tree", "--write-tree", "--name-only", "--no-messages", ours, theirs]
        tree, *conflicts = self.run(*command, check=False).splitlines()
        return tree, conflicts


def main(libdoc: str, path: str, revision: str, folder: str, count: str = "400") -> int:
    clone = Clone(libdoc, path)
    clone.run(clone.libdoc, "hooks", "uninstall")
    pairs = {}
    for line in clone.run("git", "rev-list", "--merges", "--parents", f"-{count}", revision).splitlines():
        merge, *tips = line.split()
        base = clone.run("git", "merge-base", *tips)
        changes = (clone.run("git", "diff", "--name-only", base, tip, "--", f"{folder}/*.py") for tip in tips)
        if len(tips) == 2 and all(changes) and not clone.merge(*tips)[1]:
            start = clone.documented(base)
            pairs[merge[:8]] = [clone.documented(tip, start) for tip in tips]
    plain = {merge: clone.merge(*tips) for merge, tips in pairs.items()}
    for merge, (tree, conflicts) in plain.items():
        if conflicts:
            print(f"{merge} conflicts without the driver, as tree {tree[:10]}:", *conflicts)
    print(f"Without the driver, {sum(bool(conflicts) for _, conflicts in plain.values())} of {len(pairs)} conflict")

    (clone.path / "libdoc.toml").write_text('coverage = "all"\n')
    clone.run(clone.libdoc, "hooks", "install")
    conflicting, differing = 0, 0
    for merge, tips in pairs.items():
        tree, conflicts = clone.merge(*tips)
        if conflicts:
            print(f"{merge} conflicts with the driver:", *conflicts)
            conflicting += 1
            continue
        clone.check_out(clone.run("git", "commit-tree", "-m", merge, tree))
        clone.run(clone.libdoc, "update")
        differing += clone.library() != clone.generated()
    (clone.path / "libdoc.toml").unlink()
    print(f"With it, {conflicting} conflict; after `update`, {differing} differ from a fresh run")
    return 1 if conflicting or differing else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
