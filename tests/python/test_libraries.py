"""What runs in other libraries: matrix products, Fourier transforms and zip archives."""

import os
import subprocess
import sys
import zipfile

import numpy as np
import pytest

import claret as cr
from differential.twins import host_data
from judge import agree, compare

PRODUCTS = """a[0] @ b, a[0].T @ a[1], a[1, 3:, 1:40] @ b[::-1][1:40, ::2], a @ b, b.T @ a.mT, \
a[:, None] @ a.mT, (a + 1)[0, :, 0] @ a, a @ b[:, 0], a[..., :0] @ b[:0]"""


def matrices(dtype):
    return {"a": host_data((2, 45, 70), dtype, 1, False), "b": host_data((70, 33), dtype, 2, False)}


@pytest.mark.parametrize(
    "dtype", ["float32", "float64", "complex64", "complex128", "float16", "int8", "bool"]
)
def test_matrix_products(dtype):
    agree(PRODUCTS, matrices(dtype))


def test_matrix_products_by_clblast():
    agree(PRODUCTS, matrices("float32"), cr.Queue(traits="host_blas=0"))


def test_a_large_product_is_no_generated_kernel(launches):
    a, b = (cr.asarray(m) for m in matrices("float32").values())
    (a @ b).finish()
    assert launches() == 0


@pytest.mark.parametrize(
    ("source", "rtol"),
    [
        ("np.fft.fft(z[:, :8]), np.fft.ifft(z[:, 1:9], norm='ortho'), np.fft.fft(z, 1)", 1e-6),
        ("np.fft.fft(z[0], 1000), np.fft.fft(z[1], 1009), np.fft.fft(z[:0])", 2e-6),
        ("np.fft.fft(z[0], 70_000)", 2e-6),
        ("np.fft.rfft(x, axis=0), np.fft.irfft(x, 6, 0), np.fft.ihfft(x, axis=0)", 1e-14),
        ("np.fft.hfft(x + 1j, 7, norm='forward'), np.fft.irfft(x + 1j, 7)", 1e-14),
        ("np.fft.fft2(x), np.fft.ifftn(x), np.fft.rfftn(x)", 1e-14),
        ("np.fft.irfftn(x * 1j, (6, 7), (0, 1)), np.fft.fftn(x, (2, 5), (1, 1))", 1e-14),
        ("xp.fft.fftfreq(5, 0.1), xp.fft.rfftfreq(6)", 1e-15),
        ("np.fft.fftshift(x), np.fft.ifftshift(x, 1)", 0),
    ],
)
def test_fourier_transforms(source, rtol):
    agree(
        source,
        {
            "z": host_data((3, 900), "complex64", 3, False),
            "x": host_data((6, 7), "float64", 4, False),
        },
        rtol=rtol,
    )


def test_a_transform_leaves_its_input_alone_and_reuses_its_plan():
    hosts = [host_data((3, 8), "complex64", seed, False) for seed in range(3)]
    inputs = [cr.asarray(host) for host in hosts]
    compare([cr.fft.fft(z) for z in inputs], [np.fft.fft(host) for host in hosts], 1e-6)
    compare(inputs, hosts, 0)


ARCHIVED = {
    "grid": np.arange(6.0).reshape(2, 3).T,
    "größe/n": np.int8(3),
    "none": np.zeros((0, 2), bool),
}


@pytest.mark.parametrize("save", ["savez", "savez_compressed"])
def test_archives_cross_with_numpy(save, tmp_path):
    getattr(np, save)(tmp_path / "theirs", np.ones(2, ">u2"), **ARCHIVED)
    loaded = cr.load(tmp_path / "theirs.npz")
    assert list(loaded) == [*ARCHIVED, "arr_0"]
    getattr(cr, save)(tmp_path / "ours", loaded.pop("arr_0"), **loaded)
    with np.load(tmp_path / "ours.npz") as again:
        for name, wanted in (ARCHIVED | {"arr_0": np.ones(2, "u2")}).items():
            np.testing.assert_array_equal(again[name], wanted, strict=True)
    getattr(cr, save)(tmp_path / "ours")
    assert cr.load(tmp_path / "ours.npz") == {}


def test_damaged_archives(tmp_path):
    path = tmp_path / "a.npz"
    np.savez(path, x=np.arange(1000))
    whole = path.read_bytes()
    for damaged, message in (
        (whole[:-9], "cut short"),
        (whole[:999] + b"?" + whole[1000:], "member 'x.npy': CRC"),
    ):
        path.write_bytes(damaged)
        with pytest.raises(OSError, match=message):
            cr.load(path)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("notes.txt", "hello")
    with pytest.raises(OSError, match=r"member 'notes\.txt': it is not a \.npy file"):
        cr.load(path)


def test_a_failed_save_keeps_the_old_archive(tmp_path):
    cr.savez(tmp_path / "a.npz", x=[1])
    with pytest.raises(ValueError, match="savez: cannot add an array named 'arr_0'"):
        cr.savez(tmp_path / "a.npz", [2], arr_0=[3])
    assert cr.load(tmp_path / "a.npz")["x"].tolist() == [1]


def test_a_missing_library_is_named(tmp_path):
    missing = dict.fromkeys(["CLARET_OPENBLAS", "CLARET_CLBLAST", "CLARET_LIBZIP"], "no-such.so")
    source = (
        "import claret as cr; m = cr.ones((64, 64)); print((m @ m @ m).max()); cr.savez('a', m)"
    )
    done = subprocess.run(
        [sys.executable, "-c", source],
        env=os.environ | missing,
        cwd=tmp_path,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.stdout == "4096.0\n"
    assert done.stderr.count("matrix products are slow without") == 1
    assert "savez: needs libzip; install libzip-dev" in done.stderr


def test_many_short_transforms():
    rows = np.random.default_rng(0).random((16, 100), np.float32).astype(np.complex64)
    agree("np.fft.fft(rows), np.fft.fft(rows[:, :64])", {"rows": rows}, rtol=1e-5)
