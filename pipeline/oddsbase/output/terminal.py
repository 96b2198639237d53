"""Rows as a table for a terminal. Rich's tables would cut digits off, and these get cited."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from oddsbase.output.rounding import Cell, Rounding, printable

_GAP = "  "
_NARROWEST_TEXT = 22
_MOST_PADDING = 200  # so that one fraction of a thousand digits doesn't widen every row
_WHOLE_PART = re.compile(r"[^./e]*")


class _Column(NamedTuple):
    name: str
    cells: list[str]
    is_text: bool

    @property
    def width(self) -> int:
        return min(max(map(_width, (self.name, *self.cells))), _MOST_PADDING)


def table_lines(
    names: Sequence[str],
    rows: Sequence[Sequence[object]],
    rounding: Rounding,
    room: int | None,
    is_whole: bool = True,
) -> Iterator[str]:
    """`room` is the terminal's width, if there is one. `is_whole` says that no row was cut off."""
    cells = [rounding.cells(names, row) for row in rows]
    columns = [_column(name, [row[i] for row in cells]) for i, name in enumerate(names)]
    # A text or an error that is the same in every row moves below the table. Other numbers stay.
    same = [
        column
        for i, column in enumerate(columns)
        if len(rows) > 1
        and len(set(column.cells)) == 1
        and (rounding.is_error(column.name) or isinstance(rows[0][i], str | None))
    ]
    same = same if is_whole and len(columns) - len(same) > 1 else []
    yield from _fitted([column for column in columns if column not in same], room)
    if facts := [f"{c.name} {c.cells[0].strip()}" for c in same if c.cells[0].strip()]:
        yield ""
        yield from _wrapped(f"In every row: {'; '.join(facts)}", room)


def _column(name: str, cells: list[Cell]) -> _Column:
    name = printable(name)
    texts = [cell.text for cell in cells]
    is_text = any(cell.text and not cell.is_number for cell in cells)
    if is_text or max(map(len, texts), default=0) > _MOST_PADDING:
        return _Column(name, texts, is_text=True)
    wholes = [len(_WHOLE_PART.findall(text)[0]) for text in texts]
    left = max(wholes, default=0)
    lined_up = [" " * (left - whole) + text for whole, text in zip(wholes, texts, strict=True)]
    right = max(map(len, lined_up), default=0)
    return _Column(name, [text.ljust(right) for text in lined_up], is_text=False)


def _fitted(columns: list[_Column], room: int | None) -> Iterator[str]:
    """One grid if it fits. Otherwise a lone row is listed downwards, and more rows are split."""
    if not room or _span(_widths(columns, room)) <= room:
        yield from _grid(columns, room)
    elif len(columns[0].cells) == 1:
        names, values = zip(*((c.name, c.cells[0].strip()) for c in columns), strict=True)
        lines = _grid([_Column("", [*names], True), _Column("", [*values], True)], room)
        yield from list(lines)[2:]
    else:
        for number, part in enumerate(_parts(columns, room)):
            yield from [""] * (number > 0)
            yield from _grid(part, room)


def _parts(columns: list[_Column], room: int) -> list[list[_Column]]:
    """Each part begins with a column that tells the rows apart."""
    label, *rest = columns
    if len(set(label.cells)) < len(label.cells) or label.width > room // 3:
        numbers = [str(number + 1) for number in range(len(label.cells))]
        label, rest = _Column("row", numbers, is_text=False), columns
    parts: list[list[_Column]] = []
    for column in rest:
        if not parts or _span(_widths([*parts[-1], column], None)) > room:
            parts.append([label])
        parts[-1].append(column)
    return parts


def _widths(columns: list[_Column], room: int | None) -> list[int]:
    """The widest text gives way first, and numbers never do."""
    widths = [column.width for column in columns]
    texts = [i for i, column in enumerate(columns) if column.is_text]
    while room and texts and _span(widths) > room:
        widest = max(texts, key=widths.__getitem__)
        if widths[widest] <= _NARROWEST_TEXT:
            break
        widths[widest] -= 1
    return widths


def _grid(columns: list[_Column], room: int | None) -> Iterator[str]:
    widths = _widths(columns, room)
    limits = [w if room and c.is_text else None for c, w in zip(columns, widths, strict=True)]

    def lines(cells: Sequence[str]) -> Iterator[str]:
        parts = map(_wrapped, cells, limits)
        for line in zip_longest(*parts, fillvalue=""):
            yield _GAP.join(map(_padded, line, widths, columns)).rstrip()

    yield from lines([column.name for column in columns])
    yield _GAP.join("-" * width for width in widths)
    for row in zip(*(column.cells for column in columns), strict=True):
        yield from lines(row)


def _wrapped(text: str, width: int | None) -> list[str]:
    if not width or len(text) <= width:
        return [text]
    return textwrap.wrap(text, width, break_on_hyphens=False)


def _padded(text: str, width: int, column: _Column) -> str:
    padding = " " * (width - _width(text))
    return text + padding if column.is_text else padding + text


def _span(widths: list[int]) -> int:
    return sum(widths) + len(_GAP) * (len(widths) - 1)


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)
