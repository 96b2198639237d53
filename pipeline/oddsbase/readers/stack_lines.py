"""Players from lines with no header: a list whose lines are all alike, or a hand history."""

import re
from collections.abc import Sequence

from oddsbase.readers.amounts import Entry
from oddsbase.readers.grammar import (
    AMOUNT,
    CHIPS_HEADING,
    EMPTY_SEAT,
    MONEY,
    NUMBER_IN_NAME,
    ORDINAL,
    PLAYER_LINE,
    PRIZE_HEADING,
    TOTAL,
)
from oddsbase.readers.sheets import Row, is_named, list_rows

_REMEDY = (
    "Write each player the same way, like Ann: 67.6M, or head the columns `player` and `chips`. "
    "Begin a remark with `# `."
)

_SEAT = re.compile(
    rf"(?i)seat #?\d+ ?[-:] *(?P<name>.+?) ?\( *(?P<amount>{AMOUNT})(?<!bb)(?: in chips)? *"
    r"(?:, [^()]*)?\)(?:\D*|[^()]*bounty.*)"
)
_HAND_PHRASE = re.compile(
    r"(?i)in chips|\bposts\b|\*\* ?(hole|dealing|summary)|hand ?(#|history|id)|is the button"
    r"|: (calls|raises)|\bfolds\b|dealt to|game (#|no\b|id\b|started)"
)
_OUTCOME = re.compile(r"(?i)\b(won|lost|collected|folded|showed|mucked)\b")


def listed_players(lines: Sequence[Row]) -> tuple[list[Entry], bool]:
    """The players and any total, and whether every line but a final total has a rank or seat."""
    rows = [row for row in lines if not EMPTY_SEAT.fullmatch(row.text)]
    rows = list_rows(rows, CHIPS_HEADING, f"(?i)^(player|name) |^{PRIZE_HEADING}$", _REMEDY)
    entries, players = [], []
    for row, text in zip(rows, _with_ranks(rows), strict=True):
        if not (match := PLAYER_LINE.fullmatch(text.replace("**", ""))):
            raise row.refusal(f"is not a player and one amount. {_REMEDY}")
        seat = (match["rank"] or "") if re.match("(?i)seat", text) else ""
        entries.append(Entry(row, (match["name"] or seat).strip('"'), match["amount"]))
        if match["rank"] or not is_named(entries[-1].name, TOTAL):
            players.append((row, match))
    if players:
        _check_players(players)
    return entries, [row for row, match in players if match["rank"]] in (rows, rows[:-1])


def _with_ranks(rows: Sequence[Row]) -> list[str]:
    """Plain numbers are written like `1.` if they count the lines, or are seats before names."""
    texts = [row.text for row in rows]
    starts = [re.match(r"(\d{1,4})[\s,;|:]", text) for text in texts if text[0].isdigit()]
    numbers = [int(start[1]) if start else -1 for start in starts]
    is_counted = numbers[1:] and numbers == [*range(1, len(numbers) + 1)]
    if is_counted and all(re.fullmatch(r"\d(,\d\d?|[, ][1-9]\d\d)", text) for text in texts):
        raise rows[0].refusal(f"may be one amount, or a rank and a stack. {_REMEDY}")
    are_seats = numbers[1:] and numbers == sorted({*numbers} & {*range(11)})
    are_amounts = all(re.fullmatch(r"\d([, ]\d{3})+", text) for text in texts)
    is_marked = not are_amounts if is_counted else are_seats and re.search(r"\b[^\W\d]", texts[0])
    return [re.sub(r"^\d+", r"\g<0>. ", text) if is_marked else text for text in texts]


def _form(line: re.Match[str]) -> tuple[object, ...]:
    """What the lines of one list have in common."""
    rank = re.sub(rf"(?i)\d+{ORDINAL}?", "0", line["rank"] or "").lower()
    link = re.sub("[–—]", "-", line["link"] or "")[:1]
    return rank, link, bool(line["blinds"]), bool(MONEY.search(line["amount"]))


def _check_players(players: Sequence[tuple[Row, re.Match[str]]]) -> None:
    """The lines must be alike, and leave no doubt which number is the chips."""
    forms, link = [_form(line) for _, line in players], players[0][1]["link"] or ""
    usual = forms[-1] if forms[1:2] == forms[-1:] else forms[0]
    numbered = [bool(NUMBER_IN_NAME.match(line["name"] or "")) for _, line in players]
    # `Ann 12 500` may be two columns. `Bo 830 000` in the same list shows that it isn't.
    may_split = link in (" ", ",") and not any(f"{link}0" in x["amount"] for _, x in players)
    for (row, line), form, has_number in zip(players, forms, numbered, strict=True):
        rank, name, amount = line["rank"] or "", line["name"] or "", line["amount"]
        if form != usual:
            raise row.refusal(f"is not written like the other lines. {_REMEDY}")
        is_prize = MONEY.search(amount) and re.match(r"#?\d", rank) and not line["blinds"]
        if is_prize or (re.search(rf"(?i)\d{ORDINAL}", rank) and not name):
            raise row.refusal(f"may be a prize. {_REMEDY}")
        is_two = re.search(rf"\d{link}\d" if may_split else r"^\d+,\d{4}", amount)
        if is_two or (has_number and (link[:1] in " ,([" or all(numbered))):
            raise row.refusal(f"may have two numbers, and either may be the chips. {_REMEDY}")
        if not rank and link in ("", " ") and re.fullmatch(r"20[1-3]\d", amount):
            raise row.refusal(f"may be a title with its year. {_REMEDY}")


def seated_players(lines: Sequence[Row]) -> list[Entry]:
    """The players of a hand history. There are none if the lines are something else."""
    seats = [row for row in lines if re.match(r"(?i)seat #?\d+ ?[-:]|.*in chips\)", row.text)]
    found = {row: match for row in seats if (match := _SEAT.fullmatch(row.text[:200]))}
    # In a list such as `Seat 1: Ann 1,500 (15)`, the bracket doesn't hold the chips.
    names = [match["name"] for match in found.values()]
    if any(_HAND_PHRASE.search(row.text) for row in lines):
        if len(seats) > 1 and not found:  # as in `Seat 1: Ann - $10`
            return listed_players(seats)[0]
        is_hand = not all(re.search(r"\d,\d{3}$", name) for name in names)
    else:
        is_hand = seats == lines and not all(re.search(r"\W\d+\w?$", name) for name in names)
    entries, taken, in_summary = [], set(), False
    for row in seats if is_hand and len(found) > 1 else ():
        seat, match = "".join(re.findall(r"\d+", row.text)[:1]), found.get(row)
        in_summary |= seat in taken  # the summary lists the seats again
        taken.add(seat)
        if in_summary and match and not _OUTCOME.search(row.text):
            raise row.refusal("begins a second hand. Keep the one to be priced.")
        if match and not in_summary:
            entries.append(Entry(row, match["name"], match["amount"]))
        elif not (in_summary or EMPTY_SEAT.fullmatch(row.text)):
            raise row.refusal("is not a seat. Write it like Seat 1: Ann (1500 in chips).")
    return entries
