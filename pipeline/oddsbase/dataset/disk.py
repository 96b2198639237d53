"""Refuse work that the disk can't hold, before it begins."""

import shutil
from pathlib import Path

from oddsbase.errors import InputError
from oddsbase.phrases import size_text


def require_space(folder: Path, needed: float, work: str, remedy: str) -> None:
    """The folder need not exist yet."""
    whole = folder.absolute()
    free = shutil.disk_usage(next(path for path in (whole, *whole.parents) if path.exists())).free
    if needed > free:
        raise InputError(
            f"Too little disk: this {work} needs about {size_text(needed)}, and {folder} has"
            f" {size_text(free)} free. {remedy}"
        )
