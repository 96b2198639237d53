"""Seeded games in batches, and the means and standard errors of what they gave."""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import count
from math import inf
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from oddsbase.markov import Floats
from oddsbase.ruin import work
from oddsbase.ruin.allowances import plan_for
from oddsbase.ruin.request import Request
from oddsbase.ruin.rules import Seats
from oddsbase.ruin.sampled.kernel import CONTROLS, ROWS, Games, Setup, play

BATCH = 2048
# Each number of players left, up to ten, has its own control variates. Larger numbers share
# theirs, in bands that grow by this ratio.
_STAGES_APART, _STAGE_RATIO = 10, 1.4


class Simulator:
    """Plays seeded games under one rule, and counts the work."""

    def __init__(self, request: Request, error: float) -> None:
        rule, stacks, seed = request.rule, request.stacks, request.seed
        players, skill, plan = len(stacks), np.array(rule.skill, float), plan_for(request, error)
        if request.is_timed:
            until = 1 if request.to_end else players - 1
        else:  # a fair game between the last two is settled by their chips
            until = 2 if rule.fair else 1
        live = np.arange(players + 1)
        beyond = np.log(np.maximum(live / _STAGES_APART, 1)) / np.log(_STAGE_RATIO)
        stage_of = np.maximum(np.minimum(live, _STAGES_APART) - until - 1, 0) + np.ceil(beyond)
        self._request, self.until, self.allowance = request, until, plan.allowance
        self.work, self.played = 0.0, 0
        self.controls = CONTROLS * int(stage_of[-1] + 1)
        self._leaps = np.random.default_rng(seed) if rule.antes or rule.skill else None
        self._setup = Setup(
            bet=float(rule.bet or inf),
            drawn=rule.drawn,
            antes=rule.antes,
            centred=rule.centred,
            beats=skill[:, None] / np.add.outer(skill, skill),
            total=float(sum(stacks)),
            depths=plan.depths,
            stride_divisor=plan.stride_divisor,
            until=until,
            timed=request.is_timed,
            split_at=inf,
            seed=np.random.SeedSequence(seed).generate_state(1, np.uint64)[0],
            stage_of=stage_of.astype(np.int64),
            quantiles=_quantiles(),
            rows=np.zeros((ROWS, players)),
            sums=np.zeros((CONTROLS, players)),
            seats=np.zeros(players, np.int64),
        )

    def new_games(self, stacks: Seats, size: int, with_controls: bool = False) -> Games:
        """Games that haven't begun. The empty stacks have just gone out."""
        starts = np.tile(np.array(stacks, float), (size, 1))
        out, players = starts == 0, len(stacks)
        worst_place, players_ahead = out * players, out * (players - stacks.count(0))
        controls = np.zeros((size, players, self.controls * with_controls), np.float32)
        return Games(
            starts, worst_place, players_ahead, np.zeros(size), np.zeros(size, bool), controls
        )

    def play(self, games: Games, first: int | None = None, split_at: float = inf) -> Games:
        """Play the games on, in place. Those with the same `first` have the same draws."""
        setup = self._setup._replace(split_at=split_at)
        first = self.played if first is None else first
        rounds, seats, binomials = play(setup, games, first, self._leaps)
        self.work += work.ROUND * rounds + work.SEAT * seats + work.BINOMIAL * binomials
        self.played += len(games.stacks)
        return games

    def batches(self, standard_error: Callable[[], float]) -> Iterator[None]:
        """Once for each batch that the request's target needs, or that `work.DEFAULT` allows."""
        goal = error_left(self._request.sampling_target, self.allowance)
        for done in count(1):
            yield
            if (reached := standard_error()) <= goal:
                return
            if self._request.error:
                self._request.require_few_games(float(self.work * (reached / goal) ** 2))
            elif self.work * (done + 1) / done > work.DEFAULT:
                return


class Tally:
    """Sums over independent games, for an array of cells. The last axis is a cell's quantities."""

    def __init__(self, *shape: int) -> None:
        self.games = np.zeros(shape[:-1])
        self._sums, self._products = np.zeros(shape), np.zeros((*shape, shape[-1]))

    def add(self, samples: Floats, cells: Any = ...) -> None:
        """The first axis of `samples` is the game."""
        self.games[cells] += len(samples)
        self._sums[cells] += samples.sum(axis=0)
        self._products[cells] += np.einsum("g...i,g...j->...ij", samples, samples)

    @property
    def means(self) -> Floats:
        return self._sums / self.games[..., None]

    def error(self, *weights: ArrayLike) -> Floats:
        """In each cell, the standard error of a weighted sum of the quantities' means."""
        w = np.stack(np.broadcast_arrays(*weights), axis=-1)
        square = np.einsum("...i,...ij,...j", w, self._products, w) / self.games
        variance = np.maximum(square - (w * self.means).sum(axis=-1) ** 2, 0)
        return np.asarray(np.sqrt(variance / self.games))


def error_left(target: float, allowance: Floats | float) -> Floats:
    """The standard error that meets a target. Under half the allowance, more games gain little."""
    return np.asarray(np.sqrt(np.maximum(target**2 - allowance**2, allowance**2 / 4)))


@cache
def _quantiles() -> NDArray[np.float32]:
    """2¹⁶ equally likely values of the normal law, and as many of the exponential."""
    middles = (np.arange(2**16) + 0.5) / 2**16
    normal = np.array([*map(NormalDist().inv_cdf, middles.tolist())])
    return np.array([normal / normal.std(), -np.log(middles)], np.float32)
