"""Finds the libraries that pip has installed for Claret. Each is loaded only when it is needed."""

import glob
import importlib.util
import os
import sys
from collections.abc import Iterable

from . import _core

if sys.platform == "win32":
    _TO_PREFIX, _FOLDER = "../..", "Library/bin"
    _DRIVER, _LOADER, _OPENBLAS = "intelocl64.dll", "OpenCL.dll", "*scipy_openblas*.dll"
else:
    _TO_PREFIX, _FOLDER = "../../..", "lib"
    _DRIVER, _LOADER, _OPENBLAS = "libintelocl.so", "libOpenCL.so.1", "libscipy_openblas*"


def _find(folders: Iterable[str], pattern: str) -> str:
    """The first file of these folders that matches the pattern, or an empty string."""
    for folder in folders:
        if paths := glob.glob(os.path.join(glob.escape(folder), pattern)):
            return os.path.abspath(min(paths))
    return ""


def _openblas() -> str:
    # Importing the package would load the library at once, and start its threads.
    spec = importlib.util.find_spec("scipy_openblas32")
    folders = spec.submodule_search_locations if spec else None
    return _find((os.path.join(folder, "lib") for folder in folders or ()), _OPENBLAS)


def _driver() -> str:
    """Intel's runtime, which pip puts outside site-packages, under the prefix above it."""
    for entry in sys.path:
        if _find([entry], "intel_opencl_rt-*.dist-info"):
            # After `pip install --target`, the entry is the prefix itself.
            return _find([os.path.join(entry, up, _FOLDER) for up in (_TO_PREFIX, "")], _DRIVER)
    return ""


def install() -> None:
    driver, package = _driver(), os.path.dirname(__file__)
    _core._set_bundled_libraries(
        openblas=_openblas(),
        libzip=_find([package + ".libs"], "libzip*"),
        loader=_find([package, os.path.dirname(driver) or package], _LOADER),
        driver=driver,
    )
