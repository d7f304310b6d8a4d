"""Parses every example in a root's Library, and executes those marked as runnable.

Usage: run_examples.py ROOT

Exits 1 if one fails, or if none is runnable.
"""

from __future__ import annotations

import ast
import os
import re
import subprocess
import sys
from pathlib import Path

EXAMPLE = re.compile(r"^\*\*(Runnable|Excerpt).*\n\n(`{3,})python\n((?:.*\n)*?)\2$", re.MULTILINE)


def main(root: str) -> int:
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join([".", "src"]), "PYTHONDONTWRITEBYTECODE": "1"}
    parsed = ran = failed = 0
    pages = sorted((Path(root) / "Library").rglob("*.py.md"))
    for page in pages:
        for mark, _, code in EXAMPLE.findall(page.read_text()):
            ast.parse(code, str(page))
            parsed += 1
            if mark == "Runnable":
                ran += 1
                command = [sys.executable, "-c", code]
                result = subprocess.run(command, cwd=root, env=environment, capture_output=True, text=True, timeout=120)
                if result.returncode:
                    failed += 1
                    print(f"{page}:\n{code}\n{result.stderr}")
    with_one = sum("\n**Runnable" in page.read_text() for page in pages)
    print(f"{parsed} examples parse; of {ran} marked as runnable, {failed} failed")
    print(f"{with_one} of {len(pages)} pages have one")
    return 1 if failed or not ran else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
