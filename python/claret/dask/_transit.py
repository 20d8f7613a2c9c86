"""Chunks that reach a worker, from another or from disk, while its device is full.

Dask unpickles them where it can neither retry nor report an error. So they wait on the host, and
each task that needs one uploads it for itself.
"""

import copyreg
from typing import Any

from dask.sizeof import sizeof
from distributed.worker import thread_state
from numpy.typing import NDArray

import claret as cr
from claret._scalars import CLASSES


class Parked:
    def __init__(self, items: NDArray[Any]) -> None:
        self.items = items

    def __reduce__(self) -> tuple[Any, ...]:
        return _arrive, (self.items,)


def _arrive(items: NDArray[Any]) -> cr.Array | Parked:
    try:
        return cr.Array(items)
    except MemoryError:
        if cr.ndarray not in copyreg.dispatch_table:  # this is no worker
            raise
        return Parked(items)


def _depart(array: cr.Array) -> Any:
    """A pickle that a task makes is the user's, and keeps the usual form."""
    return array.__reduce__() if hasattr(thread_state, "key") else (_arrive, (array.get(),))


def register_on_worker() -> None:
    for kind in CLASSES:
        copyreg.pickle(kind, _depart)
    sizeof.register(Parked, lambda parked: parked.items.nbytes)
