"""Players and their chips: typed, or from a sheet, a pasted list, a hand history or JSON."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from oddsbase.errors import InputError
from oddsbase.notation import CURRENCY, amount_text
from oddsbase.progress import notice
from oddsbase.readers.account import Account
from oddsbase.readers.amounts import (
    Prizes,
    common_unit,
    decimal_mark,
    is_amount,
    parse_amount,
    split_amounts,
    typed_amounts,
)
from oddsbase.readers.prizes import MONEY, is_prize_heading, take_prizes
from oddsbase.readers.remarks import is_label
from oddsbase.readers.sheets import find_separator, is_total, sheet_text, split_rows, under_header
from oddsbase.readers.stack_columns import headed_players, is_header, structured_players
from oddsbase.readers.stack_lines import Entry, listed_players, seated_players
from oddsbase.readers.structures import FORMS, Entries, structures
from oddsbase.readers.text import located

MAX_LINES, MAX_LINE_LENGTH = 10_000, 100_000

_NAME_AND_SPACE = re.compile(rf"(?i)(^|, )(?!{CURRENCY} )([^\W\d][^\d:=,]*) (?=\d\S*(, \D|$))")
_AVERAGE = re.compile(r"(?i)(average|avg|mean)\W*(stack|chips)?\W*")


class Players(NamedTuple):
    names: list[str] | None
    stacks: list[Fraction]
    prizes: Prizes | None = None
    """Those that the file lists beside the players."""
    in_blinds: bool = False

    def in_chips(self, big_blind: Fraction) -> "Players":
        """A stack of `45bb` is 45 bets, whatever their size."""
        if not self.in_blinds:
            return self
        notice(f"The stacks are in big blinds, and one is --bet, {amount_text(big_blind)}.")
        return Players(self.names, [stack * big_blind for stack in self.stacks], self.prizes)


def typed_players(words: Sequence[str]) -> Players:
    """Stacks from a command line, such as `67.6M`, `Ann:5000` or `45bb`."""
    parts = [re.split("[:=]", word, maxsplit=1) for word in words]
    names, texts = [part[0].strip() if part[1:] else "" for part in parts], [p[-1] for p in parts]
    return _named(names, texts, typed_amounts(texts, "stack", blinds=True))


def parse_stacks(text: str) -> Players:
    """Stacks on one line: `1500 900`, `1500/900` or `Ann: 1,500, Bo: 900`."""
    text = _NAME_AND_SPACE.sub(r"\1\2:", text)
    if not re.search("[:=]", text):
        return typed_players(split_amounts(text, "stack"))
    parts = re.split(r",\s+|[;|/\t\n]", text.strip())
    return typed_players(parts if parts[1:] else re.findall(r"[^:=]+[:=]\s*\S+|\S.*", text))


def read_players(path: Path) -> Players:
    """What in the file isn't a player or a stack is named on standard error."""
    text = sheet_text(path)
    raw = text.rstrip().split("\n")
    if len(raw) > MAX_LINES or max(map(len, raw)) > MAX_LINE_LENGTH:
        raise InputError(
            f"{path} is past the limit of {MAX_LINES:,} lines of {MAX_LINE_LENGTH:,} characters. "
            "For a sheet of many tables, use --batch."
        )
    with located(path):
        value, rest = _structure(text, path.suffix)
        account = Account(rest)
        if value is not None:
            entries, prizes = structured_players(value, account)
            players = _players(entries, account, None, "entry")
        elif len(account.lines) == 1 and re.search(r"\d", only := "".join(account.lines.values())):
            players, prizes = parse_stacks(only.replace('"', "")), None
            account.use(account.lines)
        else:
            prizes = take_prizes(account, under_header(text, is_header) is not None)
            text = "\n".join(line if n in account.lines else "" for n, line in enumerate(raw, 1))
            entries = seated_players(account) or _from_lines(text, account)
            players = _players(entries, account, "," if find_separator(text) == ";" else None)
        if len(players.stacks) < 2:
            raise InputError("found fewer than two stacks. Write a line for each, like Ann: 67.6M.")
    account.report(path)
    return players._replace(prizes=prizes)


def _structure(text: str, suffix: str) -> tuple[object, str]:
    """The list or mapping that the file is, if it is one, and the text that is left."""
    begins = re.match(r"(?>\s*(#|//).*\n)*\s*([\w ]+=\s*)?(\{\s*\S.*:|\[\s*[\[{(\d\"'])", text)
    found, rest = structures(text, suffix) if begins or suffix.lower() in FORMS else ([], "")
    if not found or not isinstance(found[0].value, list):
        return None, text
    if left := re.search(r"(?m)^(?![ \t]*(#|//))[^\d\n]*\d.*", rest):
        raise InputError(f"can't read {left[0].strip()[:60]!r}. Keep only the list of players.")
    return Entries((x.name, x.value) for x in found) if found[1:] else found[0].value, rest


def _from_lines(text: str, account: Account) -> list[Entry]:
    if (sheet := under_header(text, is_header)) and (entries := headed_players(sheet, account)):
        return entries
    # A row of names over a row of chips, or each name with its chips on the next line.
    rows, cells = split_rows(text), list(account.lines.items())
    if len(rows) == 2 and len(rows[0].cells) == len(rows[1].cells) > 2:
        cells = [(row.line, row.cells[at]) for at in range(len(rows[0].cells)) for row in rows]
    if len(cells) > 2 and [is_amount(x) for _, x in cells] == [False, True] * (len(cells) // 2):
        account.use(line for line, _ in cells[::2])
        return [Entry(n, name, x) for (_, name), (n, x) in list(pairwise(cells))[::2]]
    entries = listed_players(account)
    priced = [entry for entry in entries if MONEY.search(entry.amount)]
    titles = [x for n, x in account.lines.items() if entries and n < entries[0].line]
    # Any title may say that money is a prize, but only a heading says so of plain numbers.
    headings = (
        titles if priced else [x for x in titles[-1:] if is_label(re.split("[,;|\t]", x)[-1])]
    )
    if priced not in ([], entries[:1], entries) or any(map(is_prize_heading, headings)):
        line, _, amount, *_ = (priced or entries)[0]
        raise InputError(
            f"line {line}: {amount!r} may be a prize. Write stacks with no currency, under the "
            "header player,stack, and prizes like 1st: $50,000."
        )
    return entries


def _named(names: list[str], texts: list[str], stacks: list[Fraction]) -> Players:
    named = [name or f"Player {seat}" for seat, name in enumerate(names, start=1)]
    return Players(named if any(names) else None, stacks, None, common_unit(texts, "stack") == "bb")


def _players(
    entries: list[Entry], account: Account, mark: str | None, unit: str = "line"
) -> Players:
    mark = decimal_mark([entry.amount for entry in entries], mark)
    stacks: dict[int, Fraction] = {}
    for index, entry in enumerate(entries):
        if entry.amount:
            with located(f"{unit} {entry.line}"):
                stacks[index] = parse_amount(entry.amount, "stack", mark, blinds=True)
        elif not is_total(entry.name):
            raise InputError(f"{unit} {entry.line} has no stack. Give one, or remove the {unit}.")
    for index in list(_sums(entries, stacks, unit)):
        del stacks[index]
    kept = [entries[index] for index in stacks]
    names = [" ".join(entry.name.split()) for entry in kept]
    repeats = Counter(filter(None, names)) - Counter(set(names))
    if repeats and kept[0].link and repeats.total() >= min(2, len(names) - 1):
        raise InputError(
            f"{next(iter(repeats))!r} is listed twice. Keep one list, with a line for each player, "
            "like Ann: 67.6M."
        )
    for entry in kept if unit == "line" else []:
        account.use([entry.line])
        account.ignore(entry.aside.strip(" \t,;|()[]-–/"), entry.aside)
    return _named(names, [entry.amount for entry in kept], list(stacks.values()))


def _sums(entries: list[Entry], stacks: dict[int, Fraction], unit: str) -> Iterator[int]:
    """Which are totals or averages. Under a header, that takes both the label and the value."""
    plain = {i: entries[i].name for i in stacks if not entries[i].is_marked}
    sums = {i for i, name in plain.items() if is_total(name) or _AVERAGE.fullmatch(name)}
    others = {index: stack for index, stack in stacks.items() if index not in sums}
    total, last = sum(others.values(), Fraction(0)), max(others, default=0)
    is_nameless = len(others) > 2 and [i for i in others if not entries[i].name] == [last]
    if is_nameless and not sums and 2 * others[last] == total:
        yield last
    for index in sorted(sums):
        line, name, *_, link, _ = entries[index]
        expected = total if is_total(name) else total / max(len(others), 1)
        if abs(stacks[index] - expected) <= expected / 200 + Fraction(1, 2):  # 67.6M is rounded
            yield index
        elif is_total(name) and (index > last or link or "sub" in name.lower()):
            raise InputError(
                f"{unit} {line} gives a total of {amount_text(stacks[index])}, but the stacks add "
                f"up to {amount_text(total)}. Correct one of them, or remove that {unit}."
            )
