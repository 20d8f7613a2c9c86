"""The derivative of each kind of op, to the second order, and its batched form."""

import inspect
import pydoc
import re

import numpy as np
import pytest

import claret as cr
from derivative_judge import (
    assert_batches,
    assert_derivatives,
    assert_second_derivatives,
    interpreted,  # noqa: F401
)
from judge import needs_doubles
from manual import python

pytestmark = needs_doubles

RANDOM = np.random.default_rng(0)


def complex_normal(*shape):
    return RANDOM.standard_normal(shape) + 1j * RANDOM.standard_normal(shape)


#: The variables of the expressions below, of which each uses some.
VARIABLES = {
    "s": np.array(0.7),
    "p": RANDOM.uniform(0.1, 0.9, (3, 4)),
    "q": RANDOM.uniform(1.1, 2.9, 4),
    "v": RANDOM.standard_normal(4),
    "x": RANDOM.standard_normal((3, 4)),
    "y": RANDOM.standard_normal((3, 4)),
    "t": RANDOM.standard_normal((2, 3, 4)),
    "m": RANDOM.standard_normal((4, 4)) + 3 * np.eye(4),
    "w": RANDOM.standard_normal(9),
    "u": RANDOM.standard_normal(40),
    "im": RANDOM.standard_normal((10, 12)),
    "z": complex_normal(3, 4),
    "c": complex_normal(4),
    "h": complex_normal(4, 4) + 3 * np.eye(4),
}


def after(target, statement, **others):
    """The target, once a statement has written to it under the name `a`."""
    exec(statement, NAMES | others | {"a": target})
    return target


NAMES = vars(cr) | vars(cr.linalg) | {"after": after, "np": np, "la": cr.linalg, "cr": cr}
NAMES |= vars(cr.lib.stride_tricks) | {"draws": lambda: cr.random.default_rng(0)}
NAMES |= {name: getattr(cr.scipy, name) for name in ("special", "ndimage", "signal", "sparse")}
NAMES |= {
    name: getattr(cr, name)
    for name in ("diagonal", "trace", "cross", "outer", "matmul", "tensordot")
}
NAMES |= {"sf": cr.scipy.fft, "si": cr.scipy.interpolate, "sd": cr.scipy.spatial.distance}
NAMES |= {"emath": cr.emath, "series": cr.polynomial.polynomial, "knots": np.arange(-4.0, 5)}
NAMES |= {"sla": cr.scipy.linalg, "j": np.array([2, 0, 2, 1]), "mask": RANDOM.random((3, 4)) < 0.5}

EXPRESSIONS = """
x + v; x - v; x * v; x / q; 2 / q; x / 3; -x; +x; x % q; fmod(x, q); p ** v; x ** 3; x ** 2; 2 ** x
abs(x); fabs(x); sign(x) * x; square(x); reciprocal(q); copysign(x, v); heaviside(x * 0, y)
nextafter(x, 9); maximum(x, v); minimum(x, v); fmax(x, v); fmin(x, v); clip(x, -0.5, p)
where(x > 0, v, y); floor(x) * x; sqrt(p); cbrt(x); hypot(x, v); exp(x); exp2(x); exp10(x); expm1(x)
log(p); log2(p); log10(p); log1p(p); logaddexp(x, v); logaddexp2(x, v); sin(x); cos(x); tan(p)
asin(p); acos(p); atan(x); atan2(x, v); sinh(x); cosh(x); tanh(x); asinh(x); acosh(q); atanh(p)
sinpi(x); cospi(x); deg2rad(x); rad2deg(x); erf(x); erfc(x); gamma(q); lgamma(x); jn(2, q); yn(1, q)
i0(x * 12); sinc(x); ldexp(x, j); frexp(x); modf(x)
special.erfinv(p); special.erfcinv(p); special.digamma(x); special.expit(x); special.logit(p)
special.ndtr(x); special.ndtri(p); special.xlogy(x * 0 + x - x[0], q); special.logsumexp(x, 1)
special.logsumexp(x * 0 + s); special.softmax(x, 1); special.log_softmax(x)
special.logsumexp(x, b=p); special.gammaln(q)
z * c; z / c; z * x; z ** c; z ** 3; abs(z); sign(z); conj(z); z.real * z.imag; angle(z); x + 1j * y
z / 2j; sqrt(z); exp(z); log(z); log1p(z); sin(z); cos(z); tan(z); asin(z); acos(z); atan(z)
sinh(z); tanh(z); asinh(z); acosh(z); atanh(z); z.view(float) ** 2; x.view(complex) ** 2
x.astype(complex) * c; x.T; x[::-1, 1::2] * 2; x.reshape(4, 3).T.ravel()
broadcast_to(v, (3, 4)) * x; diagonal(m) ** 2; x[0, 0] * x
sliding_window_view(u, 3) ** 2; sliding_window_view(u, 20) ** 2; x.copy(order="F") * y
full((2, 4), v); concatenate([x, y * y, ones((1, 4), int)]); stack([x, y], -1); pad(x, 1)
pad(x, 2, "reflect"); roll(x, (1, -1), (0, 1))
tile(x, 2); repeat(x, j, 1); tril(m); diag(v); flip(x); diff(x); gradient(x); kron(x, v)
linspace(s, v, 3); x[j[:3] % 3]; x[:, j] ** 2; t[:, j, j]; take(x, j); x[mask]; x[mask].sum()
take_along_axis(x, argsort(y), 1); after(x, "a[1:] = a[:-1] ** 2")
after(x, "a[:, 1:] += b[:, 1:] * a[:, :-1]", b=y); after(x, "a *= a"); after(x, "a -= a[0]")
after(x, "a[0] = 1"); after(x * 2, "a[...] = 1") * x; after(zeros((3, 4)), "a[1] = b", b=v)
after(x, "a.fill(b)", b=s); after(x, "a[mask] = b", b=s); after(x, "a[mask] *= b[mask]", b=y)
after(x, "a[:, j] = b", b=y); after(x, "a[:, j] += b", b=v)
after(x, "add.at(a, (0, j), b)", b=v); after(x, "maximum.at(a, (0, j), b)", b=v)
after(x, "subtract.at(a, j, b)", b=s); after(x, "sin(b, out=a, where=mask)", b=y)
after(x, "copyto(a, b)", b=v); after(z, "a.imag = b", b=x); after(m, "fill_diagonal(a, b)", b=v)
x.sum(); t.sum((0, 2), keepdims=True); x.mean(0); x.sum(1, where=mask, initial=2)
x.mean(where=mask); x.max(1); x.min(); x.max(0, initial=0.1); x.prod(1); t.prod((0, 1)); z.prod()
x.var(1); x.std(); ptp(x); average(x, 1, q); logaddexp.reduce(x, 1)
nansum(where(mask, nan, x) ** 3); nanmean(where(mask, nan, x)); nanmax(where(mask, nan, x)); cov(x)
corrcoef(x); trapezoid(x, v); cumsum(x, 1); cumprod(x); maximum.accumulate(x, 1)
logaddexp.accumulate(x); sort(x); median(u); quantile(x, 0.3, 1); partition(u, 5)[5]
bincount(j, v); histogram(arange(4.0), 3, weights=v)[0]; interp(v, arange(4.0) - 2, q)
polyval(v, x); unique(u); x @ m; v @ m; x @ v; v @ q; t @ m; m[:2, :3] @ t; z @ h; vdot(z, z * c)
einsum("ijk,kl,j->il", t, m, x[:, 0]); outer(v, q); cross(x[:, :3], y[:, 1:])
fft.fft(z); fft.ifft(z, norm="ortho"); fft.fft2(x); fft.rfft(x); fft.rfft(w); fft.irfft(z)
fft.irfft(z, 7); fft.rfftn(t); fft.irfftn(z); fft.hfft(z)
convolve(u, v); convolve(u, w, "same"); correlate(u, w); correlate(z.ravel(), c, "full")
signal.fftconvolve(im, x); signal.convolve(im, x, "same")
signal.lfilter(v, concatenate([q[:1] * 3, p[0]]), x); signal.lfilter([1], [1, -0.5], z)
signal.resample_poly(u, 3, 2); signal.hilbert(u)
ndimage.correlate1d(im, w); ndimage.correlate1d(im, v - v[0], 0); ndimage.gaussian_filter(im, 1.5)
ndimage.convolve(im, x, mode="wrap"); ndimage.sobel(im)
ndimage.uniform_filter(im, 3); ndimage.laplace(im); ndimage.zoom(im, 1.5, order=1)
ndimage.shift(im, 0.3); ndimage.map_coordinates(im, p[:2] * 8)
ndimage.maximum_filter(im, 3); ndimage.median_filter(im, 3); ndimage.rotate(im, 20, order=1)
sparse.coo_array((v, (j, j[::-1])), (3, 4)) @ q; sparse.coo_array((v, (j, j[::-1])), (3, 3)).T @ x
sparse.coo_array((v, (j, j)), (3, 3)).toarray()
solve(m, v); solve(h, z.T); inv(m); inv(h); det(m); det(h); det(z[:, 1:]); det(outer(v, q)[1:, 1:])
det(t[:, 1:, 2:]); slogdet(m); slogdet(h); matrix_power(m, 3); sla.expm(m / 3); la.norm(x)
la.norm(x, 2); la.norm(z, "nuc"); cholesky(m @ m.T + tril(m) / 9); cholesky(h @ h.conj().T)
sla.solve_triangular(m, x.T); sla.solve_triangular(h, c, "C", True, True)
sla.solve_banded((1, 1), x + [[0], [5], [0]], v); sla.solve_banded((2, 0), z + [[5], [0], [0]], h)
sla.cho_solve((m, True), v); sla.lu(m)[1:]; sla.lu(x)[1:]; sla.lu(z.T)[1:]
sla.lu_solve(sla.lu_factor(m), v); qr(x); qr(x.T); qr(z.T); qr(z); qr(m, "r")
eigvalsh(m); eigvalsh(h, "U"); abs(eigh(m)[1]); abs(eigh(h)[1]); eigvals(m); eig(h); svdvals(x)
svdvals(z.T); [abs(a) for a in svd(x, False)]; [abs(a) for a in svd(z.T, False)]
(lambda r: r[0] @ r[2][:3])(svd(z)); pinv(x); pinv(z.T); pinv(eye(4) * s); cond(m)
lstsq(x.T, v); lstsq(z, c[:3]); lstsq(im.T[:, :3], im.T[:, 0] * 2)[0]; polyfit(u, u ** 3, 2)
sparse.linalg.cg(m @ m.T, v, rtol=1e-14)[0]; sparse.linalg.gmres(h, c, rtol=1e-14)[0]
sparse.linalg.bicgstab(m, v, rtol=1e-14)[0]
sparse.linalg.lsqr(x.T, v, 0.5, atol=1e-15, btol=1e-15)[0]
add(x, v) * subtract(x, v) * multiply(x, v) * divide(x, q)
pow(p, v) * float_power(p, v) * negative(x) * positive(x); remainder(x, q); divmod(x, q)[1]
(ceil(x) + rint(x) + round(x) + trunc(x) + floor_divide(x, q) + logb(x) + spacing(x)) * x
if_positive(x, x, y); nan_to_num(where(mask, nan, x)); real_if_close(x + 0j)
[f(x) ** 2 for f in (asarray, asanyarray, array, asarray_chkfinite, ascontiguousarray)]
[f(x) ** 2 for f in (asfortranarray, require, copy, ravel, real, imag)]; array([[s, s * s], [1, s]])
astype(x, complex); [f(x) ** 2 for f in (atleast_1d, atleast_2d, atleast_3d, fliplr, flipud, rot90)]
[f(x) ** 2 for f in (squeeze, transpose, matrix_transpose, triu, diagflat)]; full_like(x, s)
resize(x, (5, 3)); expand_dims(x, 1) * moveaxis(t, 0, 1)
rollaxis(t, 1) * swapaxes(t, 0, 1) * permute_dims(t, (1, 0, 2)); reshape(x, -1)
as_strided(u, (3, 2), (16, 8)) ** 2
[f([x, y]) for f in (hstack, vstack, dstack, column_stack, block)]; append(x, v); insert(v, 1, s)
delete(x, 1, 1); r_[v, s]; c_[v, q]; sla.block_diag(x, m); meshgrid(v, q); broadcast_arrays(x, v)
[*split(x, 3), *array_split(v, 3), *hsplit(x, 2), *vsplit(x, 3), *dsplit(t, 2), *unstack(x)]
ediff1d(v); trim_zeros(v); vander(v); unwrap(u * 3); logspace(s, 2, 4); geomspace(s, q, 3)
choose(j[:1], x); compress(mask[0], v); extract(mask, x); select([x > 1, x < 0], [y, v], s)
piecewise(x, [x < 0], [sin, square]); after(x, "put(a, j[:2], b)", b=s)
after(x, "put_along_axis(a, j[:3, None], b, 1)", b=s); after(x, "putmask(a, mask, b)", b=y)
after(x, "place(a, mask, b)", b=v); apply_along_axis(cumsum, 1, x); apply_over_axes(prod, t, [0, 2])
fromfunction(lambda k: k * s, (3,)); cumulative_sum(v); cumulative_prod(v, include_initial=True)
trace(m); var(x) * std(x) * mean(x)
[f(where(mask[0], nan, x)) for f in (nancumsum, nancumprod, nanmedian)]
[f(where(mask[0], nan, x)) for f in (nanmin, nanprod, nanstd, nanvar)]; nanquantile(x, 0.3)
nanpercentile(x, 40, 0); percentile(u, [10, 45]); max(x) * min(x) * sum(x)
subset_sum(j, v) * subset_dot(j, v, q) * subset_max(j, v) * subset_min(j, v); sort_complex(c)
unique_values(u); unique_all(v)[0]; unique_counts(v)[0]; unique_inverse(v)[0]
union1d(v, q); setxor1d(v, q); setdiff1d(v, q); intersect1d(v, v[1:])
histogram_bin_edges(stop_gradient(u), 3, (-9, 9)) * s; interp(v, sort(w) * 2, w)
histogram2d(j, j, 2, weights=v)[0]; histogramdd([j], 2, weights=v, density=True)[0]
kaiser(5, 2.0) * s; dot(x, v); inner(x, y); matmul(x, m); matvec(x, v); vecmat(v, m); vecdot(z, c)
tensordot(t, x, 2); multi_dot([x, m, m]); tensorinv(m.reshape(4, 2, 2), 1)
tensorsolve(m.reshape(4, 2, 2), v); vector_norm(x, ord=3); matrix_norm(x, ord=1)
sla.cho_factor(m @ m.T)[0]; poly(v); polyadd(v, w); polysub(v, w); polymul(v, w); polydiv(w, q)
polyder(w); polyint(v); poly1d(v)(x); abs(roots(q))
fft.fftn(t); fft.ifftn(t); fft.ifft2(z); fft.rfft2(x); fft.irfft2(z); fft.ihfft(v)
fft.fftshift(x) * fft.ifftshift(y); ndimage.affine_transform(im, [0.7, 0.9], 0.3, order=1)
stack(ndimage.center_of_mass(p)); ndimage.convolve1d(im, v); ndimage.correlate(im, x)
ndimage.gaussian_filter1d(im, 1); ndimage.prewitt(im)
[f(im, 3) for f in (ndimage.grey_closing, ndimage.grey_dilation, ndimage.grey_erosion)]
[f(im, 3) for f in (ndimage.grey_opening, ndimage.minimum_filter)]; ndimage.rank_filter(im, 2, 3)
ndimage.percentile_filter(im, 30, 3)
[f(im, 3) for f in (ndimage.maximum_filter1d, ndimage.minimum_filter1d)]
ndimage.uniform_filter1d(im, 3); signal.convolve2d(im, x); signal.correlate2d(im, x, "same")
signal.correlate(u, v); signal.stft(u, nperseg=8)[2]
signal.sosfilt(concatenate([v[:3], [1], p[0, :2] / 2])[None], u)
signal.sosfiltfilt([[1, 2, 1, 1, -0.5, 0.2]], u)
[f(x) @ v for f in (sparse.csr_array, sparse.csc_array)]
sparse.diags_array([v, q[1:]], offsets=[0, 1]) @ v; sparse.diags(v).sum()
sparse.kron(x, m).toarray(); sparse.kronsum(m, m).toarray(); sparse.linalg.norm(sparse.csr_array(x))
[f(v, q) for f in (draws().normal, draws().uniform, draws().laplace)]
[f(v, q) for f in (draws().logistic, draws().gumbel, draws().lognormal)]; draws().exponential(q)
draws().rayleigh(q); draws().gamma(2, q); draws().pareto(q); draws().power(q); draws().weibull(q)
draws().triangular(-q, p[0], q); draws().wald(q, p); draws().permutation(x); draws().choice(v, 3)
[f(5 * x) for f in (special.j0, special.j1, special.i1, special.i0e, special.i1e)]
[f(q**3) for f in (special.y0, special.y1, special.k0, special.k1, special.k0e, special.k1e)]
special.j1(s - 0.7) + special.i1(s - 0.7); special.erfcx(q**3); special.erfcx(v)
special.betaln(p, q**3); special.beta(q, p); special.gammainc(2.5, q); special.gammaincc(0.5, q)
special.betainc(2, 3.5, p); special.betaincc(0.5, 2, p); emath.sqrt(v); emath.logn(q, p)
[f(p) for f in (emath.arccos, emath.arcsin, emath.arctanh)]
[f(x) for f in (sf.dct, sf.idct, sf.dst, sf.idst)]; sf.dctn(x, 1); sf.idctn(z, 4); sf.dstn(t, 1)
sf.idstn(x, norm="ortho"); sf.hfftn(z); sf.hfft2(z); sf.ihfftn(x); sf.ihfft2(x)
series.polyval(x, v); cr.polynomial.laguerre.lagval2d(x, y, m)
cr.polynomial.hermite.hermvander(v, 3)
cr.polynomial.chebyshev.chebfit(w, u[:9], 2); sla.toeplitz(v, w); sla.circulant(x); sla.hankel(v)
[f(x, j % 2, [0, 1]) for f in (ndimage.minimum, ndimage.maximum, ndimage.median)]
[f(x, j % 2, [0, 1]) for f in (ndimage.variance, ndimage.standard_deviation)]
[f(im, 3) for f in (ndimage.white_tophat, ndimage.black_tophat)]
[f(im, 3) for f in (ndimage.morphological_gradient, ndimage.morphological_laplace)]
[f(im, 1) for f in (ndimage.gaussian_laplace, ndimage.gaussian_gradient_magnitude)]
[f(z, 0.7) for f in (ndimage.fourier_gaussian, ndimage.fourier_uniform)]
[f(z, 0.7) for f in (ndimage.fourier_ellipsoid, ndimage.fourier_shift)]
ndimage.distance_transform_edt(im > -0.9) * im; signal.oaconvolve(u, v); signal.detrend(x)
signal.filtfilt(v, concatenate([[2], p[0, :2] / 2]), u); signal.lfilter_zi(v, q)
signal.sosfilt_zi(concatenate([v[:3], q[:3]])[None]); signal.savgol_filter(u, 7, 2)
signal.resample(w, 14); signal.resample(z, 2); signal.welch(u, nperseg=8)[1]
signal.csd(u, w, nperseg=8)[1]; signal.periodogram(w)[1]
si.interpn([knots[3:6], knots[2:6]], x, p[:, :2] - 0.5); si.interp1d(knots, w, "cubic")(v)
si.RegularGridInterpolator([knots + w / 9], u[:9])(v); si.interp1d(knots + w / 9, u[:9])(v)
si.CubicSpline(knots + w / 9, u[:9])(x); si.CubicSpline(knots, w).integrate(s, 2)
sd.cdist(x, y); sd.cdist(x, y, "cosine"); sd.squareform(sd.pdist(x, "minkowski", p=3))
sparse.csr_array(x).max(0); (sparse.csr_matrix(m) ** 2).toarray()
(sparse.csr_array(x) * sparse.csr_array(y) ** 2).reshape(2, 6).toarray()
[f([sparse.csr_array(x), y]).toarray() for f in (sparse.hstack, sparse.vstack, sparse.block_diag)]
[f([[x, None], [None, m]]).toarray() for f in (sparse.bmat, sparse.block_array)]
after(x, "draws().shuffle(a)"); draws().multivariate_normal(v, m @ m.T, method="cholesky")
"""
CASES = [case for line in EXPRESSIONS.strip().splitlines() for case in line.split("; ")]
#: These look at their items on the host.
LOOPING = re.compile(
    r"unique|lstsq|polyfit|expm\(|sparse\.linalg|eigvals\(|eig\(|"
    r"chkfinite|real_if_close|trim_zeros|geomspace|poly(mul|div|1d)|roots|draws|"
    r"emath|sparse.*\*\*|chebfit|si\."
)


def function_of(case):
    """The expression as a function of its variables, and the values of those."""
    outside = re.sub(r'"[^"]*"|\w+=', "", case)
    names = [name for name in VARIABLES if re.search(rf"(?<![.\w]){name}\b", outside)]
    return eval(f"lambda {', '.join(names)}: {case}", NAMES), [VARIABLES[name] for name in names]


@pytest.mark.parametrize("case", CASES)
def test_first_derivatives(case):
    assert_derivatives(*function_of(case))


@pytest.mark.parametrize("case", CASES)
def test_second_derivatives(case):
    assert_second_derivatives(*function_of(case))


@pytest.mark.parametrize("case", CASES)
def test_batches(case):
    function, hosts = function_of(case)
    may_loop = bool(LOOPING.search(case))
    assert_batches(function, hosts, may_loop=may_loop)
    for k in range(len(hosts) if len(hosts) > 1 else 0):
        assert_batches(
            function, hosts, tuple(-1 if n == k else None for n in range(len(hosts))), may_loop
        )


WITHOUT_DERIVATIVE = {
    "its results are integers or truth values": """
        all allclose any argmax argmin argpartition argwhere array_equal array_equiv bitwise_and
        bitwise_count bitwise_invert bitwise_left_shift bitwise_or bitwise_right_shift bitwise_xor
        count_nonzero digitize equal flatnonzero gcd greater greater_equal isclose iscomplex
        isfinite isin isinf isnan isneginf isposinf isreal ix_ lcm less less_equal lexsort
        logical_and logical_not logical_or logical_xor nanargmax nanargmin nonzero not_equal
        packbits ravel_multi_index searchsorted signbit unpackbits unravel_index matrix_rank
        binary_closing binary_dilation binary_erosion binary_fill_holes binary_opening label
        find_objects minimum_position maximum_position
        binomial geometric hypergeometric logseries multinomial negative_binomial poisson zipf""",
    "it reads no float items": """
        bartlett blackman hamming hanning empty empty_like ones_like zeros_like identity indices tri
        diag_indices diag_indices_from mask_indices tril_indices tril_indices_from triu_indices
        triu_indices_from mgrid ogrid fftfreq rfftfreq generate_binary_structure get_window
        eye_array rand randn random_sample randint random_integers bytes standard_cauchy
        standard_exponential standard_normal random default_rng shape seed get_state set_state
        broadcast_shapes can_cast common_type isdtype
        iscomplexobj isfortran isrealobj isscalar may_share_memory shares_memory ndim size
        promote_types result_type vector_dtype issparse isspmatrix isspmatrix_coo
        isspmatrix_csc isspmatrix_csr next_fast_len prev_fast_len random_array savgol_coeffs""",
    "it takes items to or from the host, where a gradient is refused": """
        from_dlpack frombuffer fromfile fromiter fromstring genfromtxt load loadtxt save savetxt
        savez savez_compressed map_parts load_npz save_npz extrema to_device
        format_float_positional format_float_scientific
        min_scalar_type array2string array_repr array_str""",
    "it samples by rejection, which is not smooth in its shape parameter": """
        chisquare dirichlet noncentral_chisquare noncentral_f standard_gamma standard_t
        vonmises""",
    "it has no rule, and says so": "eigsh lanes",
    "it takes functions": """
        checkpoint compile grad hessian jacobian jvp value_and_grad vjp vmap minimize least_squares
        aslinearoperator""",
    "it concerns devices or settings": """
        cache_info clear_cache default_device default_queue devices errstate eval explain
        find_device finish_builds local_memory platforms set_default_queue seterr stats
        synchronize version wait""",
}


def test_each_public_function_is_judged_above_or_is_listed():
    judged = set(re.findall(r"\w+", EXPRESSIONS))
    others = set()
    for path, module in python.read().items():
        if not path.startswith(
            (
                "claret.dask",
                "claret.mpi",
                "claret.opencl",
                "claret.pyopencl",
                "claret.vec",
                "claret.scipy.signal.windows",
                "claret.cupy",
            )
        ):
            for entry in module.entries:
                names = [name.rpartition(".")[2] for name in entry.names]
                if judged.isdisjoint(names) and not inspect.isclass(pydoc.locate(entry.names[0])):
                    others.add(names[0])
    assert others == {name for names in WITHOUT_DERIVATIVE.values() for name in names.split()}
