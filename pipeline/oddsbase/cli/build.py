"""`oddsbase build` and `oddsbase schedule`, which take the same options."""

from dataclasses import asdict, make_dataclass
from typing import Annotated, Any

from oddsbase.cli.output import Output
from oddsbase.dataset.manifest import command_for, read_manifest
from oddsbase.files import refuse_overwriting
from oddsbase.options import option
from oddsbase.progress import notice
from oddsbase.settings import BuildOptions, Options, ScheduleOptions, Settings
from oddsbase.tables.registry import all_bounds
from oddsbase.tables.scope import Bound, Extras
from oddsbase_flows import steps
from oddsbase_flows.launch import quiet_prefect, run_build
from oddsbase_flows.parameters import logging_refusal, read_settings


def _flag(bound: Bound | Extras) -> tuple[str, Any, Any]:
    """Its value stays text, and is checked with the config's, so that a bad one is logged."""
    if isinstance(bound, Bound):
        summary = f"{bound.description} (default: {bound.default}; at most {bound.limit:,})."
        return bound.name, Annotated[str | None, option("N", summary)], None
    summary = f"{bound.description}, up to {bound.limit:,}. Repeatable."
    return bound.name, Annotated[tuple[str, ...], option("N", summary)], ()


# Each bound that one of our tables declares is a flag.
BoundOptions: Any = make_dataclass(
    "BoundOptions",
    map(_flag, all_bounds().values()),
    bases=(Options,),
    namespace={"__module__": __name__},
    frozen=True,
    kw_only=True,
)


def build(*, bounds: BoundOptions = BoundOptions(), options: BuildOptions = BuildOptions()) -> None:
    """Bring the dataset up to date. Only what is new, changed or damaged is solved."""
    quiet_prefect()
    with logging_refusal(flags := bounds.given() | options.given()):
        settings = read_settings(flags)
        output = _output(settings)
    if settings.dry_run:
        _print_plan(settings, output)
        return
    run = run_build(settings)
    if not output.is_plain_table:
        output.records([asdict(run)])
        notice(run.summary)
    elif run.changed:
        output.tables(manifest := read_manifest(settings.folder))
        command = "query scaling_limit" if "tower3" in manifest.tables else "tables"
        first = command_for(settings.folder, command)
        print(f"\n{run.summary}\nTry `{first}`. `oddsbase query` lists the analyses.")
    else:
        print(run.summary)


def schedule(
    *, bounds: BoundOptions = BoundOptions(), options: ScheduleOptions = ScheduleOptions()
) -> None:
    """Build, verify and repair the dataset on a schedule, until stopped."""
    quiet_prefect()
    from oddsbase_flows.schedule import Timetable, run_schedule

    settings = read_settings(flags := bounds.given() | options.given())
    timetable = Timetable(settings.cron, settings.every, settings.timezone)
    if settings.dry_run:
        notice(f"Would regenerate {settings.folder} {timetable}.")
        _print_plan(settings, _output(settings))
    else:
        run_schedule(timetable, settings.folder, flags)


def _output(settings: Settings) -> Output:
    if settings.output:
        refuse_overwriting(settings.output, [*settings.board, *settings.rules, *settings.plugin])
    return Output(format=settings.format, output=settings.output, limit=settings.limit)


def _print_plan(settings: Settings, output: Output) -> None:
    plan = steps.plan(settings)
    costs = ["partitions", "estimated_rows", "estimated_bytes", "estimated_seconds"]
    output.rows(["table_name", *costs, "files_removed"], plan.by_table(settings.tables))
    for sentence in steps.preview(settings, plan):
        notice(sentence)
