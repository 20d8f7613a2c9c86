"""Fourier transforms of any length. The first at each length makes a plan, which takes time."""

from . import _missing, _publish
from ._core.fft import *  # noqa: F403

_publish.publish(globals())

_missing.explain(globals(), "numpy.fft")
