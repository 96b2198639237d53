"""Players under a header, or under the keys of JSON. Each row is a player, whatever its name."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from oddsbase.errors import InputError
from oddsbase.readers.amounts import Prizes, is_amount, prizes_of
from oddsbase.readers.prizes import PRIZE_WORD
from oddsbase.readers.remarks import is_label, is_remark
from oddsbase.readers.sheets import Headed, Row, column_name, is_total, rejoined, unused_columns
from oddsbase.readers.stack_lines import Entry
from oddsbase.readers.structures import Entries, is_flat

# Each pattern is tried in turn, so that "Chips" is preferred to "Count".
_STACK_HEADERS = (
    r"((current|total|player|end|final)_)?(chip_?)?(stacks?|chips?)(_?(counts?|size|total|chips))?",
    r"(?!.*(percent|share|bb|blind|change|av|chop|lead|rank|won|value))(.+_)?(stack|chip)s?(_.+)?",
    r"count|amount|balance|fichas|jetons|(stack|chip)s?_(in_)?bbs?",
)
_NAME_HEADERS = (r"(player|full|screen|nick|user)?_?names?|nickname", r"players?", r"seat")


class Found(NamedTuple):
    entries: list[Entry]
    ignored: list[str]
    """The columns, keys or asides that hold other numbers."""
    prizes: Prizes | None = None


def is_header(cells: Sequence[str]) -> bool:
    filled = list(filter(None, cells))
    is_worded = len(filled) > 1 and not any(re.search(r"\d{3}|^\W*\d+$", cell) for cell in filled)
    return is_worded and _column(cells, _STACK_HEADERS) is not None


def headed_players(sheet: Headed) -> Found | None:
    """None if the header turns out to be a title."""
    header, body = sheet.header.cells, sheet.body
    while body and is_header(body[0].cells):
        header, body = body[0].cells, body[1:]
    stack, name = _column(header, _STACK_HEADERS) or 0, _column(header, _NAME_HEADERS)
    if name is None and body:
        texts = (i for i, cell in enumerate(body[0].cells) if cell and not is_amount(cell))
        name = next((i for i in texts if i != stack), None)
        if all(re.search(r"[: ]\W?\d{1,3}$", row.cell(name)) for row in body):
            return None  # the comma of a title has split `Ann: 1,500`
    entries: list[Entry] = []
    ignored = []
    for row in body:
        label = next(filter(None, row.cells))
        is_alone = sum(map(bool, row.cells)) == 1
        is_apart = len(entries) > 1 and row.line > entries[-1].line + 1 == entries[-2].line + 2
        is_note = label[0] == "#" or is_label(label)
        is_note |= is_alone and (len(row.cells) == 1 or is_apart) and is_remark(label)
        is_note |= is_alone and is_apart and not re.search(r"\d", label)
        if (is_note and not is_amount(row.cell(stack))) or (is_apart and is_label(label)):
            continue
        row = rejoined(row, stack, len(header))
        if row.cell(stack) or row.cell(name) or len(row.cells) == 1:
            player = label if is_total(label) else row.cell(name)
            entries.append(Entry(row.line, player, row.cell(stack)))
            ignored += unused_columns(header, row, (name, stack))
    return Found(entries, ignored) if any(is_amount(e.amount) for e in entries) else None


def structured_players(value: Any) -> Found:
    """A list of stacks, pairs or records, a mapping of names to them, or an object with one."""
    if isinstance(value, Entries):
        lists = {key: item for key, item in value if isinstance(item, list)}
        if lists and not (len(value) > 1 and all(type(item) is Entries for _, item in value)):
            return _in_object(value, lists)
        value = [Entries([("name", k), *(v if lists else [("stack", v)])]) for k, v in value]
    entries, ignored = [], []
    for number, item in enumerate(value, start=1):
        if not isinstance(item, Entries):
            is_pair = is_flat(item) and len(item) == 2
            item = zip(["name", "stack"], item if is_pair else ["", item], strict=True)
        record = dict(item)
        keys, row = list(record), Row(number, tuple(map(str, record.values())))
        name, stack = _column(keys, _NAME_HEADERS), _column(keys, _STACK_HEADERS)
        entries.append(Entry(number, row.cell(name), row.cell(stack)))
        ignored += unused_columns(keys, row, (name, stack))
    return Found(entries, ignored)


def _in_object(value: Entries, lists: dict[str, Any]) -> Found:
    paid = next((key for key in lists if PRIZE_WORD.fullmatch(key) and is_flat(lists[key])), None)
    keys = [key for key in lists if key != paid]
    columns = (_column(keys, patterns) for patterns in (_NAME_HEADERS, _STACK_HEADERS))
    used = [keys[index] for index in columns if index is not None] or keys
    if not used or (len(used) > 1 and used is keys) or len({len(lists[k]) for k in used}) > 1:
        raise InputError('can\'t tell which list has the chips. Write {"Ann": 1500, "Bo": 900}.')
    pairs = [list(pair) for pair in zip(*(lists[key] for key in used), strict=True)]
    entries, ignored, _ = structured_players(pairs if len(used) > 1 else lists[used[0]])
    ignored += [k for k, item in value if k not in (*used, paid) and re.search(r"\d", str(item))]
    return Found(entries, ignored, prizes_of(lists[paid]) if paid else None)


def _column(cells: Sequence[str], patterns: Sequence[str]) -> int | None:
    names = [
        column_name(re.sub(r"\((chips|\$|#)\)$", "", x).replace("%", "percent")) for x in cells
    ]
    for pattern in patterns:
        found = [index for index, name in enumerate(names) if re.fullmatch(pattern, name)]
        if len(found) > 1 and patterns is _STACK_HEADERS:
            first, second = (cells[index] for index in found[:2])
            if first == second or pattern != patterns[0]:
                raise InputError(f"two columns, {first!r} and {second!r}, have chips. Keep one.")
        if found:
            return found[0]
    return None
