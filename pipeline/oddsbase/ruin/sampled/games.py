"""Whole games: by the rules while the stacks that matter are short, and then in the limit."""

from collections.abc import Callable
from functools import cache
from math import inf, sqrt
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from oddsbase.markov.arrays import Floats
from oddsbase.ruin.rules import Rule, Seats
from oddsbase.ruin.sampled.layout import HEDGES, ROWS, Games, Play
from oddsbase.ruin.sampled.plans import DEFAULT_SECONDS, Plan, require_time

BATCH = 2048
_STAGES_APART, _STAGE_RATIO = 10, 1.4


class Croupier:
    """Plays seeded games under one rule, and counts the work."""

    def __init__(self, rule: Rule, stacks: Seats, plan: Plan, seed: int, until: int) -> None:
        players, skill = len(stacks), np.array(rule.skill, float)
        live = np.arange(players + 1)
        crowd = np.log(np.maximum(live / _STAGES_APART, 1)) / np.log(_STAGE_RATIO)
        stage_of = np.maximum(np.minimum(live, _STAGES_APART) - until - 1, 0) + np.ceil(crowd)
        self.until, self.seconds = until, 0.0
        self.hedges = HEDGES * int(stage_of[-1] + 1)
        self._leaps = np.random.default_rng(seed) if rule.antes or rule.skill else None
        self._how = Play(
            bet=float(rule.bet or inf),
            drawn=rule.drawn,
            antes=rule.antes,
            centred=rule.centred,
            beats=skill[:, None] / np.add.outer(skill, skill),
            total=float(sum(stacks)),
            deep=np.append(plan.deep, 0.0),
            caution=plan.caution,
            until=until,
            timed=plan.timed,
            ceiling=inf,
            seed=np.random.SeedSequence(seed).generate_state(1, np.uint64)[0],
            stage_of=stage_of.astype(np.int64),
            quantiles=_quantiles(),
            rows=np.zeros((ROWS, players)),
            sums=np.zeros((HEDGES, players)),
            seats=np.zeros(players, np.int64),
        )

    def new_games(self, stacks: Seats, count: int, hedged: bool = False) -> Games:
        """Games that haven't begun. The empty stacks have just gone out."""
        starts = np.tile(np.array(stacks, float), (count, 1))
        out, players = starts == 0, len(stacks)
        among, outlasted_by = out * players, out * (players - stacks.count(0))
        hedges = np.zeros((count, players, self.hedges * hedged), np.float32)
        return Games(starts, among, outlasted_by, np.zeros(count), np.zeros(count, bool), hedges)

    def play(self, games: Games, first: int, ceiling: float = inf) -> Games:
        """Play the games on, in place. They are numbered from `first`, which fixes their draws."""
        from oddsbase.ruin.sampled.kernel import play

        self.seconds += play(self._how._replace(ceiling=ceiling), games, first, self._leaps)
        return games

    def play_enough(
        self,
        add: Callable[[int], None],
        standard_error: Callable[[], float],
        allowance: float,
        target: float,
        by_default: bool,
        batch: int = BATCH,
    ) -> None:
        """Add games until the target is met. A target that nobody asked for gives way to time."""
        goal, played = sqrt(max(target**2 - allowance**2, allowance**2 / 4)), batch
        add(batch)
        while (reached := standard_error()) > goal:
            if by_default and self.seconds * (played + batch) / played > DEFAULT_SECONDS:
                return
            if not by_default:
                wanted = played * (reached / goal) ** 2
                require_time(wanted, self.seconds * wanted / played)
            add(batch)
            played += batch


def winners(games: Games, rng: np.random.Generator) -> NDArray[np.intp]:
    """Between the last two of a fair game, the chances are in proportion to the chips."""
    chips: Floats = games.stacks.cumsum(axis=1)
    return np.asarray((chips <= rng.random((len(chips), 1)) * chips[:, -1:]).sum(axis=1))


@cache
def _quantiles() -> NDArray[np.float32]:
    """2¹⁶ equally likely values of the normal law, and as many of the exponential."""
    middles = (np.arange(2**16) + 0.5) / 2**16
    normal = np.array([*map(NormalDist().inv_cdf, middles.tolist())])
    return np.array([normal / normal.std(), -np.log(middles)], np.float32)
