"""The functions of NumPy and SciPy that run on the host in a device's place. Profiles show each."""

import contextlib
import functools
import importlib
import inspect
import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from . import _core
from ._archives import uploaded
from ._core import Array, Queue


@contextlib.contextmanager
def profiled(name: str) -> Iterator[None]:
    start = time.perf_counter_ns()
    try:
        yield
    finally:
        _core._note_host_work(name, time.perf_counter_ns() - start)


def _downloaded(x: Any, queues: list[Queue]) -> Any:
    """A download is read-only, so a function that would write to it fails instead."""
    if isinstance(x, Array):
        queues.append(x.device)
        return np.asarray(x)[()]
    if type(x) is dict:
        return {key: _downloaded(y, queues) for key, y in x.items()}
    return type(x)(_downloaded(y, queues) for y in x) if type(x) in (list, tuple) else x


def _uploaded(x: Any, queue: Queue) -> Any:
    if isinstance(x, np.ndarray):
        narrow = {} if queue.default_float == np.float64 else {"d": np.float32, "D": np.complex64}
        return uploaded(x.astype(narrow.get(x.dtype.char, x.dtype), copy=False), queue)
    return type(x)(_uploaded(y, queue) for y in x) if type(x) in (list, tuple) else x


def on_host(original: str, name: str, uploads: bool = True) -> Callable[..., Any]:
    """The original module's function of this name, on downloads. A call imports it."""

    def function(*arguments: Any, **options: Any) -> Any:
        __tracebackhide__ = True
        queues: list[Queue] = []
        arguments = _downloaded(arguments, queues)
        options = _downloaded(options, queues)
        twin = getattr(importlib.import_module(original), name)
        with profiled(f"{original}.{name}"):
            result = twin(*arguments, **options)
        return _uploaded(result, _core.default_queue(*queues[:1])) if uploads else result

    function.__name__ = function.__qualname__ = name
    function.__module__ = original
    function.__doc__ = f"Runs {original}.{name} on the host."
    return function


def mirror(namespace: dict[str, Any], original: str, uploads: bool) -> None:
    """Gives a module the original's names that it lacks, with the functions on downloads."""
    module = importlib.import_module(original)
    namespace["__all__"] = list(module.__all__)
    for name in set(module.__all__) - namespace.keys():
        value = getattr(module, name)
        if inspect.isfunction(value):
            value = functools.wraps(value)(on_host(original, name, uploads))
        namespace[name] = value
