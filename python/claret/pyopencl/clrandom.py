"""pyopencl.clrandom's functions. Each call takes a fresh seed from the system."""

from typing import Any

import numpy as np
import pyopencl as cl
from numpy.typing import DTypeLike

import claret

from ._array import Array, Queue, Shape
from ._functions import ours
from ._queues import adopt


def fill_rand(result: Any, queue: Queue = None, a: float = 0, b: float = 1) -> None:
    """Fills an array with uniform numbers in [a, b)."""
    target = ours(result)
    target._await(queue)
    items = claret.lanes(target) if target.dtype.names else claret.asarray(target)
    generator = claret.random.Generator(device=items.device)
    if np.issubdtype(items.dtype, np.integer):
        items[...] = generator.integers(a, b, items.shape, items.dtype)
    else:
        items[...] = generator.uniform(a, b, items.shape, items.dtype)
    target._publish(queue)


def rand(
    queue: cl.CommandQueue,
    shape: Shape,
    dtype: DTypeLike,
    luxury: object = None,
    a: float = 0,
    b: float = 1,
) -> Array:
    """Uniform numbers in [a, b). `luxury` has no effect."""
    result = Array._of(claret.empty(shape, dtype, device=adopt(queue)))
    fill_rand(result, a=a, b=b)
    return result
