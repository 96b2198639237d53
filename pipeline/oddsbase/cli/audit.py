"""`oddsbase verify`, `oddsbase diff` and `oddsbase status`."""

import re
from dataclasses import asdict
from datetime import UTC, datetime
from typing import Annotated

from typer import Argument, Option

from oddsbase.cli.output import notice, print_records, print_rows
from oddsbase.cli.parsing import DataOption, FormatOption
from oddsbase.dataset.manifest import command_for, folder_named, read_manifest
from oddsbase.dataset.sizes import counted, time_text
from oddsbase.dataset.transfer.releases import dataset_in, is_published
from oddsbase.errors import InputError, OddsbaseError

_UNIT_SECONDS = {"": 1, "s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}
_SPAN = r"(\d+(?:\.\d+)?)\s*(?:([smhdw])(?:ec(?:ond)?s?|in(?:ute)?s?|(?:ou)?rs?|ays?|eeks?)?)?\s*"


def verify(data: DataOption = "data", format: FormatOption = "table") -> None:
    """Check every file against the manifest, and every row against its table's invariants."""
    from oddsbase.dataset.build import survey

    folder = dataset_in(folder_named(data))
    while True:
        manifest = read_manifest(folder)
        faults = survey.verify(folder, manifest)
        if not faults or read_manifest(folder) == manifest:  # or a build moved on meanwhile
            break
    if faults or format != "table":
        print_rows(["file", "problem"], faults, format)
    if faults:
        remedy = f"`{command_for(folder, 'build --verify')}` repairs the dataset."
        if is_published(folder):
            remedy = "A version never changes, so publish the dataset again."
        raise OddsbaseError(
            f"{counted(len(faults), 'bad file')}, the first {faults[0].path}. {remedy}"
        )
    if format == "table":
        rows = [(name, len(t.files), t.rows, t.coverage) for name, t in manifest.tables.items()]
        print_rows(["table_name", "files", "rows", "coverage"], rows, format)
    notice("Every file matches the manifest, and every invariant holds.")


def diff(
    old: Annotated[str, Argument(metavar="OLD", help="A dataset's folder.")],
    new: Annotated[str, Argument(metavar="NEW", help="Another's.")],
    tolerance: Annotated[
        float, Option(min=0, max=1, help="The relative difference up to which two numbers agree.")
    ] = 1e-12,
    format: FormatOption = "table",
) -> None:
    """Count the rows added, removed and changed. Exit 1 if there are any."""
    from oddsbase.dataset.query.diff import Difference, compare

    differences = compare(dataset_in(folder_named(old)), dataset_in(folder_named(new)), tolerance)
    print_rows(Difference._fields, differences, format)
    if names := [d.table_name for d in differences if d.added or d.removed or d.changed]:
        raise OddsbaseError(f"The datasets differ in {', '.join(names)}.")
    notice("The values agree.")


def status(
    max_age: Annotated[
        str | None, Option(metavar="AGE", help="Fail if the last run is older: 90m, 26h, 7d.")
    ] = None,
    last: Annotated[int, Option(min=1, metavar="N", help="How many runs to show.")] = 10,
    data: DataOption = "data",
    format: FormatOption = "table",
) -> None:
    """Show the last runs, the newest last. Exit 1 if that one failed, or is too old."""
    from oddsbase.dataset.build.runs import read_runs

    oldest = None if max_age is None else _seconds(max_age)
    runs = read_runs(folder_named(data))
    if not runs:
        raise OddsbaseError(f"No run is logged in {data}. `{command_for(data, 'build')}` is one.")
    records = [asdict(run) for run in runs[-last:]]
    if format == "table":
        shown = ("started", "outcome", "seconds", "partitions_solved", "files_repaired", "error")
        records = [{name: record[name] for name in shown} for record in records]
    print_records(records, format)
    if runs[-1].outcome == "failed":
        raise OddsbaseError(f"The last run failed: {runs[-1].error}")
    age = (datetime.now(UTC) - datetime.fromisoformat(runs[-1].finished)).total_seconds()
    if oldest is not None and age > oldest:
        raise OddsbaseError(
            f"The last run ended {time_text(age)} ago, which is older than {max_age}."
            " Check that the schedule is running."
        )


def _seconds(age: str) -> float:
    text = age.strip().lower()
    if len(text) > 40 or not re.fullmatch(f"(?>{_SPAN})+", text):
        raise InputError(f"{age.strip()!r} is not an age. Write it like 90m, 26h or 7d.")
    return sum(float(count) * _UNIT_SECONDS[unit] for count, unit in re.findall(_SPAN, text))
