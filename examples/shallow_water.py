"""The shallow-water equations on a periodic grid that is shared out among MPI ranks.

    mpirun -n 4 python examples/shallow_water.py [SIDE [STEPS]]

It prints the same bits on any number of ranks whose grid divides SIDE.
"""

import sys

from mpi4py import MPI

import claret as cr
from claret import mpi

GRAVITY, DT = 9.8, 0.1


def advance(field: cr.Array, along_y: cr.Array, along_x: cr.Array) -> cr.Array:
    """A step of Lax and Friedrichs' scheme, given the field's fluxes. The halos are left stale."""
    mean = (field[:-2, 1:-1] + field[2:, 1:-1] + field[1:-1, :-2] + field[1:-1, 2:]) / 4
    outflow = (along_y[2:, 1:-1] - along_y[:-2, 1:-1]) + (along_x[1:-1, 2:] - along_x[1:-1, :-2])
    following = field.copy()
    following[1:-1, 1:-1] = mean - DT / 2 * outflow
    return following


@cr.compile
def step(h: cr.Array, hv: cr.Array, hu: cr.Array) -> tuple[cr.Array, cr.Array, cr.Array]:
    pressure, shear = GRAVITY / 2 * h * h, hu * hv / h
    return (
        advance(h, hv, hu),
        advance(hv, hv * hv / h + pressure, shear),
        advance(hu, shear, hu * hu / h + pressure),
    )


def own_places(side: int, ranks: int, place: int) -> cr.Array:
    """The coordinates of this rank's cells along one axis, with those of the halos."""
    if side % ranks != 0:
        raise ValueError(f"{ranks} ranks do not divide a side of {side}")
    return cr.arange(-1, side // ranks + 1) + place * side // ranks


def main(side: int = 240, steps: int = 200) -> None:
    dims = MPI.Compute_dims(MPI.COMM_WORLD.size, 2)
    grid = MPI.COMM_WORLD.Create_cart(dims, periods=[True, True])
    y = own_places(side, dims[0], grid.coords[0])[:, None]
    x = own_places(side, dims[1], grid.coords[1])

    distance = cr.hypot(x - side / 3, y - side / 2).astype(cr.float32)
    h = 1 + cr.exp(-cr.square(distance * 20 / side))
    state = h, cr.zeros_like(h), cr.zeros_like(h)
    for _ in range(steps):
        mpi.exchange_halos(state, grid)
        state = step(*state)

    depth = state[0][1:-1, 1:-1]
    highest = mpi.allreduce(depth.max(), grid, "max")
    # A sum of integers does not depend on how they are shared out.
    checksum = mpi.allreduce(cr.sum(depth.view(cr.int32) * (y[1:-1] + 7 * x[1:-1])), grid)
    if grid.rank == 0:
        print(f"highest {highest:.4f}, checksum {checksum}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
