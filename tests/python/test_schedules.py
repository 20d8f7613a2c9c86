"""Each way of spreading work, at sizes that straddle its tiles, bands, batches and warps."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import claret as cr


@pytest.fixture(scope="module", params=["schedule=cpu", "schedule=gpu", "schedule=gpu,ptx=0"])
def queue(request):
    if "ptx" in request.param and cr.default_device().platform != "NVIDIA CUDA":
        pytest.skip("this device takes the portable paths anyway")
    return cr.Queue(traits=request.param)


def whole_numbers(shape, dtype=np.float32):
    """Their sums are exact in any order."""
    return np.random.default_rng(0).integers(-7, 8, shape).astype(dtype)


@pytest.mark.parametrize("dtype", [np.uint8, np.float32, np.complex64])
@pytest.mark.parametrize("shape", [(320, 256), (261, 515)])
def test_a_transpose_goes_in_tiles(queue, shape, dtype):
    host = whole_numbers(shape, dtype)
    result = cr.asarray(host, device=queue).T + 1
    assert "tiles of" in cr.explain(result)
    assert_array_equal(result.get(), host.T + 1)


def test_tiles_among_other_axes_write_only_their_view(queue):
    host, target = whole_numbers((70, 3, 131)), np.zeros((133, 3, 72), np.float32)
    on_device = cr.asarray(target, device=queue)
    for out, source in ((target, host), (on_device, cr.asarray(host, device=queue))):
        out[1:-1, :, 1:-1] = source[:, :, ::-1].transpose(2, 1, 0)
    assert_array_equal(on_device.get(), target)


@pytest.mark.parametrize("dtype", [np.bool_, np.int16, np.float16, np.complex64])
def test_strided_and_reversed_loads(queue, dtype):
    host = whole_numbers(1003, dtype)
    a = cr.asarray(host, device=queue)
    assert_array_equal(
        (a[:999:3] + a[:-334:-1] * a[1:334]).get(), host[:999:3] + host[:-334:-1] * host[1:334]
    )


SHAPES = [(9, 1), (70001, 3), (17, 5), (600, 40), (33, 130), (4100, 100), (130, 2100), (37, 4099)]


@pytest.mark.parametrize("axis", [0, 1])
def test_reductions_for_teams_and_bands_of_every_size(queue, axis):
    for shape in SHAPES:
        host = whole_numbers(shape)
        m = cr.asarray(host, device=queue)
        total, where = m.sum(axis), m.argmax(axis)
        cr.eval(total, where)
        assert_array_equal(total.get(), host.sum(axis), err_msg=str(shape))
        assert_array_equal(where.get(), host.argmax(axis), err_msg=str(shape))


@pytest.mark.parametrize("dtype", [np.uint8, np.float16, np.complex128])
def test_teams_combine_items_of_every_width(queue, dtype):
    host = whole_numbers((200, 520), dtype)
    m = cr.asarray(host, device=queue)
    for axis in (0, 1):
        assert_array_equal(m.sum(axis).get(), host.sum(axis))


@pytest.mark.parametrize(
    ("shape", "axis"),
    [
        ((5, 16384), 1),
        ((40, 1001), 1),
        ((3, 900), 0),
        ((200, 2200), 0),
        ((9000, 20), 0),
        ((7, 33, 31), 1),
    ],
)
def test_several_passes(queue, shape, axis):
    def softmax(m):
        e = np.exp(m - m.max(axis, keepdims=True))
        return e / e.sum(axis, keepdims=True)

    host = whole_numbers(shape)
    assert_allclose(
        softmax(cr.asarray(host, device=queue)).get(), softmax(host.astype(float)), 2e-6
    )


def test_float16_keeps_every_bit_pattern_and_rounds_to_even(queue):
    halves = np.arange(2**16, dtype=np.uint16).view(np.float16)
    a = cr.asarray(halves, device=queue)
    with np.errstate(all="ignore"):
        assert_array_equal(a.astype(np.float32).get(), halves.astype(np.float32))
        assert_array_equal((a * 1.5 + a).get(), halves * 1.5 + halves)


@pytest.mark.parametrize("distinct", [3, 50000])
def test_sorts_are_stable_across_warps_and_tiles(queue, distinct):
    host = np.random.default_rng(0).integers(distinct, size=(2, 30011)).astype(np.float32) - 1
    a = cr.asarray(host, device=queue)
    assert_array_equal(cr.argsort(a).get(), np.argsort(host, stable=True))
    assert_array_equal(cr.sort(a).get(), np.sort(host))


def test_a_number_on_either_side_may_change_without_a_build(queue):
    host = whole_numbers(100)
    a = cr.asarray(host, device=queue)
    builds = set()
    for first, second in [(2, 3), (3, 3), (3, 2), (2, 3)]:
        assert_array_equal(((first - a) / second).get(), (first - host) / second)
        builds.add(queue.stats().compiles + queue.stats().cache_loads)
    assert len(builds) == 1
