"""The steps of docs/tutorial.md, which is cut from this file."""

import sys
from pathlib import Path

import claret as cr

SCALE = """
kernel void scale(global float* items, float factor) {
  items[get_global_id(0)] *= factor;
}"""
IDS = """
kernel void ids(global int* group, global int* within) {
  group[get_global_id(0)] = get_group_id(0);
  within[get_global_id(0)] = get_local_id(0);
}"""
COLLATZ = "for (; n > 1; ++steps) n = n % 2 ? 3 * n + 1 : n / 2;"

a = cr.asarray([1, 2, 3, 4, 5, 6], dtype=cr.float32)
m = a.reshape(2, 3)
m[0, 1:] = 0
print(a)  # [1. 0. 0. 4. 5. 6.]
print(cr.sum(m * m, 1))  # [ 1. 77.]

a = cr.arange(6, dtype=cr.float32)
cr.Program(SCALE).kernel("scale")(6, a, 2.5)
print(a)  # [ 0.   2.5  5.   7.5 10.  12.5]

ids = cr.zeros((2, 6), cr.int32)
cr.Program(IDS).kernel("ids")(6, ids[0], ids[1], local_size=3)
print(ids[0], ids[1])  # [0 0 0 1 1 1] [0 1 2 0 1 2]

multiply = cr.Program.from_file(Path(__file__).parent / "tiled.cl").kernel("multiply")
a = cr.arange(100 * 100, dtype=cr.float32).reshape(100, 100) % 7
out = cr.empty_like(a)
multiply((112, 112), a, a.T, out, 100, local_size=(16, 16))
print(cr.all(out == cr.sum(a[:, None] * a, 2)))  # True

collatz = cr.Function("T n", "int steps", COLLATZ)
with cr.Profile() as profile:
    print(cr.argmax(collatz(cr.arange(1, 1_000_000))) + 1)  # 837799
print(profile, file=sys.stderr)


@cr.compile
def step(u, rate):
    u[1:] += rate * u[:-1]
    return u, rate


row, _ = step.repeat(4, cr.asarray([1, 0, 0, 0, 0]), 1)
print(row)  # [1 4 6 4 1]
