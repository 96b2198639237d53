"""What the long sheets of `deal --batch` and `score` share: Parquet, empty cells and a limit."""

from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING

from oddsbase.errors import InputError
from oddsbase.readers.text import read_bytes

if TYPE_CHECKING:
    import polars as pl

MAX_ROWS = 500_000

_EMPTY = {"", "-", "–", "na", "n/a", "#n/a", "null", "none", "nan", "\\n"}


def read_parquet(path: Path) -> "pl.DataFrame":
    import polars as pl

    try:
        scan = pl.scan_parquet(read_bytes(path))
        require_room(path, scan.select(pl.len()).collect().item())
        return scan.collect()
    except pl.exceptions.PolarsError as error:
        raise InputError(f"{path} isn't a Parquet file that can be read. Save it again.") from error


def require_room(path: Path, rows: int) -> None:
    if rows > MAX_ROWS:
        raise InputError(f"{path} has more than the limit of {MAX_ROWS:,} rows. Split it.")


def is_empty(text: str) -> bool:
    return text.lower() in _EMPTY


def cell_text(cell: object) -> str:
    """A number's decimals are padded, so that they can't pass for thousands."""
    if isinstance(cell, float | Decimal):
        text = f"{Decimal(str(cell)):f}"
        return f"{text}000" if "." in text else text
    return "" if cell is None else str(cell).strip()
