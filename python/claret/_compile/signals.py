"""Puts off the handlers of signals, which would seem to be a part of a rehearsed function."""

import contextlib
import signal
import sys
import threading
import time
import types
from collections.abc import Callable
from typing import Self

#: After this many seconds, a rehearsal gives way to a handler.
_LONGEST_DELAY = 0.1


class Postponement:
    """The handlers run when its `with` block ends."""

    def __init__(self) -> None:
        self._handlers: dict[int, Callable[[int, types.FrameType | None], object]] = {}
        #: When each signal first came.
        self._waiting: dict[int, float] = {}

    def __enter__(self) -> Self:
        if threading.current_thread() is threading.main_thread():
            for number in signal.valid_signals():
                if callable(handler := signal.getsignal(number)):
                    self._handlers[number] = handler
                    signal.signal(number, self._note)
        return self

    def __exit__(self, *error: object) -> None:
        for number, handler in self._handlers.items():
            signal.signal(number, handler)
        with contextlib.ExitStack() as calls:  # each runs, even if another raises
            for number in reversed(self._waiting):
                calls.callback(self._handlers[number], number, sys._getframe(1))

    def is_overdue(self) -> bool:
        return (
            bool(self._waiting) and time.monotonic() > min(self._waiting.values()) + _LONGEST_DELAY
        )

    def _note(self, number: int, frame: types.FrameType | None) -> None:
        self._waiting.setdefault(number, time.monotonic())
