"""claret.random, whose functions take a `dtype` as CuPy's do."""

import functools
from collections.abc import Callable
from typing import Any

from numpy.typing import DTypeLike

from .. import _missing
from .. import random as _random
from .._core import Array

_DRAWS = [
    name
    for name in vars(_random.RandomState)
    if name[0] != "_"
    and name
    not in (
        "bytes",
        "choice",
        "get_state",
        "permutation",
        "randint",
        "seed",
        "set_state",
        "shuffle",
    )
]


def _with_dtype(draw: Callable[..., Array]) -> Callable[..., Array]:
    @functools.wraps(draw)
    def typed(*arguments: Any, dtype: DTypeLike | None = None, **options: Any) -> Array:
        drawn = draw(*arguments, **options)
        return drawn if dtype is None else drawn.astype(dtype, copy=False)

    return typed


class RandomState(_random.RandomState):
    """NumPy's older interface, whose draws take a `dtype`."""

    def random(self, size: _random.Size = None, dtype: DTypeLike | None = None) -> Array:
        """Draws uniform floats in [0, 1). A cast of wider ones could round up to 1."""
        return self.generator.random(size, dtype)

    def rand(self, *shape: int, dtype: DTypeLike | None = None) -> Array:
        """Draws uniform floats in [0, 1)."""
        return self.generator.random(shape, dtype)

    def randn(self, *shape: int, dtype: DTypeLike | None = None) -> Array:
        """Draws from the normal distribution with mean 0 and standard deviation 1."""
        return self.generator.standard_normal(shape, dtype)

    random_sample = random


def get_random_state() -> RandomState:
    """Returns the state that the functions of this module draw from."""
    return RandomState(_random._shared_state())


def _function(name: str) -> Callable[..., Array]:
    @functools.wraps(getattr(_random, name), updated=())
    def draw(*arguments: Any, **options: Any) -> Array:
        result: Array = getattr(get_random_state(), name)(*arguments, **options)
        return result

    return draw


for _name in set(_DRAWS) - vars(RandomState).keys():
    setattr(RandomState, _name, _with_dtype(getattr(RandomState, _name)))
globals().update({name: _function(name) for name in _DRAWS})
ranf = sample = _function("random_sample")

__all__ = ["RandomState", "get_random_state"]

_missing.borrow(globals(), _random, "numpy.random")
