"""Players under a header, or under the keys of JSON. Each row is a player, whatever its name."""

import re
from collections.abc import Sequence
from typing import Any

from oddsbase.errors import InputError
from oddsbase.readers.account import Account
from oddsbase.readers.amounts import Prizes, is_amount, prizes_of
from oddsbase.readers.prizes import PRIZE_WORD
from oddsbase.readers.remarks import STAKE, is_label, is_remark
from oddsbase.readers.sheets import Headed, Row, find_column, is_total, rejoined
from oddsbase.readers.stack_lines import Entry
from oddsbase.readers.structures import Entries, is_flat

# Each pattern is tried in turn, so that "Chips" is preferred to "Count".
_STACK_HEADERS = (
    r"((current|total|player|end|final)_)?(chip_?)?(stacks?|chips?)(_?(counts?|size|total|chips))?",
    r"(?!.*(percent|share|bb|blind|change|av|chop|lead|rank|won|value))(.+_)?(stack|chip)s?(_.+)?",
    r"count|amount|balance|fichas|jetons|(stack|chip)s?_(in_)?bbs?",
)
_NAME_HEADERS = (r"(player|full|screen|nick|user)?_?names?|nickname", r"players?", r"seat")
# As in `Stack (bb)` or `Chips in thousands`.
_UNIT = re.compile(r"(?i)[\W_](bb|big blind|k|000|thousand|m|million)s?\)?$")


def is_header(cells: Sequence[str]) -> bool:
    if sum(map(bool, cells)) < 2 or any(re.search(r"(?!000s)\d{3}|^\W*\d+$", x) for x in cells):
        return False
    return find_column(cells, _STACK_HEADERS) is not None


def headed_players(sheet: Headed, account: Account) -> list[Entry]:
    """There are none if the header turns out to be a title."""
    _, header, body, _ = sheet
    while body and is_header(body[0].cells):
        header, *body = body
    name, stack = _columns(header.cells)
    if name is None and body:
        texts = (i for i, cell in enumerate(body[0].cells) if cell and not is_amount(cell))
        name = next((i for i in texts if i != stack), None)
        if all(re.search(r"[: ]\W?\d{1,3}$", row.cell(name)) for row in body):
            return []  # the comma of a title has split `Ann: 1,500`
    unit = _UNIT.search(header.cell(stack))
    entries: list[Entry] = []
    for row in body:
        label, *others = filter(None, row.cells)
        is_apart = len(entries) > 1 and row.line > entries[-1].line + 1 == entries[-2].line + 2
        is_note = label[0] == "#" or is_label(label)
        is_note |= not others and (len(row.cells) == 1 or is_apart) and is_remark(label)
        is_note |= not others and is_apart and not re.search(r"\d", label)
        is_figure = is_apart and (is_label(label) or STAKE.fullmatch(label))
        if is_figure or (is_note and not is_amount(row.cell(stack))):
            continue
        row = rejoined(row, stack or 0, len(header.cells))
        if row.cell(stack) or row.cell(name) or len(row.cells) == 1:
            player = label if is_total(label) else row.cell(name)
            amount = row.cell(stack)
            if unit and amount[-1:].isdigit():
                amount += unit[1].replace("000", "k")
            entries.append(Entry(row.line, player, amount))
            account.ignore_others(header.cells, row, (name, stack))
    return entries if any(is_amount(entry.amount) for entry in entries) else []


def structured_players(value: Any, account: Account) -> tuple[list[Entry], Prizes | None]:
    """A list of stacks, pairs or records, a mapping of names to them, or an object with one."""
    prizes = None
    if isinstance(value, Entries):
        lists = {key: item for key, item in value if isinstance(item, list)}
        if not lists or (len(value) > 1 and all(type(item) is Entries for _, item in value)):
            value = [Entries([("name", k), *(v if lists else [("stack", v)])]) for k, v in value]
        else:
            paid = next((k for k in lists if PRIZE_WORD.fullmatch(k) and is_flat(lists[k])), None)
            prizes = prizes_of(lists.pop(paid)) if paid else None
            used = _players_lists(lists)
            for key, item in value:
                account.ignore(key, "" if key in (*used, paid) else item)
            if len(used) == 1:
                return structured_players(lists[used[0]], account)[0], prizes
            value = [list(pair) for pair in zip(*map(lists.__getitem__, used), strict=True)]
    entries = []
    for number, item in enumerate(value, start=1):
        if not isinstance(item, Entries):
            is_pair = is_flat(item) and len(item) == 2
            item = zip(["name", "stack"], item if is_pair else ["", item], strict=True)
        record = dict(item)
        keys, row = list(record), Row(number, tuple(map(str, record.values())))
        name, stack = _columns(keys)
        entries.append(Entry(number, row.cell(name), row.cell(stack)))
        account.ignore_others(keys, row, (name, stack))
    return entries, prizes


def _columns(cells: Sequence[str]) -> tuple[int | None, int | None]:
    return find_column(cells, _NAME_HEADERS, twice=True), find_column(cells, _STACK_HEADERS)


def _players_lists(lists: dict[str, Any]) -> list[str]:
    """The key of the one list of players, or those of their names and their chips."""
    keys = list(lists)
    used = [keys[index] for index in _columns(keys) if index is not None] or keys
    if (len(used) != 1 and used is keys) or len({len(lists[key]) for key in used}) > 1:
        raise InputError('can\'t tell which list has the chips. Write {"Ann": 1500, "Bo": 900}.')
    return used
