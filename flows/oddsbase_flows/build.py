"""The build flow: a task for each partition, then one that commits them all."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from prefect import flow, task
from prefect.artifacts import create_markdown_artifact
from prefect.cache_policies import NO_CACHE
from prefect.task_runners import TaskRunner, ThreadPoolTaskRunner

from oddsbase.dataset.build.plan import Plan
from oddsbase.dataset.build.settings import Settings
from oddsbase.dataset.build.stage import Job, stage
from oddsbase.dataset.build.update import Change
from oddsbase.dataset.manifest import FileEntry
from oddsbase.dataset.sizes import counted
from oddsbase_flows.cluster import Cluster
from oddsbase_flows.server import prefect_server
from oddsbase_flows.workers import OnDone, Stage, local_workers

Commit = Callable[[list[FileEntry]], Change]


def run_build_flow(settings: Settings, plan: Plan, on_done: OnDone, commit: Commit) -> Change:
    # The plan is closed over, because a large one would pass the limit on a flow's parameters.
    @task(name="solve", cache_policy=NO_CACHE, persist_result=False)
    def solve_partition(folder: Path, job: Job) -> list[FileEntry]:
        return run_job(folder, job)

    @task(name="commit", cache_policy=NO_CACHE, persist_result=False)
    def commit_partitions(files: list[FileEntry]) -> Change:
        return commit(files)

    @flow(name="oddsbase-build", persist_result=False)
    def build(data: Path, partitions: int) -> Change:
        futures = [
            solve_partition.with_options(task_run_name=job.name).submit(data, job)
            for job in plan.jobs
        ]
        files = []
        for job, future in zip(plan.jobs, futures, strict=True):
            files += future.result()
            on_done(job)
        change = commit_partitions(files)
        post_summary(_summary(change, partitions))
        return change

    with _where_to_run(settings, plan) as (runner, run_job):
        return build.with_options(task_runner=runner)(plan.folder.absolute(), len(plan.jobs))


@contextmanager
def _where_to_run(settings: Settings, plan: Plan) -> Iterator[tuple[TaskRunner[Any], Stage]]:
    """The task runner and what its tasks call, with a Prefect server that they can reach."""
    if not settings.dask:
        # Prefect's own process pool would import Prefect in every worker.
        with local_workers(plan.jobs, settings.workers) as run_job, prefect_server():
            yield ThreadPoolTaskRunner(settings.workers), run_job
        return
    with Cluster(settings.dask, settings.data) as cluster, prefect_server() as server:
        cluster.require_server(server.api_url)
        yield cluster.task_runner(), stage


def post_summary(markdown: str) -> None:
    create_markdown_artifact(markdown, description="Summary of the run")


def _summary(change: Change, partitions: int) -> str:
    tables = change.manifest.tables.items()
    rows = (f"| {name} | {table.rows:,} | {len(table.files)} |" for name, table in tables)
    solved = f"Solved {counted(partitions, 'partition')}."
    header = [solved, "", "| Table | Rows | Files |", "|---|--:|--:|"]
    return "\n".join([*header, *rows])
