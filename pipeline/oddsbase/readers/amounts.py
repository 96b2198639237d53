"""Chips and money, alone or in lists, in which a separator has one meaning."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import NamedTuple

from oddsbase.errors import InputError
from oddsbase.notation import CURRENCY, SUFFIX, amount_text, scan_number
from oddsbase.readers.grammar import MAYBE_MISTYPED, SCALED_GROUP, TRUNCATED, UNIT
from oddsbase.readers.sheets import Row, Sheet
from oddsbase.readers.text import TypedNumber, error_location

MAX_AMOUNT = 10**60
SHELL_HINT = "Shells drop an unquoted $ and the digit after it: leave $ out, or use single quotes."


class Entry(NamedTuple):
    """A stack and its player's name, or a prize and its places."""

    row: Row
    name: str
    amount: str


def sheet_entries(sheet: Sheet, names: int | None, amounts: int) -> list[Entry]:
    """Each row's cells in two columns. A total may have its name in any."""
    rows, entries = [row for row in sheet.body if not row.is_remark], []
    last = max((row.line for row in rows if row.has_digit), default=0)
    for row in rows:
        if row.line > last + 1 and "\t" not in row.text:  # words below, after a blank line
            continue
        sheet.check_width(row)
        first, *others = filter(None, row.cells)
        # A paste may drop an empty cell, and so move the later ones to the left.
        is_short = sheet.separator.isspace() and len(row.cells) < len(sheet.header.cells)
        if row.is_total:
            entries.append(Entry(row, first, row.cell(amounts) or "".join(others[:1])))
        elif not row.cell(amounts) or (is_short and scan_number(row.cell(amounts - 1))):
            raise row.refusal("lacks a cell. Give every column a value, or remove the line.")
        else:
            entries.append(Entry(row, row.cell(names), row.cell(amounts)))
    return entries


def decimal_mark(texts: Iterable[str], separator: str = "") -> str:
    """The decimal mark that most of these amounts show. It is empty if they leave it in doubt.

    Spreadsheets whose `separator` is a semicolon write a decimal comma.
    """
    untyped = (text for text in texts if not isinstance(text, TypedNumber))
    numbers = [n for text in untyped if ("." in text or "," in text) and (n := scan_number(text))]
    shown = Counter(next(iter(n.readings)) for n in numbers if len(n.readings) == 1)
    mark = max(shown, key=shown.__getitem__, default="," if separator == ";" else "")
    marked = [n for n in numbers if mark in n.digits and mark in n.readings and not n.is_scaled]
    is_sure = any(len(n.readings) == 1 and not MAYBE_MISTYPED.fullmatch(n.digits) for n in marked)
    return mark if is_sure or not any(n.is_ambiguous for n in marked) else ""


def parse_amount(text: str, what: str, mark: str, unit: str = "") -> Fraction:
    """`mark` is the `decimal_mark` of its list. It may have the `unit` `%` or `bb`: `35%` is 35."""
    if text.isascii() and text.isdigit() and len(text) < 60:
        return Fraction(int(text))
    shown, number = repr(text.strip()[:60]), scan_number(text)
    if not number or number.unit not in ("", unit) or max(number.readings.values()) >= MAX_AMOUNT:
        ending = not number and re.search(r"(?<=\d) ?([^\d .,()!]+)\.?$", text)
        cause = f": {ending[1]!r} is no known currency or unit" if ending else ""
        raise InputError(f"{shown} is not a {what}{cause}. Write it like 1500, 67,600 or 67.6M.")
    mark = "." if isinstance(text, TypedNumber) else mark
    if not mark and "." in number.digits and number.is_ambiguous:
        raise InputError(
            f"The {what} {shown} is ambiguous. Write {number.digits.replace('.', '')} if the point "
            f"marks thousands, or {number.digits}0 if it marks decimals."
        )
    if (value := number.readings.get(mark or ".")) is None:
        raise InputError(
            f"The {what} {shown} doesn't fit the other amounts, which are written like "
            f"{'1.234,56' if mark == ',' else '1,234.56'}. Check its digits, and write all one way."
        )
    if value < 0:
        raise InputError(f"A {what} can't be negative, and {shown} is.")
    return value


def parse_amounts(
    texts: Sequence[str], locations: Sequence[str], what: str, mark: str, unit: str = ""
) -> list[Fraction]:
    """The stacks or prizes of one table. An error names a location, such as `line 3`.

    `1.250K` or `1,250M` is refused if only its other reading is within 100 times another amount.
    """
    values = []
    for text, location in zip(texts, locations, strict=True):
        with error_location(location):
            values.append(parse_amount(text, what, mark, unit))
    above_zero = {text: value for text, value in zip(texts, values, strict=True) if value}
    sure = [value for text, value in above_zero.items() if not SCALED_GROUP.search(text)]
    for text in filter(SCALED_GROUP.search, above_zero):
        readings = number.readings.values() if (number := scan_number(text)) else ()
        near = [x for x in readings if sure and min(sure) / 100 <= x <= 100 * max(sure)]
        if near and above_zero[text] not in near:
            either = " or ".join(map(amount_text, readings))
            with error_location(locations[texts.index(text)]):
                raise InputError(f"The {what} {text!r} is ambiguous. Write {either}.")
    if any(map(UNIT.search, texts)) and not all(map(UNIT.search, above_zero)):
        how = "in big blinds" if unit == "bb" else "as a percentage"
        raise InputError(f"Give every {what} {how}, or none.")
    return values


def listed_amounts(
    entries: Sequence[Entry], what: str, unit: str, separator: str = ""
) -> tuple[list[Fraction], bool]:
    """Also whether they have the `unit`. An amount that is a whole cell keeps the cell's type."""
    texts = [next((x for x in row.cells if x == amount), amount) for row, _, amount in entries]
    where, mark = [entry.row.where for entry in entries], decimal_mark(texts, separator)
    return parse_amounts(texts, where, what, mark, unit), any(map(UNIT.search, texts))


def typed_amounts(texts: Sequence[str], what: str, unit: str = "") -> list[Fraction]:
    """Amounts from a command line, where the shell may have expanded `$`."""
    texts = [text.strip().removesuffix(",") for text in texts]
    for text in texts:
        if TRUNCATED.fullmatch(text):
            raise InputError(f"{text!r} is not a whole {what}. {SHELL_HINT}")
        if what == "stack" and re.fullmatch(r"\d+(,\d\d?)+|\d+(/\d+)+", text):
            raise InputError(
                f"{text!r} is not a stack. Put spaces between stacks, and a point before decimals."
            )
    return parse_amounts(texts, [""] * len(texts), what, decimal_mark(texts), unit)


def check_total(row: Row, total: Fraction, parts: Sequence[Fraction], is_exact: bool) -> None:
    """Unless `is_exact`, it may be off by 0.5%, since amounts such as 67.6M are rounded."""
    if 200 * abs(total - sum(parts)) > (0 if is_exact else sum(parts)):
        raise row.refusal(f"is not the total, {amount_text(sum(parts))}. Correct or remove it.")


def split_amounts(text: str, what: str) -> list[str]:
    """The parts of `50/30/20`, `50,30,20`, `50% 30% 20%` or `$10,000, $6,000`."""
    if re.search(r"[/;|\t\n]", text := text.strip()):
        return re.split(r"\s*[/;|]\s*|,?\s*[\t\n]\s*", text)
    text = re.sub(rf"(?i)({CURRENCY}) (?=\d)", r"\1", text) if not text[:1].isdigit() else text
    text = re.sub(rf"(?i)(?<=\d) (?=(?:{SUFFIX}|{CURRENCY})(?:[ ,]|$))", "", text)
    if " " in text:
        return [part for part in re.split(r",? +", text) if part != ","]
    parts, number = text.split(","), scan_number(text)
    if re.fullmatch(r"[1-9]\d\d(,[1-9]\d\d)+", text) and parts == sorted(parts, reverse=True):
        raise InputError(
            f"The {what}s {text!r} are ambiguous. Write {'/'.join(parts)} for {len(parts)} "
            f"{what}s, or {''.join(parts)} for one."
        )
    if TRUNCATED.fullmatch(text) or (number and "." in number.readings):
        return [text]
    if any(map(TRUNCATED.fullmatch, parts)):
        raise InputError(f"Can't split {text!r} into {what}s. Use slashes: 10,000/6,000/4,000.")
    return parts
