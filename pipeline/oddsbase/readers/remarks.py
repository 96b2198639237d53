"""The words and numbers by which a line around a list is known to be no part of it."""

import re

from oddsbase.notation import CURRENCY
from oddsbase.readers.sheets import column_name

YEAR = r"199\d|20(?!00)[0-3]\d"
# Nobody is named after a figure, but somebody may be named Ante, April or Poker Pete.
_FIGURE = (
    r"average|avg|blinds?|level|stacks?|counts?|prize_?pool|prizes?|payouts?|min_cash|bubble|pot"
    r"|bount(y|ies)|guarantee|gtd|buy_?in|rebuys?|add_?ons?|entries|entrants|players|round"
    r"|remaining|week|season|date|time|table|event|hand|top|tournament|chip_leader|pay_jump|places_paid"
)
TITLE_WORD = re.compile(
    rf"(?i)\b({_FIGURE}|antes?|bb|sb|page|poker|tourney|final|deepstack|freezeout|freeroll|turbo|series"
    r"|classic|open|champion\w+|hold.?em|nlhe?|wsop|wpt|ept|game|night|player|name|standings"
    r"|results|break|(mon|tues|wednes|thurs|fri|satur|sun|)day|january|february|march|april|june"
    r"|july|august|(septem|octo|novem|decem)ber)\b"
)
_QUALIFIER = r"total|current|next|starting|big|small|chips?|left|final|main|first|number|of"
_LABEL = re.compile(rf"(({_QUALIFIER})_)*({_FIGURE})(_({_FIGURE}|{_QUALIFIER}|ante|\d+))*")
STAKE = re.compile(r"(?i)antes?|[bs]b( ante)?")
NOTE = re.compile(
    r"(?i)\W*(last )?(updated|source|notes?|posted|export(ed)?|generated|created|printed)\b"
)
# Dates, times, money, and numbers that say what they count.
OTHER_NUMBER = re.compile(
    rf"(?i)\b\d+([-/.:])\d+\1\d+(?: [\d:]+)?|\b(19\d\d|{YEAR})\b|{CURRENCY} ?\d\S*"
    r"|\b(ages?|page) [-–\d+]+( of \d+| to \d+)?"
    r"|\b(\d+ ?(-|–|to) ?)?\d+\+? (players?|years|minutes|dice|snakes|chutes|ladders)\b"
)


def is_label(name: str) -> bool:
    """Whether this is the name of another figure than a stack, such as `Level` or `Blinds`."""
    return bool(NOTE.match(name) or _LABEL.fullmatch(column_name(name)))


def is_remark(line: str) -> bool:
    """Whether a line among amounts says what its numbers are before it gives any."""
    rest = re.sub(r"\b\d+:\d\d|#\d+", "", OTHER_NUMBER.sub("", line))
    lead, *amounts = re.split(r"\b\d(?![\d,./k]{0,20} (?:blinds|ante|entr|left|gtd|guar))", rest)
    is_sentence = rest != line or len(re.findall(" [a-z]", line)) > 1
    return bool(TITLE_WORD.search(lead) or is_label(lead)) or (is_sentence and not amounts)
