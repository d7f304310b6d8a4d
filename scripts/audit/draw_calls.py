"""Draws possible calls at random, for a reader to check against the source.

Usage: draw_calls.py LIBDOC ROOT COUNT SEED

Calls that tests make are left out.
"""

from __future__ import annotations

import json
import random
import subprocess
import sys


def main(libdoc: str, root: str, count: str, seed: str) -> None:
    modules = json.loads(subprocess.check_output([libdoc, "-C", root, "dump"]))["modules"]
    tests = {module["path"] for module in modules if module["is_test"]}
    calls = [
        (call, module["path"], symbol["name"])
        for module in modules
        for symbol in module["symbols"]
        for call in symbol["possible_callers"]
        if call["path"] not in tests
    ]
    random.Random(int(seed)).shuffle(calls)
    for call, path, name in calls[: int(count)]:
        when = f", when {call['when']}" if call["when"] else ""
        print(f"{call['path']}:{call['line']} may call {path}:{name} through {call['through']}{when}")


if __name__ == "__main__":
    main(*sys.argv[1:])
