"""Pickles of every kind that a release could write still open.

Run under a release, `python test_stored.py FILE` writes that release's file for data/.
"""

import pickle
import sys
from pathlib import Path

import numpy as np
import pytest

import claret as cr
from claret.scipy import sparse
from claret.scipy.sparse.linalg import LinearOperator

GRID = np.arange(12).reshape(3, 4) % 5
SQUARE = np.float32([[4, 1], [1, 3]])


def drawn(generator):
    generator.random(3)
    return generator


def factors(name):
    """Claret's class with LAPACK's values, since other algorithms may choose other signs."""
    kind = type(getattr(cr.linalg, name)(cr.asarray(SQUARE)))
    return kind(*map(cr.asarray, getattr(np.linalg, name)(SQUARE)))


def kinds():
    """Each kind of object, with a function that shows on the host what it holds."""

    def items(a):
        return a.dtype, a.flags.f_contiguous, a.get().tolist()

    def fields(result):
        return type(result).__name__, [
            np.complex64(part.get()).round(3).tolist() for part in result
        ]

    def called(f):
        return f(cr.asarray(SQUARE)).tolist()

    def matrix(m):
        return type(m).__name__, m.dtype, m.nnz, m.toarray().tolist()

    grid, square = cr.asarray(GRID), cr.asarray(SQUARE)
    dtypes = "? i1 u1 i2 u2 i4 u4 i8 u8 f2 f4 f8 c8 c16".split()
    classes = [f"{form}_{kind}" for form in ("coo", "csc", "csr") for kind in ("array", "matrix")]
    return {
        **{dtype: (grid.astype(dtype), items) for dtype in dtypes},
        "transposed": (grid.T, items),
        "strided": (grid[::-1, ::2], items),
        "empty": (grid[:0], items),
        "0-d": (cr.asarray(np.int16(3)), items),
        "scalar": (grid.sum(), items),
        "vectors": (grid.astype("f4").view(cr.vec.float4), items),
        "Generator": (drawn(cr.random.default_rng(7)), lambda g: g.bits(3).tolist()),
        "RandomState": (drawn(cr.random.RandomState(7)), lambda g: g.randint(99, size=3).tolist()),
        "Function": (cr.Function("T a", "T b", "b = a * a;", name="square"), called),
        "Reduction": (cr.Reduction("a + b", 0), called),
        "Scan": (cr.Scan("a + b", 0), lambda scan: called(scan.inclusive)),
        "ufunc": (cr.negative, called),
        "function": (cr.linalg.trace, called),
        "method": (cr.Array.max, called),
        "compiled": (cr.compile(cr.negative), called),
        "vectorize": (cr.vectorize(cr.negative), called),
        "poly1d": (cr.poly1d([1, 2, 3]), called),
        "bound method": (square.sum, lambda f: f().tolist()),
        "flatiter": (grid.flat, lambda flat: flat[:].tolist()),
        "mgrid": (cr.mgrid, lambda mgrid: mgrid[:2, :2].tolist()),
        "LinearOperator": (LinearOperator((2, 2), cr.negative, dtype="f4"), called),
        **{name: (getattr(sparse, name)(square), matrix) for name in classes},
        **{name: (factors(name), fields) for name in ("eig", "eigh", "qr", "slogdet", "svd")},
        **{
            error.__name__: (error("why"), lambda e: (type(e), e.args))
            for error in (cr.BuildError, cr.DeviceError, cr.RangeError)
        },
    }


@pytest.mark.parametrize("file", sorted(Path(__file__).with_name("data").glob("kinds-*.pickle")))
def test_each_kind_opens_whole(file):
    stored, made = pickle.loads(file.read_bytes()), kinds()
    assert stored.keys() <= made.keys()
    for name, opened in stored.items():
        fresh, show = made[name]
        assert show(opened) == show(pickle.loads(pickle.dumps(fresh))) == show(fresh), name


if __name__ == "__main__":
    Path(sys.argv[1]).write_bytes(pickle.dumps({name: x for name, (x, _) in kinds().items()}, 4))
