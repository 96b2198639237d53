"""What the Python API's results share: the rows that the command line prints for them."""

import dataclasses
from collections.abc import Iterable, Mapping
from itertools import islice
from typing import TYPE_CHECKING, Any, Self, TypeVar

from oddsbase.output.rounding import UNROUNDED, Rounding

if TYPE_CHECKING:
    import polars as pl

Record = dict[str, Any]
T = TypeVar("T")
Key = TypeVar("Key")

_SHOWN_ITEMS = 10
_SHOWN_CHARACTERS = 400
_SHOWN_ROWS = 20


class Result:
    """By default there is one row, of the dataclass's fields. `_shown_as` gives it others."""

    _rows: list[Record] | None = None
    _rounding = UNROUNDED

    def __init_subclass__(cls) -> None:
        # Set here, a repr comes before the one that `dataclass` would add, and a list's own.
        if "__repr__" not in vars(cls):
            cls.__repr__ = Result.__repr__  # type: ignore[method-assign]

    def _records(self) -> list[Record]:
        return [_fields(self)] if self._rows is None else [row.copy() for row in self._rows]

    def _shown_as(self, rows: list[Record], rounding: Rounding = UNROUNDED) -> Self:
        """These aren't dataclass fields, so `dataclasses.asdict` and `==` don't see them."""
        vars(self).update(_rows=rows, _rounding=rounding)
        return self

    def to_polars(self) -> "pl.DataFrame":
        """The rows that the command line prints. A fraction is text, such as `3/7`."""
        from oddsbase.output.frames import frame_of

        return frame_of(self._records())

    def _repr_html_(self) -> str:
        from oddsbase.output.frames import html_of

        return html_of(self._records(), _SHOWN_ROWS)

    def __str__(self) -> str:
        """`print` gives the whole of a list or a dict, as it does of any other."""
        return repr(self.copy() if isinstance(self, list | dict) else self)

    def __repr__(self) -> str:
        if isinstance(self, list | dict):
            return _brief(self)
        fields = (f"{name}={_brief(value)}" for name, value in _fields(self).items())
        return f"{type(self).__name__}({', '.join(fields)})"


class ResultList(Result, list[T]):
    """A list that knows its rows. By default, they are those of its items."""

    def __init__(self, items: Iterable[T] = (), records: list[Record] | None = None) -> None:
        super().__init__(items)
        self._rows = records

    def _records(self) -> list[Record]:
        return [_fields(item) for item in self] if self._rows is None else self._rows


class ResultDict(Result, dict[Key, T]):
    """A dict with a row for each item. `columns` names the key's parts, and then the value."""

    def __init__(self, items: Mapping[Key, T], columns: tuple[str, ...] = ("key", "value")) -> None:
        super().__init__(items)
        self._columns = columns

    def _records(self) -> list[Record]:
        rows = ((*(k if isinstance(k, tuple) else [k]), value) for k, value in self.items())
        return [dict(zip(self._columns, row, strict=True)) for row in rows]


def _fields(record: Any) -> Record:
    names = (field.name for field in dataclasses.fields(record))
    return {name: getattr(record, name) for name in names if not name.startswith("_")}


def _brief(value: object) -> str:
    if isinstance(value, Mapping):
        brackets, parts = "{}", (f"{key!r}: {_brief(item)}" for key, item in value.items())
    elif isinstance(value, list | tuple):
        brackets, parts = "[]" if isinstance(value, list) else "()", (_brief(v) for v in value)
    else:
        try:
            text = repr(value)
        except ValueError:  # a fraction with more digits than Python will print
            return f"{type(value).__name__}(…)"
        return text if len(text) <= _SHOWN_CHARACTERS else f"{text[:60]}…"
    shown: list[str] = []
    for part in islice(parts, _SHOWN_ITEMS):
        if sum(map(len, shown)) < _SHOWN_CHARACTERS:
            shown.append(part)
    more = [f"… {len(value) - len(shown):,} more"] if len(value) > len(shown) else []
    return brackets[0] + ", ".join(shown + more) + brackets[1]
