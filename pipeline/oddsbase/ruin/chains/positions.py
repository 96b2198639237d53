"""The chain of positions and the multigraph of states in David's paper on three towers (2015)."""

from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from numbers import Integral
from typing import Literal, NamedTuple

import numpy as np

from oddsbase.errors import InputError
from oddsbase.results import Record, Result
from oddsbase.ruin.chains.engine import Chain
from oddsbase.ruin.chains.questions import timed_chain
from oddsbase.ruin.chains.states import all_states, decode
from oddsbase.ruin.rules import TOWER

MAX_TOTAL = 45

State = tuple[int, ...]
Kind = Literal["terminal", "near-terminal", "inner"]
Matrix = tuple[tuple[Fraction, ...], ...]


class Position(NamedTuple):
    """The holder of one of a sorted state's stacks."""

    stack: int
    state: State


@dataclass(frozen=True)
class PositionChain(Result):
    """The three-tower game as one player sees it, in fractions. Rows follow `positions`."""

    total: int
    states: dict[State, Kind]
    """Each sorted state. It is terminal if a stack is 0, and near-terminal a round before."""
    paper_states: dict[State, Kind]
    """The same as the paper has it, where three equal stacks are terminal too."""
    positions: tuple[Position, ...]
    Q: Matrix
    """The chance that a round leads from one position to another."""
    r: tuple[Fraction, ...]
    """The chance of being ruined in the next round."""
    p: tuple[Fraction, ...]
    """The chance of being ruined first, which solves (I − Q)p = r."""
    N: Matrix
    """The fundamental matrix, the inverse of I − Q."""
    mean_rounds: tuple[Fraction, ...]
    """The mean rounds until anyone is ruined: the row sums of N."""

    def _records(self) -> list[Record]:
        return [
            {"position": i + 1, "stack": stack}
            | {f"stack_{n}": chips for n, chips in enumerate(state, 1)}
            | {"r": self.r[i], "p": self.p[i], "mean_rounds": self.mean_rounds[i]}
            | {f"Q_{n}": chance for n, chance in enumerate(self.Q[i], 1)}
            | {f"N_{n}": visits for n, visits in enumerate(self.N[i], 1)}
            for i, (stack, state) in enumerate(self.positions)
        ]


def position_chain(total: int) -> PositionChain:
    """The paper's Markov chain for three towers with this many chips, in exact fractions.

    Positions are in the order of the paper's Example 2. Three equal stacks aren't terminal here, so
    that one Q serves both ruin and time. Their position is last, and the rest keep their numbers.
    """
    edges = multigraph(total)
    others = range(1, 3)
    starts = all_states(total, 3, others)
    chain = Chain(TOWER, starts, others, goes_on=lambda live: False, exact=True)
    stage, size = chain.first, starts.shape[1]
    steps, ruin = chain.zeros(size, size), chain.zeros(size, 1)
    np.add.at(steps, (stage.steps.source, stage.targets), stage.steps.chance)
    ruined = stage.exits[1, 2]
    np.add.at(ruin[:, 0], ruined.source, ruined.chance)
    identity = chain.ratio(np.eye(size, dtype=int), 1)
    solved = stage.solve(np.hstack([ruin, chain.zeros(size, 1) + 1, identity]))

    found = [Position(s[0], tuple(sorted(s, reverse=True))) for s in stage.stacks.T.tolist()]
    order = sorted(range(size), key=lambda index: _paper_order(found[index]))
    return PositionChain(
        total=int(total),
        states=kinds_of_state(edges, even_is_terminal=False),
        paper_states=kinds_of_state(edges, even_is_terminal=True),
        positions=tuple(found[index] for index in order),
        Q=tuple(map(tuple, steps[order][:, order])),
        r=tuple(ruin[order, 0]),
        p=tuple(solved[order, 0]),
        N=tuple(map(tuple, solved[:, 2:][order][:, order])),
        mean_rounds=tuple(solved[order, 1]),
    )


def multigraph(total: int) -> Counter[tuple[State, State]]:
    """How many of the six equally likely bets lead from one sorted state to another."""
    if isinstance(total, bool) or not isinstance(total, Integral) or total < 3:
        raise InputError(f"The total must be a whole number, 3 or more, not {total!r}.")
    if total > MAX_TOTAL:
        raise InputError(
            f"A total of {total:,} has {(total - 1) ** 2 // 4:,} positions, and the chain is shown "
            f"for totals up to {MAX_TOTAL}. `oddsbase ruin --exact` gives one state's fractions."
        )
    chain = timed_chain(TOWER, all_states(total, 3, range(3)))
    stage = chain.first
    return Counter(
        (tuple(before), tuple(after))
        for links in (stage.steps, *stage.exits.values())
        for before, after in zip(
            stage.stacks.T[links.source].tolist(),
            decode(links.codes, total, 3).T.tolist(),
            strict=True,
        )
    )


def kinds_of_state(
    edges: Counter[tuple[State, State]], even_is_terminal: bool
) -> dict[State, Kind]:
    """Every state, down each column of the multigraph from left to right."""
    states = sorted({state for edge in edges for state in edge}, key=lambda s: (s[2], s[1]))
    terminal = {s for s in states if s[2] == 0 or (even_is_terminal and s[0] == s[2])}
    near = {before for before, after in edges if after in terminal}
    return {
        s: "terminal" if s in terminal else "near-terminal" if s in near else "inner"
        for s in states
    }


def _paper_order(position: Position) -> tuple[bool, int, int, int]:
    """Each state's largest stack, then each one's next different stack, then its third."""
    x, y, z = position.state
    return x == z, sorted({x, y, z}, reverse=True).index(position.stack), z, y
