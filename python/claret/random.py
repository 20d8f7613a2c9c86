"""Random numbers that are computed inside the kernels that use them.

The functions of this module share one RandomState, on the default queue. Its stream is not NumPy's.
"""

import contextlib
import functools
import operator
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _missing, _publish
from ._core import Array, Device, Queue
from ._core.random import Generator

if TYPE_CHECKING:
    from numpy.random import SeedSequence

_publish.publish(globals())
_publish.publish_methods(Generator)

#: The methods that RandomState has from Generator.
_SHARED = [
    "beta", "binomial", "bytes", "chisquare", "choice", "dirichlet", "exponential",
    "f", "gamma", "geometric", "gumbel", "hypergeometric", "laplace",
    "logistic", "lognormal", "logseries", "multinomial", "multivariate_normal",
    "negative_binomial", "noncentral_chisquare", "noncentral_f", "normal", "pareto",
    "permutation", "poisson", "power", "random", "rayleigh", "shuffle", "standard_cauchy",
    "standard_exponential", "standard_gamma", "standard_normal", "standard_t", "triangular",
    "uniform", "vonmises", "wald", "weibull", "zipf",
]  # fmt: skip
Size = int | tuple[int, ...] | None


def default_rng(seed: Any = None, *, device: Queue | Device | str | None = None) -> Generator:
    """Returns a Generator.

    A seed other than an integer of up to 64 bits goes through a SeedSequence.
    """
    if isinstance(seed, Generator):
        return seed
    if isinstance(seed, RandomState):
        return seed.generator
    with contextlib.suppress(TypeError):
        seed = operator.index(seed)
    if seed is not None and not (isinstance(seed, int) and 0 <= seed < 2**64):
        entropy = seed.tolist() if isinstance(seed, Array) else seed
        is_sequence = isinstance(seed, np.random.SeedSequence)
        sequence = seed if is_sequence else np.random.SeedSequence(entropy)
        seed = sequence.generate_state(1, np.uint64)[0]
    return Generator(None if seed is None else int(seed), device=device)


class RandomState:
    """NumPy's older interface, on a Generator."""

    def __init__(self, seed: Any = None, *, device: Queue | Device | str | None = None) -> None:
        self._device = device
        self.generator = default_rng(seed, device=device)

    def seed(self, seed: Any = None) -> None:
        """Starts the stream again from a seed."""
        fresh = default_rng(seed, device=self._device)
        if fresh._queue == self.generator._queue:
            self.generator._assign(fresh)  # whatever draws from it follows, as in NumPy
        else:
            self.generator = fresh

    def get_state(self, legacy: bool = True) -> dict[str, Any]:
        """Returns the state of the stream, which set_state restores."""
        state = {"key": self.generator.seed, "counter": self.generator.position}
        return {"bit_generator": "Philox4x32-10", "state": state}

    def set_state(self, state: dict[str, Any]) -> None:
        """Restores a state that get_state returned."""
        if not isinstance(state, dict) or state.get("bit_generator") != "Philox4x32-10":
            raise ValueError("set_state: needs a result of Claret's own get_state")
        self.seed(state["state"]["key"])
        self.generator.position = state["state"]["counter"]

    def rand(self, *shape: int) -> Array:
        """Draws uniform floats in [0, 1)."""
        return self.generator.random(shape)

    def randn(self, *shape: int) -> Array:
        """Draws from the normal distribution with mean 0 and standard deviation 1."""
        return self.generator.standard_normal(shape)

    def random_sample(self, size: Size = None) -> Array:
        """Draws uniform floats in [0, 1)."""
        return self.generator.random(size)

    def randint(
        self,
        low: ArrayLike,
        high: ArrayLike | None = None,
        size: Size = None,
        dtype: DTypeLike = int,
    ) -> Array:
        """Draws uniform integers in [low, high), or in [0, low)."""
        return self.generator.integers(low, high, size, dtype)

    def random_integers(self, low: int, high: int | None = None, size: Size = None) -> Array:
        """Draws uniform integers in [low, high], or in [1, low]."""
        first, last = (1, low) if high is None else (low, high)
        return self.generator.integers(first, last, size, endpoint=True)


def _forwarding(name: str, owner: type, call: Any, *bound: None) -> Callable[..., Any]:
    """Gives `call` the name, docstring and signature of a method, less any `bound` parameters."""
    call.__name__ = call.__qualname__ = name
    method = getattr(owner, name)
    call.__doc__ = method.__doc__.rpartition("\n\n")[2]  # without a native signature
    call.__wrapped__ = functools.partial(method, *bound) if bound else method
    return call  # type: ignore[no-any-return]


def _method(name: str) -> Callable[..., Any]:
    return _forwarding(
        name, Generator, lambda self, *a, **k: getattr(self.generator, name)(*a, **k)
    )


def _function(name: str) -> Callable[..., Any]:
    return _forwarding(
        name, RandomState, lambda *a, **k: getattr(_shared_state(), name)(*a, **k), None
    )


_shared: RandomState | None = None


def _shared_state() -> RandomState:
    global _shared
    if _shared is None:
        _shared = RandomState()
    return _shared


for _name in _SHARED:
    setattr(RandomState, _name, _method(_name))
_FUNCTIONS = {name: _function(name) for name in vars(RandomState) if not name.startswith("_")}
_FUNCTIONS |= dict.fromkeys(["ranf", "sample"], _FUNCTIONS["random_sample"])
globals().update(_FUNCTIONS)

__all__ = ["Generator", "RandomState", "SeedSequence", "default_rng", *_FUNCTIONS]

_missing.explain(globals(), "numpy.random", shared=["SeedSequence"])
