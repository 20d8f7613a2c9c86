"""Short scripts whose work keeps changing, so that few of their kernels run often.

Each takes the array module and about how many items its large arrays have, and returns an array.
"""

from collections.abc import Callable

import numpy as np

from .workloads import Array, Namespace


def noise(xp: Namespace, *shape: int) -> Array:
    return xp.asarray(np.random.default_rng(0).random(shape))


def questions(xp: Namespace, items: int) -> Array:
    """A notebook's worth of statistics, none of which is asked for twice."""
    height, weight = 1.5 + 0.5 * noise(xp, 2, 2 * items)
    index = weight / height**2
    answers = []
    for transform in (xp.log, xp.sqrt, xp.sin, xp.tanh, xp.square):
        column = transform(index)
        answers += [column.mean(), column[height > 1.7].var(), (column * transform(weight)).max()]
        answers += [xp.abs(xp.diff(column)).sum() / items, (column[1::3] < 0.5).mean()]
    return xp.asarray([float(answer) for answer in answers])


def series(xp: Namespace, items: int) -> Array:
    """The error of ever longer Chebyshev series, each of which is a new formula."""
    x, errors = xp.linspace(-1, 1, items), []
    for terms in range(3, 21):
        later, last = xp.zeros(items), xp.zeros(items)
        for k in range(terms, 0, -1):
            later, last = last, 0.5**k + 2 * x * last - later
        errors.append(float(xp.abs(x * last - later).max()))
    return xp.asarray(errors)


def tables(xp: Namespace, items: int) -> Array:
    """Small arrays say which plane moves where."""
    side = round(items**0.5) // 2
    planes, moves = noise(xp, 4, side, side), xp.array([[0, 1], [0, -1], [1, 1], [1, -1]])
    for _ in range(60):
        level = planes.mean(axis=0)
        for plane, (axis, shift) in zip(xp.arange(4), moves, strict=True):
            planes[plane] = xp.roll(0.7 * planes[plane] + 0.3 * level, int(shift), int(axis))
    return planes


def training(xp: Namespace, items: int) -> Array:
    """Gradient descent on a small autoencoder."""
    side = round(items**0.5) // 2
    data = noise(xp, side, side).astype("float32")
    encoder, decoder = data[:, : side // 4] / side, data[: side // 4] / side
    for _ in range(40):
        code = xp.tanh(data @ encoder)
        miss = (code @ decoder - data) / side**2
        encoder -= data.T @ (miss @ decoder.T * (1 - code**2))
        decoder -= code.T @ miss
    return decoder


def ranking(xp: Namespace, items: int) -> Array:
    """Sorts, scans and searches, with different maps around each."""
    scores = noise(xp, items // 4)
    for power in (1, 2, 3):
        order = xp.argsort(xp.cos(power * 7 * scores))
        shares = xp.cumsum(scores[order] ** power)
        places = xp.searchsorted(shares / shares[-1], xp.linspace(0, 0.99, scores.size))
        scores = 0.5 * scores + 0.5 * scores[places]
    return scores


def items(xp: Namespace, items: int) -> Array:
    """Doolittle's factorisation, item by item. It has one size on every device."""
    size = 84
    a = noise(xp, size, size) + size * xp.eye(size)
    for row in range(1, size):
        for column in range(size):
            done = min(row, column)
            rest = a[row, column] - a[row, :done] @ a[:done, column]
            a[row, column] = rest / a[column, column] if column < row else rest
    return a


def irregular(xp: Namespace, items: int) -> Array:
    """A random walk that keeps a tally, a running state and a growing record. It has one size."""
    visits, state, record, place = xp.zeros(64), xp.ones(3), xp.zeros(0), 0
    for step, move in enumerate(np.random.default_rng(0).integers(-3, 4, 2000).tolist()):
        place = (place + move) % 64
        visits[place] += 1
        state = state * 0.9 if move < 0 else state + move
        if step % 16 == 0:
            record = xp.concatenate([record, state[:2]])
    return xp.concatenate([visits, record])


SCRIPTS: dict[str, Callable[[Namespace, int], Array]] = {
    script.__name__: script
    for script in (questions, series, tables, training, ranking, items, irregular)
}
