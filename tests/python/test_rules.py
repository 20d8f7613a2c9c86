"""The derivative of each kind of op, to the second order, and its batched form."""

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
NAMES |= {name: getattr(cr.scipy, name) for name in ("special", "ndimage", "signal", "sparse")}
NAMES |= {
    name: getattr(cr, name)
    for name in ("diagonal", "trace", "cross", "outer", "matmul", "tensordot")
}
NAMES |= {"sla": cr.scipy.linalg, "j": np.array([2, 0, 2, 1]), "mask": RANDOM.random((3, 4)) < 0.5}

EXPRESSIONS = """
x + v; x - v; x * v; x / q; 2 / q; x / 3; -x; +x; x % q; fmod(x, q); p ** v; x ** 3; x ** 2; 2 ** x
abs(x); fabs(x); sign(x) * x; square(x); reciprocal(q); copysign(x, v); heaviside(x * 0, y); nextafter(x, 9)
maximum(x, v); minimum(x, v); fmax(x, v); fmin(x, v); clip(x, -0.5, p); where(x > 0, v, y); floor(x) * x
sqrt(p); cbrt(x); hypot(x, v); exp(x); exp2(x); exp10(x); expm1(x); log(p); log2(p); log10(p); log1p(p)
logaddexp(x, v); logaddexp2(x, v); sin(x); cos(x); tan(p); asin(p); acos(p); atan(x); atan2(x, v)
sinh(x); cosh(x); tanh(x); asinh(x); acosh(q); atanh(p); sinpi(x); cospi(x); deg2rad(x); rad2deg(x)
erf(x); erfc(x); gamma(q); lgamma(x); jn(2, q); yn(1, q); i0(x * 12); sinc(x); ldexp(x, j); frexp(x); modf(x)
special.erfinv(p); special.erfcinv(p); special.digamma(x); special.expit(x); special.logit(p); special.ndtr(x)
special.ndtri(p); special.xlogy(x * 0 + x - x[0], q); special.logsumexp(x, 1); special.logsumexp(x * 0 + s)
special.softmax(x, 1); special.log_softmax(x); special.logsumexp(x, b=p); special.gammaln(q)
z * c; z / c; z * x; z ** c; z ** 3; abs(z); sign(z); conj(z); z.real * z.imag; angle(z); x + 1j * y; z / 2j
sqrt(z); exp(z); log(z); log1p(z); sin(z); cos(z); tan(z); asin(z); acos(z); atan(z); sinh(z); tanh(z)
asinh(z); acosh(z); atanh(z); z.view(float) ** 2; x.view(complex) ** 2; x.astype(complex) * c
x.T; x[::-1, 1::2] * 2; x.reshape(4, 3).T.ravel(); broadcast_to(v, (3, 4)) * x; diagonal(m) ** 2; x[0, 0] * x
sliding_window_view(u, 3) ** 2; sliding_window_view(u, 20) ** 2; x.copy(order="F") * y; full((2, 4), v)
concatenate([x, y * y, ones((1, 4), int)]); stack([x, y], -1); pad(x, 1); pad(x, 2, "reflect"); roll(x, (1, -1), (0, 1))
tile(x, 2); repeat(x, j, 1); tril(m); diag(v); flip(x); diff(x); gradient(x); kron(x, v); linspace(s, v, 3)
x[j[:3] % 3]; x[:, j] ** 2; t[:, j, j]; take(x, j); x[mask]; x[mask].sum(); take_along_axis(x, argsort(y), 1)
after(x, "a[1:] = a[:-1] ** 2"); after(x, "a[:, 1:] += b[:, 1:] * a[:, :-1]", b=y); after(x, "a *= a"); after(x, "a -= a[0]")
after(x, "a[0] = 1"); after(x * 2, "a[...] = 1") * x; after(zeros((3, 4)), "a[1] = b", b=v); after(x, "a.fill(b)", b=s)
after(x, "a[mask] = b", b=s); after(x, "a[mask] *= b[mask]", b=y); after(x, "a[:, j] = b", b=y); after(x, "a[:, j] += b", b=v)
after(x, "add.at(a, (0, j), b)", b=v); after(x, "maximum.at(a, (0, j), b)", b=v); after(x, "subtract.at(a, j, b)", b=s)
after(x, "sin(b, out=a, where=mask)", b=y); after(x, "copyto(a, b)", b=v); after(z, "a.imag = b", b=x); after(m, "fill_diagonal(a, b)", b=v)
x.sum(); t.sum((0, 2), keepdims=True); x.mean(0); x.sum(1, where=mask, initial=2); x.mean(where=mask); x.max(1); x.min()
x.max(0, initial=0.1); x.prod(1); t.prod((0, 1)); z.prod(); x.var(1); x.std(); ptp(x); average(x, 1, q); logaddexp.reduce(x, 1)
nansum(where(mask, nan, x) ** 3); nanmean(where(mask, nan, x)); nanmax(where(mask, nan, x)); cov(x); corrcoef(x); trapezoid(x, v)
cumsum(x, 1); cumprod(x); maximum.accumulate(x, 1); logaddexp.accumulate(x); sort(x); median(u); quantile(x, 0.3, 1); partition(u, 5)[5]
bincount(j, v); histogram(arange(4.0), 3, weights=v)[0]; interp(v, arange(4.0) - 2, q); polyval(v, x); unique(u)
x @ m; v @ m; x @ v; v @ q; t @ m; m[:2, :3] @ t; z @ h; vdot(z, z * c); einsum("ijk,kl,j->il", t, m, x[:, 0]); outer(v, q); cross(x[:, :3], y[:, 1:])
fft.fft(z); fft.ifft(z, norm="ortho"); fft.fft2(x); fft.rfft(x); fft.rfft(w); fft.irfft(z); fft.irfft(z, 7); fft.rfftn(t); fft.irfftn(z); fft.hfft(z)
convolve(u, v); convolve(u, w, "same"); correlate(u, w); correlate(z.ravel(), c, "full"); signal.fftconvolve(im, x); signal.convolve(im, x, "same")
signal.lfilter(v, concatenate([q[:1] * 3, p[0]]), x); signal.lfilter([1], [1, -0.5], z); signal.resample_poly(u, 3, 2); signal.hilbert(u)
ndimage.correlate1d(im, w); ndimage.correlate1d(im, v - v[0], 0); ndimage.gaussian_filter(im, 1.5); ndimage.convolve(im, x, mode="wrap"); ndimage.sobel(im)
ndimage.uniform_filter(im, 3); ndimage.laplace(im); ndimage.zoom(im, 1.5, order=1); ndimage.shift(im, 0.3); ndimage.map_coordinates(im, p[:2] * 8)
ndimage.maximum_filter(im, 3); ndimage.median_filter(im, 3); ndimage.rotate(im, 20, order=1)
sparse.coo_array((v, (j, j[::-1])), (3, 4)) @ q; sparse.coo_array((v, (j, j[::-1])), (3, 3)).T @ x; sparse.coo_array((v, (j, j)), (3, 3)).toarray()
solve(m, v); solve(h, z.T); inv(m); inv(h); det(m); det(h); slogdet(m); slogdet(h); matrix_power(m, 3); sla.expm(m / 3); la.norm(x); la.norm(x, 2); la.norm(z, "nuc")
cholesky(m @ m.T + tril(m) / 9); cholesky(h @ h.conj().T); sla.solve_triangular(m, x.T); sla.solve_triangular(h, c, "C", True, True)
sla.solve_banded((1, 1), x + [[0], [5], [0]], v); sla.solve_banded((2, 0), z + [[5], [0], [0]], h); sla.cho_solve((m, True), v)
sla.lu(m)[1:]; sla.lu(x)[1:]; sla.lu(z.T)[1:]; sla.lu_solve(sla.lu_factor(m), v); qr(x); qr(x.T); qr(z.T); qr(z); qr(m, "r")
eigvalsh(m); eigvalsh(h, "U"); abs(eigh(m)[1]); abs(eigh(h)[1]); eigvals(m); eig(h); svdvals(x); svdvals(z.T)
[abs(a) for a in svd(x, False)]; [abs(a) for a in svd(z.T, False)]; (lambda r: r[0] @ r[2][:3])(svd(z)); pinv(x); pinv(z.T); pinv(eye(4) * s); cond(m)
lstsq(x.T, v); lstsq(z, c[:3]); lstsq(im.T[:, :3], im.T[:, 0] * 2)[0]; polyfit(u, u ** 3, 2)
sparse.linalg.cg(m @ m.T, v, rtol=1e-14)[0]; sparse.linalg.gmres(h, c, rtol=1e-14)[0]; sparse.linalg.bicgstab(m, v, rtol=1e-14)[0]
sparse.linalg.lsqr(x.T, v, 0.5, atol=1e-15, btol=1e-15)[0]
"""
CASES = [case for line in EXPRESSIONS.strip().splitlines() for case in line.split("; ")]
#: These look at their items on the host.
LOOPING = re.compile(r"unique|lstsq|polyfit|expm\(|sparse\.linalg|eigvals\(|eig\(")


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
