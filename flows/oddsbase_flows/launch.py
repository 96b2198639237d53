"""Start a build from the command line or the schedule: through the flow, or without Prefect."""

import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import copy_context

from oddsbase.dataset.manifest import FileEntry
from oddsbase.dataset.runs import Run
from oddsbase.dataset.update.stage import Job
from oddsbase.progress import ShownProgress
from oddsbase_flows import steps
from oddsbase_flows.runtime.request import Request
from oddsbase_flows.runtime.session import Session, new_session
from oddsbase_flows.runtime.signals import exit_on_signals


def run_build(request: Request, progress: ShownProgress, is_in_a_flow: bool = False) -> Run:
    """Prefect is started only when there is something to solve."""
    with (
        new_session(request, progress) as session,
        exit_on_signals(session.stop),
        ThreadPoolExecutor(1) as thread,
    ):
        if request.settings.no_prefect or request.settings.dry_run or not session.plan().jobs:
            return _run_steps(session)
        # On another thread, because on the main one Prefect would take over the signals.
        run = _run_flow if is_in_a_flow else _run_flow_on_a_server
        return thread.submit(copy_context().run, run, session).result()


def quieten_prefect() -> None:
    """Our own commands print their progress and errors. Logs still reach Prefect's UI."""
    os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")


def _run_flow_on_a_server(session: Session) -> Run:
    from oddsbase_flows.runtime.server import prefect_server

    with prefect_server(meanwhile=session.workers.start_early):
        return _run_flow(session)


def _run_flow(session: Session) -> Run:
    from prefect.task_runners import ThreadPoolTaskRunner

    from oddsbase_flows.build import build

    flow = build.with_options(task_runner=ThreadPoolTaskRunner(session.workers.count + 1))
    run: Run = flow(**session.request.parameters())
    return run


def _run_steps(session: Session) -> Run:
    def solve(job: Job) -> list[FileEntry]:
        for _ in range(steps.SOLVE_RETRIES):
            with suppress(Exception):
                return steps.solve(session, job)
        return steps.solve(session, job)

    planned = steps.plan(session)
    if session.settings.dry_run:
        return session.finish_dry_run(planned)
    with ThreadPoolExecutor(session.workers.count + 1) as threads:
        staged = list(threads.map(solve, planned.jobs))
    change = steps.commit(session, planned, staged)
    steps.verify(session, planned, change)
    steps.publish(session)
    return session.finish(planned, change)
