"""Keep users' own files out of datasets and published versions."""

from pathlib import Path

from oddsbase.dataset.layout import LOCK, RUN_LOG, WORK
from oddsbase.dataset.manifest import MANIFEST, Manifest, manifest_if_any
from oddsbase.dataset.versions import INDEX, POINTER, is_published, is_site, ways_to
from oddsbase.errors import InputError


def refuse_inside_dataset(path: Path) -> None:
    for real in ways_to(path):
        if any(map(is_published, (real, *real.parents))):
            raise InputError(
                f"Refusing to write {path}: a published version never changes."
                " Choose a place outside it."
            )
        if real.name.lower() in (POINTER, INDEX) and is_site(real.parent):
            raise InputError(
                f"Refusing to write {path}: it is part of a release, and only `oddsbase publish`"
                " changes it. Choose another name."
            )
        for folder in real.parents:
            if (folder / MANIFEST).exists() or (folder / LOCK).exists():
                from oddsbase.tables.registry import all_tables

                inside = real.relative_to(folder).parts[0].lower()
                listed = manifest_if_any(folder) or Manifest()
                if inside in (*all_tables(), *listed.tables, WORK, MANIFEST, RUN_LOG):
                    raise InputError(
                        f"Refusing to write {path}: {folder / inside} is part of a dataset."
                        " Choose a file outside it."
                    )
