""".npy and .npz files: all that NumPy and PyOpenCL write, bad ones, and saves that fail."""

import io
import itertools
import os
import signal
import struct
import subprocess
import sys
import zipfile

import numpy as np
import pytest
from pyopencl import cltypes

import claret as cr

DOUBLES = cr.default_queue().default_float == cr.float64
SCALARS = "?bBhHiIlLqQefF" + "dD" * DOUBLES
LANES = ["char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "float"]


def sample(dtype, shape):
    dtype = np.dtype(dtype)
    size = int(np.prod(shape)) * dtype.itemsize
    data = np.random.default_rng(0).integers(2 if dtype.kind == "b" else 64, size=size, dtype="u1")
    return data.view(dtype).reshape(shape)


def assert_same(got, wanted):
    native = wanted.astype(wanted.dtype.newbyteorder("="))
    assert (got.dtype, got.shape) == (native.dtype, native.shape)
    assert got.tobytes() == native.tobytes()


def header(descr="<f4", shape=(1,)):
    file = io.BytesIO()
    np.lib.format.write_array_header_2_0(
        file, {"descr": descr, "fortran_order": False, "shape": shape}
    )
    return file.getvalue()


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
def test_what_numpy_writes_comes_back(tmp_path, version):
    path = tmp_path / "a.npy"
    shapes = [(), (0,), (5,), (2, 0, 3), (3, 4), (1,) * 30 + (2, 3)]
    for code, byte_order, shape, order in itertools.product(SCALARS, "<>", shapes, "CF"):
        array = sample(byte_order + code, shape).copy(order)
        with path.open("wb") as file:
            np.lib.format.write_array(file, array, version)
        cr.save(path, cr.load(path))
        assert_same(np.load(path), array)


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_archives_and_pyopencls_vectors_come_back(tmp_path, save):
    names = [f"{lane}{n}" for lane in LANES + ["double"] * DOUBLES for n in (2, 3, 4, 8, 16)]
    arrays = {name: sample(getattr(cltypes, name), (2, 3)) for name in names}
    arrays |= {f'表 "{code}"/..': sample(">" + code, (3, 2)).T for code in SCALARS}
    save(tmp_path / "a.npz", **arrays)
    getattr(cr, save.__name__)(tmp_path / "b.npz", **cr.load(tmp_path / "a.npz"))
    with np.load(tmp_path / "b.npz") as back:
        assert list(back) == list(arrays)
        for name, array in arrays.items():
            assert_same(back[name], array)


def loaders(path):
    """The ways to name a file, which must all read it alike."""
    return [path, str(path), os.fsencode(path), io.BytesIO(path.read_bytes())]


@pytest.mark.parametrize(
    "array",
    [
        np.array(["text"]),
        np.array([b"bytes"]),
        np.array(["2020"], "M8[Y]"),
        np.zeros(1, np.longdouble),
        np.array([None]),
        np.zeros(1, "f4,i4"),
        np.zeros(1, [("s0", "f4", 2)]),
    ],
)
def test_another_dtype_is_numpys_array(tmp_path, array):
    cr.save(tmp_path / "a", array)
    cr.savez(tmp_path / "a", member=array)
    found = [cr.load(file, allow_pickle=True) for file in loaders(tmp_path / "a.npy")]
    found += [cr.load(file, allow_pickle=True)["member"] for file in loaders(tmp_path / "a.npz")]
    for got in found:
        np.testing.assert_array_equal(got, array, strict=True)


def test_objects_are_unpickled_only_on_request(tmp_path):
    np.save(tmp_path / "a.npy", np.array([None]))
    np.savez(tmp_path / "a.npz", objects=np.array([None]), numbers=[1])
    for file in loaders(tmp_path / "a.npy"):
        with pytest.raises(ValueError, match="allow_pickle"):
            cr.load(file)
    for file in loaders(tmp_path / "a.npz"):
        archive = cr.load(file)
        assert archive["numbers"].device and archive["numbers"].tolist() == [1]
        with pytest.raises(ValueError, match="allow_pickle"):
            archive["objects"]


def test_a_bad_file_gets_the_same_error_from_each_reader(tmp_path):
    np.save(tmp_path / "a.npy", np.zeros((1,) * 33))
    np.savez(tmp_path / "a.npz", member=np.zeros((1,) * 33))
    (tmp_path / "b.npz").write_bytes((tmp_path / "a.npz").read_bytes()[:-9])
    causes = {"a.npy": "33 axes are more", "a.npz": "33 axes are more", "b.npz": "cut short"}
    for name, cause in causes.items():
        for file in loaders(tmp_path / name):
            with pytest.raises(OSError, match=cause):
                cr.load(file)["member"]


def test_the_system_names_its_own_error(tmp_path):
    for read in (cr.load, cr.Program.from_file):
        with pytest.raises(FileNotFoundError, match="missing"):
            read(tmp_path / "missing")
        with pytest.raises(IsADirectoryError):
            read(tmp_path)
    for save in (cr.save, cr.savez):
        with pytest.raises(FileNotFoundError, match="missing"):
            save(tmp_path / "missing" / "a", cr.ones(1))


def test_a_file_object_holds_one_array_after_another():
    file = io.BytesIO()
    for value in (cr.arange(3), np.array(["text"]), [[4]]):
        cr.save(file, value)
    cr.savez_compressed(file, last=cr.arange(2))
    file.seek(0)
    assert [cr.load(file).tolist() for _ in range(3)] == [[0, 1, 2], ["text"], [[4]]]
    assert cr.load(file)["last"].tolist() == [0, 1]
    with pytest.raises(EOFError):
        cr.load(file)
    file.close()
    with pytest.raises(ValueError, match="closed file"):
        cr.save(file, cr.arange(3))


def test_an_archive_forgets_writes(tmp_path):
    np.savez(tmp_path / "a.npz", w=[1, 2], names=["a"])
    archive = cr.load(tmp_path / "a.npz")
    w, names = archive["w"], archive["names"]
    w += 1
    names[0] = "b"
    assert (archive["w"].tolist(), archive["names"].tolist()) == ([1, 2], ["a"])
    archive["w"] = w
    assert archive["w"] is w


def test_columns_keep_their_dtypes():
    lines = ["9007199254740993 2.5 a", "3 4 b"]
    for read in (cr.loadtxt, cr.genfromtxt):
        whole, real, text = read(lines, dtype="i8,f4,U1", unpack=True)
        assert_same(whole.get(), np.int64([9007199254740993, 3]))
        assert_same(real.get(), np.float32([2.5, 4]))
        assert text.tolist() == ["a", "b"]
        assert read(lines, dtype="i8,f4,U1")["f0"].tolist() == [9007199254740993, 3]
    assert cr.genfromtxt(["1,"], delimiter=",", usemask=True).mask.tolist() == [False, True]


@pytest.mark.parametrize(
    "source",
    [
        "cr.arange(3, dtype='>u2')",
        "cr.zeros(3, '>f4')",
        "cr.array([1], '>i4')",
        "cr.arange(3).astype('>u2')",
        "cr.arange(3).sum(dtype='>i8')",
        "cr.asarray(big).tofile(path)",
        "cr.asarray(big)[::-1].copy().tobytes()",
        "cr.asarray(big)[[0, 1]].view('u1')",
        "cr.frombuffer(big.tobytes(), '>u2').reshape(1, 3).tobytes()",
        "cr.load(path).flatten().tobytes()",
    ],
)
def test_a_byte_order_is_not_dropped(tmp_path, source):
    big = np.arange(3, dtype=">u2")
    np.save(path := tmp_path / "a.npy", big)
    with pytest.raises(TypeError, match=r"little-endian.*astype\('>"):
        eval(source, {"cr": cr, "big": big, "path": path})
    assert np.load(path).tolist() == [0, 1, 2]


def test_big_endian_items_have_their_values_and_a_chosen_order():
    big = np.arange(3, dtype=">u2")
    a = cr.frombuffer(big.tobytes(), ">u2")
    assert a.tolist() == [0, 1, 2]
    assert a.get().astype(">u2").tobytes() == big.tobytes()
    assert a.astype("<u2").tobytes() == (a + 0).tobytes() == big.astype("<u2").tobytes()
    assert cr.result_type(big) == cr.promote_types(">u2", "u1") == cr.uint16


def archive_that_claims(size, start, zeros):
    """One deflated member, `start` and then mebibytes of zeros, with a false size."""
    file = io.BytesIO()
    with (
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("a.npy", "w") as member,
    ):
        member.write(start)
        for _ in range(zeros):
            member.write(bytes(1 << 20))
    true_size = struct.pack("<I", len(start) + (zeros << 20))
    assert file.getvalue().count(true_size) >= 2
    return file.getvalue().replace(true_size, struct.pack("<I", size))


CAPPED = """
import resource, signal, sys, claret as cr
cr.asarray([1]).finish()
in_use = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (in_use + 2**30,) * 2)
for path in sys.argv[1:]:
    signal.alarm(5)
    try:
        cr.load(path)["a"]
    except OSError as error:
        print(error)
"""


def test_limits_refuse_within_a_gibibyte_and_five_seconds(tmp_path):
    large = min(cr.default_device().max_buffer_bytes, 2**31)
    small, vast = header(), header("|u1", (large,))
    cases = {
        "more than the limit of 65536": b"\x93NUMPY\2\0\xff\xff\xff\xff" + bytes(99),
        "more than the limit of 32": header(shape=(1,) * 20_000),
        "is too large": header(shape=(2**32, 2**32, 2**32)),
        "expected an extent": header(shape=(2**70,)),
        "more than the device allows": header(shape=(2**45,)),
        "it is cut short: uint8": vast,
        "larger than the archive claims": archive_that_claims(len(small) + 4, small, 1100),
        "member 'a.npy': it is cut short": archive_that_claims(999, vast, 1),
        "member 'a.npy': ": archive_that_claims(len(vast) + large, vast, 1),
    }
    paths = [tmp_path / str(number) for number in range(len(cases))]
    for path, contents in zip(paths, cases.values(), strict=True):
        path.write_bytes(contents)
    with paths[5].open("r+b") as sparse:
        sparse.truncate(large)
    said = subprocess.check_output([sys.executable, "-c", CAPPED, *paths], text=True)
    for cause, line in zip(cases, said.splitlines(), strict=True):
        assert cause in line


SHORT_OF_ROOM = """
import resource, signal, sys, numpy as np, claret as cr
items = cr.asarray(np.random.default_rng(0).integers(256, size=99_999, dtype="u1"))
signal.signal(signal.SIGXFSZ, getattr(signal, sys.argv[1]))
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))
getattr(cr, sys.argv[2])(sys.argv[3], items)
"""


@pytest.mark.parametrize(("save", "name"), [("save", "a.npy"), ("savez_compressed", "a.npz")])
def test_a_full_disk_or_a_kill_leaves_the_old_file(tmp_path, save, name):
    path = tmp_path / name
    path.write_bytes(b"old")

    def attempt(handler):
        command = [sys.executable, "-c", SHORT_OF_ROOM, handler, save, path]
        return subprocess.run(command, capture_output=True, text=True)

    assert f"] {save}: cannot write '{path}': File too large" in attempt("SIG_IGN").stderr
    assert list(tmp_path.iterdir()) == [path]
    assert attempt("SIG_DFL").returncode == -signal.SIGXFSZ  # killed halfway through the write
    assert path.read_bytes() == b"old"


def test_a_save_keeps_a_files_permissions(tmp_path):
    path = tmp_path / "a.npy"
    path.touch(0o640)
    cr.save(path, [1])
    assert path.stat().st_mode & 0o777 == 0o640


def test_a_signal_does_not_end_a_save_to_a_pipe(tmp_path):
    pipe, host = tmp_path / "pipe.npy", np.arange(1 << 19, dtype=np.int32)
    os.mkfifo(pipe)
    slow_reader = f"exec <'{pipe}'; sleep 0.5; cat >'{tmp_path}/copy.npy'"
    before = signal.signal(signal.SIGALRM, lambda *_: None)
    with subprocess.Popen(slow_reader, shell=True):
        signal.setitimer(signal.ITIMER_REAL, 0.05, 0.05)
        try:
            cr.save(pipe, host)
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
            signal.signal(signal.SIGALRM, before)
    assert np.array_equal(np.load(tmp_path / "copy.npy"), host)


def test_a_save_reaches_every_hard_link(tmp_path):
    cr.save(tmp_path / "a.npy", [1])
    os.link(tmp_path / "a.npy", tmp_path / "b.npy")
    cr.save(tmp_path / "a.npy", [2, 3])
    assert np.load(tmp_path / "b.npy").tolist() == [2, 3]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.npy", "b.npy"]


def test_a_mapped_file_is_read_and_written_in_parts(tmp_path):
    np.save(tmp_path / "a.npy", np.arange(12, dtype="f4").reshape(6, 2))
    mapped = cr.load(tmp_path / "a.npy", mmap_mode="r+")
    assert isinstance(mapped, np.memmap)
    for first in (0, 4):
        mapped[first : first + 4] = cr.asarray(mapped[first : first + 4]) * 2
    mapped.flush()
    assert cr.load(tmp_path / "a.npy").ravel().tolist() == list(range(0, 24, 2))
    with pytest.raises(ValueError, match="mmap_mode"):
        cr.load(tmp_path / "a.npy", mmap_mode="w+")
