"""pyopencl.clrandom's generators and functions, on Claret's Philox stream."""

import secrets
from collections.abc import Callable, Sequence
from typing import Any

import pyopencl as cl
from numpy.typing import DTypeLike

import claret
from claret.random import Generator

from ._array import Allocator, Array, Queue, Shape
from ._functions import ours

__all__ = ["PhiloxGenerator", "ThreefryGenerator", "fill_rand", "rand"]

#: It draws numbers of the shape and the dtype of an array.
_Draw = Callable[[Generator, claret.Array], claret.Array]


def _uniform(a: float, b: float) -> _Draw:
    def draw(generator: Generator, like: claret.Array) -> claret.Array:
        method = generator.integers if like.dtype.kind in "iu" else generator.uniform
        return method(a, b, like.shape, like.dtype)

    return draw


def _normal(mu: float, sigma: float) -> _Draw:
    return lambda generator, like: generator.normal(mu, sigma, like.shape, like.dtype)


class PhiloxGenerator:
    """A stream of random numbers. Without a key or a seed, it takes a seed from the system."""

    def __init__(
        self,
        context: cl.Context | None,
        key: Sequence[int] | None = None,
        counter: Sequence[int] | None = None,
        seed: int | None = None,
    ) -> None:
        if seed is not None and (key is not None or counter is not None):
            raise TypeError("PhiloxGenerator: takes a seed, or a key and a counter, but not both")
        words = [word % 2**64 for word in (*(key or ()), *(counter or ()))]
        self.context = context
        self._entropy = words or (secrets.randbits(64) if seed is None else seed % 2**64)
        self._position = 0

    def _fill(self, ary: Any, queue: Queue, draw: _Draw) -> Array:
        target = ours(ary)
        target._await(queue)
        items = claret.lanes(target) if target.dtype.names else claret.asarray(target)
        generator = claret.random.default_rng(self._entropy, device=items.device)
        generator.position = self._position
        items[...] = draw(generator, items)
        self._position = generator.position
        target._publish(queue)
        return target

    def fill_uniform(self, ary: Any, a: float = 0, b: float = 1, queue: Queue = None) -> cl.Event:
        """Fills an array with uniform numbers in [a, b)."""
        return self._fill(ary, queue, _uniform(a, b)).events[0]

    def fill_normal(
        self, ary: Any, mu: float = 0, sigma: float = 1, queue: Queue = None
    ) -> cl.Event:
        """Fills an array with normal numbers of this mean and standard deviation."""
        return self._fill(ary, queue, _normal(mu, sigma)).events[0]

    def uniform(
        self,
        queue: cl.CommandQueue,
        shape: Shape,
        dtype: DTypeLike,
        order: str = "C",
        allocator: Allocator | None = None,
        *,
        a: float = 0,
        b: float = 1,
    ) -> Array:
        """Returns a new array of uniform numbers in [a, b)."""
        return self._fill(Array(queue, shape, dtype, order, allocator), None, _uniform(a, b))

    def normal(
        self,
        queue: cl.CommandQueue,
        shape: Shape,
        dtype: DTypeLike,
        order: str = "C",
        allocator: Allocator | None = None,
        *,
        mu: float = 0,
        sigma: float = 1,
    ) -> Array:
        """Returns a new array of normal numbers."""
        return self._fill(Array(queue, shape, dtype, order, allocator), None, _normal(mu, sigma))


class ThreefryGenerator(PhiloxGenerator):
    """A PhiloxGenerator under PyOpenCL's other name. It draws from Philox too."""


def fill_rand(result: Any, queue: Queue = None, a: float = 0, b: float = 1) -> None:
    """Fills an array with uniform numbers in [a, b), from a fresh seed."""
    PhiloxGenerator(None)._fill(result, queue, _uniform(a, b))


def rand(
    queue: cl.CommandQueue,
    shape: Shape,
    dtype: DTypeLike,
    luxury: object = None,
    a: float = 0,
    b: float = 1,
) -> Array:
    """Draws uniform numbers in [a, b), from a fresh seed. `luxury` has no effect."""
    return PhiloxGenerator(None).uniform(queue, shape, dtype, a=a, b=b)
