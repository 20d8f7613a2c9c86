"""The interpreter gives the bits that built kernels give, for every op, schedule and primitive."""

import numpy as np
import pytest

import claret as cr
from differential.program import DTYPES
from differential.twins import REFUSALS, assert_same_bits, host_data
from judge import DOUBLES

UFUNCS = {f.__name__: f for f in vars(cr).values() if isinstance(f, cr.ufunc) and f.nout == 1}
USABLE = [name for name in DTYPES if DOUBLES or name not in ("float64", "complex128")]
INEXACT = [name for name in ("float32", "float64", "complex64") if name in USABLE]


def pair_of_queues(traits=""):
    return [cr.Queue(traits=traits, builds=builds) for builds in ("never", "wait")]


@pytest.fixture(scope="module")
def queues():
    return pair_of_queues()


@pytest.fixture(scope="module", params=["schedule=cpu", "schedule=gpu", "schedule=gpu,ptx=0"])
def scheduled_queues(request):
    if "ptx" in request.param and cr.default_device().platform != "NVIDIA CUDA":
        pytest.skip("this device takes the portable paths anyway")
    return pair_of_queues(request.param)


def compare(queues, compute, *hosts):
    """`compute` gives a dict of arrays, which are evaluated together."""
    results = []
    for queue in queues:
        before = queue.stats().interpreted
        arrays = compute(*[cr.array(host, device=queue) for host in hosts])
        cr.eval(list(arrays.values()))
        results.append({name: array.get() for name, array in arrays.items()})
        assert (queue.stats().interpreted > before) == (queue is queues[0])
    for name, got in results[0].items():
        assert_same_bits(got, results[1][name], name)


def uneven(shape, dtype):
    """Items whose sum depends on the order in which they are added."""
    random = np.random.default_rng(0)
    items = random.normal(size=shape) * 10 ** random.uniform(-2, 2, shape)
    return (items * np.exp(1j * items) if np.dtype(dtype).kind == "c" else items).astype(dtype)


@pytest.mark.parametrize("dtype", USABLE)
def test_every_elementwise_op(queues, dtype):
    def apply_all(a, b):
        results = {}
        for name, function in UFUNCS.items():
            # An order or an integer's exponent is checked, and must be small and whole.
            small = cr.astype(a == b, dtype) if name in ("jn", "yn", "pow", "power") else b
            operands = (small, a) if name in ("jn", "yn") else (a, small)
            try:
                result = function(*operands[: function.nin])
            except REFUSALS:
                continue
            # An integer's sine is that of a float, which has its own case.
            if result.dtype.kind in "biu" or a.dtype.kind in "fc":
                results[name] = result
        return results

    compare(queues, apply_all, host_data((203,), dtype, 0, True), host_data((203,), dtype, 1, True))


@pytest.mark.filterwarnings("ignore:a cast of complex")
@pytest.mark.parametrize("dtype", USABLE)
def test_every_cast(queues, dtype):
    compare(
        queues,
        lambda a: {to: a[::-1].astype(to) for to in USABLE},
        host_data((203,), dtype, 0, True),
    )


def test_special_functions_and_samplers(queues):
    def compute(x):
        draw = cr.random.default_rng(5, device=x.device)
        special = cr.scipy.special
        return {
            "erfinv": special.erfinv(x / 9),
            "digamma": special.digamma(x),
            "i0": cr.i0(x),
            "gamma": draw.gamma(x),
            "vonmises": draw.vonmises(0, x),
            "poisson": draw.poisson(40 * x),
            "zipf": draw.zipf(1 + x),
            "binomial": draw.binomial(50, x / 9),
            "hypergeometric": draw.hypergeometric(70, 90, 60, x.shape),
            "chisquare": draw.noncentral_chisquare(0.5, x),
        }

    compare(queues, compute, np.linspace(0.1, 8, 203, dtype=queues[0].default_float))


SHAPES = [(9, 3), (70001, 3), (600, 40), (33, 130), (4100, 100), (37, 4099), (2, 8192)]


@pytest.mark.parametrize("dtype", INEXACT)
@pytest.mark.parametrize("axis", [0, 1, None])
def test_sums_keep_their_order(scheduled_queues, dtype, axis):
    for shape in SHAPES:
        host = uneven(shape, dtype)
        compare(scheduled_queues, lambda a: {f"{shape}": a.sum(axis)}, host)  # noqa: B023
        compare(scheduled_queues, lambda a: {f"{shape}": a[1:, 1:].sum(axis)}, host)  # noqa: B023


@pytest.mark.parametrize("dtype", ["float16", "float32", "complex64", "int8", "uint64"])
def test_other_reductions(scheduled_queues, dtype):
    def compute(a):
        return {"prod": a.prod(1), "max": a.max(1), "argmin": a.argmin(1), "any": a.any(1)}

    compare(scheduled_queues, compute, host_data((21, 700), dtype, 0, False))
    compare(scheduled_queues, compute, host_data((700, 21), dtype, 0, True).T)


@pytest.mark.parametrize(
    ("shape", "axis"), [((5, 16384), 1), ((40, 1001), 1), ((200, 2200), 0), ((7, 33, 31), (0, 2))]
)
def test_several_passes(scheduled_queues, shape, axis):
    def normalised(a):
        centred = a - a.mean(axis, keepdims=True)
        return {"result": centred / (centred * centred).sum(axis, keepdims=True)}

    compare(scheduled_queues, normalised, uneven(shape, "float32"))


def test_a_sum_over_written_parts_of_a_short_last_axis(scheduled_queues):
    def compute(a):
        a[:, 1:, 2] = 0.3 * cr.roll(a[:, 1:, 1], 2, axis=0)
        return {"sum": (a * 1.1).sum()}

    for dtype in INEXACT:
        compare(scheduled_queues, compute, uneven((50, 70, 5), dtype))


@pytest.mark.parametrize("dtype", [*INEXACT, "float16"])
def test_a_plain_product_has_the_bits_of_any_tiling(dtype):
    queues = pair_of_queues("schedule=gpu")
    for rows, inner, columns in [(70, 131, 45), (256, 250, 192)]:
        left, right = uneven((rows, inner), dtype) / 8, uneven((columns, inner), dtype) / 8
        compare(queues, lambda a, b: {"product": (a + 1) @ b.T * 3}, left, right)


def test_plain_primitives_have_the_bits_of_fused_ones(scheduled_queues):
    def compute(a):
        places = (abs(a) * 7).astype("int32") % 50
        return {
            "cumsum": cr.cumsum(a * 3) + 1,
            "sort": cr.sort(-a) * 2,
            "bincount": cr.bincount(places, a * a, minlength=50),
            "convolve": cr.convolve(a * 2, a[:40] + 1, "valid") - 1,
        }

    compare(scheduled_queues, compute, uneven((50_000,), "float32"))
