"""Makes a task evaluate its result.

A pending result would hand its work, its errors and its inputs' memory on to a later task.
"""

from typing import Any

from dask._task_spec import Task
from dask.callbacks import Callback
from dask.typing import Key

import claret as cr

#: Dask's own results nest this deep, as in a list of dicts of a mean's parts.
_DEPTH = 3


def _detach(value: Any, copies: list[cr.Array], depth: int = _DEPTH) -> Any:
    """The value with copies for its arrays. A view would keep, and compute, all of its owner."""
    if isinstance(value, cr.Array):
        copies.append(value.copy())
        return copies[-1]
    if depth == 0 or type(value) not in (list, tuple, dict):
        return value
    before = len(copies)
    is_dict = type(value) is dict
    parts = [_detach(part, copies, depth - 1) for part in (value.values() if is_dict else value)]
    if len(copies) == before:
        return value
    return dict(zip(value, parts, strict=True)) if is_dict else type(value)(parts)


def _settle(result: Any) -> Any:
    copies: list[cr.Array] = []
    result = _detach(result, copies)
    cr.eval(copies)
    for array in copies:
        array.finish()
    return result


def settled(task: Any) -> Any:
    """A task that gives the same result, evaluated."""
    if not isinstance(task, Task) or task.func is _settle or task.is_coro:
        return task
    return Task(task.key, _settle, task)


def _before_local_task(key: Key, graph: dict[Key, Any], state: object) -> None:
    graph[key] = settled(graph[key])


def register() -> None:
    """For the schedulers that need no cluster. On a worker, the plugin does the same."""
    Callback(pretask=_before_local_task).register()
