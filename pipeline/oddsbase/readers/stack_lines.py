"""Players from lines with no header: a news list, a note of one's own, or a hand history.

The players are the lines that share a shape. Any other line is clearly a remark, or is refused.
"""

import re
from collections import Counter
from fractions import Fraction
from typing import NamedTuple

from oddsbase.errors import InputError
from oddsbase.notation import CURRENCY, SUFFIX, written
from oddsbase.progress import notice
from oddsbase.readers.account import Account
from oddsbase.readers.amounts import is_amount
from oddsbase.readers.prizes import MONEY
from oddsbase.readers.remarks import STAKE, TITLE_WORD, YEAR, is_label, is_remark
from oddsbase.readers.sheets import is_total

# Loose, so that a mistyped amount is found, and then refused.
_DIGITS = rf"[-−']?(?:{CURRENCY} ?)?[-.]?\d[^][ \t()|;\"]*?"
_UNIT = rf"(?:\s(?:{SUFFIX}|{CURRENCY})){{0,2}}"
_SPACED = rf"(?P<amount>{_DIGITS}(?: \d{{3}}[^ \t()|;\"]*?)*{_UNIT})"
_BLINDS = r"[-–\s,/|;]+[\d.,]+ ?(?:bbs?|big blinds?)"
_ASIDE = rf"(?P<aside>(?:\s*[(\[][^()]*[)\]]|{_BLINDS}|[\t;|,]\D+$)*)"
_NO_BRACKETED_AMOUNT = r"(?!\s*[(\[][\d\s.,$€£km]+[)\]])"
# By what links a name to its amount.
_SHAPES = {
    "bare": rf'(?P<name>)"?(?!\d,\d{{4}}|[^(]*[\t;|,] *[^\W\d]){_SPACED}"?{_NO_BRACKETED_AMOUNT}',
    "sign": rf'(?P<name>.+?) *(?:[:=\t;|–—]| - |\.\.+)[\s;|]*"?{_SPACED}"?',
    "space": rf"(?P<name>.*?[^\s,])(?: |(?<!\d)\s)+(?P<amount>{_DIGITS}{_UNIT})"
    + _NO_BRACKETED_AMOUNT,
    "comma": r'(?!.*[\t;|])(?P<name>.+?), *"?'
    rf'(?P<amount>(?<=").+(?=")|(?!0\d|\d+[a-z]\w+,\d|[^(]*,\d\d?\b){_DIGITS}{_UNIT})"?',
    "bracket": rf"(?P<name>.+?)\s*[(\[]\s*{_SPACED}(?: in chips)?\s*[)\]]",
    "reversed": rf"(?!1 ){_SPACED}(?:[\s,;|:–—]| -)+(?P<name>\d*[^\W\d][^(]*)",
}
# A seat, a rank, a bullet, or the time of a message.
_MARKER = re.compile(
    r"(?i)((?P<seat>seat #?\d+) ?[-:.)–]?|#\d+[.):]?|\d+((st|nd|rd|th)( place)?[.):]?|[.)])|[-*•]"
    r"|\[?([\d/.-]+,? )?\d\d?(:\d\d)+( ?[ap]m)?(\]|(?= -)))\s+([-–—]\s+)?"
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
_NO_PLAYER = re.compile(r"(?i)(# |//).*|seat #?\d+\W+(empty|open|vacant)( seat)?\W*")
_LAST_NUMBER = re.compile(
    r"(?P<stem>.*[-–\s,;|:]|)[$€£]?(?P<number>\d[\d.,]*[kKmM]?)(?P<rest>\W\D*)?"
)
_LONGEST = 200
_REMEDY = (
    "Write each player the same way, like Ann: 67.6M, or under the header player,stack. "
    "Begin a remark with `# `."
)


class Entry(NamedTuple):
    line: int
    name: str
    amount: str
    aside: str = ""
    """What else the line says of the player, such as a bounty."""
    link: str = ""
    is_marked: bool = False


def seated_players(account: Account) -> list[Entry]:
    """The seat lines of a hand history. There are none if the lines are something else."""
    lines = account.lines
    seats = {n: x for n, x in lines.items() if re.match(r"(?i)seat #?\d+ ?[-:]|.*in chips\)", x)}
    found = {n: match for n, x in seats.items() if (match := _SEAT.fullmatch(x[:_LONGEST]))}
    is_list = all(re.search(r"\d,\d{3}$", match["name"]) for match in found.values())
    if len(found) < 2 or is_list or (seats != lines and not any(map(_HAND.search, lines.values()))):
        return []
    entries, taken, is_over = [], set(), False
    for number, line in seats.items():
        seat, match = "".join(re.findall(r"\d+", line)[:1]), found.get(number)
        is_over |= seat in taken  # the summary lists the seats again
        taken.add(seat)
        if is_over and match and not _SUMMARY.search(line):
            raise InputError(f"line {number}: a second hand begins. Keep the one to be priced.")
        if not is_over and match:
            entries.append(Entry(number, match["name"], match["amount"], match["aside"], "", True))
        elif not (is_over or _NO_PLAYER.fullmatch(line)):
            raise account.refusal(number, "a player", _REMEDY)
    return entries


def listed_players(account: Account) -> list[Entry]:
    """The lines that are players, or their total."""
    lines = {n: line for n, line in account.lines.items() if not _NO_PLAYER.fullmatch(line)}
    # `Ann 1,500` has a space before its amount, but `Seat 1,500` over `Seat 2,300` has a comma.
    readings = (
        [entry for n, line in lines.items() if (entry := _entry(n, line, links))]
        for links in (["space", "comma"], ["comma", "space"])
    )
    found = max(readings, key=lambda x: len({e.name for e in x if is_amount(e.amount)}))
    totals = [e for e in found if is_total(e.name) and not e.is_marked]
    players = [e for e in found if e.is_marked or not (is_total(e.name) or is_label(e.name))]
    if not players:
        return []
    voters = [entry for entry in players if not TITLE_WORD.search(entry.name)] or players
    usual = Counter((e.link, e.is_marked) for e in reversed(voters)).most_common(1)[0][0]
    players = [entry for entry in players if (entry.link, entry.is_marked) == usual]
    while len(players) > 2 and _is_title(players[0], players[1:], account):
        del players[0]
    while len(players) > 2 and _is_title(players[-1], players[:-1], account):
        del players[-1]
    first, last = players[0].line, players[-1].line
    among = {e.line: e for e in found if first < e.line < last}
    for number in sorted(lines.keys() - {entry.line for entry in players + totals}):
        line = lines[number]
        if entry := among.get(number):
            is_other = is_label(entry.name) and (entry.link, entry.is_marked) != usual
        elif usual[1] and _MARKER.match(line):
            is_other = False
        else:  # words alone may be a player whose stack is missing, if they adjoin the list
            adjoins = first < number <= last + 1 or (number + 1 == first and ": " in line)
            is_apart = number < first and number + 1 not in lines
            number_like = r"\d[\d,.]{2}|\d[km]" if is_apart else r"\d"  # a title's is small
            is_other = is_remark(line) or not (adjoins or re.search(number_like, line, re.I))
        if not is_other:
            raise account.refusal(number, "a player", _REMEDY)
    return sorted(_plainly_named(players) + totals)


def _entry(number: int, line: str, links: list[str]) -> Entry | None:
    if len(line) > _LONGEST or re.search(r"(?i)( [012]\d:[0-5]\d|^(day|page) \d\d?)$", line):
        return None
    marker = _MARKER.match(line)
    rest = line[marker.end() :] if marker else line
    if re.search(r"\d 0\d\d\b", rest):  # only a group of thousands begins with 0
        rest = re.sub(r"(?<=\d) (?=\d{3}\b)", "\u00a0", rest)
    entries = []
    for link in ("bare", "sign", *links, "bracket", "reversed"):
        if match := re.fullmatch(_SHAPES[link] + _ASIDE, rest, re.IGNORECASE):
            name = match["name"].strip('"*:,; \t') or (marker and marker["seat"]) or ""
            if marker or len(name.split()) < 7:  # more words make a sentence
                entries.append(
                    Entry(number, name, match["amount"], match["aside"], link, bool(marker))
                )
    return max(entries, key=lambda entry: is_amount(entry.amount), default=None)


def _is_title(entry: Entry, others: list[Entry], account: Account) -> bool:
    """Whether the first or last of a list is a title, like `Friday Deepstack 2024`.

    Names are odd, so one odd thing only has it pointed out. Two make it doubtful, and refused.
    """
    if entry.is_marked:
        return False
    plain = [other for other in others if not TITLE_WORD.search(other.name)]
    own, shortest = _size(entry), min(map(_size, plain or others))
    rows, is_first = {other.line for other in others}, entry.line < others[0].line
    is_apart = not {entry.line - 1, entry.line + 1} & rows and others[0].line + 1 in rows
    is_year = bool(re.fullmatch(YEAR, entry.amount))
    has_word = bool(plain and TITLE_WORD.search(entry.name))
    if has_word and (is_year or (is_apart and is_first) or not is_amount(entry.amount)):
        return True
    may_be_stake = STAKE.fullmatch(entry.name) and own < shortest
    if may_be_stake and "blind" in account.lines.get(entry.line - 1, "").lower():
        return True
    forms = [(bool(MONEY.search(e.amount)), e.amount[-1].isalpha()) for e in [entry, *others]]
    is_small = 0 < (20 if may_be_stake else 100) * own < shortest
    oddities = has_word + is_apart + is_year + (is_small or forms[0] not in forms[1:])
    is_phrase = all(len(entry.name.split()) > len(other.name.split()) for other in others)
    is_phrase |= is_first and len(entry.amount) < 3  # as in Room 12
    if oddities + (is_phrase and entry.link == "space" and (is_year or is_apart or is_small)) > 1:
        raise account.refusal(entry.line, "a player", _REMEDY)
    if oddities:
        notice(f"Line {entry.line}, {entry.name!r}, is read as a player. `# ` makes it a remark.")
    return False


def _size(entry: Entry) -> Fraction:
    number = written(entry.amount)
    return max(number.readings.values()) if number else Fraction(0)


def _plainly_named(players: list[Entry]) -> list[Entry]:
    """A number in a name may be a rank, another amount, or a part of the stack."""
    ranks = [int(x[1]) for e in players if (x := re.match(r"(\d{1,3})(?:[\s,;|]|$)", e.name))]
    if len(ranks) == len(players) and ranks == sorted(set(ranks)) and ranks[0] < 10:
        players = [e._replace(name=re.sub(r"^\d+[\s,;|]*", "", e.name)) for e in players]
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
