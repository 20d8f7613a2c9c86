"""Judges a call against NumPy's or SciPy's on generated arrays: views, empty ones, NaNs."""

import warnings
import zlib

import numpy as np

import claret as cr
from judge import compare

ROUNDS = 6


class Case:
    """The arrays of one round. The first is plain, the last has NaNs, and one is empty."""

    def __init__(self, seed, number):
        self.random = np.random.default_rng([*seed, number])
        self.number = number
        self.arrays = {}

    def pick(self, *choices):
        return choices[self.random.integers(len(choices))]

    def extents(self, rank, low=1, high=12):
        shape = self.random.integers(low, high + 1, rank).tolist()
        if self.number == 2:
            shape[self.random.integers(rank)] = 0
        return tuple(shape)

    def numbers(self, shape, dtype=None):
        dtype = np.dtype(dtype or ("f8" if self.number == 0 else self.pick("f4", "f8", "i4")))
        real, imaginary = 3 * self.random.standard_normal((2, *np.atleast_1d(shape).astype(int)))
        items = (real + 1j * imaginary if dtype.kind == "c" else real).astype(dtype)
        if self.number == ROUNDS - 1 and dtype.kind in "fc" and items.size:
            items.flat[self.random.integers(items.size)] = np.nan
        return items

    def upload(self, host):
        """The same items, in most rounds as a reversed, strided or transposed view."""
        if not isinstance(host, np.ndarray):
            return host
        if self.number == 0 or host.ndim == 0:
            return cr.asarray(host)
        if self.pick(True, False):
            return cr.asarray(host.T[::-1].copy())[::-1].T
        return cr.asarray(np.repeat(host, 2, -1))[..., 1::2]


def tolerance_for(*arrays):
    is_narrow = any(getattr(x, "dtype", None) in (np.float32, np.complex64) for x in arrays)
    return 2e-5 if is_narrow else 1e-11


def agree(got, wanted, rtol):
    """Floats are judged by the size of the largest, and a complex NaN may be in either part."""
    if isinstance(wanted, tuple | list) and not isinstance(got, cr.Array):
        for pair in zip(got, wanted, strict=True):
            agree(*pair, rtol)
    elif not isinstance(got, cr.Array):
        assert got == wanted
    else:
        wanted = np.asarray(wanted)
        if wanted.dtype.kind == "c":
            got, wanted = (xp.where(xp.isnan(x), np.nan, x) for xp, x in ((cr, got), (np, wanted)))
        compare(
            got, wanted, rtol, abs(wanted[np.isfinite(wanted)].astype(complex)).max(initial=0.1)
        )


def judge(call, ours, theirs, make, seed=0, slack=1):
    """`make(case)` gives the variables of the expression `call`.

    If the original refuses a case, Claret may refuse it too or accept it, but
    the original must accept most.
    """
    accepted = 0
    for number in range(ROUNDS):
        case = Case((seed, zlib.crc32(call.encode())), number)
        variables = make(case)
        common = {"np": np, "nan": np.nan, "inf": np.inf}
        uploads = {name: case.upload(x) for name, x in variables.items()}
        try:
            with warnings.catch_warnings(action="ignore"):
                wanted = eval(call, theirs | common | variables)
        except (ValueError, RuntimeError, IndexError, ZeroDivisionError, TypeError):
            try:
                eval(call, ours | common | uploads)
            except (ValueError, TypeError, IndexError):
                continue
        else:
            accepted += 1
            try:
                got = eval(call, ours | common | uploads)
                agree(got, wanted, slack * tolerance_for(*variables.values()))
            except Exception as error:
                error.add_note(f"in round {number} of the seed {seed}")
                raise
    assert accepted >= ROUNDS // 2
