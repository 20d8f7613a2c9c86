"""The Bessel functions, erfcx, and the incomplete gamma and beta functions, against SciPy's."""

import numpy as np
import pytest
import scipy.special

import claret as cr
from claret.scipy import special
from generated_cases import judge
from judge import compare, needs_doubles

pytestmark = needs_doubles

OF_ONE = "erfcx j0 j1 y0 y1 i0 i1 i0e i1e k0 k1 k0e k1e".split()
EDGES = [0, 1, 8, 12, -1, -9, -13, np.nan]


def exact(name, *operands):
    """SciPy's result in float64, rounded once."""
    wide = getattr(scipy.special, name)(*(x.astype(np.float64) for x in operands))
    with np.errstate(over="ignore"):
        return wide.astype(operands[0].dtype)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("name", OF_ONE)
def test_accuracy_of_the_functions_of_one_argument(name, dtype):
    x = np.concatenate([np.logspace(-30, 0, 99), np.linspace(0.01, 80, 4001), EDGES]).astype(dtype)
    x = np.concatenate([x, -x[x < 9]])
    # J and Y have zeros, and are judged by their amplitude. The phase of SciPy's j0 rounds.
    size = np.sqrt(1 / np.maximum(abs(x), 1)) * (abs(x) > 0.5) if name[0] in "jy" else 0
    wanted = exact(name, x)
    if name[0] in "jy" and dtype == "float64":
        wanted = getattr(scipy.special, name[0] + "v")(int(name[1]), x)
    ulps = 64 if name in ("erfcx", "j1") and dtype == "float64" else 16  # SciPy's own error
    compare(getattr(special, name)(x), wanted, ulps * np.finfo(dtype).eps, size)


@pytest.mark.parametrize("name", OF_ONE)
def test_huge_arguments(name):
    x = np.array([100, 700, 713, 1e4, 1e300, np.inf, -700, -np.inf])
    if name[0] in "jy":
        x = x[abs(x) != 1e300]
    wanted = exact(name, x)
    if name in ("i0", "i1"):  # SciPy's overflow early
        wanted[2] = exact(f"{name}e", x)[2] * np.exp(713 / 2) * np.exp(713 / 2)
        x, wanted = x[np.isfinite(x)], wanted[np.isfinite(x)]
    wanted[abs(wanted) < 1e-308] = 0
    got = getattr(special, name)(x)
    compare(cr.where(abs(got) < 1e-308, 0, got), wanted, 1e-11)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("name", ["gammainc", "gammaincc"])
def test_accuracy_of_the_incomplete_gamma_functions(name, dtype):
    a = np.logspace(-8, 5, 131)[:, None]
    x = np.hstack(
        [
            a * np.logspace(-2, 1.5, 71),
            a + np.sqrt(a) * np.linspace(-4, 6, 41),
            0 * a + np.logspace(-5, 1.5, 66),
        ]
    )
    a, x = a.astype(dtype), abs(x).astype(dtype)
    wanted = exact(name, a, x)
    # A tail magnifies rounding by its own logarithm. Near a = 0.5, SciPy is off by 350 ulps.
    ulps = 256 if dtype == "float64" else 32
    size = np.maximum(wanted * -np.log(np.maximum(wanted, 1e-37)), 1e-30)
    compare(getattr(special, name)(a, x), wanted, ulps * np.finfo(dtype).eps, size)


@pytest.mark.parametrize("name", ["betainc", "betaincc"])
def test_accuracy_of_the_incomplete_beta_functions(name):
    a, b = np.logspace(-2, 6, 25)[:, None, None], np.logspace(-2, 6, 25)[:, None]
    mean = a / (a + b)
    near = mean + np.sqrt(mean * (1 - mean) / (a + b + 1)) * np.linspace(-5, 5, 21)
    for x in (np.linspace(0, 1, 41), near.clip(0, 1)):
        compare(getattr(special, name)(a, b, x), exact(name, a, b, x), 2e-10, 1e-100)


def test_edges_of_the_incomplete_functions():
    edges = np.array([0, 0.5, 1, 3, -1, np.inf, np.nan])
    for name in ("gammainc", "gammaincc"):
        compare(
            getattr(special, name)(edges[:, None], edges), exact(name, edges[:, None], edges), 1e-13
        )
    for name in ("betainc", "betaincc"):
        operands = (edges[:, None, None], edges[:, None], edges)
        compare(getattr(special, name)(*operands), exact(name, *operands), 1e-14)


def test_the_beta_function():
    a = np.concatenate([np.logspace(-5, 3, 33), [-0.3, -1.6, -20.2]])
    compare(special.betaln(a[:, None], a), exact("betaln", a[:, None], a), 1e-11, 1)
    compare(special.beta(a[:, None], a[::5]), exact("beta", a[:, None], a[::5]), 1e-10, 1e-300)
    # SciPy's own terms cancel here, but beta(a, 1) is 1 / a.
    large = np.logspace(1, 15, 57)
    compare(special.betaln(large, 1), -np.log(large), 1e-15)


@pytest.mark.parametrize(
    "call",
    [
        *(f"{name}(x)" for name in OF_ONE),
        "betaln(abs(x) + 1, abs(y) + 2)",
        "beta(abs(y) + 3, abs(x) + 1)",
        "gammainc(abs(x), abs(y))",
        "gammaincc(2, x)",
        "betainc(abs(x) + 1, 2, y / 9)",
        "betaincc(2, abs(y) + 1, 0.25)",
    ],
)
def test_generated_cases(call, request):
    def make(case):
        x = case.numbers(case.extents(2))
        return {"x": x, "y": case.numbers(x.shape[-1], x.dtype)}

    judge(call, vars(special), vars(scipy.special), make, request.config.option.seed)


def test_both_tiers_give_the_same_bits():
    x = np.linspace(-20, 30, 999)

    def run(builds):
        own = cr.asarray(x, device=cr.Queue(builds=builds))
        results = [getattr(special, name)(own) for name in OF_ONE]
        results += [special.gammainc(abs(own[::-1]), own), special.betainc(3, abs(own), own / 30)]
        return [result.get() for result in results]

    np.testing.assert_array_equal(run("never"), run("wait"))


def test_numbers_give_numbers_and_complex_items_are_refused():
    assert special.gammainc(2, 1.5) == scipy.special.gammainc(2, 1.5)
    for call in (
        special.j0,
        lambda z: special.betainc(1, z, 0.5),
        lambda z: special.gammainc(z, 1),
    ):
        with pytest.raises(TypeError, match="complex"):
            call(cr.asarray([1j]))


def test_a_derivative_by_a_parameter_is_refused():
    with pytest.raises(TypeError, match=r"gammainc.*only by x"):
        cr.grad(lambda a: special.gammainc(a, 2.0))(cr.asarray(1.5))
