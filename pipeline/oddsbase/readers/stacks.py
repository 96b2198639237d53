"""A file of players and their chips: a sheet, a pasted table, JSON, or a line for each player."""

import json
import re
from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from oddsbase.errors import InputError
from oddsbase.notation import amount_text
from oddsbase.readers.amounts import (
    Prizes,
    common_unit,
    decimal_mark,
    is_amount,
    parse_amount,
    split_amounts,
    typed_amounts,
)
from oddsbase.readers.sheets import SEPARATORS, Row, column_name, find_separator, split_rows
from oddsbase.readers.text import read_text

MAX_LINES, MAX_LINE_LENGTH = 10_000, 100_000

# Each pattern is tried in turn, so that "Chips" is preferred to "Count".
_STACK_HEADERS = (
    r"((current|total|player|end|final)_)?(chip_?)?(stacks?|chips?)(_?(counts?|size|total|chips))?",
    r"count|amount|balance|fichas|jetons",
)
_NAME_HEADERS = (r"(player|full|screen|nick|user)?_?names?|nickname", r"players?", r"seat")
TOTAL_LABEL = re.compile(
    r"((grand|sub|table|chips?)_?)?(totals?|sum|summe|gesamt(summe)?|totale|totaal|overall)"
    r"(_(\d+|of|all|on|the|table|chips?|stacks?|players?|counts?|in|play))*"
    r"|(chips_)?in_play|all(_players|_chips)?"
)
_NOT_A_PLAYER = re.compile(
    r"(average|avg)(_stack|_chips)?|(big_|small_)?blinds?|ante|level|prize_?pool|date|players_left"
    r"|(.*_)?(final_table|main_event|tournament|chip_counts?)(_.*)?|table|event"
)
# A hand history's seat, a name with a colon or dash, with a space, and with a comma.
_LINE_STYLES = (
    r"(?:Seat \d+: )(.+) \((.+) in chips.*\)",
    r"(.+?)\s*(?:[:=]|\s[-–—]\s)\s*([^:=]*?)(?:\s*\(.*\))?",
    r"(.+?)\s+\(?([^\s()]+(?: (?:[kKmMbB]|million|chips))?)\)?",
    r'("[^"]*"|[^,]+),\s*"?(.*?)"?,*',
)
_RANK_OR_BLINDS = re.compile(r"^(\d+[.)]|[-*•])\s+| \([\d.,]+ ?(bbs?|big blinds)\)$", re.IGNORECASE)
_LONGEST_STYLED = 200
_THOUSANDS = re.compile(r"\d,\d{3}(?!\d)")
_NUMBERLIKE = re.compile(r"[-−$€£]?\s?\d")


class Players(NamedTuple):
    names: list[str] | None
    stacks: list[Fraction]
    skipped: list[str]
    """The lines that were passed over though they aren't blank, for the user to see."""
    prizes: Prizes | None = None
    """Those that the file lists beside the players."""


def typed_players(words: Sequence[str]) -> Players:
    """Stacks from a command line, such as `67.6M`, `Ann:5000` or `45bb`."""
    parts = [re.split("[:=]", word, maxsplit=1) for word in words]
    names, texts = [part[0].strip() if part[1:] else "" for part in parts], [p[-1] for p in parts]
    stacks = typed_amounts(texts, "stack", blinds=True)
    common_unit(texts, "stack")
    named = [name or f"Player {seat}" for seat, name in enumerate(names, start=1)]
    return Players(named if any(names) else None, stacks, [])


def parse_stacks(text: str) -> Players:
    """Stacks on one line: `1500 900`, `1500/900` or `Ann: 1,500, Bo: 900`."""
    if not re.search("[:=]", text):
        return typed_players(split_amounts(text, "stack"))
    parts = re.split(r",\s+|[;|/\t\n]", text.strip())
    return typed_players(parts if parts[1:] else re.findall(r"[^:=]+[:=]\s*\S+|\S.*", text))


class _Entry(NamedTuple):
    line: int
    name: str
    amount: str | None
    """None on a line that isn't about a player."""


def read_players(path: Path) -> Players:
    text = read_text(path)
    lines = text.rstrip().split("\n")
    if len(lines) > MAX_LINES or max(map(len, lines)) > MAX_LINE_LENGTH:
        raise InputError(
            f"{path} is past the limit of {MAX_LINES:,} lines of {MAX_LINE_LENGTH:,} characters. "
            "For a sheet of many tables, use --batch."
        )
    try:
        entries = _from_json(text) or _under_header(text) or _without_header(text)
        return _players(entries, "," if find_separator(text) == ";" else None)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def _players(entries: list[_Entry], likely_mark: str | None) -> Players:
    amounts = [entry.amount or "" for entry in entries]
    # Chips are whole, so 1,500 is thousands even where the decimal mark is likely a comma.
    mark = decimal_mark(amounts, None if any("," in text for text in amounts) else likely_mark)
    notes = _notes(entries)
    kept: list[tuple[str, Fraction]] = []
    totals, skipped = [], []
    for index, (line, spelled, amount) in enumerate(entries):
        name = " ".join(spelled.split())
        if amount is None or index in notes:
            skipped.append(f"line {line} ({name[:40]!r})")
        elif TOTAL_LABEL.fullmatch(column_name(name)):
            totals += [(line, _stack(line, amount, mark))] if is_amount(amount) else []
            skipped.append(f"line {line} (the total)")
        else:
            kept.append((name, _stack(line, amount, mark)))
    names, stacks = [name for name, _ in kept], [stack for _, stack in kept]
    if len(kept) > 2 and all(names[:-1]) and not names[-1] and 2 * stacks[-1] == sum(stacks):
        names, stacks, skipped = names[:-1], stacks[:-1], [*skipped, "the last row (the total)"]
    if len(stacks) < 2:
        raise InputError("found fewer than two stacks. Write a line for each, like Ann: 67.6M.")
    for line, total in totals:
        if abs(total - sum(stacks)) > total / 200:  # counts such as 67.6M are rounded
            raise InputError(
                f"line {line} gives a total of {amount_text(total)}, but the stacks add up to "
                f"{amount_text(sum(stacks))}. Correct one of them, or remove that line."
            )
    named = [name or f"Player {seat}" for seat, name in enumerate(names, start=1)]
    return Players(named if any(names) else None, stacks, skipped)


def _notes(entries: list[_Entry]) -> set[int]:
    """Which entries are such as `Blinds`. The same words between two players are a name."""
    labels = [column_name(entry.name) for entry in entries]
    notes = {i for i, label in enumerate(labels) if _NOT_A_PLAYER.fullmatch(label)}
    if not any("blind" in labels[i] for i in notes):  # Ante is also a first name
        notes -= {i for i in notes if labels[i] == "ante"}
    counted = [i for i, entry in enumerate(entries) if is_amount(entry.amount or "")]
    players = [i for i in counted if i not in notes and not TOTAL_LABEL.fullmatch(labels[i])]
    return notes - {i for i in counted if players and players[0] < i < players[-1]}


def _stack(line: int, text: str, mark: str | None) -> Fraction:
    if not text:
        raise InputError(f"line {line} has no stack. Give one, or remove the line.")
    try:
        return parse_amount(text, "stack", mark)
    except InputError as error:
        raise InputError(f"line {line}: {error}") from error


def _from_json(text: str) -> list[_Entry]:
    if not re.match(r'\s*(\{\s*"|\[\s*[{\d"])', text):
        return []
    try:
        found = json.loads(text, parse_float=lambda x: x if "e" in x.lower() else f"{x}000")
    except (ValueError, RecursionError) as error:
        raise InputError(f"this isn't valid JSON: {error}.") from error
    if isinstance(found, dict) and len(found) == 1:  # such as {"players": […]}
        (found,) = found.values()
    if isinstance(found, dict):
        found = [{"name": name, "stack": stack} for name, stack in found.items()]
    entries = []
    for number, item in enumerate(found if isinstance(found, list) else [], start=1):
        record = item if isinstance(item, dict) else {"stack": item}
        cells = ["" if value is None else str(value) for value in record.values()]
        name, stack = (_column(list(record), kind) for kind in (_NAME_HEADERS, _STACK_HEADERS))
        entries.append(_Entry(number, _cell(cells, name), _cell(cells, stack)))
    return entries


def _under_header(text: str) -> list[_Entry]:
    aligned = split_rows(re.sub(r"(?<=\S) {2,}", "\t", text), "\t")
    for rows in (split_rows(text), *(split_rows(text, mark) for mark in SEPARATORS), aligned):
        header, stack = None, None
        for row in rows:
            if (column := _column(row.cells, _STACK_HEADERS)) is not None:
                header, stack = row, column
            elif header and stack is not None and is_amount(_cell(row.cells, stack)):
                # A title such as "Chip counts" heads a column only if there is no other.
                if len(header.cells) == 1 and not is_amount(",".join(row.cells)):
                    break
                return _entries_under(header, stack, rows)
    return []


def _entries_under(header: Row, stack: int, rows: list[Row]) -> list[_Entry]:
    if [*map(column_name, header.cells)].count(column_name(header.cells[stack])) > 1:
        raise InputError(f"two columns are headed {header.cells[stack]!r}. Rename one of them.")
    body = [row for row in rows if row.line > header.line and row.cells != header.cells]
    body = [row for row in body if not re.fullmatch(r"[-=:+ ]*", "".join(row.cells))]
    name = _column(header.cells, _NAME_HEADERS)
    if name is None:
        texts = (i for i, cell in enumerate(body[0].cells) if cell and not is_amount(cell))
        name = next((i for i in texts if i != stack), None)
    entries = []
    for row in body:
        cells, label = list(row.cells), next(cell for cell in row.cells if cell)
        while len(cells) > len(header.cells) and not cells[-1]:
            cells.pop()
        if (extra := len(cells) - len(header.cells)) > 0 and not label.startswith("#"):
            # Commas in an amount that wasn't quoted have split it over several cells.
            cells[stack : stack + extra + 1] = [",".join(cells[stack : stack + extra + 1])]
            if not re.fullmatch(r"\D*\d{1,3}(,\d{3})+(\.\d+)?\D*", cells[stack]):
                raise InputError(f"line {row.line} has more cells than the header has.")
        amount = _cell(cells, stack)
        is_note = label.startswith("#") or len(cells) == 1 < len(header.cells)
        is_note = is_note and (label[0] == "#" or row is body[-1])
        if (is_note and not is_amount(amount)) or not (amount or _cell(cells, name)):
            entries.append(_Entry(row.line, label, None))
        else:
            is_total = TOTAL_LABEL.fullmatch(column_name(label))
            entries.append(_Entry(row.line, label if is_total else _cell(cells, name), amount))
    return entries


def _without_header(text: str) -> list[_Entry]:
    lines = [(n, line.strip()) for n, line in enumerate(text.split("\n"), start=1)]
    lines = [(n, line) for n, line in lines if line.strip(",;|\t-= ") and not line.startswith("# ")]
    if len(lines) == 1 and any(character.isdigit() for character in lines[0][1]):
        number, line = lines[0]
        if line.count(":") > 1:
            parts = re.split(r", |[;|] ?", line)
            return [_styled(_LINE_STYLES[1], number, part) for part in parts]
        parts = re.split(r",?\s+|[;/|]" if _THOUSANDS.search(line) else r"[\s,;/|]+", line)
        return [_Entry(number, "", part) for part in parts if part]
    rows = split_rows(text)
    if len(rows) == 2 and len(rows[0].cells) == len(rows[1].cells) > 2:  # a column for each player
        names, amounts = (row.cells for row in rows)
        if all(map(is_amount, amounts)) and not any(map(is_amount, names)):
            return [_Entry(rows[1].line, *pair) for pair in zip(names, amounts, strict=True)]
    has_columns = find_separator(text) != "," or (
        not _THOUSANDS.search(text) and any(len(row.cells) > 2 for row in rows)
    )
    if has_columns and (entries := _by_columns(rows)):
        return entries
    bare = [_Entry(n, "", line.strip('"')) for n, line in lines]
    history, labelled, spaced, comma = ([_styled(x, *line) for line in lines] for x in _LINE_STYLES)
    styles = [bare, history, spaced, comma]

    def players_found(entries: list[_Entry]) -> int:
        return len({e.name or e.line for e in entries if e.amount and is_amount(e.amount)})

    best = labelled if players_found(labelled) > 1 else max(styles, key=players_found)
    split_numbers = {
        re.sub(r"\d", "", entry.name)
        for entry in best
        if re.search(r" \d{1,3}$", entry.name) and re.fullmatch(r"\d{3}", entry.amount or "")
    }
    if best is spaced and len(split_numbers) > 1:
        raise InputError("can't tell where the names end. Put a colon after each: Ann: 12 500.")
    return _with_titles_marked(best, dict(lines))


def _styled(style: str, line: int, text: str) -> _Entry:
    is_short = len(text) <= _LONGEST_STYLED
    match = re.fullmatch(style, _RANK_OR_BLINDS.sub("", text)) if is_short else None
    return _Entry(line, match[1].strip('":, '), match[2]) if match else _Entry(line, "", text)


def _by_columns(rows: list[Row]) -> list[_Entry]:
    body = [row for row in rows if len(row.cells) > 1 and any(map(is_amount, row.cells))]
    if len(body) < 2:
        return []
    columns = [[_cell(row.cells, i) for row in body] for i in range(len(body[-1].cells))]
    numeric = [i for i, cells in enumerate(columns) if 2 * sum(map(is_amount, cells)) > len(cells)]
    ranks = [str(rank) for rank in range(1, len(body) + 1)]
    stacks = [i for i in numeric if columns[i] != ranks] or numeric
    if len(stacks) != 1:
        raise InputError("can't tell which column has the chips. Head it with the word stack.")
    name = next((i for i, cells in enumerate(columns) if i not in numeric and any(cells)), None)
    entries = [
        _Entry(row.line, _cell(row.cells, name), _cell(row.cells, stacks[0])) for row in rows
    ]
    return _with_titles_marked(entries, {row.line: " ".join(row.cells) for row in rows})


def _with_titles_marked(entries: list[_Entry], lines: dict[int, str]) -> list[_Entry]:
    """Lines above the first stack are titles, unless they look like a mistyped stack."""
    for index, entry in enumerate(entries):
        if entry.amount and (is_amount(entry.amount) or _NUMBERLIKE.match(entry.amount)):
            return [_Entry(e.line, lines[e.line], None) for e in entries[:index]] + entries[index:]
    return []


def _column(cells: Sequence[str], patterns: Sequence[str]) -> int | None:
    names = [column_name(re.sub(r"\((chips|\$|#)\)$", "", cell)) for cell in cells]
    found = (
        i for pattern in patterns for i, name in enumerate(names) if re.fullmatch(pattern, name)
    )
    return next(found, None)


def _cell(cells: Sequence[str], index: int | None) -> str:
    return cells[index] if index is not None and index < len(cells) else ""
