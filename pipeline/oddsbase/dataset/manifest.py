"""The manifest: the one record of which files make up a dataset.

Every look-up reads it, so this module imports no library.
"""

import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, field, fields
from functools import cached_property
from itertools import pairwise, product
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from oddsbase import __version__
from oddsbase.errors import InputError, OddsbaseError
from oddsbase.phrases import merged_spans, spans_text
from oddsbase.tables import in_listed_order

FORMAT_VERSION = 1
MANIFEST = "manifest.json"

_NAME = re.compile(r"[a-z][a-z0-9_]*")
_FILE_NAME = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_.+-]*\.parquet")
_COLUMN_FIELDS = {"name": str, "type": str, "description": str, "nullable": bool}

Entry = TypeVar("Entry", "FileEntry", "TableEntry")


class NoDatasetError(InputError):
    pass


class DamagedManifestError(OddsbaseError):
    pass


class CoveredGame(NamedTuple):
    board: str
    rules: str
    cube_limit: int | None
    """None in a table that the cube doesn't change."""


@dataclass(frozen=True)
class Coverage:
    """Which totals and games some files hold, as their specs say.

    A spec with `first` and `last` is a run of totals, and one with `board` and `rules` is a game.
    """

    totals: tuple[tuple[int, int], ...] = ()
    """Rising runs, each as its first and last."""
    games: tuple[CoveredGame, ...] = ()

    @classmethod
    def of(cls, specs: Iterable[Mapping[str, Any]]) -> "Coverage":
        """A manifest may be downloaded, and these values reach SQL, so each type is checked."""
        runs, games = [], []
        for spec in specs:
            if "first" in spec or "last" in spec:
                runs.append((_typed(spec, "first", int), _typed(spec, "last", int)))
            if "board" in spec and "rules" in spec:
                board, rules = spec["board"], spec["rules"]
                limit = _typed(rules, "cube_limit", int) if "cube_limit" in rules else None
                names = _typed(board, "name", str), _typed(rules, "name", str)
                games.append(CoveredGame(*names, limit))
        return cls(merged_spans(runs), tuple(dict.fromkeys(games)))

    @property
    def largest_total(self) -> int:
        return self.totals[-1][1] if self.totals else 0

    @property
    def totals_text(self) -> str:
        return f"totals {spans_text(self.totals)}" if self.totals else ""

    def has_total(self, total: int) -> bool:
        return any(first <= total <= last for first, last in self.totals)

    def shares_a_total(self, other: "Coverage") -> bool:
        return any(a <= d and c <= b for a, b in self.totals for c, d in other.totals)


@dataclass(frozen=True)
class FileEntry:
    path: str
    """`<table>/<label>-<start of its SHA-256>.parquet`, so one name always has the same content."""
    bytes: int
    sha256: str
    rows: int
    first_key: list[Any]
    last_key: list[Any]
    spec: dict[str, Any]
    """What the rows were computed from."""
    fingerprint: str
    """A hash of the spec, the columns and the solver's version."""

    @property
    def table(self) -> str:
        return self.path.partition("/")[0]

    @property
    def label(self) -> str:
        return self.path.partition("/")[2].rpartition("-")[0]

    @cached_property
    def covers(self) -> Coverage:
        return Coverage.of([self.spec])


@dataclass(frozen=True)
class TableEntry:
    description: str
    accuracy: str
    coverage: str
    solver_version: int
    key: list[str]
    columns: list[dict[str, Any]]
    """Each has a `name`, `type`, `description` and `nullable`."""
    files: list[FileEntry]

    @cached_property
    def covers(self) -> Coverage:
        return Coverage.of(file.spec for file in self.files)

    @property
    def rows(self) -> int:
        return sum(file.rows for file in self.files)

    @property
    def bytes(self) -> int:
        return sum(file.bytes for file in self.files)


@dataclass(frozen=True)
class Manifest:
    tables: Mapping[str, TableEntry] = field(default_factory=dict)

    @property
    def files(self) -> Iterator[FileEntry]:
        return (file for table in self.tables.values() for file in table.files)

    def to_json(self) -> str:
        tables = {name: asdict(self.tables[name]) for name in sorted(self.tables)}
        versions = {"format_version": FORMAT_VERSION, "oddsbase_version": __version__}
        return json.dumps({**versions, "tables": tables}, indent=1) + "\n"


def read_manifest(folder: Path) -> Manifest:
    try:
        raw = (folder / MANIFEST).read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        raise NoDatasetError(
            f"There is no dataset in {folder}. Build one with `{command_for(folder, 'build')}`,"
            " or name its folder with --data."
        ) from None
    try:
        return parse_manifest(raw, str(folder / MANIFEST))
    except DamagedManifestError as error:
        remedy = f"`{command_for(folder, 'build')}` rewrites it from the tables' files."
        raise DamagedManifestError(f"{error}\n{remedy}") from error


def manifest_if_any(folder: Path) -> Manifest | None:
    """None if it is missing or damaged. One of a newer format is still refused."""
    try:
        return read_manifest(folder)
    except (NoDatasetError, DamagedManifestError):
        return None


def parse_manifest(raw: bytes, origin: str) -> Manifest:
    """Read a manifest, refusing one of a newer format or with a path that leaves its folder."""
    try:
        document = json.loads(raw)
        require_known_format(document["format_version"], origin)
        tables = {name: _table(name, table) for name, table in document["tables"].items()}
        return Manifest(in_listed_order(tables))
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else str(error)
        raise DamagedManifestError(f"The manifest {origin} is damaged: {cause}.") from error


def require_known_format(version: int, origin: str) -> None:
    if version > FORMAT_VERSION:
        raise OddsbaseError(
            f"{origin} has format version {version}, which is newer than this oddsbase knows"
            f" ({FORMAT_VERSION}). Upgrade oddsbase to use it."
        )


def is_address(name: str | os.PathLike[str]) -> bool:
    # Path() turns https://host into https:/host.
    return bool(re.match(r"[a-z][a-z0-9+]+://|https?:/", os.fspath(name), re.IGNORECASE))


def folder_named(name: str | os.PathLike[str]) -> Path:
    if is_address(name):
        raise InputError(
            f"{name} is an address, not a folder. `oddsbase fetch` downloads a release."
        )
    return Path(os.path.expanduser(name))


def command_for(folder: Path | str, command: str) -> str:
    """The command as the user would type it for this dataset."""
    import shlex

    option = "" if str(folder) == "data" else f" --data {shlex.quote(str(folder))}"
    return f"oddsbase {command}{option}"


def _table(name: str, table: dict[str, Any]) -> TableEntry:
    if not _NAME.fullmatch(name):
        raise ValueError(f"{name!r} is not a table's name")
    files = [_entry(FileEntry, file) for file in table["files"]]
    for file in files:
        if file.table != name or not _FILE_NAME.fullmatch(file.path.removeprefix(f"{name}/")):
            raise ValueError(f"the path {file.path!r} leads outside the folder {name}/")
        if file.bytes < 0 or file.rows < 0:
            raise ValueError(f"{file.path} has a negative size")
    if not files or len({file.path for file in files}) < len(files):
        raise ValueError(f"{name} lists no file, or one file twice")
    entry = _entry(TableEntry, table | {"files": files})
    if entry.covers.totals and not all(file.covers.totals for file in files):
        raise ValueError(f"a file of {name} doesn't say which totals it holds")
    # Two files with the same rows would give every reader each of them twice.
    for (series, _, last, one), (same, first, _, other) in pairwise(sorted(map(_run, files))):
        if series == same and first <= last:
            raise ValueError(f"{one} and {other} overlap")
    for column, (key, kind) in product(entry.columns, _COLUMN_FIELDS.items()):
        _typed(column, key, kind)
    return entry


def _run(file: FileEntry) -> tuple[str, int, int, str]:
    """What the file holds apart from its totals, its first and last total, and its path."""
    if not file.covers.totals:
        return file.label or file.path, 0, 0, file.path
    rest = dict(file.spec)
    first, last = rest.pop("first"), rest.pop("last")
    if first > last:
        raise ValueError(f"the totals of {file.path} run backwards")
    return repr(sorted(rest.items())), first, last, file.path


def _entry(kind: type[Entry], record: Mapping[str, Any]) -> Entry:
    """From the known fields alone, so that a later release may add others."""
    types = ((f.name, getattr(f.type, "__origin__", f.type)) for f in fields(kind))
    return kind(*(_typed(record, name, expected) for name, expected in types))


def _typed(record: Mapping[str, Any], name: str, kind: object) -> Any:
    if type(record[name]) is not kind:
        raise ValueError(f"{name} has the wrong type")
    return record[name]
