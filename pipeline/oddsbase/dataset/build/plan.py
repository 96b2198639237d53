"""Decide what a build must do, before it does any of it."""

import math
import shutil
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from oddsbase.dataset.build import survey
from oddsbase.dataset.build.parquet import fingerprint, recognise
from oddsbase.dataset.build.settings import Settings
from oddsbase.dataset.build.stage import Job
from oddsbase.dataset.layout import STAGING
from oddsbase.dataset.manifest import (
    MANIFEST,
    FileEntry,
    Manifest,
    TableEntry,
    manifest_if_any,
)
from oddsbase.dataset.sizes import size_text
from oddsbase.errors import InputError, OddsbaseError, unknown
from oddsbase.readers.games import load_games
from oddsbase.tables import all_tables
from oddsbase.tables.declare import Partition, Table
from oddsbase.tables.scope import Scope


@dataclass(frozen=True)
class Plan:
    folder: Path
    before: Manifest | None
    """None if there is no manifest, or it is damaged."""
    wanted: Mapping[str, Sequence[str]]
    """For each table that the build looks after, the fingerprints of its files in key order."""
    untouched: Mapping[str, TableEntry]
    ready: Mapping[str, FileEntry]
    """Whole files, in place or staged, by fingerprint."""
    jobs: Sequence[Job]
    faults: Sequence[survey.Fault]
    strays: Sequence[str]
    """Files in the tables' folders that are neither listed nor of use."""

    @property
    def lost_manifest(self) -> bool:
        return self.before is None and (self.folder / MANIFEST).exists()

    @property
    def superseded(self) -> list[FileEntry]:
        """The listed files that the dataset will no longer hold."""
        staying = {mark for marks in self.wanted.values() for mark in marks}
        files = (self.before or Manifest()).files
        return [f for f in files if f.table not in self.untouched and f.fingerprint not in staying]

    def manifest(self, solved: Iterable[FileEntry]) -> Manifest:
        """The dataset once the jobs have given these files."""
        files = {**self.ready, **{file.fingerprint: file for file in solved}}
        tables = {
            name: describe_table(all_tables()[name], [files[mark] for mark in fingerprints])
            for name, fingerprints in self.wanted.items()
            if fingerprints
        }
        return Manifest({**self.untouched, **tables})


def scope_of(settings: Settings) -> Scope:
    """What the settings ask for. Bad names and files are refused here, before any work."""
    for name in settings.only:
        if name not in all_tables():
            raise unknown("table", name, all_tables())
    return Scope(
        max_total=settings.max_total,
        max_exact_total=settings.max_exact_total,
        max_variant_total=settings.max_variant_total,
        max_tower4_total=settings.max_tower4_total,
        extra_totals=settings.extra_total,
        games=load_games(settings.board, settings.rules, settings.size),
    )


def make_plan(settings: Settings, scope: Scope) -> Plan:
    """Reads the folder, and changes nothing in it."""
    folder = settings.data
    before = manifest_if_any(folder)
    listed = before or Manifest()
    faults = survey.damaged(folder, listed.files, check_rows=settings.verify)
    bad = {fault.path for fault in faults}
    unlisted = survey.unlisted(folder, listed)
    found = _recognised(folder / path for path in unlisted)
    staged = _recognised(sorted((folder / STAGING).glob("*/*.staged")))
    sound = [file for file in listed.files if file.path not in bad]
    ready = {file.fingerprint: file for file in (*staged, *found, *sound)}
    # Without a manifest, the files themselves say what the dataset held.
    held = [] if settings.prune else list(before.files) if before else found

    partitions: dict[str, list[Partition]] = {}
    for name, table in all_tables().items():
        kept = [file for file in held if file.table == name]
        specs = [file.spec for file in kept]
        if name in (settings.only or all_tables()):
            partitions[name] = table.partitioning.partitions(scope, specs)
        elif kept:
            renewed = table.partitioning.partitions(scope.nothing_new(), specs)
            is_outdated = [partition.spec for partition in renewed] != specs
            if is_outdated or before is None or any(file.path in bad for file in kept):
                partitions[name] = renewed
    wanted = {
        name: [fingerprint(all_tables()[name], partition.spec) for partition in parts]
        for name, parts in partitions.items()
    }
    missing = [
        (all_tables()[name], partition)
        for name in wanted
        for partition, mark in zip(partitions[name], wanted[name], strict=True)
        if mark not in ready
    ]
    others = {} if settings.prune else listed.tables
    untouched = {name: table for name, table in others.items() if name not in wanted}
    for fault in faults:
        if fault.path.partition("/")[0] in untouched:
            raise OddsbaseError(
                f"{fault.path} is {fault.problem}, and this oddsbase doesn't know its table."
                " Upgrade oddsbase to repair it."
            )
    needed = {ready[mark].path for marks in wanted.values() for mark in marks if mark in ready}
    adopted = needed & {file.path for file in found}
    strays = [path for path in unlisted if path not in adopted]
    return Plan(folder, before, wanted, untouched, ready, _jobs(missing), faults, strays)


def require_disk_space(plan: Plan) -> None:
    needed = sum(job.bytes for job in plan.jobs)
    folder = plan.folder.absolute()
    free = shutil.disk_usage(next(p for p in (folder, *folder.parents) if p.exists())).free
    if needed > free:
        raise InputError(
            f"Too little disk: this build needs about {size_text(needed)}, and {plan.folder} has"
            f" {size_text(free)} free. Lower --max-total, free some space, or use another --data."
        )


def describe_table(table: Table[Any], files: Sequence[FileEntry]) -> TableEntry:
    return TableEntry(
        description=table.description,
        accuracy=table.accuracy,
        coverage=table.partitioning.coverage([file.spec for file in files]),
        solver_version=table.solver_version,
        key=[column.name for column in table.key],
        columns=[asdict(column) for column in table.columns],
        files=list(files),
    )


def _recognised(paths: Iterable[Path]) -> list[FileEntry]:
    return [file for file in map(recognise, paths) if file]


def _jobs(missing: Iterable[tuple[Table[Any], Partition]]) -> list[Job]:
    """One job for each solve, the longest first so that the workers end together."""
    jobs: dict[object, Job] = {}
    for table, partition in missing:
        solve = (table.compute, partition.label, repr(partition.spec))
        sharing = jobs[solve].tables if solve in jobs else ()
        jobs[solve] = Job((*sharing, table.name), partition)
    # Roughly, so that runs of small totals, which are slower than their rows suggest, stay first.
    return sorted(jobs.values(), key=lambda job: -round(math.log(job.seconds + 0.01, 4)))
