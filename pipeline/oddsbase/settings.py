"""The settings: flags, over the environment, over `oddsbase.toml`, over the defaults.

Each is declared once, in the group of options that its commands take. A config key is its option's
name, with underscores.
"""

import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, get_type_hints

from cyclopts import Parameter

from oddsbase.dataset.manifest import folder_named, is_address
from oddsbase.errors import InputError, unknown
from oddsbase.notation import whole_number
from oddsbase.options import option, require_between, value_of
from oddsbase.output import Format

if TYPE_CHECKING:
    from oddsbase.tables.registry import Tables

DEFAULT_CONFIG = Path("oddsbase.toml")

_RANGES = {"workers": (1, 1024), "keep": (1, 10**9), "every": (1, 366 * 86_400)}
_PATHS = ("data", "publish", "queries", "output", "archive")
_NAMES_OR_FILES = ("board", "rules", "plugin")

Names = tuple[str, ...]


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Options:
    """A group of options. Every default means that the option wasn't given."""

    def given(self) -> dict[str, Any]:
        values = ((item, getattr(self, item.name)) for item in fields(self))
        return {item.name: value for item, value in values if value != item.default}


@dataclass(frozen=True, kw_only=True)
class OutputOptions(Options):
    format: Annotated[Format | None, option("NAME", "How to give the rows (default: table).")] = (
        None
    )
    output: Annotated[
        Path | None, option("FILE", "Write them to .parquet, .csv, .json, .md or .tex.")
    ] = None
    limit: Annotated[int | None, option("N", "Rows to give (default: 100 on a screen).")] = None


@dataclass(frozen=True, kw_only=True)
class DataOptions(Options):
    data: Annotated[
        str, option("PLACE", "The dataset (default: $ODDSBASE_DATA, the config's, or data).")
    ] = ""
    config: Annotated[Path | None, option("FILE", "Settings (default: oddsbase.toml, if any).")] = (
        None
    )

    def place(self) -> str:
        return data_place(self.data, self.config)

    def resolve(self) -> "Settings":
        return resolve(self.given())


@dataclass(frozen=True, kw_only=True)
class QueryOptions(DataOptions):
    queries: Annotated[
        Names, option("DIR", "A folder of your own named queries, as .sql files. Repeatable.")
    ] = ()


@dataclass(frozen=True, kw_only=True)
class PluginOptions(DataOptions):
    plugin: Annotated[
        Names, option("FILE|MODULE", "Python code that declares tables. Repeatable.")
    ] = ()


@dataclass(frozen=True, kw_only=True)
class PublishOptions(PluginOptions):
    keep: Annotated[int | None, option("N", "Delete all but the newest N published versions.")] = (
        None
    )
    archive: Annotated[
        Path | None, option("FILE.zip", "Also write the latest version as one zip.")
    ] = None
    no_prove: Annotated[
        bool, option(None, "Publish without proving the new files' errors. The release says so.")
    ] = False


@dataclass(frozen=True, kw_only=True)
class BuildOptions(OutputOptions, PublishOptions):
    only: Annotated[Names, option("TABLE", "Build just this table. Repeatable.")] = ()
    board: Annotated[Names, option("NAME|FILE", "A Snakes and Ladders board. Repeatable.")] = ()
    rules: Annotated[
        Names, option("NAME|FILE", "Its rules (default: every preset). Repeatable.")
    ] = ()
    size: Annotated[int | None, option("N", "The board's last square.")] = None
    bound: Annotated[Names, option("NAME=N", "The value of a plugin's bound. Repeatable.")] = ()
    workers: Annotated[
        int | None, option("N", "Partitions to solve at once (default: one a core).")
    ] = None
    dask: Annotated[str | None, option("ADDRESS", "Solve on this Dask scheduler's workers.")] = None
    prune: Annotated[bool, option(None, "Delete what these settings don't ask for.")] = False
    dry_run: Annotated[
        bool, option(None, "Print the plan and its estimated cost, and change nothing.")
    ] = False
    verify: Annotated[
        bool, option(None, "Check every file and row too, and repair what fails.")
    ] = False
    publish: Annotated[
        str | None, option("DIR|s3://…", "Then publish a release here, if the data changed.")
    ] = None
    no_prefect: Annotated[bool, option(None, "Run the same steps, without starting Prefect.")] = (
        False
    )


@dataclass(frozen=True, kw_only=True)
class ScheduleOptions(BuildOptions):
    cron: Annotated[str | None, option("EXPR", 'When to run, such as "0 3 * * *".')] = None
    timezone: Annotated[str, option("ZONE", "The time zone of --cron (default: UTC).")] = ""
    every: Annotated[float | None, option("SECONDS", "Run now, and then at this interval.")] = None


@dataclass(frozen=True, kw_only=True)
class Settings(ScheduleOptions, QueryOptions):
    data: str = "data"
    """A folder or, for the commands that only read, a release's address or zip."""
    timezone: str = "UTC"
    bounds: dict[str, Any] = field(default_factory=dict)
    """The values given for the tables' bounds, such as `max_total`."""

    # How a release is cited. These have no flag.
    title: str | None = None
    creator: str | None = None
    licence: str = "CC0-1.0"
    address: str | None = None
    doi: str | None = None
    repository: str | None = None

    @property
    def folder(self) -> Path:
        return folder_named(self.data)

    @property
    def tables(self) -> "Tables":
        from oddsbase.tables.registry import all_tables

        return all_tables(self.plugin)


def resolve(flags: Mapping[str, Any], with_bounds: bool = False) -> Settings:
    """Flags that are None weren't given. Any name that isn't a setting is a table's bound.

    Only a build asks for the bounds, because checking them loads the tables and the plugins.
    """
    given = _each_bound({name: value for name, value in flags.items() if value is not None})
    config = Path(given.get("config", DEFAULT_CONFIG))
    saved = _each_bound(_read_config(config)) if "config" in given or config.exists() else {}
    if given.keys() & {"cron", "every"}:  # two ways to give one setting
        saved = {name: value for name, value in saved.items() if name not in ("cron", "every")}
    if place := _named_place(given.pop("data", None)):
        given["data"] = place
    values, kinds = saved | given, get_type_hints(Settings)

    def checked(name: str, kind: Any, limits: tuple[int, int] | None) -> Any:
        origin = f"--{name.replace('_', '-')}" if name in given else f"{name} in {config}"
        try:
            value = value_of(kind, [str(item) for item in _listed(values[name])])
        except InputError as error:
            raise InputError(f"{origin}: {error}") from None
        if limits:
            for number in _listed(value):
                require_between(origin, number, *limits)
        return value

    known = {
        name: checked(name, kinds[name], _RANGES.get(name)) for name in values if name in kinds
    }
    bounds: dict[str, Any] = {}
    others = [name for name in values if name not in kinds]
    # A key whose value isn't a number can't be a bound, so every command refuses it.
    if with_bounds or any(whole_number(str(n)) is None for k in others for n in _listed(values[k])):
        from oddsbase.tables.registry import all_bounds
        from oddsbase.tables.scope import Extras

        declared = all_bounds(known.get("plugin", ()))
        for name in others:
            if name not in declared and name in given:
                raise unknown("bound", name, declared)
            if name not in declared:
                raise unknown(
                    f"key in {config}:", name, [*declared, *sorted(kinds.keys() - {"config"})]
                )
            bound = declared[name]
            kind = tuple[int, ...] if isinstance(bound, Extras) else int
            bounds[name] = checked(name, kind, (bound.least, bound.limit))
    return Settings(**known, bounds=bounds)


def data_place(path: str | os.PathLike[str] | None = None, config: Path | None = None) -> str:
    """`data` alone. The config is read only if neither `path` nor the environment names it."""
    return _named_place(path) or resolve({"config": config}).data


def folder_despite_errors(flags: Mapping[str, Any]) -> str | None:
    """The folder that bad settings were meant for, in which to log the failure. None if unknown."""
    import tomllib

    from oddsbase.readers.text import read_text

    if place := _named_place(flags.get("data")):
        return place
    config = Path(flags.get("config") or DEFAULT_CONFIG)
    with suppress(ValueError):
        if line := re.search(r"""(?im)^[ \t"']*data[ \t"']*=.*""", read_text(config)):
            [folder] = tomllib.loads(line[0]).values()
            return _relative_to(config.parent, "data", folder) if isinstance(folder, str) else None
    return None


def _named_place(path: str | os.PathLike[str] | None) -> str:
    return os.fspath(path or os.environ.get("ODDSBASE_DATA", ""))


def _listed(value: Any) -> Sequence[Any]:
    return value if isinstance(value, list | tuple) else [value]


def _each_bound(values: Mapping[str, Any]) -> dict[str, Any]:
    """With each of `bounds` and each `--bound NAME=N` under its own name."""
    values = dict(values)
    bounds, pairs = values.pop("bounds", {}), values.pop("bound", [])
    if not isinstance(bounds, Mapping):
        raise InputError("Give bounds by name, as in max_total = 100.")
    for pair in _listed(pairs):
        name, equals, value = str(pair).partition("=")
        if not equals:
            raise InputError(f"Write --bound {pair} as NAME=N, such as max_total=100.")
        values[name.strip().replace("-", "_")] = value
    return {**bounds, **values}


def _read_config(path: Path) -> dict[str, Any]:
    from oddsbase.readers.text import read_toml

    values: dict[str, Any] = {}
    for key, value in read_toml(path).items():
        name = key.strip().lower().replace("-", "_").replace("license", "licence")
        if name in values:
            raise InputError(f"{path} sets {name} twice. Keep one.")
        if name == "config" or (isinstance(value, dict) and name != "bounds"):
            raise InputError(f"{path} can't have {key!r}. Write each setting as key = value.")
        values[name] = _relative_to(path.parent, name, value)
    return values


def _relative_to(folder: Path, name: str, value: Any) -> Any:
    """A path in a config file is relative to that file."""
    if isinstance(value, list):
        return [_relative_to(folder, name, item) for item in value]
    if not isinstance(value, str) or name not in _PATHS + _NAMES_OR_FILES or is_address(value):
        return value
    path = folder / folder_named(value)
    if name == "plugin":  # a module's name may have dots
        return str(path) if path.suffix == ".py" or Path(f"{path}.py").is_file() else value
    return str(path) if name in _PATHS or path.suffix else value
