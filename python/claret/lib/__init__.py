"""The parts of numpy.lib that concern arrays on a device."""

from . import stride_tricks as stride_tricks
