"""Loops that never call eval settle on a few kernels, and hold no more memory as they go on."""

import numpy as np
import pytest

import claret as cr
from bench import programs
from judge import needs_doubles

pytestmark = needs_doubles


def history(xp, put, steps):
    x, out = put(np.ones(1000)), put(np.zeros(steps))
    for i in range(steps):
        x = x * 0.99 + 1
        out[i] = x[0]
    return out


def branching(xp, put, steps):
    x = put(np.ones(1000))
    for _ in range(steps):
        x = x * 0.99 + 1
        assert x[0] > 0
    return x


def binomial_tree(xp, put, steps):
    prices = put(100 * 1.01 ** np.arange(steps, -steps - 1, -2))
    values = xp.maximum(100 - prices, 0)
    for _ in range(steps):
        prices = prices[1:] * 1.01
        values = xp.maximum(0.5 * values[:-1] + 0.49 * values[1:], 100 - prices)
    return values


def watched_outer_product(xp, put, steps):
    x = put(np.linspace(-1, 1, 300))
    u = xp.exp(-(x[:, None] ** 2) - x**2)
    for _ in range(steps):
        u = u + 0.01 * xp.sin(u)
        assert float(u.max()) > 0
    return u


def batches_of_any_size(xp, put, steps):
    random = np.random.default_rng(0)
    rows, w = put(random.random((1000, 20))), put(np.zeros(20))
    for _ in range(steps):
        b = rows[random.integers(0, 1000, random.integers(1, 65))]
        w = w - 0.01 * ((b @ w - 1) @ b) / len(b)
    return w


def adam(xp, put, steps):
    random = np.random.default_rng(0)
    shapes = [(256, 32), (256, 16), (32, 64), 64, (64, 16), 16]
    x, y, *w = [put(0.1 * random.standard_normal(shape)) for shape in shapes]
    m, v = [xp.zeros_like(a) for a in w], [xp.zeros_like(a) for a in w]
    for _ in range(steps):
        hidden = xp.tanh(x @ w[0] + w[1])
        error = (hidden @ w[2] + w[3] - y) / len(x)
        back = (error @ w[2].T) * (1 - hidden * hidden)
        for k, g in enumerate([x.T @ back, back.sum(0), hidden.T @ error, error.sum(0)]):
            m[k], v[k] = 0.9 * m[k] + 0.1 * g, 0.99 * v[k] + 0.01 * g * g
            w[k] -= 1e-3 * m[k] / (xp.sqrt(v[k]) + 1e-4)
    return w[0]


def builds(queue):
    return queue.stats().compiles + queue.stats().cache_loads


@pytest.mark.parametrize(
    ("loop", "steps", "most"),
    [
        (history, 100, 4),
        (branching, 100, 4),
        (binomial_tree, 100, 8),
        (watched_outer_product, 20, 8),
        (batches_of_any_size, 600, 12),
        # On a GPU its five products have kernels of their own, where a CPU has one for all.
        (adam, 30, 16 if cr.default_device().type == "cpu" else 32),
    ],
)
def test_a_loop_settles(loop, steps, most):
    queue = cr.Queue()
    got = loop(cr, lambda host: cr.array(host, device=queue), steps).get()
    np.testing.assert_allclose(got, loop(np, np.array, steps), rtol=1e-10, atol=1e-13)
    assert builds(queue) <= most


def test_a_loop_settles_although_its_first_state_is_kept():
    def step(x, y, *state):
        hidden = cr.tanh(x @ state[0] + state[1])
        scores = cr.exp(hidden @ state[2])
        error = scores / scores.sum(1, keepdims=True) - y
        back = (error @ state[2].T) * (1 - hidden * hidden)
        gradients = x.T @ back, back.sum(0), hidden.T @ error
        momenta = [0.9 * m + 0.1 * g for m, g in zip(state[3:], gradients, strict=True)]
        return x, y, *[w - 0.01 * m for w, m in zip(state[:3], momenta, strict=True)], *momenta

    queue = cr.Queue()
    shapes = [(256, 32), (256, 16), *[(32, 64), 64, (64, 16)] * 2]
    state = first = [cr.asarray(np.full(shape, 0.01), device=queue) for shape in shapes]
    counts = []
    for _ in range(8):
        state = step(*state)
        counts.append(builds(queue))
    assert counts[4] == counts[-1]
    assert first[-1][0, 0] == 0.01


LAUNCHES = {"maxwell": 2, "streaming": 2, "escape_times": 1, "descent": 3, "pendulums": 1}


@pytest.mark.parametrize("name", LAUNCHES)
def test_a_program_takes_few_launches_and_never_waits(name):
    (row,) = [row for row in programs.rows(on_gpu=False, scale=0.1) if row.name == name]
    queue = cr.Queue()
    wanted = row.inputs()
    state = [cr.array(host, device=queue) for host in wanted]
    state_bytes = queue.stats().bytes_in_use
    with cr.Profile() as profile:
        for step in range(12):
            if step == 6:
                settled = queue.stats().launches
            state, wanted = row.formula(cr, *state), row.formula(np, *wanted)
    assert queue.stats().launches - settled <= 6 * LAUNCHES[name]
    assert "download" not in {entry.name for entry in profile.entries()}
    assert queue.stats().peak_bytes <= 2.1 * state_bytes
    for got, right in zip(state, wanted, strict=True):
        np.testing.assert_allclose(got.get(), right, rtol=1e-9, atol=1e-12)


def test_a_very_long_loop_holds_flat_memory():
    queue = cr.Queue()
    u = cr.asarray(np.arange(64.0), device=queue)
    for step in range(20_000):
        if step == 1000:
            early = queue.stats().peak_bytes, builds(queue)
        u[1:-1] = 0.5 * (u[2:] + u[:-2])
        u[0] = 0
    assert (queue.stats().peak_bytes, builds(queue)) == early
    np.testing.assert_array_equal(u.get(), np.arange(64.0))


def test_rows_that_are_all_rewritten_from_their_old_items_need_no_copy():
    def step(xp, f):
        mean = f.mean(0)
        out = xp.stack([0.5 * (row + mean) for row in f])
        for k in range(len(f)):
            f[k] = xp.roll(out[k], k)

    host = np.random.default_rng(0).random((9, 4000), "f")
    f = cr.array(host)
    with cr.Profile() as profile:
        for _ in range(3):
            step(cr, f), step(np, host)
        np.testing.assert_allclose(f.get(), host, rtol=1e-6)
    assert "copy" not in {entry.name for entry in profile.entries()}
