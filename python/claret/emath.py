"""Functions whose result is complex if any real item lies outside their real domain."""

from . import _host, _missing, _publish
from ._core.emath import arccos, arcsin, arctanh, log, log2, log10, logn, power, sqrt

__all__ = ["arccos", "arcsin", "arctanh", "log", "log2", "log10", "logn", "power", "sqrt"]

_publish.publish(globals())
_host.route(globals(), "numpy.lib.scimath", __all__)
_missing.explain(globals(), "numpy.lib.scimath")
