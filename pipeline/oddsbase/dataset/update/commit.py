"""Move a dataset from one manifest to the next, so that a crash at any point loses nothing.

A journal that holds the whole change is written first. Each step after it can be done twice, so
the next holder of the lock finishes what a dead one began. Readers follow the manifest, which is
replaced in one rename, after its files are in place and before any old one goes.
"""

import json
import os
import shutil
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path

from oddsbase.dataset.layout import JOURNAL, SET_ASIDE, STAGING, WORK, staged_path
from oddsbase.dataset.manifest import MANIFEST, DamagedManifestError, Manifest, parse_manifest
from oddsbase.files import move, sync, write_text

Notify = Callable[[str], None]


def commit(
    folder: Path,
    manifest: Manifest,
    delete: Collection[str],
    aside: Collection[str],
    notify: Notify,
) -> None:
    """Make `manifest` the dataset. Each of its files is in place already, or at its `staged_path`.

    The paths in `delete` must be whole files that oddsbase wrote. Any other file that has to make
    way, such as a stray or a damaged one, belongs in `aside`. The caller holds the lock.
    """
    change = {"manifest": manifest.to_json(), "delete": sorted(delete), "aside": sorted(aside)}
    write_text(folder / JOURNAL, json.dumps(change))
    sync((folder / JOURNAL).parent)
    finish_commit(folder, notify)


def finish_commit(folder: Path, notify: Notify) -> bool:
    """Carry out the journal, and say whether there was one."""
    if not (folder / JOURNAL).exists():
        return False
    try:
        change = json.loads((folder / JOURNAL).read_bytes())
        manifest = parse_manifest(change["manifest"].encode(), str(folder / JOURNAL))
        delete, aside = set(change["delete"]), set(change["aside"])
    except (ValueError, KeyError, TypeError, AttributeError, DamagedManifestError):
        # The manifest still lists a whole dataset, and the next plan finds the finished files.
        set_aside(folder, JOURNAL, notify)
        return False
    for file in manifest.files:
        if staged_path(folder, file).exists():
            if file.path in aside:
                set_aside(folder, file.path, notify)
            (folder / file.table).mkdir(exist_ok=True)
            move(staged_path(folder, file), folder / file.path)
    for table in manifest.tables:
        for unfinished in (folder / table).glob(".*.tmp"):  # of a copy to another disk
            unfinished.unlink()
        with suppress(FileNotFoundError):  # the next survey finds it missing
            sync(folder / table)
    write_text(folder / WORK / MANIFEST, change["manifest"])
    os.replace(folder / WORK / MANIFEST, folder / MANIFEST)
    sync(folder)
    for path in sorted((delete | aside) - {file.path for file in manifest.files}):
        if path in aside:
            set_aside(folder, path, notify)
        else:
            (folder / path).unlink(missing_ok=True)
        with suppress(OSError):
            (folder / path).parent.rmdir()  # only if nothing is left in it
    (folder / JOURNAL).unlink()
    clear_staging(folder)
    return True


def clear_staging(folder: Path) -> None:
    shutil.rmtree(folder / STAGING, ignore_errors=True)


def set_aside(folder: Path, path: str, notify: Notify) -> None:
    """Move a file to where no reader of the dataset looks, and overwrite nothing there."""
    if not os.path.lexists(folder / path):
        return
    target, copies = folder / SET_ASIDE / path, 1
    while os.path.lexists(target):
        copies += 1
        target = folder / SET_ASIDE / str(copies) / path
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(folder / path, target)
    notify(f"Moved {path} aside, to {target}.")
