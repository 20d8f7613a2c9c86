"""Generated calls of claret.scipy.ndimage, against SciPy's, over dtypes, ranks, modes and views.

Each function gets one case for every five that --programs asks for.
"""

import numpy as np
import pytest
import scipy.ndimage
from numpy.testing import assert_allclose, assert_array_equal

import claret as cr
from claret.scipy import ndimage
from judge import DOUBLES, needs_doubles

MODES = ["reflect", "constant", "nearest", "mirror", "wrap"]
FLOATS = ["float32", "float64"] if DOUBLES else ["float32"]
REALS = [*FLOATS, "uint8", "int16", "int64"]


class Case:
    """An image, and random arguments that suit it."""

    def __init__(self, seed, dtypes, least_rank):
        self.random = np.random.default_rng(seed)
        self.rank = self.pick([max(rank, least_rank) for rank in (1, 2, 2, 3, 4)])
        self.shape = tuple(
            self.random.integers(1, [0, 40, 14, 8, 5][self.rank], self.rank).tolist()
        )
        self.dtype = np.dtype(self.pick(dtypes))
        self.view = self.pick(
            [
                lambda a: a,
                lambda a: a[::-1],
                lambda a: a.T.copy().T,
                lambda a: a.repeat(2, -1)[..., ::2],
            ]
        )
        self.image = self.random.uniform(0, 15, self.shape)
        if self.dtype.kind == "c":
            self.image = self.image + 1j * self.image[::-1]
        self.image = (self.image > 6 if self.dtype == bool else self.image).astype(self.dtype)

    def pick(self, choices):
        return choices[self.random.integers(len(choices))]

    def each(self, low, high):
        return self.random.uniform(low, high, self.rank).tolist()

    def sizes(self):
        return self.random.integers(1, [0, 9, 6, 4, 3][self.rank], self.rank).tolist()

    def axis(self):
        return self.pick(range(-self.rank, self.rank))

    def edges(self, sizes=None):
        origin = (
            {}
            if sizes is None
            else {"origin": [self.pick(range(-(n // 2), (n + 1) // 2)) for n in sizes]}
        )
        return {"mode": self.pick(MODES), "cval": self.pick([0, 3]), **origin}

    def weights(self):
        sizes = self.sizes()
        return {
            "weights": self.random.integers(0, 2, sizes) * self.random.integers(1, 3, sizes) / 8,
            **self.edges(sizes),
        }

    def line(self):
        size = self.pick(range(1, 12))
        origin = self.pick(range(-(size // 2), (size + 1) // 2))
        return {
            "weights": self.random.integers(0, 3, size) / 4,
            "axis": self.axis(),
            **self.edges(),
            "origin": origin,
        }

    def box(self):
        sizes = self.sizes()
        return {"size": sizes, **self.edges(sizes)}

    def mask(self, sizes):
        mask = self.random.random(sizes) < 0.7
        mask.flat[self.pick(range(mask.size))] = True
        return mask

    def window(self):
        sizes = self.sizes()
        return self.pick([self.box(), {"footprint": self.mask(sizes), **self.edges(sizes)}])

    def relief(self):
        sizes = self.sizes()
        return self.pick(
            [
                self.window(),
                {
                    "structure": self.random.integers(0, 3, sizes),
                    "footprint": self.mask(sizes),
                    **self.edges(sizes),
                },
            ]
        )

    def binary(self):
        sizes = self.sizes()
        structure = self.pick(
            [{}, {"structure": self.mask(sizes), "origin": self.edges(sizes)["origin"]}]
        )
        iterations = self.pick([1, 2] if structure else [1, 3, 0])
        return {
            "iterations": iterations,
            "border_value": self.pick([0, 1]),
            "mask": self.pick([None, self.mask(self.shape)]),
            "brute_force": True,
            **structure,
        }

    def spline(self):
        return {
            "order": self.pick([0, 1, 3]),
            "mode": self.pick([*MODES, "grid-wrap", "grid-constant"]),
            "cval": self.pick([0, 3]),
            "prefilter": self.pick([True, True, False]),
        }

    def connectivity(self):
        return scipy.ndimage.generate_binary_structure(
            self.rank, self.pick(range(1, self.rank + 1))
        )

    def regions(self):
        return {
            "labels": self.random.integers(0, 5, self.shape),
            "index": self.pick([None, 2, [4, 1, 1, 9]]),
        }


INEXACT = [*FLOATS, "complex64"]
SIGNED = [*FLOATS, "int16", "int64"]
CALLS = {
    "correlate": ([*REALS, "complex64"], Case.weights),
    "convolve": ([*REALS, "complex64"], Case.weights),
    "correlate1d": (REALS, Case.line),
    "convolve1d": (REALS, Case.line),
    "gaussian_filter": (
        INEXACT,
        lambda c: {"sigma": c.each(0.4, 2), "order": c.pick([0, 0, 1, 2]), **c.edges()},
    ),
    "gaussian_filter1d": (
        FLOATS,
        lambda c: {"sigma": 1.5, "axis": c.axis(), "radius": c.pick([None, 2]), **c.edges()},
    ),
    "uniform_filter": (INEXACT, Case.box),
    "sobel": (SIGNED, lambda c: {"axis": c.axis(), **c.edges()}),
    "prewitt": (SIGNED, lambda c: {"axis": c.axis(), "mode": [c.pick(MODES) for _ in c.shape]}),
    "laplace": (SIGNED, lambda c: {"axes": c.pick([None, (c.axis(),)]), **c.edges()}),
    "minimum_filter": (REALS, Case.window),
    "maximum_filter": (REALS, Case.window),
    "median_filter": (REALS, Case.window),
    "percentile_filter": (REALS, lambda c: {"percentile": c.pick([-20, 30, 100]), **c.window()}),
    "grey_erosion": (SIGNED, Case.relief),
    "grey_dilation": (SIGNED, Case.relief),
    "grey_opening": (REALS, Case.window),
    "binary_erosion": (["bool", "uint8"], Case.binary),
    "binary_dilation": (["bool", "uint8"], Case.binary),
    "binary_closing": (["bool"], Case.binary),
    "binary_fill_holes": (["bool"], lambda c: {"structure": c.connectivity()}),
    "map_coordinates": (
        [*INEXACT, "int16"],
        lambda c: {
            "coordinates": c.random.uniform(-20, 30, (c.rank, 9, 7)) / c.pick([1, 5]),
            **c.spline(),
        },
    ),
    "shift": (INEXACT, lambda c: {"shift": c.each(-4, 4), **c.spline()}),
    "zoom": (
        FLOATS,
        lambda c: {
            "zoom": c.each(0.7, 2),
            **c.spline(),
            "order": c.pick([1, 3]),
            "mode": c.pick(["mirror", "nearest", "grid-wrap"]),
            "grid_mode": c.pick([False, True]),
        },
    ),
    "rotate": (
        FLOATS,
        lambda c: {
            "angle": c.random.uniform(-400, 400),
            "axes": c.random.permutation(c.rank)[:2].tolist(),
            "reshape": c.pick([False, True]),
            **c.spline(),
            # The centre can lie halfway between items, where rounding picks the nearest.
            "order": c.pick([1, 3]),
        },
    ),
    "affine_transform": (
        FLOATS,
        lambda c: {
            "matrix": c.random.uniform(-1, 1, (c.rank, c.rank + c.pick([0, 1]))),
            "offset": c.each(0, 3),
            **c.spline(),
        },
    ),
    "label": (["bool"], lambda c: {"structure": c.pick([None, c.connectivity()])}),
    "sum_labels": (REALS, Case.regions),
    "center_of_mass": (FLOATS, Case.regions),
}


@needs_doubles
@pytest.mark.filterwarnings("ignore:invalid value")
@pytest.mark.parametrize("name", CALLS)
def test_generated_calls_agree_with_scipy(name, request):
    dtypes, make_arguments = CALLS[name]
    queues = [cr.Queue(traits=f"schedule={schedule}") for schedule in ("cpu", "gpu")]
    # With one axis, SciPy's rank filters take no notice of a footprint's holes.
    least_rank = 2 if name in ("rotate", "median_filter", "percentile_filter") else 1
    for k in range(request.config.option.programs // 5):
        case = Case([request.config.option.seed, k, *name.encode()], dtypes, least_rank)
        arguments = make_arguments(case)
        wanted = getattr(scipy.ndimage, name)(case.view(case.image), **arguments)
        got = getattr(ndimage, name)(
            case.view(cr.asarray(case.image, device=queues[k % 2])), **arguments
        )
        story = f"case {k}: {case.dtype} {case.shape} {arguments}"
        if name == "label":
            assert got[1] == wanted[1], story
            got, wanted = got[0], wanted[0]
        if name not in ("sum_labels", "center_of_mass"):
            assert got.dtype == wanted.dtype, story
        assert got.shape == np.shape(wanted), story
        # Items are below 15, and a sum that cancels keeps the errors of its terms.
        error = 0 if case.dtype.kind in "biu" else 15 * 200 * np.finfo(case.dtype).eps
        assert_allclose(got.get() + 0, np.add(wanted, 0), rtol=0, atol=error, err_msg=story)


IMAGE = np.random.default_rng(0).random((37, 50), np.float32)


@pytest.mark.parametrize("size", [3, 6, 7, 10])
def test_the_mean_of_equal_integers_is_exact(size):
    assert ndimage.uniform_filter1d(cr.ones(20, "int64"), size).tolist() == [1] * 20


def test_an_output_may_be_the_input_a_host_array_or_a_dtype():
    wanted = scipy.ndimage.median_filter(IMAGE, 3)
    image, host = cr.asarray(IMAGE), np.empty_like(IMAGE)
    assert ndimage.median_filter(image, 3, output=host) is host
    assert ndimage.median_filter(image, 3, output=image) is image
    assert_array_equal([image.get(), host], [wanted, wanted])
    bytes_ = (IMAGE * 255).astype("uint8")
    assert_array_equal(
        ndimage.sobel(bytes_, output="float32"),
        scipy.ndimage.sobel(bytes_, output="float32"),
        strict=True,
    )


@pytest.mark.parametrize("dtype", ["float32", "int8"])
def test_a_median_of_a_large_window(dtype):
    image = ((IMAGE - 0.5) * 200).astype(dtype)
    assert_array_equal(
        ndimage.median_filter(image, (9, 8)), scipy.ndimage.median_filter(image, (9, 8))
    )


def test_bools_and_empty_images_agree_with_scipy():
    for call in (
        "shift(a > 0.2, 0.5, order=1)",
        "uniform_filter1d(a > 0.2, 2)",
        "median_filter(a[:0], 9)",
        "gaussian_filter(a[:, :0], 20)",
        "sobel(a[:0])",
    ):
        got, wanted = (
            eval("nd." + call, {"nd": nd, "a": IMAGE}) for nd in (ndimage, scipy.ndimage)
        )
        assert_array_equal(got, wanted, call, strict=True)


def test_large_windows_agree_with_scipy():
    disc = np.hypot(*np.ogrid[-5:6, -5:6]) < 5
    for name, options in [
        ("correlate", {"weights": disc / 70}),
        ("gaussian_filter", {"sigma": 9}),
        ("minimum_filter", {"size": (2, 70)}),
        ("maximum_filter", {"footprint": disc, "mode": "constant"}),
    ]:
        assert_allclose(
            getattr(ndimage, name)(IMAGE, **options),
            getattr(scipy.ndimage, name)(IMAGE, **options),
            rtol=1e-5,
        )


@pytest.mark.parametrize("mode", MODES)
def test_a_window_may_be_many_times_as_long_as_the_image(mode):
    image = np.random.default_rng(0).integers(0, 99, (3, 4), np.uint8)
    padding = {"reflect": "symmetric", "mirror": "reflect", "nearest": "edge"}.get(mode, mode)
    padded = np.pad(image, [(5 + 4, 5 - 4), (35 - 9, 34 + 9)], padding)
    windows = np.lib.stride_tricks.sliding_window_view(padded, (11, 70)).reshape(3, 4, -1)
    options = {"size": np.array([11, 70]), "mode": mode, "origin": (4, -9)}
    assert_array_equal(ndimage.percentile_filter(image, 90, **options), np.sort(windows)[..., 693])
    assert_array_equal(ndimage.minimum_filter(image, **options), windows.min(-1))
    assert_allclose(ndimage.uniform_filter(image, output="f4", **options), windows.mean(-1), 1e-6)


def test_a_window_of_billions_of_items_is_quick():
    image = cr.arange(25, dtype="f4").reshape(5, 5)
    assert_array_equal(ndimage.median_filter(image, 10**5), np.full((5, 5), 12))
    assert_array_equal(ndimage.maximum_filter(image, 10**8), np.full((5, 5), 24))
    assert_allclose(ndimage.uniform_filter(image[0], 10**10), np.full(5, 2), 1e-6)
    assert ndimage.binary_dilation(image == 0, iterations=10**12).all()


@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_a_weight_of_zero_passes_on_what_is_not_finite(bad):
    image = np.arange(30, dtype="f4").reshape(5, 6)
    image[2, 2] = bad
    for name, given in [("sobel", image[2]), ("sobel", image), ("prewitt", image)]:
        assert_array_equal(getattr(ndimage, name)(given), getattr(scipy.ndimage, name)(given))


@pytest.mark.parametrize("size", [5, 65])
def test_a_rank_filter_sorts_nans_last(size):
    line = np.random.default_rng(0).random(200, np.float32)
    line[[20, 22, *range(100, 150)]] = np.nan
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(line, size // 2, "wrap"), size)
    wanted = np.sort(windows)[:, size // 2]
    assert_array_equal(ndimage.median_filter(line, size, mode="wrap"), wanted)


def test_filters_work_along_some_axes():
    stack = IMAGE.reshape(37, 5, 10)
    for name, argument in [
        ("convolve", IMAGE[:3, :2]),
        ("gaussian_filter", (1, 2)),
        ("median_filter", (3, 2)),
    ]:
        wanted = getattr(scipy.ndimage, name)(stack, argument, axes=(0, 2))
        assert_allclose(getattr(ndimage, name)(stack, argument, axes=(0, 2)), wanted, rtol=1e-5)


def test_regions_of_a_large_image_and_of_a_spiral(scheduled):
    noise = np.random.default_rng(1).random((700, 900)) < 0.59
    snake = np.zeros((301, 300), bool)
    snake[::2] = snake[1::4, 0] = snake[3::4, -1] = True
    for mask in (noise, snake):
        labels, count = ndimage.label(cr.asarray(mask, device=scheduled))
        wanted, wanted_count = scipy.ndimage.label(mask)
        assert count == wanted_count
        assert_array_equal(labels, wanted)


def test_filters_fuse_with_the_code_around_them(launches):
    image = cr.asarray(IMAGE)
    launches()
    edges = cr.hypot(ndimage.sobel(image, 0), ndimage.sobel(image, 1)).get()
    assert launches() == 1
    assert_allclose(
        edges, np.hypot(scipy.ndimage.sobel(IMAGE, 0), scipy.ndimage.sobel(IMAGE, 1)), atol=1e-5
    )


def test_a_pipeline_compiles():
    def pipeline(nd, image):
        smooth = nd.median_filter(nd.gaussian_filter(nd.zoom(image, 2, order=1), 1.5), 3)
        return smooth, *nd.label(nd.binary_opening(image > 0.3))

    compiled = cr.compile(lambda image: pipeline(ndimage, image))
    for image in (IMAGE, 1 - IMAGE):
        for got, wanted in zip(
            compiled(cr.asarray(image)), pipeline(scipy.ndimage, image), strict=True
        ):
            assert_allclose(got, wanted, atol=1e-5)


@pytest.mark.parametrize(
    "call",
    [
        "gaussian_filter(a, 3)",
        "convolve(a, a[:7, :7])",
        "median_filter(a, 5)",
        "minimum_filter(a, 15)",
    ],
)
def test_a_filter_holds_little_more_than_three_images(call):
    queue = cr.Queue()
    image = cr.asarray(np.tile(IMAGE, (20, 20)), device=queue)
    cr.eval(eval("ndimage." + call, {"ndimage": ndimage, "a": image}))
    # They are the input, a padded copy and the result. Margins and rounded sizes add the rest.
    assert cr.stats(queue).peak_bytes <= 3.3 * image.nbytes


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        ("gaussian_filter(a, (1, 2, 3))", ValueError, "sigma has 3 entries for 2 axes"),
        ("gaussian_filter(a, float('nan'))", ValueError, "needs sigma"),
        ("convolve(a, [1, 2])", ValueError, "weights has 1 axes"),
        ("uniform_filter(a, 3, origin=2)", ValueError, "origin .* lies outside"),
        ("sobel(a, mode='zero')", ValueError, "mode must be one of"),
        ("median_filter(a)", ValueError, "needs a size or a footprint"),
        ("minimum_filter(a, footprint=[[0]])", ValueError, "choose an item"),
        ("laplace(a, output=a[1:])", ValueError, "output must have shape"),
        ("zoom(a, 2, order=2)", ValueError, "order must be 0, 1 or 3"),
        ("label(a, [[1, 0, 0], [0, 1, 0], [0, 0, 0]])", ValueError, "symmetric"),
        ("label(a > 0.7, output='int8')", ValueError, "cannot hold"),
    ],
)
def test_bad_arguments_are_named(call, error, message):
    with pytest.raises(error, match=message):
        eval("ndimage." + call, {"ndimage": ndimage, "a": cr.asarray(IMAGE)})
