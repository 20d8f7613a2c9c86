"""Finds the libraries that pip has installed for Claret. Each is loaded only when it is needed."""

import importlib.util
import os
import site
import sys
from collections.abc import Iterable
from fnmatch import fnmatch

from . import _core

if sys.platform == "win32":
    _PREFIX_FOLDER, _DRIVER, _LOADER = "Library/bin", "intelocl64.dll", "OpenCL.dll"
    _OPENBLAS = "*scipy_openblas*.dll"
else:
    _PREFIX_FOLDER, _DRIVER, _LOADER = "lib", "libintelocl.so", "libOpenCL.so.1"
    _OPENBLAS = "libscipy_openblas*"


def _find(folders: Iterable[str], pattern: str) -> str:
    """The first file of these folders that matches the pattern, or an empty string."""
    for folder in filter(os.path.isdir, folders):
        if names := sorted(name for name in os.listdir(folder) if fnmatch(name, pattern)):
            return os.path.join(folder, names[0])
    return ""


def _openblas() -> str:
    # Importing the package would load the library at once, and start its threads.
    spec = importlib.util.find_spec("scipy_openblas32")
    folders = spec.submodule_search_locations if spec else None
    return _find((os.path.join(folder, "lib") for folder in folders or ()), _OPENBLAS)


def install() -> None:
    # The packages of claret[cpu] put their files under the prefix, outside site-packages.
    prefixes = [sys.prefix, *([site.getuserbase()] if site.ENABLE_USER_SITE else [])]
    folders = [os.path.join(prefix, _PREFIX_FOLDER) for prefix in prefixes]
    driver = _find(folders, _DRIVER)
    package = os.path.dirname(__file__)
    _core._set_bundled_libraries(
        openblas=_openblas(),
        libzip=_find([package + ".libs"], "libzip*"),
        loader=_find([package, os.path.dirname(driver)], _LOADER),
        driver=driver,
    )
