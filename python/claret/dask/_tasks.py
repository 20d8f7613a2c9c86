"""Makes a task evaluate its result.

A pending result would hand its work, its errors and its inputs' memory on to a later task.
"""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any

import dask.local
from dask._task_spec import Task, TaskRef
from dask.callbacks import local_callbacks
from dask.typing import Key

import claret as cr

from ._halos import fold
from ._transit import Parked

#: Dask's own results nest this deep, as in a list of dicts of a mean's parts.
_DEPTH = 3


def _replace(value: Any, kind: type, change: Callable[[Any], Any], depth: int = _DEPTH) -> Any:
    """The value with each `kind` in its lists, tuples and dicts changed; itself if it has none."""
    if isinstance(value, kind):
        return change(value)
    if depth == 0 or type(value) not in (list, tuple, dict):
        return value
    is_dict = type(value) is dict
    old = value.values() if is_dict else value
    new = [_replace(part, kind, change, depth - 1) for part in old]
    if all(a is b for a, b in zip(old, new, strict=True)):
        return value
    return dict(zip(value, new, strict=True)) if is_dict else type(value)(new)


class _Settle:
    """Runs a task on the values of its dependencies, and evaluates its result."""

    def __init__(self, task: Task, prepare: Callable[[], None] | None) -> None:
        self.task = task
        self.prepare = prepare
        self.keys = list(task.dependencies)
        self.__name__ = getattr(task.func, "__name__", "task")

    def __call__(self, *values: Any) -> Any:
        if self.prepare:
            self.prepare()
        copies: list[cr.Array] = []

        def detach(array: cr.Array) -> cr.Array:
            copies.append(array.copy())  # a view would keep, and compute, all of its owner
            return copies[-1]

        inputs = (_replace(value, Parked, lambda p: cr.Array(p.items)) for value in values)
        result = _replace(self.task(dict(zip(self.keys, inputs, strict=True))), cr.Array, detach)
        cr.eval(copies)
        for array in copies:
            array.finish()
        return result


def settled(task: Any, prepare: Callable[[], None] | None = None) -> Any:
    """A task that calls `prepare` first, and gives the same result, evaluated."""
    if not isinstance(task, Task) or isinstance(task.func, _Settle) or task.is_coro:
        return task
    settle = _Settle(task, prepare)
    return Task(task.key, settle, *map(TaskRef, settle.keys))


def _before_local_task(key: Key, graph: dict[Key, Any], state: object) -> None:
    graph[key] = settled(graph[key])


@contextlib.contextmanager
def _with_own_callbacks(callbacks: Any = None) -> Iterator[list[Any]]:
    with local_callbacks(callbacks) as others:
        yield [*others, (fold, None, _before_local_task, None, None)]


def register() -> None:
    """For the schedulers that need no cluster. On a worker, the plugin does the same.

    A registered callback would not do, since Dask loses those when two threads compute at once.
    """
    dask.local.local_callbacks = _with_own_callbacks
