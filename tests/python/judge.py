"""Evaluates an expression on NumPy's arrays and on Claret's, and compares the results."""

import warnings

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

import claret


def compare(got, wanted, rtol):
    if isinstance(wanted, (tuple, list)):
        for pair in zip(got, wanted, strict=True):
            compare(*pair, rtol)
    elif isinstance(wanted, (bool, int, np.dtype)):
        assert got == wanted
    else:
        assert isinstance(got, claret.Array)
        got, wanted = got.get(), np.asarray(wanted)
        if rtol == 0 or wanted.dtype.kind not in "fc":
            assert_array_equal(got, wanted, strict=True)
        else:
            scale = np.max(abs(wanted), where=np.isfinite(wanted), initial=0)
            assert_allclose(got, wanted, rtol, rtol * scale, strict=True)


def agree(source, arrays, queue=None, rtol=0):
    """`source` is statements, if any, and then an expression, with semicolons between them.

    In it, `np` dispatches on its arguments, and `xp` is the library itself.
    """
    *statements, expression = source.split("; ")

    def run(xp, convert):
        names = {name: convert(array) for name, array in arrays.items() if name in source}
        names |= {"np": np, "xp": xp, "nan": np.nan, "inf": np.inf}
        for statement in statements:
            exec(statement, names)
        return eval(f"({expression},)", names)

    with warnings.catch_warnings(action="ignore"):
        wanted = run(np, np.array)
    compare(run(claret, lambda array: claret.array(array, device=queue)), wanted, rtol)
