"""Start a build from the command line: through the flow, or without Prefect."""

import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from oddsbase.dataset.runs import Run, log_stop, logging_failure
from oddsbase.progress import notice, showing_progress, track
from oddsbase.settings import Settings
from oddsbase_flows import steps
from oddsbase_flows.parameters import parameters_of
from oddsbase_flows.runtime.workers import Runner, Workers

_SECONDS_TO_CANCEL = 5


def run_build(settings: Settings) -> Run:
    """Prefect is started only when there is something to solve."""
    with _exit_on_signals(settings.folder) as on_stop, ThreadPoolExecutor(1) as thread:
        # The flow runs on another thread, because on the main one Prefect takes over the signals.
        run = None if settings.no_prefect else thread.submit(_run_flow, settings, on_stop).result()
        return run or steps.build_dataset(settings, Runner())


def quiet_prefect() -> None:
    """Our own commands print their progress and errors. Logs still reach Prefect's UI."""
    os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")


@showing_progress()
def _run_flow(settings: Settings, on_stop: list[Callable[[], object]]) -> Run | None:
    """Prefect takes seconds to start. Meanwhile, hold the folder and begin the first jobs."""
    with ExitStack() as starting, closing(Workers()) as workers:
        starting.enter_context(logging_failure(settings.folder, workers.started))
        plan = steps.plan(replace(settings, verify=False))
        if not plan.jobs:
            return None
        workers.open(settings, plan)
        starting.enter_context(track("Starting Prefect", 1))
        from oddsbase_flows.runtime.server import prefect_server

        with prefect_server(meanwhile=lambda: workers.start_early(plan)):
            from prefect import get_client, states

            from oddsbase_flows.build import build
            from oddsbase_flows.runtime.tasks import OwnWorkers

            def hand_over(flow: Any, flow_run: Any, state: Any) -> None:
                # The server cancels a cancelled run's tasks too.
                set_state = get_client(sync_client=True).set_flow_run_state
                on_stop.append(lambda: set_state(flow_run.id, states.Cancelled(), force=True))
                starting.close()  # the flow takes the lock itself

            ours = build.with_options(task_runner=OwnWorkers(workers), on_running=[hand_over])
            run: Run = ours(**parameters_of(settings))
            return run


@contextmanager
def _exit_on_signals(folder: Path) -> Iterator[list[Callable[[], object]]]:
    """Exit at once on a signal. A build is safe to cut off anywhere, and its children follow it.

    Each function that is added to the list is given a few seconds first.
    """
    on_stop: list[Callable[[], object]] = []

    def stop(number: int, _: object) -> None:
        try:
            for function in on_stop:
                thread = threading.Thread(target=function)
                thread.start()
                thread.join(_SECONDS_TO_CANCEL)
            reason = f"Stopped by {signal.Signals(number).name}."
            log_stop(folder, reason)
            notice(f"{reason} The next build carries on from here.")
        finally:
            os._exit(128 + number)

    with ExitStack() as restoring:
        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGINT, signal.SIGTERM):
                restoring.callback(signal.signal, number, signal.signal(number, stop))
        yield on_stop
