"""The small exact tables: dice, the outcomes and bets of each game, and red and black."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import product

import polars as pl

from oddsbase.chance.dice import NAMED_WEIGHTS, Die
from oddsbase.chance.games import EXPERIMENTS, WAGERS
from oddsbase.notation import fraction_text
from oddsbase.tables import equations
from oddsbase.tables.declare import Column, Invariant, Table, agree, are_probabilities
from oddsbase.tables.partitionings import Whole

DICE_NAMES = (
    *(f"{count}d{sides}" for count in ("", 2, 3, 4, 5) for sides in (4, 6, 8, 10, 12, 20)),
    *("d2", "d3", "d13", "d100"),
    *NAMED_WEIGHTS,
    *(f"2x{name}" for name in NAMED_WEIGHTS if name.endswith("flat")),
)
CHANCES = (Fraction(18, 38), Fraction(18, 37), Fraction(244, 495), Fraction(1, 2))
TARGETS = range(1, 65)

EXACT = "Exact. Each float is the one nearest to the fraction."
GAME = Column("game", "string", "The game's name.")
PROBABILITY = (
    Column("probability", "number", "The chance."),
    Column("probability_exact", "string", "The same, as a fraction in lowest terms."),
)


def _dice(_: None) -> pl.DataFrame:
    faces = ((name, *face) for name in DICE_NAMES for face in Die.parse(name).faces)
    return _frame(DICE, ((name, value, *_both(chance)) for name, value, chance in faces))


def _outcomes(_: None) -> pl.DataFrame:
    rows = (
        (game, outcome, *_both(chance), experiment)
        for game, experiments in EXPERIMENTS.items()
        for experiment, outcomes in experiments().items()
        for outcome, chance in outcomes.items()
    )
    return _frame(OUTCOMES, rows)


def _bets(_: None) -> pl.DataFrame:
    rows = []
    for game, bets in WAGERS.items():
        for name, bet in bets().items():
            (mean, mean_exact), (variance, variance_exact) = _both(bet.mean), _both(bet.variance)
            summary = bet.pays, mean, variance, mean_exact, bet.verdict, variance_exact
            rows.append((game, name, *summary, *_both(bet.probability)))
    return _frame(BETS, rows)


def _red_and_black(_: None) -> pl.DataFrame:
    from oddsbase.chance.red_and_black import STAKES, every_fortune

    rows = []
    for p, target, strategy in product(CHANCES, TARGETS, STAKES):
        for fortune, at in enumerate(every_fortune(target, p, strategy)):
            floats = float(at.win), float(at.mean_games)
            texts = map(fraction_text, (p, at.win, at.mean_games))
            rows.append((float(p), target, fortune, strategy, *floats, *texts))
    return _frame(RED_AND_BLACK, rows)


def _both(value: Fraction) -> tuple[float, str]:
    return float(value), fraction_text(value)


def _frame(table: Table[None], rows: Iterable[Sequence[object]]) -> pl.DataFrame:
    frame = pl.DataFrame(list(rows), schema=table.schema, orient="row")
    return frame.sort(column.name for column in table.key)


def _matches_its_fraction(name: str) -> Invariant:
    parts = pl.col(f"{name}_exact").str.split_exact("/", 1)
    top, bottom = (parts.struct[i].cast(pl.Float64, strict=False) for i in (0, 1))
    return agree(f"{name} equals {name}_exact", pl.col(name), top / bottom.fill_null(1), 1e-15)


def _adds_to_one(*group: str) -> Invariant:
    total = pl.col("probability").sum().over(group)
    return agree(f"the chances of each {group[-1]} add to 1", total, 1.0, 1e-13)


DICE: Table[None] = Table(
    name="dice",
    description="The distribution of fair, flat and backgammon dice, and of their sums.",
    accuracy=EXACT,
    key=(
        Column("die", "string", "The die, as the dice command reads it: d6, 2d6, ace-six-flat."),
        Column("value", "integer", "The score, or the total of several dice."),
    ),
    values=PROBABILITY,
    partitioning=Whole(f"{len(DICE_NAMES)} dice and sums", rows=1000),
    compute=_dice,
    invariants=(
        are_probabilities("probability"),
        _adds_to_one("die"),
        _matches_its_fraction("probability"),
    ),
    solver_version=1,
    bytes_per_row=10,
    seconds_per_row=3e-5,
)

OUTCOMES: Table[None] = Table(
    name="outcomes",
    description="The chance of each outcome in poker, craps, roulette, keno and other games.",
    accuracy=EXACT,
    key=(GAME, Column("outcome", "string", "What happens.")),
    values=(
        *PROBABILITY,
        Column("experiment", "string", "The set of the game's outcomes whose chances add to 1."),
    ),
    partitioning=Whole(f"{len(EXPERIMENTS)} games", rows=190),
    compute=_outcomes,
    invariants=(
        are_probabilities("probability"),
        _adds_to_one("game", "experiment"),
        _matches_its_fraction("probability"),
    ),
    solver_version=1,
    bytes_per_row=35,
    seconds_per_row=4e-4,
)

_sign = pl.col("mean").sign().replace_strict({-1: "unfair", 0: "fair", 1: "favorable"})

BETS: Table[None] = Table(
    name="bets",
    description="The net winnings of a unit stake on each casino bet, at the usual payouts.",
    accuracy=EXACT,
    key=(GAME, Column("bet", "string", "The bet's name.")),
    values=(
        Column("pays", "string", "The house odds: n:m wins n for a stake of m."),
        Column("mean", "number", "The mean net winnings. The house edge is minus this."),
        Column("variance", "number", "The variance of the net winnings."),
        Column("mean_exact", "string", "The mean, as a fraction in lowest terms."),
        Column("verdict", "string", "fair, favorable or unfair, to the gambler."),
        Column("variance_exact", "string", "The variance, as a fraction in lowest terms."),
        Column("probability", "number", "The chance of winning the bet. A push is not a win."),
        PROBABILITY[1],
    ),
    partitioning=Whole(f"{len(WAGERS)} games", rows=66),
    compute=_bets,
    invariants=(
        are_probabilities("probability"),
        Invariant("no bet favours the gambler", pl.col("mean").is_between(-1, 0)),
        Invariant("the verdict follows the mean's sign", pl.col("verdict") == _sign),
        *map(_matches_its_fraction, ("mean", "variance", "probability")),
    ),
    solver_version=1,
    bytes_per_row=70,
    seconds_per_row=1e-4,
)

_win, _p = pl.col("win"), pl.col("p")
_gain = _win * pl.col("target") - pl.col("fortune")
_is_bold = pl.col("strategy") == "bold"

RED_AND_BLACK: Table[None] = Table(
    name="red_and_black",
    description="The chance of reaching a target by even-money bets, under timid and bold play.",
    accuracy=EXACT,
    key=(
        Column("p", "number", "The chance of winning one game."),
        Column("target", "integer", "The fortune at which the gambler stops."),
        Column("fortune", "integer", "The starting fortune, from 0 to the target."),
        Column("strategy", "string", "timid bets 1; bold bets all it has, or all it needs."),
    ),
    values=(
        Column("win", "number", "The chance of reaching the target before ruin."),
        Column("mean_games", "number", "The mean number of games until either."),
        Column("p_exact", "string", "p, as a fraction in lowest terms."),
        Column("win_exact", "string", "win, as a fraction in lowest terms."),
        Column("mean_games_exact", "string", "mean_games, as a fraction in lowest terms."),
    ),
    partitioning=Whole(f"p = 18/38, 18/37, 244/495, 1/2; targets to {TARGETS[-1]}", rows=17_152),
    compute=_red_and_black,
    equation=equations.STAKES,
    invariants=(
        are_probabilities("win"),
        *map(_matches_its_fraction, ("p", "win", "mean_games")),
        Invariant(
            "no strategy beats bold play",
            ~_is_bold | (_win == _win.max().over("p", "target", "fortune")),
        ),
        Invariant(
            "timid play gains 2p − 1 a game (Wald's identity)",
            _is_bold | ((_gain - (2 * _p - 1) * pl.col("mean_games")).abs() < 1e-12),
        ),
    ),
    solver_version=1,
    bytes_per_row=50,
    seconds_per_row=4e-5,
)
