"""The small games, and the list of all games with their outcomes and bets."""

from collections import Counter
from collections.abc import Callable
from fractions import Fraction
from itertools import product
from math import comb

from oddsbase.chance import craps, poker, roulette
from oddsbase.chance.bets import Bet, Outcomes, bet_on, equally_likely, graded_bet, shares
from oddsbase.errors import InputError, one_of
from oddsbase.results import Record, ResultDict

FACES = range(1, 7)
DOORS = {1, 2, 3}
CHUCK_A_LUCK_PAYS = {1: "1:1", 2: "2:1", 3: "3:1"}
HIGH_LOW_PAYS = {"low": "1:1", "seven": "4:1", "high": "1:1"}
KENO_PICKS = range(1, 16)


def chuck_a_luck() -> list[tuple[int, Fraction]]:
    """How many of three dice show the chosen face."""
    ways = Counter(throw.count(1) for throw in product(FACES, repeat=3))
    return [(matches, Fraction(ways[matches], ways.total())) for matches in sorted(ways)]


def high_low() -> Outcomes:
    totals = (a + b for a, b in product(FACES, repeat=2))
    return equally_likely("low" if n < 7 else "high" if n > 7 else "seven" for n in totals)


def monty_hall(host: str) -> Outcomes:
    """Which plan wins the car, given that the host has opened a door and shown a goat."""
    chances = {"switch": Fraction(0), "stay": Fraction(0)}
    for car, choice in product(DOORS, DOORS):
        may_open = DOORS - ({choice, car} if host == "knowing" else {choice})
        shows_goat = Fraction(len(may_open - {car}), len(may_open))
        chances["stay" if choice == car else "switch"] += shows_goat
    total = sum(chances.values())
    return {f"{host}_host_{plan}_wins": chance / total for plan, chance in chances.items()}


def matches(balls: int, drawn: int, picked: int, label: str = "") -> Outcomes:
    """How many of a player's numbers are among those drawn."""
    ways = (comb(picked, hit) * comb(balls - picked, drawn - hit) for hit in range(picked + 1))
    return shares({f"{label}match_{hit}": count for hit, count in enumerate(ways)})


# Each game's experiments, by name.
EXPERIMENTS: dict[str, Callable[[], dict[str, Outcomes]]] = {
    "poker": lambda: {"hand": poker.poker_hands()},
    "poker_dice": lambda: {"hand": poker.poker_dice_hands()},
    "chuck_a_luck": lambda: {"throw": {f"match_{n}": chance for n, chance in chuck_a_luck()}},
    "high_low": lambda: {"throw": high_low()},
    "craps": lambda: {"result": craps.results(), "ending": craps.endings()},
    "roulette": lambda: {"colour": roulette.colours(roulette.AMERICAN)},
    "roulette_european": lambda: {"colour": roulette.colours(roulette.EUROPEAN)},
    "monty_hall": lambda: {f"{host}_host": monty_hall(host) for host in ("knowing", "blind")},
    "lottery": lambda: {"6_of_49": matches(49, 6, 6)},
    "keno": lambda: {f"pick_{n}": matches(80, 20, n, f"pick_{n}_") for n in KENO_PICKS},
}

WAGERS: dict[str, Callable[[], dict[str, Bet]]] = {
    "chuck_a_luck": lambda: {
        "number": graded_bet(
            chuck_a_luck(), CHUCK_A_LUCK_PAYS.get, "1:1, 2:1, 3:1 for 1, 2, 3 dice"
        )
    },
    "high_low": lambda: {name: bet_on(p, HIGH_LOW_PAYS[name]) for name, p in high_low().items()},
    "craps": craps.bets,
    "roulette": lambda: roulette.bets(roulette.AMERICAN),
    "roulette_european": lambda: roulette.bets(roulette.EUROPEAN),
}


class _Bets(ResultDict[str, Bet]):
    def _records(self) -> list[Record]:
        return [{"bet": name, "pays": bet.pays} | bet._records()[0] for name, bet in self.items()]


def game_outcomes(game: str) -> dict[str, Fraction]:
    """The exact chance of each outcome of a game, such as `poker`, `monty_hall` or `keno`."""
    experiments = EXPERIMENTS[one_of("game", game, EXPERIMENTS)]().values()
    chances = {name: chance for outcomes in experiments for name, chance in outcomes.items()}
    return ResultDict(chances, ("outcome", "probability_exact"))


def game_bets(game: str) -> dict[str, Bet]:
    """Each bet of a casino game, such as `craps`, for a unit stake at the usual payouts."""
    if (name := one_of("game", game, EXPERIMENTS)) not in WAGERS:
        raise InputError(f"{name} has no standard payouts. These do: {', '.join(WAGERS)}.")
    return _Bets(WAGERS[name](), ())
