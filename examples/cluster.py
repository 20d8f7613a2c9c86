"""Estimates pi on a Dask cluster whose workers each have an OpenCL device.

./dev python examples/cluster.py           on this machine's devices
./dev python examples/cluster.py ADDRESS   on a running cluster, such as tcp://head:8786
"""

import sys

from distributed import Client

import claret.dask


def estimate_pi():
    random = claret.dask.default_rng(seed=0)
    x = random.random(10**8, dtype="float32", chunks=10**7)
    y = random.random(10**8, dtype="float32", chunks=10**7)
    inside = (x * x + y * y < 1).sum().compute()  # a 0-d Claret array
    print(f"pi is about {4 * int(inside) / x.size:.2f}")


if __name__ == "__main__":  # the workers of a local cluster import this file too
    if len(sys.argv) > 1:
        with Client(sys.argv[1]):
            estimate_pi()
    else:
        with claret.dask.local_cluster() as cluster, Client(cluster):
            estimate_pi()
