"""`oddsbase build` and `oddsbase schedule`, which take the same options."""

import inspect
from collections.abc import Callable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from oddsbase.cli.output import OUTPUT_OPTIONS, Output
from oddsbase.cli.parsing import keyword, with_parameters
from oddsbase.dataset.manifest import command_for, read_manifest
from oddsbase.dataset.settings import Settings, load_settings
from oddsbase.dataset.update.plan import make_plan, require_disk_space, scope_of
from oddsbase.errors import InputError
from oddsbase.phrases import size_text, time_text
from oddsbase.progress import ShownProgress, notice
from oddsbase.tables.registry import all_bounds
from oddsbase.tables.scope import Bound
from oddsbase_flows.launch import quieten_prefect, run_build
from oddsbase_flows.runtime.request import read_request

Command = Callable[..., None]


def _option(
    name: str, kind: Any, summary: str, metavar: str | None = None, **more: Any
) -> inspect.Parameter:
    """An option that is None unless given, so that the config file can fill it in.

    Numbers stay text here. They are read with the config's, so that a bad one is a logged failure.
    """
    flag = f"--{name.replace('_', '-')}"
    option = Option(flag, help=summary, metavar=metavar, show_default=False, **more)
    return keyword(name, Annotated[kind | None, option])


def _bound_options() -> Iterator[inspect.Parameter]:
    for name, bound in all_bounds().items():
        if isinstance(bound, Bound):
            yield _option(
                name,
                str,
                f"{bound.description} (default: {bound.default}; at most {bound.limit:,}).",
                "N",
            )
        else:
            yield _option(
                name, list[str], f"{bound.description}, up to {bound.limit:,}. Repeatable.", "N"
            )


_BUILD_OPTIONS = [
    _option("data", str, "The dataset's folder (default: data).", "DIR", envvar="ODDSBASE_DATA"),
    _option("config", Path, "Settings to start from (default: oddsbase.toml, if any).", "FILE"),
    *_bound_options(),
    _option("only", list[str], "Build just this table. Repeatable.", "TABLE"),
    _option("board", list[str], "A Snakes and Ladders board. Repeatable.", "NAME|FILE"),
    _option("rules", list[str], "Its rules (default: every preset). Repeatable.", "NAME|FILE"),
    _option("size", str, "The board's last square.", "N"),
    _option("plugin", list[str], "Python code that declares tables. Repeatable.", "FILE|MODULE"),
    _option("bound", list[str], "The value of a plugin's bound. Repeatable.", "NAME=N"),
    _option("workers", str, "Partitions to solve at once (default: one a core).", "N"),
    _option("dask", str, "Solve on this Dask scheduler's workers.", "ADDRESS"),
    _option("prune", bool, "Delete what these settings don't ask for."),
    _option("dry_run", bool, "Print the plan and its estimated cost, and change nothing."),
    _option("verify", bool, "Check every file and row too, and repair what fails."),
    _option("publish", str, "Then publish a release here, if the data changed.", "DIR|s3://…"),
    _option("keep", str, "Published versions to keep (default: all).", "N"),
    _option("archive", str, "Also write the latest version as one zip.", "FILE.zip"),
    _option("no_prove", bool, "Publish without proving the new files' errors."),
    _option("no_prefect", bool, "Run the same steps, without starting Prefect."),
    *OUTPUT_OPTIONS,
]


def _takes(*options: inspect.Parameter) -> Callable[[Command], Command]:
    return lambda command: with_parameters(command, options)


@_takes(*_BUILD_OPTIONS)
def build(config: Path | None, **options: Any) -> None:
    """Bring the dataset up to date. Only what is new, changed or damaged is solved."""
    quieten_prefect()
    request = read_request(config, _flags(options), check=_output)
    settings, output = request.settings, _output(request.settings)
    if settings.dry_run:
        _print_plan(settings, output)
        return
    run = run_build(request, ShownProgress())
    if not output.is_for_eyes:
        output.records([asdict(run)])
        notice(run.summary)
    elif run.changed:
        tables = read_manifest(settings.data).tables
        rows = [(name, t.rows, size_text(t.bytes), t.coverage) for name, t in tables.items()]
        output.rows(["table_name", "rows", "size", "coverage"], rows)
        first = command_for(
            settings.data, "query scaling_limit" if "tower3" in tables else "tables"
        )
        print(f"\n{run.summary}\nTry `{first}`. `oddsbase query` lists the analyses.")
    else:
        print(run.summary)


@_takes(
    _option("cron", str, 'When to run, such as "0 3 * * *".', "EXPR"),
    _option("timezone", str, "The time zone of --cron (default: UTC).", "ZONE"),
    _option("every", float, "Run now, and then at this interval.", "SECONDS"),
    *_BUILD_OPTIONS,
)
def schedule(config: Path | None, **options: Any) -> None:
    """Build, verify and repair the dataset on a schedule, until stopped."""
    quieten_prefect()
    from oddsbase_flows.runtime.timetable import timetable, timetable_text
    from oddsbase_flows.schedule import run_schedule

    flags = _flags(options)
    settings = load_settings(config, flags)
    timetable(settings)
    scope_of(settings)
    if settings.dry_run:
        notice(f"Would regenerate {settings.data} {timetable_text(settings)}.")
        _print_plan(settings, _output(settings))
    else:
        run_schedule(settings, config, flags)


def _output(settings: Settings) -> Output:
    return Output.asked(settings.format, settings.output, settings.limit)


def _flags(options: dict[str, Any]) -> dict[str, Any]:
    """The options that were given, with each `--bound` under its own name."""
    flags = {name: value for name, value in options.items() if value is not None}
    for setting in flags.pop("bound", []):
        name, equals, value = setting.partition("=")
        if not equals:
            raise InputError(f"Write --bound {setting} as NAME=N, such as max_total=100.")
        flags[name.strip().replace("-", "_")] = value
    return flags


def _print_plan(settings: Settings, output: Output) -> None:
    plan, steps = make_plan(settings, scope_of(settings)), []
    for name, table in plan.tables.items():
        parts = [job.partition for job in plan.jobs if name in job.tables]
        removed = sum(file.table == name for file in plan.superseded)
        rows = sum(part.rows for part in parts)
        size, seconds = round(rows * table.bytes_per_row), round(rows * table.seconds_per_row, 1)
        if parts or removed:
            steps.append((name, len(parts), rows, size, seconds, removed))
    columns = ["partitions", "estimated_rows", "estimated_bytes", "estimated_seconds"]
    output.rows(["table_name", *columns, "files_removed"], steps)
    seconds = plan.seconds / min(settings.workers, len(plan.jobs) or 1)
    work = f"solve {plan.work_text}, in about {time_text(seconds)}"
    notice(f"Nothing was changed. A build would {work if plan.jobs else 'solve nothing'}.")
    try:
        require_disk_space(plan)
    except InputError as error:
        notice(str(error))
