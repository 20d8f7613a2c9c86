"""Runs of maps share passes over memory, which changes no result."""

import re

import numpy as np
import pytest

import claret as cr


def diffuse(u):
    u[1:-1, 1:-1] = 0.25 * (u[2:, 1:-1] + u[:-2, 1:-1] + u[1:-1, 2:] + u[1:-1, :-2])
    u[:, 0] = u[:, 1]
    return u


def loop(step, count, u):
    for _ in range(count):
        u = step(u)
    return u


def noise(*shape):
    return np.random.default_rng(0).random(shape, "f")


def launches_of(queue, work):
    before = queue.stats().launches
    cr.eval(work())
    return queue.stats().launches - before


def pass_in(explanation):
    return re.search("// pass: +(.*)", explanation)[1]


@pytest.fixture(scope="module", params=["cpu", "gpu"])
def eager(request):
    """A queue that makes a pass wherever it can."""
    return cr.Queue(traits=f"schedule={request.param},max_work_group_size=64,pass_tile=8")


@pytest.fixture(scope="module", params=["cpu", "gpu"])
def scheduled(request):
    """On a device with many compute units, these loops would be too small to gain."""
    return cr.Queue(traits=f"schedule={request.param},compute_units=2")


@pytest.mark.parametrize("is_compiled", [False, True])
def test_a_large_loop_takes_few_launches_and_says_so(scheduled, is_compiled):
    host, step = noise(1000, 1000), cr.compile(diffuse)
    u = cr.asarray(host, device=scheduled)
    for _ in range(2):
        count = launches_of(
            scheduled, lambda: step.repeat(96, u) if is_compiled else loop(diffuse, 96, u)
        )
        scheduled.finish_builds()
    assert count <= 96 / 3
    account = pass_in(step.explain(u) if is_compiled else cr.explain(diffuse(u)))
    assert re.fullmatch(r"\d+ stages share one, and no more, since .*", account)
    np.testing.assert_array_equal(u.get(), loop(diffuse, 192 if is_compiled else 193, host))


def test_repeat_fuses_elementwise_steps(scheduled):
    host, step = noise(1 << 20), cr.compile(lambda x: 3.5 * x * (1 - x))
    x = cr.asarray(host, device=scheduled)
    for _ in range(2):
        count = launches_of(scheduled, lambda: step.repeat(96, x))
        scheduled.finish_builds()
    assert count <= 96 / 6
    np.testing.assert_array_equal(step.repeat(96, x).get(), loop(step.__wrapped__, 96, host))


def test_a_stage_may_read_a_part_of_a_complex_field(eager):
    def step(z):
        z[1:] = np.where(z.real[:-1] > z.imag[1:], z[:-1], z[1:] + z.imag[:-1])
        return z

    host, compiled = (noise(30, 20) + 1j * noise(20, 30).T).astype("c8"), cr.compile(step)
    z = cr.asarray(host, device=eager)
    assert launches_of(eager, lambda: compiled.repeat(4, z)) == 1
    np.testing.assert_array_equal(z.get(), loop(step, 4, host))


def test_vectors_of_float16_need_no_alignment():
    def step(u):
        u[1:-2] = np.where(u[3:] > u[2:-1], u[3:], u[2:-1]) * 0.5 + u[:-3]
        return u

    host = noise(40).astype("f2")
    u = cr.compile(step).repeat(3, cr.asarray(host, device=cr.Queue(traits="pass_tile=17")))
    np.testing.assert_array_equal(u.get(), loop(step, 3, host))


def test_each_step_has_its_own_numbers(eager):
    def run(u):
        for k in range(60):
            u[1:] = u[:-1] * (k % 7) + k
        return u

    host = np.arange(30, dtype="i4")
    u = cr.asarray(host, device=eager)
    assert launches_of(eager, lambda: run(u)) < 15
    np.testing.assert_array_equal(u.get(), run(host))


def test_every_state_that_the_program_keeps_is_stored(eager):
    def history(xp, u, step):
        states = [u]
        for _ in range(30):
            states.append(step(states[-1]))
        return xp.stack(states[::3])

    def step(u):
        return np.roll(u, 1) + u

    host = np.arange(20, dtype="i4")
    got = history(cr, cr.asarray(host, device=eager), cr.compile(step))
    np.testing.assert_array_equal(got.get(), history(np, host, step))


def test_all_else_on_the_queue_comes_after_the_held_launches(eager):
    source = "kernel void twice(global float* p) { p[get_global_id(0)] *= 2; }"
    twice, step = cr.Program(source, device=eager).kernel("twice"), cr.compile(diffuse)
    host = noise(20, 20)
    u = cr.asarray(host, device=eager)
    for action in "kernel", "upload", "sum", "item":
        step.repeat(4, u)
        loop(diffuse, 4, host)
        if action == "kernel":
            twice(u.size, u)
            host *= 2
        elif action == "upload":
            u[3] = host[3] = np.arange(20, dtype="f")
        elif action == "sum":
            assert u.max() == host.max()
        else:
            assert u[5, 5] == host[5, 5]
    np.testing.assert_array_equal(u.get(), host)


@pytest.mark.parametrize(
    ("step", "cause"),
    [(lambda u: u.T + u, "fixed shift"), (lambda u: u[::-1] + u, "fixed shift")],
)
def test_explain_says_why_a_loop_has_no_pass(eager, step, cause):
    host, compiled = np.arange(400, dtype="i4").reshape(20, 20), cr.compile(step)
    u = compiled.repeat(60, cr.asarray(host, device=eager))
    np.testing.assert_array_equal(u.get(), loop(step, 60, host))
    assert re.fullmatch(f"it shares none .* {cause}", pass_in(compiled.explain(u)))


def test_a_loop_that_has_no_memory_to_spare_runs_step_by_step():
    def step(u):
        u[1:] += 1
        return u

    host = np.zeros((500, 500), "f")
    queue = cr.Queue(traits=f"pass_tile=64,memory_bytes={host.nbytes * 3 // 2}")
    u = cr.compile(step).repeat(100, cr.asarray(host, device=queue))
    np.testing.assert_array_equal(u.get(), loop(step, 100, host))


def test_a_pass_leaves_no_memory_in_use(eager):
    u = cr.asarray(noise(30, 30), device=eager)
    before = eager.stats().bytes_in_use
    cr.compile(diffuse).repeat(4, u)
    assert eager.stats().bytes_in_use == before


def test_a_pass_that_has_too_much_work_goes_in_slices():
    queue = cr.Queue(traits="schedule=gpu,pass_tile=8,max_launch_work=100000")
    host = noise(40, 40)
    u = cr.asarray(host, device=queue)
    assert launches_of(queue, lambda: cr.compile(diffuse).repeat(4, u)) > 4
    assert "4 stages" in cr.compile(diffuse).explain(u)
    np.testing.assert_array_equal(u.get(), loop(diffuse, 4, host))


@pytest.mark.parametrize("schedule", ["cpu", "gpu"])
def test_a_gradient_has_the_same_bits_in_fewer_launches(schedule):
    slope = cr.grad(lambda u: (loop(diffuse, 8, u.copy()) ** 2).sum())
    outcomes = []
    for traits in "pass_tile=8", "passes=0":
        queue = cr.Queue(traits=f"schedule={schedule},max_work_group_size=64,batches=0,{traits}")
        outcomes.append((slope(cr.asarray(noise(20, 20), device=queue)).get(), queue.stats()))
    np.testing.assert_array_equal(outcomes[0][0], outcomes[1][0])
    assert outcomes[0][1].launches < outcomes[1][1].launches


def test_the_steps_of_a_long_recording_come_to_the_same_pass():
    def waves(h, u):
        for _ in range(60):
            flux = cr.zeros_like(u)
            flux[1:-1] = u[1:-1] * cr.where(u[1:-1] > 0, h[:-1], h[1:])
            h = h - 0.1 * (flux[1:] - flux[:-1])
            u[1:-1] -= 0.1 * (h[1:] - h[:-1])
        return h

    queue = cr.Queue(traits="schedule=gpu,pass_tile=16")
    h, u = (cr.asarray(noise(rows, 70), device=queue) for rows in (64, 65))
    wanted, compiled = waves(h, u.copy()).get(), cr.compile(waves)
    before = queue.stats()
    np.testing.assert_array_equal(compiled(h, u).get(), wanted)
    after = queue.stats()
    assert after.launches - before.launches <= 30
    assert after.compiles + after.cache_loads - before.compiles - before.cache_loads <= 8
