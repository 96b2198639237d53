"""`tower_n`: the places of five to nine players, beside ICM's."""

from functools import partial, reduce
from operator import add

import polars as pl

from oddsbase.equations import many_towers
from oddsbase.equations.many_towers import PLAYER_COUNTS
from oddsbase.ruin.chains.states import count_states
from oddsbase.ruin.races import icm_of_states
from oddsbase.tables import towers
from oddsbase.tables.declare import Column, Equation, Invariant, Table, agree, are_probabilities
from oddsbase.tables.partitionings import ByTotal
from oddsbase.tables.scope import Bound

MAX_TOWER_N_TOTAL = Bound("max_tower_n_total", "The largest total in tower_n", 30, 80)

_SEATS = range(1, PLAYER_COUNTS.stop)
_STACKS = [f"stack_{seat}" for seat in _SEATS]
_PLACES = [f"place_{place}" for place in _SEATS]
_ICM_PLACES = [f"icm_{name}" for name in _PLACES]


def _counts(total: int) -> range:
    return range(PLAYER_COUNTS.start, min(total + 1, PLAYER_COUNTS.stop))


def _solve(total: int) -> pl.DataFrame:
    from oddsbase.ruin.chains.totals import solve_towers

    games, frames = solve_towers(total, _counts(total)), []
    while games:  # each is freed once it is copied
        game = games.pop(0)
        frames.append(towers.place_rows(game, icm_place=icm_of_states(game.states)))
    return _joined(frames, TOWER_N.columns)


def _keys(total: int) -> pl.DataFrame:
    return _joined([towers.place_keys(total, n, n) for n in _counts(total)], TOWER_N.key)


def _joined(games: list[pl.DataFrame], columns: tuple[Column, ...]) -> pl.DataFrame:
    """The games' rows, with their number of players, and 0 for an empty seat or its place."""
    zeros = {c.name: pl.lit(0, TOWER_N.schema[c.name]) for c in columns}
    games = [game.with_columns(players=pl.col("player").max()) for game in games]
    return pl.concat(
        game.select(**{name: name if name in game else zero for name, zero in zeros.items()})
        for game in games
    )


def _place_columns(names: list[str], whose: str) -> list[Column]:
    meanings = {place: f"takes place {place}" for place in _SEATS} | {1: "wins"}
    for place in PLAYER_COUNTS[1:]:
        meanings[place] += ", or 0 with fewer players"
    return [
        Column(name, "number", f"{whose} chance that the player {meanings[place]}.")
        for place, name in enumerate(names, 1)
    ]


def _invariants(names: list[str], model: str) -> tuple[Invariant, ...]:
    mean_place = reduce(add, (place * pl.col(name) for place, name in enumerate(names, 1)))
    return (
        are_probabilities(*names),
        towers.is_fair(len(names), names[0], f"{model}, "),
        agree(f"{model}, each player takes some place", pl.sum_horizontal(names), 1.0, 1e-12),
        agree(
            f"{model}, the players' places add up to 1 + 2 + … + players",
            mean_place.sum().over((pl.col("player") == 1).cum_sum()),
            pl.col("players") * (pl.col("players") + 1) / 2,
            1e-11,
        ),
    )


TOWER_N: Table[int] = Table(
    name="tower_n",
    description="Gambler's ruin for five to nine players: each player's places, beside ICM's.",
    accuracy=towers.ACCURACY,
    key=(
        towers.TOTAL,
        Column("players", "integer", "The number of players, from 5 to 9."),
        Column("stack_1", "integer", "The largest stack."),
        *(
            Column(name, "integer", "The next largest stack, or 0 for an empty seat.")
            for name in _STACKS[1:]
        ),
        towers.PLAYER,
    ),
    values=(
        *_place_columns(_PLACES, "The"),
        *_place_columns(_ICM_PLACES, "ICM's"),
        towers.MEAN_ROUNDS,
    ),
    partitioning=ByTotal(
        smallest=PLAYER_COUNTS.start,
        bound=MAX_TOWER_N_TOTAL,
        rows_of=lambda total: sum(n * count_states(total, n, n) for n in _counts(total)),
        rows_per_file=2**17,
    ),
    compute=_solve,
    invariants=(*_invariants(_PLACES, "in the game"), *_invariants(_ICM_PLACES, "by ICM")),
    equation=Equation(
        f"{towers.ONE_ROUND} For ICM, a pair meets in proportion to the product of their stacks.",
        (*_PLACES, *_ICM_PLACES, towers.MEAN_ROUNDS.name),
        "relative",
        claimed_error=1e-9,
        residuals=many_towers.residuals,
        errors=many_towers.errors,
    ),
    keys=partial(towers.each_total, _keys, MAX_TOWER_N_TOTAL),
    bytes_per_row=80,
    seconds_per_row=1.2e-5,
    memory_per_row=650,
)
