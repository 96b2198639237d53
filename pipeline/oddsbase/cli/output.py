"""Where a command's result goes: `--format`, `--output` and `--limit`, or a picture's file."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from oddsbase.dataset.layout import refuse_inside_dataset
from oddsbase.dataset.manifest import Manifest
from oddsbase.errors import InputError
from oddsbase.files import require_place_for
from oddsbase.options import option, require_between
from oddsbase.output.rounding import UNROUNDED, Rounding
from oddsbase.output.writers import FileFormat, Rows, save_rows, write_rows
from oddsbase.phrases import size_text
from oddsbase.progress import notice
from oddsbase.results import Record, Result
from oddsbase.settings import OutputOptions

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SCREEN_ROWS = 100

PlotOption = Annotated[Path | None, option("FILE", "Also draw it, as .png, .svg or .pdf.")]

_SUFFIXES: dict[str, FileFormat] = {
    ".parquet": "parquet",
    ".csv": "csv",
    ".json": "json",
    ".md": "markdown",
    ".tex": "latex",
}


@dataclass(frozen=True, kw_only=True)
class Output(OutputOptions):
    """The options are checked before any work."""

    def __post_init__(self) -> None:
        require_between("--limit", self.limit, 0, 2**62)
        if not self.output:
            return
        suffix = self.output.suffix.lower()
        if self.format and _SUFFIXES.get(suffix, self.format) != self.format:
            raise InputError(
                f"--format {self.format} doesn't match the name of {self.output}. Leave it out."
            )
        if not self.format and suffix not in (*_SUFFIXES, ".txt"):
            raise InputError(
                f"Can't tell the format of {self.output}. End its name in .parquet or .csv, or else"
                " in .json, .md, .tex or .txt."
            )
        require_writable(self.output)

    @property
    def file_format(self) -> FileFormat:
        """--format, or else what the file's name says."""
        suffix = self.output.suffix.lower() if self.output else ""
        return self.format or _SUFFIXES.get(suffix, "table")

    @property
    def is_plain_table(self) -> bool:
        """Whether sentences may stand beside the rows, on standard output."""
        return self.file_format == "table" and self.output is None

    @property
    def is_cut_to_screen(self) -> bool:
        return self.limit is None and self.output is None and sys.stdout.isatty()

    @property
    def most_rows(self) -> int | None:
        return SCREEN_ROWS if self.is_cut_to_screen else self.limit

    def result(self, result: Result, names: Sequence[str] | None = None) -> None:
        self.records(with_names(result._records(), names), result._rounding)

    def tables(self, manifest: Manifest) -> None:
        tables = manifest.tables.items()
        rows = ((name, t.rows, size_text(t.bytes), t.coverage) for name, t in tables)
        self.rows(["table_name", "rows", "size", "coverage"], rows)

    def records(
        self, records: Sequence[Mapping[str, object]], rounding: Rounding = UNROUNDED
    ) -> None:
        """Rows that all have the same keys."""
        columns = list(records[0]) if records else []
        self.rows(columns, ([record[name] for name in columns] for record in records), rounding)

    def rows(self, columns: Sequence[str], rows: Rows, rounding: Rounding = UNROUNDED) -> None:
        rows = iter(rows)
        taken = islice(rows, self.most_rows)
        if self.output:
            save_rows(columns, taken, rounding, self.file_format, self.output)
            notice(f"Wrote {self.output}.")
            return
        write_rows(columns, taken, rounding, self.format or "table", sys.stdout, self.most_rows)
        if self.is_cut_to_screen and next(rows, None) is not None:
            self.say_if_cut()

    def say_if_cut(self) -> None:
        """Call this when there were more than `most_rows`. The user's own --limit needs no word."""
        if self.is_cut_to_screen:
            sys.stdout.flush()
            notice(
                f"These are the first {SCREEN_ROWS} rows. For more, use --limit N or --output FILE."
            )


def with_names(records: list[Record], names: Sequence[str] | None) -> list[Record]:
    """The players' names, if they have any, in place of their numbers."""
    if not names:
        return records
    numbered = {"player", "opponent"} & records[0].keys()
    return [row | {column: names[row[column] - 1] for column in numbered} for row in records]


def require_writable(path: Path) -> None:
    refuse_inside_dataset(path)
    require_place_for(path)


def require_picture(path: Path | None, *other_formats: str) -> None:
    """Refuse a picture that can't be saved, before the work of drawing it."""
    if path:
        from oddsbase.figures.style import NAME_A_PICTURE, PICTURE_FORMATS

        if path.suffix.lower().lstrip(".") not in (*PICTURE_FORMATS, *other_formats):
            raise InputError(f"Can't tell the format of {path}. {NAME_A_PICTURE}")
        require_writable(path)


def save_picture(figure: "Figure", path: Path) -> None:
    from oddsbase.figures.style import save

    save(figure, path)
    notice(f"Wrote {path}.")
