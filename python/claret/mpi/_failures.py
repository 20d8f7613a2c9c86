"""Makes a failure on one rank end the job.

Otherwise that rank would wait in MPI_Finalize for the others, which wait for its messages.
"""

import sys
from types import TracebackType
from typing import NoReturn

from mpi4py import MPI
from mpi4py.run import set_abort_status


def _has_peers() -> bool:
    return MPI.Is_initialized() and not MPI.Is_finalized() and MPI.COMM_WORLD.Get_size() > 1


def install() -> None:
    report, leave = sys.excepthook, sys.exit

    def report_and_abort(
        kind: type[BaseException], error: BaseException, trace: TracebackType | None
    ) -> None:
        report(kind, error, trace)
        if _has_peers():
            sys.stdout.flush()
            print(f"That was on rank {MPI.COMM_WORLD.Get_rank()}.", file=sys.stderr, flush=True)
            MPI.COMM_WORLD.Abort(1)

    # No hook sees a SystemExit.
    def exit(status: str | int | None = None, /) -> NoReturn:
        if _has_peers():
            set_abort_status(SystemExit(status))
        leave(status)

    sys.excepthook, sys.exit = report_and_abort, exit
