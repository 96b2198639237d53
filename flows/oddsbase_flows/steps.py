"""A build's steps, and their order. The flow runs them as tasks, and `--no-prefect` directly.

Each step takes and returns plain data. Nothing here imports Prefect, which takes seconds.
"""

import math
from collections.abc import Iterator
from contextlib import closing

from oddsbase.dataset.checks.checker import check_dataset
from oddsbase.dataset.commit import finish_commit
from oddsbase.dataset.manifest import FileEntry, read_manifest
from oddsbase.dataset.plan import Plan, make_plan
from oddsbase.dataset.runs import Run, log_run, logging_failure
from oddsbase.errors import InputError, OddsbaseError
from oddsbase.phrases import counted, time_text
from oddsbase.progress import showing_progress, track
from oddsbase.settings import Settings
from oddsbase_flows.parameters import scope_of
from oddsbase_flows.runtime.workers import Runner, worker_count


@showing_progress()
def build_dataset(settings: Settings, runner: Runner) -> Run:
    folder, started = settings.folder, runner.workers.started
    if settings.dry_run:
        runner.report(*preview(settings, runner.call(plan, settings)))
        return Run.ending_now(started, "idle")
    with logging_failure(folder, started), closing(runner.workers):
        resumed = finish_commit(folder)
        planned = runner.call(plan, settings, started)
        runner.report(*planned.notices)
        staged = solve(settings, planned, runner) if planned.jobs else []
        changed = runner.call(Plan.commit, planned, staged) or resumed
        if settings.verify:
            runner.call(verify, settings, planned)
        if settings.publish:
            runner.report(*runner.call(publish, settings))
        tables = read_manifest(folder).tables.values()
        run = Run.ending_now(
            started,
            "built" if changed else "idle",
            changed=changed,
            partitions_solved=len(planned.jobs),
            files_repaired=len(planned.faults),
            files_removed=len(planned.superseded),
            rows=sum(table.rows for table in tables),
            bytes=sum(table.bytes for table in tables),
        )
        log_run(folder, run)
    return run


def plan(settings: Settings, started: float = math.inf) -> Plan:
    """Decide what is new, changed or damaged."""
    return make_plan(
        settings.folder,
        scope_of(settings),
        settings.plugin,
        settings.only,
        prune=settings.prune,
        verify=settings.verify,
        started=started,
    )


def solve(settings: Settings, planned: Plan, runner: Runner) -> list[FileEntry]:
    """Solve every job, and return the files that they have staged."""
    solved, staged = runner.start_jobs(settings, planned), []
    runner.report(f"Solving {planned.work_text}.")
    with track("Solving", planned.seconds) as advance, closing(solved):
        for number, (job, files) in enumerate(solved, 1):
            advance(job.seconds, f"[{number}/{len(planned.jobs)}] {job.name}")
            staged += files
    return staged


def verify(settings: Settings, planned: Plan) -> None:
    """Read the new files back and check their rows. The plan has checked the others."""
    folder = settings.folder
    found = check_dataset(folder, read_manifest(folder), settings.plugin, checked=planned.intact)
    for fault in found.faults:
        raise OddsbaseError(f"{fault.path} failed its check ({fault.problem}). Build again.")


def publish(settings: Settings) -> list[str]:
    """Add a version to the release if the data has changed. Returns what to tell the user."""
    from oddsbase.release.publish import publish as publish_release

    outcome = publish_release(settings, after_build=True)
    return [outcome.message] if outcome.changed else []


def preview(settings: Settings, planned: Plan) -> Iterator[str]:
    """What a dry run says."""
    yield from planned.notices
    if settings.publish and settings.keep:
        newest = counted(settings.keep, "version")
        yield f"--keep deletes all but the newest {newest} in {settings.publish}."
    seconds = time_text(planned.seconds / worker_count(settings, planned))
    work = f"{planned.work_text}, in about {seconds}" if planned.jobs else "nothing"
    yield f"Nothing was changed. A build would solve {work}."
    try:
        planned.require_room(on_cluster=bool(settings.dask))
    except InputError as error:
        yield str(error)
