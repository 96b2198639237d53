"""The right cube action in one position, for money or at a score."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from oddsbase.errors import InputError
from oddsbase.markov import Floats
from oddsbase.results import Record, Result
from oddsbase.snakes.cube import CubeState, money_levels, money_states, should_double, should_take
from oddsbase.snakes.cube_solver import cube_solver
from oddsbase.snakes.limits import INDIFFERENCE, MAX_AWAY
from oddsbase.snakes.matches import Score, match_cube, worth
from oddsbase.snakes.rules import MAX_CUBE_LIMIT, power_of_two
from oddsbase.snakes.turns import Turns
from oddsbase.values import checked_int


@dataclass(frozen=True)
class CubeAction(Result):
    """The roller's equities, per unit of the cube's value, or in a match their chances of it.

    A dead cube has only `no_double`.
    """

    win: float
    """The roller's chance of this game, with no cube."""
    no_double: float
    double_take: float | None
    double_pass: float | None
    should_double: bool | None
    should_take: bool | None
    verdict: str
    wrong_double_cost: float | None
    """What the roller loses by the other choice: a double that is wrong, or a missed one."""
    wrong_reply_cost: float | None
    """What the opponent loses by the next best reply to a double."""
    double_beaver: float | None = None
    """None without beavers, or where the cube's limit leaves no room for one."""
    cube_limit: int | None = None
    """The cube's highest value, on which a verdict can depend. A match has none."""
    _has_beavers: bool = field(default=False, compare=False)

    def _records(self) -> list[Record]:
        (record,) = super()._records()
        beaver, columns = record.pop("double_beaver"), list(record.items())
        if self._has_beavers:
            columns.insert(3, ("double_beaver", beaver))
        return [dict(columns)]


class Terms(NamedTuple):
    """What is being played for."""

    cube_value: int = 1
    score: Score | None = None
    """None in money play."""
    beavers: bool = False


def terms_of(
    cube_value: int, away: Sequence[int] | None, post_crawford: bool, beavers: bool = False
) -> Terms:
    value = power_of_two(cube_value, "cube's value", MAX_CUBE_LIMIT)
    if not isinstance(post_crawford, bool) or not isinstance(beavers, bool):
        raise InputError("post_crawford and beavers must each be True or False.")
    if away is None:
        if post_crawford:
            raise InputError("--post-crawford is for match play. Give the score with --away A B.")
        return Terms(value, None, beavers)
    if beavers:
        raise InputError("Beavers are for money play only. Leave out --beavers or --away.")
    try:
        mine, theirs = away
    except (TypeError, ValueError):
        raise InputError(
            f"Give the points that each side needs, as (3, 5), not {away!r}."
        ) from None
    mine, theirs = (
        checked_int(points, "number of points away", 1, MAX_AWAY) for points in (mine, theirs)
    )
    score = Score(mine, theirs, post_crawford)
    if post_crawford and not score.is_match_point:
        raise InputError("--post-crawford needs a side that is 1 away. Leave it out at this score.")
    if score.is_crawford and value > 1 and mine != theirs:
        raise InputError(
            f"The Crawford game has no cube, so it can't be on {value}. "
            "Add --post-crawford if that game is over."
        )
    return Terms(value, score, beavers)


def rollers_cube(turns: Turns, terms: Terms) -> tuple[Floats, CubeState]:
    """Every pair's chance of the game, and the cube: centred at 1, and otherwise the roller's."""
    value, score, beavers = terms
    if score is not None:
        return match_cube(turns, score, value)
    power_of_two(value, "cube's value", turns.table.game.rules.cube_limit)
    with cube_solver(turns, money_levels(turns, value)) as solver:
        return solver.wins, next(s for s in money_states(solver, beavers) if s.value == value)


def cube_action(turns: Turns, roller: int, opponent: int, terms: Terms) -> CubeAction:
    pair = turns.index(roller), turns.index(opponent)
    wins, state = rollers_cube(turns, terms)
    win, no_double = float(wins[pair]), worth(float(state.no_double[pair]), state.stakes)
    limit = None if terms.score else turns.table.game.rules.cube_limit
    if state.double_take is None:
        dead = None, None, None, None, "Dead cube", None, None
        return CubeAction(win, no_double, *dead, cube_limit=limit, _has_beavers=terms.beavers)
    replies = {"take": float(state.double_take[pair]), "pass": 1.0}
    if state.double_beaver is not None:
        replies["beaver"] = float(state.double_beaver[pair])
    best, next_best, *_ = sorted(replies.values())
    taken = np.array(min(replies["take"], replies.get("beaver", np.inf)))
    doubles, takes = bool(should_double(state.no_double[pair], taken)), bool(should_take(taken))
    gain = best - float(state.no_double[pair])

    offer = "double" if state.owner == "centre" else "redouble"
    is_optional = terms.score is not None and gain >= -INDIFFERENCE
    choice = offer.title() if doubles else f"{'Optional' if is_optional else 'No'} {offer}"
    beavers = replies.get("beaver", np.inf) < replies["take"] - INDIFFERENCE
    reply = "pass" if not takes else "beaver" if beavers else "take"
    return CubeAction(
        win,
        no_double,
        double_take=worth(replies["take"], state.stakes),
        double_pass=state.stakes[1],
        should_double=doubles,
        should_take=takes,
        verdict=f"{choice}, {reply}",
        wrong_double_cost=_cost(abs(gain), state),
        wrong_reply_cost=_cost(next_best - best, state),
        double_beaver=replies.get("beaver"),
        cube_limit=limit,
        _has_beavers=terms.beavers,
    )


def _cost(equity: float, state: CubeState) -> float:
    lose, win = state.stakes
    return equity * (win - lose) / 2 if equity > INDIFFERENCE else 0.0
