"""Claret has NumPy's names and keywords, but for these few."""

import contextlib
import inspect

import numpy as np
import pytest

import claret as cr

MISSING_NAMES = {
    "strings, dates, objects, records and long doubles have no dtypes on a device": """
        busday_count busday_offset busdaycalendar bytes_ character clongdouble complex256 datetime64
        datetime_as_string datetime_data flexible float128 frompyfunc fromregex is_busday isnat
        longdouble object_ recarray record str_ timedelta64 void""",
    "NumPy discourages its matrix class": "asmatrix bmat matrix",
    "they reach into host memory": "memmap nditer nested_iters ctypes data getfield setfield",
    "an array's storage and its flags are fixed, and hidden": "base resize setflags",
    "they describe NumPy itself": "get_include info show_config show_runtime test",
    "einsum chooses its own order": "einsum_path",
    "a device reports no floating-point errors": "seterrcall",
    "Philox4x32-10 is the only source of bits": """
        bit_generator BitGenerator MT19937 PCG64 PCG64DXSM Philox SFC64""",
}
MISSING_KEYWORDS = {
    "the first argument has the standard's name, obj": "array.object asarray.a asanyarray.a",
    "it only limits how deep objects are unpacked": "array.ndmax",
    "they concern Python 2's pickles": "load.fix_imports load.encoding save.fix_imports",
    "the limit is fixed": "load.max_header_size",
    "they were deprecated": "reshape.newshape corrcoef.bias corrcoef.ddof",
}
PAIRS = [
    (np, cr),
    (np.ndarray, cr.Array),
    (np.fft, cr.fft),
    (np.linalg, cr.linalg),
    (np.random, cr.random),
    (np.random.Generator, cr.random.Generator),
    (np.lib.stride_tricks, cr.lib.stride_tricks),
]


def listed(exceptions):
    return {name for names in exceptions.values() for name in names.split()}


def public_names(space):
    names = getattr(space, "__all__", dir(space))
    return [n for n in names if n[0] != "_" and not inspect.ismodule(getattr(space, n))]


@pytest.mark.parametrize(("theirs", "ours"), PAIRS, ids=lambda space: space.__name__)
def test_names(theirs, ours):
    missing = {name for name in public_names(theirs) if not hasattr(ours, name)}
    assert missing - listed(MISSING_NAMES) == set()


def signatures(theirs, ours):
    """The name of each function, with NumPy's parameters and Claret's."""
    for name in public_names(theirs):
        if not isinstance(getattr(theirs, name), type | np.ufunc):
            with contextlib.suppress(AttributeError, TypeError, ValueError):  # either may have none
                sides = [inspect.signature(getattr(space, name)) for space in (theirs, ours)]
                yield name, *(side.parameters for side in sides)


@pytest.mark.parametrize(("theirs", "ours"), PAIRS, ids=lambda space: space.__name__)
def test_keywords(theirs, ours):
    missing = set()
    for name, wanted, given in signatures(theirs, ours):
        if not any(parameter.kind == parameter.VAR_KEYWORD for parameter in given.values()):
            named = [
                k for k, p in wanted.items() if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)
            ]
            missing |= {f"{name}.{keyword}" for keyword in named if keyword not in given}
    assert missing - listed(MISSING_KEYWORDS) == set()


@pytest.mark.parametrize(("theirs", "ours"), PAIRS, ids=lambda space: space.__name__)
def test_a_positional_argument_has_numpys_place(theirs, ours):
    for name, wanted, given in signatures(theirs, ours):
        places = [
            {p.name: k for k, p in enumerate(side.values()) if p.kind == p.POSITIONAL_OR_KEYWORD}
            for side in (wanted, given)
        ]
        moved = [key for key in places[0] if places[1].get(key, places[0][key]) != places[0][key]]
        assert not moved, name
