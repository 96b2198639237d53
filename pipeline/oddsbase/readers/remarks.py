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
_LABEL = re.compile(
    r"(total_|current_)?((average|avg)(_stack|_chips|_chip_count)?|(big_|small_)?blinds?(_antes?)?"
    r"|ante|level|day|table|event|hand|page|round|tournament|prize_?pool|buy_?in|date|time|entries"
    r"|entrants|players(_left|_remaining)?|remaining|final_table|main_event|chip_counts?)(_\d+)*"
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
