"""Gaussian process regression: learns a curve from noisy samples, and says how sure it is.

It tries several length scales as one batch, and keeps the one that explains the samples best.
"""

import claret as cr
from claret.scipy.linalg import solve_triangular

COUNT = 400
NOISE = 0.1


def curve(x: cr.Array) -> cr.Array:
    return cr.sin(3 * x) + 0.3 * x


def covariance(a: cr.Array, b: cr.Array, scale: cr.Array) -> cr.Array:
    return cr.exp(-0.5 * cr.square((a[:, None] - b) / scale))


generator = cr.random.Generator(0)
x = generator.uniform(-3, 3, COUNT)
y = curve(x) + NOISE * generator.normal(size=COUNT)

scales = 2.0 ** cr.arange(-3, 3)
factors = cr.linalg.cholesky(covariance(x, x, scales[:, None, None]) + NOISE**2 * cr.eye(COUNT))
whitened = solve_triangular(factors, y, lower=True)
log_evidence = -cr.sum(0.5 * whitened**2 + cr.log(cr.linalg.diagonal(factors)), axis=1)
best = int(cr.argmax(log_evidence))

places = cr.linspace(-3, 3, 200)
links = solve_triangular(factors[best], covariance(x, places, scales[best]), lower=True)
error = whitened[best] @ links - curve(places)
variance = 1 - cr.sum(links**2, axis=0)
print(f"length scale:   {float(scales[best]):.3f}")
print(f"expected error: {float(cr.sqrt(variance.mean())):.3f}")
print(f"actual error:   {float(cr.sqrt(cr.mean(error**2))):.3f}")
