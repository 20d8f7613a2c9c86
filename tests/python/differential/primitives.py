"""Kinds of statement whose ops have kernels of their own, such as scans, sorts and products."""

import numpy as np

from . import accuracy
from .accuracy import Unspecified
from .statements import kind


@kind(2)
def scan(p):
    source = p.operand()
    items = p.peek(source)
    if items.ndim == 0:
        raise Unspecified
    axis = p.axis(items.ndim)

    def rule(result):
        tolerance = accuracy.total(items, result, lambda sizes: np.cumsum(sizes, axis))
        return None if tolerance is None else tolerance * items.shape[axis]

    p.compute(f"xp.cumsum({source}, axis={axis})", rule)


@kind(2)
def sorting(p):
    source = p.operand()
    items = p.peek(source)
    if items.ndim == 0 or accuracy.has_nan(items.imag):
        raise Unspecified
    if p.one_in(3):
        wanted, side = p.operand(), p.pick(["left", "right"])
        # With AVX-512, NumPy's default sort of float16 can leave items out of order.
        p.compute(f"xp.searchsorted(xp.sort({source}, None, stable=True), {wanted}, {side!r})")
    else:
        p.compute(f"xp.{p.pick(['sort', 'argsort'])}({source}, {p.axis(items.ndim)}, stable=True)")


@kind(1)
def selecting(p):
    source = p.operand()
    items = p.peek(source)
    if items.ndim == 0 or items.size == 0 or np.iscomplexobj(items):
        raise Unspecified
    rank = p.integer(0, items.shape[-1] - 1)
    p.compute(f"xp.partition({source}, {rank})[..., {rank}] + 0")


@kind(1)
def finding(p):
    source = p.operand()
    if np.iscomplexobj(p.peek(source)) and accuracy.has_nan(p.peek(source)):
        raise Unspecified
    p.compute(
        p.pick(
            [
                f"xp.argwhere({source})",
                f"xp.unique({source}, True, True, True)[{p.integer(1, 3)}]",
                f"xp.isin({source}, {source}.ravel()[::3])",
                f"xp.bincount(({source} != 1).ravel() * 3, minlength=2)",
            ]
        )
    )


@kind(1)
def matrix_product(p):
    a = p.operand()
    x = p.peek(a)
    if x.ndim == 0:
        raise Unspecified
    b = p.fresh((x.shape[-1], p.pick([1, 3, 17, 70])))
    y = p.peek(b)
    if (
        x.size * y.shape[1] > 10**6
        or not accuracy.is_moderate(x, y)
        or np.iscomplexobj(x[..., None] * y)
    ):
        raise Unspecified
    terms = x[..., None] * y.astype(np.result_type(x, y))
    p.compute(f"{a} @ {b}", lambda r: accuracy.products(terms, r, -2))


@kind(1)
def decomposition(p):
    """Eigenvalues and singular values move no more than the matrix does, so they can be judged."""
    a = p.operand()
    x = p.peek(a)
    if x.ndim < 2 or x.size == 0 or x.dtype == np.float16 or not accuracy.is_moderate(x):
        raise Unspecified
    side = min(x.shape[-2:])
    call = p.pick([f"svdvals({a})", f"eigvalsh({a}[..., :{side}, -{side}:], {p.pick('LU')!r})"])
    size = max(x.shape[-2:]) * abs(x.astype(np.complex128)).sum((-2, -1))[..., None]
    p.compute(f"xp.linalg.{call}", lambda r: 30 * float(np.finfo(r.dtype).eps) * size)


@kind(1)
def scientific(p):
    """One of SciPy's functions with kernels of its own, of any view. Each result is exact."""
    a = p.operand()
    x = p.peek(a)
    if not 1 <= x.ndim <= 3 or x.size == 0 or x.dtype.kind == "c":
        raise Unspecified
    signs = f"({a} > 0)"
    calls = [
        f"ndimage.{p.pick(['median', 'maximum'])}_filter({signs}.astype('int8'), 2, mode='wrap')",
        f"ndimage.correlate1d({signs}.astype('float32'), np.arange({p.pick([8, 21])}, dtype='f4'),"
        f" {p.integer(0, x.ndim - 1)}, mode='{p.pick(['reflect', 'constant'])}')",
        f"ndimage.label({signs})[0]",
        f"ndimage.distance_transform_edt({signs}).astype('float32')",
        f"ndimage.maximum({signs}.cumsum(-1), {signs}, [1, 0])",
        f"signal.lfilter(np.float32([1, 2]), np.float32([1, -1]), {signs}.astype('float32'))",
        f"sparse.eye_array({x.size}, k=-1, dtype='int32', **placed) @ {signs}.ravel()",
    ]
    p.compute(f"xp.asarray(sp.{p.pick(calls)})")


@kind(1)
def special_function(p):
    """On these arguments, none is far above 1 or magnifies their rounding much."""
    a = p.operand()
    x = p.peek(a)
    if x.dtype not in (np.float32, np.float64) or not accuracy.is_moderate(x, limit=20):
        raise Unspecified
    call = p.pick(
        [
            *(f"{name}({a})" for name in ("j0", "j1", "i0e", "i1e")),
            *(f"{name}(abs({a}) + 1)" for name in ("y0", "y1", "k0e", "k1e", "erfcx")),
            f"{p.pick(['gammainc', 'gammaincc'])}(2.5, abs({a}))",
            f"betainc(2, abs({a}) + 1, 0.25)",
        ]
    )
    p.compute(f"xp.asarray(sp.special.{call})", lambda r: 32 * float(np.finfo(r.dtype).eps))


@kind(1)
def correlation(p):
    a, v = f"{p.operand()}.ravel()", p.fresh((p.pick([3, 9, 31]),))
    x, y = p.peek(a), p.peek(v)
    if x.size < y.size or not accuracy.is_moderate(x, y) or np.result_type(x, y).kind == "c":
        raise Unspecified
    terms = np.lib.stride_tricks.sliding_window_view(x, y.size) * y.astype(np.result_type(x, y))
    p.compute(f"xp.correlate({a}, {v})", lambda r: accuracy.products(terms, r, -1))


@kind(1)
def transform(p):
    a = p.operand()
    x = p.peek(a)
    if x.ndim == 0 or x.size == 0 or not accuracy.is_moderate(x):
        raise Unspecified
    if x.dtype == np.float16:
        raise Unspecified  # NumPy rounds an inverse's factor 1 / n to float16
    name = p.pick(["fft", "ifft", "irfft" if x.dtype.kind == "c" else "rfft"])
    axis = p.integer(0, x.ndim - 1)
    size = abs(x.astype(np.complex128)).sum(axis, keepdims=True)
    p.compute(
        f"xp.fft.{name}({a}, {p.pick([4, 7, 30])}, {axis})",
        lambda r: 8 * float(np.finfo(r.dtype).eps) * size,
    )
