"""NumPy's own numpy.ma. A masked array lives on the host, and holds a read-only download."""

from . import _host_work

_host_work.mirror(globals(), "numpy.ma", uploads=False)
