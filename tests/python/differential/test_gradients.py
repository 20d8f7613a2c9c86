"""Generated programs have the derivatives that central differences in NumPy give.

Reverse mode must also be the transpose of forward mode, vmap must give what a loop does, and
compile must change nothing. --gradients sets how many programs there are, and --seed which.
"""

import random
import types

import numpy as np
import pytest
from numpy.testing import assert_allclose

import claret as cr
from derivative_judge import (
    assert_batches,
    assert_derivatives,
    assert_second_derivatives,
    floats_of,
    uploaded,
)
from judge import needs_doubles

from .test_programs import TRAITS

# In these, A, B and C stand for arrays, R and S for real ones, K for an axis, I for a basic index
# and J for a list of indices. A choice that NumPy refuses is dropped. Each is smooth but for a few
# points, and compares only with constants, so that rounding cannot pick another branch.
VALUES = """
A + B; A - B * C; A * B; A / (2 + abs(B) ** 2); -A * 0.7; A ** 2; A ** 3 / 4; (1 + R * R) ** -1.5
(1 + R * R) ** xp.sin(S); xp.sin(A); xp.tanh(R); xp.exp(A / 3); xp.log1p(R * R); xp.sqrt(1 + R * R)
xp.arctan2(R, 3 + xp.cos(S)); xp.logaddexp(R, S)
xp.maximum(R, S + 0.123); xp.clip(R, -0.41, 0.73); abs(A + 0.123); xp.where(R > 0.31, A, B)
R + 1j * S; xp.conj(A) * B; xp.where(R > 0.31, xp.sqrt(R - 0.2), S)
xp.where(R < -0.31, xp.log(-R), A); xp.zeros_like(A); xp.ones_like(A) * 0.5
A.sum(K, keepdims=True); A.mean(K, keepdims=True); R.max(K, keepdims=True); A.prod(K, keepdims=True)
R.var(K, keepdims=True); xp.cumsum(A, K); xp.cumprod(A, K); xp.sort(R, K); xp.diff(A, axis=K)
A.reshape(-1).copy(); A.copy(order="F"); xp.roll(A, 1, K); xp.pad(A, 1); xp.pad(A, 1, "edge")
xp.concatenate([A, B], K); xp.stack([A, B], K); xp.tile(A, 2)
xp.take(A, J, K); A[J]; A[..., J]; A[R > 0.31].sum(keepdims=True)
xp.bincount(abs(xp.array(J)), R.ravel()[:3], 3)
xp.atleast_1d(A @ B); xp.einsum("...i,...i->...", A, B)[..., None]; xp.outer(A, B)
xp.convolve(A, B); xp.triu(A); xp.fft.fft(A, axis=K); xp.fft.rfft(R, axis=K)
xp.fft.irfft(A, axis=K); xp.linalg.solve(R @ R.T + xp.eye(len(R)), A)
xp.linalg.cholesky(R @ R.T + xp.eye(len(R))); xp.linalg.inv(R.T @ R + xp.eye(R.shape[-1]))
xp.linalg.det(A[..., :3, :3])[..., None]
"""
VIEWS = "A[I]; A[I]; A[I]; A.T; A[None]; xp.flip(A, K); A.real; xp.moveaxis(A, K, 0)"
WRITES = """
A[I] = B; A[I] = B[I]; A[I] += B[I]; A[I] -= 0.3 * B; A[I] *= B[I]; A[I] = 0.5; A *= xp.cos(R)
A /= 2 + R * R; A[...] = B; A[1:] += 0.2 * A[:-1]; A[1:-1] = (A[2:] + A[:-2]) / 2
A[...] = xp.roll(A, 1, K) * 0.9; xp.sin(B, out=A); A[J] = B * 1
A[J] += B; xp.add.at(A, J, B * 1); A[R > 0.31] = 0.2; A[R > 0.31] *= 0.5
xp.copyto(A, B * 1, where=R > 0.31); R[I] = S.sum()
"""
KINDS = [
    (form, [case for line in text.strip().splitlines() for case in line.split("; ")])
    for form, text in [
        *[("{new} = {}", VALUES)] * 4,
        *[("{new} = {}", VIEWS)] * 2,
        *[("{}", WRITES)] * 3,
        ("for _ in range(3): {}; mark()", WRITES),
    ]
]
#: With larger items, central differences would lose their accuracy.
LARGEST_ITEM, MOST_ITEMS = 8, 200


def function_of(lines, xp):
    """The program as a function of its three inputs, which returns all its arrays."""
    code = compile("\n".join(lines), "<program>", "exec")
    mark = cr.checkpoint(list) if xp is cr else list

    def function(*inputs):
        names = {f"v{k}": a for k, a in enumerate(inputs)}
        with np.errstate(all="ignore"):
            exec(code, {"xp": xp, "mark": mark}, names)
        return [a for name, a in names.items() if name[0] == "v"]

    return function


def filled(template, choose, arrays):
    """The template with a choice for each of its capital letters."""

    def name(kinds):
        return f"v{choose.choice([k for k, a in enumerate(arrays) if a.dtype.kind in kinds])}"

    def index():
        parts = ["1:", ":-1", "::2", "::-1", ":", ":", "1:-1", "0", "-1", ":1"]
        return ", ".join(choose.choices(parts, k=choose.randint(1, 2)))

    fixed = {letter: name("fc") for letter in "ABC"} | {letter: name("f") for letter in "RS"}
    fixed |= {"K": str(choose.randint(-1, 1)), "J": str(choose.choices(range(-2, 3), k=3))}
    return "".join(index() if letter == "I" else fixed.get(letter, letter) for letter in template)


def generate(choose):
    """The lines of a program, and its inputs."""
    n, m = choose.randint(3, 5), choose.randint(3, 5)
    draw = np.random.default_rng(choose.getrandbits(32)).standard_normal
    hosts = [draw((n, m)), draw(choose.choice([(n, m), (m, n), (m,)])), draw(m)]
    if choose.random() < 0.3:
        hosts[1] = hosts[1] + 1j * draw(hosts[1].shape)
    lines, arrays, length = [], hosts, choose.randint(4, 14)
    while len(lines) < length:
        form, templates = choose.choice(KINDS)
        line = form.format(filled(choose.choice(templates), choose, arrays), new=f"v{len(arrays)}")
        try:
            results = function_of([*lines, line], np)(*(host.copy() for host in hosts))
        except (ValueError, IndexError, TypeError, np.exceptions.ComplexWarning):
            continue
        if all(
            a.ndim and 0 < a.size <= MOST_ITEMS and abs(a).max() < LARGEST_ITEM for a in results
        ):
            lines.append(line)
            arrays = results
    return lines, hosts


def assert_compiles(function, hosts):
    def loss(*inputs):
        return sum((a * a).real.sum() for a in floats_of(function)(*inputs))

    gradient = cr.grad(loss, (0, 1, 2))
    compiled = cr.compile(gradient)
    for scale in (1, 0.9):
        inputs = uploaded(host * scale for host in hosts)
        for got, wanted in zip(compiled(*inputs), gradient(*inputs), strict=True):
            assert_allclose(got, wanted, 1e-9, 1e-9, err_msg="compile")


@pytest.fixture(params=TRAITS)
def setting(request):
    former = cr.default_queue()
    cr.set_default_queue(cr.Queue(traits=TRAITS[request.param], builds="never"))
    option = request.config.getoption
    yield types.SimpleNamespace(
        choose=random.Random(f"{request.param} {option('--seed')}"),
        programs=-(-option("--gradients") // len(TRAITS)),
    )
    cr.set_default_queue(former)


@needs_doubles
@pytest.mark.filterwarnings("error::numpy.exceptions.ComplexWarning")
@pytest.mark.filterwarnings("ignore:compile. ")
def test_programs_have_the_right_derivatives(setting):
    failures = []
    for number in range(setting.programs):
        lines, hosts = generate(setting.choose)
        function = function_of(lines, cr)
        try:
            assert_derivatives(function, hosts, function_of(lines, np))
            assert_batches(function, hosts, may_loop=True)
            (assert_compiles if number % 2 else assert_second_derivatives)(function, hosts)
        except Exception as failure:
            inputs = ", ".join(f"{host.dtype} {host.shape}" for host in hosts)
            failures.append("\n".join([f"# {inputs}", *lines, f"# {failure!r}"[:400]]))
    assert not failures, "\n\n".join([f"{len(failures)} programs fail", *failures[:10]])
