"""Scans, sorts, searches and counts, at sizes that reach each of their kernels."""

import numpy as np
import pytest

import claret as cr
from differential.twins import host_data
from judge import agree, compare

SHAPES = [
    ((1,), 0),
    ((300_001,), 0),
    ((9, 4000), 1),
    ((5000, 3), 1),
    ((5000, 3), 0),
    ((2, 700, 130), 1),
]


@pytest.mark.parametrize("dtype", ["float32", "bool", "int16", "complex128"])
def test_running_sums(dtype, scheduled):
    for shape, axis in [*SHAPES, ((0, 3), 0)]:
        agree(f"np.cumsum(a, {axis})", {"a": host_data(shape, dtype, 1, False)}, scheduled)


@pytest.mark.parametrize(
    "source",
    [
        "np.cumsum(a[3:]), np.cumsum(a[::-2], dtype=np.uint8), np.cumprod(a | 1)",
        "np.cumulative_prod(a[:9].astype('f2').reshape(3, 3), axis=1, include_initial=True)",
        "np.maximum.accumulate(a), np.signbit(np.cumsum(-0.0 * abs(a)))",
    ],
)
def test_other_scans(source, scheduled):
    agree(source, {"a": host_data((50_000,), "int32", 2, False)}, scheduled)


def test_a_long_running_sum_stays_accurate(scheduled):
    got = cr.cumsum(cr.full(1 << 22, 0.1, cr.float32, device=scheduled)).get()
    np.testing.assert_allclose(got, np.arange(1, (1 << 22) + 1) * float(np.float32(0.1)), 2e-5)


@pytest.mark.parametrize(
    "dtype", ["float32", "float64", "float16", "int8", "uint64", "bool", "complex64"]
)
def test_sorts_are_stable(dtype, scheduled):
    for shape, axis in [*SHAPES, ((3, 0), 1)]:
        a = host_data(shape, dtype, 3, True)
        agree(
            f"np.sort(a, {axis}, stable=True), np.argsort(a, {axis}, stable=True)",
            {"a": a},
            scheduled,
        )


@pytest.mark.parametrize("dtype", ["int64", "float32"])
def test_sorts_of_items_whose_high_bytes_agree_but_for_a_few(dtype, scheduled):
    a = np.random.default_rng(0).integers(70_000, 70_300, 40_001).astype(dtype)
    a[[700, 39_999]] = -5, 2**30
    agree("np.sort(a), np.argsort(a, stable=True), np.median(a)", {"a": a}, scheduled)


def test_descending_sorts_keep_the_order_of_equal_items(scheduled):
    for count in (50, 5000):
        a = host_data((count,), "float32", 4, False)
        got = cr.argsort(cr.asarray(a, device=scheduled), descending=True)
        compare(got, np.argsort(-a, stable=True), 0)


@pytest.mark.parametrize(
    "source",
    [
        "np.nonzero(f.reshape(200, 300).T > 1), np.flatnonzero(f > inf)",
        "s = np.sort(f); np.searchsorted(s, f), s.searchsorted(f, 'right'), s.searchsorted(2)",
        "np.searchsorted(i, i[:99] + 0.5, sorter=np.argsort(i))  # in float64",
        "np.searchsorted(i[:0], i[:3])",
        "np.unique(f, True, True, True), np.unique(i[:0], True, True, True)",
        "tuple(xp.unique_all(i.reshape(200, 300))), xp.unique_counts(f).counts.sum()",
        "np.bincount(i % 7), np.bincount(i % 9000, minlength=9999)",
        "np.bincount(i[:0], minlength=2)",
        "np.bincount(i % 5, (i % 16) / 4)",
        "np.histogram(i % 1000, 37), np.histogram(f, 8, (-3, 1))",
        "np.histogram(f[:0])  # in float64",
        "np.histogram(f, [-50, 0, 0.25, 3], weights=i % 3), np.histogram(i % 8, 4, (0, 8), True)",
    ],
)
def test_searches_and_counts(source, scheduled):
    arrays = {
        "f": host_data((60_000,), "float32", 5, True),
        "i": host_data((60_000,), "int32", 6, True),
    }
    agree(source, arrays, scheduled)


@pytest.mark.parametrize(
    "traits",
    [
        "wide_indices=1,schedule=cpu",
        "wide_indices=1,schedule=gpu,max_work_group_size=64,local_memory_bytes=8192",
    ],
)
def test_other_devices(traits):
    source = (
        "np.add.at(t, i % 9, i);"
        " np.argsort(i, stable=True), np.cumsum(i), np.bincount(i % 5000), i[i > 0], t"
    )
    agree(
        source,
        {"i": host_data((20_000,), "int32", 7, True), "t": np.zeros(9, np.int32)},
        cr.Queue(traits=traits),
    )


def test_random_draws(scheduled):
    generator, count = cr.random.default_rng(1, device=scheduled), 200_000
    for dtype in (cr.float32, cr.float64):
        x = generator.normal(3, 2, count, dtype).get().astype(float)
        assert abs(x.mean() - 3) < 0.02
        assert abs(x.std() - 2) < 0.02
        assert abs((abs(x - 3) > 4).mean() - 0.0455) < 0.002
    assert abs(float(generator.exponential(2, count).mean()) - 2) < 0.02
    dice = np.bincount(generator.integers(-3, 2, count, cr.int8, endpoint=True).get() + 3)
    np.testing.assert_allclose(dice, [count / 6] * 6, 0.03)
    thirds = generator.integers(0, 3 << 62, count, cr.uint64).get()
    np.testing.assert_allclose(np.bincount(thirds % 3), [count / 3] * 3, 0.02)
    order = generator.permutation(count).get()
    assert (np.sort(order) == np.arange(count)).all()
    assert abs(np.corrcoef(order, np.arange(count))[0, 1]) < 0.01
    picks = np.bincount(generator.choice(4, count, p=[0.1, 0, 0.9, 0]).get())
    np.testing.assert_allclose(picks, [count * 0.1, 0, count * 0.9], 0.03)
    assert sorted(generator.choice([5, 6, 7], 2, False, [1, 0, 1]).tolist()) == [5, 7]


def test_draws_fuse(launches):
    generator = cr.random.default_rng(2)
    cr.eval(generator.normal(size=99) * generator.integers(5, size=99) + generator.random(99))
    assert launches() == 1
