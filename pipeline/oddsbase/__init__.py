"""oddsbase: the tablebase for games of chance.

The names in `__all__` are the public API, described in docs/api.md. All else is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"

if TYPE_CHECKING:
    from oddsbase.chance.bets import evaluate_bet as evaluate_bet
    from oddsbase.chance.dice import Die as Die
    from oddsbase.chance.games import game_bets as game_bets
    from oddsbase.chance.games import game_outcomes as game_outcomes
    from oddsbase.chance.odds import convert_odds as convert_odds
    from oddsbase.chance.red_and_black import red_and_black as red_and_black
    from oddsbase.chance.throws import mean_throws as mean_throws
    from oddsbase.chance.throws import simulate_die as simulate_die
    from oddsbase.dataset.query.catalog import connect as connect
    from oddsbase.dataset.query.catalog import scan as scan
    from oddsbase.dataset.transfer.fetch import fetch as fetch
    from oddsbase.errors import InputError as InputError
    from oddsbase.errors import OddsbaseError as OddsbaseError
    from oddsbase.readers.games import snakes_game as snakes_game
    from oddsbase.ruin.chains.positions import position_chain as position_chain
    from oddsbase.ruin.custom import BettingRule as BettingRule
    from oddsbase.ruin.deals import deal as deal
    from oddsbase.ruin.deals import icm_equities as icm_equities
    from oddsbase.ruin.solve import ruin_duration as ruin_duration
    from oddsbase.ruin.solve import ruin_orders as ruin_orders
    from oddsbase.ruin.solve import ruin_places as ruin_places
    from oddsbase.snakes.answers import SnakesGame as SnakesGame
    from oddsbase.snakes.answers import snakes_cube as snakes_cube
    from oddsbase.snakes.answers import snakes_distribution as snakes_distribution
    from oddsbase.snakes.answers import snakes_length as snakes_length
    from oddsbase.snakes.answers import snakes_pairs as snakes_pairs
    from oddsbase.snakes.answers import snakes_quantile as snakes_quantile
    from oddsbase.snakes.answers import snakes_race as snakes_race
    from oddsbase.snakes.answers import snakes_simulate as snakes_simulate
    from oddsbase.snakes.answers import snakes_wager as snakes_wager

# Each name is imported on first use, so that a look-up doesn't pay for the solvers.
_HOMES = {
    "connect": "dataset.query.catalog",
    "scan": "dataset.query.catalog",
    "fetch": "dataset.transfer.fetch",
    "ruin_places": "ruin.solve",
    "ruin_orders": "ruin.solve",
    "ruin_duration": "ruin.solve",
    "deal": "ruin.deals",
    "icm_equities": "ruin.deals",
    "position_chain": "ruin.chains.positions",
    "BettingRule": "ruin.custom",
    "snakes_game": "readers.games",
    "SnakesGame": "snakes.answers",
    "snakes_length": "snakes.answers",
    "snakes_quantile": "snakes.answers",
    "snakes_distribution": "snakes.answers",
    "snakes_race": "snakes.answers",
    "snakes_pairs": "snakes.answers",
    "snakes_cube": "snakes.answers",
    "snakes_wager": "snakes.answers",
    "snakes_simulate": "snakes.answers",
    "convert_odds": "chance.odds",
    "evaluate_bet": "chance.bets",
    "Die": "chance.dice",
    "simulate_die": "chance.throws",
    "mean_throws": "chance.throws",
    "game_outcomes": "chance.games",
    "game_bets": "chance.games",
    "red_and_black": "chance.red_and_black",
    "InputError": "errors",
    "OddsbaseError": "errors",
}
__all__ = list(_HOMES)

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'oddsbase' has no attribute {name!r}")
        return getattr(import_module(f"oddsbase.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return sorted([*__all__, "__version__"])
