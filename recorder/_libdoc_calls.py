"""What is noted about each call of the repository's functions, and when a function has been seen enough."""

from __future__ import annotations

import sys
from _thread import get_ident
from os import environ
from os.path import basename, realpath
from time import perf_counter_ns as clock

from _libdoc_log import Log, as_json, quoted
from _libdoc_shapes import describe, module_of, name_of, note_constraint, stored, uses_arrays

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import CodeType, FrameType
    from typing import Any

DESCRIBED_CALLS = 6
FOLLOWED_LINES = 300
TIMED_CALLS = 100
COUNTED_CALLS = 10_000

FUNCTION, VARARGS, VARKEYWORDS, GENERATOR, COROUTINE, ASYNC_GENERATOR = 0x1, 0x4, 0x8, 0x20, 0x80, 0x200
# Up to Python 3.12, `f_locals` is a copy that the frame keeps, and that would keep its values alive.
KEEPS_LOCALS = sys.version_info[:2] == (3, 12)


class Function:
    def __init__(self, code: CodeType, path: str) -> None:
        self.code = code
        self.key = as_json([path, code.co_firstlineno, code.co_name])
        starred = bool(code.co_flags & VARARGS) + bool(code.co_flags & VARKEYWORDS)
        self.parameters = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount + starred]
        self.is_suspended = bool(code.co_flags & (GENERATOR | COROUTINE | ASYNC_GENERATOR))
        # Reading its variables would change the dictionary that it works with.
        self.reads_locals = not {"locals", "vars", "exec", "eval"}.isdisjoint(code.co_names)
        self.calls = self.timed = self.nanoseconds = self.tracing = self.running = self.lines = 0
        # By thread, its outermost call that is being timed.
        self.outermost: dict[int, Call] = {}
        self.test: str | None = None
        self.said: set[str] = set()
        self.callers: set[tuple[int, int]] = set()


class Call:
    def __init__(self, is_described: bool, is_tracing: bool) -> None:
        self.is_described, self.is_tracing = is_described, is_tracing
        self.start = self.line = self.number = 0
        self.is_recursive = False
        self.identities: dict[str, int] = {}


def variables_of(function: Function, frame: FrameType) -> dict[str, Any]:
    found = frame.f_locals
    copy = dict(found)
    if KEEPS_LOCALS and not function.reads_locals:
        found.clear()
    return copy


def is_tracing(frame: FrameType | None) -> bool:
    """Whether JAX is running the frame only to build a program from it."""
    while frame:
        if frame.f_code.co_name.startswith("trace_to_jaxpr") and "jax" in frame.f_code.co_filename:
            return True
        frame = frame.f_back
    return False


class Recorder:
    def __init__(self, folder: str) -> None:
        self.folder, self.log = folder, Log(folder)
        with open(f"{folder}/sources", encoding="utf-8", errors="surrogateescape") as listing:
            names = listing.read().split("\0")
        # The root-relative path of each real path.
        self.sources = dict(zip(names[::2], names[1::2], strict=False))
        self.file_names = {*map(basename, self.sources)}
        self.paths: dict[str, str | None] = {}
        self.functions: dict[int, Function] = {}
        self.running: dict[int, Call] = {}
        self.test = environ.get("PYTEST_CURRENT_TEST", "").rpartition(" ")[0].partition("[")[0] or None
        self.on_new_test: Callable[[], None] = lambda: None
        # The recorder's own time, which is taken off that of the program.
        self.spent = 0
        self.log.add("started", "null")

    def path_of(self, code: CodeType) -> str | None:
        name = code.co_filename
        if name not in self.paths:
            self.paths[name] = self.sources.get(realpath(name)) if basename(name) in self.file_names else None
        return self.paths[name]

    def function_of(self, code: CodeType) -> Function | None:
        path = self.path_of(code)
        if not path or not code.co_flags & FUNCTION or code.co_name.startswith("<"):
            return None
        return self.functions.get(id(code)) or self.functions.setdefault(id(code), Function(code, path))

    def say(self, function: Function, kind: str, *fields: object) -> None:
        text = f"[{function.key},{as_json(fields)[1:]}"
        if kind + text not in function.said:
            function.said.add(kind + text)
            self.log.add(kind, text)

    def started(self, function: Function, frame: FrameType) -> None:
        function.calls += 1
        is_first_in_test = function.test != self.test
        if function.calls > TIMED_CALLS and not is_first_in_test:
            return
        began = clock()
        if is_first_in_test:
            function.test = self.test
            if self.test:
                self.log.add("test", f"[{function.key},{quoted(self.test)}]")
        has_new_caller = self.note_caller(function, frame)
        if function.calls <= TIMED_CALLS:
            call = Call(function.calls <= DESCRIBED_CALLS or has_new_caller, "jax" in sys.modules and is_tracing(frame))
            if call.is_described:
                self.note_arguments(function, frame, call)
            self.running[id(frame)] = call
            function.running += 1
            call.number = function.calls
            if not function.is_suspended:
                outermost = function.outermost.setdefault(get_ident(), call)
                outermost.is_recursive = outermost is not call
            call.start = began - self.spent
        self.spent += clock() - began

    def note_arguments(self, function: Function, frame: FrameType, call: Call) -> None:
        variables = variables_of(function, frame)
        call.identities = {name: id(value) for name, value in variables.items()}
        for name in function.parameters:
            if name in variables and name != "self":
                self.say(function, "argument", name, describe(variables[name]))

    def note_caller(self, function: Function, frame: FrameType) -> bool:
        """The caller is the nearest frame of the repository. Returns whether it is a new one."""
        # Whoever resumes a generator, or happens to be running when an object is freed, did not call it.
        if function.code.co_flags & (GENERATOR | ASYNC_GENERATOR) or function.code.co_name == "__del__":
            return False
        caller = frame.f_back
        while caller and not self.path_of(caller.f_code):
            # The frames above a worker's start are those of the process that forked it.
            is_start = caller.f_code.co_name == "_bootstrap" and "multiprocessing" in caller.f_code.co_filename
            caller = None if function.is_suspended or is_start else caller.f_back
        if not caller or (site := (id(caller.f_code), caller.f_lasti)) in function.callers:
            return False
        function.callers.add(site)
        self.say(function, "caller", self.path_of(caller.f_code), caller.f_lineno or 0)
        return True

    def note_variables(self, function: Function, frame: FrameType, line: int) -> None:
        """Notes the arrays that were assigned since the line before. `line` is the one that is about to run."""
        call = self.running.get(id(frame))
        if not call or not call.is_described or function.reads_locals:
            return
        began = clock()
        for name, value in variables_of(function, frame).items():
            if call.identities.get(name) != id(value):
                call.identities[name] = id(value)
                if (description := describe(value))[1]:
                    self.say(function, "variable", name, call.line, description)
        call.line = line
        self.spent += clock() - began

    def returned(self, function: Function, frame: FrameType, result: object, has_result: bool) -> None:
        call = self.running.get(id(frame))
        if not call:
            return
        ended = clock()
        elapsed = max(ended - self.spent - call.start, 0)
        if call.is_described and has_result and not function.code.co_flags & (GENERATOR | ASYNC_GENERATOR):
            self.say(function, "result", describe(result))
            self.spent += clock() - ended
            if function.lines < FOLLOWED_LINES and uses_arrays():
                self.note_variables(function, frame, 0)
        del self.running[id(frame)]
        function.running -= 1
        # The time of a recursive call is within that of the outermost.
        if function.outermost.get(get_ident()) is call:
            del function.outermost[get_ident()]
            covered = function.calls - call.number + 1 if call.is_recursive else 1
            function.timed = min(function.timed + covered, function.calls)
            function.nanoseconds += elapsed * (not call.is_tracing)
            function.tracing += elapsed * call.is_tracing
        if not function.calls & (function.calls - 1) and not self.log.is_buffered:
            self.note_counts(function)

    def note_counts(self, function: Function) -> None:
        counts = [
            function.calls,
            function.calls >= COUNTED_CALLS,
            function.timed,
            function.nanoseconds,
            function.tracing,
        ]
        self.log.add("counts", f"[{function.key},{as_json(counts)[1:]}")

    def hook_for(self, code: CodeType) -> Callable[[FrameType, object], None] | None:
        """What to do when a function of a library returns, for the few that tell something."""
        name, file = code.co_name, code.co_filename
        if name == "_update_current_test_var" and "_pytest" in file:
            return self.enter_pytest_test
        if name == "startTest" and file.endswith(("unittest/result.py", "unittest\\result.py")):
            return lambda frame, _: self.enter_unittest_test(frame.f_locals.get("test"))
        if name == "stopTest" and file.endswith(("unittest/result.py", "unittest\\result.py")):
            return lambda _frame, _: self.enter_unittest_test(None)
        if name == "with_sharding_constraint" and file.endswith("pjit.py"):
            return lambda frame, result: note_constraint(result, frame.f_locals.get("shardings_flat", []))
        if name == "_exit_function" and "multiprocessing" in file:
            # Its workers end without running `atexit`.
            return lambda _frame, _: self.save()
        return None

    def enter_pytest_test(self, frame: FrameType, _: object) -> None:
        # The id of a parameter may be a value.
        arguments = frame.f_locals
        self.enter_test(arguments["item"].nodeid.partition("[")[0] if arguments["when"] else None)

    def enter_unittest_test(self, case: object) -> None:
        if "PYTEST_CURRENT_TEST" not in environ:
            method, module = stored(case, "_testMethodName"), sys.modules.get(module_of(type(case)))
            file = vars(module).get("__file__") if module and type(method) is str else None
            path = self.sources.get(realpath(file)) if file else None
            self.enter_test(path and f"{path}::{name_of(type(case))}::{method}")

    def enter_test(self, test: str | None) -> None:
        if test != self.test:
            self.test, self.log.is_buffered = test, True
            self.log.flush()
            self.on_new_test()

    def save(self) -> None:
        self.log.is_buffered = True
        for function in [*self.functions.values()]:
            if function.calls:
                self.note_counts(function)
        self.log.add("ended", "null")
        self.log.flush()

    def after_fork(self) -> None:
        self.log = Log(self.folder)
        self.running.clear()
        for function in self.functions.values():
            function.calls = function.timed = function.nanoseconds = function.tracing = function.running = 0
            function.outermost.clear()
