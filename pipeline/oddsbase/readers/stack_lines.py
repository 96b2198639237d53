"""Players from lines with no header: a news list, a note of one's own, or a hand history."""

import re
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from oddsbase.errors import InputError
from oddsbase.notation import CURRENCY, SUFFIX
from oddsbase.readers.amounts import is_amount
from oddsbase.readers.sheets import column_name, is_total

# Loose, so that a mistyped amount is found, and then refused.
_DIGITS = rf"[-−']?(?:{CURRENCY} ?)?[-.]?\d[^][ \t()|;\"]*?"
_UNIT = rf"(?:\s(?:{SUFFIX}|{CURRENCY})){{0,2}}"
_SPACED = rf"(?P<amount>{_DIGITS}(?: \d{{3}}[^ \t()|;\"]*?)*{_UNIT})"
_ASIDE = (
    r"(?P<aside>(?:\s*[(\[]{}[^()]*[)\]]|[-–\s,/|;]+[\d.,]+ ?b(?:bs?|ig blinds?)|[\t;|,]\D+$)*)"
)
_ANY_ASIDE, _WORDY_ASIDE = _ASIDE.format(""), _ASIDE.format(r"(?![\d\s.,$€£km]+[)\]])")
# By what links a name to its amount.
_SHAPES = {
    "bare": rf'(?P<name>)"?(?!\d,\d{{4}}|.*\d *[\t;|,] *[^\W\d]){_SPACED}"?{_WORDY_ASIDE}',
    "sign": rf'(?P<name>.+?) *(?:[:=\t;|–—]| - |\.\.+)[\s;|]*"?{_SPACED}"?{_ANY_ASIDE}',
    "space": rf"(?P<name>.*?[^\s,])\s+(?P<amount>{_DIGITS}{_UNIT}){_WORDY_ASIDE}",
    "comma": rf'(?P<name>.+?), *"?(?P<amount>(?<=").+(?=")|(?!0\d|[^(]*,\d\d?\b){_DIGITS}{_UNIT})"?'
    + _WORDY_ASIDE,
    "bracket": rf"(?P<name>.+?)\s*[(\[]\s*{_SPACED}(?: in chips)?\s*"
    r"(?P<aside>(?:, [^()]*)?[)\]](?:\D*|[^()]*bounty.*|\W+[\d.,]+ ?bbs?\)?))",
    "reversed": rf"{_SPACED}(?:[\s,;|:–—]| -)+(?P<name>[^\W\d].*)(?P<aside>)",
}
_MARKER = re.compile(
    r"(?i)(?:seat #?\d+ ?[-:.)–]?|#\d+[.):]?|\d{1,4}(?:(?:st|nd|rd|th)(?: place)?[.):]?|[.)])|[-*•])"
    r"\s+(?:[-–—]\s+)?"
)
_SEAT = re.compile(r"(?i)seat #?(\d+) ?[-:]")
_HAND = re.compile(
    r"(?im)\bposts?\b|\*\* ?(hole|dealing|summary)|\bhand ?(#|history|id)|is the button|: folds"
)
_RESULT = re.compile(r"(?i)\b(won|lost|collected|folded|showed|mucked|button|blind)\b")
LABEL = re.compile(
    r"(total_|current_)?((average|avg)(_stack|_chips|_chip_count)?|(big_|small_)?blinds?(_antes?)?"
    r"|ante|level|day|table|event|hand|page|round|tournament|prize_?pool|buy_?in|date|time|entries"
    r"|entrants|players(_left|_remaining)?|remaining|final_table|main_event|chip_counts?)(_\d+)*"
    r"|(last_)?(updated|source|note|posted|exported|generated|printed|chip_leader)(_.*)?"
)
_TITLE_WORD = re.compile(
    r"(?i)\b(poker|tourn\w+|event|final|table|deepstack|freezeout|freeroll|turbo|series|classic|open"
    r"|champion\w+|hold.?em|nlhe?|wsop|wpt|ept|game|night|(mon|tues|wednes|thurs|fri|satur|sun|)day"
    r"|level|blinds|counts?|stacks?|players?|name|standings|results|break|prizes?|payouts?"
    r"|jan(uary)?|feb(ruary)?|march|april|june|july|august|(septem|octo|novem|decem)ber)\b"
)
_YEAR = re.compile(r"199\d|20(?!00)[0-3]\d")
_NO_STACK = re.compile(
    rf"(?i)\d+([-/.:]\d+){{2}}|\d+:\d\d|#\d+|{CURRENCY} ?\d\S*|\b({_YEAR.pattern})\b"
)
_ENDS_IN_NUMBER = re.compile(r"(?:^|[-\s,;|:])[$€£]?(\d[\d.,]*[kKmM]?)$")
_LONGEST = 200


class Entry(NamedTuple):
    line: int
    name: str
    amount: str
    aside: str = ""
    """What else the line says of the player, such as a bounty."""
    link: str = ""
    is_marked: bool = False
    """Whether a seat, a rank or a bullet comes first."""


def listed_players(lines: dict[int, str]) -> list[Entry]:
    """The lines that are players or their total. One that may be either is refused."""
    lines = {n: line for n, line in lines.items() if not line.startswith(("# ", "//"))}
    if is_hand(lines):
        return _seats(lines)
    # `Ann 1,500` has a space before its amount, but `Seat 1,500` over `Seat 2,300` has a comma.
    orders = (["space", "comma"], ["comma", "space"])
    readings = [
        [entry for item in lines.items() if (entry := _entry(*item, ["bare", "sign", *order]))]
        for order in orders
    ]
    found = max(readings, key=lambda read: len({e.name for e in read if is_amount(e.amount)}))
    entries = _the_list(found, lines)
    if [(e.link, e.amount) for e in entries[:2]] == [("reversed", "1"), ("reversed", "2")]:
        raise _unreadable(entries[0].line, lines[entries[0].line])
    if entries:
        _check_other_lines(entries, lines, {entry.line for entry in found})
    return _checked_names(_without_ranks(entries))


def is_hand(lines: dict[int, str]) -> bool:
    seats, text = sum(bool(_SEAT.match(line)) for line in lines.values()), _text(lines)
    return seats > 1 and bool(_HAND.search(text) or seats == len(lines) == text.count(" in chips"))


def is_remark(text: str) -> bool:
    """Whether a line that gives no player in the usual way is clearly something else."""
    if _TITLE_WORD.search(text) or LABEL.fullmatch(column_name(re.split(r"[:\d]", text)[0])):
        return True
    rest = _NO_STACK.sub("", text)
    return not re.search(r"\b\d", rest) and (len(text.split()) > 2 or rest != text)


def _text(lines: dict[int, str]) -> str:
    return "\n".join(lines.values())


def _seats(lines: dict[int, str]) -> list[Entry]:
    """A hand's seat lines. They come again in its summary, and then without the stacks."""
    entries: dict[str, Entry | None] = {}
    for number, line in lines.items():
        if not (seat := _SEAT.match(line)):
            continue
        entry = _entry(number, line, ["bracket", "bare", "sign", "space"])
        if seat[1] in entries or "" in entries:
            entries[""] = None
            if entry and entry.link == "bracket" and not _RESULT.search(line):
                raise InputError(f"line {number}: a second hand begins. Keep the one to be priced.")
        elif entry or re.search(r"(?i)[-:] *\(?(empty|open|vacant)( seat)?\)?$", line):
            entries[seat[1]] = entry
        else:
            raise _unreadable(number, line)
    return [entry for entry in entries.values() if entry]


def _entry(number: int, line: str, links: list[str]) -> Entry | None:
    if len(line) > _LONGEST:
        return None
    marker = _MARKER.match(line)
    rest = line[marker.end() :] if marker else line
    first = ["bracket"] if " in chips" in line else []
    if re.search(r"\d 0\d\d\b", rest):  # only a group of thousands begins with 0
        rest = re.sub(r"(?<=\d) (?=\d{3}\b)", "\u00a0", rest)
    for link in (*first, *links, "bracket", "reversed"):
        match = re.fullmatch(_SHAPES[link], rest, re.IGNORECASE)
        if not match or (link == "bare" and re.search(r"\D,|[:=]", match["amount"])):
            continue
        name = match["name"].strip('":,; \t')
        if len(name.split()) > 6 and not marker:
            return None
        if not name and marker and _SEAT.match(line.replace(marker[0], marker[0].strip() + ":")):
            name = marker[0].strip(" \t-:.)–")
        return Entry(number, name, match["amount"], match["aside"], link, bool(marker))
    return None


def _the_list(found: list[Entry], lines: dict[int, str]) -> list[Entry]:
    """Leave out what has the shape of a player but isn't one, such as `Level 12`."""
    has_blinds = "blind" in _text(lines).lower()  # Ante is also a first name
    labels = {
        e.line
        for e in found
        if not e.is_marked
        and LABEL.fullmatch(column_name(e.name))
        and (has_blinds or column_name(e.name) != "ante")
    }
    totals = [e for e in found if is_total(e.name) and not e.is_marked]
    players = [e for e in found if e.line not in labels and e not in totals]
    if not players:
        return []
    usual = Counter((e.link, e.is_marked) for e in players).most_common(1)[0][0]
    for end in (0, -1):
        while len(players) > 2 and _is_title(players[end], players, usual, lines):
            players.pop(end)
    for e in found:
        is_inside = players[0].line < e.line < players[-1].line
        is_usual = (e.link, e.is_marked) == usual
        is_odd = not is_usual and (e.link in ("bare", "reversed") or e.is_marked != usual[1])
        if is_inside and (is_usual if e.line in labels else is_odd and e not in totals):
            raise _unreadable(e.line, lines[e.line])
    return sorted(players + totals)


def _is_title(
    entry: Entry, players: list[Entry], usual: tuple[str, bool], lines: dict[int, str]
) -> bool:
    """Whether the first or last of a list is a title, like `Friday Deepstack 2024`."""
    rest = [other for other in players if other is not entry]
    is_year = bool(_YEAR.fullmatch(entry.amount))
    has_word = bool(_TITLE_WORD.search(entry.name)) and not all(
        _TITLE_WORD.search(other.name) for other in rest
    )
    if (entry.link, entry.is_marked) != usual:
        if not entry.is_marked and (is_year or has_word or is_remark(lines[entry.line])):
            return True
        raise _unreadable(entry.line, lines[entry.line])
    if entry.is_marked or (is_year and has_word):
        return not entry.is_marked
    is_longer = all(len(entry.name.split()) > len(other.name.split()) for other in rest)
    is_unlike = entry.amount.isdigit() and len(entry.amount) != 3
    is_unlike &= all(
        not other.amount.isdigit() or len(other.amount) > len(entry.amount) + 1 for other in rest
    )
    is_apart = not {entry.line - 1, entry.line + 1} & lines.keys()
    is_apart &= any(b.line - a.line == 1 for a, b in pairwise(rest))
    is_tiny = re.fullmatch(r"\d\d?", entry.amount) and all("," in x.amount for x in rest)
    is_longer |= bool(is_tiny) and entry.link == "space"
    if is_year + is_unlike + is_apart + (has_word or is_longer) > 1 or not is_amount(entry.amount):
        if has_word and (is_apart or not is_amount(entry.amount)):
            return True
        if is_amount(entry.amount):
            raise _unreadable(entry.line, lines[entry.line])
    return False


def _check_other_lines(entries: list[Entry], lines: dict[int, str], shaped: set[int]) -> None:
    first, last = entries[0], entries[-1]
    for number, line in lines.items():
        if number in shaped:
            continue
        is_like = first.is_marked and _MARKER.match(line)
        if is_like and re.search(r"(?i)\b(empty|open|vacant)\W*$", line):
            continue
        is_beside = first.line - 1 <= number <= last.line + 1
        is_like = is_like or (is_beside and ":" in lines[first.line] and re.search(r": \w+$", line))
        is_wordy = not re.search(r"\d", line) and not first.line < number <= last.line + 1
        if (is_like and not (is_remark(line) and not first.is_marked)) or not (
            is_wordy or is_remark(line)
        ):
            raise _unreadable(number, line)


def _without_ranks(entries: list[Entry]) -> list[Entry]:
    """`1 Ann` over `2 Bo` are ranks or seats, but `50 Cent` among others is a name."""
    players = [entry for entry in entries if not is_total(entry.name)]
    ranks = [re.match(r"(\d{1,3})(?:[\s,;|]+|$)", entry.name) for entry in players]
    numbers = [int(rank[1]) for rank in ranks if rank]
    if not all(ranks) or numbers != sorted(set(numbers)) or numbers[:1] > [9]:
        return entries
    return [e._replace(name=re.sub(r"^\d+[\s,;|]*", "", e.name)) for e in entries]


def _checked_names(entries: list[Entry]) -> list[Entry]:
    """A name that ends in a number may be a name and another amount, or part of one."""
    ending = [(e, end) for e in entries if (end := _ENDS_IN_NUMBER.search(e.name))]
    stems = {e.name[: end.start(1)] for e, end in ending}
    for entry, end in ending:
        if re.search(r"[\t,;|]\s*[$€£]?$", entry.name[: end.start(1)]):
            raise InputError(
                f"line {entry.line}: can't tell which column has the chips. Head it with the word "
                "stack."
            )
        is_split = entry.link == "space" and re.fullmatch(r"\d{3}\D*", entry.amount) and end.start()
        is_common = 2 * len(ending) > len(entries) and entry.link != "sign"
        is_numbered = len(stems) == 1 < len(ending) and len(end[1]) < 3  # Player 1, Player 2
        if (is_split or is_common or not end[1].isdigit()) and not is_numbered:
            raise InputError(
                f"line {entry.line}: can't tell where the names end. Put a colon after each, and "
                "then only the chips: Ann: 12 500."
            )
    return [entry._replace(name=re.split(r"[\t;|]", entry.name)[0]) for entry in entries]


def _unreadable(number: int, line: str) -> InputError:
    return InputError(
        f"line {number}: can't tell whether {line[:60]!r} is a player. Write each player the same "
        "way, like Ann: 67.6M, or under the header player,stack. Put # and a space before a remark."
    )
