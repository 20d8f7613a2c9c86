"""Sends arrays and generators to the workers of multiprocessing without hanging their pool.

A worker that raises while it unpickles its task dies, and its pool then waits for ever. That would
happen in every forked worker, where no device can be used. So the error is put off until the worker
uses the object, when the pool can report it.
"""

import pickle
from collections.abc import Callable
from multiprocessing.reduction import ForkingPickler
from typing import Any, NoReturn

from ._core import Array, DeviceError
from ._scalars import CLASSES
from .random import Generator


class Unavailable:
    """Stands for an object that could not be put on a device. Any use raises the reason."""

    def __init__(self, error: Exception) -> None:
        self._error = error

    def _fail(self, *arguments: object, **options: object) -> NoReturn:
        raise self._error

    __getattr__ = __reduce__ = _fail


def _receive(pickled: bytes) -> Any:
    try:
        return pickle.loads(pickled)
    except (DeviceError, MemoryError) as error:
        return Unavailable(error)


def _send(value: object) -> tuple[Callable[[bytes], Any], tuple[bytes]]:
    return _receive, (pickle.dumps(value),)


def install() -> None:
    # Python looks operators up on the class, so __getattr__ does not cover them.
    for name, member in vars(Array).items():
        is_operator = name.startswith("__") and callable(member)
        if is_operator and name not in ("__init__", "__new__"):
            setattr(Unavailable, name, Unavailable._fail)
    for kind in (*CLASSES, Generator):
        ForkingPickler.register(kind, _send)
