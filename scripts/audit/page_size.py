"""Compares the bytes of a root's pages with those of their sources.

Usage: page_size.py ROOT
"""

from __future__ import annotations

import sys
from pathlib import Path


def main(root: str) -> None:
    library = Path(root) / "Library"
    pages = [page for suffix in ("py", "rs") for page in library.rglob(f"*.{suffix}.md")]
    written = sum(page.stat().st_size for page in pages)
    read = sum((Path(root) / page.relative_to(library).with_suffix("")).stat().st_size for page in pages)
    print(f"{len(pages)} pages have {written:,} bytes, and their sources {read:,}: {written / read:.3f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
