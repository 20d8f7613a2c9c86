"""`python -m claret check` is the command `claret check`, for those who have only the package."""

import argparse
import sys

from . import _core


def main() -> None:
    parser = argparse.ArgumentParser("python -m claret")
    summary = "Check each family of kernel against the host, and time a few"
    parser.add_subparsers(required=True, dest="command").add_parser("check", help=summary)
    parser.parse_args()
    try:
        _core._check_device()
    except RuntimeError as error:
        sys.exit(f"claret: {error}")


if __name__ == "__main__":
    main()
