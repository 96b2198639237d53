"""Where a command's rows go: `--format`, `--output` and `--limit`."""

import functools
import inspect
import sys
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Annotated, Any, Literal, TextIO

from typer import Option

from oddsbase.cli.parsing import keyword, with_parameters
from oddsbase.errors import InputError
from oddsbase.printing import Format
from oddsbase.progress import notice

SCREEN_ROWS = 100
MAX_TABLE_ROWS = 100_000

FileFormat = Format | Literal["parquet"]
_SUFFIXES: dict[str, FileFormat] = {
    ".parquet": "parquet",
    ".csv": "csv",
    ".json": "json",
    ".md": "markdown",
    ".tex": "latex",
    ".txt": "table",
}


@dataclass(frozen=True)
class Output:
    format: FileFormat = "table"
    file: Path | None = None
    limit: int | None = None
    is_unbounded: bool = False
    """Whether there may be billions of rows. A table is then cut short in a pipe too."""

    @classmethod
    def asked(cls, format: Format | None, file: Path | None, limit: int | None) -> "Output":
        """The options as given, checked before any work."""
        chosen: FileFormat | None = format or "table"
        if file:
            from oddsbase.dataset.guards import refuse_inside_dataset

            # As released, the name of a Parquet or CSV file wins over --format.
            named = _SUFFIXES.get(file.suffix.lower())
            chosen = named if named in ("parquet", "csv") else format or named
            refuse_inside_dataset(file)
        if chosen is None:
            raise InputError(
                f"Can't tell the format of {file}. End its name in .parquet or .csv, or else in"
                " .json, .md, .tex or .txt."
            )
        return cls(chosen, file, limit)

    @property
    def is_for_eyes(self) -> bool:
        """Whether sentences may stand beside the rows, on standard output."""
        return self.format == "table" and self.file is None

    @property
    def rows_wanted(self) -> int | None:
        """The most rows that `rows` will take, or None for all."""
        return SCREEN_ROWS + 1 if self._is_cut_to_screen else self.limit

    @property
    def _is_cut_to_screen(self) -> bool:
        is_read = sys.stdout.isatty() or (self.is_unbounded and self.format == "table")
        return self.limit is None and self.file is None and is_read

    def records(self, records: Sequence[Mapping[str, object]], **looks: Collection[str]) -> None:
        """Rows that all have the same keys."""
        columns = list(records[0]) if records else []
        self.rows(columns, ([record[name] for name in columns] for record in records), **looks)

    def rows(
        self,
        columns: Sequence[str],
        rows: Iterable[Sequence[object]],
        money: Collection[str] = (),
        approximate: Collection[str] = (),
    ) -> None:
        """Give every digit. For readers, `money` columns get separators, and `approximate` ones
        lose the digits far below their row's `uncertainty`."""
        rows = iter(rows)
        taken = islice(rows, SCREEN_ROWS if self._is_cut_to_screen else self.limit)
        if self.file:
            from oddsbase.files import replacing

            with replacing(self.file) as path, path.open("w", encoding="utf-8") as stream:
                self._write(columns, taken, stream)
            notice(f"Wrote {self.file}.")
            return
        self._write(columns, taken, sys.stdout)
        if self._is_cut_to_screen and next(rows, None) is not None:
            sys.stdout.flush()
            notice(
                f"These are the first {SCREEN_ROWS} rows. For more, use --limit N or --output FILE."
            )

    def _write(self, columns: Sequence[str], rows: Iterable[Sequence[object]], to: TextIO) -> None:
        from oddsbase.printing import eyes, programs

        if self.format == "csv":
            programs.write_csv(columns, rows, to)
        elif self.format == "json":
            programs.write_json(columns, rows, to)
        else:
            eyes.write_table(columns, list(rows), to)


_FORMAT = Option("--format", case_sensitive=False, help="How to give the rows (default: table).")
_FILE = Option("--output", metavar="FILE", help="Write them to .parquet, .csv, .json, .md or .tex.")
_LIMIT = Option(
    "--limit", min=0, metavar="N", help=f"Rows to give (default: {SCREEN_ROWS} on a screen)."
)
OUTPUT_OPTIONS = [
    keyword("format", Annotated[Format | None, _FORMAT]),
    keyword("output", Annotated[Path | None, _FILE]),
    keyword("limit", Annotated[int | None, _LIMIT]),
]


def prints_rows(command: Callable[..., None]) -> Callable[..., None]:
    """Fill a command's parameter `output: Output` from the three options."""

    @functools.wraps(command)
    def wrapped(format: Format | None, output: Path | None, limit: int | None, **more: Any) -> None:
        command(output=Output.asked(format, output, limit), **more)

    own = [p for p in inspect.signature(command).parameters.values() if p.name != "output"]
    return with_parameters(wrapped, [*own, *OUTPUT_OPTIONS])
