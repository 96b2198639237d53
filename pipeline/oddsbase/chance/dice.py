"""Dice: fair, flat, weighted and summed."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction

from oddsbase.errors import InputError
from oddsbase.notation import parse_number


@dataclass(frozen=True)
class Die:
    """The values that a throw can show, in rising order, each with its exact chance."""

    faces: tuple[tuple[int, Fraction], ...]
    name: str = field(compare=False)

    @classmethod
    def weighted(cls, weights: Mapping[int, Fraction | int], name: str) -> "Die":
        total = sum(weights.values())
        faces = ((value, Fraction(weight, total)) for value, weight in weights.items() if weight)
        return cls(tuple(sorted(faces)), name)

    @classmethod
    def parse(cls, text: str) -> "Die":
        """Read `d6`, `2d6`, a name such as `backgammon`, or weights such as `1:5,2:1`."""
        name = text.strip().lower()
        if name == "backgammon":
            pairs = [(a, b) for a in range(1, 7) for b in range(1, 7)]
            return cls.weighted(Counter(4 * a if a == b else a + b for a, b in pairs), name)
        if match := re.fullmatch(r"(\d*)d(\d+)", name):
            ways = Counter({0: 1})
            for _ in range(int(match[1] or 1)):
                before, ways = ways, Counter()
                for value, count in before.items():
                    for face in range(1, int(match[2]) + 1):
                        ways[value + face] += count
            return cls.weighted(ways, name)
        if re.fullmatch(r"\d+:[^,]+(,\d+:[^,]+)*", name):
            items = (item.split(":") for item in name.split(","))
            return cls.weighted({int(value): parse_number(w) for value, w in items}, name)
        raise InputError(f"{text!r} is not a die. Write d6, 2d6, backgammon or 1:5,2:1.")
