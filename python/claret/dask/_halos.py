"""Folds the slices and joins of map_overlap into the tasks that read them.

Dask makes four tasks or more for each chunk's halo, and each costs the host more than it costs a
GPU. This is only for the schedulers without a cluster. Between workers a slice should travel, and
not its whole chunk.
"""

import operator
from collections import Counter
from typing import Any

from dask._task_spec import Alias, Task
from dask.array.core import concatenate_shaped
from dask.typing import Key


def _calls(task: Any, function: object) -> bool:
    return isinstance(task, Task) and task.func is function


def _is_halo(key: Key) -> bool:
    """Dask names the edge of a chunk by a fractional index."""
    return isinstance(key, tuple) and any(isinstance(index, float) for index in key)


def fold(graph: dict[Key, Any]) -> None:
    """The folded tasks stay in the graph, but run only if they are asked for themselves."""
    halos = {key for key in graph if _is_halo(key) and _calls(graph[key], operator.getitem)}
    if not halos:
        return
    readers = Counter(key for task in graph.values() for key in task.dependencies)
    joins = [key for key, task in graph.items() if not halos.isdisjoint(task.dependencies)]
    centres = {
        part
        for key in joins
        for part in graph[key].dependencies
        if isinstance(graph.get(part), Alias)
    }
    for parts in (
        halos | centres,
        {key for key in joins if _calls(graph[key], concatenate_shaped)},
    ):
        for key, task in graph.items():
            own = {part: graph[part] for part in parts & task.dependencies if readers[part] == 1}
            if own and isinstance(task, Task):
                graph[key] = task.substitute(own)
