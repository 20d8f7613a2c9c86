"""Zip archives, and what happens when an optional library is missing."""

import os
import subprocess
import sys
import zipfile

import numpy as np
import pytest

import claret as cr
from judge import compare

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
            cr.load(path)["x"]
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("notes.npy", "hello")
    with pytest.raises(OSError, match=r"member 'notes\.npy': it is not a \.npy file"):
        cr.load(path)["notes"]


def test_an_archive_as_people_have_it(tmp_path):
    path = tmp_path / "a.npz"
    others = {"title": "run 1", "day": np.datetime64("2024-02-29"), "options": {"seed": 1}}
    np.savez(path, x=cr.arange(3), **others)  # this dispatches to Claret
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("README", "hello")
        archive.writestr("__MACOSX/._x.npy", b"\0\5\26\7")

    with cr.load(path, allow_pickle=False) as loaded, np.load(path) as theirs:
        assert loaded.files == theirs.files
        compare(loaded["x.npy"], theirs["x"], 0)
        for name in ("title", "day", "README", "__MACOSX/._x"):
            assert type(loaded[name]) is type(theirs[name]) and loaded[name] == theirs[name]
        with pytest.raises(ValueError, match="allow_pickle"):
            loaded["options"]
    assert loaded["x"].tolist() == [0, 1, 2]
    (unread := cr.load(path)).close()
    with pytest.raises(ValueError, match="closed before 'x' was read"):
        unread["x"]
    assert cr.load(path, allow_pickle=True)["options"].item() == {"seed": 1}


def test_an_archive_is_a_dict_whose_members_load_on_demand(tmp_path):
    queue = cr.Queue()
    cr.savez(tmp_path / "a", allow_pickle=False, **{f"m{k}": [k] for k in range(1100)})
    loaded = cr.load(tmp_path / "a.npz", device=queue)
    assert (len(loaded), "allow_pickle" in loaded, queue.stats().bytes_in_use) == (1100, False, 0)
    loaded["m7"] = loaded["m7"] + 1
    assert isinstance(loaded, dict)
    for copy in ({**loaded}, loaded.copy(), loaded | {}, dict(loaded.items())):
        assert (copy["m7"].item(), copy["m1099"].item()) == (8, 1099)


def test_a_failed_save_keeps_the_old_archive(tmp_path):
    cr.savez(tmp_path / "a.npz", x=[1])
    with pytest.raises(ValueError, match="savez: cannot add an array named 'arr_0'"):
        cr.savez(tmp_path / "a.npz", [2], arr_0=[3])
    assert cr.load(tmp_path / "a.npz")["x"].tolist() == [1]


def test_a_missing_library_is_named(tmp_path):
    missing = dict.fromkeys(["CLARET_OPENBLAS", "CLARET_LIBZIP"], "no-such.so")
    source = (
        "import claret as cr; m = cr.ones((64, 64), 'c8'); print((m @ m @ m).real.max());"
        "cr.savez('a', m)"
    )
    done = subprocess.run(
        [sys.executable, "-c", source],
        env=os.environ | missing | {"CLARET_TRAITS": ""},
        cwd=tmp_path,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.stdout == "4096.0\n"
    assert done.stderr.count("products are slow without") == (cr.default_device().type == "cpu")
    assert "savez: needs libzip; install libzip-dev" in done.stderr
