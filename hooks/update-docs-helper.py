#!/usr/bin/env python3
"""Installed by libdoc. Lists stale documentation pages and rewrites docs-to-update.txt in the git directory.

Usage: update-docs-helper.py [REPOSITORY]

Exits 0 whether or not anything is stale, and 2 if libdoc cannot run.
"""

from __future__ import annotations

import os
import shutil
import subprocess
import sys


def configured_binary(repository: str) -> str:
    command = ["git", "-C", repository, "config", "--type=path", "libdoc.binary"]
    try:
        return subprocess.run(command, capture_output=True, text=True, check=False).stdout.strip()
    except OSError:
        return ""


def main(arguments: list[str]) -> int:
    repository = arguments[0] if arguments else "."
    binary = shutil.which(os.environ.get("LIBDOC_BIN") or configured_binary(repository) or "libdoc")
    if binary is None:
        print("libdoc is not on the PATH. Install it, or set LIBDOC_BIN to its path.", file=sys.stderr)
        return 2
    return subprocess.call([binary, "-C", repository, "hooks", "run"])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
