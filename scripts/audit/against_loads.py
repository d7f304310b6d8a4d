"""Scores `libdoc config` against what a project's own loader returned.

    against_loads.py LIBDOC PROJECT RECORD.json.gz [OPTION...]

The record is a list of {"config", "set", "values"}. The options, such as `--devices 8`, go to every load.
"""

import gzip
import json
import math
import subprocess
import sys
from typing import Any


def is_same(ours: Any, theirs: Any) -> bool:
    if isinstance(ours, list) and isinstance(theirs, list):
        return len(ours) == len(theirs) and all(map(is_same, ours, theirs))
    if isinstance(ours, bool) != isinstance(theirs, bool):
        return False
    if isinstance(ours, int | float) and isinstance(theirs, int | float):
        return math.isclose(ours, theirs)
    return bool(ours == theirs)


def main() -> int:
    libdoc, project, record, *options = sys.argv[1:]
    with gzip.open(record) as file:
        loads = json.load(file)
    has_failed = False
    for load in loads:
        settings = [f"--set={setting}" for setting in load["set"]]
        command = [libdoc, "-C", project, "config", "--format=json", "--config", load["config"], *settings, *options]
        answer = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)
        ours = {key: entry["value"] for key, entry in answer["values"].items()}
        wrong = [key for key, value in load["values"].items() if key in ours and not is_same(ours[key], value)]
        unknown = [key for key in load["values"] if key not in ours]
        total = len(load["values"])
        print(f"{total - len(wrong) - len(unknown)} of {total} right, {len(wrong)} wrong: {' '.join(load['set'])}")
        for key in wrong:
            print(f"  wrong: {key} is {load['values'][key]!r}, not {ours[key]!r}")
        for key in unknown[:10]:
            print(f"  unknown: {key}: {answer['unknown'].get(key, 'not listed')}")
        for rejection in answer["rejected"]:
            print(f"  rejected: {rejection}")
        has_failed |= bool(wrong) or len(unknown) > 0.03 * total
    return int(has_failed)


if __name__ == "__main__":
    sys.exit(main())
