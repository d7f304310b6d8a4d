"""Scores libdoc on the micro-benchmark of vitsalis/PyCG.

Usage: against_pycg.py LIBDOC PYCG_CLONE

Only calls of definitions that have an entry count. A lambda's or nested function's calls are those of the definition
around it, and a constructor is its class. A case is complete if libdoc has each of its calls, certain or possible.
"""

from __future__ import annotations

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

Edge = tuple[str, str]


def dotted(path: str, symbol: str | None) -> str:
    parts = [*Path(path).with_suffix("").parts, symbol]
    return ".".join(part for part in parts if part and part != "__init__")


def compare(libdoc: str, case: Path) -> tuple[set[Edge], set[Edge], set[Edge]]:
    """The calls that libdoc misses, and the certain and the possible calls that it adds."""
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(case, folder, dirs_exist_ok=True)
        modules = json.loads(subprocess.check_output([libdoc, "-C", folder, "-q", "dump"]))["modules"]
    entries = {dotted(module["path"], entry["name"]): entry for module in modules for entry in module["symbols"]}
    owners = entries.keys() | {dotted(module["path"], None) for module in modules}

    def owner(name: str) -> str:
        return name if name in owners or "." not in name else owner(name.rpartition(".")[0])

    def found(field: str) -> set[Edge]:
        calls = ((call, name) for name, entry in entries.items() for call in entry[field])
        return {(dotted(call["path"], call["symbol"]), name.removesuffix(".__init__")) for call, name in calls}

    graph = json.loads((case / "callgraph.json").read_text())
    listed = ((caller, callee) for caller, callees in graph.items() for callee in callees if callee in entries)
    expected = {(owner(caller), callee.removesuffix(".__init__")) for caller, callee in listed}
    certain, possible = found("callers"), found("possible_callers")
    # PyCG has no edge to a class that defines no constructor.
    classes = {name for name, it in entries.items() if it["kind"] == "class" and f"{name}.__init__" not in entries}

    def added(edges: set[Edge]) -> set[Edge]:
        return {edge for edge in edges - expected if edge[1] not in classes}

    return expected - certain - possible, added(certain), added(possible)


def main(libdoc: str, clone: str) -> None:
    cases = sorted(path.parent for path in Path(clone).glob("micro-benchmark/snippets/*/*/callgraph.json"))
    results = [compare(libdoc, case) for case in cases]
    for case, result in zip(cases, results, strict=True):
        for label, edges in zip(["missed", "false and certain", "false and possible"], result, strict=True):
            if edges:
                print(f"{case.parent.name}/{case.name}: {label}: {sorted(edges)}")
    print(f"{sum(not missed for missed, _, _ in results)} of {len(cases)} cases are complete")
    print(f"false edges: {sum(len(it[1]) for it in results)} certain, {sum(len(it[2]) for it in results)} possible")


if __name__ == "__main__":
    main(*sys.argv[1:])
