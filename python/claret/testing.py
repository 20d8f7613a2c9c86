"""NumPy's own numpy.testing, whose functions get downloads of the arrays that they are given."""

from . import _host_work

_host_work.mirror(globals(), "numpy.testing", uploads=False)
