"""Players and their chips: typed, or from a sheet, a pasted list, a hand history or JSON."""

import re
from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

from oddsbase.errors import InputError
from oddsbase.notation import amount_text
from oddsbase.progress import notice
from oddsbase.readers.amounts import (
    Prizes,
    common_unit,
    decimal_mark,
    is_amount,
    parse_amount,
    prizes_of,
    split_amounts,
    typed_amounts,
)
from oddsbase.readers.prizes import MONEY, PRIZE_WORD, prize_lines
from oddsbase.readers.sheets import (
    Headed,
    Row,
    column_name,
    find_separator,
    is_total,
    say_ignored,
    say_passed_over,
    sheet_text,
    split_rows,
    under_header,
)
from oddsbase.readers.stack_lines import LABEL, Entry, is_hand, is_remark, listed_players
from oddsbase.readers.structures import Entries, is_flat, structures
from oddsbase.readers.text import located

MAX_LINES, MAX_LINE_LENGTH = 10_000, 100_000

# Each pattern is tried in turn, so that "Chips" is preferred to "Count".
_STACK_HEADERS = (
    r"((current|total|player|end|final)_)?(chip_?)?(stacks?|chips?)(_?(counts?|size|total|chips))?",
    r"(?!.*(percent|share|bb|blind|change|av|chop|lead|rank|won|value))(.+_)?(stack|chip)s?(_.+)?",
    r"count|amount|balance|fichas|jetons|(stack|chip)s?_(in_)?bbs?",
)
_NAME_HEADERS = (r"(player|full|screen|nick|user)?_?names?|nickname", r"players?", r"seat")
_BOUNTY = re.compile(r"(?i)bount|knock.?out|\bp?ko\b")


class Players(NamedTuple):
    names: list[str] | None
    stacks: list[Fraction]
    prizes: Prizes | None = None
    """Those that the file lists beside the players."""


class _Found(NamedTuple):
    entries: list[Entry]
    ignored: list[str]
    prizes: Prizes | None = None


def typed_players(words: Sequence[str]) -> Players:
    """Stacks from a command line, such as `67.6M`, `Ann:5000` or `45bb`."""
    parts = [re.split("[:=]", word, maxsplit=1) for word in words]
    names, texts = [part[0].strip() if part[1:] else "" for part in parts], [p[-1] for p in parts]
    return _named(names, texts, typed_amounts(texts, "stack", blinds=True))


def parse_stacks(text: str) -> Players:
    """Stacks on one line: `1500 900`, `1500/900` or `Ann: 1,500, Bo: 900`."""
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
    stripped = (line.strip(",;|\t \u00a0\u200b") for line in raw)
    lines = {n: line for n, line in enumerate(stripped, 1) if line.strip("-=:+|_ ")}
    with located(path):
        if found := _from_structure(text, path.suffix):
            players, lines = _players(found.entries, None, "entry")[0], {}
        elif len(lines) == 1 and re.search(r"\d", only := "".join(lines.values())):
            return _at_least_two(parse_stacks(only.replace('"', "")))
        else:
            has_header = under_header(text, _is_header) is not None
            about_prizes, prizes = prize_lines(lines, has_header)
            text = "\n".join("" if n in about_prizes else x for n, x in enumerate(raw, 1))
            listed = {n: line for n, line in lines.items() if n not in about_prizes}
            found = _from_lines(text, listed)._replace(prizes=prizes)
            mark = "," if find_separator(text) == ";" else None
            players, used = _players(found.entries, mark, "line")
            if prizes:
                notice(f"{path}: the prizes begin on line {min(about_prizes)}, and aren't players.")
            if is_hand(lines) and len(lines) > len(used):
                notice(f"{path}: read the seat lines of a hand, and passed over the rest of it.")
                used = set(lines)
            lines = {n: x for n, x in (listed if prizes else lines).items() if n not in used}
    say_passed_over(path, (Row(number, (line,)) for number, line in lines.items()))
    ignored = sorted(found.ignored, key=lambda name: not _BOUNTY.search(name))
    has_bounty = ignored and _BOUNTY.search(ignored[0])
    say_ignored(path, ignored, " Bounties would change a deal." if has_bounty else "")
    return players._replace(prizes=found.prizes)


def _named(names: list[str], texts: list[str], stacks: list[Fraction]) -> Players:
    if common_unit(texts, "stack"):
        notice("The stacks are in big blinds, so --bet counts big blinds too.")
    named = [name or f"Player {seat}" for seat, name in enumerate(names, start=1)]
    return Players(named if any(names) else None, stacks)


def _at_least_two(players: Players) -> Players:
    if len(players.stacks) < 2:
        raise InputError("found fewer than two stacks. Write a line for each, like Ann: 67.6M.")
    return players


def _players(entries: list[Entry], likely_mark: str | None, unit: str) -> tuple[Players, set[int]]:
    """The players, and their lines. A total or an average is known by its label and its value."""
    mark = decimal_mark([entry.amount for entry in entries], likely_mark)
    stacks: dict[Entry, Fraction] = {}
    for entry in entries:
        with located(f"{unit} {entry.line}"):
            if entry.amount:
                stacks[entry] = parse_amount(entry.amount, "stack", mark, blinds=True)
        if not entry.amount and not is_total(entry.name):
            raise InputError(f"{unit} {entry.line} has no stack. Give one, or remove the {unit}.")
    sums = [e for e in stacks if not e.is_marked and (is_total(e.name) or _is_average(e.name))]
    if len(stacks) > 2 and [e for e in stacks if not e.name] == entries[-1:] and not sums:
        sums += entries[-1:] * (2 * stacks[entries[-1]] == sum(stacks.values()))
    total = sum((stacks[entry] for entry in stacks if entry not in sums), Fraction(0))
    count = len(stacks) - len(sums)
    for entry in sums:
        expected = total / max(count, 1) if _is_average(entry.name) else total
        is_last = entry.line > max((e.line for e in stacks if e not in sums), default=0)
        if abs(stacks[entry] - expected) <= expected / 200 + Fraction(1, 2):  # 67.6M is rounded
            del stacks[entry]
        elif is_total(entry.name) and (is_last or entry.link or "sub" in entry.name.lower()):
            raise InputError(
                f"{unit} {entry.line} gives a total of {amount_text(stacks[entry])}, but the stacks "
                f"add up to {amount_text(total)}. Correct one of them, or remove that {unit}."
            )
    names = [" ".join(entry.name.split()) for entry in stacks]
    repeats = [e for i, e in enumerate(stacks) if names[i] and names[i] in names[:i]]
    if repeats and len(repeats) >= min(2, len(names) - 1) and repeats[0].link:
        raise InputError(
            f"line {repeats[0].line}: {repeats[0].name!r} is listed again. Keep one list, with a "
            "line for each player, like Ann: 67.6M."
        )
    players = _named(names, [entry.amount for entry in stacks], list(stacks.values()))
    return _at_least_two(players), {entry.line for entry in stacks}


def _is_average(name: str) -> bool:
    return bool(re.fullmatch(r"(average|avg|mean)(_stack|_chips)?", column_name(name)))


def _from_structure(text: str, suffix: str) -> _Found | None:
    begins = re.match(r"(\s*(#|//).*\n)*\s*([\w ]+=\s*)?(\{\s*\S+.*:|\[\s*[\[{(\d\"'])", text)
    if not begins and suffix.lower() not in (".json", ".toml", ".yaml", ".yml"):
        return None
    found, rest = structures(text, suffix)
    if not found:
        return None
    if left := re.search(r"(?m)^(?!\s*(#|//)).*\d.*", rest):
        raise InputError(f"can't read {left[0].strip()[:60]!r}. Keep only the list of players.")
    value = found[0].value if len(found) == 1 else Entries((s.name, s.value) for s in found)
    return _from_value(value)


def _from_value(value: Any) -> _Found:
    """A list of stacks, pairs or records, a mapping of names to them, or an object with one."""
    ignored: list[str] = []
    if isinstance(value, Entries):
        lists = {key: item for key, item in value if isinstance(item, list)}
        if lists and not (
            len(lists) == len(value) > 1 and all(type(x) is Entries for _, x in value)
        ):
            return _from_object(value, lists)
        value = [Entries([("name", k), *(v if lists else [("stack", v)])]) for k, v in value]
    entries = []
    for number, item in enumerate(value, start=1):
        if not isinstance(item, Entries):
            is_pair = is_flat(item) and len(item) == 2
            item = Entries(zip(["name", "stack"], item if is_pair else ["", item], strict=True))
        keys, cells = [key for key, _ in item], Row(number, tuple(str(v) for _, v in item))
        name, stack = _column(keys, _NAME_HEADERS), _column(keys, _STACK_HEADERS)
        entries.append(Entry(number, cells.cell(name), cells.cell(stack)))
        ignored += _unused(keys, cells, (name, stack))
    return _Found(entries, ignored)


def _from_object(value: Entries, lists: dict[str, Any]) -> _Found:
    paid = next((k for k in lists if PRIZE_WORD.fullmatch(k) and is_flat(lists[k])), None)
    keys = [key for key in lists if key != paid]
    name, stack = _column(keys, _NAME_HEADERS), _column(keys, _STACK_HEADERS)
    at = next(
        (index for index in (stack, name) if index is not None), 0 if len(keys) == 1 else None
    )
    if at is None:
        raise InputError('can\'t tell which list has the chips. Write {"Ann": 1500, "Bo": 900}.')
    players, used = lists[keys[at]], {paid, keys[at]}
    if name not in (None, at) and len(names := lists[keys[name or 0]]) == len(players):
        players, used = list(map(list, zip(names, players, strict=True))), {*used, keys[name or 0]}
    entries, ignored, _ = _from_value(players)
    ignored += [key for key, item in value if key not in used and re.search(r"\d", str(item))]
    return _Found(entries, ignored, prizes_of(lists[paid]) if paid else None)


def _from_lines(text: str, lines: dict[int, str]) -> _Found:
    if (sheet := under_header(text, _is_header)) and (found := _under_header(sheet)):
        del lines[sheet.header.line]
        return found
    rows = split_rows(text)
    if len(rows) == 2 and len(rows[0].cells) == len(rows[1].cells) > 2:  # a column for each player
        names, amounts = (row.cells for row in rows)
        if all(map(is_amount, amounts)) and not any(map(is_amount, names)):
            return _Found([Entry(rows[1].line, *x) for x in zip(names, amounts, strict=True)], [])
    numbers, texts = list(lines), list(lines.values())
    if len(texts) % 2 == 0 < len(texts) - 2 and [*map(is_amount, texts)] == [False, True] * (
        len(texts) // 2
    ):  # as some pages paste: a name, and its chips on the next line
        return _Found(list(map(Entry, numbers[1::2], texts[::2], texts[1::2])), [])
    entries = listed_players(lines)
    priced = [bool(MONEY.search(entry.amount)) for entry in entries]
    is_payouts = any(
        PRIZE_WORD.search(x) for n, x in lines.items() if entries and n < entries[0].line
    )
    if any(priced[1:]) and (is_payouts or not all(priced)):
        odd = entries[priced.index(True)]
        raise InputError(
            f"line {odd.line}: {odd.amount!r} may be a prize. Write stacks with no currency, and "
            "prizes like 1st: $50,000."
        )
    asides = (entry.aside.strip(" \t,;|()[]-–/") for entry in entries)
    return _Found(entries, [aside for aside in asides if re.search(r"\d", aside)])


def _is_header(cells: Sequence[str]) -> bool:
    filled = list(filter(None, cells))
    is_worded = len(filled) > 1 and not any(re.search(r"\d{3}|^\W*\d+$", cell) for cell in filled)
    return is_worded and _column(cells, _STACK_HEADERS) is not None


def _under_header(sheet: Headed) -> _Found | None:
    """Every row is a player, whatever its name. None if the header is only a title."""
    header, body = sheet.header.cells, sheet.body
    while body and _is_header(body[0].cells):
        header, body = body[0].cells, body[1:]
    stack, name = _column(header, _STACK_HEADERS) or 0, _column(header, _NAME_HEADERS)
    if name is None and body:
        texts = (i for i, cell in enumerate(body[0].cells) if cell and not is_amount(cell))
        name = next((i for i in texts if i != stack), None)
        if all(re.search(r"[: ]\W?\d{1,3}$", row.cell(name)) for row in body):
            return None  # the comma of a title has split `Ann: 1,500`
    entries, ignored = [], []
    for row in body:
        cells, label = list(row.cells), next(filter(None, row.cells))
        while len(cells) > len(header) and not cells[-1]:
            cells.pop()
        if label.startswith("#") and not is_amount(row.cell(stack)):
            continue
        if (extra := len(cells) - len(header)) > 0:
            # Commas in an amount that wasn't quoted have split it over several cells.
            cells[stack : stack + extra + 1] = [",".join(cells[stack : stack + extra + 1])]
            if not re.fullmatch(r"\D*\d{1,3}(,\d{3})+(\.\d+)?\D*", cells[stack]):
                raise InputError(f"line {row.line} has more cells than the header has.")
        row = Row(row.line, tuple(cells))
        amount, is_label = row.cell(stack), LABEL.fullmatch(column_name(label))
        is_apart = bool(entries) and row.line > entries[-1].line + 1 > entries[0].line + 1
        is_alone = sum(map(bool, cells)) == 1 and (len(cells) == 1 or is_apart or is_label)
        is_note = is_label or (is_alone and is_remark(label))
        if (is_note and not is_amount(amount)) or (is_label and is_apart):
            continue
        if amount or row.cell(name) or len(cells) == 1:
            entries.append(Entry(row.line, label if is_total(label) else row.cell(name), amount))
            ignored += _unused(header, row, (name, stack))
    is_used = any(is_amount(entry.amount) for entry in entries)
    return _Found(entries, ignored) if is_used else None


def _unused(names: Sequence[str], row: Row, used: tuple[int | None, ...]) -> list[str]:
    unused = (i for i in range(len(names)) if i not in used and re.search(r"\d", row.cell(i)))
    return [names[i] or f"column {i + 1}" for i in unused]


def _column(cells: Sequence[str], patterns: Sequence[str]) -> int | None:
    names = [
        column_name(re.sub(r"\((chips|\$|#)\)$", "", c).replace("%", "percent")) for c in cells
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
