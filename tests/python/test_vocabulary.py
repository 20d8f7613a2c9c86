"""The functions that are composed of others, against NumPy's."""

import math

import numpy as np
import pytest
from scipy import special

import claret as cr
from judge import agree, compare, needs_doubles

RANDOM = np.random.default_rng(0)
ARRAYS = {
    "a": RANDOM.integers(-9, 10, (3, 4, 5)).astype(np.float64),
    "m": RANDOM.normal(size=(4, 5)),
    "v": np.array([3.0, -1.0, 4.0, 1.5, -5.0]),
    "i": np.array([2, 0, 3, 2, -1]),
    "holes": np.array([[1, np.nan, 3, 8], [np.nan] * 4, [7, 5, -2, 0.5]]),
    "edges": np.array([0.0, -0.0, 1, -2.5, 1e-310, 1e308, np.inf, -np.inf, np.nan]),
    "z": np.array([1 + 2j, -3j, 0.25 - 1j, 2, 1 + 1j]),
}

EXACT = """
np.expand_dims(m, (0, -1)), np.squeeze(a[:1, :, :1]), np.atleast_2d(v), np.flip(a, (0, 2))
np.moveaxis(a, (0, 1), (-1, 0)), np.swapaxes(a, 0, 2), a.mT, np.rot90(m, -1), np.fliplr(m)
np.diagonal(a, 1, 2, 0), np.diagonal(m, -2), np.diagonal(m, 9), np.trace(a, axis1=1, axis2=2)
np.lib.stride_tricks.sliding_window_view(m, (2, 3)), *np.broadcast_arrays(m, v)
*np.split(m, 2), *np.array_split(v, 3), *np.split(m, [1, 4], 1), *np.unstack(m, axis=1)
np.stack([v, i], -1), np.hstack([m, m]), np.vstack([v, m]), np.column_stack([v, m.T])
np.append(m, v), np.concatenate([m, v], axis=None)
np.diff(m, 2, prepend=0, append=m[:, :1])  # in float64
np.tile(m, (2, 1, 2)), np.tile(v, 0), np.repeat(m, 2), np.repeat(m, [1, 0, 3, 2], axis=0)
np.roll(m, 7), np.roll(a, (1, -2), (0, 2)), np.roll(m[:0], 1, 0)
np.pad(m, ((1, 0), (0, 2)), constant_values=7), np.pad(v, 9, "reflect"), np.pad(v, 7, "symmetric")
np.pad(m, (1, 2), "edge"), np.pad(m, 6, "wrap")
xp.eye(3, 4, k=-1), xp.tri(3, k=1, dtype=bool), np.tril(a, 1), np.triu(m, -1), xp.identity(2)
np.diag(v), np.diag(v, 2), np.diag(i, -1), np.diag(m, 1)
*np.meshgrid(v, i[:2]), *np.meshgrid(v, v, i, indexing="ij", sparse=True)
xp.linspace(0, 1, 7)  # in float64
xp.linspace(5, -5, 4, False, dtype=int), xp.linspace(1j, 2, 3)
xp.linspace(1, 2, 1), xp.linspace(0, 1, 0)
z.real[1:] = 5; z.imag *= 2; z, np.real(z * z)[::-1], np.imag(z + z), np.imag(v)
np.nan_to_num(edges), np.nan_to_num(z * inf, nan=1, neginf=-2)
np.isposinf(edges), np.isneginf(edges)
np.round(m, 2), np.round(i * 25, -2), np.round(z / 3, 1), np.around(v)
np.isclose(edges, edges[::-1]), np.isclose(edges, edges, equal_nan=True), np.isclose(i, 2.1, 0.1)
np.allclose(m, m + 1e-9), np.allclose(m, m + 1e-3), np.array_equal(m, m.T), np.array_equal(v, v)
*np.frexp(edges), *np.modf(edges), np.ldexp(edges[:, None], i * 500), *divmod(v, 2)
np.nextafter(edges[:, None], edges), np.fmax(edges, edges[::-1]), np.heaviside(edges, 0.5)
h = edges.astype("f2"); np.nextafter(xp.concat([h, xp.asarray([65504, 2, 6e-8], "f2")])[:, None], h)
np.gcd(i[:, None] * 6, i * -4), np.lcm(i[:, None] * 6, i * 4), np.bitwise_count(i * 37)
np.count_nonzero(a, 1), np.ptp(a, (0, 1)), np.max(m[:0], 0, initial=-1), np.sum(i, initial=5)
np.nanmin(holes, 1), np.nanmax(holes), np.nansum(holes, 0), np.nanprod(holes, 1)
np.nanargmax(holes, 0), np.nanargmin(holes), np.nancumsum(holes, 1), np.nancumprod(holes)
np.median(a, (0, 2), keepdims=True), np.median(i), np.median(holes, 1), np.nanmedian(holes, 1)
np.add.reduce(a, 1), np.bitwise_xor.reduce(i), np.bitwise_and.reduce(i[:0])
np.logical_xor.reduce(a, None)
np.maximum.accumulate(a, 2), np.logical_and.accumulate(i), np.subtract.outer(v, m)
np.partition(v, 2)[2], xp.lexsort([v, i]), np.digitize(v, [0, 2, 4]), np.digitize(v, [4, 0], True)
np.isin(a, [1, 2, 99]), np.isin(i, v, invert=True), np.isin(v, 4), np.isin(v, v[:0])
np.union1d(i, v), np.intersect1d(i, v), np.setdiff1d(a, v)
np.unique(a[:, :, 0].T > 0, True, True, True, axis=0)
*np.unravel_index(i[:4] * 7, (3, 2, 4)), np.argwhere(a > 7), np.flatnonzero(i), *np.where(m > 0)
np.outer(m, v), np.kron(i, a[0]), np.cross(a[..., :3], v[:3]), np.inner(a, v), np.dot(a, a.mT)
np.tensordot(a, a, ([0, 2], [0, 2])), np.tensordot(a, v, 1), np.tensordot(v, i, 0), np.vecdot(z, a)
np.einsum("bij,bkj->bik", a, a), np.einsum("ii", a[0, :, :4]), np.einsum("...j,j", a, i)
np.einsum("ij,j,kj->ki", a[0], v, a[1]), np.einsum("ijk->kj", a), np.einsum("i,j", i, i)
np.convolve(v, i[:2]), np.convolve(i[:2], v, "same"), np.correlate(v, z[:4], "same")
np.correlate(z[:2], v, "same"), np.correlate(v[:3], v, "full"), np.polyval(i, v)
np.gradient(a, 2, axis=1, edge_order=2), np.gradient(v, edge_order=2), xp.array(v, ndmin=3)
np.ravel_multi_index(np.unravel_index(i[:4] * 7, (3, 2, 4)), (3, 2, 4)), xp.asanyarray(v)
np.gradient(v, 2), *np.gradient(a[0]), np.trapezoid(a, axis=0), np.trapezoid(a, v)
np.result_type(i, np.float32), np.result_type(v.astype("f4"), 1j), np.can_cast(i, "f4")
"""

CLOSE = """
np.var(a, 1, ddof=1), np.std(m), np.var(z), i.std(keepdims=True), np.var(m, correction=20)
np.nanmean(holes, 1), np.nanvar(holes, 0, ddof=1), np.nanstd(holes, 1)
np.quantile(m, [[0, 0.3], [0.5, 1]], 1), np.percentile(i, 90), np.nanquantile(holes, 0.4, 1)
np.average(m, 1, v), np.average(a, weights=a * a), np.average(a, (2, 1), m.T), np.average(i)
np.cov(m), np.cov(v, i, bias=True), np.cov(z), np.corrcoef(m, rowvar=False)
np.linalg.norm(m), np.linalg.norm(z, 1), np.linalg.norm(m, 3, 0), np.linalg.norm(i, inf)
np.logaddexp(edges[:, None], edges), np.logaddexp2(v, i), np.logaddexp.reduce(m, 1)
np.sinc(v * 0.3), np.angle(z, True), np.degrees(v), np.radians(v), xp.logspace(0, 2, 5)
np.convolve(v, edges[5:7] / 1e308), np.correlate(v, holes[0, 1:3], 'full'), divmod(7, v)
np.interp(v / 8, [0, 1], [inf, inf]), np.interp(v / 8, [0, 1], [-inf, 1]), round(m.sum(), 2)
np.isclose(i.astype('u1'), 300), np.isclose(-1, i.astype('u1')), round(v[3])
np.interp(m * 2, [-1, 0, 2], z[:3], right=9), np.interp(edges, np.sort(v), i)
"""


@pytest.mark.parametrize("source", EXACT.strip().splitlines())
def test_exactly(source):
    agree(source, ARRAYS)


@pytest.mark.parametrize("source", CLOSE.strip().splitlines())
def test_closely(source):
    agree(source, ARRAYS, rtol=1e-14)


@pytest.mark.parametrize(("dtype", "rtol"), [(np.float32, 4e-6), (np.float64, 1e-14)])
def test_special_functions(dtype, rtol):
    x = np.array([-7.25, -0.5, 1e-6, 0.3, 1, 2.5, 9, 21.125], dtype)
    references = {
        cr.erf: math.erf,
        cr.erfc: math.erfc,
        cr.gamma: math.gamma,
        cr.lgamma: math.lgamma,
        cr.exp10: lambda t: 10**t,
        cr.logb: lambda t: math.frexp(t)[1] - 1,
        cr.sinpi: lambda t: math.sin(math.pi * t) if t % 1 else 0,
        cr.cospi: lambda t: math.cos(math.pi * t) if t % 1 != 0.5 else 0,
    }
    results = [function(x) for function in references]
    cr.eval(results)
    for got, reference in zip(results, references.values(), strict=True):
        wanted = np.array([reference(float(t)) for t in x]).astype(dtype)
        np.testing.assert_allclose(got.get(), wanted, 4 * rtol, strict=True)


@pytest.mark.parametrize(("dtype", "atol"), [(np.float32, 3e-6), (np.float64, 1e-14)])
def test_bessel_functions(dtype, atol):
    orders = np.array([0, 1, 2, -3, 7, 40], dtype)[:, None]
    x = np.array([0, 1e-3, 0.5, 2.4, 11, 24.9, 25.1, 60, 3000, -4], dtype)
    for ours, theirs in ((cr.jn, special.jv), (cr.yn, special.yv)):
        with np.errstate(all="ignore"):
            wanted = theirs(orders.astype(float), x.astype(float)).astype(dtype)
        known = np.isfinite(wanted)
        np.testing.assert_allclose(ours(orders, x).get()[known], wanted[known], 10 * atol, atol)


def test_a_part_of_a_pending_complex_value_fuses(launches):
    z = cr.asarray(ARRAYS["z"])
    compare(cr.real(z + z) * cr.imag(z + 1), 2 * ARRAYS["z"].real * ARRAYS["z"].imag, 0)
    assert launches() == 1


def test_vectors_go_lane_by_lane():
    host = np.arange(24, dtype=np.float32).reshape(6, 4)
    vectors = cr.asarray(host).view(cr.vec.float4)[:, 0]
    for function in (cr.cumsum, cr.var, cr.flip, lambda x, axis: cr.roll(x, 1, axis)):
        compare(cr.lanes(function(vectors, 0)), function(cr.asarray(host), 0).get(), 0)
    vectors[[4, 1]] = vectors[:2]
    host[[4, 1]] = host[:2].copy()
    compare(cr.lanes(vectors), host, 0)


def test_floor_division_of_infinities_follows_the_standard():
    quotients = cr.asarray([np.inf, -np.inf, 1, 1]) // [2, 2, -np.inf, np.inf]
    assert str(quotients) == "[ inf -inf  -0.   0.]"


def test_the_standards_inspection():
    xp = cr.ones(1).__array_namespace__(api_version="2025.12")
    info = xp.__array_namespace_info__()
    assert xp is cr
    assert info.default_device() in info.devices()
    assert list(info.dtypes(device=cr.Queue(traits="doubles=0"), kind="real floating")) == [
        "float32"
    ]
    assert (xp.finfo(xp.complex64).eps, xp.iinfo(xp.int8).min) == (2**-23, -128)
    assert xp.isdtype(xp.uint8, ("bool", "integral"))


@needs_doubles
@pytest.mark.parametrize(
    ("source", "error", "message"),
    [
        ("cr.squeeze(m, 0)", ValueError, r"squeeze: axis 0 of shape \(4, 5\)"),
        ("cr.moveaxis(m, 0, 2)", IndexError, "moveaxis: axis 2 is out of range for a 2-d"),
        ("cr.stack([m, v])", ValueError, r"stack: shapes \(4, 5\) and \(5,\) differ"),
        ("cr.split(v, 2)", ValueError, "split: .* does not divide into 2"),
        ("cr.repeat(v, v.astype(int))", ValueError, "repeat: cannot repeat -5 times"),
        ("cr.tile(v, 2**62)", ValueError, "tile: .* too large"),
        ("cr.pad(v, -1)", ValueError, "pad: .* negative"),
        ("cr.pad(v, 1, 'mode')", ValueError, "pad: mode must be one of 'constant'"),
        ("cr.pad(v[:0], 1, 'edge')", IndexError, "pad: axis 0 of shape"),
        ("cr.isclose(m, m.T)", ValueError, "isclose: shapes .* do not broadcast"),
        ("cr.median(v * 1j)", TypeError, "median: not defined for complex128"),
        ("cr.quantile(v, 1.5)", ValueError, "quantile: the fraction 1.5"),
        ("cr.nanargmax(v * cr.nan)", ValueError, "nanargmax: .* nothing but NaNs"),
        ("cr.cumulative_sum(m)", ValueError, r"cumulative_sum: shape \(4, 5\) needs an axis"),
        ("cr.subtract.reduce(v)", TypeError, r"subtract\.reduce: needs a function"),
        ("cr.bincount(v)", TypeError, "bincount: the items must be integers, not float64"),
        ("cr.bincount(v.astype(int))", ValueError, "bincount: the items from -5 to 4"),
        ("cr.histogram(v / 0)", ValueError, r"histogram: \[-inf, inf\] is not a finite range"),
        ("cr.histogram(v, 9, (1, 1 + 1e-15))", ValueError, "histogram: the range has no room"),
        ("cr.histogram(v.astype(int) + 2**62)", ValueError, "histogram: the range has no room"),
        ("cr.average(m, 1, v * 0)[0].get()", ZeroDivisionError, "average: the weights add up"),
        ("cr.cov(m, aweights=v * 0)", ZeroDivisionError, "cov: the weights add up to 0"),
        ("cr.quantile(v, 1, weights=v * 0, method='inverted_cdf')", ValueError, "must add up to"),
        ("(2 ** v.astype(int)).max().get()", ValueError, "pow: integers cannot be raised to a neg"),
        ("cr.jn(0.5, v)", ValueError, "jn: the order must be whole"),
        ("cr.yn(10**6, v)", ValueError, "yn: the order must be whole, and within 100000"),
        ("cr.jn(v / 7, v).get()", ValueError, "jn: the order of a Bessel function must be whole"),
        ("cr.histogram(v, v)", ValueError, "histogram: the edges"),
        ("cr.searchsorted(m, 1)", ValueError, "searchsorted: needs a sorted array of 1 axis"),
        ("m @ m", ValueError, r"matmul: shapes \(4, 5\) and \(4, 5\) do not align: 5 is not 4"),
        ("cr.einsum('ij,ij', m, m.T)", ValueError, "einsum: .* both extent 4 and 5"),
        ("cr.einsum('ij->k', m)", ValueError, "einsum: .* 'k' is repeated or is in no term"),
        ("cr.einsum('...i->i', m)", ValueError, "einsum: .* needs the terms' ellipsis"),
        ("cr.var(v * 1j, dtype='f8')", TypeError, "var: float64 would drop the imaginary parts"),
        ("cr.random.default_rng().integers(v)", TypeError, "integers: .* must be integers"),
        ("cr.fft.rfft(v * 1j)", TypeError, "rfft: not defined for complex128"),
        ("cr.fft.fft(v, 0)", ValueError, "fft: cannot transform 0 points"),
        ("cr.random.default_rng().integers(300, dtype='u1')", ValueError, "does not fit uint8"),
        ("cr.random.default_rng().choice(3, 4, False)", ValueError, "choice: cannot pick 4 of 3"),
    ],
)
def test_errors_name_the_function_that_was_called(source, error, message):
    with pytest.raises(error, match=message):
        eval(source, {"cr": cr, "m": cr.asarray(ARRAYS["m"]), "v": cr.asarray(ARRAYS["v"])})


def test_only_the_exponents_that_count_are_refused():
    arrays = {"k": np.int32([3, -1, 0, -2])}
    agree("r = k * 0; np.power(2, k, out=r, where=k >= 0); r, k[k >= 0] ** k[k >= 0]", arrays)
    triples = cr.asarray(np.int32([[1, 2, 3, -1]])).view(cr.vec.int3)
    assert cr.lanes(triples**triples).tolist() == [[[1, 4, 27]]]


def test_a_refused_value_changes_nothing_in_a_compiled_function():
    a, raise_in_place = cr.arange(3), cr.compile(lambda a, k: a.__ipow__(k))
    raise_in_place(a, cr.asarray([2, 2, 2]))
    with pytest.raises(ValueError, match="negative power"):
        raise_in_place(a, cr.asarray([2, 2, -1]))
    assert a.tolist() == [0, 1, 4]


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_bessel_functions_of_tiny_and_huge_arguments(dtype):
    limits = np.finfo(dtype)
    orders = np.array([0, 1, 2, 2000], dtype)[:, None]
    x = np.array([4 * limits.tiny, 1e-36, 1e-18, limits.eps / 2, limits.eps], dtype)
    half = x.astype("f8") / 2
    with np.errstate(over="ignore"):
        first = np.array([half**0, half, half**2 / 2, half * 0]).astype(dtype)
        second = special.yn(orders.astype(int), 2 * half).astype(dtype)
    np.testing.assert_allclose(cr.jn(orders, x).get(), first, 16 * limits.eps, limits.tiny)
    np.testing.assert_allclose(cr.yn(orders, x).get(), second, 16 * limits.eps)
    assert cr.i0(np.array([1e4, -limits.max], dtype)).tolist() == [np.inf, np.inf]


@needs_doubles
def test_a_gradient_between_places_keeps_infinities_and_skips_an_unweighted_nan():
    arrays = {"y": np.array([1, 2, np.inf, 4, 5, np.nan, 7, 8, 9]), "x": np.arange(9.0)}
    agree("np.gradient(y, x), np.gradient(y, x * x, edge_order=2)", arrays, rtol=1e-13)
