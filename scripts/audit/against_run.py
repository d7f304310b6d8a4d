"""Runs a project's tests, and compares the calls that happen with those that libdoc gives.

Usage: against_run.py LIBDOC ROOT [LEAST_FOUND LEAST_CONFIRMED]

The project must be installed in this Python as editable. Only calls between its own definitions count, outside its
tests. Exits 1 if libdoc has less than LEAST_FOUND percent of the calls that happened, or if less than LEAST_CONFIRMED
percent of its certain calls happened, among those on lines that made some call.
"""

from __future__ import annotations

import inspect
import json
import os
import subprocess
import sys
from types import CodeType
from typing import Any, NamedTuple

import pytest

CONSTRUCTORS = {"__init__", "__new__", "__post_init__"}
# These start when they are first resumed, which may be far from their call.
LAZY = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR


class Call(NamedTuple):
    path: str
    line: int
    target_path: str
    target: str


def listed_name(name: str) -> str:
    """A constructor is listed under its class."""
    holder, _, last = name.rpartition(".")
    return holder if last in CONSTRUCTORS else name


def is_compared(entry: dict[str, Any]) -> bool:
    """Leaves out operators, most of which libdoc does not follow."""
    last = entry["name"].rpartition(".")[2]
    return not last.startswith("__") or last in CONSTRUCTORS or last == "__call__"


def traced(root: str, definitions: set[tuple[str, str]]) -> tuple[set[Call], set[tuple[str, str]]]:
    """The direct calls of `definitions` during the tests, and those of them that cannot be traced."""
    calls, lazy, sources = set(), set(), {path for path, _ in definitions}

    def on_start(code: CodeType, _offset: int) -> object:
        path, caller = code.co_filename.removeprefix(root), sys._getframe(1).f_back
        if (path, code.co_qualname) not in definitions:
            return sys.monitoring.DISABLE
        if code.co_flags & LAZY:
            lazy.add((path, code.co_qualname))
        elif caller and (source := caller.f_code.co_filename.removeprefix(root)) in sources:
            calls.add(Call(source, caller.f_lineno, path, code.co_qualname))
        return None

    tool, start = sys.monitoring.PROFILER_ID, sys.monitoring.events.PY_START
    sys.monitoring.use_tool_id(tool, "against_run")
    sys.monitoring.register_callback(tool, start, on_start)
    sys.monitoring.set_events(tool, start)
    os.chdir(root)
    pytest.main(["--quiet", "--no-summary", "-p", "no:cacheprovider"])
    sys.monitoring.set_events(tool, 0)
    return calls, lazy


def report(label: str, part: set[Call], whole: set[Call]) -> float:
    share = 100 * len(part & whole) / max(len(whole), 1)
    print(f"{label}: {len(part & whole)} of {len(whole)} ({share:.1f}%)")
    return share


def main(libdoc: str, root: str, least_found: str = "0", least_confirmed: str = "0") -> int:
    modules = json.loads(subprocess.check_output([libdoc, "-C", root, "dump"]))["modules"]
    entries = {(it["path"], entry["name"]): entry for it in modules if not it["is_test"] for entry in it["symbols"]}
    functions = {key for key, entry in entries.items() if entry["kind"] != "class" and is_compared(entry)}
    calls, lazy = traced(os.path.realpath(root) + os.sep, functions)
    happened = {call._replace(target=listed_name(call.target)) for call in calls}
    traceable = {(path, listed_name(name)) for path, name in functions - lazy}
    busy = {(call.path, call.line) for call in happened}

    def given(field: str) -> set[Call]:
        each = ((call, path, listed_name(name)) for (path, name), entry in entries.items() for call in entry[field])
        listed = (Call(call["path"], call["line"], path, name) for call, path, name in each)
        return {call for call in listed if (call.path, call.line) in busy and call[2:] in traceable}

    certain, possible = given("callers"), given("possible_callers")
    found = report("calls that happened and that libdoc has", certain | possible, happened)
    confirmed = report("certain calls that happened", happened, certain)
    report("possible calls that happened", happened, possible)
    return int(found < float(least_found) or confirmed < float(least_confirmed))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
