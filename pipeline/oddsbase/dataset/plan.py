"""Decide what a build must do before it does any of it, and commit that once it is solved."""

import math
from collections.abc import Collection, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from oddsbase.dataset.checks.checker import Fault, check_files, unlisted
from oddsbase.dataset.checks.files import Depth
from oddsbase.dataset.checks.proof import UNPROVED
from oddsbase.dataset.commit import clear_staging, commit
from oddsbase.dataset.layout import MARKER, SET_ASIDE, STAGING, staged_path
from oddsbase.dataset.manifest import MANIFEST, FileEntry, Manifest, TableEntry, manifest_if_any
from oddsbase.dataset.parquet import fingerprint, recognise, tables_from_footers
from oddsbase.dataset.stage import Job
from oddsbase.dataset.stamps import Stamps, record_intact, stamps_of, suspects, unchanged
from oddsbase.errors import InputError, OddsbaseError
from oddsbase.files import require_space
from oddsbase.phrases import counted, size_text
from oddsbase.progress import notice
from oddsbase.tables.declare import Column, Partition, Spec, Table
from oddsbase.tables.registry import Tables, all_tables
from oddsbase.tables.scope import Scope
from oddsbase.workers import free_memory


@dataclass(frozen=True)
class Plan:
    """Plain data, so that a task can take it and return it."""

    folder: Path
    before: Manifest | None
    """None if there is no manifest, or it is damaged."""
    after: Mapping[str, TableEntry]
    """Every table that the dataset will hold. Those in `wanted` don't list their files yet."""
    wanted: Mapping[str, Sequence[str]]
    """For each table that the build updates, the fingerprints of its files in key order."""
    ready: Mapping[str, FileEntry]
    """Whole files, in place or staged, by fingerprint."""
    jobs: Sequence[Job]
    superseded: Sequence[FileEntry]
    """The files that the dataset will no longer hold."""
    faults: Sequence[Fault]
    strays: Sequence[str]
    """Files in the tables' folders that are neither listed nor of use."""
    intact: Stamps
    """The listed files that have no fault, with their stamps from before they were checked."""
    notices: Sequence[str]
    """All that the build will repair, delete, move or leave out, for saying before it begins."""

    @property
    def seconds(self) -> float:
        return sum(job.seconds for job in self.jobs)

    @property
    def work_text(self) -> str:
        rows, size = sum(job.rows for job in self.jobs), sum(job.bytes for job in self.jobs)
        amount = f"{counted(rows, 'row')} and {size_text(size)}"
        return f"{counted(len(self.jobs), 'partition')}: about {amount}"

    def require_room(self, on_cluster: bool) -> None:
        """Refuse what won't fit on the disk, or in this machine's memory if it is solved here."""
        remedy = "Lower --max-total or a table's bound, free some space, or use another --data."
        require_space(self.folder, sum(job.bytes for job in self.jobs), "build", remedy)
        largest = max(self.jobs, key=lambda job: job.memory, default=None)
        if largest and not on_cluster and largest.memory > (free := free_memory()):
            raise InputError(
                f"Too little memory: solving {largest.name} needs about"
                f" {size_text(largest.memory)}, and {size_text(free)} is free. Lower the bound of"
                f" {largest.tables[0]}, or build on larger machines with --dask."
            )

    def by_table(self, tables: Tables) -> Iterator[tuple[str, int, int, int, float, int]]:
        """A table's name, partitions to solve, their rows, bytes and seconds, and files to go."""
        for name in dict.fromkeys([*tables, *(file.table for file in self.superseded)]):
            rows = [job.partition.rows for job in self.jobs if name in job.tables]
            removed = sum(file.table == name for file in self.superseded)
            size = sum(count * tables[name].bytes_per_row for count in rows)
            seconds = sum(count * tables[name].seconds_per_row for count in rows)
            if rows or removed:
                yield name, len(rows), sum(rows), round(size), round(float(seconds), 1), removed

    def commit(self, solved: Sequence[FileEntry]) -> bool:
        """Put the jobs' files in place, and say whether the dataset has changed."""
        for file in solved:
            if not staged_path(self.folder, file).exists():
                raise OddsbaseError(
                    f"A worker solved {file.path}, but it isn't in {self.folder}."
                    " Every worker must see that folder at the same path."
                )
        files = {**self.ready, **{file.fingerprint: file for file in solved}}
        updated = {
            name: replace(self.after[name], files=[files[key] for key in fingerprints])
            for name, fingerprints in self.wanted.items()
        }
        manifest = Manifest({**self.after, **updated})
        aside = {*(fault.path for fault in self.faults), *self.strays}
        unproved = {fault.path for fault in self.faults if fault.problem.startswith(UNPROVED)}
        for path in sorted(unproved & {file.path for file in solved}):  # a name holds its hash
            notice(f"{path} came out the same. It isn't damaged, but its proof is too loose.")
            aside.remove(path)
        if changed := manifest != self.before or bool(aside):
            commit(self.folder, manifest, {file.path for file in self.superseded} - aside, aside)
        clear_staging(self.folder)
        now = stamps_of(self.folder, manifest.files)
        record_intact(self.folder, {path: self.intact.get(path, now[path]) for path in now})
        return changed


def make_plan(
    folder: Path,
    scope: Scope,
    plugins: tuple[str, ...] = (),
    only: Collection[str] = (),
    *,
    prune: bool = False,
    verify: bool = False,
    started: float = math.inf,
) -> Plan:
    """Reads the folder, and changes nothing in it.

    A file that was staged after the time `started` is this run's own work, and remains a job.
    """
    tables, before = all_tables(plugins), manifest_if_any(folder)
    listed = before or tables_from_footers(folder, exclude=tables)
    stamps = stamps_of(folder, listed.files)
    faults = check_files(folder, _depths(folder, listed, stamps, verify), listed, plugins)
    bad = {fault.path for fault in faults}
    others = unlisted(folder, listed, tables)
    found = _recognised(folder / path for path in others)
    staging = (folder / STAGING).glob("*/*.staged")
    staged = _recognised(sorted(path for path in staging if path.stat().st_mtime < started))
    intact = [file for file in listed.files if file.path not in bad]
    ready = {file.fingerprint: file for file in (*staged, *found, *intact)}
    # The files whose totals and games must stay. Without a manifest, those are the files found.
    held = [] if prune else list(_as_built(folder, listed, tables, bad)) if before else found
    damaged = {path.partition("/")[0] for path in bad}

    partitions: dict[str, list[Partition]] = {}
    for name, table in tables.items():
        specs = [file.spec for file in held if file.table == name]
        if name in (only or tables):
            partitions[name] = table.partitioning.partitions(scope, specs)
        elif specs or (name in damaged and not prune):
            # A table that `only` leaves out gains nothing, but is repaired, and follows a board
            # or rules that have been redefined.
            renewed = table.partitioning.partitions(scope.nothing_new(), specs)
            if [part.spec for part in renewed] != specs or before is None or name in damaged:
                partitions[name] = renewed
    untouched = {n: t for n, t in listed.tables.items() if n not in partitions and not prune}
    for fault in faults:
        if fault.path.partition("/")[0] in untouched:
            raise OddsbaseError(
                f"{fault.path} is {fault.problem}, and this oddsbase doesn't know its table."
                " Name its --plugin, or upgrade oddsbase, to repair it."
            )
    by_name = {
        name: {fingerprint(tables[name], partition.spec): partition for partition in parts}
        for name, parts in partitions.items()
        if parts
    }
    wanted = {key: (name, part) for name in by_name for key, part in by_name[name].items()}
    after = untouched | {
        name: table_entry(tables[name], [part.spec for part in partitions[name]])
        for name in by_name
    }
    superseded = [
        f for f in listed.files if f.table not in untouched and f.fingerprint not in wanted
    ]
    adopted = {file.path for file in found} & {ready[key].path for key in wanted if key in ready}
    strays = [path for path in others if path not in adopted]
    notices = [
        *(f"Repairing {fault.path} ({fault.problem})." for fault in faults),
        *(f"The stray file {p} goes to {SET_ASIDE}/." for p in strays if not p.endswith(MARKER)),
        *_deletions(superseded if prune else [], after),
        *_redefinitions(superseded, partitions),
        *scope.capped_bounds(),
        *(sentence for name in partitions for sentence in tables[name].omissions(scope)),
    ]
    if before is None and (folder / MANIFEST).exists():
        notices.insert(0, "The manifest is damaged, so it will be written again from the files.")
    missing = [(tables[name], part) for key, (name, part) in wanted.items() if key not in ready]
    return Plan(
        folder=folder,
        before=before,
        after=after,
        wanted={name: list(parts) for name, parts in by_name.items()},
        ready=ready,
        jobs=_jobs(folder, missing, plugins),
        superseded=superseded,
        faults=faults,
        strays=strays,
        intact={path: stamp for path, stamp in stamps.items() if path not in bad},
        notices=notices,
    )


def table_entry(table: Table[Any], specs: Sequence[Spec]) -> TableEntry:
    """The manifest's entry for a table that has files of these specs, but without the files."""
    return TableEntry(
        description=table.description,
        accuracy=table.accuracy,
        coverage=table.partitioning.coverage(specs),
        solver_version=table.solver_version,
        key=[column.name for column in table.key],
        columns=[asdict(column) for column in table.columns],
        files=[],
    )


def _recognised(paths: Iterable[Path]) -> list[FileEntry]:
    return [file for file in map(recognise, paths) if file]


def _depths(folder: Path, listed: Manifest, stamps: Stamps, verify: bool) -> dict[str, Depth]:
    """How far to check each file. One whose size and times are unchanged is trusted.

    A file that `verify` has named is proved, since only a proof may show its fault.
    """
    trusted = set() if verify else unchanged(folder, stamps)
    depth: Depth = "rows" if verify else "bytes"
    depths = {file.path: depth for file in listed.files if file.path not in trusted}
    return depths | dict.fromkeys(suspects(folder), "proof")


def _as_built(
    folder: Path, listed: Manifest, tables: Tables, bad: Container[str]
) -> Iterator[FileEntry]:
    """The listed files. A bad one may be the manifest's fault, so its own footer comes first.

    With no footer either, an entry is left out unless its spec gives its fingerprint.
    """
    for file in listed.files:
        table, entry = tables.get(file.table), listed.tables[file.table]
        if file.path in bad and (own := recognise(folder / file.path)):
            yield own
        elif file.path not in bad or not table or table.source_hash:  # a plugin's may have changed
            yield file
        else:
            columns = tuple(Column(c["name"], c["type"], "") for c in entry.columns)
            then = replace(table, key=(), values=columns, solver_version=entry.solver_version)
            if fingerprint(then, file.spec) == file.fingerprint:
                yield file


def _deletions(files: Sequence[FileEntry], after: Mapping[str, TableEntry]) -> Iterator[str]:
    for name in dict.fromkeys(file.table for file in files):
        sizes = [file.bytes for file in files if file.table == name]
        amount = f"{counted(len(sizes), 'file')} of {name} ({size_text(sum(sizes))})"
        left = f"and leaves {after[name].coverage}" if name in after else "which is the whole table"
        yield f"--prune deletes {amount}, {left}."


def _redefinitions(old: Sequence[FileEntry], new: Mapping[str, list[Partition]]) -> list[str]:
    def meaning(spec: Spec) -> tuple[Any, Any]:
        return spec.get("board"), spec.get("rules")

    games = (
        game
        for file in old
        for game in file.covers.games
        for part in new.get(file.table, ())
        if part.label == file.label and meaning(part.spec) != meaning(file.spec)
    )
    names = dict.fromkeys(f"{game.board} under {game.rules}" for game in games)
    return [f"{name} has changed, so its rows are replaced." for name in names]


def _jobs(
    folder: Path, missing: Sequence[tuple[Table[Any], Partition]], plugins: tuple[str, ...]
) -> list[Job]:
    """One job for each solve, the longest first so that the workers end together.

    A plugin's come before ours, so that a fault in its code shows at once.
    """
    solves: dict[object, tuple[Partition, list[Table[Any]]]] = {}
    for table, partition in missing:
        solve = (table.compute, partition.label, repr(partition.spec))
        solves.setdefault(solve, (partition, []))[1].append(table)
    theirs = {table.name for table, _ in missing if table.source_hash}
    jobs = (
        Job(
            folder.absolute(),
            tuple(table.name for table in tables),
            partition,
            tuple(fingerprint(table, partition.spec) for table in tables),
            plugins,
            bytes=round(partition.rows * sum(table.bytes_per_row for table in tables)),
            seconds=partition.rows * sum(table.seconds_per_row for table in tables),
            memory=partition.rows * max(table.memory_per_row for table in tables),
        )
        for partition, tables in solves.values()
    )
    # Times are rounded to a power of 4, so that small totals, which are underestimated, stay first.
    by_length = sorted(jobs, key=lambda job: -round(math.log(job.seconds + 0.01, 4)))
    return sorted(by_length, key=lambda job: job.tables[0] not in theirs)
