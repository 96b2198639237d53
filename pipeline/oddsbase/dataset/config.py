"""Read `oddsbase.toml`. Every look-up may, so its values are checked elsewhere, in `settings`."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from oddsbase.dataset.manifest import folder_named, is_address
from oddsbase.errors import InputError

DEFAULT_CONFIG = Path("oddsbase.toml")

_PATHS = ("data", "publish", "queries", "output", "archive")
_NAMES_OR_FILES = ("board", "rules", "plugin")


def read_config(config: Path | None) -> dict[str, Any]:
    """The file's values under their options' names. The default file need not exist."""
    path = config or DEFAULT_CONFIG
    if not config and not path.exists():
        return {}
    from oddsbase.readers.text import read_toml

    values: dict[str, Any] = {}
    for key, value in read_toml(path).items():
        name = key.strip().lower().replace("-", "_").replace("license", "licence")
        if name in values:
            raise InputError(f"{path} sets {name} twice. Keep one.")
        values[name] = _beside(path.parent, name, value)
    return values


def configured_folder(config: Path | None) -> str | None:
    """The config's `data`, whatever is wrong with its other lines. None if there is no telling."""
    import tomllib

    from oddsbase.readers.text import read_text

    path = config or DEFAULT_CONFIG
    with suppress(ValueError):
        if line := re.search(r"""(?im)^[ \t"']*data[ \t"']*=.*""", read_text(path)):
            [folder] = tomllib.loads(line[0]).values()
            return _beside(path.parent, "data", folder) if isinstance(folder, str) else None
    return None


def listed_setting(name: str, flags: list[str] | None, config: Path | None) -> tuple[str, ...]:
    """One repeatable setting, for a command that needs no other."""
    values = flags or read_config(config).get(name, [])
    return tuple(map(str, values if isinstance(values, list) else [values]))


def _beside(folder: Path, name: str, value: Any) -> Any:
    """A path in a config file is relative to that file."""
    if isinstance(value, list):
        return [_beside(folder, name, item) for item in value]
    if not isinstance(value, str) or name not in _PATHS + _NAMES_OR_FILES or is_address(value):
        return value
    path = folder / folder_named(value)
    if name == "plugin":  # a module's name may have dots
        return str(path) if path.suffix == ".py" or Path(f"{path}.py").is_file() else value
    return str(path) if name in _PATHS or path.suffix else value
