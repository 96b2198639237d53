"""Carry out a plan whose jobs are done."""

from collections.abc import Iterable
from typing import NamedTuple

from oddsbase.dataset.manifest import MANIFEST, FileEntry, Manifest
from oddsbase.dataset.stamps import record_sound, stamps_of
from oddsbase.dataset.update.commit import Notify, clear_staging, commit, set_aside
from oddsbase.dataset.update.plan import Plan


class Change(NamedTuple):
    manifest: Manifest
    changed: bool
    files_removed: int


def apply_plan(plan: Plan, solved: Iterable[FileEntry], notify: Notify) -> Change:
    manifest = plan.manifest(solved)
    bad = {fault.path for fault in plan.faults}
    superseded = {file.path for file in plan.superseded}
    aside = bad | set(plan.strays)
    changed = manifest != plan.before or bool(aside)
    if plan.lost_manifest:
        set_aside(plan.folder, MANIFEST, notify)
    if changed:
        commit(plan.folder, manifest, superseded - bad, aside, notify)
    clear_staging(plan.folder)
    sound = plan.stamps.keys() - bad
    kept = {file.path: plan.stamps[file.path] for file in manifest.files if file.path in sound}
    new = stamps_of(plan.folder, (file for file in manifest.files if file.path not in kept))
    record_sound(plan.folder, kept | new)
    return Change(manifest, changed, len(superseded))
