"""Runs a script or a module, with `import cupy` giving Claret."""

import argparse
import os
import runpy
import sys

from . import install


def main() -> None:
    parser = argparse.ArgumentParser("python -m claret.cupy", description=__doc__)
    parser.add_argument("-m", dest="is_module", action="store_true", help="the program is a module")
    parser.add_argument(
        "program", nargs=argparse.PARSER, help="its path or name, and its arguments"
    )
    options = parser.parse_args()
    sys.argv = options.program
    install()
    if options.is_module:
        runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
    elif not os.path.exists(sys.argv[0]):
        parser.error(f"there is no file {sys.argv[0]!r}")
    else:
        sys.path[0 : int(not sys.flags.safe_path)] = [
            os.path.dirname(os.path.realpath(sys.argv[0]))
        ]
        runpy.run_path(sys.argv[0], run_name="__main__")


if __name__ == "__main__":
    main()
