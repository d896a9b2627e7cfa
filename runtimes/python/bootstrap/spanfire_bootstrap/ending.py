"""The ways out of a process that skip `atexit`, where the SDK and the profiler send their last data."""
import os
import signal
import threading
from collections.abc import Callable
from contextlib import suppress
from types import FrameType
from typing import NoReturn

_PATIENCE_SECONDS = 5


def call_before_sudden_end(send: Callable[[], None]) -> None:
    """Covers SIGTERM and SIGHUP, and `os._exit`, with which the workers of `multiprocessing` end."""
    exit_at_once = os._exit

    def send_or_give_up() -> None:
        # The interrupted thread may hold a lock that sending needs.
        sender = threading.Thread(target=send, daemon=True)
        with suppress(RuntimeError):  # No thread starts while the interpreter shuts down.
            sender.start()
            sender.join(_PATIENCE_SECONDS)

    def end_by_signal(number: int, _frame: FrameType | None) -> None:
        signal.signal(number, signal.SIG_DFL)
        send_or_give_up()
        os.kill(os.getpid(), number)

    def send_and_exit(status: int) -> NoReturn:
        try:
            send_or_give_up()
        finally:
            exit_at_once(status)

    os._exit = send_and_exit
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, end_by_signal)
