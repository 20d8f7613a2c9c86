"""ndimage's measurements, distances, top-hats and Fourier filters, against SciPy's."""

import numpy as np
import pytest
import scipy.ndimage

import claret as cr
from claret.scipy import ndimage
from generated_cases import judge
from judge import compare, needs_doubles

pytestmark = needs_doubles


def images(case):
    shape = case.extents(case.pick(1, 2, 2, 3), 2, 14)
    x = case.numbers(shape)
    size = int(np.prod(shape))
    return {
        "x": x,
        "clean": np.nan_to_num(x),
        "distinct": case.random.permutation(size).reshape(shape).astype(x.dtype),
        "z": case.numbers(shape, case.pick("c8", "c16")),
        "labels": case.random.integers(-1, 6, shape).astype(case.pick("i4", "i8")),
        "mask": case.random.random(shape) < case.pick(0.5, 0.9, 0.99),
        "index": case.pick([3, 1, 1, 9], [0, 2], 2, None),
        "mode": case.pick("reflect", "constant", "wrap"),
        "steps": case.random.uniform(0.3, 3, len(shape)).tolist(),
    }


@pytest.mark.parametrize(
    "call",
    [
        *(f"{name}(x, labels, index)" for name in ("minimum", "maximum")),
        *(
            f"{name}(clean * np.float64(1), labels, index)"
            for name in ("variance", "standard_deviation")
        ),
        "minimum(x), maximum(mask), median(clean)",
        "median(clean, labels, labels.ravel()[:3])",
        "minimum_position(distinct, labels, index), maximum_position(distinct)",
        "extrema(distinct, labels, [1, 2])",
        "histogram(x, -2, 3, 4, labels, labels.max()), histogram(x, -2, 3, 5)",
        "find_objects(labels), find_objects(labels, 8), find_objects(labels, 2)",
        "distance_transform_edt(mask)",
        "distance_transform_edt(mask, steps)",
        "distance_transform_edt(x, 0.5)",
        "white_tophat(clean, 3, mode=mode), black_tophat(clean, 2, mode=mode)",
        "white_tophat(mask, 3), black_tophat(mask, 3)",
        "morphological_gradient(clean, 3, mode=mode), morphological_laplace(clean, 3, axes=0)",
        "gaussian_laplace(x * 1.0, 1.2, mode=mode), gaussian_laplace(x * 1.0, 0.8, axes=-1)",
        "gaussian_gradient_magnitude(x * 1.0, steps, mode=mode, truncate=3)",
        *(
            f"fourier_{name}(z, steps), fourier_{name}(x, 2, 2 * x.shape[0], 0)"
            for name in ("gaussian", "uniform", "ellipsoid", "shift")
        ),
    ],
)
def test_generated_cases(call, request):
    judge(call, vars(ndimage), vars(scipy.ndimage), images, request.config.option.seed)


@pytest.mark.parametrize("shape", [(300, 257), (17, 400), (33, 20, 70), (5000,)])
@pytest.mark.parametrize("share", [0.5, 0.01, 0])
def test_each_index_is_that_of_a_nearest_zero(shape, share, scheduled):
    mask = np.random.default_rng(1).random(shape) >= share
    mask.flat[mask.size // 3] = False
    distances, indices = ndimage.distance_transform_edt(
        cr.asarray(mask, device=scheduled), return_indices=True
    )
    compare(distances, scipy.ndimage.distance_transform_edt(mask), 0)
    assert indices.dtype == np.int32
    assert not mask[tuple(indices.get())].any()
    compare(distances, np.sqrt(((indices.get() - np.indices(shape)) ** 2).sum(0)), 0)


def test_distances_into_given_arrays_and_with_no_zero():
    mask, distances, indices = np.ones((3, 4)), cr.empty((3, 4)), cr.empty((2, 3, 4), "i4")
    assert ndimage.distance_transform_edt(mask, None, True, True, distances, indices) is None
    compare((distances, indices), scipy.ndimage.distance_transform_edt(mask, None, True, True), 0)


def test_a_histogram_has_a_row_for_each_label():
    x, labels = np.arange(8.0), np.array([1, 1, 2, 2, 2, 0, 1, 2])
    assert ndimage.histogram(x, 0, 7, 2, labels, [2, 5, 1]).tolist() == [[2, 2], [0, 0], [2, 1]]


def test_positions_are_those_of_the_first_equal_item():
    x = np.array([[0, 5, 5], [0, 5, np.nan]])
    assert ndimage.maximum_position(x, [[1, 1, 1], [1, 1, 2]], [1, 2]) == [(0, 1), (1, 2)]


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        ("distance_transform_edt(x, 0)", ValueError, "sampling"),
        ("distance_transform_edt(x, [1, 2, 3])", ValueError, "sampling"),
        ("distance_transform_edt(x, return_distances=False)", ValueError, "neither"),
        ("find_objects(x)", TypeError, "integers"),
        ("maximum(x * 1j)", TypeError, "complex"),
        ("histogram(x, 1, 0, 3)", ValueError, "bins"),
        ("fourier_ellipsoid(x[None, None], 1)", ValueError, "3 axes"),
    ],
)
def test_refusals(call, error, message):
    with pytest.raises(error, match=message):
        eval(call, vars(ndimage) | {"x": cr.ones((3, 3))})
