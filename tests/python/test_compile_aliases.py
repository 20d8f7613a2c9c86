"""Inside and after a compiled function, arrays share items exactly as they do in NumPy."""

import random

import numpy as np
import pytest

import claret as cr
from test_compile import ramp, same


def test_shapes_strides_dtypes_and_aliasing_each_have_a_recording():
    def shift(a, b):
        a += 1
        return a + b

    step = cr.compile(shift)
    cases = [
        lambda m, n: (m, n),
        lambda m, n: (m, m),
        lambda m, n: (m.T, n),
        lambda m, n: (m[1:], m[:-1]),
        lambda m, n: (m[:-1], m[1:]),
        lambda m, n: (m.view("i4"), n.view("i4")),
        lambda m, n: (m[:0], n[:0]),
    ]
    for pick in cases * 2:
        host = ramp(4, 4), ramp(4, 4, first=9)
        device = [cr.asarray(a) for a in host]
        same(step(*pick(*device)), shift(*pick(*host)))
        same(device[0], host[0])
    assert step.recordings == len(cases)


def test_views_at_any_offset_share_a_recording():
    @cr.compile
    def scale(line):
        line *= 2
        return line[1:]

    host, device = ramp(5, 6), cr.asarray(ramp(5, 6))
    for k in range(5):
        scale(device[k])[...] += 1
        scale(device[::-1, k])
        host[k] *= 2
        host[k, 1:] += 1
        host[:, k] *= 2
    same(device, host)
    assert scale.recordings == 2


def test_results_share_items_exactly_as_the_plain_ones_do():
    @cr.compile
    def parts(a, b):
        new, old = a + 1, a.copy()
        a[...] = b
        return new, new[1:], new.copy(), old, b.copy(), cr.asarray(ramp(4)), a.sum(), cr.empty(0)

    for _ in range(2):
        a, b = cr.asarray(ramp(4)), cr.asarray(ramp(4, first=5))
        new, tail, twin, old, other, constant, total, nothing = parts(a, b)
        same(constant, ramp(4))
        for target in (tail, other, constant, b[:1]):
            target[...] = -1
        kept = total
        total += 1
        same(new, np.float32([1, -1, -1, -1]))
        same(twin, ramp(4) + 1)
        same(old, ramp(4))
        same(a, ramp(4, first=5))
        assert (kept, total, nothing.shape) == (26, 27, (0,))


# Copies and whole assignments share a value until one side is written, so these mix the two.
STATEMENTS = [
    "{0} = {1}.copy()",
    "{0} = {1}.copy()",
    "{0} = {1}",
    "{0} = {1} + 1",
    "{0}[...] = {1}",
    "{0}[3] = 7",
    "{0}[3] = {1}[5]",
    "{0}[1:] = {1}[:-1].copy()",
    "{0}[np.array([2, 9])] = -1",
    "{0} += 1",
]


@pytest.mark.parametrize("seed", range(4))
def test_copies_and_writes_in_any_order(seed):
    pick = random.Random(seed).choice
    for _ in range(50):
        body = [pick(STATEMENTS).format(pick("abct"), pick("abct")) for _ in range(4)]
        lines = ["def step(a, b):", "c = t = captured", *body, "return a, b, c, t"]
        outcomes = []
        for make, prepare in [(np.array, lambda step: step), (cr.array, cr.compile)]:
            a, b, captured = (make(ramp(5000, first=first)) for first in (0, 10, 20))
            scope = {"np": np, "captured": captured}
            exec("\n  ".join(lines), scope)
            step, watched = prepare(scope["step"]), [a, b, captured]
            for _ in range(2):
                watched += [a.copy(), *step(a, b)]
            for mark, array in enumerate(watched):
                array[100 + mark] = -mark
            outcomes.append([np.asarray(array) for array in watched])
        np.testing.assert_array_equal(outcomes[1], outcomes[0], err_msg="\n".join(body))
