"""Changing the structure of a matrix whose values are shared.

As in SciPy, a CSR or CSC matrix moves the entries that remain to the front of its old values, so a
write through an earlier `data` still reaches it. Other matrices may hold those values too, such as
its transpose. Each has a structure of its own, so they must be found and changed with it.
"""

import functools
import weakref
from collections.abc import Callable
from typing import TYPE_CHECKING

from ... import _core
from ..._core.sparse import Matrix

if TYPE_CHECKING:
    from ._matrices import Sparse

#: Every matrix, by its id, since matrices have no hash.
_living: dict[int, weakref.ref["Sparse"]] = {}


def enrol(matrix: "Sparse") -> None:
    """Notes a new matrix, for as long as it lives."""
    _living[id(matrix)] = weakref.ref(matrix, functools.partial(_living.pop, id(matrix)))


def _sharers_of(matrix: "Sparse") -> list["Sparse"]:
    # Matrices may come and go meanwhile.
    living = (reference() for reference in _living.copy().values())
    others = (other for other in living if other is not None and other is not matrix)
    return [other for other in others if _core.may_share_memory(other.data, matrix.data)]


def restructure(matrix: "Sparse", rule: Callable[[Matrix], Matrix]) -> None:
    """Applies a rule that gives an equal matrix, with new values and no more entries."""
    changed = rule(matrix._matrix)
    if matrix.format == "coo" or not matrix.data.flags.writeable:
        matrix._matrix = changed
        return
    # A matrix of another structure may end with other values, and then keeps those to itself.
    followers = []
    for other in _sharers_of(matrix):
        other._matrix = rule(other._matrix)
        if _core.array_equal(other.data, changed.data, equal_nan=True):
            followers.append(other)
    front = matrix.data[: changed.data.size]
    front[...] = changed.data
    matrix._matrix = changed.with_data(front)
    for other in followers:
        other.data = front
