"""Scores `libdoc reach` against runs that were traced under different settings.

    against_runs.py LIBDOC PROJECT TRACE.json.gz ENTRY [OPTION...]

The trace's `runs` is a list of {"set", "ran"}. With MISSES=1, the symbols that could have been called off are listed.
"""

import gzip
import json
import os
import subprocess
import sys


def main() -> int:
    libdoc, project, trace, entry, *options = sys.argv[1:]
    with gzip.open(trace) as file:
        runs = json.load(file)["runs"]
    for run in runs:
        # A nested function counts as the definition around it, as on a page.
        run["ran"] = {(path, name.split(".<locals>")[0]) for path, name in run["ran"] if not name.startswith("<")}
    everything = {symbol for run in runs for symbol in run["ran"]}
    has_failed = False
    for run in runs:
        settings = [f"--set={setting}" for setting in run["set"]]
        command = [libdoc, "-C", project, "reach", entry, "--format=json", *settings, *options]
        answer = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)
        off = {(symbol["path"], symbol["symbol"]): symbol["because"] for symbol in answer["off"]}
        # A class in a trace is its body, which runs once, at its import.
        classes = {(it["path"], it["symbol"]) for it in answer["live"] + answer["off"] if it["kind"] == "class"}
        elsewhere = everything - run["ran"] - classes
        wrong, found = run["ran"] & off.keys(), elsewhere & off.keys()
        print(
            f"{len(answer['live'])} live, {len(off)} off; {len(wrong)} of those ran; "
            f"{len(found)} of {len(elsewhere)} that ran only under other settings are off"
        )
        for symbol in sorted(wrong):
            print(f"  ran: {':'.join(symbol)}: {off[symbol]}")
        for symbol in sorted(elsewhere - found) if os.environ.get("MISSES") else []:
            print(f"  not off: {':'.join(symbol)}")
        has_failed |= bool(wrong) or 2 * len(found) < len(elsewhere)
    return int(has_failed)


if __name__ == "__main__":
    sys.exit(main())
