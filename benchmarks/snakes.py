"""The match equity table and the jumps' effects, beside the plain ways to find them."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache

import numpy as np
from timing import Result, race, require

import oddsbase
from oddsbase.snakes.turns import turns_of


def matches_and_jumps(rounds: int) -> Iterator[Result]:
    usual = oddsbase.snakes_game()
    jumps = {square: square * 37 % 490 + 1 for square in range(7, 490, 7)}
    large = oddsbase.snakes_game(jumps, size=500)
    yield race(
        "Snakes: a match from 5 away against 4",
        "plain value iteration",
        lambda: [oddsbase.snakes_match(usual, 5)[5, 4, False]],
        lambda: [_iterated_match(usual, 5, 4)],
        _compare,
        rounds,
    )
    yield race(
        f"Snakes: removing each of {len(jumps)} jumps on 500 squares",
        "solving each board again",
        lambda: [effect.turns_if_removed for effect in oddsbase.snakes_jumps(large)],
        lambda: _solved_again(large),
        _compare,
        rounds,
    )


def _compare(ours: list[float], theirs: list[float]) -> str:
    gap = np.abs(np.subtract(ours, theirs)).max()
    require(gap < 1e-9, f"by {gap:.1e}")
    return f"agree to {gap:.0e}"


def _solved_again(game: oddsbase.SnakesGame) -> list[float]:
    def mean_without(removed: object) -> float:
        jumps = [jump for jump in game.board.jumps if jump != removed]
        moves = turns_of(replace(game, board=replace(game.board, jumps=jumps))).moves
        return np.linalg.solve(np.eye(len(moves)) - moves, np.ones(len(moves)))[0]

    mean = mean_without(None)
    return [mean_without(jump) - mean for jump in game.board.jumps]


def _iterated_match(game: oddsbase.SnakesGame, away: int, opponent_away: int) -> float:
    turns = turns_of(game)

    @cache
    def table(a: int, b: int, post: bool) -> float:
        if min(a, b) <= 0:
            return float(a <= 0)
        first, second = play(a, b, post, 1)
        return (first[0, 0] + 1 - second[0, 0]) / 2

    def doubled(a: int, b: int, post: bool, value: int) -> np.ndarray | float:
        if a <= value or (b == 1 and not post):
            return 0.0
        return np.minimum(play(b, a, post, 2 * value)[1], table(a - value, b, 1 in (a, b)))

    def play(a: int, b: int, post: bool, value: int) -> tuple[np.ndarray, np.ndarray]:
        mine, theirs = doubled(a, b, post, value), doubled(b, a, post, 1) if value == 1 else 0.0
        win, lose = table(a - value, b, 1 in (a, b)), table(a, b - value, 1 in (a, b))
        finish, first = turns.finish[:, None], np.zeros_like(turns.moves)
        while True:
            second = np.maximum(finish * (1 - lose) + turns.moves @ (1 - first.T), theirs)
            before, first = first, np.maximum(finish * win + turns.moves @ (1 - second.T), mine)
            if np.abs(first - before).max() < 1e-12:
                return first, second

    return table(away, opponent_away, False)
