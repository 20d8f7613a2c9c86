"""Claret has NumPy's names and keywords, but for the few that the manual gives a reason for."""

import contextlib
import inspect

import numpy as np
import pytest

import claret as cr
from manual.missing import MISSING_KEYWORDS, MISSING_NAMES, public_names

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
