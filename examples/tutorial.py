"""The steps of docs/tutorial.md in Python."""

import sys
from pathlib import Path

import claret as cr

a = cr.asarray([1, 2, 3, 4, 5, 6], dtype=cr.float32)
a.reshape(2, 3)[0, 1:] = 0
print(a)  # [1. 0. 0. 4. 5. 6.]

multiply = cr.Program.from_file(Path(__file__).parent / "tiled.cl").kernel("multiply")
m = cr.arange(100 * 100, dtype=cr.float32).reshape(100, 100) % 7
out = cr.empty_like(m)
multiply((112, 112), m, m.T, out, 100, local_size=(16, 16))
print(cr.all(out == cr.sum(m[:, None] * m, axis=2)))  # True

collatz = cr.Function("T n", "int steps", "for (; n > 1; ++steps) n = n % 2 ? 3 * n + 1 : n / 2;")
with cr.Profile() as profile:
    print(cr.argmax(collatz(cr.arange(1, 1_000_000))) + 1)  # 837799
print(profile, file=sys.stderr)


@cr.compile
def step(u, rate):
    u[1:] += rate * u[:-1]
    return u, rate


row, _ = step.repeat(4, cr.asarray([1, 0, 0, 0, 0]), 1)
print(row)  # [1 4 6 4 1]
