"""Prizes from first place down, in a pasted column, a file, or beside a list of players."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from oddsbase.errors import InputError
from oddsbase.notation import CURRENCY
from oddsbase.progress import notice
from oddsbase.readers.account import Account
from oddsbase.readers.amounts import Prizes, is_amount, parse_prizes, prizes_of, repeated
from oddsbase.readers.remarks import is_remark
from oddsbase.readers.sheets import find_column, is_total, rejoined, sheet_text, under_header
from oddsbase.readers.text import located

MAX_PRIZES = 10_000

_PRIZE = r"prizes?|pay[ _-]?outs?|payments?|winnings"
PRIZE_WORD = re.compile(rf"(?i)\b({_PRIZE})\b(?! ?pool)")
MONEY = re.compile(rf"(?i){CURRENCY} ?\d|\d ?(?:{CURRENCY}|%)(?!\w)")
_HEADERS = [rf"(?!.*(\d|pool))(.*_)?({_PRIZE})(_.*)?"]
_IN_WORDS = {"winner": 1, "first": 1, "runner-up": 2, "second": 2, "third": 3, "fourth": 4}
_IN_WORDS |= {"fifth": 5, "sixth": 6, "seventh": 7, "eighth": 8, "ninth": 9, "tenth": 10}
_PLACED = re.compile(
    rf"(?i)[-*•|# ]*(?:place )?(?P<first>\d{{1,4}}|{'|'.join(_IN_WORDS)})(?P<ordinal>st|nd|rd|th)?"
    r"(?: ?(?:[-–]|to) ?(?P<last>\d{1,4})(?:st|nd|rd|th)?)?(?: place| prize)?"
    r"(?:[.)]?[\s:=;|–—]|,(?!\d{3}\b)|(?<=\D),|\)|\.(?!\d))[-\s:=;|–—]*(?P<name>[^\W\d][^\d$€£]*?[\s,;|])??"
    rf'"?(?P<amount>{CURRENCY}? ?\d[^\t;|"(]*?)"?(?: each| \+ \D+)?(?: ?\(.*\))?[\s,;|]*'
)
_REMEDY = "Write a line for each place from the first, like 1st: 50,000."


class _Placed(NamedTuple):
    """A line such as `1st: $50,000` or `4-6 1,000`."""

    places: range
    amount: str
    is_ordinal: bool
    is_named: bool


def _placed(line: str) -> _Placed | None:
    match = _PLACED.fullmatch(line.strip()) if len(line) < 200 else None
    if not match or not is_amount(match["amount"]):
        return None
    first = _IN_WORDS.get(match["first"].lower()) or int(match["first"])
    is_ordinal = bool(match["ordinal"]) or not match["first"].isdigit()
    places = range(first, int(match["last"] or first) + 1)
    return _Placed(places, match["amount"], is_ordinal, bool(match["name"]))


def is_prize_heading(line: str) -> bool:
    return bool(PRIZE_WORD.search(line)) and not re.search(r"(?i)chip|stack|\d$", line)


def take_prizes(account: Account, has_header: bool) -> Prizes | None:
    """The prizes in a file of players, if they begin at first place. Their lines are set aside."""
    found: dict[int, str] = {}
    ordinals: dict[int, str] = {}
    heading = None
    for number, line in account.lines.items():
        entry, has_money = _placed(line), bool(MONEY.search(line))
        label, _, rest = line.partition(":")
        if entry is None:
            is_prize = bool(heading) and (is_amount(line) or _is_sum(line))
        elif heading:
            is_prize = has_money or not entry.is_named
        else:
            is_prize = entry.is_ordinal and has_money and not (entry.is_named and has_header)
        is_nameless = entry and not (entry.is_named or has_header) and entry.places.start < 20
        if is_prize:
            found |= {heading or number: "", number: line}
        elif PRIZE_WORD.fullmatch(label) and re.search(r"\d(/|%|\D* \D?\d)", rest):
            found[number] = rest
        elif entry and is_nameless and (entry.is_ordinal or has_money):
            ordinals[number] = line
        else:
            heading = number if is_prize_heading(line) else None
    # With no heading, `1st: 500` or `1 $500` is a prize only if other lines can be the players.
    if 1 < len(ordinals) < sum(bool(re.search(r"\d", x)) for x in account.lines.values()) - 1:
        found |= ordinals
    for number in found:
        del account.lines[number]
    text = "\n".join(line for _, line in sorted(found.items()) if not _is_sum(line))
    with suppress(InputError):
        if len((prizes := _prizes_in(text, "")).amounts) > 1:
            notice(f"Line {min(found)} begins a list of prizes, not of players.")
            account.use(found)
            return prizes
    return None


def read_prizes(given: str) -> Prizes:
    """The prizes in the file of this name, if there is one, or else in the text itself."""
    if not os.path.exists(path := Path(os.path.expanduser(given))) or path.is_dir():
        if re.fullmatch(r".*\.(csv|tsv|txt|xlsx?|json|md)", given, re.IGNORECASE):
            raise InputError(f"There is no file {given}. Give a file of prizes, or 50/30/20.")
        return _prizes_in(given, "--prizes")
    text = sheet_text(path)
    with located(path):
        if not re.search(r"\d", text):
            raise InputError(f"found no prizes. {_REMEDY}")
        return _prizes_in(text, path)


def _prizes_in(text: str, source: Path | str) -> Prizes:
    if "\n" not in text.strip() or text.lstrip().startswith("["):
        return parse_prizes(text)
    account = Account(text)
    prizes = prizes_of(_column(text, account), "," if ";" in text else None)
    *others, last = prizes.amounts
    if len(others) > 1 and last == sum(others):
        raise InputError("the last amount is the sum of the others. Remove it, or label it Total.")
    account.report(source)
    return prizes


def _column(text: str, account: Account) -> list[str]:
    """An amount for each place. Titles and a total are passed over."""
    lines = account.lines
    if sheet := under_header(text, lambda x: len(x) > 1 and find_column(x, _HEADERS) is not None):
        header, lines = sheet.header.cells, {}
        at = find_column(header, _HEADERS) or 0
        place = find_column(header, ["(place|pos|rank|fini).*"])
        for row in (rejoined(row, at, len(header)) for row in sheet.body):
            label = row.cells[0] if is_total(row.cells[0]) else row.cell(place).removesuffix(".0")
            lines[row.line] = f"{label}: {row.cell(at)}" if label else row.cell(at)
            account.ignore_others(header, row, (at, place))
    elif re.search(r"(?m)^1([, ]).*\n2\1", text):  # `1,500` over `2,300` are places and prizes
        lines = {n: re.sub(r"^(\d+)[, ]", r"\1: ", line) for n, line in lines.items()}
    parts: list[str] = []
    for number, line in lines.items():
        amounts, entry = repeated(line := line.strip('" ')), _placed(line)
        if is_amount(amounts[0]):
            parts += amounts
        elif entry and entry.places and entry.places.start == len(parts) + 1:
            parts += [entry.amount] * len(entry.places)
        elif _is_sum(line) or _is_title(line, parts):
            continue
        else:
            raise account.refusal(number, f"the prize for place {len(parts) + 1}", _REMEDY)
        account.use([number])
        if len(parts) > MAX_PRIZES:
            raise InputError(f"There are more than the limit of {MAX_PRIZES:,} prizes.")
    if parts[:3] == ["1", "2", "3"]:
        raise InputError(f"these are places, not prizes. {_REMEDY}")
    return parts


def _is_title(line: str, parts: list[str]) -> bool:
    if not re.search(r"\w" if parts else r"\d", line):
        return True
    return is_remark(line) and not _placed(line) and not (parts and MONEY.search(line))


def _is_sum(line: str) -> bool:
    label = re.split(r"[:\d$€£]", line)[0]
    return is_total(label) or "pool" in label.lower()
