"""Finds the libraries that pip has installed for Claret. Each is loaded only when it is needed."""

import glob
import importlib.util
import os
import re
import sys
from collections.abc import Iterable

from . import _core

if sys.platform == "win32":
    _UNDER_PREFIX, _FOLDER = r"(Lib|Python[^\\]*)\\site-packages", "Library/bin"
    _DRIVER, _LOADER, _OPENBLAS = "intelocl64.dll", "OpenCL.dll", "*scipy_openblas*.dll"
else:
    _UNDER_PREFIX, _FOLDER = r"lib(64)?/python[^/]*/(site|dist)-packages", "lib"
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


def _prefix_of(packages: str) -> str:
    """The prefix that a folder of packages belongs to.

    After `pip install --target`, that is the folder itself. Those above it may be anybody's.
    """
    packages = os.path.abspath(packages)
    below = re.fullmatch(f"(.*{re.escape(os.sep)}){_UNDER_PREFIX}", packages, re.IGNORECASE)
    return below[1] if below else packages


def _driver() -> str:
    """Intel's runtime, which pip puts under the prefix and not among the packages."""
    for entry in sys.path:
        if _find([entry], "intel_opencl_rt-*.dist-info"):
            prefixes = entry, _prefix_of(entry)  # a target may be named as a prefix's folder is
            return _find((os.path.join(prefix, _FOLDER) for prefix in prefixes), _DRIVER)
    return ""


def install() -> None:
    driver, package = _driver(), os.path.dirname(__file__)
    _core._set_bundled_libraries(
        openblas=_openblas(),
        libzip=_find([package + ".libs"], "libzip*"),
        loader=_find([package, os.path.dirname(driver) or package], _LOADER),
        driver=driver,
    )
