"""Stopping on SIGINT and SIGTERM."""

import os
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def exit_on_signals(farewell: Callable[[str], None]) -> Iterator[None]:
    """Exit at once on a signal. A build is safe to cut off anywhere, and its children follow it."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return

    def handle(number: int, _: object) -> None:
        try:
            farewell(signal.Signals(number).name)
        finally:
            os._exit(128 + number)

    before = {number: signal.signal(number, handle) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
