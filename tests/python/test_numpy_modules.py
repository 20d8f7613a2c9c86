"""NumPy's emath, polynomial, testing and ma, and what a missing name says."""

import subprocess
import sys

import numpy as np
import pytest

import claret as cr
from generated_cases import judge
from judge import compare, needs_doubles

pytestmark = needs_doubles


def numbers(case):
    shape = case.extents(2)
    return {
        "x": case.numbers(shape),
        "y": case.numbers(shape),
        "c": case.numbers(case.pick(1, 2, 6)),
        "cube": case.numbers((3, 2, 4), "f8"),
        "u": case.random.uniform(-1, 1, 30),
        "v": case.random.standard_normal((30, 2)),
    }


@pytest.mark.parametrize(
    "call",
    [
        *(
            f"{name}(x), {name}(abs(x) / 99)"
            for name in "sqrt log log2 log10 arccos arcsin".split()
        ),
        "arctanh(x + 0.5), logn(abs(y) + 2, x + 0.5)",
        "power(x, 2), power(abs(x) + 1, np.int32([-1]))",
        "sqrt(-4), log(2.0)",
    ],
)
def test_emath(call, request):
    judge(call, vars(cr.emath), vars(np.emath), numbers, request.config.option.seed)


BASES = {
    "polynomial": "poly", "chebyshev": "cheb", "legendre": "leg", "hermite": "herm",
    "hermite_e": "herme", "laguerre": "lag",
}  # fmt: skip


@pytest.mark.parametrize("module", BASES)
@pytest.mark.parametrize(
    "call",
    [
        "_val(x, c), _val(x, cube), _val(u[:4], cube, tensor=False)",
        "_val2d(x, y, cube[0]), _val3d(x, y, x, cube)",
        "_grid2d(u, c, cube[0]), _grid3d(u, c, u, cube)",
        "_vander(x, 4), _vander2d(u, -u, [1, 2]), _vander3d(u, u, u, [1, 0, 2])",
        "_fit(u, v, 3), _fit(u, v[:, 0], [0, 2, 3], w=u + 2), _fit(u, v, 2, full=True)[1][:3]",
        "_der(cube), _mul(u[:3], u[:2])",
    ],
)
def test_series(module, call, request):
    ours, theirs = (vars(getattr(xp.polynomial, module)) for xp in (cr, np))
    judge(call.replace("_", BASES[module]), ours, theirs, numbers, request.config.option.seed)


def test_a_class_of_series_fits_and_evaluates_on_the_device():
    x = np.linspace(2, 9, 50)
    ours, theirs = (xp.polynomial.Chebyshev.fit(xp.asarray(x), xp.sin(x), 6) for xp in (cr, np))
    compare(ours(cr.asarray(x)), theirs(x), 1e-12, 1)
    compare((2 * ours.deriv())(cr.asarray(x)), 2 * theirs.deriv()(x), 1e-12, 1)
    np.testing.assert_allclose(ours.roots(), theirs.roots())
    assert ours(3.0) == pytest.approx(theirs(3.0))


def test_testing_and_ma_work_on_downloads():
    x = cr.asarray([1.0, np.nan, 3.0])
    cr.testing.assert_allclose(x, desired=[1, np.nan, 3])
    cr.testing.assert_equal([x, x.size], [x.get(), 3])
    with pytest.raises(AssertionError, match="Mismatched elements"):
        cr.testing.assert_array_equal(x, x + 1)
    with cr.Profile() as profile:
        assert cr.ma.masked_invalid(x).mean() == 2
    assert "numpy.ma.masked_invalid" in profile.table()
    with pytest.raises(ValueError, match="read-only"):
        cr.ma.masked_array(x, [0, 1, 0])[0] = 5


def test_choice_of_strings():
    words = ["a", "bc", "def"]
    places = cr.random.default_rng(0).choice(3, (2, 4), p=[0.5, 0, 0.5]).get()
    picked = cr.random.default_rng(0).choice(words, (2, 4), p=[0.5, 0, 0.5])
    np.testing.assert_array_equal(picked, np.array(words)[places], strict=True)
    assert isinstance(cr.random.choice(words), str)
    assert cr.random.choice([None, None]) is None
    assert sorted(cr.random.choice(words, 3, replace=False)) == words


@pytest.mark.parametrize(
    ("module", "name"),
    [
        ("", "einsum_path"),
        (".scipy", "stats"),
        (".scipy.signal", "find_peaks"),
        (".scipy.special", "airy"),
        (".scipy.sparse.linalg", "splu"),
    ],
)
def test_a_missing_name_says_how_to_run_it_on_the_host(module, name):
    with pytest.raises(AttributeError, match=rf"claret{module}\.{name} is not implemented.*host"):
        eval(f"cr{module}.{name}")
    with pytest.raises(AttributeError, match="has no attribute 'nonsense'"):
        eval(f"cr{module}.nonsense")


def test_a_module_is_imported_when_it_is_first_used_even_by_a_compiled_function():
    source = """if True:
        import sys, warnings, claret as cr
        assert not {"claret.scipy.ndimage", "claret.cupy", "cupy", "scipy"} & sys.modules.keys()
        warnings.simplefilter("error")
        step = cr.compile(lambda x: cr.scipy.ndimage.laplace(x))
        assert [step(cr.arange(3.0)).tolist() for _ in "ab"] == [[1, 0, -1]] * 2
    """
    subprocess.run([sys.executable, "-c", source], check=True)
