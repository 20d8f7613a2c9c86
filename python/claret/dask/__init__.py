"""Claret arrays as the chunks of dask.array, for data that outgrows a device or a machine.

    with claret.dask.local_cluster() as cluster, cluster.get_client():
        x = claret.dask.default_rng(0).random(10**9, dtype="float32", chunks=10**7)
        print(np.sqrt(x).mean().compute())

Importing this module registers the chunk type, and the array backend "claret".
"""

try:
    import dask.array as _
    import distributed as _  # noqa: F401, F811
except ImportError as error:
    raise ImportError(f"claret.dask needs the extra claret[dask]: {error}") from error

from . import _chunks, _creation, _rechunking, _tasks
from ._cluster import Plugin, dask_setup, local_cluster
from ._creation import arange, default_rng, empty, from_numpy, full, ones, to_numpy, zeros

__all__ = [
    "Plugin",
    "arange",
    "dask_setup",
    "default_rng",
    "empty",
    "from_numpy",
    "full",
    "local_cluster",
    "ones",
    "to_numpy",
    "zeros",
]

_chunks.register()
_creation.register()
_rechunking.register()
_tasks.register()
