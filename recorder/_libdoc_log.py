"""The lines of JSON that one process leaves for libdoc. They are written as the run goes, so a kill loses little."""

from __future__ import annotations

# `json` itself is not imported, since the program may have a module of that name.
from _json import encode_basestring_ascii as quoted
from os import O_APPEND, O_CREAT, O_WRONLY, close, getpid, sep, write
from os import open as open_file
from time import time_ns


def as_json(value: object) -> str:
    if isinstance(value, str):
        return quoted(value)
    if isinstance(value, list | tuple):
        return f"[{','.join(map(as_json, value))}]"
    return "null" if value is None else str(value).lower()


class Log:
    def __init__(self, folder: str) -> None:
        self.path = f"{folder}{sep}{getpid()}-{time_ns()}.log"
        self.lines: list[str] = []
        # A test runner's process writes once for each test.
        self.is_buffered = False

    def add(self, kind: str, value: str) -> None:
        self.lines.append(f'{{"{kind}":{value}}}\n')
        if not self.is_buffered:
            self.flush()

    def flush(self) -> None:
        lines, self.lines = self.lines, []
        if lines:
            # A descriptor that stayed open could be closed by the program, and its number reused for another file.
            file = open_file(self.path, O_WRONLY | O_APPEND | O_CREAT, 0o600)
            try:
                write(file, "".join(lines).encode())
            finally:
                close(file)
