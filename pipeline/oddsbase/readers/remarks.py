"""The lines around a list of chips or prizes that are clearly not part of it."""

import re

from oddsbase.notation import CURRENCY
from oddsbase.readers.sheets import column_name

YEAR = re.compile(r"199\d|20(?!00)[0-3]\d")
TITLE_WORD = re.compile(
    r"(?i)\b(poker|tourn\w+|event|final|table|deepstack|freezeout|freeroll|turbo|series|classic"
    r"|open|champion\w+|hold.?em|nlhe?|wsop|wpt|ept|game|night|(mon|tues|wednes|thurs|fri|satur"
    r"|sun|)day|level|blinds|counts?|stacks?|players?|name|standings|results|break|prizes?|payouts?"
    r"|january|february|march|april|june|july|august|(septem|octo|novem|decem)ber)\b"
)
# A label is made of these words alone, with at least one of the figures.
_FIGURE = (
    r"average|avg|blinds?|bb|sb|antes?|level|stacks?|counts?|prize_?pool|prizes?|payouts?|pay_jump"
    r"|min_cash|bubble|bount(y|ies)|pot|guarantee|gtd|buy_?in|rebuys?|add_?ons?|entries|entrants"
    r"|players|places_paid|remaining|day|week|season|date|time|table|event|hand|page|round|top"
    r"|tournament"
)
_QUALIFIER = r"total|current|next|starting|big|small|chips?|left|final|main|first|number|of"
_LABEL = re.compile(
    rf"(({_QUALIFIER})_)*({_FIGURE})(_({_FIGURE}|{_QUALIFIER}|\d+))*"
    r"|(last_)?(updated|source|note|posted|exported|generated|printed|chip_leader)(_.*)?"
)
_NO_STACK = re.compile(
    rf"(?i)\b\d+([-/.:]\d+){{2}}|\b\d+:\d\d|#\d+|{CURRENCY} ?\d\S*|\b({YEAR.pattern})\b"
)


def is_label(name: str) -> bool:
    """Whether this is the name of another figure than a stack, such as `Level` or `Blinds`."""
    return bool(_LABEL.fullmatch(column_name(name)))


def is_remark(line: str) -> bool:
    """A title, a labelled figure, or a sentence whose only numbers are dates, times and money."""
    if TITLE_WORD.search(line) or is_label(re.split(r"[:\d]", line)[0]):
        return True
    rest = _NO_STACK.sub("", line)
    return not re.search(r"\b\d", rest) and (rest != line or len(re.findall(" [a-z]", line)) > 1)
