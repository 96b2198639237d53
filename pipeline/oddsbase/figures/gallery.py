"""The figures by name. Each function finds its rows, by a query or a solver, and draws them."""

import inspect
import os
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from oddsbase.chance.dice import Die, as_die
from oddsbase.chance.throws import Method, simulate_die
from oddsbase.deals.bubble import bubble_factors
from oddsbase.deals.scoring import DEFAULT_MODELS, score_models
from oddsbase.errors import InputError, one_of, unknown
from oddsbase.figures import snakes_board, snakes_charts, snakes_games, towers
from oddsbase.figures.chance import dice_experiment
from oddsbase.figures.deals import bias_by_stack, heat_map
from oddsbase.figures.multigraph import multigraph_figure
from oddsbase.figures.style import restyled
from oddsbase.figures.towers import rules_figure
from oddsbase.notation import amount_text, plain_number
from oddsbase.readers.amounts import typed_amounts
from oddsbase.readers.batch import read_results
from oddsbase.readers.games import snakes_game
from oddsbase.readers.prizes import Prizes, read_prizes
from oddsbase.readers.stacks import Players, players_given, table_given
from oddsbase.settings import data_place
from oddsbase.sql.answers import query_frame
from oddsbase.values import Number, exact

Place = str | os.PathLike[str]


def figure(name: str, **options: Any) -> Figure:
    """The Matplotlib figure that `oddsbase plot NAME` draws, to restyle and save.

    The options are the command's, with underscores: `figure("convergence", stacks=(5, 3, 1),
    width=4, no_title=True)`. `--from` is `square`, and a board may be `{from: to}`.
    """
    draw = FIGURES[one_of("figure", name, FIGURES)]
    own = dict(inspect.signature(draw).parameters)
    given = {"square" if k == "from" else k: v for k, v in options.items() if v is not None}

    def taken(names: Iterable[str]) -> dict[str, Any]:
        return {key: given.pop(key) for key in names if key in given}

    style = taken(["width", "height", "no_title"])
    found: dict[str, Any] = {}
    if own.pop("game", None):
        found["game"] = snakes_game(**taken(inspect.signature(snakes_game).parameters))
    if "data" in own:
        found["data"] = data_place(given.pop("data", None), given.pop("config", None))
    for key in given.keys() - own.keys():
        raise unknown("option", key, [*own, "width", "height", "no_title"])
    return restyled(draw(**found, **given), **style)


def icm_by_players(data: str, total: int | None = None, stacked: bool = False) -> Figure:
    rows = query_frame(data, "icm_deviation_by_players", total=total)
    return towers.icm_by_players(rows, stacked)


def icm_triangle(
    data: str, total: int | None = None, place: int = 3, stacked: bool = False
) -> Figure:
    return towers.icm_triangle(
        query_frame(data, "icm_triangle", total=total, place=place), place, stacked
    )


def convergence(data: str, stacks: Sequence[int] = (3, 2, 1), stacked: bool = False) -> Figure:
    return towers.scaling_limit(
        query_frame(data, "scaling_limit", **_state(stacks)), stacks, stacked
    )


def rare_ruin(data: str, stacked: bool = False) -> Figure:
    return towers.rare_ruin(query_frame(data, "rare_ruin"), stacked)


def mispriced_deals(
    data: str, prizes: str | Sequence[Number] = "50/30/20", total: int | None = None
) -> Figure:
    amounts = _prizes(prizes).amounts
    if len(amounts) > 3:
        raise InputError(f"Three players share at most three prizes, not {len(amounts)}.")
    a, b, c = [*map(plain_number, amounts), 0, 0][:3]
    rows = query_frame(data, "mispriced_deals", prize_1=a, prize_2=b, prize_3=c, total=total)
    return towers.mispriced_deals(rows, "/".join(map(amount_text, amounts)))


def betting_rules(
    data: str, total: int | None = None, stacks: Sequence[int] = (9, 6, 3), stacked: bool = False
) -> Figure:
    by_rule = query_frame(data, "icm_by_rule", total=total)
    return rules_figure(
        by_rule, query_frame(data, "growing_bet", **_state(stacks)), stacks, stacked
    )


def bubble(
    stacks: str | Sequence[Number] = (),
    prizes: Place | Sequence[Number] | None = None,
    file: Place | None = None,
    model: str = "tower",
    bet: Number = 1,
    error: Number | None = None,
    seed: int = 0,
) -> Figure:
    [stake] = typed_amounts([bet], "bet") if isinstance(bet, str) else [exact(bet, "bet")]
    stacks = stacks.split() if isinstance(stacks, str) else stacks
    if file or any(isinstance(stack, str) for stack in stacks):
        players = players_given([*map(str, stacks)], None if file is None else Path(file))
    else:
        players = Players(None, [exact(stack, "stack") for stack in stacks])
    players, paid = table_given(players, None if prizes is None else _prizes(prizes), stake)
    found = bubble_factors(
        players.stacks, paid.amounts, model=model, bet=stake, error=_error(error), seed=seed
    )
    return heat_map(found, players.names, players.stacks)


def score(
    file: Place | None = None,
    model: str | Sequence[str] = DEFAULT_MODELS,
    min_players: int = 2,
    max_players: int | None = None,
    keep_deals: bool = False,
    error: Number | None = None,
    seed: int = 0,
) -> Figure:
    if file is None:
        raise InputError("Give the file of results to score.")
    scores = score_models(
        read_results(Path(file)),
        [model] if isinstance(model, str) else model,
        min_players=min_players,
        max_players=max_players,
        keep_deals=keep_deals,
        error=_error(error),
        seed=seed,
    )
    return bias_by_stack(scores)


def dice(
    die: Die | str = "d6",
    simulate: int = 1000,
    seed: int = 0,
    method: Method | None = None,
    using: Die | str | None = None,
) -> Figure:
    thrown = as_die(die)
    throws = simulate_die(thrown, simulate, seed=seed, method=method, using=using)
    return dice_experiment(thrown, throws, seed)


FIGURES: dict[str, Callable[..., Figure]] = {
    "icm-by-players": icm_by_players,
    "icm-triangle": icm_triangle,
    "convergence": convergence,
    "rare-ruin": rare_ruin,
    "mispriced-deals": mispriced_deals,
    "betting-rules": betting_rules,
    "multigraph": multigraph_figure,
    "bubble": bubble,
    "score": score,
    "dice": dice,
    "snakes-board": snakes_board.board_figure,
    "snakes-games": snakes_games.games_figure,
    "snakes-length": snakes_charts.length_figure,
    "snakes-wins": snakes_charts.wins_figure,
    "snakes-cube": snakes_charts.cube_figure,
    "snakes-window": snakes_charts.window_figure,
    "snakes-jumps": snakes_board.jumps_figure,
    "snakes-visits": snakes_board.visits_figure,
}


def _state(stacks: Sequence[int]) -> dict[str, int]:
    if len(stacks) != 3:
        raise InputError(f"Give three stacks, not {len(stacks)}.")
    return {f"stack_{player}": stack for player, stack in enumerate(stacks, 1)}


def _prizes(prizes: Place | Sequence[Number]) -> Prizes:
    if isinstance(prizes, str | os.PathLike):
        return read_prizes(os.fspath(prizes))
    return Prizes([exact(prize, "prize") for prize in prizes], in_percent=False)


def _error(error: Number | None) -> float | None:
    return None if error is None else float(min(exact(error, "error"), Fraction(1)))
