"""`oddsbase build` and `oddsbase schedule`, which take the same options."""

import inspect
from collections.abc import Callable
from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from oddsbase.cli.output import notice, print_records, print_rows
from oddsbase.cli.parsing import Format, with_parameters
from oddsbase.dataset.manifest import command_for, read_manifest
from oddsbase.dataset.sizes import size_text, time_text
from oddsbase.errors import InputError

if TYPE_CHECKING:
    from oddsbase.dataset.build.plan import Plan
    from oddsbase.dataset.build.settings import Settings

Command = Callable[..., None]


def _option(
    name: str, kind: Any, summary: str, metavar: str | None = None, **more: Any
) -> inspect.Parameter:
    """An option that is None unless given, so that the config file can fill it in."""
    flag = f"--{name.replace('_', '-')}"
    option = Option(flag, help=summary, metavar=metavar, show_default=False, **more)
    annotation = Annotated[kind | None, option]
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
    )


_BUILD_OPTIONS = [
    _option("data", str, "The dataset's folder (default: data).", "DIR", envvar="ODDSBASE_DATA"),
    _option("config", Path, "Settings to start from (default: oddsbase.toml, if any).", "FILE"),
    _option("max_total", int, "The largest total, in every tower table (default: 300).", "N"),
    _option("max_exact_total", int, "The same for tower3_exact (default: 30).", "N"),
    _option("max_variant_total", int, "The same for tower3_variants (default: 60).", "N"),
    _option("max_tower4_total", int, "The same for tower4 (default: 60).", "N"),
    _option("extra_total", list[int], "A single total past the bound. Repeatable.", "N"),
    _option("only", list[str], "Build just this table. Repeatable.", "TABLE"),
    _option("board", list[str], "A Snakes and Ladders board. Repeatable.", "NAME|FILE"),
    _option("rules", list[str], "Its rules (default: every preset). Repeatable.", "NAME|FILE"),
    _option("size", int, "The board's last square.", "N"),
    _option("workers", int, "Partitions to solve at once (default: one a core).", "N"),
    _option("dask", str, "Solve on this Dask scheduler's workers.", "ADDRESS"),
    _option("prune", bool, "Delete what these settings don't ask for."),
    _option("dry_run", bool, "Print the plan and its estimated cost, and change nothing."),
    _option("verify", bool, "Check every row's invariants too, and repair what fails."),
    _option("publish", Path, "Then publish a release in this folder, if data changed.", "DIR"),
    _option("keep", int, "Published versions to keep (default: all).", "N"),
    _option("no_prefect", bool, "Run the same plan, without starting Prefect."),
    _option("format", Format, "How to print the summary.", case_sensitive=False),
]


def _takes(*options: inspect.Parameter) -> Callable[[Command], Command]:
    return lambda command: with_parameters(command, options)


@_takes(*_BUILD_OPTIONS)
def build(config: Path | None, **flags: Any) -> None:
    """Bring the dataset up to date. Only what is new, changed or damaged is solved."""
    from oddsbase.cli.progress import BuildProgress
    from oddsbase.dataset.build.plan import make_plan
    from oddsbase_flows.progress import run_text
    from oddsbase_flows.run import read_request, run_build

    settings, scope = read_request(config, flags)
    if settings.dry_run:
        _print_plan(make_plan(settings, scope), settings)
        return
    with closing(BuildProgress()) as progress:
        run = run_build(settings, scope, progress)
    if settings.format != "table":
        print_records([asdict(run)], settings.format)
        notice(run_text(run))
        return
    if run.changed:
        tables = read_manifest(settings.data).tables.items()
        rows = [
            (name, table.rows, size_text(table.bytes), table.coverage) for name, table in tables
        ]
        print_rows(["table_name", "rows", "size", "coverage"], rows, "table")
        print()
    print(run_text(run))
    if run.changed:
        first = "query scaling_limit" if "tower3" in dict(tables) else "tables"
        print(f"Try `{command_for(settings.data, first)}`. `oddsbase query` lists the analyses.")


@_takes(
    _option("cron", str, 'When to run, such as "0 3 * * *".', "EXPR"),
    _option("timezone", str, "The time zone of --cron (default: UTC).", "ZONE"),
    _option("every", float, "Run now, and then at this interval.", "SECONDS"),
    *_BUILD_OPTIONS,
)
def schedule(config: Path | None, **flags: Any) -> None:
    """Build, verify and repair the dataset on a schedule, until stopped."""
    from oddsbase.dataset.build.plan import make_plan, scope_of
    from oddsbase.dataset.build.settings import load_settings
    from oddsbase_flows.schedule import run_schedule
    from oddsbase_flows.timetable import timetable, timetable_text

    settings = load_settings(config, flags)
    timetable(settings)
    scope = scope_of(settings)
    if settings.dry_run:
        notice(f"Would regenerate {settings.data} {timetable_text(settings)}.")
        _print_plan(make_plan(settings, scope), settings)
    else:
        run_schedule(settings, config, {k: v for k, v in flags.items() if v is not None})


def _print_plan(plan: "Plan", settings: "Settings") -> None:
    from oddsbase.dataset.build.plan import require_disk_space
    from oddsbase.tables import all_tables
    from oddsbase_flows.progress import plan_text

    steps = []
    for name, table in all_tables().items():
        parts = [job.partition for job in plan.jobs if name in job.tables]
        removed = sum(file.table == name for file in plan.superseded)
        rows = sum(part.rows for part in parts)
        size, seconds = round(rows * table.bytes_per_row), round(rows * table.seconds_per_row, 1)
        if parts or removed:
            steps.append((name, len(parts), rows, size, seconds, removed))
    columns = ["partitions", "estimated_rows", "estimated_bytes", "estimated_seconds"]
    print_rows(["table_name", *columns, "files_removed"], steps, settings.format)
    seconds = sum(job.seconds for job in plan.jobs) / min(settings.workers, len(plan.jobs) or 1)
    work = f"solve {plan_text(plan.jobs)}, in about {time_text(seconds)}"
    notice(f"Nothing was changed. A build would {work if plan.jobs else 'solve nothing'}.")
    try:
        require_disk_space(plan)
    except InputError as error:
        notice(str(error))
