"""The workers on this machine: this process, and a child for each further core.

Threads alone would lose a quarter of their time to the GIL. Run as a module, this is a child.
"""

import ctypes
import os
import platform
import socket
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path
from queue import SimpleQueue

from oddsbase.dataset.build.stage import Job, stage, use_one_blas_thread
from oddsbase.dataset.manifest import FileEntry
from oddsbase.errors import OddsbaseError
from oddsbase_flows.children import child, follow_parent

Stage = Callable[[Path, Job], list[FileEntry]]
OnDone = Callable[[Job], None]

SECONDS_WORTH_A_CHILD = 2.0

_CHILD_SETTINGS = {"POLARS_MAX_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3  # glibc's numbers for them


def stage_all(folder: Path, jobs: Sequence[Job], workers: int, on_done: OnDone) -> list[FileEntry]:
    """Run the jobs without Prefect."""
    files = []
    with local_workers(jobs, workers) as run:
        pool = ThreadPoolExecutor(workers)
        try:
            running = {pool.submit(run, folder.absolute(), job): job for job in jobs}
            for future in as_completed(running):
                files += future.result()
                on_done(running[future])
        finally:
            pool.shutdown(cancel_futures=True)
    return files


@contextmanager
def local_workers(jobs: Sequence[Job], workers: int) -> Iterator[Stage]:
    """Yields a `stage` that threads can share. Each call waits for a free worker."""
    free: SimpleQueue[Stage] = SimpleQueue()
    free.put(stage)

    def run(folder: Path, job: Job) -> list[FileEntry]:
        worker = free.get()
        try:
            return worker(folder, job)
        finally:
            free.put(worker)

    def enlist(line: Connection) -> None:
        with suppress(EOFError, OSError):  # the work may be done before the child is ready
            line.recv()
            free.put(partial(_ask, line))

    worthwhile = int(sum(job.seconds for job in jobs) / SECONDS_WORTH_A_CHILD)
    with ExitStack() as stack:
        for _ in range(min(workers - 1, len(jobs) - 1, worthwhile)):
            ours, theirs = socket.socketpair()
            with theirs:
                options = {"pass_fds": [theirs.fileno()], "env": _CHILD_SETTINGS | os.environ}
                stack.enter_context(child(__name__, [str(theirs.fileno())], **options))
            threading.Thread(target=enlist, args=[Connection(ours.detach())], daemon=True).start()
        _keep_freed_memory()
        stack.enter_context(use_one_blas_thread())
        yield run


def _keep_freed_memory() -> None:
    """Or glibc hands each total's arrays back to the system, and faults them in for the next."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_MMAP_THRESHOLD, 2**25)
        ctypes.CDLL(None).mallopt(_TRIM_THRESHOLD, 2**27)


def _ask(line: Connection, folder: Path, job: Job) -> list[FileEntry]:
    try:
        line.send((folder, job))
        answer: list[FileEntry] | Exception = line.recv()
    except (EOFError, OSError):
        raise OddsbaseError(
            f"A worker died while solving {job.name}, perhaps for want of memory."
            " Build again, with fewer --workers."
        ) from None
    if isinstance(answer, Exception):
        raise answer
    return answer


def _serve(line: Connection) -> None:
    follow_parent(lambda: None)
    _keep_freed_memory()
    use_one_blas_thread()
    with suppress(EOFError, ConnectionError):
        line.send("ready")
        while True:
            request = line.recv()
            try:
                answer: object = stage(*request)
            except Exception as error:
                answer = error
            line.send(answer)


if __name__ == "__main__":
    _serve(Connection(int(sys.argv[1])))
