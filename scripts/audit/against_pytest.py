"""Compares the tests that libdoc finds with `pytest --collect-only`, and tries each pytest command on the pages.

Usage: against_pytest.py LIBDOC ROOT [MOST_MISSED]

The project must be installed in this Python, and have its pages. Exits 1 if libdoc names a test that pytest does not
collect, if it misses more than MOST_MISSED (default 0), or if a command collects nothing.
"""

from __future__ import annotations

import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

COMMAND = re.compile(r"^((?:PYTHONPATH=\S+ )?python -m pytest .*?)(?:  # .*)?$", re.MULTILINE)


def collect(command: str, root: str) -> tuple[set[str], str]:
    """The tests that a command selects, without their parameters, and its output if it fails."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    line = f"{command} --collect-only --verbosity=-1"
    ran = subprocess.run(line, shell=True, cwd=root, env={**os.environ, "PATH": path}, capture_output=True, text=True)
    listing = ran.stdout.split("\n\n")[0].splitlines()
    return {it.split("[")[0] for it in listing if ".py::" in it}, ran.stdout + ran.stderr if ran.returncode else ""


def main(libdoc: str, root: str, most_missed: str = "0") -> int:
    modules = json.loads(subprocess.check_output([libdoc, "-C", root, "dump"]))["modules"]
    python = [it for it in modules if it["language"] == "python" and it["collected"]]
    found = {f"{module['path']}::{name}" for module in python for name in module["test_names"]}
    collected, failure = collect("python -m pytest -m '' -k ''", root)
    invented, missed = found - collected, collected - found
    print(failure, end="")
    for label, names in [("not collected by pytest", invented), ("missed by libdoc", missed)]:
        for name in sorted(names)[:20]:
            print(f"{label}: {name}")

    pages = (Path(root) / "Library").rglob("*.md")
    commands = sorted({it for page in pages for it in COMMAND.findall(page.read_text())})
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = pool.map(lambda command: collect(command, root), commands)
        failed = [f"{it}\n{fault}" for it, (tests, fault) in zip(commands, results, strict=True) if fault or not tests]
    print(*failed, sep="\n", end="")
    print(f"Of {len(collected)} tests, libdoc misses {len(missed)} and invents {len(invented)}", end="; ")
    print(f"of {len(commands)} commands, {len(failed)} failed")
    return int(bool(failure or invented or failed) or len(missed) > int(most_missed) or not commands)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
