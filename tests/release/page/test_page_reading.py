"""The page reads amounts and pasted lists as the program does, by the program's own cases."""

import json
import random
import re
from fractions import Fraction
from pathlib import Path

import pytest

import oddsbase
from oddsbase.readers.amounts import typed_amounts
from oddsbase.readers.prizes import read_prizes
from oddsbase.readers.stacks import read_players

pytestmark = pytest.mark.slow
CASES, PASTED = (
    json.loads((Path(__file__).parents[2] / "readers" / name).read_text(encoding="utf-8"))
    for name in ("amounts.json", "pasted.json")
)


def value_of(amount):
    return None if "error" in amount else Fraction(int(amount["count"]), 10 ** amount["places"])


def test_the_shared_amounts(each):
    found = each("({ text }) => readAmount(text, 'stack')", CASES["amounts"])
    for case, amount in zip(CASES["amounts"], found, strict=True):
        assert value_of(amount) == (Fraction(case["value"]) if "value" in case else None), case
        assert case.get("refused", "") in amount.get("error", ""), case


def pasted(each, kind, texts):
    """The number of each text's refused line, or the names, stacks and prizes of its fields."""
    paste = f"""(text) => {{
        const {{ error, fields }} = readPasted(text, "{kind}");
        const {{ name, stack = [], prize = [] }} = fields ?? {{}};
        return error ?? [name, readAmounts(stack, "stack"), readAmounts(prize, "prize")];
    }}"""

    def outcome(found):
        if isinstance(found, str):
            return int(re.match(r"Line (\d+), “", found)[1])
        names, stacks, prizes = found
        shown = [name or f"Player {seat}" for seat, name in enumerate(names or (), 1)]
        return shown if any(names or ()) else None, *([*map(value_of, x)] for x in (stacks, prizes))

    return [*map(outcome, each(paste, texts))]


@pytest.mark.parametrize("kind", ["players", "prizes"])
def test_the_shared_lists(each, kind):
    # The command line's cases that aren't about a shell, with the rest of the program's.
    typed = [x for x in CASES["stacks" if kind == "players" else kind] if "quotes" not in str(x)]
    cases = PASTED[kind] + typed
    for case, found in zip(cases, pasted(each, kind, [x["text"] for x in cases]), strict=True):
        if "values" not in case:
            assert isinstance(found, int) and case.get("refused_at") in (None, found), case
            continue
        values, prizes = ([*map(Fraction, case.get(key, []))] for key in ("values", "prizes"))
        right = (case.get("names"), values, prizes) if kind == "players" else (None, [], values)
        assert found == right, case


@pytest.mark.parametrize("kind", ["players", "prizes"])
def test_lists_with_a_line_changed_are_read_as_the_program_reads_them(each, kind, tmp_path):
    draw, file = random.Random(6), tmp_path / "list.txt"
    lists = [case["text"].split("\n") for case in PASTED[kind] if "values" in case]
    others = [
        line for case in PASTED["players"] + PASTED["prizes"] for line in case["text"].split("\n")
    ]

    def changed():
        lines = list(draw.choice(lists))
        at = draw.randint(0, len(lines))
        lines[at : at + draw.randint(0, 1)] = draw.sample(others, draw.randint(0, 1))
        return "\n".join(lines)

    def by_python(text):
        file.write_text(text, encoding="utf-8")
        try:
            if kind == "prizes":
                return None, [], read_prizes(str(file)).amounts[:31]
            names, stacks, _, prizes = read_players(file)
            return names, stacks, prizes.amounts if prizes else []
        except oddsbase.InputError:
            return None

    texts = [text for text in (changed() for _ in range(400)) if re.search(r"\b\d", text)]
    expected = [*map(by_python, texts)]
    assert 40 < expected.count(None) < 360
    for text, found, right in zip(texts, pasted(each, kind, texts), expected, strict=True):
        assert (None if isinstance(found, int) else found) == right, text


def test_one_mistyped_amount_is_not_a_list(each):
    assert each("(text) => isList(text, false)", ["12o0", "12 o0", "2x500"]) == [False, True, True]


def test_random_fields_are_read_as_the_command_line_reads_them(each):
    draw = random.Random(1)
    pieces = ["1", "25", "415", "0", "00", "000", "500", "e3", *",,.. kM$-"]

    def field():
        return "".join([draw.choice(pieces[:4]), *draw.choices(pieces, k=draw.randint(0, 4))])

    def by_python(texts, what):
        try:
            return typed_amounts(texts, what)
        except oddsbase.InputError:
            return None

    cases = [([field(), field()], draw.choice(["stack", "prize"])) for _ in range(4000)]
    expected = [by_python(*case) for case in cases]
    assert 500 < expected.count(None) < 3500
    found = each("([texts, what]) => readAmounts(texts, what)", cases)
    for case, amounts, right in zip(cases, found, expected, strict=True):
        values = list(map(value_of, amounts))
        assert (None if None in values else values) == right, case
