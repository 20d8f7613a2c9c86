"""minimize and least_squares, beside SciPy's."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize as theirs

import claret as cr
from claret.scipy import optimize
from derivative_judge import interpreted  # noqa: F401
from judge import needs_doubles

START = np.array([-1.2, 1, 0.5, -0.3, 2])
TIMES = np.linspace(0, 4, 40)
SAMPLES = 2.5 * np.exp(-1.3 * TIMES) + 0.5 + 0.02 * np.random.default_rng(0).standard_normal(40)


def valley(x):
    return (100 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2).sum()


def decay(p, times=TIMES, xp=cr):
    return p[0] * xp.exp(-p[1] * xp.asarray(times, p.dtype)) + p[2] - xp.asarray(SAMPLES, p.dtype)


@needs_doubles
@pytest.mark.parametrize(
    "bounds", [None, [(None, 0.7)] * 5, [(-2, 2), (1.1, 3), (0, 0.9), (0.5, 0.5), (None, None)]]
)
def test_minimize_finds_scipys_minimum_in_as_many_calls(bounds):
    options = {"method": "L-BFGS-B", "bounds": bounds, "tol": 1e-13}
    wanted = theirs.minimize(valley, START, jac=theirs.rosen_der, **options)
    got = optimize.minimize(valley, START, **options)
    assert (got.success, got.status, type(got.x)) == (True, 0, cr.ndarray)
    assert_allclose(got.x, wanted.x, atol=1e-5)
    assert got.fun == pytest.approx(wanted.fun, abs=1e-9)
    assert_allclose(got.jac, theirs.rosen_der(got.x.get()), atol=1e-9)
    assert got.nfev < 2 * wanted.nfev


def test_minimize_keeps_the_shape_and_dtype_and_leaves_the_start_alone():
    target, start = cr.arange(6, dtype="f4").reshape(2, 3), cr.zeros((2, 3), "f4")

    def distance(x, power):
        x -= target
        return (abs(x) ** power).sum()

    got = optimize.minimize(distance, start, 2, bounds=theirs.Bounds(1, np.float32(4)))
    assert (got.x.dtype, got.success, start.any()) == (np.float32, True, False)
    assert_allclose(got.x, [[1, 1, 2], [3, 4, 4]], atol=1e-4)


@needs_doubles
def test_minimize_takes_a_gradient_in_each_of_scipys_ways():
    automatic = optimize.minimize(valley, START)
    for function, jac in [
        (valley, cr.grad(valley)),
        (cr.compile(cr.value_and_grad(valley)), True),
        (lambda x: theirs.rosen(x.get()), lambda x: theirs.rosen_der(x.get())),
    ]:
        assert_allclose(optimize.minimize(function, START, jac=jac).x, automatic.x, atol=1e-4)


@needs_doubles
def test_minimize_steps_back_from_where_the_function_is_undefined():
    got = optimize.minimize(lambda x: (20 * x - cr.log(x)).sum(), [0.5, 0.2])
    assert_allclose(got.x, 0.05, 1e-4)
    steep = optimize.minimize(lambda x: cr.sqrt(x).sum(), [0.9, 2], bounds=[(0, 5)])
    assert (steep.success, steep.x.tolist()) == (True, [0, 0])


@needs_doubles
def test_minimize_says_why_it_has_stopped():
    seen = []

    def watch(intermediate_result):
        seen.append(intermediate_result.fun)
        if len(seen) == 4:
            raise StopIteration

    stopped = optimize.minimize(valley, START, callback=watch)
    assert (stopped.status, stopped.nit, stopped.fun) == (99, 4, seen[-1])
    assert seen == sorted(seen, reverse=True)
    limited = optimize.minimize(valley, START, options={"maxiter": 3})
    assert (limited.status, limited.nit, limited.success) == (1, 3, False)
    misled = optimize.minimize(valley, START, jac=lambda x: -cr.grad(valley)(x))
    assert (misled.status, misled.x.tolist()) == (2, START.tolist())


@needs_doubles
@pytest.mark.parametrize("jac", [None, cr.jacobian(decay)])
def test_least_squares_finds_scipys_fit(jac):
    wanted = theirs.least_squares(decay, [1, 3, 0], method="lm", kwargs={"xp": np})
    got = optimize.least_squares(decay, [1, 3, 0], jac, args=(TIMES,))
    assert got.success
    assert got.cost == pytest.approx(wanted.cost, 1e-8)
    for name in ("x", "fun", "jac"):
        assert_allclose(got[name], wanted[name], atol=1e-4)
    assert got.optimality == abs(got.grad).max() < 1e-4


def test_least_squares_takes_float32_and_more_unknowns_than_residuals():
    fit = optimize.least_squares(decay, np.float32([1, 3, 0]))
    assert (fit.x.dtype, fit.success) == (np.float32, True)
    assert_allclose(fit.x, [2.5, 1.3, 0.5], atol=0.05)
    circle = optimize.least_squares(lambda x: (x[:2] * x[:2]).sum() - 4, np.float32([3, 3, 7]))
    assert circle.success
    assert_allclose(circle.x, [2**0.5, 2**0.5, 7], 1e-5)
    assert optimize.least_squares(decay, np.float32([1, 3, 0]), max_nfev=2).status == 0


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: optimize.minimize(valley, START, method="CG"), "the only method"),
        (lambda: optimize.minimize(valley, START, options={"eps": 1}), "no option 'eps'"),
        (lambda: optimize.minimize(valley, START, bounds=[(1, 0)]), "lower bound"),
        (lambda: optimize.minimize(valley, START, bounds=[(0, 1)] * 2), "as many bounds"),
        (lambda: optimize.minimize(valley, []), "x0 has no items"),
        (lambda: optimize.minimize(valley, [np.nan, 1]), "x0 is not finite"),
        (lambda: optimize.minimize(cr.sin, START), "one number"),
        (lambda: optimize.minimize(cr.log, [-1.0]), "not finite at x0"),
        (lambda: optimize.minimize(lambda x: float(x[0]), [1.0]), "stop_gradient"),
        (lambda: optimize.least_squares(cr.log, [-1.0]), "not finite at x0"),
        (lambda: optimize.least_squares(cr.sin, [1j]), "least_squares"),
        (lambda: optimize.least_squares(decay, [1.0, 3, 0], lambda p: p), "must have shape"),
        (
            lambda: cr.grad(lambda s: optimize.minimize(lambda x: (x - s) ** 2, 0.0).x[0])(1.0),
            "stop_g",
        ),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()
