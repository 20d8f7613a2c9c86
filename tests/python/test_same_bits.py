"""A function gives the same bits for the same input, whichever kernel computes it."""

import numpy as np
import pytest

import claret as cr
from differential.accuracy import ULPS
from judge import needs_doubles

BINARY = ["atan2", "hypot", "pow", "logaddexp", "logaddexp2", "divide"]
UNARY = [name for name in ULPS if name not in BINARY] + ["sqrt", "exp10", "erf", "erfc", "sinpi"]
COMPLEX = ["exp", "log", "sqrt", "tanh", "sin", "sign"]


def assert_same_bits(queue, hosts, functions):
    """Each function of `hosts`, in vectors of several widths and neighbours, and as scalars."""
    x = cr.asarray(hosts, device=queue)

    def in_one_kernel(items, finish=lambda y: y):
        results = [finish(function(items)) for function in functions]
        cr.eval(results)
        return np.stack([y.get() for y in results])

    wanted = in_one_kernel(x)
    wide = cr.asarray(np.zeros(len(hosts), "int8"), device=queue)  # narrow items widen the vectors
    along_rows = cr.asarray(np.zeros(16, "bool"), device=queue)
    others = [
        in_one_kernel(x[::-1].copy()[1:])[:, ::-1],
        in_one_kernel(x, lambda y: cr.where(wide, 0, y)),
        in_one_kernel(x[:, None], lambda y: cr.where(along_rows, 0, y))[..., 0],
    ]
    for got in others:
        np.testing.assert_array_equal(got, wanted[:, : got.shape[1]])


def samples(dtype):
    random = np.random.default_rng(0)
    sizes = np.concatenate([random.uniform(0.1, 3, 700), 10 ** random.uniform(-3, 12, 300)])
    return random.permutation(sizes).astype(dtype)


@pytest.mark.parametrize("dtype", ["float32", pytest.param("float64", marks=needs_doubles)])
def test_real_functions(dtype, scheduled):
    functions = [getattr(cr, name) for name in UNARY]
    functions += [lambda x, name=name: getattr(cr, name)(x, 0.7) for name in BINARY]
    assert_same_bits(scheduled, samples(dtype), functions)


def test_complex_functions():
    hosts = (samples("f4") % 5 * np.exp(1j * np.arange(1000))).astype("complex64")
    assert_same_bits(cr.default_queue(), hosts, [getattr(cr, name) for name in COMPLEX])


def test_the_function_of_a_maximum_is_among_those_of_the_items():
    x = cr.asarray(
        np.random.default_rng(0).uniform(0.1, 3, (200, 100)), cr.default_queue().default_float
    )
    rows = x.astype("f4")
    assert (cr.log(rows) == cr.log(rows.max(1, keepdims=True))).any(1).all()
    assert not cr.isnan(cr.sqrt(cr.exp(x.max(1, keepdims=True)) - cr.exp(x))).any()


@pytest.mark.parametrize("schedule", ["cpu", "gpu"])
@pytest.mark.parametrize("dtype", ["float16", "float32", pytest.param("f8", marks=needs_doubles)])
@pytest.mark.parametrize("axis", [0, 1])
def test_the_extreme_of_zeros_does_not_depend_on_their_order(schedule, dtype, axis):
    # Each line has one positive zero among negative ones, in a place of its own.
    host = np.where(np.eye(70, dtype=bool), 0.0, -0.0).astype(dtype)
    x = cr.asarray(host, device=cr.Queue(traits=f"schedule={schedule}"))
    results = [x.max(axis), cr.nanmax(x, axis), (-x).min(axis), cr.nanmin(-x, axis)]
    cr.eval(results)
    signs = np.signbit([result.get() for result in results])
    assert not signs[:2].any()
    assert signs[2:].all()
