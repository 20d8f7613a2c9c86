"""claret.scipy's interpolate, spatial.distance and special matrices, against SciPy's."""

import pickle

import numpy as np
import pytest
import scipy.interpolate
import scipy.linalg
import scipy.sparse.linalg
import scipy.spatial.distance

import claret as cr
from claret.scipy import interpolate, linalg
from claret.scipy.spatial import distance
from generated_cases import judge
from judge import compare, needs_doubles

pytestmark = needs_doubles


def rising(case, count):
    return np.cumsum(case.random.uniform(0.3, 1.5, count)) - 2


def grids(case):
    shape = case.random.integers(6, 9, case.pick(1, 2, 3)).tolist()
    values = case.numbers((*shape, *case.pick((), (2,))), case.pick("f8", "i4", "c16"))
    return {
        "points": [rising(case, count)[:: case.pick(1, -1)] for count in shape],
        "values": values,
        "clean": np.nan_to_num(values),
        "xi": case.numbers((*case.extents(2), len(shape)), "f8") / 2,
        "exactly": {"solver": scipy.sparse.linalg.spsolve},
    }


@pytest.mark.parametrize(
    "call",
    [
        "RegularGridInterpolator(points, values, bounds_error=False)(xi)",
        "RegularGridInterpolator(points, values, 'linear', False, None)(xi)",
        "RegularGridInterpolator(points, values * 1.0, 'nearest', False, -7)(xi)",
        "RegularGridInterpolator(points, clean)(tuple(p[2:4] for p in points))",
        "interpn(points, values, np.array([p[1] + 0.1 for p in points]))",
    ],
)
def test_generated_grids(call, request):
    judge(call, vars(interpolate), vars(scipy.interpolate), grids, request.config.option.seed)


@pytest.mark.parametrize("method", ["slinear", "cubic", "quintic"])
def test_splines_on_a_grid(method):
    random = np.random.default_rng(0)
    points = [np.cumsum(random.uniform(0.5, 1, count)) for count in (7, 9)]
    values, xi = random.standard_normal((7, 9, 2)), random.uniform(0, 6, (50, 2))
    ours = interpolate.RegularGridInterpolator(points, values, method, False, None)
    theirs = scipy.interpolate.RegularGridInterpolator(
        points, values, method, False, None, solver=scipy.sparse.linalg.spsolve
    )
    for nu in (None, (1, 0), (1, 2)):
        compare(ours(xi, nu=nu), theirs(xi, nu=nu), 1e-10, 1)


def lines(case):
    count = case.pick(2, 3, 4, 9, 30) if case.number else 9
    y = case.numbers((3, count, 2), case.pick("f8", "f8", "i4", "c16"))
    x = rising(case, count)
    return {
        "x": x,
        "mixed": case.random.permutation(x),
        "y": y,
        "clean": np.nan_to_num(y),
        "loop": np.nan_to_num(y[:, np.arange(count) % (count - 1)]),
        "t": case.numbers(case.extents(2), "f8"),
        "nu": case.pick(0, 1, 2, 4),
    }


@pytest.mark.parametrize(
    "call",
    [
        *(
            f"interp1d(mixed, y, {kind!r}, 1, True, False, (-1, 2))(np.nan_to_num(t))"
            for kind in ("linear", "nearest", "nearest-up", "previous", "next")
        ),
        *(
            f"interp1d(x, clean, {kind!r}, 1, fill_value='extrapolate')(np.nan_to_num(t))"
            for kind in ("linear", "zero", "slinear", "previous", "next")
        ),
        *(
            f"interp1d(np.arange(7), np.tile(clean[0, :, 0], 4)[:7], {kind!r}, 0, True, False)(t)"
            for kind in ("quadratic", "cubic", 5)
        ),
        "interp1d(x, y[0, :, 0].real * 1.0)(x), interp1d(x, clean.T, axis=-2)(x[1])",
        *(
            f"CubicSpline(x, clean, 1, {ends!r})(t, nu)"
            for ends in ("not-a-knot", "natural", "clamped")
        ),
        "CubicSpline(x, clean, -2, ((1, clean[:, 0]), (2, clean[:, 1])), False)(t)",
        "CubicSpline(x, clean[0, :, 0], bc_type=('not-a-knot', (1, 2.0))).c",
        "CubicSpline(x, loop, 1, 'periodic')(t, nu)",
        "CubicSpline(x, loop, 1, 'periodic').integrate(-7.5, 3)",
        "CubicSpline(x, clean, 1).integrate(1, -1), CubicSpline(x, clean, 1).antiderivative(2)(t)",
        "CubicHermiteSpline(x, clean, clean[::-1], 1).derivative(nu)(t)",
        "PPoly(clean[:, 1:], x)(t, nu, False)",
    ],
)
def test_generated_lines(call, request):
    judge(call, vars(interpolate), vars(scipy.interpolate), lines, request.config.option.seed)


def test_interpolators_follow_their_values_pickle_and_compile():
    grid = interpolate.RegularGridInterpolator([[0, 1]], cr.asarray([0.0, 2.0]), bounds_error=False)
    spline = interpolate.CubicSpline([0, 1, 2], [0, 1, 4])
    line = interpolate.interp1d([0, 1], [1, 3], fill_value="extrapolate")
    x = cr.asarray([0.5])
    total = cr.compile(lambda t: grid(t) + spline(t) + line(t))
    assert [total(x).item(), total(x).item()] == [3.25, 3.25]
    grid.values[1] = 4
    assert total(x).item() == 4.25
    grid.values = [0, 6]
    assert total(x).item() == 5.25
    assert [pickle.loads(pickle.dumps(f))(x).item() for f in (grid, spline, line)] == [3, 0.25, 2]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("RegularGridInterpolator([[0, 2, 1]], x)", "rise or fall"),
        ("RegularGridInterpolator([[0, 1]], x)", "one for each"),
        ("RegularGridInterpolator([x], x, 'pchip')", "method"),
        ("RegularGridInterpolator([x], x, 'cubic')", "4 or more"),
        ("RegularGridInterpolator([x], x)([3.5])", "outside"),
        ("RegularGridInterpolator([x], x)([[1, 1]])", "coordinates"),
        ("interp1d(x, x)(-1)", "outside"),
        ("interp1d(x, x, 7)", "kind"),
        ("CubicSpline(x[::-1], x)", "rise"),
        ("CubicSpline(x, x / 0)", "finite"),
        ("CubicSpline(x, x, bc_type='periodic')", "equal"),
        ("CubicSpline(x, x, bc_type=((3, 0), 'natural'))", "an end"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(ValueError, match=message):
        eval(call, vars(interpolate) | {"x": cr.arange(3.0)})


def points(case):
    rows, columns = case.extents(2, 2)
    width = case.pick(2, 3, 20)
    a = case.numbers((rows, width))
    return {
        "a": a,
        "b": case.numbers((columns, width)),
        "many": np.nan_to_num(case.numbers((60, width))),
        "w": case.random.random(width),
        "m": np.eye(width) + case.random.random((width, width)) / width,
    }


METRICS = "euclidean sqeuclidean cityblock minkowski cosine correlation hamming braycurtis".split()


@pytest.mark.parametrize(
    "call",
    [
        *(f"cdist(a, b, {metric!r}), cdist(a, b, {metric!r}, w=w)" for metric in METRICS),
        *(f"cdist(many, many[:7], {metric!r})" for metric in ("chebyshev", "canberra")),
        "cdist(a > 0, b > 1, 'jaccard'), cdist(a, b, 'minkowski', p=3.5)",
        "cdist(a, b, 'seuclidean', V=w), cdist(a, b, 'mahalanobis', VI=m)",
        "pdist(many, 'seuclidean'), pdist(many, 'mahalanobis')",
        "pdist(a), pdist(a[:1], 'cityblock')",
        "squareform(pdist(a)), squareform(squareform(pdist(many)))",
    ],
)
def test_generated_distances(call, request):
    judge(call, vars(distance), vars(scipy.spatial.distance), points, request.config.option.seed)


def test_integer_places_on_a_device_without_doubles():
    queue = cr.Queue(traits="doubles=0")
    x, y = cr.arange(5, device=queue), cr.arange(5, dtype="f4", device=queue) ** 2
    assert interpolate.interp1d(x, y)(x).tolist() == [0, 1, 4, 9, 16]
    np.testing.assert_allclose(interpolate.CubicSpline(x, y)(x), y.get(), atol=1e-5)


def test_a_line_shows_its_samples_in_order():
    line = interpolate.interp1d([2, 0, 1], [5.0, 3.0, 4.0], bounds_error=False, fill_value=None)
    assert (line.x.tolist(), line.y.tolist()) == ([0, 1, 2], [3, 4, 5])
    assert cr.isnan(line(7))


def test_near_points_keep_their_distance():
    a = np.array([[1e8, 1e8]])
    assert distance.cdist(a, a + np.array([3, 4])).item() == 5


@pytest.mark.parametrize(
    "call", ["toeplitz(c)", "toeplitz(c, r)", "circulant(c)", "hankel(c)", "hankel(c, r)"]
)
def test_generated_matrices(call, request):
    def make(case):
        rows, columns = case.extents(2)
        return {"c": case.numbers(rows, case.pick("f4", "c16", "i4")), "r": case.numbers(columns)}

    judge(call, vars(linalg), vars(scipy.linalg), make, request.config.option.seed)
