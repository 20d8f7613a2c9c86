"""Generated stencil loops give NumPy's bits when their steps share passes over memory."""

import numpy as np
import pytest

import claret as cr
from judge import DOUBLES

from .stencils import Stencil

TILES = [3, 5, 8, 17]


def pytest_generate_tests(metafunc):
    first = 100_000 * metafunc.config.getoption("seed")
    metafunc.parametrize("seed", range(first, first + metafunc.config.getoption("stencils")))


@pytest.fixture(scope="module", params=["cpu", "gpu"])
def queues(request):
    """By the side of their tiles, queues that make a pass wherever they can."""
    traits = f"schedule={request.param},max_work_group_size=64,pass_tile="
    return {tile: cr.Queue(traits=f"{traits}{tile}") for tile in TILES}


def run_plain(xp, step, steps, state):
    """An array that the program keeps from the middle of the loop is a result too."""
    for k in range(steps):
        state = step(xp, *state)
        if k == steps // 2:
            kept = state[0].copy()
    return [*state[:-1], kept]


def run_calls(xp, step, steps, state):
    compiled = xp.compile(lambda *state: step(xp, *state))
    return run_plain(xp, lambda _, *state: compiled(*state), steps, state)


def run_repeat(xp, step, steps, state):
    return xp.compile(lambda *state: step(xp, *state)).repeat(steps, *state)[:-1]


def test_a_loop_has_the_bits_of_numpy(queues, seed):
    tile = TILES[seed % len(TILES)]
    stencil = Stencil(seed, tile, DOUBLES)
    run = [run_plain, run_calls, run_repeat][seed % 3]
    *arrays, number = stencil.start()
    state = [*(cr.asarray(a, device=queues[tile]) for a in arrays), number]
    got = run(cr, stencil.step, stencil.steps, state)
    wanted = run_plain(np, stencil.step, stencil.steps, [*arrays, number])
    for own, expected in zip(got, wanted, strict=False):
        np.testing.assert_array_equal(
            own.get(), expected, f"{run.__name__}: {stencil}", strict=True
        )
