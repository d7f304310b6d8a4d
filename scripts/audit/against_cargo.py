"""Compares the targets and features that libdoc finds with `cargo metadata`.

Usage: against_cargo.py LIBDOC ROOT

Compares the packages of ROOT's workspace and, each in a copy of its own, all the crates that they depend on. Those
are read through the manifest that their authors wrote where Cargo accepts it alone, since the published one spells
out every target. Exits 1 on any difference.
"""

from __future__ import annotations

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

KINDS = {"bin": "bin", "example": "example", "test": "test", "bench": "bench", "custom-build": "build"}


def metadata(folder: Path, *options: str) -> list[dict[str, Any]]:
    command = ["cargo", "metadata", "--format-version", "1", *options]
    ran = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    return json.loads(ran.stdout)["packages"] if ran.returncode == 0 else []


def compare(libdoc: str, folder: Path, packages: list[dict[str, Any]]) -> tuple[int, int]:
    """Prints the differences. Returns how many targets there are, and how many differences."""

    def row(package: str, kind: str, name: str, path: str, *rest: object) -> str:
        return repr((package, kind, "" if kind == "build" else name.replace("-", "_"), path, *rest))

    expected = set()
    for package in packages:
        for it in package["targets"]:
            path = Path(it["src_path"]).resolve()
            # A published crate may leave out the file of a target.
            if path.is_file() and path.is_relative_to(folder):
                rest = it.get("required-features", []), it["doctest"], sorted(package["features"])
                kind = KINDS.get(it["kind"][0], "lib")
                expected.add(row(package["name"], kind, it["name"], str(path.relative_to(folder)), *rest))
    dump = subprocess.run([libdoc, "-C", folder, "--no-cache", "dump"], capture_output=True, check=True).stdout
    found = {
        row(
            it["package"],
            it["kind"],
            it["name"],
            module["path"],
            it["required_features"],
            it["doctest"],
            it["features"],
        )
        for module in json.loads(dump)["modules"]
        for it in module.get("targets", [])
        if any(it["package"] == package["name"] for package in packages)
    }
    for label, rows in [("only cargo", expected - found), ("only libdoc", found - expected)]:
        for text in sorted(rows):
            print(f"{label}: {text[:300]}")
    return len(expected), len(expected ^ found)


def compare_copy(libdoc: str, crate: Path) -> tuple[int, int]:
    with tempfile.TemporaryDirectory() as scratch:
        # Only the names of the other files matter. A crate's own choice of toolchain may not be installed.
        folder = Path(scratch, "crate").resolve()
        ignore = shutil.ignore_patterns("rust-toolchain*", ".cargo")
        shutil.copytree(crate, folder, ignore=ignore, copy_function=lambda _, copy: Path(copy).touch())
        for manifest in ["Cargo.toml.orig", "Cargo.toml"]:
            if (crate / manifest).is_file():
                shutil.copy(crate / manifest, folder / "Cargo.toml")
                if packages := metadata(folder, "--no-deps", "--offline"):
                    return compare(libdoc, folder, packages)
    print(f"cargo cannot read {crate.name}")
    return 0, 1


def main(libdoc: str, root: str) -> int:
    folder = Path(root).resolve()
    packages = metadata(folder, "--filter-platform", "host-tuple")
    results = [compare(libdoc, folder, [it for it in packages if it["source"] is None])]
    results += [compare_copy(libdoc, Path(it["manifest_path"]).parent) for it in packages if it["source"]]
    targets, differences = (sum(column) for column in zip(*results, strict=True))
    print(f"{differences} differences in the {targets} targets of {len(packages)} packages")
    return int(differences > 0 or targets == 0)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
