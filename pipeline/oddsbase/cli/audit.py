"""`oddsbase diff` and `oddsbase status`."""

import re
from dataclasses import asdict
from typing import Annotated

from oddsbase.cli.output import Output
from oddsbase.dataset.layout import dataset_in
from oddsbase.dataset.manifest import command_for, folder_named
from oddsbase.errors import InputError, OddsbaseError
from oddsbase.options import option, require_between
from oddsbase.progress import notice
from oddsbase.settings import DataOptions

_UNIT_SECONDS = {"": 1, "s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}
_SPAN = r"(\d+(?:\.\d+)?)\s*(?:([smhdw])(?:ec(?:ond)?s?|in(?:ute)?s?|(?:ou)?rs?|ays?|eeks?)?)?\s*"


def diff(
    old: Annotated[str, option("OLD", "A dataset's folder.")],
    new: Annotated[str, option("NEW", "Another's.")],
    /,
    *,
    tolerance: Annotated[
        float, option("X", "The relative difference up to which two numbers agree.")
    ] = 1e-12,
    output: Output = Output(),
) -> None:
    """Count the rows added, removed and changed. Exit 1 if there are any."""
    from oddsbase.sql.diff import Difference, compare

    require_between("--tolerance", tolerance, 0, 1)
    folders = [dataset_in(folder_named(name)) for name in (old, new)]
    for folder in folders:
        if folder.is_file():
            raise InputError(f"{folder} is not a folder. `oddsbase fetch` unpacks a release's zip.")
    differences = compare(folders[0], folders[1], tolerance)
    output.rows(Difference._fields, differences)
    if names := [d.table_name for d in differences if d.added or d.removed or d.changed]:
        raise OddsbaseError(f"The datasets differ in {', '.join(names)}.")
    notice("The values agree.")


def status(
    *,
    max_age: Annotated[
        str | None, option("AGE", "Fail if the last run is older: 90m, 26h, 7d.")
    ] = None,
    last: Annotated[int, option("N", "How many runs to show.")] = 10,
    source: DataOptions = DataOptions(),
    output: Output = Output(),
) -> None:
    """Show the last runs, the newest last. Exit 1 if that one failed, or is too old."""
    from oddsbase.dataset.runs import read_runs, require_healthy

    oldest = None if max_age is None else _seconds(max_age)
    require_between("--last", last, 1, 10**9)
    data = folder_named(source.place())
    runs = read_runs(data)
    if not runs:
        raise OddsbaseError(
            f"No run is logged in {data}. Run `{command_for(data, 'build')}` first."
        )
    records = [asdict(run) for run in runs[-last:]]
    if output.is_plain_table:
        shown = ("started", "outcome", "seconds", "partitions_solved", "files_repaired", "error")
        records = [{name: record[name] for name in shown} for record in records]
    output.records(records)
    require_healthy(runs[-1], oldest)


def _seconds(age: str) -> float:
    text = age.strip().lower()
    if len(text) > 40 or not re.fullmatch(f"(?>{_SPAN})+", text):
        raise InputError(f"{age.strip()!r} is not an age. Write it like 90m, 26h or 7d.")
    return sum(float(count) * _UNIT_SECONDS[unit] for count, unit in re.findall(_SPAN, text))
