"""A file as lines, or as rows of cells under a header."""

import csv
import io
import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from pathlib import Path
from textwrap import shorten
from typing import NamedTuple

from oddsbase.errors import InputError
from oddsbase.notation import CURRENCY
from oddsbase.progress import notice
from oddsbase.readers.grammar import LABEL_WORD, SCALED, TOTAL, UNIT_IN_WORDS
from oddsbase.readers.text import decoded, error_location, first_worksheet, read_bytes

MAX_LINES, MAX_CHARACTERS, MAX_ROWS, MAX_TITLES = 10_000, 1_000_000, 500_000, 200
TOO_MANY_ROWS = f"it has more than the limit of {MAX_ROWS:,} rows. Split it."
EMPTY = {"", "-", "–", "na", "n/a", "null", "none", "nan", "\\n"}
# Tried in turn. Two spaces stand for a run of two or more.
_SEPARATORS = ("\t", ";", "|", ",", "  ")
_PLAIN_SIGNS = str.maketrans("\u00a0\u2009\u202f：", "   :", "\0\x1a\u200b\u200e\u200f\ufeff")
_MARKUP = r'(?m)^(```\w*|"?sep=."?)$|^##+ (?=[^\d\n]*$)'


class Row(NamedTuple):
    line: int
    """0 if it has none, as on a command line."""
    cells: tuple[str, ...]

    @property
    def text(self) -> str:
        return "\t".join(filter(None, self.cells))

    @property
    def where(self) -> str:
        return f"line {self.line}" if self.line else ""

    @property
    def is_remark(self) -> bool:
        return bool(re.match(r"#+ |//", self.text))

    @property
    def is_total(self) -> bool:
        return is_named(self.text.partition("\t")[0], TOTAL)

    @property
    def has_digit(self) -> bool:
        return bool(re.search(r"\d", self.text))

    def cell(self, index: int | None) -> str:
        return self.cells[index] if index is not None and index < len(self.cells) else ""

    def refusal(self, cause: str) -> InputError:
        shown = ", ".join(repr(" ".join(cell.split())[:100]) for cell in self.cells[:20] if cell)
        return InputError(f"{self.where}: {shown or 'an empty line'} {cause}".removeprefix(": "))


class Sheet(NamedTuple):
    header: Row
    body: list[Row]
    separator: str = ""
    titles: Sequence[Row] = ()

    def column(self, *patterns: str) -> int | None:
        """The column whose name fits the earliest pattern. Two that fit it are refused."""
        for pattern in patterns:
            found = [at for at, name in enumerate(self.header.cells) if is_named(name, pattern)]
            if found[1:]:
                first, second = map(self.header.cell, found[:2])
                raise self.refusal(f"Rename one of the two columns {first!r} and {second!r}")
            if found:
                return found[0]
        return None

    def refusal(self, remedy: str) -> InputError:
        return self.header.refusal(f"are the columns. {remedy}.")

    def unused(self, used: Collection[int | None]) -> list[str]:
        return [name for at, name in enumerate(self.header.cells) if name and at not in used]

    def check_width(self, row: Row) -> None:
        """A cell past the header's last name shows that some cell has been split or moved."""
        width = len(self.header.cells)
        while self.separator == "," and not self.header.cells[width - 1]:
            width -= 1
        if any(row.cells[width:]):
            raise row.refusal("has more cells than the header. Put quotes round commas in a cell.")


class Document(NamedTuple):
    """A text, or else the rows of a worksheet."""

    text: str
    worksheet: Sequence[Row] = ()
    later_sheets: Sequence[str] = ()

    def lines(self) -> list[Row]:
        count = len(self.worksheet) or self.text.rstrip().count("\n") + 1
        if count > MAX_LINES or len(self.text) > MAX_CHARACTERS:
            raise InputError(
                f"it is past the limit of {MAX_LINES:,} lines or {MAX_CHARACTERS:,} characters. "
                "Keep one list or board. For many tables, use --batch."
            )
        return list(self.rows())

    def rows(self, separator: str = "") -> Iterator[Row]:
        """Those that aren't blank or rules. With no separator, a line of text is one cell."""
        lines = (Row(at, (x.strip(",;|\t\n "),)) for at, x in enumerate(io.StringIO(self.text), 1))
        rows = self.worksheet or (_split(self.text, separator) if separator else lines)
        return (row for row in rows if row.text.strip("-=:+_|*\t \0"))

    def sheet(self, names: str, least: int = 2) -> Sheet | None:
        """The sheet under the first row that has at least so many of these names."""
        top = self._replace(text=self.text[:100_000])
        for separator in [""] if self.worksheet else _SEPARATORS:
            for at, header in enumerate(islice(top.rows(separator), MAX_TITLES)):
                if sum(is_named(cell, names) for cell in header.cells) < least:
                    continue
                rows = [*islice(self.rows(separator), at + MAX_ROWS + 2)]
                if len(rows) > at + 1 + MAX_ROWS:
                    raise InputError(TOO_MANY_ROWS)
                if rows[-1].text.endswith("\0"):
                    raise rows[-1].refusal("opens a quote that is never closed. Close it.")
                body = [row for row in rows[at:] if row.cells != header.cells]
                _refuse_stated_unit(rows[:at], body)
                return Sheet(header, body, separator, rows[:at])
        return None


def read_document(path: Path) -> Document:
    raw = read_bytes(path)
    if not raw.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return text_document(decoded(raw, path))
    with error_location(path):
        cells, later = first_worksheet(raw)
    if later:
        notice(f"{path}: read the first sheet, and passed over {shorten(str(later)[1:-1], 200)}.")
    return Document("", [Row(*row) for row in cells.items()], later)


def text_document(text: str) -> Document:
    """Without Excel's line `sep=;`, or Markdown's code fences and the marks of its headings."""
    return Document(re.sub(_MARKUP, "", text.translate(_PLAIN_SIGNS)))


def list_rows(rows: Sequence[Row], heading: str, header_like: str, remedy: str) -> list[Row]:
    """The rows that have a digit, in a list with no header. Titles may stand above a `heading`.

    Words alone may stand above the list, or below it after a blank line.
    """
    start = next((at for at, row in enumerate(rows) if re.fullmatch(heading, row.text[:200])), 0)
    if not (data := [row for row in rows[start:] if row.has_digit]):
        return []
    for row in rows:
        if row.has_digit and row.line < data[0].line:
            is_alike = row.text[0].isalpha() == data[0].text[0].isalpha()
            if is_alike and _signs(data[0]) - {","} <= _signs(row) and not is_label(row.text):
                raise row.refusal(f"may be a title or one of the list. {remedy}")
        elif not row.has_digit and data[0].line < row.line <= data[-1].line + 1:
            raise row.refusal(f"has no amount. {remedy}")
        if row.text.lower() in EMPTY:
            raise row.refusal(f"stands for an amount. {remedy}")
    _refuse_stated_unit([row for row in rows if not row.has_digit or row.line < data[0].line], data)
    if (first := rows.index(data[0])) and not re.fullmatch(heading, rows[first - 1].text[:200]):
        check_title(rows[first - 1], data[0], header_like, remedy)
    return data


def _refuse_stated_unit(titles: Sequence[Row], data: Sequence[Row]) -> None:
    """A title such as `Stacks in big blinds` changes the amounts, unless each has a suffix."""
    for row in titles:
        has_unit = not row.is_remark and UNIT_IN_WORDS.search(row.text[:200])
        if has_unit and not all(SCALED.search(line.text) for line in data if line.has_digit):
            raise row.refusal("gives a unit. Write each amount like 830k or 45bb, or remove it.")


def check_title(title: Row, below: Row, header_like: str, remedy: str) -> None:
    """Refuse words that may be a header: they fit `header_like`, or are split as the data is."""
    if _signs(title) & _signs(below) or re.search(header_like, title.text[:200]):
        raise title.refusal(f"is neither data nor a known header. {remedy}")


def _signs(row: Row) -> set[str]:
    return set(re.findall(r"[;|\t:]|, ?", row.text.rstrip(":")))


def is_label(name: str) -> bool:
    """Whether this may name another figure than a stack, as `Level` and `Next jump` do."""
    name = re.sub(r" *\(.*\)|(?i:^stack \d\d?$)", "", name[:200])
    is_phrase = name[:1].isupper() and re.search(r" [^\W\d]+$", name) and name.split()[-1].islower()
    return bool(is_phrase or LABEL_WORD.search(plain_name(name)))


def is_named(name: str, pattern: str) -> bool:
    return bool(re.fullmatch(pattern, plain_name(name)))


def plain_name(name: str) -> str:
    """Lower-case words without punctuation or currency: `Chip_Count ($)` is `chip count`."""
    name = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", unicodedata.normalize("NFKC", name[:200]))
    name = re.sub(rf"[ (]{CURRENCY}\)?$|\(chips\)$", "", name.casefold())
    return re.sub(r"[\W_]+", " ", name.replace("%", " percent")).strip() or name


def report_unused(source: Path | str, rows: Sequence[Row], names: Sequence[str] = ()) -> None:
    """Name on standard error the unused lines that have a digit, and the unused columns or keys."""
    if lines := [f"{x.where} ({' '.join(x.text.split())[:40]!r})" for x in rows if x.has_digit]:
        notice(f"{source}: passed over {shorten(', '.join(lines), 400)}.")
    bounties = [name for name in names if re.search(r"(?i)bount|knock.?out|\bp?ko\b", name)]
    if unused := [repr(name[:40]) for name in dict.fromkeys([*bounties, *names])]:
        warning = " Bounties would change a deal." if bounties else ""
        notice(f"{source}: ignored {shorten(', '.join(unused), 400)}.{warning}")


def _split(text: str, separator: str) -> Iterator[Row]:
    """A last line of NUL is added, which joins a cell only if a quote is left open."""
    if separator == "  ":
        text, separator = re.sub(r"(?m)^ +|( {2,})", lambda gap: "\t" * bool(gap[1]), text), "\t"
    reader = csv.reader(io.StringIO(f"{text}\n\0"), delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            yield Row(line, tuple(cell.strip() for cell in cells))
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"line {line} can't be read as a row: {error}.") from error
