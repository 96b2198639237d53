"""Keep users' own files out of datasets and published versions."""

import os
from pathlib import Path

from oddsbase.dataset.layout import LOCK, RUN_LOG, WORK
from oddsbase.dataset.manifest import MANIFEST, Manifest, manifest_if_any
from oddsbase.dataset.versions import is_published
from oddsbase.errors import InputError


def refuse_inside_dataset(path: Path) -> None:
    for real in {Path(os.path.abspath(path)), path.parent.resolve() / path.name, path.resolve()}:
        for folder in real.parents:
            if is_published(folder):
                raise InputError(f"{path} is inside a published version, which never changes.")
            if (folder / MANIFEST).exists() or (folder / LOCK).exists():
                from oddsbase.tables.registry import all_tables

                inside = real.relative_to(folder).parts[0].lower()
                listed = manifest_if_any(folder) or Manifest()
                if inside in (*all_tables(), *listed.tables, WORK, MANIFEST, RUN_LOG):
                    raise InputError(
                        f"Refusing to write {path}: {folder / inside} is part of a dataset."
                        " Choose a file outside it."
                    )
