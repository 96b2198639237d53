"""`oddsbase verify`."""

from oddsbase.cli.output import Output, prints_rows
from oddsbase.cli.parsing import ConfigOption, DataOption, PluginOption
from oddsbase.dataset.manifest import command_for, folder_named, read_manifest
from oddsbase.dataset.versions import dataset_in, is_published
from oddsbase.errors import OddsbaseError
from oddsbase.phrases import counted
from oddsbase.progress import notice


@prints_rows
def verify(
    data: DataOption = "data",
    config: ConfigOption = None,
    plugin: PluginOption = None,
    *,
    output: Output,
) -> None:
    """Check every file against the manifest, and every row against its table's invariants."""
    from oddsbase.dataset.checks import survey
    from oddsbase.dataset.config import listed_setting
    from oddsbase.tables.registry import all_tables

    folder = dataset_in(folder_named(data))
    tables = all_tables(listed_setting("plugin", plugin, config))
    while True:
        manifest = read_manifest(folder)
        faults = survey.verify(folder, manifest, tables)
        if not faults or read_manifest(folder) == manifest:  # or a build moved on meanwhile
            break
    if faults or not output.is_for_eyes:
        output.rows(["file", "problem"], faults)
    if faults:
        remedy = f"`{command_for(folder, 'build --verify')}` repairs the dataset."
        if is_published(folder):
            remedy = "A version never changes, so publish the dataset again."
        raise OddsbaseError(
            f"{counted(len(faults), 'bad file')}, the first {faults[0].path}. {remedy}"
        )
    if output.is_for_eyes:
        rows = [(name, len(t.files), t.rows, t.coverage) for name, t in manifest.tables.items()]
        output.rows(["table_name", "files", "rows", "coverage"], rows)
    notice("Every file matches the manifest, and every invariant holds.")
    if foreign := [name for name in manifest.tables if name not in tables]:
        notice(f"The rows of {', '.join(foreign)} weren't checked: that needs their --plugin.")
