"""What test_mpi.py runs on several ranks: `ranks.py NAME...`. Each checks itself against NumPy."""

import signal
import sys
import threading
import warnings

import numpy as np
import pytest
from mpi4py import MPI

import claret as cr
from claret import mpi

WORLD = MPI.COMM_WORLD
RANK, SIZE = WORLD.rank, WORLD.size
NEXT, PREVIOUS = (RANK + 1) % SIZE, (RANK - 1) % SIZE


def same(got, wanted):
    np.testing.assert_array_equal(got.get(), wanted, strict=True)


def items(rank, shape=(4, 6), dtype="f4"):
    return (np.random.default_rng(rank).random(shape) * 100).astype(dtype)


def pairs():
    a = cr.asarray(items(RANK))
    before = a + 0
    assert mpi.sendrecv((a * 2).T[::2], a[:, 3:].T, WORLD, NEXT, PREVIOUS).shape == (3, 4)
    same(a, np.hstack([items(RANK)[:, :3], 2 * items(PREVIOUS)[:, ::2]]))
    same(before, items(RANK))
    mpi.sendrecv(a, a, WORLD, MPI.PROC_NULL, MPI.PROC_NULL)
    mpi.sendrecv(a[:0], a[:0], WORLD, NEXT, PREVIOUS)
    # The other side need not be Claret, and a pending value is sent at once.
    if RANK == 0 and SIZE > 1:
        mpi.send(before + 1, WORLD, 1, tag=5)
        same(mpi.recv(cr.empty(3, "i2"), WORLD, MPI.ANY_SOURCE, 6), np.int16([1, 2, 3]))
        with pytest.raises(
            ValueError, match="sent 6 bytes, but the array that receives them has 8"
        ):
            mpi.recv(cr.empty(4, "i2"), WORLD, 1)
        with pytest.raises(ValueError, match="a rank sent 6 bytes"):
            mpi.recv(cr.empty(2, "i2"), WORLD, MPI.ANY_SOURCE)
    elif RANK == 1:
        WORLD.Recv(host := np.empty((4, 6), "f4"), 0, tag=5)
        np.testing.assert_array_equal(host, items(0) + 1)
        WORLD.Send(np.int16([1, 2, 3]), 0, 6)
        for _ in range(2):
            WORLD.Send(np.int16([1, 2, 3]), 0)


def collectives():
    root = SIZE - 1
    for shape, dtype in [((), "f4"), ((0, 2), "i1"), ((3, 5), "c8"), ((70001,), "f4")]:
        everyone = np.stack([items(rank, (1, *shape), dtype)[0] for rank in range(SIZE)])
        own = cr.asarray(everyone[RANK])
        same(mpi.allgather(own.T, WORLD), np.stack([each.T for each in everyone]))
        gathered = mpi.gather(own, WORLD, root)
        assert gathered is None if root != RANK else np.array_equal(gathered, everyone)
        same(mpi.scatter(gathered, WORLD, root), everyone[RANK])
        same(mpi.broadcast(cr.array(own), WORLD, root), everyone[root])
        same(mpi.allreduce(own, WORLD, MPI.MAX), everyone.max(0))
        total = mpi.allreduce(own, WORLD)
        np.testing.assert_allclose(total.get(), everyone.sum(0), rtol=1e-6)
        assert len(set(WORLD.allgather(total.tobytes()))) == 1
    table = items(0, (SIZE, SIZE, 2))
    same(mpi.alltoall(cr.asarray(table)[RANK], WORLD), table[:, RANK])
    assert mpi.allreduce(RANK > 0, WORLD) == SIZE - 1
    if SIZE > 1:
        with pytest.raises(ValueError, match="has made another"):
            mpi.allreduce(cr.zeros(2, "f4" if RANK else "i4"), WORLD)


def halos():
    random = np.random.default_rng(0)
    for _ in range(16):
        axes = int(random.integers(1, 4))
        dims = random.permutation(MPI.Compute_dims(SIZE, axes)).tolist()
        periods = (random.random(axes) < 0.6).tolist()
        widths = random.integers(0, 3, axes).tolist()
        sizes = random.integers(2, 5, axes).tolist()
        grid = WORLD.Create_cart(dims, periods)
        whole = items(1, (*np.multiply(dims, sizes), 2))
        for axis, (width, wraps) in enumerate(zip(widths, periods, strict=True)):
            margins = [(width * (k == axis),) * 2 for k in range(whole.ndim)]
            whole = np.pad(whole, margins, "wrap" if wraps else "constant")
        parts = list(zip(grid.coords, sizes, widths, strict=True))
        wanted = whole[tuple(slice(c * n, (c + 1) * n + 2 * w) for c, n, w in parts)]
        inner = tuple(slice(w, w + n) for _, n, w in parts)
        fields = [cr.zeros(wanted.shape[::-1], dtype).T for dtype in ("f4", "i2", "f4")]
        for k, field in enumerate(fields):
            field[inner] = wanted[inner] * (k + 1)
        mpi.exchange_halos(fields, grid, widths)
        for k, field in enumerate(fields):
            same(field, (wanted * (k + 1)).astype(field.dtype))
    if SIZE == 2:
        for field in cr.zeros(5, "f4" if RANK else "i4"), cr.zeros((5, 1 + RANK)):
            with pytest.raises(ValueError, match="has others"):
                mpi.exchange_halos(field, WORLD.Create_cart([SIZE]))
    with pytest.raises(ValueError, match="not Cartesian"):
        mpi.exchange_halos(cr.zeros(5), WORLD)
    with pytest.raises(ValueError, match="no room for halos"):
        mpi.exchange_halos(cr.zeros(5), WORLD.Create_cart([SIZE]), 2)


def transformations():
    def plain(a):
        passed = mpi.sendrecv(a + 1, cr.empty_like(a), WORLD, NEXT, PREVIOUS)
        return passed + mpi.allreduce(a, WORLD, "min")

    def is_large(a):
        return mpi.allreduce(a.sum(), WORLD) > 5000

    states = [cr.arange(3) + RANK]
    while not is_large(states[-1]):
        states.append(plain(states[-1]))
    with warnings.catch_warnings(action="ignore"):
        step = cr.compile(plain)
        same(step.repeat(5, states[0]), states[5].get())
        same(step.repeat_until(is_large, 99, states[0]), states[-1].get())
    with pytest.raises(TypeError, match="allreduce: the array has a gradient"):
        cr.grad(lambda x: mpi.allreduce(x, WORLD).sum())(cr.ones(2))
    assert not WORLD.Iprobe()


def devices():
    assert len(set(WORLD.allgather(cr.devices().index(cr.zeros(1).device.device)))) == SIZE


def waiting_for(failure):
    def run():
        if RANK == SIZE - 1:
            failure()
        mpi.recv(cr.empty(1), WORLD, SIZE - 1)

    return run


an_error = waiting_for(lambda: cr.zeros(2) + cr.zeros(3))
an_exit = waiting_for(lambda: sys.exit("no input"))
a_raised_exit = waiting_for(lambda: exec("raise SystemExit('no input')"))
an_error_in_a_thread = waiting_for(lambda: threading.Thread(target=cr.zeros, args=[-1]).start())
a_kill = waiting_for(lambda: signal.raise_signal(signal.SIGKILL))

for name in sys.argv[1:]:
    globals()[name]()
