"""Carry out a plan whose jobs are done."""

from collections.abc import Iterable
from typing import NamedTuple

from oddsbase.dataset.build.commit import Notify, clear_staging, commit, set_aside
from oddsbase.dataset.build.plan import Plan
from oddsbase.dataset.manifest import MANIFEST, FileEntry, Manifest


class Change(NamedTuple):
    manifest: Manifest
    changed: bool
    files_removed: int


def apply_plan(plan: Plan, solved: Iterable[FileEntry], notify: Notify) -> Change:
    manifest = plan.manifest(solved)
    bad = {fault.path for fault in plan.faults}
    superseded = {file.path for file in plan.superseded}
    aside = bad | set(plan.strays)
    if manifest == plan.before and not aside:
        clear_staging(plan.folder)
        return Change(manifest, changed=False, files_removed=0)
    if plan.lost_manifest:
        set_aside(plan.folder, MANIFEST, notify)
    commit(plan.folder, manifest, superseded - bad, aside, notify)
    return Change(manifest, changed=True, files_removed=len(superseded))
