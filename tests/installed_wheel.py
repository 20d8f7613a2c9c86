"""Uses each part of an installed wheel that needs a library. It imports only NumPy beside it."""

import importlib.metadata
import tempfile
from pathlib import Path

import numpy as np

import claret as cr


def check(name, got, wanted):
    np.testing.assert_allclose(got.get(), wanted, atol=1e-4 * abs(wanted).max(), err_msg=name)
    print(f"{name}: ok")


notices = {file.name: file for file in importlib.metadata.files("claret")}
assert "Permission is hereby granted" in notices["robin-map.txt"].read_text()

host = np.random.default_rng(0).standard_normal((200, 120), np.float32)
a = cr.asarray(host)
print(f"Claret {cr.__version__} in {Path(cr.__file__).parent}, on {cr.default_device().name}")

check("a formula", (cr.exp(a) * a).sum(1), (np.exp(host) * host).sum(1))
check("a Fourier transform", cr.fft.rfft2(a), np.fft.rfft2(host))
check("a product", a.T @ a, host.T @ host)
check("singular values", cr.linalg.svdvals(a), np.linalg.svdvals(host))
check("a system", cr.linalg.solve(a.T @ a, a[0]), np.linalg.solve(host.T @ host, host[0]))
with tempfile.TemporaryDirectory() as folder:
    file = Path(folder) / "arrays.npz"
    cr.savez_compressed(file, a=a)
    with cr.load(file) as own, np.load(file) as numpys:
        check("an archive", own["a"], numpys["a"])
        check("its items", own["a"], host)
