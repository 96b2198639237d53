"""What a run is asked for, checked before any work."""

import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from oddsbase.dataset.config import configured_folder
from oddsbase.dataset.layout import WORK
from oddsbase.dataset.manifest import folder_named
from oddsbase.dataset.runs import logging_run
from oddsbase.dataset.settings import Settings, load_settings
from oddsbase.dataset.update.plan import scope_of
from oddsbase.errors import OddsbaseError
from oddsbase.tables.scope import Scope

_SHOWN = {"data", "bounds", "only", "board", "rules", "plugin", "dask", "prune", "verify"}


class Request(NamedTuple):
    settings: Settings
    scope: Scope

    def parameters(self) -> dict[str, Any]:
        """The main settings, as the flow's parameters, for Prefect's UI to show."""
        return self.settings.model_dump(mode="json", include=_SHOWN, exclude_defaults=True)


def read_request(
    config: Path | None,
    flags: Mapping[str, Any],
    last_folder: str | None = None,
    check: Callable[[Settings], object] = lambda settings: None,
) -> Request:
    """If the settings are bad, the dataset that they were meant for logs the failure.

    That is `last_folder` if the config can't be read. `check` may refuse the settings too.
    """
    flags = {**flags, "data": flags.get("data") or os.environ.get("ODDSBASE_DATA")}
    try:
        settings = load_settings(config, flags)
        check(settings)
        if settings.publish:
            from oddsbase.release.publish import check_request

            check_request(settings)
        return Request(settings, scope_of(settings))
    except (OddsbaseError, OSError) as error:
        with suppress(OddsbaseError):
            named = flags["data"] or configured_folder(config) or last_folder
            folder = folder_named(named or "data")
            if (folder / WORK).is_dir() and not flags.get("dry_run"):
                with logging_run(folder) as log:
                    log.finish("failed", error=str(error))
        raise
