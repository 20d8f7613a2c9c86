"""Scatters whose entries meet in a table, by integer atomics, rather than in a sort."""

import math

import numpy as np
import pytest

import claret as cr
from judge import DOUBLES

RANDOM = np.random.default_rng(0)


@pytest.fixture(scope="module")
def queue():
    return cr.Queue(traits="schedule=gpu")


def scattered(queue, statement, **hosts):
    """The array `a` after the statement, which must not have sorted."""
    arrays = {name: cr.array(host, device=queue) for name, host in hosts.items()}
    with cr.Profile() as profile:
        exec(statement, arrays | {"np": cr})
        result = arrays["a"].get()
    assert "apply" in {entry.name for entry in profile.entries()}
    return result


@pytest.mark.parametrize(
    ("statement", "dtype"),
    [
        ("a[i, j] = w", "f8"),
        ("a[::-1, 1::2][i] = w[:, None] + a[0, :2]", "c8"),
        ("np.add.at(a, (i, j), w)", "i1"),
        ("np.subtract.at(a.T, (slice(None), i), w)", "i8"),
        ("np.add.at(a[:1], (i * 0, j), w)", "u8"),
    ],
)
def test_the_last_write_wins_and_integer_sums_wrap(queue, statement, dtype):
    def items(*shape):
        return RANDOM.integers(-(2**63), 2**63, shape).astype(dtype)

    a, w = items(300, 5), items(1000)
    i, j = RANDOM.integers(-300, 300, 1000), RANDOM.integers(0, 5, 1000)
    got = scattered(queue, statement, a=a, w=w, i=i, j=j)
    exec(statement, {"np": np, "a": a, "w": w, "i": i, "j": j})
    np.testing.assert_array_equal(got, a)


@pytest.mark.parametrize(("dtype", "bins"), [("f4", 500), ("f8", 500), ("f4", 7), ("f2", 500)])
def test_each_float_sum_is_accurate_at_its_own_scale(queue, dtype, bins):
    info = np.finfo(dtype)
    places = RANDOM.integers(0, bins, 20_000)
    scales = RANDOM.integers(info.minexp + 12, info.maxexp - 12, bins, endpoint=True)
    terms = np.ldexp(RANDOM.standard_normal(places.size), scales[places]).astype(dtype)
    arrays = {"a": np.zeros(bins, dtype), "i": places, "w": terms}
    got = scattered(queue, "np.add.at(a, i, w)", **arrays)
    exact = np.array([math.fsum(terms[places == k]) for k in range(bins)])
    # Few bins have many copies, whose sums are rounded before they are joined.
    size = abs(exact) if bins > 7 else np.bincount(places, abs(terms)) / 8
    assert (abs(got - exact) <= info.eps * size + info.smallest_subnormal).all()
    np.testing.assert_array_equal(scattered(queue, "np.add.at(a, i, w)", **arrays), got)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("spread", [0, 20, 60, 75, 100])
@pytest.mark.parametrize("zero", [0.0, -0.0])
def test_terms_that_cancel_leave_the_smallest_whole(queue, dtype, spread, zero):
    """One scale holds all the terms of the narrower spreads, but not those of the wider."""
    large = np.ldexp(RANDOM.uniform(1, 2, 300), spread).astype(dtype)
    small = RANDOM.uniform(1, 2, 300).astype(dtype)
    places = np.concatenate([np.arange(100), np.arange(100), np.arange(300) + 50])
    terms = np.concatenate([large[:100], -large[:100], small * (np.arange(300) >= 50)])
    got = scattered(queue, "np.add.at(a, i, w)", a=np.full(400, zero, dtype), i=places, w=terms)
    wanted = np.concatenate([np.zeros(100), small[50:], np.full(50, zero)]).astype(dtype)
    assert got.tobytes() == wanted.tobytes()


@pytest.mark.skipif(not DOUBLES, reason="the sums are kept as doubles")
@pytest.mark.parametrize("dtype", ["f4", "f2"])
def test_a_cpu_rounds_each_narrow_sum_once(dtype):
    places, terms = RANDOM.integers(1, 9, 20_000), (RANDOM.random(20_000) / 8).astype(dtype)
    a = cr.full(20, -0.0, dtype, device=cr.Queue(traits="schedule=cpu"))
    cr.add.at(a[::2], cr.asarray(places, device=a.device), cr.asarray(terms, device=a.device))
    wanted = np.full(20, -0.0, dtype)
    wanted[2:18:2] = [math.fsum(terms[places == k]) for k in range(1, 9)]
    assert a.get().tobytes() == wanted.tobytes()


def test_small_terms_count_beside_a_large_one(queue):
    terms = np.array([1] + [2.0**-39] * 2**17, "f4")
    arrays = {"a": np.zeros(5000, "f4"), "i": np.zeros(terms.size, int), "w": terms}
    assert scattered(queue, "np.add.at(a, i, w)", **arrays)[0] == 1 + 2.0**-22


def test_zeros_infinities_and_nans_come_out_as_in_numpy(queue):
    large = np.finfo("f4").max
    specials = np.array([0, -0.0, 1, np.inf, -np.inf, np.nan, large], "f4")
    a, first, second = (grid.ravel() for grid in np.meshgrid(specials[:-1], specials, specials))
    places, terms = np.tile(np.arange(a.size), 2), np.concatenate([first, second])
    a = np.append(a, specials)
    got = scattered(queue, "np.add.at(a, i, w)", a=a, i=places, w=terms)
    with np.errstate(all="ignore"):
        wanted = a.astype(float)
        np.add.at(wanted, places, terms)
        wanted = wanted.astype("f4")
    # The two large terms meet before the infinity that is there, and their sum is one too.
    kept = np.append(
        ~((first == large) & (second == large) & np.isinf(a[: first.size])), [True] * 7
    )
    np.testing.assert_array_equal(got[kept], wanted[kept])
    np.testing.assert_array_equal(np.signbit(got[got == 0]), np.signbit(wanted[got == 0]))
