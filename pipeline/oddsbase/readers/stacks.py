"""Players and their chips: typed, or from a sheet, a pasted list, a hand history or a literal."""

import re
import unicodedata
from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from oddsbase.errors import InputError
from oddsbase.notation import amount_text, scan_number
from oddsbase.output.rounding import printable
from oddsbase.progress import notice
from oddsbase.readers import amounts, sheets
from oddsbase.readers.amounts import Entry
from oddsbase.readers.grammar import (
    CHIPS_COLUMN,
    MEAN,
    NAME_COLUMNS,
    PLACE_COLUMN,
    PLACE_NAME,
    TOTAL,
    UNIT,
)
from oddsbase.readers.literals import Pairs, is_flat, key_row, parse_literal
from oddsbase.readers.prizes import Prizes, listed_prizes, prize_lines
from oddsbase.readers.sheets import Row, Sheet, is_label, is_named
from oddsbase.readers.stack_lines import listed_players, seated_players
from oddsbase.readers.text import error_location

_LABEL_REMEDY = "Remove it, or list it under the header player,chips, with no blank line above it."
_LITERAL_REMEDY = 'Write {"Ann": 1500, "Bo": 900}, or a list of objects with name and chips.'


class Players(NamedTuple):
    names: list[str] | None
    stacks: list[Fraction]
    in_blinds: bool = False
    prizes: Prizes | None = None
    """Those that the file lists beside the players."""

    @property
    def text(self) -> str:
        """`Ann: 1,500 / Bo: 900`, to show what was read."""
        names = [f"{name}: " for name in self.names] if self.names else [""] * len(self.stacks)
        players = zip(names, self.stacks, strict=True)
        return printable(" / ".join(name + amount_text(stack) for name, stack in players))

    def in_chips(self, big_blind: Fraction) -> "Players":
        """A stack of `45bb` is 45 bets, whatever their size."""
        if not self.in_blinds:
            return self
        notice(f"The stacks are in big blinds, and one is --bet, {amount_text(big_blind)}.")
        return self._replace(stacks=[stack * big_blind for stack in self.stacks], in_blinds=False)


def players_given(stacks: Sequence[str] | None, file: Path | None) -> Players:
    """From a file, or from a command line's words, such as `67.6M`, `Ann:5000` or `45bb`."""
    if file is not None and stacks:
        raise InputError(f"Give stacks or --file, not both. {stacks[0].strip()!r} is left over.")
    if file is not None:
        return read_players(file)
    if not stacks:
        raise InputError("Give each player's stack, such as 5 3 1, or a file of them with --file.")
    parts = [re.split("[:=]", word, maxsplit=1) for word in stacks]
    names, texts = [part[0] if part[1:] else "" for part in parts], [part[-1] for part in parts]
    in_blinds = any(map(UNIT.search, texts))
    return Players(_names(names), amounts.typed_amounts(texts, "stack", "bb"), in_blinds)


def table_given(players: Players, paid: Prizes | None, bet: Fraction) -> tuple[Players, Prizes]:
    """A file of players may list the prizes too."""
    if paid and players.prizes and paid != players.prizes:
        notice("--prizes is used, not the file's prizes.")
    if not (paid := paid or players.prizes):
        raise InputError("Give the prizes from first place down, such as --prizes 50/30/20.")
    if paid.in_percent and sum(paid.amounts) > 100:
        notice(f"The prizes add up to {amount_text(sum(paid.amounts))}%. Check them.")
    return players.in_chips(bet), paid


def read_players(path: Path) -> Players:
    """Any line with a digit, column or key that goes unused is named on standard error."""
    document, unused = sheets.read_document(path), list[str]()
    with error_location(path):
        lines = document.lines()
        paid = prize_lines([row for row in lines if not row.is_remark])
        prizes, used = listed_prizes(paid)[0] if paid else None, {row.line for row in paid}
        rows = [row for row in lines if not row.is_remark and row.line not in used]
        if entries := seated_players(rows):
            names = _names([entry.name for entry in entries])
            players, lines = Players(names, *amounts.listed_amounts(entries, "stack", "bb")), []
        elif (literal := parse_literal(document.text, path.suffix)) is not None:
            players, lines = _from_literal(literal, document.text, unused), []
        elif sheet := document.sheet("|".join([CHIPS_COLUMN, PLACE_COLUMN, *NAME_COLUMNS])):
            body = [row for row in sheet.body if row.line not in used]
            entries = _under_header(sheet._replace(body=body), unused)
            players = _players(entries, sheet.separator, any_name=True)
        elif len(rows) == 1 and re.match(r'["$€£]?\d[^:=]*$', rows[0].text):
            with error_location(rows[0].where):
                words = amounts.split_amounts(rows[0].text.replace('"', ""), "stack")
                players, used = players_given(words, None), used | {rows[0].line}
        else:
            if len(rows) == 1:  # `Ann: 1,500, Bo: 900`
                parts = re.split(r",\s+|\s*[;|/]\s*|(?<=\d) (?=[^\W\d]+:)", rows[0].text)
                rows = [Row(rows[0].line, (part,)) for part in parts if part]
            entries, is_ranked = listed_players(rows)
            players = _players(entries, ";" * any(";" in row.text for row in rows), is_ranked)
        if len(players.stacks) < 2:
            with error_location(lines[0].where if lines else ""):
                raise InputError("found fewer than two stacks. Write each like Ann: 67.6M.")
    unused += ["bounty" for entry in entries if re.search(r"(?i)\bbounty\b", entry.row.text)]
    used |= {entry.row.line for entry in entries}
    sheets.report_unused(path, [row for row in lines if row.line not in used], unused)
    return players._replace(prizes=prizes)


def _under_header(sheet: Sheet, unused: list[str]) -> list[Entry]:
    """Names may be missing only if the cells hold no text."""
    chips, names = sheet.column(CHIPS_COLUMN), sheet.column(*NAME_COLUMNS)
    cells = (cell for row in sheet.body for cell in row.cells)
    texts = (cell for cell in cells if not (scan_number(cell) or is_named(cell, TOTAL)))
    if chips is None or (names is None and any(texts)):
        raise sheet.refusal("Call the column of names `player`, and that of stacks `chips`")
    unused += sheet.unused([chips, names])
    return amounts.sheet_entries(sheet, names, chips)


def _from_literal(value: Any, text: str, unused: list[str]) -> Players:
    """A list of stacks, pairs or objects, a mapping of names to stacks, or an object with one."""
    while isinstance(value, Pairs) and (lists := [x for x in value if isinstance(x[1], list)]):
        unused += [key for key, item in value if isinstance(item, str)]
        key, inner = lists[-1]
        is_known = is_named(key, f"players|seats|table|{CHIPS_COLUMN}")
        if lists[1:] or not (is_known or (len(value) == 1 and not is_label(key))):
            raise key_row(text, key).refusal(f"is no key of a form that is read. {_LITERAL_REMEDY}")
        value = inner
    if is_flat(value) and re.search(r"\d,\d{3}\b", text) and re.search(r"\d,\s", text):
        raise InputError("its commas may mark thousands. Write the stacks like [1500, 900].")
    entries = []
    for item in value if isinstance(value, list) else ():
        match item:
            case Pairs([_, *_]):
                keys, cells = zip(*item, strict=True)
                row = Row(0, tuple(cell if isinstance(cell, str) else "…" for cell in cells))
                entries += _under_header(Sheet(Row(0, keys), [row]), unused)
            case [str(key), str(amount)] if isinstance(value, Pairs) or not scan_number(key):
                entries.append(Entry(key_row(text, key), key, amount))
            case str():
                entries.append(Entry(Row(0, (item,)), "", item))
            case _:
                raise InputError(f"{str(item)[:60]} is not a player and a stack. {_LITERAL_REMEDY}")
    return _players(entries, "", any_name=not isinstance(value, Pairs))


def _players(entries: list[Entry], separator: str, any_name: bool) -> Players:
    """The players, once a total is checked and left out. With `any_name`, none is a label."""
    values, in_blinds = amounts.listed_amounts(entries, "stack", "bb", separator)
    totals, last, largest = list[int](), len(entries) - 1, max(values, default=0)
    for at, (_, name, _) in enumerate(entries):
        is_total = is_named(name, TOTAL) and (at == last or values[at] == largest or not any_name)
        totals += [at] if is_total or (at == last and entries[0].name and not name) else []
    players = [entry for at, entry in enumerate(entries) if at not in totals]
    stacks = [value for at, value in enumerate(values) if at not in totals]
    for at in totals:
        amounts.check_total(entries[at].row, values[at], stacks, is_exact=any_name and at < last)
    _check_labels(players, stacks, any_name)
    return Players(_names([entry.name for entry in players]), stacks, in_blinds)


def _check_labels(players: Sequence[Entry], stacks: list[Fraction], any_name: bool) -> None:
    """Refuse a line whose name or amount shows that it may not be another player's stack."""
    # In any language, a level or a count is under 1,000, and far below two or more stacks.
    rising = sorted(filter(None, stacks))[:-1]
    least = max((high for low, high in pairwise(rising) if high > 100 * low), default=Fraction(0))
    if len(stacks) > 3 and 10 * stacks[0] < stacks[-1] and stacks[1:] == sorted(stacks[1:])[::-1]:
        least = max(least, stacks[-1])  # above a falling list, a smaller gap is enough
    names = [entry.name for entry in players]
    has_positions = any(is_named(name, "btn|bu|button|utg") for name in names)
    # Under a header two players may share a name, but more repeats are a second list.
    has_repeats = len([*filter(None, names)]) > len({*names} - {""}) + any_name
    places = [entry.row for entry in players if is_named(entry.name, PLACE_NAME)]
    if 1 < len(places) < len(players):
        raise places[0].refusal("may be a prize. Remove it, or list the prizes under `Payouts`.")
    for at, (row, name, _) in enumerate(players):
        if has_repeats and name and name in names[:at]:
            raise row.refusal("is listed twice. Keep one list, with a line for each player.")
        is_last = 0 < at == len(players) - 1
        digits = 0 if is_named(name, MEAN) else 4 - is_last
        if (is_last or not at) and _is_summary(stacks[at], stacks[:at] or stacks[1:], digits):
            raise row.refusal("is the sum or the mean of the other stacks. Remove it, or move it.")
        is_apart = is_last and row.line > players[at - 1].row.line + 1
        is_sure = (any_name and not is_apart) or (has_positions and is_named(name, "[sb]b"))
        is_tiny = (name or not at) and 0 < stacks[at] < min(least, Fraction(1000))
        if not is_sure and (is_label(name) or is_tiny):
            raise row.refusal(f"may be a label or a player. {_LABEL_REMEDY}")


def _is_summary(stack: Fraction, others: Sequence[Fraction], digits: int) -> bool:
    """Round stacks add up by chance, so one of them must have at least so many digits."""
    is_round = all(len(str(int(x)).rstrip("0")) < digits for x in [stack, *others])
    is_mean = abs(stack * len(others) - sum(others)) < len(others)
    return not is_round and len(set(others)) > 2 and (is_mean or stack == sum(others))


def _names(given: Sequence[str]) -> list[str] | None:
    names = [unicodedata.normalize("NFC", " ".join(name.split())) for name in given]
    return [name or f"Player {seat}" for seat, name in enumerate(names, 1)] if any(names) else None
