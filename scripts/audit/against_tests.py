"""Edits each function in turn, and compares the tests that `libdoc impact` chooses with those that ran it.

Usage: against_tests.py LIBDOC CLONE RECORD [MOST_FUNCTIONS]

RECORD is JSON, gzipped or not, whose `tests` maps each test file to the [path, function] pairs that ran during it.
CLONE is a clean git checkout of the same revision; each edit is undone.
Exits 1 unless 95% of the test files that ran a function are chosen, and 25% of the others are skipped.
"""

from __future__ import annotations

import ast
import gzip
import json
import random
import subprocess
import sys
from collections import Counter, defaultdict
from pathlib import Path


def edited(text: str, name: str) -> str | None:
    """The text with one more statement in the last function of that name. None if that has no body of its own lines."""
    node: ast.AST | None = ast.parse(text)
    for part in name.split("."):
        definitions = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
        named = [it for it in getattr(node, "body", []) if isinstance(it, definitions) and it.name == part]
        node = named[-1] if named else None
    if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) or node.body[-1].lineno == node.lineno:
        return None
    lines = text.splitlines(keepends=True)
    lines.insert(node.end_lineno or 0, " " * node.body[0].col_offset + "_edited = 1\n")
    return "".join(lines)


def main(libdoc: str, clone: str, record: str, most: str = "10000") -> int:
    data = Path(record).read_bytes()
    tests: dict[str, list[list[str]]] = json.loads(gzip.decompress(data) if record.endswith(".gz") else data)["tests"]
    ran: dict[tuple[str, str], set[str]] = defaultdict(set)
    for test, functions in tests.items():
        for path, name in functions:
            if not path.startswith("tests/") and (Path(clone) / path).is_file():
                ran[path, name.split(".<locals>")[0]].add(test)
    counts: Counter[str] = Counter()
    for path, name in sorted(random.Random(0).sample(sorted(ran), min(len(ran), int(most)))):
        file = Path(clone) / path
        before = file.read_text()
        if not (after := edited(before, name)):
            continue
        file.write_text(after)
        try:
            chosen = set(subprocess.check_output([libdoc, "impact", "--tests"], cwd=clone, text=True).splitlines())
        finally:
            file.write_text(before)
        needed, others = ran[path, name], tests.keys() - ran[path, name]
        if missed := needed - chosen:
            print(f"{path}:{name} misses", *sorted(missed))
        counts.update(functions=1, safe=not missed, needed=len(needed), chosen=len(needed & chosen))
        counts.update(others=len(others), skipped=len(others - chosen))
    shares = {}
    for part, whole in (("chosen", "needed"), ("skipped", "others"), ("safe", "functions")):
        shares[part] = 100 * counts[part] / counts[whole]
        print(f"{part}: {counts[part]} of {counts[whole]} {whole} ({shares[part]:.1f}%)")
    return 0 if shares["chosen"] >= 95 and shares["skipped"] >= 25 else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
