"""Makes a failure on one rank end the job.

Otherwise that rank would wait in MPI_Finalize for the others, which wait for its messages.
"""

import sys
import threading
from collections.abc import Callable
from typing import Any, NoReturn

from mpi4py import MPI
from mpi4py.run import set_abort_status


def _has_peers() -> bool:
    return MPI.Is_initialized() and not MPI.Is_finalized() and MPI.COMM_WORLD.Get_size() > 1


def _abort() -> None:
    if _has_peers():
        sys.stdout.flush()
        print(f"That was on rank {MPI.COMM_WORLD.Get_rank()}.", file=sys.stderr, flush=True)
        MPI.COMM_WORLD.Abort(1)


def _watch_errors() -> None:
    report, report_in_thread = sys.excepthook, threading.excepthook

    def hook(*error: Any) -> None:
        report(*error)
        _abort()

    def thread_hook(error: threading.ExceptHookArgs) -> None:
        report_in_thread(error)
        if error.exc_type is not SystemExit:
            _abort()

    sys.excepthook, threading.excepthook = hook, thread_hook


def _note_exit(error: SystemExit) -> None:
    if _has_peers() and threading.current_thread() is threading.main_thread():
        set_abort_status(error)


def _watch_exits() -> None:
    """No excepthook sees a SystemExit."""
    if sys.version_info >= (3, 12):

        def on_unwind(code: object, place: int, error: BaseException) -> None:
            if isinstance(error, SystemExit) and sys._getframe(1).f_back is None:
                _note_exit(error)

        tool = next(k for k in (4, 3, 5, 2, 1, 0) if sys.monitoring.get_tool(k) is None)
        sys.monitoring.use_tool_id(tool, "claret.mpi")
        sys.monitoring.register_callback(tool, sys.monitoring.events.PY_UNWIND, on_unwind)
        sys.monitoring.set_events(tool, sys.monitoring.events.PY_UNWIND)
    else:
        leave: Callable[..., NoReturn] = sys.exit

        def exit(status: str | int | None = None, /) -> NoReturn:
            _note_exit(SystemExit(status))
            leave(status)

        sys.exit = exit


def install() -> None:
    _watch_errors()
    _watch_exits()
