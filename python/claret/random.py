"""Random numbers that are computed inside the kernels that use them."""

from ._core.random import Generator

__all__ = ["Generator", "default_rng"]

default_rng = Generator
Generator.__module__ = __name__
