"""Download a release, or part of one, through the same lock, staging and commit as a build."""

import os
from collections.abc import Collection, Iterable
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from oddsbase.dataset.checks.checker import unlisted
from oddsbase.dataset.commit import clear_staging, commit, finish_commit
from oddsbase.dataset.layout import STAGING, staged_path
from oddsbase.dataset.manifest import (
    Coverage,
    FileEntry,
    Manifest,
    TableEntry,
    folder_named,
    manifest_if_any,
)
from oddsbase.dataset.parquet import tables_from_footers
from oddsbase.dataset.runs import locked
from oddsbase.errors import InputError, unknown
from oddsbase.files import require_space
from oddsbase.phrases import counted, size_text
from oddsbase.progress import notice, track
from oddsbase.remote.hosts import download, in_parallel, is_intact
from oddsbase.remote.published import Published, open_release
from oddsbase.settings import data_place
from oddsbase.tables import TABLE_NAMES
from oddsbase.tables.by_game import ambiguous_name
from oddsbase.tables.registry import all_tables
from oddsbase.tables.scope import SMALLEST_TOTAL


@dataclass(frozen=True)
class Fetched:
    source: str
    changed: bool
    files_downloaded: int
    bytes_downloaded: int


def fetch(
    source: str | os.PathLike[str],
    path: str | os.PathLike[str] | None = None,
    *,
    tables: Iterable[str] = (),
    max_total: int | None = None,
    version: str | int | None = None,
) -> Path:
    """Download a release, or some of its tables or totals, and return the dataset's folder.

    `source` is a web or s3:// address, a folder or a zip. `path` is by default `$ODDSBASE_DATA`,
    else the `data` of oddsbase.toml, else `data`.
    """
    folder = folder_named(data_place(path))
    names = [tables] if isinstance(tables, str) else list(tables)
    fetch_into(folder, source, names, max_total, version, prune=False)
    return folder


def fetch_into(
    folder: Path,
    source: str | os.PathLike[str],
    tables: Collection[str],
    max_total: int | None,
    version: str | int | None,
    prune: bool,
) -> Fetched:
    """The tables asked for become the release's. The folder's others stay, unless `prune`."""
    if max_total is not None and (type(max_total) is not int or max_total < SMALLEST_TOTAL):
        raise InputError(f"The largest total must be a whole number, at least {SMALLEST_TOTAL}.")
    with closing(open_release(source, version)) as release:
        for name in tables:
            if name not in release.manifest.tables:
                raise unknown("table in this release:", str(name), release.manifest.tables)
        with locked(folder, "fetch"):
            resumed = finish_commit(folder)
            before = manifest_if_any(folder)
            staying = Manifest() if prune else before or tables_from_footers(folder, TABLE_NAMES)
            chosen = _choose(release.manifest, tables, max_total, staying)
            _refuse_two_meanings(folder, staying, chosen)
            missing = [file for file in chosen.files if not is_intact(folder / file.path, file)]
            downloaded = _stage(folder, release, chosen, missing)
            after = Manifest({**staying.tables, **chosen.tables})
            changed = _commit(folder, before, after, missing, prune) or resumed
    return Fetched(release.name, changed, len(downloaded), sum(f.bytes for f in downloaded))


def _choose(
    offered: Manifest, tables: Collection[str], max_total: int | None, held: Manifest
) -> Manifest:
    """The files that reach the bound, and those past it whose totals the folder holds already."""
    chosen = {}
    for name in tables or offered.tables:
        table = offered.tables[name]
        if max_total is not None and table.covers.totals:
            here = held.tables[name].covers.totals if name in held.tables else ()
            table = _with_only(
                name, table, _files_with_totals(table.files, Coverage(((0, max_total), *here)))
            )
        if table.files:
            chosen[name] = table
    if not chosen:
        raise InputError("The release has no rows within that --max-total. Raise it.")
    return Manifest(chosen)


def _refuse_two_meanings(folder: Path, held: Manifest, chosen: Manifest) -> None:
    """Tables are joined on the names of boards and rules, so both sides must mean the same."""
    theirs = {f"the release's {f.path}": f.spec for f in chosen.files if f.table in TABLE_NAMES}
    staying = set(TABLE_NAMES) - chosen.tables.keys()
    ours = {str(folder / file.path): file.spec for file in held.files if file.table in staying}
    problem = ambiguous_name(ours | theirs)
    if problem and not ambiguous_name(ours) and not ambiguous_name(theirs):
        raise InputError(f"{problem}\nNothing was fetched. Another --data keeps the two apart.")


def _files_with_totals(files: list[FileEntry], wanted: Coverage) -> list[FileEntry]:
    """The files with a total that is wanted. Each total that is taken is taken whole.

    That can take more files where several share a total, as those of different betting rules do.
    """
    taken = [file for file in files if file.covers.shares_a_total(wanted)]
    reached = Coverage.of(file.spec for file in taken)
    return taken if reached == wanted else _files_with_totals(files, reached)


def _with_only(name: str, table: TableEntry, files: list[FileEntry]) -> TableEntry:
    if files == table.files or not files:
        return replace(table, files=files)
    specs, ours = [file.spec for file in files], all_tables().get(name)
    coverage = ours.partitioning.coverage(specs) if ours else Coverage.of(specs).totals_text
    return replace(table, files=files, coverage=coverage)


def _stage(
    folder: Path, release: Published, chosen: Manifest, missing: list[FileEntry]
) -> list[FileEntry]:
    """Bring the missing files to the staging folder, and return those that weren't there."""
    for file in chosen.files:
        # The commit would put in place whatever an earlier run left under this name.
        if not is_intact(staged_path(folder, file), file):
            staged_path(folder, file).unlink(missing_ok=True)
    wanted = [file for file in missing if not staged_path(folder, file).exists()]
    if not wanted:
        return []
    needed = sum(file.bytes for file in wanted)
    require_space(folder, needed, "fetch", "Take less, with --table or --max-total.")
    notice(f"Downloading {counted(len(wanted), 'file')}, {size_text(needed)}.")
    release.prefetch(needed, folder / STAGING)
    with track("Downloading", needed, in_bytes=True) as advance:
        done: list[FileEntry] = []

        def stage(file: FileEntry) -> None:
            target = staged_path(folder, file)
            download(release.host, release.prefix + file.path, file, target, advance)
            done.append(file)
            share = sum(each.bytes for each in done) / needed
            advance(0, f"{share:4.0%} {file.path} ({size_text(file.bytes)})")

        in_parallel(stage, wanted)
    return wanted


def _commit(
    folder: Path, before: Manifest | None, after: Manifest, staged: list[FileEntry], prune: bool
) -> bool:
    listed = {file.path for file in after.files}
    leaving = [file for file in (before or Manifest()).files if file.path not in listed]
    # Any row that the release lacks may be the user's own, so its file is kept aside.
    delete = {file.path for file in leaving if prune or _rows_survive(folder, file, after)}
    in_the_way = {file.path for file in staged if os.path.lexists(folder / file.path)}
    others = {*unlisted(folder, after, TABLE_NAMES), *(file.path for file in leaving)}
    aside = in_the_way | (others - delete)
    if after == before and not staged and not aside:
        clear_staging(folder)
        return False
    commit(folder, after, delete, aside)
    return True


def _rows_survive(folder: Path, old: FileEntry, after: Manifest) -> bool:
    """Whether the table's new files hold every row of this one, with the same values."""
    import polars as pl

    paths = [
        staged if (staged := staged_path(folder, file)).exists() else folder / file.path
        for file in after.tables[old.table].files
        if file.covers.shares_a_total(old.covers) or file.spec == old.spec
    ]
    with suppress(pl.exceptions.PolarsError, OSError):  # it is damaged, or has other columns
        if paths and is_intact(folder / old.path, old):
            rows, new = (pl.scan_parquet(p, glob=False) for p in ([folder / old.path], paths))
            lost = rows.join(new, rows.collect_schema().names(), "anti", nulls_equal=True)
            return lost.head(1).collect().is_empty()
    return False
