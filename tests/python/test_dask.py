"""Dask arrays of Claret chunks, on real clusters of two worker processes."""

import gc
import os
import pickle
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import dask
import dask.array as da
import distributed
import numpy as np
import pytest
from distributed import Client, futures_of, wait
from numpy.testing import assert_allclose, assert_array_equal

import claret as cr
import claret.dask as cd

LIMIT = 32 * 2**20
random = np.random.default_rng(0)
A = random.random((48, 40), np.float32)
B = random.random((40, 32), np.float32)


@contextmanager
def cluster_client():
    options = {"n_workers": 2, "dashboard_address": "127.0.0.1:0", "device_memory_limit": LIMIT}
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("POCL_DEVICES", "pthread pthread cpu cpu")  # PoCL 4 renamed its device
        with cd.local_cluster(**options) as cluster, Client(cluster) as client:
            yield client


@pytest.fixture(scope="module")
def client():
    with cluster_client() as client:
        yield client


def chunked(host, chunks):
    return cd.from_numpy(da.from_array(host, chunks))


def place():
    return cr.devices().index(cr.default_queue().device)


def stencil(m):
    return 0.25 * (np.roll(m, 1, 0) + np.roll(m, -1, 0) + np.roll(m, 1, 1) + np.roll(m, -1, 1))


def test_each_worker_has_its_own_device(client):
    places = set(client.run(place).values())
    available = client.submit(lambda: len(cd.Plugin().find_devices())).result()
    assert available >= 2 or "Portable" not in cr.default_device().platform
    assert len(places) == min(available, 2)
    assert set(client.run(lambda: cr.default_queue().memory_limit).values()) == {LIMIT}


CASES = {
    "chain": (lambda a, b: np.exp(a * 2 - 1) / (1 + a), None),
    "sum": (lambda a, b: a.sum(0), None),
    "mean": (lambda a, b: a.mean(1), None),
    "std": (lambda a, b: a.std(), None),
    "max": (lambda a, b: a.max(1), None),
    "argmin": (lambda a, b: a.argmin(), None),
    "matmul": (lambda a, b: a @ b, None),
    "tensordot": (lambda a, b: np.tensordot(a, b, 1), None),
    "einsum": (lambda a, b: np.einsum("ij,jk->ki", a, b), None),
    "concatenate": (lambda a, b: np.concatenate([a, b.T]), None),
    "rechunk by tasks": (lambda a, b: a.rechunk((48, 8), method="tasks"), A),
    "rechunk by p2p": (lambda a, b: a.rechunk((48, 8), method="p2p"), A),
    "stencil": (lambda a, b: a.map_overlap(stencil, depth=1, boundary="periodic"), stencil(A)),
}


@pytest.mark.parametrize("name", CASES)
def test_results_are_numpys_and_no_chunk_leaves_claret(client, name):
    formula, wanted = CASES[name]
    wanted = formula(A, B) if wanted is None else wanted
    lazy = formula(chunked(A, (16, 20)), chunked(B, (20, 16)))
    # Dask describes a scalar by an array of NumPy's, whatever its class.
    assert isinstance(lazy._meta, cr.Array) or lazy.ndim == 0

    # Every task's result is kept, to be looked at.
    graph = dict(lazy.__dask_graph__())
    keys = [key for key in graph if not str(key).strip("('").startswith("array-")]
    if "p2p" in name:  # its steps are the scheduler's to hold
        futures = futures_of(client.persist(lazy))
    else:
        futures = client.get(graph, keys, sync=False)
    results = dask.core.flatten(client.gather(futures), container=(list, tuple))
    named = [result if isinstance(result, dict) else {"": result} for result in results]
    kinds = {type(part) for parts in named for name, part in parts.items() if name != "n"}
    # "n" is a count, which Dask works out from shapes.
    assert kinds and all(issubclass(kind, cr.Array) for kind in kinds)

    got = client.compute(lazy).result()
    assert isinstance(got, cr.Array)
    assert_allclose(got.get(), wanted, rtol=1e-5, strict=True)


def test_a_large_rechunk_between_workers_stays_within_their_limits(client):
    x = cd.arange(2**24, dtype="i4", chunks=2**19).reshape(2**12, 2**12)
    columns = x.rechunk((-1, 2**7), block_size_limit=2**21, method="p2p")
    ends = client.compute(columns[[0, -1]]).result()
    assert_array_equal(ends.get(), np.arange(2**12) + np.array([[0], [2**24 - 2**12]]))


def test_chunks_move_between_workers(client):
    first, second = client.nthreads()
    view = client.submit(lambda: cr.asarray(A)[::-2].T, workers=[first])
    seen = client.submit(
        lambda a: (type(a), a.device == cr.default_queue(), a.get()), view, workers=[second]
    )
    kind, is_local, items = seen.result()
    assert (kind, is_local) == (cr.ndarray, True)
    assert_array_equal(items, A[::-2].T, strict=True)


def test_a_task_is_one_kernel_and_is_evaluated(client):
    def launches():
        return sum(client.run(lambda: cr.stats().launches).values())

    x = cd.arange(4000, dtype="f4", chunks=1000)
    before = launches()
    kept = client.persist(np.sqrt(x * x + 1) - np.exp(-x))
    wait(kept)
    assert launches() - before == 4
    sizes = client.nbytes([future.key for future in futures_of(kept)], summary=False)
    assert list(sizes.values()) == [4000] * 4


def test_a_small_result_does_not_keep_its_large_source(client):
    worker = min(client.nthreads())

    def corner():
        whole = cr.ones(2**22, cr.float32)
        whole.finish()
        return {"parts": [whole[:2]]}

    kept = client.submit(corner, workers=[worker])
    assert kept.result()["parts"][0].tolist() == [1, 1]
    assert client.run(lambda: cr.stats().bytes_in_use)[worker] < 2**22


def test_data_four_times_the_memory_limits_is_reduced(client):
    count = 4 * 2 * LIMIT // 4
    x = client.persist(cd.arange(count, dtype="i4", chunks=2**19))
    wait(x)
    spilled = client.run(lambda dask_worker: dask_worker.data.spilled_total.memory)
    assert sum(spilled.values()) >= 3 * 2 * LIMIT
    assert int(client.compute(x.sum()).result()) == count * (count - 1) // 2


@pytest.mark.parametrize(
    ("work", "error", "message"),
    [
        (lambda a: a[cr.arange(3) * 100], IndexError, "200|100"),
        (cr.Function("T a", "T b", "a + nowhere"), cr.BuildError, "nowhere"),
        (lambda a: cr.full(LIMIT, 1.0, cr.float32) + a[0], MemoryError, f"of {LIMIT} in use"),
    ],
)
def test_an_error_belongs_to_its_task_and_reaches_the_client(client, work, error, message):
    chunk = client.submit(cr.ones, 5, cr.float32)
    failing = client.submit(work, chunk)
    with pytest.raises(error, match=message) as caught:
        failing.result()
    assert error is not cr.BuildError or "nowhere" in caught.value.log
    assert float(client.submit(cr.sum, chunk).result()) == 5


def test_failed_tasks_give_their_memory_back(client):
    def hoard(number):
        large = cr.full(LIMIT // 4 // 3, number, cr.float32)
        large.finish()
        raise KeyError(number)

    for number in range(8):
        failed = client.submit(hoard, number, workers=[min(client.nthreads())])
        assert isinstance(failed.exception(), KeyError)


def test_a_chunk_that_meets_a_full_device_waits_on_the_host(client):
    first, second = sorted(client.nthreads())

    def fill(dask_worker):
        gc.collect()
        free = LIMIT - cr.stats().bytes_in_use
        dask_worker.ballast = [cr.ones(2**18, cr.float32) for _ in range(free // 2**20 - 1)]
        cr.eval(dask_worker.ballast)

    chunk = client.submit(cr.ones, 3 * 2**18, cr.float32, workers=[first])
    client.run(fill, workers=[second])
    try:
        refused = client.submit(cr.sum, chunk, workers=[second])
        assert isinstance(refused.exception(timeout=120), MemoryError)
    finally:
        client.run(lambda dask_worker: dask_worker.ballast.clear(), workers=[second])
    assert float(client.submit(cr.max, chunk, workers=[second]).result(timeout=120)) == 1


def test_a_result_too_large_for_a_device_leaves_the_workers_fit(client):
    x = cd.ones(2**24, "f4", chunks=2**19)
    with pytest.raises(MemoryError):
        x.compute()
    assert cd.to_numpy(x).compute().sum() == float(x.sum().compute()) == 2**24


def test_a_tasks_own_pickle_needs_no_dask(client):
    assert b"dask" not in client.submit(lambda: pickle.dumps(cr.arange(3))).result()


def test_a_killed_workers_part_is_done_again_on_its_device():
    def slowly(chunk):
        time.sleep(0.05)
        if chunk[0] == 0:  # so the sum cannot be done before the kill
            distributed.Event("killed").wait()
        return chunk

    with cluster_client() as client:
        before = client.run(place)
        x = cd.arange(64_000, chunks=1000)
        doubled = client.persist((x * 2).map_blocks(slowly, meta=x._meta))
        total = client.compute(doubled.sum())
        while not (holders := [w for w, keys in client.has_what().items() if len(keys) > 3]):
            time.sleep(0.01)
        victim = client.run(os.getpid)[holders[0]]
        assert not total.done()
        os.kill(victim, 9)
        distributed.Event("killed").set()
        assert int(total.result()) == 64_000 * 63_999
        client.wait_for_workers(2)
        assert holders[0] not in client.nthreads()
        assert sorted(client.run(place).values()) == sorted(before.values())


def test_workers_started_by_the_dask_command(client, tmp_path):
    command = [sys.executable, "-m", "dask", "worker", client.scheduler.address, "--no-nanny"]
    options = ["--nthreads=1", "--preload=claret.dask", "--name=extra", "--no-dashboard"]
    environment = os.environ | {"CLARET_MEMORY_LIMIT": "8M"}
    with subprocess.Popen(
        [*command, *options, f"--local-directory={tmp_path}"], env=environment
    ) as extra:
        try:
            faulty = client.submit(lambda: cr.arange(3)[cr.arange(9)], workers=["extra"])
            assert isinstance(faulty.exception(timeout=120), IndexError)
            spills_at = client.submit(lambda: distributed.get_worker().data.n, workers=["extra"])
            assert spills_at.result() == 4 * 2**20
        finally:
            client.retire_workers(names=["extra"], close_workers=True)
            extra.kill()


def test_creation_and_conversion(client):
    made = [
        (cd.zeros((5, 3), "i2", chunks=2), np.zeros((5, 3), "i2")),
        (cd.ones(0, "f4"), np.ones(0, "f4")),
        (cd.full((), 7), np.full((), 7)),
        (cd.arange(20, 3, -3, chunks=4), np.arange(20, 3, -3)),
        (cd.arange(2**62, 2**62 + 3, chunks=2), np.arange(2**62, 2**62 + 3)),
        (cd.arange(0.5, 4, 1.5, "i4", chunks=2), np.arange(0.5, 4, 1.5, "i4")),
        (cd.arange(0, 2, 0.25, "f4", chunks=3), np.arange(0, 2, 0.25, "f4")),
    ]
    for lazy, wanted in made:
        assert isinstance(client.compute(lazy).result(), cr.Array)
        got = client.compute(cd.to_numpy(lazy)).result()
        assert type(got) is np.ndarray
        assert_array_equal(got, wanted, strict=True)


def test_random_chunks_differ_and_repeat(client):
    first, again, other = (
        client.compute(cd.default_rng(seed).random((4, 5000), "f4", chunks=(1, -1))).result().get()
        for seed in (1, 1, 2)
    )
    assert_array_equal(first, again)
    assert abs(np.corrcoef([*first, *other]) - np.eye(8)).max() < 0.06
    assert abs(first.mean() - 0.5) < 0.01


def test_the_backend_setting():
    with dask.config.set({"array.backend": "claret"}):
        made = [da.ones(4, dtype="f4"), da.arange(4), da.random.default_rng(0).integers(9, size=4)]
        made.append(x := da.from_array(A, 24).to_backend())
        made += [
            da.full_like(x, 2),
            da.tril(x),
            da.arange(stop=3),
            x.map_overlap(abs, depth=1, boundary=0),
        ]
        with pytest.raises(NotImplementedError, match="default_rng"):
            da.random.random(3)
    assert all(isinstance(x.compute(), cr.Array) for x in made)
    assert type(made[0].to_backend("numpy").compute()) is np.ndarray


def test_a_local_scheduler_evaluates_too(launches):
    x = chunked(A, (16, -1))
    launches()
    (x * 2 + 1).persist(scheduler="threads")
    assert launches() == 3


def test_tokens_follow_the_contents_with_no_download():
    a = cr.asarray(A)
    swapped = a.copy()
    swapped[0, :2] = a[0, 1::-1]
    arrays = [a, swapped, a.view("i4"), a.reshape(40, 48), a.T, a[:0], a > 0.5, a.view("c8")]
    with cr.Profile() as profile:
        tokens = [dask.tokenize.tokenize(x) for x in arrays]
    assert len(set(tokens)) == len(arrays)
    assert sum(e.bytes for e in profile.entries() if e.name == "download") <= 16 * len(arrays)
    assert dask.tokenize.tokenize(cr.asarray(A.T.copy())) == tokens[4]
    a[3, 3] = 2
    assert dask.tokenize.tokenize(a) != tokens[0]


def test_bad_input_is_refused():
    for call, error, message in [
        (lambda: cd.Plugin("gpu"), ValueError, "list of one or more"),
        (lambda: cd.Plugin(memory_limit=0), ValueError, "positive"),
        (lambda: cd.local_cluster(["no such device"]), cr.DeviceError, "no such device"),
        (lambda: cd.zeros((2.5,)), TypeError, "integer"),
        (lambda: cd.zeros(-1), ValueError, "negative"),
        (lambda: cd.arange(0, 5, 0), ValueError, "step is 0"),
        (lambda: cd.from_numpy(da.from_array(np.array(["a"]))), TypeError, "U1"),
        (lambda: cd.from_numpy(da.ma.masked_less(da.from_array(A), 0.5)), TypeError, "mask"),
    ]:
        with pytest.raises(error, match=message):
            call()


def test_the_example():
    example = Path(__file__).parents[2] / "examples" / "cluster.py"
    assert subprocess.check_output([sys.executable, example], text=True) == "pi is about 3.14\n"


@pytest.mark.parametrize(
    "source",
    [
        "da.linalg.svd(tall)[1]",
        "da.linalg.lstsq(tall, tall[:, 0] + tall[:, 1])[0][:2]",
        "da.diagonal(da.linalg.cholesky(square, lower=True))",
        "da.linalg.solve(square, square[0] + 9)",
        "da.insert(da.select([tall > 0.5], [tall], 2), [1, 2], 1, axis=0)",
    ],
)
def test_linear_algebra_and_editing(client, source):
    def compute(put, **options):
        square = A[:8] @ A[:8].T + 40 * np.eye(8, dtype=A.dtype)
        return eval(
            source, {"da": da, "tall": put(A[:, :6], (24, 6)), "square": put(square, 4)}
        ).compute(**options)

    got = compute(chunked)
    assert isinstance(got, cr.Array)
    assert_allclose(got.get(), compute(da.from_array, scheduler="sync"), rtol=1e-4)


@pytest.mark.parametrize("chunks", [(16, -1), (16, 20)])
def test_a_local_scheduler_folds_halos_into_their_task(chunks):
    x = chunked(A, chunks).persist(scheduler="sync")
    padded = da.overlap.overlap(x, depth=1, boundary="none")
    doubled = da.overlap.trim_overlap(padded * 2, depth=1, boundary="none")
    ran = []
    with dask.callbacks.Callback(pretask=lambda key, *_: ran.append(key[0])):
        doubled.persist(scheduler="sync")
    assert ran
    assert not [name for name in ran if name.startswith("getitem")]
    both = dask.compute(doubled, padded, scheduler="threads")
    np.testing.assert_array_equal(both[0], 2 * A)
    on_host = da.overlap.overlap(da.from_array(A, chunks), depth=1, boundary="none")
    np.testing.assert_array_equal(both[1], on_host.compute(scheduler="sync"))


def test_local_schedulers_in_two_threads_go_on_evaluating():
    started, ended = threading.Event(), threading.Event()

    def second():
        started.set()
        ended.wait()

    other = threading.Thread(target=lambda: dask.delayed(second)().compute(scheduler="sync"))
    dask.delayed(lambda: other.start() or started.wait())().compute(scheduler="sync")
    ended.set()
    other.join()
    with pytest.raises(IndexError):
        dask.delayed(lambda: cr.arange(5)[cr.arange(9)])().compute(scheduler="sync")
