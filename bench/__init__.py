"""Times Claret beside its peers. docs/performance.md gives the method."""

import os

# NumPy and Claret each have a copy of OpenBLAS, whose threads spin for a while after a call. Since
# the libraries take turns, those threads would take cores from the next one. This makes them sleep.
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
