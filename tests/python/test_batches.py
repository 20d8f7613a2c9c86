"""Runs of small launches share one, which changes no result."""

import numpy as np
import pytest

import claret as cr


def eliminate(xp, a):
    for k in range(len(a) - 1):
        a[k + 1 :, k] *= a[k, k]
        a[k + 1 :, k + 1 :] -= xp.outer(a[k + 1 :, k], a[k, k + 1 :])


def launches_of(queue, work):
    before = queue.stats().launches
    work()
    return queue.stats().launches - before


@pytest.fixture(scope="module", params=["cpu", "gpu"])
def queue(request):
    return cr.Queue(traits=f"schedule={request.param},max_work_group_size=256")


@pytest.fixture
def bump(queue):
    """Adds one to a column of a matrix. Its kernel is a part of a batch kernel already."""

    def add_one(m, k):
        m[:, k % 200] += m[:, k % 200 - 1] * 0 + 1

    warm = cr.zeros((3, 200), "i4", device=queue)
    cr.eval(warm)
    for k in range(400):
        add_one(warm, k)
    return add_one


def test_dependent_steps_keep_their_order(queue):
    host = np.random.default_rng(0).integers(-9, 9, (6, 44, 44), "i4")
    device = [cr.asarray(a, device=queue) for a in host]
    counts = [launches_of(queue, lambda a=a: (eliminate(cr, a), cr.eval(a))) for a in device]
    for got, wanted in zip(device, host, strict=True):
        eliminate(np, wanted)
        np.testing.assert_array_equal(got.get(), wanted)
    assert counts[-1] < counts[0]


def test_a_run_takes_few_launches_whatever_its_buffers(queue, bump):
    matrices = [cr.asarray(np.zeros((3, 200), "i4"), device=queue) for _ in range(50)]
    count = launches_of(queue, lambda: [bump(m, k) for k in range(20) for m in matrices])
    assert count <= 1000 / 15
    assert all(m.get()[:, :20].all() and m.get().sum() == 60 for m in matrices)


def test_all_else_on_the_queue_comes_after_the_held_launches(queue, bump):
    source = "kernel void twice(global int* p) { p[get_global_id(0)] *= 2; }"
    twice = cr.Program(source, device=queue).kernel("twice")
    host = np.zeros((3, 200), "i4")
    m = cr.asarray(host, device=queue)

    def share_and_write():
        twin = m.copy()
        m[0, 0] = 0
        return twin

    for act, mirror in [
        (lambda: twice(m.size, m), lambda: np.multiply(host, 2, host)),
        (lambda: m[1].set(np.ones(200, "i4")), lambda: host[1].fill(1)),
        (share_and_write, lambda: host[:1, :1].fill(0)),
        (queue.trim, lambda: None),
    ]:
        for k in range(20):
            bump(m, k)
        host[:, :20] += 1
        act()
        mirror()
        np.testing.assert_array_equal(m.get(), host)


def test_a_profile_sees_each_launch(queue, bump):
    m = cr.asarray(np.zeros((3, 200), "i4"), device=queue)
    with cr.Profile():
        watched = launches_of(queue, lambda: [bump(m, k) for k in range(200)])
    assert watched > 10 * launches_of(queue, lambda: [bump(m, k) for k in range(200)])


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("shift", [0, 1])
def test_larger_steps_share_a_launch_only_if_they_keep_to_their_rows(order, shift):
    def sweep(m):
        for k in range(1, 200):
            m[shift:, k] += 3 * m[: len(m) - shift, k - 1]

    queue = cr.Queue(traits="schedule=gpu,max_work_group_size=64,compute_units=5")
    host = np.asarray(np.random.default_rng(0).integers(-9, 9, (6001, 200), "i4"), order=order)
    m = cr.asarray(host, device=queue) if order == "C" else cr.asarray(host.T, device=queue).T
    for _ in range(4):
        count = launches_of(queue, lambda: (sweep(m), cr.eval(m)))
        sweep(host)
        np.testing.assert_array_equal(m.get(), host)
    assert count > 150 if shift else count < 20


def test_a_step_that_follows_a_tiny_one_may_be_larger():
    # By itself, an update of more than 64 rows and columns would be too large for this group.
    queue = cr.Queue(traits="schedule=gpu,max_work_group_size=64")
    for host in np.random.default_rng(0).integers(-9, 9, (5, 88, 88), "i4"):
        a = cr.asarray(host, device=queue)
        count = launches_of(queue, lambda a=a: (eliminate(cr, a), cr.eval(a)))
        eliminate(np, host)
        np.testing.assert_array_equal(a.get(), host)
    assert count < 20
