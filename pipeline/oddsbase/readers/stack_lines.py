"""Players from lines with no header: a news list, a note of one's own, or a hand history.

The players are the lines that share a shape. Any other line is clearly a remark, or is refused.
"""

import re
from collections import Counter
from typing import NamedTuple

from oddsbase.errors import InputError
from oddsbase.notation import CURRENCY, SUFFIX, written
from oddsbase.readers.amounts import is_amount
from oddsbase.readers.remarks import TITLE_WORD, YEAR, is_label, is_remark
from oddsbase.readers.sheets import is_total

Lines = dict[int, str]

# Loose, so that a mistyped amount is found, and then refused.
_DIGITS = rf"[-−']?(?:{CURRENCY} ?)?[-.]?\d[^][ \t()|;\"]*?"
_UNIT = rf"(?:\s(?:{SUFFIX}|{CURRENCY})){{0,2}}"
_SPACED = rf"(?P<amount>{_DIGITS}(?: \d{{3}}[^ \t()|;\"]*?)*{_UNIT})"
_BLINDS = r"[-–\s,/|;]+[\d.,]+ ?(?:bbs?|big blinds?)"
_ASIDE = rf"(?P<aside>(?:\s*[(\[][^()]*[)\]]|{_BLINDS}|[\t;|,]\D+$)*)"
_NO_BRACKETED_AMOUNT = r"(?!\s*[(\[][\d\s.,$€£km]+[)\]])"
# By what links a name to its amount.
_SHAPES = {
    "bare": r'(?P<name>)"?(?!\d,\d{4}|[^(]*[:=]|\d+[a-z]{2}.*\d|[^(]*[\t;|,] *[^\W\d])'
    rf'{_SPACED}"?{_NO_BRACKETED_AMOUNT}',
    "sign": rf'(?P<name>.+?) *(?:[:=\t;|–—]| - |\.\.+)[\s;|]*"?{_SPACED}"?',
    "space": rf"(?P<name>.*?[^\s,])(?: |(?<!\d)\s)+(?P<amount>{_DIGITS}{_UNIT})"
    + _NO_BRACKETED_AMOUNT,
    "comma": r'(?!.*[\t;|])(?P<name>.+?), *"?'
    rf'(?P<amount>(?<=").+(?=")|(?!0\d|[^(]*,\d\d?\b){_DIGITS}{_UNIT})"?',
    "bracket": rf"(?P<name>.+?)\s*[(\[]\s*{_SPACED}(?: in chips)?\s*[)\]]",
    "reversed": rf"(?!1 ){_SPACED}(?:[\s,;|:–—]| -)+(?P<name>\d*[^\W\d][^(]*)",
}
_MARKER = re.compile(
    r"(?i)((?P<seat>seat #?\d+) ?[-:.)–]?|#\d+[.):]?|\d+((st|nd|rd|th)( place)?[.):]?|[.)])|[-*•])"
    r"\s+([-–—]\s+)?"
)
_SEAT = re.compile(
    rf"(?i)seat #?\d+ ?[-:] *(?P<name>.+?) ?\( *{_SPACED}(?<!bb)(?: in chips)? *"
    r"(?P<aside>(?:, [^()]*)?\)(?:\D*|[^()]*bounty.*))"
)
_HAND = re.compile(
    r"(?i)in chips|\bposts\b|\*\* ?(hole|dealing|summary)|hand ?(#|history|id)|is the button"
    r"|: (folds|calls|raises)"
)
_SUMMARY = re.compile(r"(?i)\b(won|lost|collected|folded|showed|mucked)\b")
_EMPTY_SEAT = re.compile(r"(?i)seat #?\d+\W+(empty|open|vacant)( seat)?\W*")
_LAST_NUMBER = re.compile(
    r"(?P<stem>.*[-–\s,;|:]|)[$€£]?(?P<number>\d[\d.,]*[kKmM]?)(?P<rest>\W\D*)?"
)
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

    @property
    def shape(self) -> tuple[str, bool]:
        return self.link, self.is_marked


def seated_players(lines: Lines) -> list[Entry]:
    """The seat lines of a hand history. There are none if the lines are something else."""
    seats = {n: x for n, x in lines.items() if re.match(r"(?i)seat #?\d+ ?[-:]", x)}
    found = {n: match for n, x in seats.items() if (match := _SEAT.fullmatch(x[:_LONGEST]))}
    is_list = all(re.search(r"\d,\d{3}$", match["name"]) for match in found.values())
    if len(found) < 2 or is_list or (seats != lines and not any(map(_HAND.search, lines.values()))):
        return []
    if stray := [n for n, line in lines.items() if n not in seats and "in chips)" in line]:
        raise _unreadable(stray[0], lines)
    entries, taken, is_over = [], set(), False
    for number, line in seats.items():
        seat, match = re.findall(r"\d+", line)[0], found.get(number)
        is_over |= seat in taken  # the summary lists the seats again
        taken.add(seat)
        if is_over and match and not _SUMMARY.search(line):
            raise InputError(f"line {number}: a second hand begins. Keep the one to be priced.")
        if not is_over and match:
            entries.append(Entry(number, match["name"], match["amount"], match["aside"], "", True))
        elif not (is_over or _EMPTY_SEAT.fullmatch(line)):
            raise _unreadable(number, lines)
    return entries


def listed_players(lines: Lines) -> list[Entry]:
    """The lines that are players, or their total."""
    lines = {
        number: line
        for number, line in lines.items()
        if not (line.startswith(("# ", "//")) or _EMPTY_SEAT.fullmatch(line))
    }
    # `Ann 1,500` has a space before its amount, but `Seat 1,500` over `Seat 2,300` has a comma.
    readings = (
        {n: entry for n, line in lines.items() if (entry := _entry(n, line, links))}
        for links in (["space", "comma"], ["comma", "space"])
    )
    found = max(readings, key=lambda x: len({e.name for e in x.values() if is_amount(e.amount)}))
    plain = [entry for entry in found.values() if not entry.is_marked]
    totals = {e.line: e for e in plain if is_total(e.name)}
    labels = {e.line for e in plain if is_label(e.name) and not _is_named_ante(e, lines)}
    players = [e for n, e in found.items() if n not in labels and n not in totals]
    if not players:
        return []
    voters = [entry for entry in players if not TITLE_WORD.search(entry.name)] or players
    usual = Counter(entry.shape for entry in reversed(voters)).most_common(1)[0][0]
    players = [entry for entry in players if entry.shape == usual]
    for end in (0, -1):
        while len(players) > 2 and _is_title(
            players[end], players[1:] if end == 0 else players[:-1], lines
        ):
            players.pop(end)
    first, last = players[0].line, players[-1].line
    for number in sorted(lines.keys() - totals.keys() - {entry.line for entry in players}):
        line, entry = lines[number], found.get(number)
        if entry and first < number < last:
            is_other = number in labels and entry.shape != usual
        elif usual[1] and _MARKER.match(line):
            is_other = False
        else:  # words alone may be a player whose stack is missing, if they adjoin the list
            adjoins = first < number <= last + 1 or (number + 1 == first and ": " in line)
            is_apart = number < first and number + 1 not in lines
            number_like = r"\d[\d,.]{2}|\d[km]" if is_apart else r"\d"  # a title's is small
            is_other = is_remark(line) or not (adjoins or re.search(number_like, line, re.I))
        if not is_other:
            raise _unreadable(number, lines)
    return sorted([*_checked_names(_without_ranks(players)), *totals.values()])


def _entry(number: int, line: str, links: list[str]) -> Entry | None:
    if len(line) > _LONGEST or re.search(r" [012]\d:[0-5]\d$", line):  # a time of day
        return None
    marker = _MARKER.match(line)
    rest = line[marker.end() :] if marker else line
    if re.search(r"\d 0\d\d\b", rest):  # only a group of thousands begins with 0
        rest = re.sub(r"(?<=\d) (?=\d{3}\b)", "\u00a0", rest)
    for link in ("bare", "sign", *links, "bracket", "reversed"):
        if match := re.fullmatch(_SHAPES[link] + _ASIDE, rest, re.IGNORECASE):
            name = match["name"].strip('"*:,; \t') or (marker and marker["seat"]) or ""
            is_sentence = len(name.split()) > 6 and not marker
            entry = Entry(number, name, match["amount"], match["aside"], link, bool(marker))
            return None if is_sentence else entry
    return None


def _is_named_ante(entry: Entry, lines: Lines) -> bool:
    """Ante is also a first name. As a stake, it comes with blinds, and isn't above them."""
    if entry.name.lower() != "ante":
        return False
    stakes = re.findall(r"\d[\d,.]*k?", " ".join(x for x in lines.values() if "blind" in x.lower()))
    own, *blinds = (
        max(n.readings.values()) if (n := written(x)) else 0 for x in [entry.amount, *stakes]
    )
    return own > max(blinds, default=-1)


def _is_title(entry: Entry, others: list[Entry], lines: Lines) -> bool:
    """Whether the first or last of a list is a title, like `Friday Deepstack 2024`.

    One odd thing about it isn't enough, since names are odd. Two make it doubtful, and refused.
    """
    if entry.is_marked:
        return False
    amount, length = entry.amount, len(entry.name.split())
    is_year = bool(YEAR.fullmatch(amount))
    is_apart = not {entry.line - 1, entry.line + 1} & lines.keys() and others[0].line + 1 in lines
    has_word = bool(TITLE_WORD.search(entry.name)) and not TITLE_WORD.search(others[0].name)
    if has_word and (is_year or is_apart or not is_amount(amount)):
        return True
    is_unlike = amount.isdigit() and len(amount) != 3
    is_unlike &= all(not x.amount.isdigit() or len(x.amount) > len(amount) + 1 for x in others)
    is_tiny = len(amount) < 3 and (is_apart or all(len(other.amount) > 4 for other in others))
    is_longer = all(length > len(other.name.split()) for other in others)
    is_wordy = has_word or (entry.link == "space" and (is_longer or is_tiny))
    if is_year + is_apart + is_unlike + is_wordy > 1:
        raise _unreadable(entry.line, lines)
    return False


def _without_ranks(players: list[Entry]) -> list[Entry]:
    """`1 Ann` over `2 Bo` are ranks or seats, but `50 Cent` among others is a name."""
    ranks = [re.match(r"(\d{1,3})(?:[\s,;|]+|$)", entry.name) for entry in players]
    numbers = [int(rank[1]) for rank in ranks if rank]
    if not all(ranks) or numbers != sorted(set(numbers)) or numbers[0] > 9:
        return players
    return [e._replace(name=re.sub(r"^\d+[\s,;|]*", "", e.name)) for e in players]


def _checked_names(players: list[Entry]) -> list[Entry]:
    """A number in a name may be another amount, or a part of the stack."""
    numbered = [(e, name) for e in players if (name := _LAST_NUMBER.fullmatch(e.name))]
    is_series = len({name["stem"] for _, name in numbered}) == 1 < len(numbered)  # Player 1, 2, …
    for entry, name in numbered:
        is_column = re.search(r"([\t,;|:–]| -) *$", name["stem"])
        is_last_word = entry.link == "space" and name["stem"] and not name["rest"]
        is_split = is_last_word and re.fullmatch(r"\d{3}\D*", entry.amount)
        is_common = 2 * len(numbered) > len(players) and entry.link != "sign"
        is_doubtful = is_split or is_common or not name["number"].isdigit()
        if is_column or (is_doubtful and not (is_series and len(name["number"]) < 3)):
            raise InputError(
                f"line {entry.line}: can't tell where the names end, or which column has the "
                "chips. Write Ann: 12 500, or head the columns player and stack."
            )
    return [entry._replace(name=re.split(r"[\t;|]", entry.name)[0]) for entry in players]


def _unreadable(number: int, lines: Lines) -> InputError:
    return InputError(
        f"line {number}: can't tell whether {lines[number][:60]!r} is a player. Write each player "
        "the same way, like Ann: 67.6M, or under the header player,stack. Begin a remark with `# `."
    )
