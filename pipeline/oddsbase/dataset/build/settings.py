"""A build's settings: flags over `oddsbase.toml` over defaults."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from oddsbase.dataset.manifest import folder_named
from oddsbase.errors import InputError, unknown
from oddsbase.readers.text import read_toml
from oddsbase.tables.scope import Scope

DEFAULT_CONFIG = Path("oddsbase.toml")
SMALLEST_TOTAL = 3
LIMITS = {
    "max_total": 10_000,
    "max_exact_total": 120,
    "max_variant_total": 200,
    "max_tower4_total": 300,
    "workers": 1024,
}


def _listed(value: object) -> object:
    return value if isinstance(value, list | tuple) else [value]


def _whole(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("should be a whole number")
    is_grouped = isinstance(value, str) and re.fullmatch(r"\d{1,3}([, ]\d{3})+", value)
    return re.sub("[, ]", "", str(value)) if is_grouped else value


def _bound(name: str) -> Any:
    return Field(getattr(Scope, name), ge=SMALLEST_TOTAL, le=LIMITS[name])


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


_Whole = Annotated[int, BeforeValidator(_whole)]
_Folder = Annotated[Path, AfterValidator(folder_named)]
_Total = Annotated[_Whole, Field(ge=SMALLEST_TOTAL, le=LIMITS["max_total"])]
_Names = Annotated[tuple[str, ...], BeforeValidator(_listed)]


class Settings(BaseModel):
    """A config key is its option's name, with underscores."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    data: _Folder = Path("data")
    max_total: _Whole = _bound("max_total")
    max_exact_total: _Whole = _bound("max_exact_total")
    max_variant_total: _Whole = _bound("max_variant_total")
    max_tower4_total: _Whole = _bound("max_tower4_total")
    extra_total: Annotated[tuple[_Total, ...], BeforeValidator(_listed)] = ()
    only: _Names = ()
    board: _Names = ()
    rules: _Names = ()
    size: _Whole | None = None
    workers: _Whole = Field(default_factory=_cores, ge=1, le=LIMITS["workers"])
    dask: str | None = None
    prune: bool = False
    dry_run: bool = False
    verify: bool = False
    no_prefect: bool = False
    format: Literal["table", "csv", "json"] = "table"

    cron: str | None = None
    every: float | None = Field(None, ge=1, le=366 * 86_400)
    timezone: str = "UTC"

    publish: _Folder | None = None
    keep: _Whole | None = Field(None, ge=1)
    title: str | None = None
    creator: str | None = None
    licence: str = "CC0-1.0"
    address: str | None = None
    doi: str | None = None


def load_settings(config: Path | None, flags: Mapping[str, Any]) -> Settings:
    """Merge the flags that were given, which are those that aren't None, over the config file."""
    path = config or DEFAULT_CONFIG
    from_file = _read_config(path) if config or path.exists() else {}
    given = {name: value for name, value in flags.items() if value is not None}
    if given.keys() & {"cron", "every"}:  # two ways to give one setting
        from_file = {k: v for k, v in from_file.items() if k not in ("cron", "every")}
    try:
        settings = Settings(**from_file | given)
    except ValidationError as error:
        first = error.errors()[0]
        name = str(first["loc"][0])
        origin = f"--{name.replace('_', '-')}" if name in given else f"{name} in {path}"
        problem = first["msg"].removeprefix("Input ").removeprefix("Value error, ")
        problem = problem.replace("should be greater than or equal to", "must be at least")
        problem = problem.replace("should be less than or equal to", "is past the limit of")
        raise InputError(f"{origin} {problem}: got {first['input']!r}.") from None
    if settings.dask and settings.no_prefect:
        raise InputError("--dask runs its tasks through Prefect. Leave out --no-prefect.")
    return settings


def _read_config(path: Path) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for key, value in read_toml(path).items():
        name = key.strip().lower().replace("-", "_").replace("license", "licence")
        if name not in Settings.model_fields:
            raise unknown(f"key in {path}:", key, Settings.model_fields)
        if name in values:
            raise InputError(f"{path} sets {name} twice. Keep one.")
        values[name] = _beside(path.parent, name, value)
    return values


def _beside(folder: Path, name: str, value: Any) -> Any:
    """A path in a config file is relative to that file."""
    if isinstance(value, list):
        return [_beside(folder, name, item) for item in value]
    if not isinstance(value, str) or name not in ("data", "publish", "board", "rules"):
        return value
    path = folder / folder_named(value)
    return str(path) if name in ("data", "publish") or path.suffix else value
