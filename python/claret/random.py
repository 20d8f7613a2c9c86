"""Random numbers that are computed inside the kernels that use them."""

from . import _publish
from ._core.random import Generator

__all__ = ["Generator", "default_rng"]

default_rng = Generator
_publish.publish(globals())
