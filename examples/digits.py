"""Trains a small network to read handwritten digits, and shows those that it gets wrong.

Usage: digits.py PLOT.png. The digits are those of Alpaydin and Kaynak that come with scikit-learn.
"""

import sys

from matplotlib.figure import Figure
from sklearn.datasets import load_digits

import claret as cr
from claret.scipy.special import log_softmax

Layers = list[tuple[cr.Array, cr.Array]]

(result,) = sys.argv[1:] or sys.exit(__doc__)
random = cr.random.default_rng(0)
digits = load_digits()
order = random.permutation(len(digits.target))
images = cr.asarray(digits.data / 16, "float32")[order]
labels = cr.asarray(digits.target)[order]
TRAIN, TEST = slice(1400), slice(1400, None)


def scores(layers: Layers, x: cr.Array) -> cr.Array:
    for weights, bias in layers[:-1]:
        x = cr.maximum(x @ weights + bias, 0)
    return x @ layers[-1][0] + layers[-1][1]


def loss(layers: Layers) -> cr.Array:
    chances = log_softmax(scores(layers, images[TRAIN]), axis=1)
    return -chances[labels[TRAIN, None] == cr.arange(10)].sum() / len(chances)


@cr.compile
def descend(layers: Layers, velocities: Layers) -> cr.Array:
    """One step of gradient descent with momentum, in place."""
    value, slopes = cr.value_and_grad(loss)(layers)
    for layer in zip(layers, velocities, slopes, strict=True):
        for parameter, velocity, slope in zip(*layer, strict=True):
            velocity[...] = 0.9 * velocity - 0.2 * slope
            parameter += velocity
    return value


layers = [
    (random.standard_normal((n, m), "float32") / n**0.5, cr.zeros(m, "float32"))
    for n, m in [(64, 48), (48, 10)]
]
velocities = [(cr.zeros_like(weights), cr.zeros_like(bias)) for weights, bias in layers]
losses = cr.stack([descend(layers, velocities) for _ in range(300)])
guesses = scores(layers, images[TEST]).argmax(1)
wrong = cr.flatnonzero(guesses != labels[TEST])
print(f"{1 - len(wrong) / len(guesses):.1%} of {len(guesses)} unseen digits are read correctly")

figure = Figure(figsize=(7, 3), layout="constrained")
progress, mistakes = figure.subfigures(1, 2)
curve = progress.subplots()
curve.semilogy(losses.get())
curve.set(xlabel="step", ylabel="loss")
for place, k in enumerate(wrong[:8].tolist(), 1):
    axes = mistakes.add_subplot(2, 4, place, xticks=[], yticks=[])
    axes.imshow(images[TEST][k].reshape(8, 8).get(), cmap="gray_r")
    axes.set_title(f"{labels[TEST][k]} read as {guesses[k]}", fontsize="small")
figure.savefig(result)
