"""One partition as a Parquet file that describes itself.

The footer holds the file's manifest entry and the name holds the start of its hash. So a finished
file can be recognised after a crash, and a lost manifest can be written again.
"""

import hashlib
import json
import os
from collections.abc import Container
from contextlib import suppress
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from oddsbase.dataset.layout import STAGING, staged_path
from oddsbase.dataset.manifest import (
    FORMAT_VERSION,
    Coverage,
    DamagedManifestError,
    FileEntry,
    Manifest,
    TableEntry,
    parse_manifest,
    require_known_format,
)
from oddsbase.errors import OddsbaseError
from oddsbase.files import sha256_of, sync
from oddsbase.phrases import counted
from oddsbase.tables import COLUMN_TYPES
from oddsbase.tables.declare import Partition, Spec, Table

ROWS_PER_GROUP = 65_536
_HASH_DIGITS = 12
_FOOTER_KEY = b"oddsbase"


def fingerprint(table: Table[Any], spec: Spec) -> str:
    columns = [(column.name, column.type) for column in table.columns]
    inputs = json.dumps([table.name, table.solver_version, columns, spec], sort_keys=True)
    return hashlib.sha256((inputs + table.source_hash).encode()).hexdigest()[:16]


def arrow_schema(table: Table[Any]) -> pa.Schema:
    return pa.schema(
        pa.field(c.name, COLUMN_TYPES[c.type].arrow, c.nullable) for c in table.columns
    )


def open_writer(path: Path, table: Table[Any]) -> pq.ParquetWriter:
    """A writer with only the encodings that every common reader takes."""
    return pq.ParquetWriter(
        path.absolute(),  # or a folder named like "a:b" would be read as an address
        arrow_schema(table),
        compression="zstd",
        # On floats, a dictionary makes the file larger and takes three times as long.
        use_dictionary=[column.name for column in table.columns if column.type != "number"],
        write_statistics=[column.name for column in table.key],
    )


class PartitionWriter:
    """Writes to a temporary file, which reaches the staging folder only through `finish`."""

    def __init__(self, folder: Path, table: Table[Any], partition: Partition) -> None:
        self._folder, self._table, self._partition = folder, table, partition
        staging = folder / STAGING / table.name
        staging.mkdir(parents=True, exist_ok=True)
        self._temporary = staging / f"{os.urandom(8).hex()}.tmp"
        self._writer = open_writer(self._temporary, table)
        self._schema = arrow_schema(table)
        self._waiting = pa.Table.from_batches([], self._schema)
        self._first_key: list[Any] = []
        self._last_key: list[Any] = []

    def add(self, rows: pa.Table) -> None:
        """Take this table's columns from the rows."""
        if not rows.num_rows:
            return
        columns = [rows[field.name] for field in self._schema]
        key = columns[: len(self._table.key)]
        self._first_key = self._first_key or [column[0].as_py() for column in key]
        self._last_key = [column[-1].as_py() for column in key]
        waiting = pa.concat_tables(
            [self._waiting, pa.Table.from_arrays(columns, schema=self._schema)]
        )
        full = waiting.num_rows // ROWS_PER_GROUP * ROWS_PER_GROUP
        if full:
            self._writer.write_table(waiting.slice(0, full), ROWS_PER_GROUP)
        self._waiting = waiting.slice(full)

    def finish(self) -> FileEntry:
        if self._waiting.num_rows:
            self._writer.write_table(self._waiting)
        footer = {
            "format_version": FORMAT_VERSION,
            "table": self._table.name,
            "label": self._partition.label,
            "first_key": self._first_key,
            "last_key": self._last_key,
            "spec": self._partition.spec,
            "fingerprint": fingerprint(self._table, self._partition.spec),
        }
        self._writer.add_key_value_metadata({_FOOTER_KEY: json.dumps(footer, sort_keys=True)})
        self._writer.close()
        sync(self._temporary)
        entry = footer_entry(self._temporary)
        os.replace(self._temporary, staged_path(self._folder, entry))
        return entry

    def close(self) -> None:
        """Delete the temporary file, unless `finish` has staged it."""
        self._temporary.unlink(missing_ok=True)
        self._writer.close()


def recognise(path: Path) -> FileEntry | None:
    """The entry of a file that a build wrote, or None if it is damaged or renamed."""
    entry, name = (
        footer_entry_or_none(path),
        f"{path.parent.name}/{path.name.removesuffix('.staged')}",
    )
    return entry if entry and entry.path == name else None


def footer_entry_or_none(path: Path) -> FileEntry | None:
    """The entry that a file's footer gives, or None if it has no footer of ours."""
    with suppress(OSError, ValueError, KeyError, TypeError, pa.ArrowException):
        return footer_entry(path)
    return None


def tables_from_footers(folder: Path, exclude: Container[str]) -> Manifest:
    """A manifest of the tables not in `exclude`, from their files alone, with no plugin."""
    found: dict[str, list[FileEntry]] = {}
    for path in sorted(folder.glob("*/*.parquet")):
        if path.parent.name not in exclude and (file := recognise(path)):
            found.setdefault(file.table, []).append(file)
    manifest = Manifest({name: _table_from(folder, files) for name, files in found.items()})
    try:
        return parse_manifest(manifest.to_json().encode(), str(folder))
    except DamagedManifestError as error:
        raise OddsbaseError(
            f"Can't write the manifest again from the files: {error.__cause__}."
            " Name that table's --plugin."
        ) from error


def _table_from(folder: Path, files: list[FileEntry]) -> TableEntry:
    types = {pa.type_for_alias(names.arrow): name for name, names in COLUMN_TYPES.items()}
    schema = pq.read_schema((folder / files[0].path).absolute())
    return TableEntry(
        description="A plugin's table. A build with its --plugin restores the description.",
        accuracy="Unknown without its plugin.",
        coverage=Coverage.of(file.spec for file in files).totals_text
        or counted(len(files), "file"),
        solver_version=1,
        key=schema.names[: max(len(file.first_key) for file in files)],
        columns=[
            {"name": f.name, "type": types[f.type], "description": "", "nullable": f.nullable}
            for f in schema
        ],
        files=files,
    )


def is_named_for(file: FileEntry, sha256: str) -> bool:
    return file.path.endswith(f"-{sha256[:_HASH_DIGITS]}.parquet")


def footer_entry(path: Path) -> FileEntry:
    with path.open("rb") as file:
        metadata = pq.read_metadata(file)
    return entry_of(metadata, path.stat().st_size, sha256_of(path), str(path))


def entry_of(metadata: pq.FileMetaData, size: int, sha256: str, origin: str) -> FileEntry:
    footer = json.loads(metadata.metadata[_FOOTER_KEY])
    require_known_format(footer["format_version"], origin)
    return FileEntry(
        path=f"{footer['table']}/{footer['label']}-{sha256[:_HASH_DIGITS]}.parquet",
        bytes=size,
        sha256=sha256,
        rows=metadata.num_rows,
        first_key=footer["first_key"],
        last_key=footer["last_key"],
        spec=footer["spec"],
        fingerprint=footer["fingerprint"],
    )
