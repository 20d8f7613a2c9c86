"""Lets Claret chunks through Dask's peer-to-peer rechunk, which moves host memory only.

A chunk is downloaded before it is cut, so its pieces wait on the host, and are uploaded when they
are joined. Dask has no hook for the first step, so one of its methods is wrapped.
"""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
from dask.array.dispatch import concatenate_lookup
from distributed.protocol import dask_serialize
from distributed.shuffle._rechunk import ArrayRechunkRun

import claret as cr


class Piece(np.ndarray[Any, Any]):
    """A part of a Claret chunk, on its way to another."""

    def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
        return np.ndarray.view, (self.view(np.ndarray), Piece)


def _leave_to_pickle(piece: Piece) -> None:
    raise NotImplementedError  # Dask's way for NumPy's arrays would forget the class


def _join(pieces: Sequence[Piece], axis: int = 0) -> cr.Array:
    return cr.asarray(np.concatenate(pieces, axis))


def register() -> None:
    cut = ArrayRechunkRun._shard_partition

    @functools.wraps(cut)
    def cut_on_host(run: Any, data: Any, *arguments: Any, **options: Any) -> Any:
        host = data.get().view(Piece) if isinstance(data, cr.Array) else data
        return cut(run, host, *arguments, **options)

    ArrayRechunkRun._shard_partition = cut_on_host
    dask_serialize.register(Piece, _leave_to_pickle)
    concatenate_lookup.register(Piece, _join)
