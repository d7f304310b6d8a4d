"""Compares libdoc's call graph with jedi's on random call sites.

Usage: against_jedi.py LIBDOC ROOT [SITES] [SEED]

Half of the sites are drawn from all calls, which measures what libdoc misses. The other half are drawn from the
calls that libdoc resolved, which measures what it gets wrong. Every disagreement is printed, to be judged by reading.
"""

from __future__ import annotations

import ast
import json
import random
import subprocess
import sys
import warnings
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import jedi

Target = tuple[str, str]


class Site(NamedTuple):
    path: str
    line: int
    column: int
    name: str


def call_sites(root: Path, path: str) -> list[Site]:
    """The calls of a name or attribute that have their line to themselves, since a dump gives no columns."""
    by_line: dict[int, list[Site]] = defaultdict(list)
    try:
        tree = ast.parse((root / path).read_bytes())
    except SyntaxError:
        return []
    for node in ast.walk(tree):
        if isinstance(node, ast.Call):
            line, column = node.func.end_lineno or 0, node.func.end_col_offset or 0
            by_line[line].append(Site(path, line, column - 1, getattr(node.func, "attr", getattr(node.func, "id", ""))))
    return [sites[0] for sites in by_line.values() if len(sites) == 1 and sites[0].name]


class Jedi:
    def __init__(self, root: Path, definitions: dict[tuple[str, int], str]) -> None:
        self.root = root
        self.definitions = definitions
        self.project = jedi.Project(root, added_sys_path=[str(root / "src")])

    def targets(self, site: Site) -> set[Target]:
        script = jedi.Script(path=self.root / site.path, project=self.project)
        names = script.goto(site.line, site.column, follow_imports=True)
        if not any(name.type in ("function", "class") for name in names):
            names += script.infer(site.line, site.column)
        found = set()
        for name in names:
            if name.module_path and name.module_path.is_relative_to(self.root):
                path = name.module_path.relative_to(self.root).as_posix()
                symbol = self.definitions.get((path, name.line))
                if symbol and symbol.endswith(name.name):
                    found.add((path, f"{symbol}.__call__" if name.type == "instance" else symbol))
        return found


def agrees(ours: Target, theirs: Target) -> bool:
    """For a call of an instance, jedi names the class and libdoc the `__call__`, which may be inherited."""
    return ours == theirs or (ours[1].endswith(".__call__") and theirs[1].endswith(".__call__"))


def main(libdoc: str, folder: str, sites: str = "600", seed: str = "1") -> None:
    warnings.simplefilter("ignore")
    root = Path(folder).resolve()
    modules = json.loads(subprocess.run([libdoc, "-C", root, "dump"], capture_output=True, check=True).stdout)[
        "modules"
    ]
    definitions = {}
    edges: dict[tuple[str, int], set[Target]] = defaultdict(set)
    for module in modules:
        for symbol in module["symbols"] + [it for it in module["variables"] if it["callers"]]:
            definitions[module["path"], symbol["line"]] = symbol["name"]
            for caller in symbol["callers"]:
                edges[caller["path"], caller["line"]].add((module["path"], symbol["name"]))
    everywhere = [site for module in modules for site in call_sites(root, module["path"])]
    resolved = [site for site in everywhere if (site.path, site.line) in edges]
    draw, oracle, half = random.Random(int(seed)), Jedi(root, definitions), int(sites) // 2

    known = found = 0
    for site in draw.sample(everywhere, min(half, len(everywhere))):
        for target in oracle.targets(site):
            known += 1
            if any(agrees(ours, target) for ours in edges.get((site.path, site.line), ())):
                found += 1
            else:
                print(f"missed       {site.path}:{site.line} {site.name} → {target[1]}")
    claimed = confirmed = contradicted = 0
    for site in draw.sample(resolved, min(half, len(resolved))):
        theirs = oracle.targets(site)
        for target in edges[site.path, site.line]:
            claimed += 1
            if any(agrees(target, it) for it in theirs):
                confirmed += 1
            else:
                contradicted += bool(theirs)
                print(
                    f"{'contradicted' if theirs else 'unconfirmed '} {site.path}:{site.line} {site.name} → {target[1]}"
                )
    print(f"found {found} of jedi's {known} edges in the repository")
    print(f"of {claimed} edges by libdoc, jedi confirms {confirmed} and contradicts {contradicted}")


if __name__ == "__main__":
    main(*sys.argv[1:])
