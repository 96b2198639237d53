"""Prizes from first place down, in a pasted column or a file."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from oddsbase.errors import InputError
from oddsbase.notation import CURRENCY
from oddsbase.readers.amounts import Prizes, is_amount, parse_prizes, prizes_of, repeated
from oddsbase.readers.sheets import (
    Row,
    column_name,
    is_total,
    say_passed_over,
    sheet_text,
    under_header,
)
from oddsbase.readers.text import located

MAX_PRIZES = 10_000

PRIZE_WORD = re.compile(r"(?i)\b(prizes?|pay[ -]?outs?|payments?|winnings)\b(?! ?pool)")
MONEY = re.compile(rf"(?i){CURRENCY} ?\d|\d ?(?:{CURRENCY}|%)(?!\w)")
_IN_WORDS = {"winner": 1, "first": 1, "runner-up": 2, "second": 2, "third": 3, "fourth": 4}
_IN_WORDS |= {"fifth": 5, "sixth": 6, "seventh": 7, "eighth": 8, "ninth": 9, "tenth": 10}
_PLACED = re.compile(
    rf"(?i)[-*•|# ]*(?:place )?(?P<first>\d{{1,4}}|{'|'.join(_IN_WORDS)})(?P<ordinal>st|nd|rd|th)?"
    r"(?: ?(?:[-–]|to) ?(?P<last>\d{1,4})(?:st|nd|rd|th)?)?(?: place| prize)?"
    r"(?:[.)]?[\s:=;|–—]|,(?!\d{3}\b)|(?<=\D),|\)|\.(?!\d))[-\s:=;|–—]*(?P<name>[^\W\d][^\d$€£]*?[\s,;|])??"
    rf'"?(?P<amount>{CURRENCY}? ?\d[^\t;|"(]*?)"?(?: each)?(?: ?\(.*\))?[\s,;|]*'
)


class Placed(NamedTuple):
    """A line such as `1st: $50,000` or `4-6 1,000`."""

    places: range
    amount: str
    is_ordinal: bool
    is_named: bool


def placed(line: str) -> Placed | None:
    match = _PLACED.fullmatch(line.strip()) if len(line) < 200 else None
    if not match or not is_amount(match["amount"]):
        return None
    first = _IN_WORDS.get(match["first"].lower()) or int(match["first"])
    is_ordinal = bool(match["ordinal"]) or not match["first"].isdigit()
    places = range(first, int(match["last"] or first) + 1)
    return Placed(places, match["amount"], is_ordinal, bool(match["name"]))


def prize_lines(lines: dict[int, str], has_header: bool) -> tuple[set[int], Prizes | None]:
    """The lines about prizes in a file of players, and the prizes if they begin at first place."""
    found: dict[int, str] = {}
    heading, headings, unsure = None, set(), {}
    for number, line in lines.items():
        entry, has_money = placed(line), bool(MONEY.search(line))
        label, _, rest = line.partition(":")
        if entry and heading and (has_money or not entry.is_named):
            found[number] = line
        elif entry and entry.is_ordinal and has_money and not (entry.is_named and has_header):
            found[number] = line
        elif entry and entry.is_ordinal and not (entry.is_named or has_header):
            unsure[number] = line
        elif heading and is_amount(line):
            found[number] = line
        elif PRIZE_WORD.fullmatch(label) and re.search(r"\d(/|%|\D* \D?\d)", rest):
            found[number] = rest
        elif not (heading and is_total(re.split(r"[:\d$€£]", line)[0])):
            is_heading = PRIZE_WORD.search(line) and not re.search(r"(?i)chip|stack|\d$", line)
            heading = number if is_heading else None
            continue
        headings |= {heading, number} if heading else set()
    if 1 < len(unsure) < sum(bool(re.search(r"\d", line)) for line in lines.values()) - 1:
        found |= unsure
    text = "\n".join(found[number] for number in sorted(found))
    try:
        prizes = prizes_of(_column(text, "")) if placed(text) else _prizes_in(text, "")
    except InputError:
        prizes = None
    return found.keys() | headings, prizes


def read_prizes(given: str) -> Prizes:
    """The prizes in the file of this name, if there is one, or else in the text itself."""
    if not os.path.exists(path := Path(os.path.expanduser(given))) or path.is_dir():
        if re.fullmatch(r".*\.(csv|tsv|txt|xlsx?|json|md)", given, re.IGNORECASE):
            raise InputError(f"There is no file {given}. Give a file of prizes, or 50/30/20.")
        return _prizes_in(given, "--prizes")
    text = sheet_text(path)
    with located(path):
        return _prizes_in(text, path)


def _prizes_in(text: str, source: Path | str) -> Prizes:
    if "\n" in text.strip() and not text.lstrip().startswith("["):
        return prizes_of(_column(text, source))
    return parse_prizes(text)


def _column(text: str, source: Path | str) -> list[str]:
    """An amount for each place. Titles and a total are passed over."""
    rows = [Row(number, (line,)) for number, line in enumerate(text.split("\n"), 1)]
    passed: list[Row] = []
    if sheet := under_header(text, lambda cells: len(cells) > 1 and _at(cells) is not None):
        names = list(map(column_name, sheet.header.cells))
        place = next((i for i, x in enumerate(names) if re.match("place|pos|rank|fini", x)), None)
        passed, at, rows = sheet.titles, _at(sheet.header.cells), []
        for line, cells in sheet.body:
            # Commas in an amount that wasn't quoted have split it over several cells.
            amount = ",".join(cells[at:][: max(len(cells) - len(names), 0) + 1])
            label = cells[0] if is_total(cells[0]) else Row(line, cells).cell(place)
            rows.append(Row(line, (f"{label}: {amount}" if label else amount,)))
    parts: list[str] = []
    for row in rows:
        line = row.cells[0].strip('",;| \t')
        label = re.split(r"[\d$€£]", line)[0]
        entry = None if is_amount(line) and not re.match(r"\d\d? \d{3}$", line) else placed(line)
        if entry and entry.places and entry.places.start == len(parts) + 1:
            parts += [entry.amount] * len(entry.places)
        elif is_amount(repeated(line)[0]):
            parts += repeated(line)
        elif label == line or is_total(label) or re.search(r"(?i)pool|payouts|prizes|event", line):
            passed.append(row)
        else:
            raise InputError(
                f"line {row.line}: can't read {line[:60]!r} as the prize for place "
                f"{len(parts) + 1}. Write a line for each place from the first, like 1st: 50,000."
            )
        if len(parts) > MAX_PRIZES:
            raise InputError(f"There are more than the limit of {MAX_PRIZES:,} prizes.")
    say_passed_over(source, passed)
    return parts


def _at(cells: Sequence[str]) -> int | None:
    """Which of a header's cells is over the prizes."""
    found = (i for i, cell in enumerate(cells) if PRIZE_WORD.search(cell.replace("_", " ")))
    return None if any(re.search(r"\d", cell) for cell in cells) else next(found, None)
