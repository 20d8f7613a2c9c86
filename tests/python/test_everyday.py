"""NumPy's everyday helpers and keywords, on plain arrays, on views and on empty arrays."""

import io

import numpy as np
import pytest

import claret as cr
from judge import agree, needs_doubles

RANDOM = np.random.default_rng(0)
ARRAYS = {
    "mat": RANDOM.standard_normal((4, 6)),
    "vec": RANDOM.standard_normal(6),
    "ints": RANDOM.integers(0, 9, (4, 6)),
    "cx": RANDOM.standard_normal(6) + 1j * RANDOM.standard_normal(6),
    "mask": RANDOM.random((4, 6)) < 0.6,
    "many": RANDOM.standard_normal(300) ** 3,
}
METHODS = "inverted_cdf averaged_inverted_cdf closest_observation interpolated_inverted_cdf hazen "
METHODS += "weibull linear median_unbiased normal_unbiased lower higher midpoint nearest"

#: Each is a function of one array of any values, and meets a plain one, a view and an empty one.
OF_ANY_MATRIX = [
    "np.atleast_3d(a), np.atleast_2d(a, a[0]), np.dstack([a, a]), np.rollaxis(a[None], 2, 1)",
    "np.hsplit(a, [2]), np.vsplit(a, 2), np.dsplit(a[None], [1])",
    "np.block([[a, a], [a[:1], a[:1]]])",
    "np.delete(a, -1, 0), np.delete(a, [0, 0, 3], 0), np.delete(a, slice(None, None, 2))",
    "np.insert(a, 1, 7, 0), np.insert(a, [2, -4, 2], a[:3], 0), np.insert(a, [0], a[:2], 0)",
    "np.resize(a, (5, 7)), np.resize(a, 2), np.diagflat(a[0], 1), np.trim_zeros(a * (a > 0.5))",
    "np.select([a > 1, a < 0], [a, 2], -1), np.choose(a > 0, [a, 5]), a.compress([0, 1], 0)",
    "np.extract(a > 0, a), np.piecewise(a, [a < 0, a > 1], [np.negative, 9, np.square])",
    "b = a.copy(); np.place(b, b > 0, [1, 2, 3]); np.putmask(b, b < 0, [7, 8]); b",
    "b = a.copy(); np.fill_diagonal(b.T, [1, 2]); c = a.T.copy(); "
    "np.fill_diagonal(c[:, :2], 5, True); b, c",
    "np.triu_indices_from(a, 1), np.tril_indices_from(a, -1), a[np.ix_([True, False, True, True])]",
    "np.packbits(a > 0, 1)",
    "np.unpackbits(np.packbits(a > 0, bitorder='little'), count=a.size + a.size // 2)",
    "a.byteswap().view('u8'), np.spacing(a), np.float_power(abs(a), 2), np.i0(9 * a)",
    "np.unwrap(9 * a), np.unwrap(9 * a, 4, 0, period=3), np.ediff1d(a, 1.0, [2.0, 3])",
    "np.iscomplex(a), np.isreal(a * 1j), np.real_if_close(a + 1e-20j), np.sort_complex(a)",
    "a.flat[::5], np.matvec(a, a[0]), np.vecmat(a.T * 1j, a), np.vander(a[0], 3, True)",
    "b = a.T.copy().T; b.flat[1::3] = [1, 2]; b",
    "a.sum(0, where=a > 0), a.max(1, where=a > 0, initial=-1), np.all(a > 1, where=a > 0)",
    "a.mean(1, where=a > 0), a.std(0, ddof=1, where=a > -1), np.nanvar(a, where=a > 0)",
    "np.add.reduceat(a, [0, 3, 1, 2]), np.maximum.reduceat(a, [1]), np.var(a, mean=a[:1])",
    "np.concatenate([a, a], dtype='f4', casting='same_kind') > 0, np.trace(a, dtype=complex)",
    "np.apply_over_axes(np.sum, a, [0, 1]), xp.r_['0,2', a, a[0]], xp.c_[a, 1:5]",
    "np.pad(a, ((1, 2), (0, 3)), constant_values=((1, 2), (3, 4))), np.pad(a, {1: 2})",
]


@needs_doubles
@pytest.mark.parametrize("source", OF_ANY_MATRIX)
def test_of_any_matrix(source):
    for form in ("mat", "np.repeat(mat, 2, 1)[::-1, 1::2]", "mat[:, :0]"):
        agree(f"a = {form}; {source}", ARRAYS, rtol=1e-13, size=1)


@pytest.mark.parametrize(
    "source",
    [
        "xp.mgrid[0:3, -1:1:4j], xp.ogrid[:2, 1:7:2], xp.mgrid[2:5], xp.r_[0, vec, 1:2:3j]",
        "xp.indices((2, 3)), xp.indices((2, 0), float, True), xp.diag_indices(2, 3)",
        "xp.fromfunction(lambda i, j: i * j, (2, 3)), xp.mask_indices(3, np.triu, 1)",
        "np.apply_along_axis(lambda v: np.outer(v[:2], v[:3]), 0, mat[:, :2])",
        "xp.vectorize(lambda x, y: x if x > y else y)(vec, 0.5)",
        "[w(n) for w in (xp.bartlett, xp.blackman, xp.hamming, xp.hanning) for n in (0, 1, 6)]",
        "xp.kaiser(7, 30), xp.geomspace(-1, -1e3, 4), xp.geomspace(vec**2, 1j, 3, axis=1)",
        "xp.linspace(vec, 2, 3, retstep=True, axis=-1), xp.logspace(0, 1, 3, base=[2, 3])",
        "np.take(ints, ints - 5, 0, mode='wrap'), np.take(vec, ints * 2 - 3, mode='clip')",
        "np.put(vec, [7, -9, 2], [1, 2], mode='clip'); vec, np.choose(ints, mat, mode='wrap')",
        "np.unravel_index(ints, (2, 5), 'F')",
        "np.ravel_multi_index(ints[:2], (3, 4), ('wrap', 'clip'), 'F')",
        "np.setxor1d(ints[0], ints[1]), np.intersect1d(ints[0], ints[1:], return_indices=True)",
        "np.cross(mat[:3].T, mat[1:], axisb=0, axisc=0)",
        "np.einsum('ij->j', ints.astype('int16'), dtype=vec.dtype)",
        "np.average(mat, 1, vec**2, True), np.average(mat, returned=True)",
        "np.cov(mat, fweights=ints[0], aweights=vec**2), np.cov(cx, aweights=vec**2, bias=True)",
        "[np.gradient(mat, np.cumsum(vec**2 + 1), axis=1, edge_order=k) for k in (1, 2)]",
        "np.interp(9 * vec, 5 * mat[0], mat[1], period=7), np.unwrap(ints, period=4)",
        "[np.pad(ints, (2, 1), m, stat_length=(2, 3)) "
        "for m in ('maximum', 'minimum', 'mean', 'median')]",
        "np.pad(mat, 2, 'linear_ramp', end_values=(1, -1)), np.pad(ints, 3, 'linear_ramp')",
        "np.pad(vec, 2, 'mean')",
        "[np.pad(ints[:, :n], 9, m, reflect_type='odd') for m in ('reflect', 'symmetric') "
        "for n in (1, 3)]",
        "np.pad(vec, 2, lambda line, widths, axis, _: line[: widths[0]].fill(3))",
        f"[np.quantile(ints, [0, 0.25, 0.3, 0.5, 1], 1, method=m) for m in {METHODS.split()}]",
        "np.quantile(mat, [0, 0.4, 1], 1, method='inverted_cdf', weights=ints[0])",
        "np.nanpercentile(np.where(mask, mat, nan), 60, 1, method='inverted_cdf', "
        "weights=ints + 1)",
        "[np.histogram_bin_edges(many, r) "
        "for r in ('auto', 'doane', 'fd', 'rice', 'scott', 'sqrt', 'sturges')]",
        "np.histogram(ints, 'stone'), np.histogram(ints[:0], 'auto')",
        "np.histogram(many, 'fd', (0, 1))",
        "np.histogram2d(many, many[::-1], (3, [-1, 0, 2]))",
        "np.histogramdd(mat.T[:, :3], 2, None, True, vec**2)",
        "np.polyadd(vec, cx[:2]), np.polysub(ints[0, :2], ints[1])",
        "np.polymul(vec * (vec < 0), cx)",
        "np.polydiv(vec, vec[:3]), np.polyder(ints[0], 2), np.polyint(vec, 2, [1, 2])",
        "np.poly(mat[:, :4])",
        "p = xp.poly1d(vec[:3]); "
        "(p**2 - 2 * p.deriv() + p(p)).integ().coeffs, p(mat), p[1], p.order",
        "xp.lib.stride_tricks.as_strided(vec[1:], (3, 2), (vec.itemsize, -vec.itemsize))",
        "np.shares_memory(vec[::2], vec[1::2]), np.shares_memory(vec[::2], vec[::3])",
        "xp.isscalar(vec[0])",
        "np.array_equiv(vec, vec[None]), xp.require(mat, None, 'F').flags.f_contiguous",
        "np.min_scalar_type(ints[0, 0])",
        "vec.partition(2); vec[2], xp.broadcast(mat, vec).size, np.fft.fft(vec, out=cx), cx",
    ],
)
def test_numpy_agrees(source):
    agree(source, ARRAYS, rtol=1e-12, size=10)


@pytest.mark.parametrize(
    ("source", "error", "message"),
    [
        ("np.delete(a, 6)", IndexError, "delete: index 6 is out of range"),
        ("np.insert(a, [0, -7], 1)", IndexError, "insert: index -7 is out of range"),
        ("np.choose(a, [1, 2])", ValueError, "choose: an index names none of the 2"),
        ("a.max(where=a > 0)", ValueError, "max: .* needs an initial value"),
        ("np.add.reduceat(a, [6])", IndexError, "out of range for an axis of extent 6"),
        ("np.pad(a, 1, 'wrap', stat_length=2)", ValueError, "takes no stat_length"),
        ("np.quantile(a, 0.5, weights=a)", ValueError, "only the method inverted_cdf"),
        ("np.stack([a, a / 2], dtype=int)", TypeError, "stack: the casting rule forbids"),
        ("np.sort(a, order='x')", ValueError, "order names fields"),
        ("xp.lib.stride_tricks.as_strided(a, (7,))", ValueError, "reaches outside the array"),
        ("xp.lib.stride_tricks.as_strided(a, (7,), check_bounds=False)", ValueError, "outside"),
        ("xp.lib.stride_tricks.as_strided(a, (2,), (0,)).fill(0)", ValueError, "read-only"),
        ("xp.errstate(divide='raise')", ValueError, "reports no floating-point errors"),
    ],
)
def test_what_cannot_be_honoured_is_refused(source, error, message):
    with pytest.raises(error, match=message):
        eval(source, {"np": np, "xp": cr, "a": cr.arange(6)})


def test_like_gives_its_queue():
    like = cr.zeros(1, device=cr.Queue())
    made = [cr.ones(2, like=like), cr.asarray([1], like=like), cr.arange(2, like=like)]
    assert [array.device for array in made] == [like.device] * 3


@pytest.mark.parametrize("shape", [(), (5,), (40, 50)])
def test_printing_follows_numpys_options(shape):
    host = RANDOM.standard_normal(shape).astype("f")
    with cr.printoptions(precision=2, suppress=True, edgeitems=2, linewidth=40):
        assert str(cr.asarray(host)) == str(host)
        assert repr(cr.asarray(host)) == repr(host).capitalize()
    assert np.array2string(cr.asarray(host), separator=";") == np.array2string(host, separator=";")


def test_text_files_and_file_objects(tmp_path):
    a = cr.arange(6, dtype="f").reshape(2, 3).T
    np.savetxt(tmp_path / "a.csv", a, delimiter=",", header="x,y")
    a.tofile(tmp_path / "a.bin")
    cr.save(single := io.BytesIO(), a)
    cr.savez(archive := io.BytesIO(), a=a)
    found = [
        cr.loadtxt(tmp_path / "a.csv", "f", delimiter=","),
        cr.fromfile(tmp_path / "a.bin", "f").reshape(3, 2),
        cr.load(io.BytesIO(single.getvalue())),
        cr.load(io.BytesIO(archive.getvalue()))["a"],
    ]
    assert [(type(x), x.tolist()) for x in found] == [(cr.ndarray, a.tolist())] * 4
