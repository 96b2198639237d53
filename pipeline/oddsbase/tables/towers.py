"""What the tower tables share: their columns, keys and invariants, and a table of a user's rule."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import reduce
from itertools import permutations
from operator import add
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from oddsbase.equations import places
from oddsbase.equations.rounds import every_state
from oddsbase.markov import Floats
from oddsbase.ruin.chains.states import count_states
from oddsbase.ruin.custom import BettingRule, custom_rule
from oddsbase.ruin.rules import Rule
from oddsbase.tables.declare import (
    Column,
    ColumnType,
    Equation,
    Invariant,
    Spec,
    Table,
    agree,
    are_probabilities,
)
from oddsbase.tables.partitionings import ByTotal, totals_of
from oddsbase.tables.scope import Bound
from oddsbase.values import checked_int

if TYPE_CHECKING:
    from oddsbase.ruin.chains.totals import WholeTotal

TOTAL = Column("total", "integer", "The chips in play.")
PLAYER = Column("player", "integer", "Whose places these are: the holder of that stack.")
MEAN_ROUNDS = Column("mean_rounds", "number", "The mean rounds until the first ruin.")
ONE_ROUND = "Each chance is its mean after a round, and the mean rounds are one more than theirs."
ACCURACY = "Within 1e-9 relative, the smallest chances included."


def state_keys(total: int, players: int, alike: int) -> pl.DataFrame:
    """From the equations' list of states, and not the solvers', whose rows it checks."""
    stacks = every_state(total, players, alike)
    return pl.DataFrame({"total": stacks.sum(axis=0), **numbered("stack", stacks)})


def place_keys(total: int, players: int, alike: int) -> pl.DataFrame:
    seats = pl.DataFrame({"player": range(1, players + 1)})
    return state_keys(total, players, alike).join(seats, how="cross", maintain_order="left_right")


def each_total(
    keys: Callable[[int], pl.DataFrame], bound: Bound, spec: Spec
) -> Iterator[pl.DataFrame]:
    """A file's keys. The limit stops a forged total from filling the memory with them."""
    if spec["last"] > bound.limit:
        raise ValueError(f"a total of {spec['last']:,} is past the limit of {bound.limit:,}")
    return map(keys, totals_of(spec))


def numbered(name: str, columns: Iterable[object]) -> dict[str, object]:
    return {f"{name}_{number}": column for number, column in enumerate(columns, 1)}


def order_columns(
    players: int, type: ColumnType = "number", suffix: str = ""
) -> dict[tuple[int, ...], Column]:
    """For each order of going out, as `permutations` gives them."""
    return {
        order: Column(
            f"out_{''.join(map(str, order))}{suffix}",
            type,
            f"The chance that player {order[0]} goes out,"
            f"{''.join(f' then {player},' for player in order[1:-1])} and {order[-1]} wins.",
        )
        for order in permutations(range(1, players + 1))
    }


def fair_orders(
    orders: Mapping[tuple[int, ...], Column],
    relative: float,
    value: Callable[[str], pl.Expr] = pl.col,
) -> Iterator[Invariant]:
    for player in min(orders):
        wins = reduce(add, (value(c.name) for order, c in orders.items() if order[-1] == player))
        share = pl.col(f"stack_{player}") / pl.col("total")
        yield agree(f"player {player} wins with chance stack/total", wins, share, relative)


def solved_rows(rule: Rule, total: int, players: int) -> pl.DataFrame:
    from oddsbase.ruin.chains.totals import solve_total

    return place_rows(solve_total(rule, total, players))


def place_rows(game: "WholeTotal", **more_places: Floats) -> pl.DataFrame:
    """A row for each state and player. Places come by state, player and place."""
    players, states = game.states.shape
    stacks = game.states.astype(np.int64).repeat(players, axis=1)
    columns = {"total": stacks.sum(axis=0), **numbered("stack", stacks)}
    columns["player"] = np.tile(np.arange(players) + 1, states)
    for name, chances in {"place": game.places, **more_places}.items():
        columns |= numbered(name, chances.reshape(-1, players).T)
    return pl.DataFrame(columns | {"mean_rounds": game.mean_rounds.repeat(players)})


def place_columns(players: int) -> tuple[Column, ...]:
    middle = (f"takes place {place}" for place in range(2, players))
    meanings = numbered("place", ("wins", *middle, "is ruined first"))
    chances = (Column(n, "number", f"The chance that the player {m}.") for n, m in meanings.items())
    return (*chances, MEAN_ROUNDS)


def is_fair(players: int, column: str = "place_1", prefix: str = "") -> Invariant:
    # `sum_horizontal` would hold all the products in memory at once.
    stacks = (pl.col(f"stack_{n}") * (pl.col("player") == n) for n in range(1, players + 1))
    share = reduce(add, stacks) / pl.col("total")
    return agree(f"{prefix}a player wins with chance stack/total", pl.col(column), share, 1e-12)


def place_invariants(players: int) -> tuple[Invariant, ...]:
    """Those of any rule, fair or not."""
    numbers = range(1, players + 1)
    stacks, places = [f"stack_{n}" for n in numbers], [f"place_{n}" for n in numbers]
    return (
        Invariant(
            "the stacks are positive, and add up to the total",
            (pl.min_horizontal(stacks) >= 1) & (pl.sum_horizontal(stacks) == pl.col("total")),
        ),
        are_probabilities(*places),
        agree("each player takes some place", pl.sum_horizontal(places), 1.0, 1e-12),
        *(
            agree(f"somebody takes {place}", pl.col(place).sum().over(stacks), 1.0, 1e-10)
            for place in places[1:]
        ),
        Invariant("a ruin takes at least a round", pl.col("mean_rounds") >= 1 - 1e-12),
    )


def place_equation(players: int) -> Equation:
    """For the built-in rules, which `equations.rounds` knows by name."""
    names = tuple(column.name for column in place_columns(players))
    return Equation(ONE_ROUND, names, "relative", 1e-9, places.residuals, places.errors)


def rule_table(
    name: str, rule: BettingRule, description: str, *, players: int = 3, max_total: int = 30
) -> Table[int]:
    """Each player's chance of each place under the rule, from every state of every total.

    `max_total` is the default of the table's bound, which is called `max_NAME_total`. A symmetric
    rule's stacks are sorted, the largest first. Any other rule has a row for every seating.
    """
    players = checked_int(players, "number of players", 2, 6)
    checked = custom_rule(rule if isinstance(rule, BettingRule) else BettingRule(rule))
    alike, seats = checked.alike(players), range(1, players + 1)
    stacks = (Column(f"stack_{n}", "integer", f"Player {n}'s stack.") for n in seats)
    bound = Bound(f"max_{name}_total", f"The largest total in {name}", max_total, 300, players)
    return Table(
        name=name,
        description=description,
        accuracy="The rule's chain, solved in floats. Its error isn't proved.",
        key=(TOTAL, *stacks, PLAYER),
        values=place_columns(players),
        partitioning=ByTotal(
            players, bound, lambda total: players * count_states(total, players, alike), 2**15
        ),
        compute=lambda total: solved_rows(checked, total, players),
        invariants=place_invariants(players),
        keys=lambda spec: each_total(lambda total: place_keys(total, players, alike), bound, spec),
        seconds_per_row=5e-5,
    )
