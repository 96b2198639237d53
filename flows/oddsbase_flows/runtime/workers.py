"""Where a plan's jobs are solved: in this process, in the process pool, or on a Dask cluster."""

import hashlib
import os
import time
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from contextlib import ExitStack, closing, contextmanager, suppress
from contextvars import copy_context
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any, TypeVar

import oddsbase
from oddsbase import workers
from oddsbase.dataset.layout import WORK, staged_path
from oddsbase.dataset.manifest import FileEntry
from oddsbase.dataset.plan import Plan
from oddsbase.dataset.stage import Job, stage
from oddsbase.errors import InputError, OddsbaseError
from oddsbase.progress import notice
from oddsbase.settings import Settings

R = TypeVar("R")
Solved = Generator[tuple[Job, list[FileEntry]], None, None]
"""Each job as it ends, with the files that it has staged."""

SOLVE_RETRIES = 2
_SECONDS_WORTH_A_POOL = 2.0
_SECONDS_FOR_PREFECT_TO_START = 8.0
_SECONDS_TO_CONNECT = 15


def worker_count(settings: Settings, plan: Plan) -> int:
    """No more than there are jobs, nor than can hold the largest jobs in memory together."""
    most = workers.how_many_fit(job.memory for job in plan.jobs)
    return max(1, min(settings.workers or workers.cores(), most))


class Workers:
    """One run's workers. They start when they are opened, and `close` kills them."""

    def __init__(self) -> None:
        self.started, self._count = time.time(), 0
        self._early: dict[tuple[str, ...], Future[list[FileEntry]]] = {}
        self._stack, self._is_closed = ExitStack(), False

    def open(self, settings: Settings, plan: Plan) -> None:
        """Start them, unless they have started. A plan that won't fit is refused."""
        if self._count:
            return
        plan.require_room(on_cluster=bool(settings.dask))
        self._count = worker_count(settings, plan)
        if settings.dask:
            client = self._stack.enter_context(_dask_client(settings.dask))
            _check_dask_workers(client, plan.folder.absolute())
            self._count = sum(client.nthreads().values())
            self._executor: Any = client.get_executor(pure=False)
        # A plugin's estimates may be far out, and its code may crash.
        elif settings.plugin or (self._count > 1 and plan.seconds > _SECONDS_WORTH_A_POOL):
            self._executor = self._stack.enter_context(closing(workers.Pool(self._count)))
        else:
            workers.keep_freed_memory()
            self._count, self._executor = 1, ThreadPoolExecutor(1)
            self._stack.callback(self._executor.shutdown, cancel_futures=True)

    def start_early(self, plan: Plan) -> None:
        """Begin the first jobs while Prefect starts. Their tasks then only collect them."""
        seconds = _SECONDS_FOR_PREFECT_TO_START * self._count
        for job in plan.jobs:
            if seconds > 0:
                self._early[job.fingerprints] = self._executor.submit(stage, job)
            seconds -= job.seconds

    def solve(self, job: Job) -> list[FileEntry]:
        if self._is_closed:
            raise OddsbaseError("The build was stopped.")
        try:
            early = self._early.pop(job.fingerprints, None)
            files = workers.result_of(early) if early else []
            # Finishing a dead build's commit empties the staging folder, of early files too.
            if files and all(staged_path(job.folder, file).exists() for file in files):
                return files
            return list(workers.result_of(self._executor.submit(stage, job)))
        except workers.WorkerDiedError as error:
            if not self._is_closed:
                notice(f"A worker died while solving {job.name}.")
            raise OddsbaseError(
                f"Workers keep dying on {job.name}, perhaps for lack of memory."
                " Build again, with fewer --workers."
            ) from error

    def each(self, solve: Callable[[Job], list[FileEntry]], plan: Plan) -> Solved:
        """Call `solve` for each job, on enough threads to keep every worker busy."""
        threads = ThreadPoolExecutor(self._count + 1)
        try:
            futures = {threads.submit(copy_context().run, solve, job): job for job in plan.jobs}
            for future in as_completed(futures):
                yield futures[future], future.result()
        finally:
            threads.shutdown(wait=False, cancel_futures=True)
            self.close()
            threads.shutdown()

    def close(self) -> None:
        self._is_closed = True
        self._stack.close()


class Runner:
    """Runs a build's steps without Prefect. `workers` may have begun some jobs."""

    def __init__(self, workers: Workers | None = None) -> None:
        self.workers = workers or Workers()
        self.messages: list[str] = []

    def report(self, *sentences: str) -> None:
        for sentence in sentences:
            self.messages.append(sentence)
            notice(sentence)

    def call(self, step: Callable[..., R], *arguments: object) -> R:
        return step(*arguments)

    def start_jobs(self, settings: Settings, plan: Plan) -> Solved:
        def solve(job: Job) -> list[FileEntry]:
            for _ in range(SOLVE_RETRIES):
                with suppress(Exception):
                    return self.workers.solve(job)
            return self.workers.solve(job)

        self.workers.open(settings, plan)
        return self.workers.each(solve, plan)


def code_version() -> str:
    """The version, with a hash of the code: a checkout can change while its version doesn't."""
    files = sorted(Path(oddsbase.__file__).parent.rglob("*.py"))
    digest = hashlib.sha256(b"".join(map(Path.read_bytes, files)))
    return f"oddsbase {oddsbase.__version__} ({digest.hexdigest()[:8]})"


@contextmanager
def _dask_client(address: str) -> Iterator[Any]:
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            '--dask needs the extra "dask". In the checkout, run `uv sync --extra dask` or'
            ' `pip install ".[dask]"`.'
        ) from None
    # In two steps, so that a client that fails to connect is closed too. Left to the
    # interpreter's exit, it waits there for half a minute and prints a traceback.
    client: Any = Client.__new__(Client)
    with closing(client):
        try:
            client.__init__(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
            client.wait_for_workers(1, timeout=_SECONDS_TO_CONNECT)
        except (ValueError, TypeError) as error:
            raise InputError(
                f"Can't use {address!r} as a Dask address: {error}\n"
                "Give the scheduler's, such as tcp://127.0.0.1:8786."
            ) from None  # Prefect would log the cause, with any password in the address
        except OSError:
            raise OddsbaseError(
                f"No Dask scheduler with a worker answers at {address}."
                " Start them, or leave out --dask."
            ) from None
        yield client


def _check_dask_workers(client: Any, folder: Path) -> None:
    # A nested function is sent by value, so it runs where oddsbase is missing or differs.
    def problem_with(ours: str, probe: str) -> str | None:
        try:
            from oddsbase_flows.runtime.workers import code_version
        except ImportError as error:
            return f"can't import oddsbase ({error}). Install the same version there"
        if (theirs := code_version()) != ours:
            return f"runs another version: {theirs}, not {ours}. Install the same one there"
        if not os.path.exists(probe) or not os.access(os.path.dirname(probe), os.W_OK):
            return f"can't see, or can't write to, {folder}. Share it at that same path"
        return None

    with NamedTemporaryFile(dir=folder / WORK, suffix=".tmp") as probe:
        for worker, problem in client.run(problem_with, code_version(), probe.name).items():
            if problem:
                raise OddsbaseError(f"The Dask worker {worker} {problem}.")
