"""Judges the derivatives of a function by central differences, and vmap by a loop."""

import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose

import claret as cr

STEP = 1e-6


@pytest.fixture(scope="module", autouse=True)
def interpreted():
    """Each derivative needs several kernels, and runs them once."""
    former = cr.default_queue()
    cr.set_default_queue(cr.Queue(builds="never"))
    yield
    cr.set_default_queue(former)


def like(random, a):
    real, imaginary = random.standard_normal((2, *np.shape(a)))
    return np.asarray(real + 1j * imaginary if np.iscomplexobj(a) else real)


def uploaded(hosts):
    return tuple(cr.array(host) for host in hosts)


def floats_of(function):
    """The function with a flat list of its inexact results, which leaves its arguments alone."""

    def flat(*arguments):
        result = function(*(a.copy() for a in arguments))
        parts = result if isinstance(result, tuple | list) else [result]
        return [a for a in parts if getattr(a, "dtype", np.dtype(int)).kind in "fc"]

    return flat


def pairing(changes, others):
    return sum(
        float((np.asarray(a) * np.asarray(b)).real.sum())
        for a, b in zip(changes, others, strict=True)
    )


def assert_derivatives(function, hosts, reference=None, tolerance=1e-6, seed=0):
    """`reference` takes NumPy's arrays. Without one, the differences are those of the function."""
    random, flat = np.random.default_rng(seed), floats_of(function)
    plain = floats_of(reference) if reference else lambda *own: flat(*uploaded(own))
    tangents = [like(random, host) for host in hosts]
    ahead, behind = (
        plain(*(np.asarray(host + step * t) for host, t in zip(hosts, tangents, strict=True)))
        for step in (STEP, -STEP)
    )
    results, pushed = cr.jvp(flat, uploaded(hosts), tangents)
    assert results
    for got, a, b in zip(pushed, ahead, behind, strict=True):
        a, b = np.asarray(a), np.asarray(b)
        wanted = (a - b) / (2 * STEP)
        size = 1 + np.abs(wanted).max(initial=0) + 1e-2 * np.abs(a).max(initial=0)
        assert_allclose(
            np.asarray(got), wanted, 0, tolerance * size, equal_nan=False, err_msg="jvp"
        )

    again, pullback = cr.vjp(flat, *uploaded(hosts))
    for got, wanted in zip(again, results, strict=True):
        assert_allclose(np.asarray(got), np.asarray(wanted), 1e-11, 1e-12)
    cotangents = [like(random, result) for result in results]
    size = pairing(map(abs, cotangents), map(abs, pushed))
    assert pairing(pullback(cotangents), tangents) == pytest.approx(
        pairing(cotangents, pushed), abs=1e-9 * (1 + size)
    ), "vjp"


def assert_second_derivatives(function, hosts):
    flat = floats_of(function)
    random = np.random.default_rng(1)
    cotangents = [like(random, result) for result in flat(*uploaded(hosts))]
    assert_derivatives(lambda *own: cr.vjp(flat, *own)[1](cotangents), hosts, tolerance=1e-5)


def assert_batches(function, hosts, in_axes=None, may_loop=False):
    random, flat = np.random.default_rng(2), floats_of(function)
    in_axes = in_axes or (0,) * len(hosts)
    examples = [
        [
            host if axis is None else host + 0.01 * like(random, host)
            for host, axis in zip(hosts, in_axes, strict=True)
        ]
        for _ in range(3)
    ]
    stacks = [
        own[0] if axis is None else np.stack(own, axis)
        for *own, axis in zip(*examples, in_axes, strict=True)
    ]
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore" if may_loop else "error", "vmap: runs a loop")
        results = cr.vmap(flat, in_axes)(*uploaded(stacks))
    for got, *wanted in zip(results, *(flat(*uploaded(own)) for own in examples), strict=True):
        assert_allclose(got.get(), np.stack([a.get() for a in wanted]), 1e-9, 1e-10, err_msg="vmap")
