"""Claret's chunks beside NumPy's, on one local Dask cluster."""

import importlib.util
import timeit
import uuid
from collections.abc import Callable
from functools import partial
from typing import Any

import dask
import dask.array as da
import numpy as np
from distributed import Client, wait

import claret as cr
import claret.dask

from .libraries import Library, eager
from .measure import Result, measure
from .ranks import smooth
from .workloads import Array, HostArray, Workload

CHUNKS_PER_WORKER = 4


def chunks_of(name: str, convert: Callable[[HostArray], Array], client: Client) -> Library:
    workers = sorted(client.nthreads()) * CHUNKS_PER_WORKER

    def upload(host: HostArray) -> da.Array:
        """Chunks at the same place in different arrays go to the same worker."""
        chunks = []
        for part, worker in zip(np.array_split(host, len(workers)), workers, strict=True):
            future = client.scatter(convert(part), workers=[worker], hash=False)
            chunks.append(da.from_delayed(future, part.shape, meta=convert(part[:0])))
        return da.concatenate(chunks).persist()

    def finish(array: da.Array) -> None:
        # Under a new name, or the cluster might answer with the last call's result.
        wait(array.map_blocks(lambda x: x, name=uuid.uuid4().hex, meta=array._meta).persist())

    settle = partial(client.run, cr.finish_builds)
    return Library(name, dask.__version__, upload, np.asarray, finish, eager(da), settle=settle)


def measure_on_cluster(
    workload: Workload, seconds: float, progress: Callable[[str], None]
) -> Result:
    """With a worker for each device like the default one, and at least two."""
    progress("starting")
    workers = max(2, len(claret.dask.Plugin().find_devices()))
    cluster = claret.dask.local_cluster(n_workers=workers, dashboard_address="127.0.0.1:0")
    with cluster, Client(cluster) as client:
        both = [chunks_of("Claret", cr.asarray, client), chunks_of("NumPy", np.asarray, client)]
        return measure(workload, both, seconds, progress)


def time_map_overlap(rows: int, on_gpu: bool) -> None:
    """Twenty steps of a stencil on ten chunks, with Dask's threads, and on one array."""
    shape = 10 * rows, 10_000

    def whole(xp: Any) -> None:
        u = xp.ones(shape, np.float32)
        for _ in range(20):
            u = smooth(u)
        float(u.sum())

    def chunked(xp: Any) -> None:
        x = da.ones(shape, dtype=np.float32, chunks=(rows, -1))
        x = x.map_blocks(lambda ones: xp.ones(ones.shape, np.float32), meta=xp.ones((0, 0), "f4"))
        for _ in range(20):
            x = x.map_overlap(smooth, depth=(1, 0), boundary="none", meta=x._meta)
        float(x.sum().compute())

    peer = "cupy" if on_gpu and importlib.util.find_spec("cupy") else "numpy"
    print(f"{cr.default_device().name}; the least of five runs on {shape}, in milliseconds")
    for name in ("claret", peer):
        for run in (whole, chunked):
            once = partial(run, importlib.import_module(name))
            least = min(timeit.repeat(once, cr.finish_builds, number=1, repeat=5))
            print(f"{name:8}{run.__name__:8}{least * 1000:8.0f}")
