"""Fourier transforms. A GPU's schedule uses VkFFT, and a CPU's uses Claret's own kernels."""

import numpy as np
import pytest

import claret as cr
from differential.twins import host_data
from judge import agree, compare

on_a_cpu = pytest.mark.skipif(cr.default_device().type != "cpu", reason="it tests a CPU's kernels")


@pytest.mark.parametrize(
    ("source", "rtol"),
    [
        ("np.fft.fft(z[:, :8]), np.fft.ifft(z[:, 1:9], norm='ortho'), np.fft.fft(z, 1)", 1e-6),
        ("np.fft.fft(z[0], 1000), np.fft.fft(z[1], 1009), np.fft.fft(z[:0])", 2e-6),
        ("np.fft.fft(z[0], 70_000)", 2e-6),
        ("np.fft.fft(x[:2], 20_011)", 1e-14),
        ("np.fft.rfft2(x.T), np.fft.irfft2(x[:, :5] * (1 + 2j), norm='ortho')", 1e-14),
        ("np.fft.rfft(x, axis=0), np.fft.irfft(x, 6, 0), np.fft.ihfft(x, axis=0)", 1e-14),
        ("np.fft.hfft(x + 1j, 7, norm='forward'), np.fft.irfft(x + 1j, 7)", 1e-14),
        ("np.fft.fft2(x), np.fft.ifftn(x), np.fft.rfftn(x)", 1e-14),
        ("np.fft.irfftn(x * 1j, (6, 7), (0, 1)), np.fft.fftn(x, (2, 5), (1, 1))", 1e-14),
        ("xp.fft.fftfreq(5, 0.1), xp.fft.rfftfreq(6)", 1e-15),
        ("np.fft.fftshift(x), np.fft.ifftshift(x, 1)", 0),
    ],
)
def test_fourier_transforms(source, rtol, scheduled):
    arrays = {
        "z": host_data((3, 900), "complex64", 3, False),
        "x": host_data((6, 7), "float64", 4, False),
    }
    for expression in source.replace("), np.", ");np.").replace("), xp.", ");xp.").split(";"):
        # Every item of a transform has all the inputs for its terms, and so has the same bound.
        wanted = eval(expression, arrays | {"np": np, "xp": np})
        size = 0 if "freq" in source or wanted.size == 0 else np.sqrt(np.mean(abs(wanted) ** 2))
        agree(expression, arrays, scheduled, rtol=rtol, size=size)


def test_transforms_of_many_batch_sizes_need_few_plans():
    queue = cr.Queue(traits="schedule=gpu")
    rows = np.random.default_rng(0).random((40, 8), np.float32).astype(np.complex64)
    z = cr.asarray(rows, device=queue)
    plans = []
    for _ in range(2):
        with cr.Profile() as profile:
            for count in range(1, 41):
                compare(cr.fft.fft(z[:count]), np.fft.fft(rows[:count]), 1e-6, size=4)
        plans.append(
            sum(e.calls for e in profile.entries() if e.kind == "build" and e.name == "VkFFT")
        )
    assert plans == [7, 0]


def test_a_transform_leaves_its_input_alone_and_reuses_its_plan(scheduled):
    hosts = [host_data((3, 8), "complex64", seed, False) for seed in range(3)]
    inputs = [cr.asarray(host, device=scheduled) for host in hosts]
    compare([cr.fft.fft(z) for z in inputs], [np.fft.fft(host) for host in hosts], 1e-6, size=4)
    compare(inputs, hosts, 0)


def test_many_short_transforms(scheduled):
    rows = np.random.default_rng(0).random((16, 100), np.float32).astype(np.complex64)
    agree(
        "np.fft.fft(rows), np.fft.fft(rows[:, :64])", {"rows": rows}, scheduled, rtol=1e-5, size=3
    )


def check_against_numpy(name, shape, dtype, queue=None, **options):
    """The error of the whole result is a few roundings, and the input is left as it was."""
    host = host_data(shape, dtype, 0, False) + np.dtype(dtype).type(0.1)
    a = cr.asarray(host, device=queue)
    got = getattr(cr.fft, name)(a, **options).get()
    wanted = getattr(np.fft, name)(host.astype(np.result_type(dtype, np.longdouble)), **options)
    assert got.shape == wanted.shape
    assert np.linalg.norm(got - wanted) <= 4 * np.finfo(dtype).eps * np.linalg.norm(wanted)
    compare(a, host, 0)


@on_a_cpu
@pytest.mark.parametrize("real", ["float32", "float64"])
@pytest.mark.parametrize(
    "lengths",
    [range(2, 40), [127, 2 * 127, 169, 243, 258, 1000], [2048, 2187, 4100, 30030], [131, 2 * 1009]],
    ids=["short", "long", "split", "convolved"],
)
def test_every_kind_of_length(lengths, real):
    spectrum = np.result_type(real, 1j)
    for n in lengths:
        for rows in (1, 35):
            check_against_numpy("fft", (rows, n), spectrum)
            check_against_numpy("ifft", (rows, n), spectrum)
            check_against_numpy("rfft", (rows, n), real)
            check_against_numpy("irfft", (rows, n // 2 + 1), spectrum, n=n)


@on_a_cpu
@pytest.mark.parametrize("traits", ["", "wide_indices=1"])
def test_several_axes(traits):
    queue = cr.Queue(traits=traits)
    for shape in [(2, 2), (9, 10), (3, 5, 8), (2, 3, 4, 6), (4096, 4), (2, 5000, 2), (34, 131)]:
        for name in ("fftn", "ifftn", "irfftn"):
            check_against_numpy(name, shape, "complex64", queue)
        check_against_numpy("rfftn", shape, "float32", queue)


@on_a_cpu
def test_a_line_that_is_split_twice():
    check_against_numpy("fft", (3 * 2**21,), "complex64")


@on_a_cpu
def test_new_lengths_build_nothing():
    queue = cr.Queue()
    signals = [
        cr.asarray(np.ones((n % 7 + 1, n), np.complex64), device=queue) for n in range(2, 99)
    ]
    cr.eval(*map(cr.fft.fft, signals))
    assert queue.stats().compiles + queue.stats().cache_loads <= 1


def test_a_nan_stays_in_its_own_line(scheduled):
    rows = host_data((11, 12), "float32", 0, False)
    rows[4, 5] = np.nan
    spectrum = cr.fft.rfft(cr.asarray(rows, device=scheduled))
    for result in (spectrum, cr.fft.irfft(spectrum)):
        assert np.isnan(result.get()).any(axis=1).tolist() == [k == 4 for k in range(11)]


@on_a_cpu
def test_items_near_overflow():
    large = host_data((1009,), "complex64", 0, False) * np.float32(1e34)
    agree("np.fft.fft(large)", {"large": large}, rtol=1e-5, size=1e36)
    agree("np.fft.rfft(spike)", {"spike": np.float32([2e38, 0, 0, 0, 0, 0, 0, 0])}, rtol=1e-6)


@pytest.mark.parametrize("n", [7, 34])
def test_a_real_inverse_ignores_the_imaginary_part_of_the_mean(n):
    z = np.complex64([complex(1, np.nan), 2, 3j])
    agree(f"np.fft.irfft(z, {n})", {"z": z}, rtol=1e-6, size=1)
