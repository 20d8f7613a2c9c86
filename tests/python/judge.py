"""Evaluates an expression on NumPy's arrays and on Claret's, and compares the results."""

import warnings

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import claret

DOUBLES = claret.default_queue().default_float == np.float64
needs_doubles = pytest.mark.skipif(not DOUBLES, reason="the device has no doubles")


def narrowed(array):
    """In single precision, if that is all that the device has."""
    array = np.asarray(array)
    if DOUBLES or array.dtype.name not in ("float64", "complex128"):
        return array
    with np.errstate(over="ignore"):
        return array.astype(np.float32 if array.dtype.kind == "f" else np.complex64)


def compare(got, wanted, rtol, size=0):
    """Each item may be off by `rtol` times its own magnitude.

    A sum's error follows its terms and not its result, so for one whose terms cancel, `size` gives
    their magnitude. It is a number, or an array with an entry for each item.
    """
    if isinstance(wanted, (tuple, list)):
        for pair in zip(got, wanted, strict=True):
            compare(*pair, rtol, size)
    elif isinstance(wanted, (bool, int, np.dtype)):
        assert got == wanted
    else:
        assert isinstance(got, claret.Array)
        got, wanted = got.get(), narrowed(wanted)
        if rtol and not DOUBLES:
            rtol = max(rtol, 1e-5)  # a bound that was set for float64 cannot hold
        if rtol and wanted.dtype.kind in "fc":
            assert (got.dtype, got.shape) == (wanted.dtype, wanted.shape)
            with np.errstate(all="ignore"):
                bound = rtol * np.maximum(abs(wanted), size)
                is_close = np.isfinite(wanted) & (abs(got - wanted) <= bound)
            got = np.where(is_close, wanted, got)
        # NumPy would take any two complex numbers with a NaN in them for equal.
        for part in (np.real, np.imag) if wanted.dtype.kind == "c" else (np.asarray,):
            assert_array_equal(part(got), part(wanted), strict=True)


def agree(source, arrays, queue=None, rtol=0, size=0):
    """`source` is statements, if any, and then an expression, with semicolons between them.

    In it, `np` dispatches on its arguments, and `xp` is the library itself. A last comment
    "# in float64" marks a result that only double precision gives exactly.
    """
    source, needs_float64, _ = source.partition("  # in float64")
    if needs_float64 and not DOUBLES:
        pytest.skip("the device has no doubles")
    *statements, expression = source.split("; ")

    def run(xp, convert):
        names = {name: convert(narrowed(array)) for name, array in arrays.items() if name in source}
        names |= {"np": np, "xp": xp, "nan": np.nan, "inf": np.inf}
        for statement in statements:
            exec(statement, names)
        return eval(f"({expression},)", names)

    with warnings.catch_warnings(action="ignore"):
        wanted = run(np, np.array)
    compare(run(claret, lambda array: claret.array(array, device=queue)), wanted, rtol, size)
