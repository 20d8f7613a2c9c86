"""How well map_parts hides transfers behind kernels, and the reverse: `./dev bench streaming`."""

import numpy as np

import claret as cr

from .measure import medians
from .report import columns

PARTS = 32


def main(items: int, seconds: float) -> None:
    """A formula of one round, and two whose compute takes one and four times the transfers."""
    iterate = cr.Function(
        "float x, int rounds", "float y", "y = x; for (int k = 0; k < rounds; ++k) y = x + y / 2;"
    )
    rows = items // PARTS
    host = np.tile(np.random.default_rng(0).random(rows, np.float32), PARTS)
    out = np.ones_like(host)
    part = cr.asarray(host[:rows])

    def measure(rounds: int) -> dict[str, float]:
        def transfer() -> None:
            for first in range(0, host.size, rows):
                cr.asarray(host[first : first + rows]).get(out[first : first + rows])

        def compute() -> None:
            for _ in range(PARTS):
                cr.eval(iterate(part, rounds))
            cr.synchronize()

        def loop() -> None:
            for first in range(0, host.size, rows):
                result = iterate(cr.asarray(host[first : first + rows]), rounds)
                result.get(out[first : first + rows])

        def overlapped() -> None:
            cr.map_parts(lambda x: iterate(x, rounds), host, out=out, rows=rows)

        transfer()
        overlapped()
        if not (out.reshape(PARTS, -1) == iterate(part, rounds).get()).all():
            raise ArithmeticError("map_parts and the plain call differ")
        return medians(
            {"transfer": transfer, "compute": compute, "loop": loop, "map_parts": overlapped},
            seconds,
        )

    print(f"{cr.default_device().name}\nMedian milliseconds for {host.size} float32 items.\n")
    trial = measure(256)
    balanced = max(1, round(256 * trial["transfer"] / trial["compute"]))
    print(columns(["rounds", *trial, "of slower"]))
    for rounds in sorted({1, balanced, 4 * balanced}):
        times = measure(rounds)
        share = max(times["transfer"], times["compute"]) / times["map_parts"]
        print(columns([str(rounds), *(f"{ms:.0f}" for ms in times.values()), f"{share:.0%}"]))
