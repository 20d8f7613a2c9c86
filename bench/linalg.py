"""Rows for decompositions and linear systems, in float64."""

from collections.abc import Callable

import numpy as np

from .workloads import Formula, HostArray, Workload

Inputs = Callable[[], list[HostArray]]


def normal(*shapes: tuple[int, ...]) -> Inputs:
    return lambda: [np.random.default_rng(k).standard_normal(s) for k, s in enumerate(shapes)]


def definite(order: int, *stack: int, copies: int = 1) -> Inputs:
    def inputs() -> list[HostArray]:
        (a,) = normal((*stack, order, order))()
        return [a @ a.mT + order * np.eye(order)] * copies

    return inputs


def rows(on_gpu: bool, scale: float = 1) -> list[Workload]:
    """A CPU gets matrices and stacks that are a quarter as long as a GPU's."""
    large = max(round((4096 if on_gpu else 1024) * scale**0.5), 8)
    medium = large // 4
    tall = (64 * large, 64)
    cases: list[tuple[str, Formula, Inputs]] = [
        ("cholesky", lambda xp, a: xp.linalg.cholesky(a), definite(large)),
        ("solve", lambda xp, a, b: xp.linalg.solve(a, b), normal((large, large), (large,))),
        ("inv", lambda xp, a: xp.linalg.inv(a), normal((medium, medium))),
        ("qr", lambda xp, a: xp.linalg.qr(a)[0], normal((medium, medium))),
        ("qr_tall", lambda xp, a: xp.linalg.qr(a)[0], normal(tall)),
        ("lstsq_tall", lambda xp, a, b: xp.linalg.lstsq(a, b, None)[0], normal(tall, tall[:1])),
        ("eigh", lambda xp, a: xp.linalg.eigh(a)[1], definite(medium)),
        ("svd", lambda xp, a: xp.linalg.svd(a)[0], normal((medium, medium))),
        ("svd_tall", lambda xp, a: xp.linalg.svd(a, full_matrices=False)[0], normal(tall)),
        ("inv_3", lambda xp, a: xp.linalg.inv(a), definite(3, 256 * large)),
        ("eigh_3", lambda xp, a: xp.linalg.eigh(a)[1], definite(3, 4 * large)),
        ("solve_32", lambda xp, a, b: xp.linalg.solve(a, b), definite(32, 2 * large, copies=2)),
        ("eigh_32", lambda xp, a: xp.linalg.eigh(a)[1], definite(32, 2 * large)),
    ]
    return [
        Workload(f"linalg/{name}", "linalg", formula, inputs, streams=False, is_factor=True)
        for name, formula, inputs in cases
    ]
