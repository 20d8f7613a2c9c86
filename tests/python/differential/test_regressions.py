"""Small programs that once went wrong."""

import pytest

import claret

from .twins import Twins

PROGRAMS = {
    "a huge integer beside bools is an int64": """
        a = data((5,), 'bool', 0, False)
        a * 2**63
    """,
    "add.at keeps the leading axes of its operand": """
        a = data((5,), 'int32', 0, False)
        xp.add.at(a, [0, 1], data((1, 1, 1), 'int32', 1, False))
        xp.add.at(a, [[0, 1]], data((1, 1), 'int32', 1, False))
    """,
    "the imaginary parts of a real array are contiguous": """
        a = xp.imag(data((3,), 'int64', 0, False)).view('float16')
    """,
    "the differences along an empty axis are a new array": """
        a = xp.diff(xp.broadcast_to(data((0, 3), 'int16', 0, False), (5, 0, 3)), 1, 1)
        a[...] = 1
    """,
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_program(name):
    twins = Twins(claret.default_queue())
    for statement in PROGRAMS[name].strip().splitlines():
        twins.run(statement.strip())
    twins.check("a")
