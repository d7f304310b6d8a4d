"""Connects the recorder to the interpreter: `sys.monitoring` from Python 3.12, and a profile function before that."""

from __future__ import annotations

import atexit
import os
import sys
from sys import _getframe

from _libdoc_calls import (
    COROUTINE,
    COUNTED_CALLS,
    DESCRIBED_CALLS,
    FOLLOWED_LINES,
    TIMED_CALLS,
    Function,
    Recorder,
)
from _libdoc_log import as_json
from _libdoc_shapes import uses_arrays

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import CodeType, FrameType
    from typing import Any

# The two ids that Python reserves for no debugger, coverage tool or profiler. One sees each piece of code once. The
# other follows single functions, and can be switched on again for them without restarting anyone else's events.
FINDER, FOLLOWER = 3, 4
RETURN_VALUE = 83
# Parts of the file names of the code that the recorder runs.
CALLED_BY_RECORDER = (
    "_libdoc_",
    "posixpath",
    "ntpath",
    "<frozen os>",
    *(f"{os.sep}{it}{os.sep}" for it in ("jax", "numpy", "torch")),
)


class Events:
    def __init__(self, recorder: Recorder) -> None:
        self.recorder = recorder
        self.hooks: dict[int, tuple[CodeType, Callable[[FrameType, object], None] | None]] = {}
        self.has_failed = False

    def stop(self) -> None:
        raise NotImplementedError

    def fail(self, error: Exception) -> None:
        """Ends the recording for a fault of the recorder's own. Call it while handling `error`."""
        codes, entry = [], error.__traceback__
        while entry:
            codes.append(entry.tb_frame.f_code)
            entry = entry.tb_next
        if isinstance(error, RecursionError):
            return
        if not all(any(word in code.co_filename for word in CALLED_BY_RECORDER) for code in codes):
            # A signal handler raised it while the recorder was running, so it is the program's.
            raise error
        self.give_up(f"{type(error).__name__} in {codes[-1].co_name}")

    def give_up(self, reason: str) -> None:
        self.has_failed = True
        self.stop()
        try:
            self.recorder.log.add("fault", as_json(reason))
            self.recorder.save()
        except OSError:
            os.write(2, b"warning: libdoc's recording ends here, since its log cannot be written\n")

    def finish(self) -> None:
        try:
            if not self.has_failed:
                self.stop()
                self.recorder.save()
        except Exception as error:
            self.fail(error)

    def after_fork(self) -> None:
        self.recorder.after_fork()


class Monitoring(Events):
    def __init__(self, recorder: Recorder) -> None:
        super().__init__(recorder)
        self.api: Any = vars(sys)["monitoring"]
        self.events = events = self.api.events
        self.resting: list[Function] = []
        recorder.on_new_test = self.wake
        for tool in (FINDER, FOLLOWER):
            self.api.use_tool_id(tool, "libdoc")
        self.api.register_callback(FINDER, events.PY_START, self.found)
        self.api.register_callback(FOLLOWER, events.PY_START, self.started)
        self.api.register_callback(FOLLOWER, events.LINE, self.line)
        self.api.register_callback(FOLLOWER, events.PY_RETURN, self.returned)
        self.api.register_callback(FOLLOWER, events.PY_UNWIND, self.unwound)
        self.api.set_events(FINDER, events.PY_START)
        self.api.set_events(FOLLOWER, events.PY_UNWIND)

    def stop(self) -> None:
        for tool in (FINDER, FOLLOWER):
            self.api.set_events(tool, 0)
            for event in (self.events.PY_START, self.events.LINE, self.events.PY_RETURN):
                self.api.register_callback(tool, event, None)

    def after_fork(self) -> None:
        super().after_fork()
        for function in self.recorder.functions.values():
            self.follow(function)

    def follow(self, function: Function) -> None:
        """Asks for only those events that can still tell something."""
        events = self.events.PY_START if function.calls < COUNTED_CALLS else 0
        if function.calls < TIMED_CALLS or function.running:
            events |= self.events.PY_RETURN
        is_early = function.calls <= DESCRIBED_CALLS and function.lines < FOLLOWED_LINES
        if is_early and function.running and uses_arrays():
            events |= self.events.LINE
        if not events & self.events.PY_START:
            self.resting.append(function)
        self.api.set_local_events(FOLLOWER, function.code, events)

    def wake(self) -> None:
        resting, self.resting = self.resting, []
        for function in resting:
            events = self.api.get_local_events(FOLLOWER, function.code)
            self.api.set_local_events(FOLLOWER, function.code, events | self.events.PY_START)

    def found(self, code: CodeType, _offset: int) -> object:
        try:
            if function := self.recorder.function_of(code):
                # The same code gets here again from another thread, or when another tool restarts all events. The
                # follower may then have seen this call already.
                if function.calls < TIMED_CALLS and id(_getframe(1)) not in self.recorder.running:
                    self.recorder.started(function, _getframe(1))
                    self.follow(function)
            elif hook := self.recorder.hook_for(code):
                self.hooks[id(code)] = (code, hook)
                self.api.set_local_events(FOLLOWER, code, self.events.PY_RETURN)
        except Exception as error:
            self.fail(error)
        return self.api.DISABLE

    def started(self, code: CodeType, _offset: int) -> None:
        try:
            function = self.recorder.functions[id(code)]
            if TIMED_CALLS < function.calls < COUNTED_CALLS - 1 and function.test == self.recorder.test:
                function.calls += 1
                return
            self.recorder.started(function, _getframe(1))
            if not DESCRIBED_CALLS + 1 < function.calls < COUNTED_CALLS or function.calls == TIMED_CALLS + 1:
                self.follow(function)
        except Exception as error:
            self.fail(error)

    def line(self, code: CodeType, line: int) -> None:
        try:
            function = self.recorder.functions[id(code)]
            function.lines += 1
            self.recorder.note_variables(function, _getframe(1), line)
            if function.lines >= FOLLOWED_LINES:
                self.follow(function)
        except Exception as error:
            self.fail(error)

    def returned(self, code: CodeType, _offset: int, result: object) -> None:
        try:
            if function := self.recorder.functions.get(id(code)):
                self.recorder.returned(function, _getframe(1), result, True)
            elif hook := self.hooks[id(code)][1]:
                hook(_getframe(1), result)
        except Exception as error:
            self.fail(error)

    def unwound(self, code: CodeType, _offset: int, _error: BaseException) -> None:
        try:
            if function := self.recorder.functions.get(id(code)):
                self.recorder.returned(function, _getframe(1), None, False)
        except Exception as error:
            self.fail(error)


class Profiling(Events):
    def __init__(self, recorder: Recorder) -> None:
        import threading

        super().__init__(recorder)
        self.is_stopped = False
        self.callback = self.event_then_refresh if sys.version_info < (3, 11) else self.event
        threading.setprofile(self.callback)
        sys.setprofile(self.callback)

    def finish(self) -> None:
        if sys.getprofile() is not self.callback and not self.has_failed:
            self.give_up("Python dropped its profile function, after a RecursionError or for another profiler")
        super().finish()

    def event_then_refresh(self, frame: FrameType, kind: str, result: object) -> None:
        self.event(frame, kind, result)
        if frame.f_code.co_freevars or frame.f_code.co_cellvars:
            # Python 3.10 now writes its copy of the variables back, over whatever another thread assigned meanwhile.
            # Reading the copy renews it, and no thread can run between that and the return.
            frame.f_locals  # noqa: B018

    def stop(self) -> None:
        self.is_stopped = True

    def event(self, frame: FrameType, kind: str, result: object) -> None:
        if kind not in ("call", "return") or self.is_stopped:
            return
        code, recorder = frame.f_code, self.recorder
        try:
            function = recorder.functions.get(id(code))
            if not function and id(code) not in self.hooks and not (function := recorder.function_of(code)):
                self.hooks[id(code)] = (code, recorder.hook_for(code))
            if not function:
                if kind == "return" and (hook := self.hooks[id(code)][1]):
                    hook(frame, result)
            elif kind == "call":
                # A generator gets this event each time that it resumes.
                if not function.is_suspended or frame.f_lasti < 0 or is_first_resume(code, frame.f_lasti):
                    recorder.started(function, frame)
            elif id(frame) in recorder.running:
                has_result = code.co_code[frame.f_lasti] == RETURN_VALUE
                if has_result or not code.co_flags & COROUTINE:
                    recorder.returned(function, frame, result, has_result)
        except Exception as error:
            self.fail(error)


def is_first_resume(code: CodeType, offset: int) -> bool:
    """Python 3.11 starts a body with `RESUME 0`."""
    return sys.version_info[:2] == (3, 11) and code.co_code[offset : offset + 2] == b"\x97\x00"


def start(folder: str) -> None:
    recorder = Recorder(folder)
    events = Monitoring(recorder) if hasattr(sys, "monitoring") else Profiling(recorder)
    atexit.register(events.finish)
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=events.after_fork)
