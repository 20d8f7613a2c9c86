"""Loops over items and short slices, and what the host knows without asking the device."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import claret as cr


@pytest.fixture(params=["background", "wait"])
def queue(request):
    return cr.Queue(builds=request.param)


def commands(function):
    """The function's result, and how many kernels and transfers it took."""
    with cr.Profile() as profile:
        result = function()
    return result, sum(entry.calls for entry in profile.entries() if entry.kind != "build")


def cholesky(xp, a):
    for i in range(len(a)):
        for j in range(i):
            a[i, j] = (a[i, j] - a[i, :j] @ a[j, :j]) / a[j, j]
        a[i, i] = xp.sqrt(a[i, i] - a[i, :i] @ a[i, :i])
    return a


@pytest.mark.parametrize("schedule", ["cpu", "gpu"])
def test_slices_of_changing_lengths_share_launches_and_kernels(schedule):
    host = np.random.default_rng(0).random((40, 40), "f4")
    host = host @ host.T + 40 * np.eye(40, dtype="f4")
    results = {}
    for builds in ("never", "wait"):
        queue = cr.Queue(traits=f"schedule={schedule}", builds=builds)
        results[builds] = cholesky(cr, cr.array(host, device=queue)).get()
        stats = queue.stats()
        assert stats.launches < 60 if builds == "never" else stats.compiles + stats.cache_loads < 30
    assert_array_equal(results["never"], results["wait"])
    assert_allclose(results["wait"], cholesky(np, host), 1e-4)


def shuffle(xp, a, b):
    total = a[0] * 0
    for k in range(1, 60):
        a[k], a[k * 7 % 90] = a[k * 7 % 90], a[k]
        a[k : k + 9] += a[k - 1 : k + 8]  # the two overlap
        a[k + 9 : k : -1] = a[k + 20 : k + 29] % 5
        dot = a[:k] @ a[k : 2 * k : 1][:k] if 2 * k <= 100 else a[k::3].max()
        total = total + dot % 11
        b[k % 7, k % 5] = total
        b[:, k % 5] -= xp.arange(7, device=a.device)[::-1] * dot % 3
        a[k] = dot % 13
    return a, b, total


def test_small_writes_keep_the_meaning_of_earlier_reads(queue):
    a, b = np.arange(100), np.zeros((7, 5), "i8")
    for got, wanted in zip(
        shuffle(cr, cr.array(a, device=queue), cr.array(b, device=queue)),
        shuffle(np, a, b),
        strict=True,
    ):
        assert_array_equal(got.get(), wanted)


def test_a_held_sum_is_added_up_once(queue):
    a = cr.array(np.random.default_rng(0).normal(size=600).astype("f4"), device=queue)
    for length in (300, 301, 470):
        total = a[3:length].sum()
        assert float(total * 1) == float(total) == float(cr.stack([total, total + 1])[0])


def test_a_small_table_is_read_without_the_device():
    shifts, places = cr.array([2, -1, 0]), cr.arange(3, 12, 4)
    image = cr.zeros((4, 12), "f4")

    def steer():
        views = [image[:, place] for place in places]
        return [int(s) for s in shifts[::-1]], places.tolist(), cr.roll(image, shifts[0]), views

    (items, listed, *_), count = commands(steer)
    assert (items, listed, count) == ([0, -1, 2], [3, 7, 11], 0)


def test_known_indices_are_neither_checked_nor_scattered():
    image = cr.zeros((4, 12), "f4")
    for place in cr.arange(3):
        image[:, place] = 1
    assert "scatter" not in cr.explain(image)
    assert "check_index" not in cr.explain(image[cr.array([3, 0])])
    assert image.sum() == 12
    with pytest.raises(IndexError):
        image[:, cr.array([12])[0]] = 1
    with pytest.raises(IndexError):
        image[cr.array([0, 4])].get()


def test_a_list_of_indices_is_uploaded_once():
    a = cr.asarray(np.arange(10.0, dtype="f4"), device=cr.Queue(builds="wait"))
    assert_array_equal(a[[4, 1, -1]].get(), [4, 1, 9])
    with cr.Profile() as profile:
        assert_array_equal(a[[4, 1, -1]].get(), [4, 1, 9])
    assert "upload" not in [entry.name for entry in profile.entries()]
    assert_array_equal(a[[[4], [1], [9]]].get(), [[4], [1], [9]])


@pytest.mark.parametrize("is_pending", [False, True])
def test_items_come_in_blocks(is_pending):
    host = np.arange(20_000, dtype="f4")
    a = cr.asarray(host) + 0 if is_pending else cr.asarray(host)
    items, count = commands(lambda: [float(item) for item in a])
    assert items == host.tolist()
    assert count < 12


def write_by_kernel(a):
    cr.Program("kernel void set(global long* a) { a[1] = 99; }").kernel("set")(1, a)


def write_by_replay(a):
    def write(x):
        x[1] = 99

    cr.compile(write)(a)


def write_by_scatter(a):
    a[cr.array([1, 1])] = 99


@pytest.mark.parametrize("size", [4, 5000])
@pytest.mark.parametrize(
    "write",
    [
        lambda a: a.__setitem__(1, 99),
        lambda a: a[1:2].set(np.array([99])),
        lambda a: a.view("u1").__setitem__(8, 99),
        lambda a: cr.add.at(a, [1], 98),
        write_by_kernel,
        write_by_replay,
        write_by_scatter,
    ],
)
def test_a_write_ends_what_the_host_knows(write, size):
    for a in (cr.arange(size), cr.asarray(np.arange(size))):
        for _ in range(40):  # so that later writes are made at once
            a[0] = a[0]
        assert [int(a[k]) for k in range(4)] == [0, 1, 2, 3]
        before = a[1]
        write(a)
        assert ([int(a[k]) for k in range(4)], int(before)) == ([0, 99, 2, 3], 1)
        with pytest.raises(IndexError):
            cr.zeros(size if size < 99 else 50)[a[:4]].get()
