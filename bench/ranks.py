"""The cost of exchanging halos, and weak scaling: `./dev bench ranks [COUNT...]`.

Each rank has one core, and a grid of the same size however many there are.
"""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np

import claret as cr

SIDE = 512
STEPS = 100


def smooth(u: Any) -> Any:
    following = u.copy()
    following[1:-1, 1:-1] = (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:]) / 4
    return following


def exchange_by_hand(u: Any, grid: Any) -> None:
    """With the bare calls of mpi4py, and for Claret's arrays the bare transfers."""
    for axis, rows in enumerate([u, u.T]):
        before, after = grid.Shift(axis, 1)
        for edge, halo, dest, source in [(1, -1, before, after), (-2, 0, after, before)]:
            sent = np.ascontiguousarray(rows[edge])
            grid.Sendrecv(sent, dest, recvbuf=(received := np.empty_like(sent)), source=source)
            rows[halo] = received


def measure_on_this_rank() -> None:
    # These start MPI, which the launching process must not do.
    from mpi4py import MPI

    from claret import mpi

    world = MPI.COMM_WORLD
    grid = world.Create_cart(MPI.Compute_dims(world.size, 2), [True, True])

    def microseconds(xp: Any, exchange: Callable[..., None], step: Callable[[Any], Any]) -> float:
        u = xp.ones((SIDE + 2, SIDE + 2), np.float32)
        times = []
        for _ in range(7):
            cr.finish_builds()
            world.Barrier()
            start = time.perf_counter()
            for _ in range(STEPS):
                exchange(u, grid)
                u = step(u)
            float(u.sum())
            times.append(world.allreduce(time.perf_counter() - start, MPI.MAX))
        return float(np.median(times[2:])) / STEPS * 1e6

    figures = (
        microseconds(cr, mpi.exchange_halos, lambda u: u),
        microseconds(cr, exchange_by_hand, lambda u: u),
        microseconds(cr, mpi.exchange_halos, smooth),
        microseconds(np, exchange_by_hand, smooth),
    )
    if world.rank == 0:
        print(*figures)


def main(counts: list[str]) -> None:
    cores = len(os.sched_getaffinity(0))
    variables = {
        "POCL_DEVICES": "basic",  # which runs kernels on the calling thread
        "HWLOC_COMPONENTS": "-opencl",
    }
    print(f"{cr.default_device().name}; microseconds for each step, on {SIDE} x {SIDE} float32")
    print("ranks  exchange   by hand  ratio    Claret  efficiency     NumPy  efficiency")
    first: list[float] = []
    for count in counts or [str(2**k) for k in range(cores.bit_length())]:
        command = ["mpirun", "-n", count, sys.executable, "-m", __name__]
        said = subprocess.check_output(command, env=os.environ | variables, text=True)
        own, by_hand, claret, numpy = figures = list(map(float, said.split()))
        first = first or figures
        print(
            f"{count:>5} {own:9.0f} {by_hand:9.0f} {own / by_hand:6.2f} {claret:9.0f} "
            f"{first[2] / claret:11.0%} {numpy:9.0f} {first[3] / numpy:11.0%}"
        )


if __name__ == "__main__":
    measure_on_this_rank()
