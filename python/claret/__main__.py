"""`python -m claret` has the commands `devices`, `check` and `warm`, as `claret` does."""

import argparse
import signal
import sys

from . import _core


def main() -> None:
    parser = argparse.ArgumentParser("python -m claret")
    commands = parser.add_subparsers(required=True, dest="command")
    devices = commands.add_parser("devices", help="List the OpenCL devices, best first")
    devices.add_argument("--json", action="store_true", help="print all that is known of each")
    summary = "Check each family of kernel against the host, and time a few"
    check = commands.add_parser("check", help=summary)
    check.add_argument("families", nargs="*", help="check only these families")
    commands.add_parser("warm", help="Build the kernels that all programs share")
    options, known = parser.parse_args(), _core._family_names()
    if unknown := [name for name in getattr(options, "families", []) if name not in known]:
        check.error(f"no family is named {unknown[0]!r}; there are: {' '.join(known)}")
    # Ctrl-C ends the process, so that the report cannot take it for a failure of the device.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        if options.command == "devices":
            _core._list_devices(options.json)
        elif options.command == "warm":
            _core._warm()
        else:
            _core._check_device(options.families)
    except RuntimeError as error:
        sys.exit(f"claret: {error}")


if __name__ == "__main__":
    main()
