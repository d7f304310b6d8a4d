"""Compares `libdoc sharding resolve` with `flax.linen.logical_to_mesh_axes` on seeded random rule sets.

Usage: against_flax.py LIBDOC [COUNT]
"""

from __future__ import annotations

import json
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from flax import linen as nn

MESH_AXES = ["data", "fsdp", "tensor", "expert", "sequence"]
NAMES = ["batch", "length", "embed", "mlp", "heads", "vocab"]

Axes = str | tuple[str, ...] | None


def draw_axes(draw: random.Random) -> Axes:
    return draw.choice([None, draw.choice(MESH_AXES), *(tuple(draw.sample(MESH_AXES, size)) for size in range(4))])


def by_flax(names: list[str | None], rules: list[tuple[str, Axes]]) -> list[list[str]] | None:
    try:
        spec = nn.logical_to_mesh_axes(tuple(names), rules)
    except ValueError:
        return None
    return [[axes] if isinstance(axes, str) else list(axes or ()) for axes in spec]


def main(libdoc: str, count: str = "1000") -> int:
    draw, differences = random.Random(1), 0
    with tempfile.TemporaryDirectory() as folder:
        for _ in range(int(count)):
            rules = [(draw.choice(NAMES), draw_axes(draw)) for _ in range(draw.randint(1, 14))]
            names: list[str | None] = draw.sample([*NAMES, "unknown", "embed", None, None], draw.randint(1, 5))
            (Path(folder) / "c.yml").write_text(json.dumps({"mesh_axes": MESH_AXES, "logical_axis_rules": rules}))
            command = [libdoc, "-C", folder, "sharding", "resolve", *map(str, names), "--config=c.yml", "--format=json"]
            result = subprocess.run(command, capture_output=True)
            ours = json.loads(result.stdout)["spec"] if result.returncode == 0 else None
            if ours != by_flax(names, rules):
                differences += 1
                print(f"{names} under {rules}: libdoc gives {ours}, and Flax {by_flax(names, rules)}")
    print(f"{count} rule sets compared with Flax: {differences} differences")
    return 1 if differences else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
