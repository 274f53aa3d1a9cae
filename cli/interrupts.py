"""Signal handling that makes Ctrl-C always run cleanup and then exit with code 130."""

import os
import signal
import sys
import threading
import traceback
from types import FrameType

RETRY_DELAY_SECONDS = 0.02


class CommandInterrupt(KeyboardInterrupt):
    """The exception that the signal handler raises.

    It is a subclass because Python kills itself with SIGINT at exit if a plain KeyboardInterrupt
    ever propagated through `eval`.
    """


def install_interrupt_handler(*signals: signal.Signals) -> None:
    for signal_number in signals:
        signal.signal(signal_number, _handle_interrupt)


def install_interrupt_handler_unless_ignored(*signals: signal.Signals) -> None:
    """Handle those of `signals` that are not inherited as ignored.

    A script's background job ignores SIGINT, and a command under nohup ignores SIGHUP.
    """
    install_interrupt_handler(
        *(
            signal_number
            for signal_number in signals
            if signal.getsignal(signal_number) != signal.SIG_IGN
        )
    )


def cancel_queries_on_interrupt() -> None:
    """Start a thread that cancels running queries when an interrupt signal arrives.

    Python runs no signal handler while the main thread is blocked in a query.
    """
    read_fd, write_fd = os.pipe()
    os.set_blocking(write_fd, False)
    signal.set_wakeup_fd(write_fd, warn_on_full_buffer=False)
    os.register_at_fork(after_in_child=lambda: signal.set_wakeup_fd(-1))

    def watch_signals() -> None:
        while signal_byte := os.read(read_fd, 1):
            if (
                signal.getsignal(signal_byte[0]) is _handle_interrupt
                and "db.connection" in sys.modules
            ):
                # Deferred, because a command that has not imported it has no queries.
                from db.connection import cancel_queries

                cancel_queries()

    threading.Thread(target=watch_signals, daemon=True).start()


def _handle_interrupt(_signal_number: int, frame: FrameType | None) -> None:
    filenames = (caller.f_code.co_filename for caller, _ in traceback.walk_stack(frame))
    # A library that is being imported may suppress the exception, or convert it to another.
    if "<frozen importlib._bootstrap>" in filenames:
        return _schedule_interrupt()
    # Python discards an exception that is raised in a finalizer, so raise it again later.
    sys.unraisablehook = lambda unraisable: (
        _schedule_interrupt() if unraisable.exc_type is CommandInterrupt else None
    )
    raise CommandInterrupt


def _schedule_interrupt() -> None:
    install_interrupt_handler(signal.SIGALRM)
    signal.setitimer(signal.ITIMER_REAL, RETRY_DELAY_SECONDS)
