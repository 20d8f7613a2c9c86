"""Fourier transforms of any length. The first at each length and batch size makes a plan."""

from . import _publish
from ._core.fft import *  # noqa: F403

_publish.publish(globals())
