"""MPI's messages for arrays and views, on the communicators of mpi4py.

Each call first computes what it sends, and returns when its part of the exchange is done, as MPI's
blocking calls do. Importing this module gives each rank of a machine the next of its devices, and
makes an uncaught error or a failing exit on one rank end the whole job.
"""

import operator
from collections.abc import Sequence
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

try:
    from mpi4py.MPI import MAX, MIN, PROD, SUM, Comm, Op
except ImportError as error:
    raise ImportError(f"claret.mpi needs the extra claret[mpi]: {error}") from error

from .._core import Array, asarray
from .._core import messages as _native
from . import _failures
from ._channel import Channel as _Channel

__all__ = [
    "allgather",
    "allreduce",
    "alltoall",
    "broadcast",
    "exchange_halos",
    "gather",
    "recv",
    "scatter",
    "send",
    "sendrecv",
]


def _target(name: str, array: object) -> Array:
    if not isinstance(array, Array):
        raise TypeError(f"{name}: can write only to a claret.Array, not to {type(array).__name__}")
    return array


def send(array: ArrayLike, comm: Comm, dest: int, tag: int = 0) -> None:
    """Sends the items in row-major order, as bytes."""
    _native.sendrecv(_Channel(comm), asarray(array), None, dest, 0, tag)


def recv(out: Array, comm: Comm, source: int, tag: int = 0) -> Array:
    """Overwrites the items of `out` with a message of exactly their size, and returns it."""
    _native.sendrecv(_Channel(comm), None, _target("recv", out), 0, source, tag)
    return out


def sendrecv(
    array: ArrayLike, out: Array, comm: Comm, dest: int, source: int, tag: int = 0
) -> Array:
    """Sends and receives at once, and returns `out`. The two arrays may overlap."""
    _native.sendrecv(_Channel(comm), asarray(array), _target("sendrecv", out), dest, source, tag)
    return out


def exchange_halos(
    fields: Array | Sequence[Array], comm: Comm, width: int | Sequence[int] = 1
) -> None:
    """Fills the outer `width` layers of each field, corners included, from the neighbours.

    The fields' first axes are those of a Cartesian communicator, and there is one width or one for
    each. Halos at an edge that is not periodic stay as they are. It uses the tags 32766 and 32767.
    """
    listed = fields if isinstance(fields, list | tuple) else [fields]
    widths = [operator.index(each) for each in np.ravel(width)]
    _native.exchange_halos(_Channel(comm), [_target("exchange_halos", a) for a in listed], widths)


def broadcast(array: Array, comm: Comm, root: int = 0) -> Array:
    """Overwrites every rank's array with the root's, and returns it."""
    _native.broadcast(_Channel(comm), _target("broadcast", array), root)
    return array


def gather(array: ArrayLike, comm: Comm, root: int = 0) -> Array | None:
    """Returns the ranks' arrays along a new first axis on the root, and None on the others."""
    return _native.gather(_Channel(comm), asarray(array), root)


def allgather(array: ArrayLike, comm: Comm) -> Array:
    """Returns the ranks' arrays along a new first axis, on every rank."""
    return _native.allgather(_Channel(comm), asarray(array))


def scatter(array: ArrayLike | None, comm: Comm, root: int = 0) -> Array:
    """Returns row k of the root's array on rank k. The other ranks may pass None."""
    return _native.scatter(_Channel(comm), None if array is None else asarray(array), root)


def alltoall(array: ArrayLike, comm: Comm) -> Array:
    """Sends row k to rank k, and returns an array whose row k has come from rank k."""
    return _native.alltoall(_Channel(comm), asarray(array))


def allreduce(
    array: ArrayLike, comm: Comm, op: Literal["sum", "prod", "min", "max"] | Op = "sum"
) -> Array:
    """Combines each item over the ranks, with the same bits on every rank and on every run."""
    names = (SUM, "sum"), (PROD, "prod"), (MIN, "min"), (MAX, "max")
    name = next((name for known, name in names if op == known), str(op))
    return _native.allreduce(_Channel(comm), asarray(array), name)


_failures.install()
_native.take_own_device()
