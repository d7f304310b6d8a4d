"""Times calls of the MCP server, as a client sees them.

Usage: mcp_speed.py LIBDOC ROOT ENTRY SETTING

ENTRY is a program of the project, and SETTING is `KEY=VALUE`. Each tool is asked about eleven different subjects, and
then about the same ones again. Prints the median times and the longest answer.
"""

from __future__ import annotations

import json
import statistics
import subprocess
import sys
import time
from typing import Any

QUESTIONS = 11


def main(libdoc: str, root: str, entry: str, setting: str) -> None:
    def printed(*words: str) -> Any:
        return json.loads(subprocess.run([libdoc, "-C", root, *words, "--format=json"], capture_output=True).stdout)

    def spread(items: list[Any]) -> list[Any]:
        return items[:: max(1, len(items) // QUESTIONS)][:QUESTIONS]

    live = spread([it for it in printed("reach", entry)["live"] if it["kind"] == "function"])
    names = [f"{it['path']}:{it['symbol']}" for it in live]
    keys = spread(list(printed("config")["values"]))
    questions: dict[str, list[dict[str, Any]]] = {
        "search": [{"query": it["symbol"].replace("_", " ")} for it in live],
        "show": [{"name": name} for name in names],
        "callers": [{"name": name} for name in names],
        "config_key": [{"key": key} for key in keys],
        "page": [{"path": it["path"], "section": it["symbol"]} for it in live],
        "stale": [{}],
        "path": [{"from": entry, "to": name} for name in names],
        "path with a setting": [{"from": entry, "to": name, "set": [setting]} for name in names],
        "config": [{"keys": [key], "set": [setting]} for key in keys],
        "reach": [{"entry": name, "set": [setting]} for name in names],
        "sharding": [{"devices": 2**power} for power in range(QUESTIONS)],
        "impact with tests": [{"symbol": name, "tests": True} for name in names],
        "impact": [{"symbol": name} for name in names],
        "diff": [{"range": "HEAD~1"}],
    }
    with subprocess.Popen([libdoc, "-C", root, "mcp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:

        def request(method: str, params: dict[str, Any]) -> Any:
            assert server.stdin and server.stdout
            server.stdin.write(
                json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).encode() + b"\n"
            )
            server.stdin.flush()
            return json.loads(server.stdout.readline())["result"]

        def timed(tool: str, arguments: dict[str, Any]) -> tuple[float, int]:
            start = time.perf_counter()
            result = request("tools/call", {"name": tool, "arguments": arguments})
            return (time.perf_counter() - start) * 1000, len(result["content"][0]["text"].encode())

        client = {"name": "benchmark", "version": "1"}
        request("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client})
        print(f"The first call: {timed('show', {'name': entry})[0]:.0f} ms")
        for title, all_arguments in questions.items():
            new, again = ([timed(title.split()[0], it) for it in all_arguments] for _ in range(2))
            times = [statistics.median(milliseconds for milliseconds, _ in calls) for calls in (new, again)]
            print(f"{title:<20} {times[0]:7.1f} ms, again {times[1]:6.1f} ms, {max(size for _, size in new):5} bytes")


if __name__ == "__main__":
    main(*sys.argv[1:])
