"""In a compiled function, independent steps share one launch, which changes no result."""

import numpy as np
import pytest

import claret as cr

# These are too large for a batch, and no count of rows fills its last work-group.
SHAPES = [(301, 203), (203, 303), (7, 5)]


@pytest.fixture(scope="module", params=["", ",wide_indices=1,max_work_group_size=48"])
def queue(request):
    return cr.Queue(traits="schedule=gpu" + request.param)


def launches_of_replay(step, queue, shapes=SHAPES):
    """Checks two calls of the compiled step against NumPy, and counts the launches of the last."""
    rng = np.random.default_rng(0)
    hosts = [rng.integers(-9, 9, shape, "i4") for shape in shapes]
    arrays = [cr.asarray(host, device=queue) for host in hosts]
    compiled = cr.compile(step)
    for factor in (2, 3):
        before = queue.stats().launches
        results = compiled(factor, *arrays)
        count = queue.stats().launches - before
        wanted = step(factor, *hosts)
        for got, want in zip([*results, *arrays], [*wanted, *hosts], strict=True):
            np.testing.assert_array_equal(got.get(), want)
    return count


def update_each(factor, a, b, c):
    a[1:-1] -= factor * a[1:-1]
    b[:, 1:] += factor
    return (c * factor,)


def test_independent_steps_of_different_shapes_share_a_launch(queue):
    assert launches_of_replay(update_each, queue) == 1


def test_a_step_waits_for_the_one_whose_result_it_reads(queue):
    def step(factor, a, b, _):
        a[1:] += factor
        b[:, :300] -= a[1:].T + a[:-1].T + a[:0:-1, ::-1].T
        return ()

    assert launches_of_replay(step, queue) == 2


def test_an_array_is_not_overwritten_beside_a_step_that_reads_it(queue):
    def step(factor, a, *_):
        reversed_part = a[::-1, :150] * factor
        a[1:] += factor
        return (reversed_part,)

    assert launches_of_replay(step, queue) == 2


def test_parts_are_limited_by_the_size_of_their_arguments():
    def step(factor, *arrays):
        return [a[1:, 1:] * factor for a in arrays]

    shapes = [(301 + k, 203) for k in range(4)]
    assert launches_of_replay(step, cr.Queue(traits="schedule=gpu"), shapes) == 1
    narrow = cr.Queue(traits="schedule=gpu,max_argument_bytes=128,wide_indices=0")
    assert launches_of_replay(step, narrow, shapes) == 2


def test_a_bad_index_is_blamed_on_its_own_result(queue):
    step = cr.compile(lambda a, b, index: (a[index], b + 1))
    a, b = (cr.ones(shape, "i4", device=queue) for shape in SHAPES[:2])
    taken, other = step(a, b, cr.asarray([301] * 300, device=queue))
    assert (other.get() == 2).all()
    with pytest.raises(IndexError, match="301"):
        taken.get()


def test_explain_and_profiles_show_a_joint_launch(queue):
    arrays = [cr.ones(shape, "i4", device=queue) for shape in SHAPES]
    cr.eval(*arrays)
    step = cr.compile(update_each)
    text = step.explain(2, *arrays)
    assert text.startswith("// 1 kernel ")
    assert text.count("// geometry:") == 3
    with cr.Profile() as profile:
        step(2, *arrays)
    assert "joint" in str(profile)
