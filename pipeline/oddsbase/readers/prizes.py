"""Prizes from first place down: typed, in a column, under a header, or beside the players."""

import os
import re
from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from oddsbase.errors import InputError
from oddsbase.notation import scan_number
from oddsbase.readers import amounts, sheets
from oddsbase.readers.amounts import SHELL_HINT, Entry
from oddsbase.readers.grammar import (
    MONEY,
    NEXT_PLACE,
    ORDINAL,
    PLACE_COLUMN,
    PLACES,
    POOL,
    PRIZE_COLUMN,
    PRIZE_HEADING,
    PRIZE_LINE,
    TRUNCATED,
)
from oddsbase.readers.sheets import Row, is_named
from oddsbase.readers.text import error_location

_REMEDY = "Write a line for each place, like 1st: 50,000, or head the columns `place` and `prize`."


class Prizes(NamedTuple):
    amounts: list[Fraction]
    in_percent: bool


def read_prizes(given: str) -> Prizes:
    """The prizes in the file of this name, if there is one, or else in the text itself."""
    is_file = os.path.exists(path := Path(os.path.expanduser(given))) and not path.is_dir()
    if not is_file and re.fullmatch(r"(?i).*\.(csv|tsv|txt|xlsx?|json|md)", given):
        raise InputError(f"There is no file {given}. Give a file of prizes, or 50/30/20.")
    if not (is_file or re.search(rf"(?i)\n|\d{ORDINAL}", given.strip())):
        return _typed(given)
    document = sheets.read_document(path) if is_file else sheets.text_document(given)
    with error_location(source := path if is_file else "--prizes"):
        lines, unused = document.lines(), list[str]()
        if document.text.lstrip().startswith("["):
            return _typed(document.text)
        if sheet := document.sheet(f"{PLACE_COLUMN}|{PRIZE_COLUMN}|amount"):
            place, prize = sheet.column(PLACE_COLUMN), sheet.column(PRIZE_COLUMN, "amount")
            if place is None or prize is None:
                raise sheet.refusal("Call two of them `place` and `prize`")
            prizes = _by_place(amounts.sheet_entries(sheet, place, prize), sheet.separator)
            rows, unused = sheet.body, sheet.unused([place, prize])
        else:
            prizes, rows = listed_prizes([row for row in lines if not row.is_remark])
    used = {row.line for row in rows if not row.is_remark}
    sheets.report_unused(source, [row for row in lines if row.line not in used], unused)
    return prizes


def prize_lines(lines: Sequence[Row]) -> list[Row]:
    """Among players: the lines like `1st: $500`, and those under a heading such as `Payouts`."""
    found, is_listed = list[Row](), False
    for row in lines:
        _, name, amount = _entries(row)[0]
        has_money, is_place = MONEY.search(amount), not name or re.fullmatch(PLACES, name.lower())
        fits = scan_number(amount) and (is_place or (has_money and is_named(name, POOL)))
        is_listed = bool(re.fullmatch(PRIZE_HEADING, row.text.lower()) or (is_listed and fits))
        is_ordinal = fits and has_money and re.search(rf"(?i)\d{ORDINAL}", name)
        found += [row] if is_listed or is_ordinal else []
    count = sum(len(_entries(row)) for row in found if row.has_digit)
    return found if count > 1 else []  # one alone may be a title


def listed_prizes(lines: Sequence[Row]) -> tuple[Prizes, list[Row]]:
    """From lines that are all amounts, or all places with their amounts. Also gives those used."""
    # Any word above bare amounts may stand for one, or make the first a total.
    header_like = "." if any(scan_number(row.text) for row in lines) else "(?!)"
    rows = sheets.list_rows(lines, f"(?i){PRIZE_HEADING}", header_like, _REMEDY)
    # Prizes fall, so `1,500` over `2,300` are places and their prizes.
    is_numbered = len(rows) > 1 and all(re.match(rf"{n}\b", x.text) for n, x in enumerate(rows, 1))
    entries = [entry for row in rows for entry in _entries(row, is_numbered)]
    if len(entries) == 1 and not re.search(rf"(?i)\d({ORDINAL}|:)", rows[0].text):
        with error_location(rows[0].where):
            return _typed(rows[0].text), rows
    return _by_place(entries), rows


def _typed(text: str) -> Prizes:
    """A list such as `50/30/20`, `50% 30% 20%`, `$10,000, $6,000` or `5x10000`."""
    parts = amounts.split_amounts(re.sub(r"(?<=\d) ?[x×*] ?", "x", text.strip('[]" \n')), "prize")
    values = amounts.typed_amounts([x for part in parts for x in _repeated(part)], "prize", "%")
    if not any(values):
        raise InputError(f"Every prize is 0, or there is none. {SHELL_HINT}")
    return Prizes(values, "%" in text)


def _repeated(part: str) -> list[str]:
    """`5x10000` as five amounts."""
    if not (match := re.fullmatch(r"(\d{1,9}) ?[x×*] ?(.+)", part)):
        return [part]
    if not 1 <= int(match[1]) < 100:
        raise InputError(f"In {part!r} the count comes first, and is from 1 to 99: 5x10000.")
    return [match[2]] * int(match[1])


def _entries(row: Row, is_numbered: bool = False) -> list[Entry]:
    """The prizes on a line, of which `1st - $500, 2nd - $300` has two."""
    entries = []
    for part in NEXT_PLACE.split(re.sub(rf'(?i)"|^({PRIZE_COLUMN}): *(?=\S)', "", row.text)):
        match = None if scan_number(part) and not is_numbered else PRIZE_LINE.fullmatch(part)
        entries.append(Entry(row, *(match.group("name", "amount") if match else ("", part))))
    return entries


def _by_place(entries: Sequence[Entry], separator: str = "") -> Prizes:
    """A prize for each place from the first. Entries that name their places come in any order."""
    totals = [entry for entry in entries if is_named(entry.name, POOL)]
    listed = [entry for entry in entries if entry not in totals]
    paid = [x._replace(amount=amount) for x in listed for amount in _repeated(x.amount)]
    if any(entry.name for entry in listed):
        paid = []
        for first, last, entry in sorted((*places_in(x.row, x.name), x) for x in listed):
            if not len(paid) + 1 == first <= last:
                raise entry.row.refusal(f"is not the prize for place {len(paid) + 1}. {_REMEDY}")
            paid += [entry] * (last + 1 - first)
    if not paid:
        raise InputError(f"found no prizes. {_REMEDY}")
    values, in_percent = amounts.listed_amounts(paid + totals, "prize", "%", separator)
    for at, (row, _, amount) in enumerate(paid):
        if TRUNCATED.fullmatch(amount):
            raise row.refusal(f"is not a whole prize. {SHELL_HINT}")
        if at and values[at] > values[at - 1]:
            raise row.refusal(f"is more than the prize before it. {_REMEDY}")
    for entry, total in zip(totals, values[len(paid) :], strict=True):
        amounts.check_total(entry.row, total, values[: len(paid)], is_exact=False)
    return Prizes(values[: len(paid)], in_percent)


def places_in(row: Row, text: str) -> tuple[int, int]:
    """The first and the last."""
    if not (match := re.fullmatch(rf"{PLACES}(?:[.,]0*)?", text.lower())):
        raise row.refusal("has no place. Write one like 1, 1st or 4th-6th, or remove the line.")
    return int(match["first"]), int(match["last"] or match["first"])
