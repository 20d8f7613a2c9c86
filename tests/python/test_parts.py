"""map_parts gives what its function gives for the whole, however the rows are cut."""

import numpy as np
import pytest

import claret as cr

GRID = np.arange(35, dtype="f4").reshape(7, 5)


@pytest.mark.parametrize("rows", [None, 1, 3, 7, 100])
@pytest.mark.parametrize(
    "host", [GRID, GRID.T, GRID[::-1, ::2], GRID.astype(">i4"), GRID[:0], GRID[:, :0], GRID > 9]
)
def test_any_layout_in_parts_of_any_size(host, rows):
    weights = np.arange(len(host), dtype="i2")[:, None]
    np.testing.assert_array_equal(cr.map_parts(cr.add, host, weights, rows=rows), host + weights)
    got = cr.map_parts(lambda a: a[:, ::-1], host, rows=rows)
    np.testing.assert_array_equal(got, host[:, ::-1].astype(got.dtype), strict=True)
    assert got.dtype == host.dtype.newbyteorder("=")


def test_results_of_any_length_are_joined():
    assert cr.map_parts(cr.sum, GRID, rows=3).tolist() == [105, 330, 160]
    assert cr.map_parts(lambda a: a[a > 16], GRID, rows=2).tolist() == list(range(17, 35))
    assert cr.map_parts(lambda a: cr.tile(a, 3), [1, 2], rows=1).tolist() == [1, 1, 1, 2, 2, 2]


def test_a_result_that_the_function_changes_later_keeps_its_items():
    total = cr.zeros((1, 5), "f4")

    def add(part):
        total[0, ::2] += part.sum(axis=0)[::2]
        return total

    got = cr.map_parts(add, GRID, rows=1)
    np.testing.assert_array_equal(got, GRID.cumsum(axis=0) * [1, 0, 1, 0, 1])


@pytest.mark.parametrize("traits", ["staged_transfers=0", "staged_transfers=1"])
def test_a_file_larger_than_the_memory_limit_is_changed_in_place(tmp_path, traits):
    queue = cr.Queue(traits=traits)
    queue.memory_limit = 48 << 20
    items = np.arange(1 << 24, dtype="i4")
    np.save(tmp_path / "a.npy", items)
    mapped = cr.load(tmp_path / "a.npy", mmap_mode="r+")
    assert cr.map_parts(lambda a: a * 3 + 1, mapped, out=mapped, device=queue) is mapped
    np.testing.assert_array_equal(np.load(tmp_path / "a.npy"), items * 3 + 1)
    assert queue.stats().bytes_in_use == 0


def test_gradients_and_compiled_functions_work_in_a_part():
    slope = cr.compile(cr.grad(lambda a: (a * a).sum()))
    np.testing.assert_array_equal(cr.map_parts(slope, GRID, rows=2), 2 * GRID)
    with pytest.raises(TypeError, match="gradient"):
        cr.grad(lambda w: cr.asarray(cr.map_parts(lambda a: a * w, GRID)).sum())(cr.ones(5))


def test_a_bad_index_is_raised():
    table = cr.arange(30)
    with pytest.raises(IndexError):
        cr.map_parts(lambda a: table[a.astype("i4")], GRID, rows=2)


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: cr.map_parts(abs), ValueError, "at least one array"),
        (lambda: cr.map_parts(abs, 1.0), ValueError, "0-d array"),
        (lambda: cr.map_parts(cr.add, GRID, GRID.T), ValueError, "number of rows"),
        (lambda: cr.map_parts(abs, GRID, rows=0), ValueError, "at least 1"),
        (lambda: cr.map_parts(abs, cr.ones(3)), TypeError, "takes host arrays"),
        (lambda: cr.map_parts(abs, np.ma.array(GRID)), TypeError, "rules of its own"),
        (lambda: cr.map_parts(cr.Array.get, GRID), TypeError, "must return an Array"),
        (lambda: cr.map_parts(cr.transpose, GRID, rows=4), ValueError, "cannot be joined"),
        (lambda: cr.map_parts(abs, GRID, out=np.empty((7, 5))), ValueError, "cannot be joined"),
        (lambda: cr.map_parts(abs, GRID, out=GRID.T), ValueError, "row-major order"),
        (lambda: cr.map_parts(abs, GRID, out=GRID[1:].copy()), ValueError, "more rows"),
        (lambda: cr.map_parts(abs, GRID[1:], out=GRID.copy()), ValueError, "have 6 rows"),
        (lambda: cr.map_parts(abs, GRID[:-1], out=GRID[1:], rows=2), ValueError, "overwrite"),
    ],
)
def test_bad_arguments(call, error, words):
    with pytest.raises(error, match=words):
        call()


@pytest.fixture(params=["cpu", "gpu"])
def small(request):
    queue = cr.Queue(traits=f"schedule={request.param}")
    queue.memory_limit = 1 << 20
    return queue


@pytest.mark.parametrize(
    "formula",
    [
        lambda p: abs(p[:, None] - p).sum(-1),
        lambda p: (abs(p[:, None] - p).max(-1) * 2 + p[:, 0])[::-1, 1:],
        lambda p: (lambda d: d[1:] - d[:-1] + d[0])((p[:, None] * p).argmax(-1)),
        lambda p: (p[:, None, :, None] * p[:, None]).sum(-1).max(-1).reshape(2, -1),
        lambda p: sum((p[:, None] * k > p).any(-1) * k for k in range(9)),
        lambda p: (p[:, None] * p).sum(-1)[7, 100:110],
    ],
)
def test_reductions_that_have_no_room_are_read_in_parts(small, formula, tmp_path):
    points = np.random.default_rng(0).integers(100, size=(500, 3))
    pending = formula(cr.asarray(points, device=small))
    np.testing.assert_array_equal(pending.get(), formula(points), strict=True)
    cr.save(tmp_path / "a.npy", pending)
    np.testing.assert_array_equal(np.load(tmp_path / "a.npy"), formula(points))


def test_an_array_that_fills_the_memory_may_be_changed_by_its_own_reductions(small):
    host = np.arange(90_000).reshape(300, -1)
    a = cr.asarray(host, device=small)
    for x in a, host:
        x -= x.min(1, keepdims=True)
        x += x.max(1, keepdims=True) + x.sum()
    np.testing.assert_array_equal(a.get(), host)
