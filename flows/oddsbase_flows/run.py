"""One run: hold the folder, plan, solve, commit, verify, and log what came of it.

Prefect is imported only when there is something to solve.
"""

import time
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import copy_context
from pathlib import Path
from typing import Any

from oddsbase.dataset.build import survey
from oddsbase.dataset.build.commit import finish_commit
from oddsbase.dataset.build.lock import forget_holder, holding, timestamp
from oddsbase.dataset.build.plan import Plan, make_plan, require_disk_space, scope_of
from oddsbase.dataset.build.runs import Run, append_run, killed_run
from oddsbase.dataset.build.settings import Settings, load_settings
from oddsbase.dataset.build.update import Change, apply_plan
from oddsbase.dataset.layout import WORK
from oddsbase.dataset.manifest import FileEntry, Manifest
from oddsbase.errors import InputError, OddsbaseError
from oddsbase.tables.scope import Scope
from oddsbase_flows.progress import Progress
from oddsbase_flows.signals import exit_on_signals
from oddsbase_flows.workers import stage_all


def read_request(config: Path | None, flags: Mapping[str, Any]) -> tuple[Settings, Scope]:
    """The settings, checked. If they are bad, a dataset that is there already logs the failure."""
    folder = Path(flags.get("data") or "data")
    try:
        settings = load_settings(config, flags)
        folder = settings.data
        if settings.publish:
            from oddsbase.report.release.publish import check_request

            check_request(settings.publish, settings)
        return settings, scope_of(settings)
    except InputError as error:
        if (folder / WORK).is_dir() and not flags.get("dry_run"):
            with suppress(OddsbaseError), _logged(folder, Progress()) as log:
                log.failed(str(error))
        raise


def run_build(settings: Settings, scope: Scope, progress: Progress) -> Run:
    with _logged(settings.data, progress) as log, ThreadPoolExecutor(1) as pool:
        # On another thread, because on the main one Prefect would take over the signals.
        plan, change = pool.submit(copy_context().run, _update, settings, scope, progress).result()
        if settings.publish:
            from oddsbase.report.release.publish import publish_after_build

            publish_after_build(settings.publish, settings, progress.notice)
        return log.succeeded(plan, change)


def _update(settings: Settings, scope: Scope, progress: Progress) -> tuple[Plan, Change]:
    folder = settings.data
    resumed = finish_commit(folder, progress.notice)
    plan = make_plan(settings, scope)
    if plan.lost_manifest:
        progress.notice("The manifest is damaged, so it will be written again from the files.")
    for fault in plan.faults:
        progress.notice(f"Repairing {fault.path} ({fault.problem}).")
    for omission in scope.omissions():
        progress.notice(omission)
    require_disk_space(plan)

    def commit(files: list[FileEntry]) -> Change:
        return apply_plan(plan, files, progress.notice)

    if not plan.jobs:
        change = commit([])
    elif settings.no_prefect:
        progress.start(plan.jobs)
        change = commit(stage_all(folder, plan.jobs, settings.workers, progress.done))
    else:
        progress.start(plan.jobs)
        from oddsbase_flows.build import run_build_flow

        change = run_build_flow(settings, plan, progress.done, commit)
    if settings.verify:
        _verify_new_files(plan, change.manifest)
    return plan, change._replace(changed=change.changed or resumed)


def _verify_new_files(plan: Plan, manifest: Manifest) -> None:
    """The plan has verified the rest."""
    bad = {fault.path for fault in plan.faults}
    sound = {file.path for file in (plan.before or Manifest()).files} - bad
    new = (file for file in manifest.files if file.path not in sound)
    for fault in survey.damaged(plan.folder, new, check_rows=True):
        raise OddsbaseError(f"{fault.path} failed its check ({fault.problem}). Build again.")


class _Log:
    """Appends this run's one line to the run log."""

    def __init__(self, folder: Path, progress: Progress) -> None:
        self._folder, self._progress = folder, progress
        self._started, self._clock = timestamp(), time.monotonic()

    def succeeded(self, plan: Plan, change: Change) -> Run:
        tables = change.manifest.tables.values()
        return self._finish(
            "built" if change.changed else "idle",
            changed=change.changed,
            partitions_solved=len(plan.jobs),
            files_repaired=len(plan.faults),
            files_removed=change.files_removed,
            rows=sum(table.rows for table in tables),
            bytes=sum(table.bytes for table in tables),
        )

    def failed(self, error: str) -> None:
        self._finish("failed", error=error)

    def append(self, run: Run) -> None:
        try:
            append_run(self._folder, run)
        except OSError as error:
            self._progress.notice(f"Couldn't add this run to the run log: {error}")

    def _finish(self, outcome: Any, **facts: Any) -> Run:
        seconds = round(time.monotonic() - self._clock, 2)
        run = Run(self._started, timestamp(), outcome, seconds=seconds, **facts)
        self.append(run)
        return run


@contextmanager
def _logged(folder: Path, progress: Progress) -> Iterator[_Log]:
    """Hold the folder, and log any failure of the block."""
    with holding(folder, "build") as dead:
        log = _Log(folder, progress)
        if dead and dead.command == "build":
            log.append(killed_run(dead))

        def stop(name: str) -> None:
            log.failed(f"Stopped by {name}.")
            forget_holder(folder)
            progress.notice(f"Stopped by {name}. The next build carries on from here.")

        try:
            with exit_on_signals(stop):
                yield log
        except OSError as error:
            message = f"The build in {folder} failed: {error}\nMend that, and build again."
            log.failed(message)
            raise OddsbaseError(message) from error
        except Exception as error:
            log.failed(str(error) or type(error).__name__)
            raise
