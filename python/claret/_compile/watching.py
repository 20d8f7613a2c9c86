"""Follows a function line by line while it is rehearsed, and tells its Places what each line names.

That happens before the line runs. So whatever the line could change has been noted and can be put
back, and a call that may have effects of its own is never made.
"""

import contextlib
import dis
import importlib.util
import sys
import sysconfig
import types
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .. import _core, random
from .._core import _Event as Event
from .._numbers import Number
from . import kinds
from .kinds import Disturbed, Obstacle
from .lines import Line, lines_of
from .places import Places
from .signals import Postponement

#: Their code computes the names of attributes.
_REFLECTIVE_MODULES = ("copy", "copyreg", "dataclasses")

#: What trusted packages have that touches files or the state of the process. A name stands for
#: native code, whose call cannot be seen.
_IMPURE_NAMES = frozenset(
    "__globals__ _getframe datetime64 from_file fromfile import_module memmap tofile".split()
)
_IMPURE_FUNCTIONS = frozenset(
    """check_random_state dump fromregex genfromtxt load loadtxt save savetxt savez savez_compressed
    set_printoptions seterr""".split()
)
_IMPURE_MODULES = ("random", "secrets", "scipy.io", "scipy.datasets")

_LIBRARY_FOLDERS = tuple({sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")})


class NeedsRealNumbers(Obstacle):
    """The function could tell a placeholder from its number."""


class Location(NamedTuple):
    file: str
    line: int


def _is_leaving_with(frame: types.FrameType) -> bool:
    """Whether the frame is about to call __exit__ for an exception."""
    return dis.opmap["WITH_EXCEPT_START"] in frame.f_code.co_code[frame.f_lasti :][:4:2]


def _value_of(frame: types.FrameType, variable: str) -> object:
    return frame.f_locals.get(variable, frame.f_globals.get(variable))


class Watcher:
    """The extension calls it for each call, line and return."""

    def __init__(self, places: Places, recorder: _core._Recorder, signals: Postponement) -> None:
        self.obstacle: Obstacle | None = None
        #: The last line of the user's own code that has run, up to any obstacle.
        self.location: Location | None = None
        self._places, self._recorder, self._signals = places, recorder, signals
        self._lines: dict[int, dict[int | None, Line]] = {}
        self._seen: set[tuple[int, int, int | None]] = set()
        self._import: types.FrameType | None = None
        self._module_count = 0
        self._is_paused = False

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        """For Claret's own looks at objects, which are no part of the function."""
        self._is_paused = True
        try:
            yield
        finally:
            self._is_paused = False

    def __call__(self, frame: types.FrameType, event: Event) -> None:
        if self._is_paused:
            return
        if self._import is not None:
            if event is Event.RETURN and frame is self._import:
                self._end_import(frame)
        elif self.obstacle is None:
            self._follow(frame, event)
        elif event is Event.LINE and not self._is_trusted(frame) and not _is_leaving_with(frame):
            raise self.obstacle  # the function has caught it

    def _end_import(self, frame: types.FrameType) -> None:
        """A module that the function has just loaded has no guards yet."""
        self._import = None
        if len(sys.modules) != self._module_count and self._is_watched(frame.f_back):
            self.obstacle = Disturbed.cannot("load a module")
            raise self.obstacle

    def _is_watched(self, frame: types.FrameType | None) -> bool:
        return frame is not None and id(frame.f_code) in self._lines

    def _follow(self, frame: types.FrameType, event: Event) -> None:
        try:
            if problem := self._recorder.obstacle:
                raise Obstacle(problem)
            if self._signals.is_overdue() and self._is_watched(frame):
                raise Disturbed.cannot("be recorded while signals keep coming")
            if event is Event.CALL:
                self._enter(frame)
            elif self._is_watched(frame):
                (self._run_line if event is Event.LINE else self._leave)(frame)
        except Obstacle as obstacle:
            self.obstacle = obstacle
            if event is not Event.RETURN and not _is_leaving_with(frame):
                raise

    @staticmethod
    def _is_trusted(frame: types.FrameType) -> bool:
        return kinds.is_trusted(frame.f_globals.get("__name__"))

    def _enter(self, frame: types.FrameType) -> None:
        code, module = frame.f_code, str(frame.f_globals.get("__name__"))
        if code.co_filename.startswith("<frozen importlib"):
            self._import, self._module_count = frame, len(sys.modules)
        elif any(module == name or module.startswith(f"{name}.") for name in _IMPURE_MODULES):
            raise Obstacle.of_call(f"{module}.{code.co_name}")
        elif kinds.is_trusted(module):
            self._enter_trusted(module, code)
        elif self._places.enter(code):
            self._lines[id(code)] = lines_of(code)
        elif not self._serves_trusted_code(frame, module):
            raise Obstacle.cannot(
                f"follow a call of {code.co_qualname}, since it cannot see how that was found"
            )

    def _enter_trusted(self, module: str, code: types.CodeType) -> None:
        if code.co_name in _IMPURE_FUNCTIONS:
            raise Obstacle.of_call(code.co_name)
        if module in _REFLECTIVE_MODULES:
            self._places.use_any_attribute()
        elif code.co_qualname == "_ProtocolMeta.__instancecheck__":  # it probes as hasattr() does
            self._places.use_any_attribute()
            if self._places.has_placeholders:
                raise NeedsRealNumbers
        elif code is random._shared_state.__code__:
            _core._without_recording(random._shared_state)
            self._places.use_object(random._shared, "the state of claret.random")

    def _serves_trusted_code(self, frame: types.FrameType, module: str) -> bool:
        """Trusted code may use the rest of the standard library, as it does for a warning."""
        is_standard = module.partition(".")[0] in sys.stdlib_module_names
        return is_standard and not self._is_watched(frame.f_back)

    def _leave(self, frame: types.FrameType) -> None:
        if frame.f_back is not None and self._is_watched(frame.f_back):
            self._locate(frame.f_back)

    def _locate(self, frame: types.FrameType) -> None:
        file = frame.f_code.co_filename
        is_users = not file.startswith((*_LIBRARY_FOLDERS, "<frozen"))
        if is_users or self.location is None or self.location.file == file:
            self.location = Location(file, frame.f_lineno)

    def _run_line(self, frame: types.FrameType) -> None:
        self._locate(frame)
        line = self._lines[id(frame.f_code)].get(frame.f_lineno)
        if line is None:
            return
        key = id(frame.f_code), id(frame.f_globals), frame.f_lineno
        if key not in self._seen:
            self._seen.add(key)
            self._use_names(frame, line)
        if any(self._may_be_numpy(frame, owner) for owner in line.owners_of_random):
            raise Obstacle.cannot(kinds.DRAWS_ON_THE_HOST)
        if any(self._may_be_placeholder(frame, line, name) for name in line.probed):
            raise NeedsRealNumbers

    def _use_names(self, frame: types.FrameType, line: Line) -> None:
        places = self._places
        for name in _IMPURE_NAMES.intersection(line.globals + line.attributes):
            raise Obstacle.of_call(name)
        if line.is_reflective:
            places.use_any_attribute()
        if line.compares:
            places.use_equality()
        for name in line.stored:
            places.store(name)
        for name in line.globals:
            places.use_global(frame, name)
        for name in line.variables:
            places.use_variable(name)
        for name in line.modules:
            package = frame.f_globals.get("__package__")
            places.use_module(importlib.util.resolve_name(name, package) if package else name)
        for name in line.attributes:
            places.use_attribute(name)

    def _may_be_numpy(self, frame: types.FrameType, variable: str) -> bool:
        if not variable:
            return self._places.is_held_by_an_object(np)
        return _value_of(frame, variable) is np

    def _may_be_placeholder(self, frame: types.FrameType, line: Line, variable: str) -> bool:
        if not variable or variable in line.stored:
            return self._places.has_placeholders
        return type(_value_of(frame, variable)) is Number
