"""Small programs that once went wrong."""

import pytest

import claret

from .twins import Twins

PROGRAMS = {
    "a huge integer beside bools is an int64": """
        a = data((5,), 'bool', 0, False)
        a * 2**63
    """,
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_program(name):
    twins = Twins(claret.default_queue())
    for statement in PROGRAMS[name].strip().splitlines():
        twins.run(statement.strip())
    twins.check("a")
