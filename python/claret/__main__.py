"""`python -m claret check` is the command `claret check`, for those who have only the package."""

import argparse
import signal
import sys

from . import _core


def main() -> None:
    parser = argparse.ArgumentParser("python -m claret")
    summary = "Check each family of kernel against the host, and time a few"
    check = parser.add_subparsers(required=True, dest="command").add_parser("check", help=summary)
    check.add_argument("families", nargs="*", help="check only these families")
    families, known = parser.parse_args().families, _core._family_names()
    if unknown := [name for name in families if name not in known]:
        check.error(f"no family is named {unknown[0]!r}; there are: {' '.join(known)}")
    # Ctrl-C ends the process, so that the report cannot take it for a failure of the device.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        _core._check_device(families)
    except RuntimeError as error:
        sys.exit(f"claret: {error}")


if __name__ == "__main__":
    main()
