"""Medians, quantiles and partitions of long rows, which select rather than sort."""

import numpy as np
import pytest

import claret as cr
from differential.twins import host_data


def selected(work):
    with cr.Profile() as profile:
        result = work().get()
    assert "choose" in {entry.name for entry in profile.entries()}
    return result


@pytest.mark.parametrize("dtype", ["float32", "float16", "int64", "int8", "bool"])
def test_medians(scheduled, dtype):
    host = host_data((3, 40_000), dtype, 1, False)
    a = cr.asarray(host, device=scheduled)
    np.testing.assert_array_equal(selected(lambda: cr.median(a, 1)), np.median(host, 1))


def test_quantiles_with_nans_and_infinities(scheduled):
    host = np.random.default_rng(0).standard_normal((8000, 4))
    host[::3, 1], host[:99, 2], host[:50, 3] = np.nan, np.inf, -np.inf
    a, fractions = cr.asarray(host, device=scheduled), [0.1, 0.5, 0.75]
    for name in ("quantile", "nanquantile"):
        got = selected(lambda name=name: getattr(cr, name)(a, fractions, 0))
        np.testing.assert_allclose(got, getattr(np, name)(host, fractions, 0), rtol=1e-14)


def test_partitions(scheduled):
    host = np.random.default_rng(0).standard_normal((5000, 2)).astype("f4").round(1)
    host[::9, 0] = np.nan
    a, kth = cr.asarray(host, device=scheduled), [2000, -1, 0, 2000, 4700]
    order = selected(lambda: cr.argpartition(a, kth, 0))
    got = selected(lambda: cr.partition(a, kth, 0))
    np.testing.assert_array_equal(got, np.take_along_axis(host, order, 0))
    assert (np.sort(order, 0) == np.arange(5000)[:, None]).all()
    pieces = np.split(got, [1, 2000, 2001, 4700, 4701, 4999])
    np.testing.assert_array_equal(np.concatenate([np.sort(p, 0) for p in pieces]), np.sort(host, 0))
