"""How closely a result must match NumPy's, given the operands.

A rule returns None for a result that must be exact, or a tolerance. It raises Unspecified where
NumPy's own answer depends on the platform or on the order of its loops.
"""

import numpy as np


class Unspecified(Exception):
    pass


# OpenCL's bounds in ulps, to which NumPy's own error is added.
ULPS = {
    "exp": 3, "exp2": 3, "expm1": 3, "log": 3, "log2": 3, "log10": 3, "log1p": 2, "cbrt": 2,
    "sin": 4, "cos": 4, "tan": 5, "asin": 4, "acos": 4, "atan": 5, "atan2": 6, "hypot": 4,
    "sinh": 4, "cosh": 4, "tanh": 5, "asinh": 4, "acosh": 4, "atanh": 5, "pow": 16,
}  # fmt: skip
NUMPY_ULPS = 4
# Complex results are judged by their magnitude.
COMPLEX_ULPS = 32
COMPLEX_INEXACT = {"multiply", "square", "divide", "reciprocal", "abs", "sign", "sqrt", *ULPS}
EXTREMES = ("maximum", "minimum", "fmax", "fmin", "max", "min", "nanmax", "nanmin")


def parts(x):
    x = np.asarray(x)
    return np.concatenate([x.real.ravel(), x.imag.ravel()]).astype(np.float64)


def has_nan(*arrays):
    return any(np.isnan(parts(x)).any() for x in arrays)


def has_negative_zero(*arrays):
    return any(((parts(x) == 0) & np.signbit(parts(x))).any() for x in arrays)


def is_moderate(*arrays, limit=1e3):
    sizes = abs(np.concatenate([parts(x) for x in arrays]))
    return bool(((sizes == 0) | ((sizes > 1 / limit) & (sizes < limit))).all())


def ulps(result, count):
    info = np.finfo(result.dtype)
    size = np.minimum(abs(result.astype(np.complex128)), info.max)
    return count * np.maximum(size * float(info.eps), float(info.smallest_subnormal))


def cast(source, dtype):
    """Casts of floats to integers that cannot hold them are undefined in C."""
    source, dtype = np.asarray(source), np.dtype(dtype)
    if source.dtype.kind in "fc" and dtype.kind in "iu":
        whole, info = np.trunc(source.real.astype(np.float64)), np.iinfo(dtype)
        if not ((whole >= info.min) & (whole < info.max)).all():
            raise Unspecified


def elementwise(name, operands, result):
    is_complex = any(np.iscomplexobj(x) for x in operands)
    if is_complex and name in COMPLEX_INEXACT:
        # Near a zero or a pole, a function magnifies the rounding of its own first steps.
        if not is_moderate(*operands, limit=8) or not is_moderate(result, limit=1e6):
            raise Unspecified
        return ulps(result, COMPLEX_ULPS * (8 if name == "pow" else 1))
    if result.dtype.kind in "biu":
        if name == "pow" and (np.asarray(operands[1]) < 0).any():
            raise Unspecified
        if name == "reciprocal" and (operands[0] == 0).any():
            raise Unspecified
    if name == "floor_divide" and any(
        np.isinf(np.asarray(x).astype(result.dtype)).any() for x in operands
    ):
        raise Unspecified  # the standard's answers are not NumPy's
    if name in ("signbit", "copysign") and has_nan(operands[-1]):
        raise Unspecified
    if name == "pow" and np.ndim(operands[1]) == 0 and not is_moderate(operands[0], limit=1e30):
        raise Unspecified  # NumPy takes x ** 0.5 for sqrt(x), which differs at -inf
    if name in ULPS and result.dtype.kind == "f":
        return ulps(result, ULPS[name] + NUMPY_ULPS)
    if name in EXTREMES and is_complex and has_nan(*operands):
        raise Unspecified
    if name in EXTREMES and has_negative_zero(*operands):
        return 0
    return None


def total(terms, result, reduce):
    """For sums. `reduce` sums an array of the terms' shape as the op does."""
    if result.dtype.kind not in "fc":
        return None
    info = np.finfo(result.dtype)
    terms = np.asarray(terms).astype(result.dtype)
    finite = np.nan_to_num(parts(terms), nan=0, posinf=0, neginf=0)
    if abs(finite).sum() > float(info.max) / 4:
        raise Unspecified
    if (finite * 16 % 1 == 0).all() and abs(finite).sum() * 16 * float(info.eps) < 1:
        return 0 if has_negative_zero(terms) else None  # every order of adding is exact
    sizes = np.nan_to_num(abs(terms.astype(np.complex128)), nan=0, posinf=0)
    count = terms.size // max(result.size, 1)
    return (count + 2) * (float(info.eps) * reduce(sizes) + float(info.smallest_subnormal))


def products(terms, result, axis):
    """For sums of products along an axis. BLAS may fuse, so 0 has either sign."""
    tolerance = total(terms, result, lambda sizes: sizes.sum(axis))
    if result.dtype.kind == "f" and (result == 0).any() and tolerance is None:
        return 0
    return tolerance


def product(factors, result):
    if result.dtype.kind not in "fc":
        return None
    sizes = abs(np.asarray(factors).astype(np.complex128))
    if not abs(np.log2(sizes[sizes != 0])).sum() < np.finfo(result.dtype).maxexp - 4:
        raise Unspecified
    return ulps(result, 4 * (sizes.size // max(result.size, 1) + 1))


def reduction(name, items, result, options):
    is_complex = np.iscomplexobj(items)
    if name == "prod":
        return product(items, result)
    if name in ("sum", "mean"):
        tolerance = total(items, result, lambda sizes: getattr(np, name)(sizes, **options))
        if name == "mean" and is_complex:
            if not np.isfinite(result).all():
                raise Unspecified
            return ulps(result, 4) + np.nan_to_num(tolerance if tolerance is not None else 0)
        return tolerance
    if name in EXTREMES and is_complex and has_nan(items):
        raise Unspecified
    return 0 if name in EXTREMES and has_negative_zero(items) else None
