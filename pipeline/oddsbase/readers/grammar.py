"""The words and the forms of lines that lists of stacks and prizes may have: see docs/input.md.

The release's page reads a pasted list by these same patterns, so keep to the syntax that JavaScript
shares. It matches each of them in any case.
"""

import re

from oddsbase.notation import CURRENCY, SUFFIX

# Amounts.

# What a shell leaves of an unquoted $25,000 or $6M.
TRUNCATED = re.compile(rf"(?i)0\d.*|0?,\d{{3}}.*|{SUFFIX}|")
UNIT = re.compile(r"(?i)%|bb|blind")
MONEY = re.compile(rf"(?i){CURRENCY} ?\d|\d[kmb]? ?(?:{CURRENCY}|%)(?!\w)")

# 415,00 may be a mistyped 415,000, so it doesn't prove that commas mark decimals.
MAYBE_MISTYPED = re.compile(r"[1-9]\d{0,2}(,\d\d|,\d{4}|\.\d0|\.\d{3}0)")
SCALED_GROUP = re.compile(r"(?i)\.\d{3} ?[kmt]|,\d{3} ?m")

# Words that name no player.

TOTAL = (
    r"((grand|sub|chips?) ?)?(totals?|sum|summe|gesamt|totale|totaal|suma)"
    r"( ([0-9]+|of|all|chips?|stacks?|players|count|in play))*|all players|chips in play"
)

MEAN = r"(average|avg|mean)( stack| chips)?"
# "(BB ante)" and "(BB 200)" give the blinds, and no unit.
UNIT_IN_WORDS = re.compile(
    r"(?i)(\bin |\((?!bb ante|bb[ :=]*\d))(thousands|millions|big blinds|bbs?|k)\b"
)
SCALED = re.compile(r"(?i)\d ?(k|m|bb)\b")
# A name with one of these words is refused, never dropped, so a wrong entry loses no player.
LABEL_WORD = re.compile(
    r"\b((blind|ante|level|bet|stake|pot|prize|payout|place|buy ?in|rebuy|add ?on|total|stack)s?"
    r"|(prize)?pool|bount(y|ies)|entries|entrants|runners|players|remaining|left|average|avg|mean"
    r"|chips|chip lead\w*|bubble|min ?cash|paid|rake|fee|gtd|guaranteed?|starting|event|tournament"
    r"|median|bba|runner up|first|second|third"
    r"|hands?|table|round|break|page|updated|time|date|year|week|season|\w*day|[sb]b$)\b"
)

# Prizes.

ORDINAL = "(?:st|nd|rd|th)"
PLACE_COLUMN = r"places?|position|pos|rank|finish|#"
PLACE_NAME = rf"\d+{ORDINAL}( place| prize)?"
PRIZE_COLUMN = r"prizes?( money)?|pay ?outs?|winnings"
PRIZE_HEADING = (
    rf"(?!.{{80}}|.*(chip|stack))(({PLACE_COLUMN})\W+)?[a-z #*]*\b({PRIZE_COLUMN}|^amount)"
    rf"( structure| \({CURRENCY}\))?\W*"
)

POOL = f"{TOTAL}|(total )?(prize ?)?pool|total prizes"
# The spaced dash of `1st - 5,000` doesn't begin a range of places.
PLACES = (
    rf"(?:[-*•] |[#=]|t-?|place )?(?P<first>\d{{1,4}}){ORDINAL}?(?:(?! - \d+(?:[.,]\d| \d{{3}}\b))"
    rf" ?(?:[-–—]|to) ?(?P<last>\d{{1,4}}){ORDINAL}?)?(?: place| prize)?"
)
PRIZE_LINE = re.compile(
    rf"(?i)(?!.{{200}}|\d+ ?[x×*]|\d+,\d{{4,}},)(?P<name>{PLACES}|[a-z ]+(?<! ))"
    r"(?:[\s:=;|,)–—]|-(?!\d)|(?<!\s)-|\.(?!\d))+"
    r"(?P<amount>.*?\d.*?)(?: each)?(?: \([\d.,]+ ?%\))?"
)
NEXT_PLACE = re.compile(rf"(?i)(?<=[\w%€$£).])(?<!to)[\s,;/|]+(?=\d+{ORDINAL}\b)")

# Players.

CHIPS_COLUMN = (
    r"((current|final|total) )?(stacks?( sizes?)?|chips|chip ?(counts?|stacks?))|amount of chips"
)
# A later pattern counts only if no column fits an earlier one.
NAME_COLUMNS = (r"players?|(player )?names?", r"(nick|screen|user) ?name", "seat")
# Loose, so that a mistyped amount is found, and then refused.
AMOUNT = rf"'?(?:{CURRENCY} ?)?\.?\d[\d.,'’_ ]*?(?:e[-+]?\d+)?(?: ?(?:{SUFFIX}|{CURRENCY})){{0,2}}"
_NUMBERED_NAME = r"(?:seat|player|stack) #?\d\d?\b"
NUMBER_IN_NAME = re.compile(rf"(?i)(?!{_NUMBERED_NAME}$).*\b\d+(k|m|bb)?\b")
PLAYER_LINE = re.compile(
    r"(?i)(?!.{200}|.*\b\d+:\d\d\b)"  # not a time of day
    rf"(?:(?P<rank>seat #?\d+\b|#\d+\b|\d+{ORDINAL}\b(?: place)?|\d+[.)](?!\d))"
    r"(?:[\s.):,;|–—]|- )*|[-*•] )?"
    rf'(?:(?P<name>"[^"]*"|{_NUMBERED_NAME}|(?:(?! - |,\S)[^:=;|\t–—])+?)'
    r" *(?P<link>[:=;|\t(\[–—]|, ?|- |\.{2,}| )\s*)??"
    rf'"?(?P<amount>{AMOUNT})[".)\]]?'
    r"(?: *[(\[](?:(?P<blinds>[\d.,]+ ?(?:bb|big blind)s?)|[^()]*bounty[^()]*)[)\]])?"
)
CHIPS_HEADING = rf"(?i)[#* ]*((place|rank|seat) )?((player|name) )?({CHIPS_COLUMN})[:*]*"
EMPTY_SEAT = re.compile(r"(?i)seat #?\d+\W+(empty|open|vacant)( seat)?\W*")
