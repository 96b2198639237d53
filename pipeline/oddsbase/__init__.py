"""oddsbase: the tablebase for games of chance.

The names in `__all__` are the public API, described in docs/api.md. All else is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"

if TYPE_CHECKING:
    from oddsbase.chance.bets import Bet as Bet
    from oddsbase.chance.bets import evaluate_bet as evaluate_bet
    from oddsbase.chance.dice import Die as Die
    from oddsbase.chance.games import game_bets as game_bets
    from oddsbase.chance.games import game_outcomes as game_outcomes
    from oddsbase.chance.odds import Odds as Odds
    from oddsbase.chance.odds import convert_odds as convert_odds
    from oddsbase.chance.red_and_black import Prospects as Prospects
    from oddsbase.chance.red_and_black import red_and_black as red_and_black
    from oddsbase.chance.throws import Throws as Throws
    from oddsbase.chance.throws import mean_throws as mean_throws
    from oddsbase.chance.throws import simulate_die as simulate_die
    from oddsbase.dataset.query.catalog import connect as connect
    from oddsbase.dataset.query.catalog import scan as scan
    from oddsbase.dataset.transfer.fetch import fetch as fetch
    from oddsbase.errors import InputError as InputError
    from oddsbase.errors import OddsbaseError as OddsbaseError
    from oddsbase.readers.games import snakes_game as snakes_game
    from oddsbase.ruin.answers import Duration as Duration
    from oddsbase.ruin.answers import Orders as Orders
    from oddsbase.ruin.answers import Places as Places
    from oddsbase.ruin.chains.positions import PositionChain as PositionChain
    from oddsbase.ruin.chains.positions import position_chain as position_chain
    from oddsbase.ruin.custom import BettingRule as BettingRule
    from oddsbase.ruin.deals import Deal as Deal
    from oddsbase.ruin.deals import Share as Share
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
    "BettingRule": "ruin.custom",
    "PositionChain": "ruin.chains.positions",
    "position_chain": "ruin.chains.positions",
    "connect": "dataset.query.catalog",
    "scan": "dataset.query.catalog",
    "snakes_game": "readers.games",
    "SnakesGame": "snakes.answers",
    "snakes_cube": "snakes.answers",
    "snakes_distribution": "snakes.answers",
    "snakes_length": "snakes.answers",
    "snakes_pairs": "snakes.answers",
    "snakes_quantile": "snakes.answers",
    "snakes_race": "snakes.answers",
    "snakes_simulate": "snakes.answers",
    "snakes_wager": "snakes.answers",
    "fetch": "dataset.transfer.fetch",
    "ruin_places": "ruin.solve",
    "ruin_orders": "ruin.solve",
    "ruin_duration": "ruin.solve",
    "Places": "ruin.answers",
    "Orders": "ruin.answers",
    "Duration": "ruin.answers",
    "deal": "ruin.deals",
    "icm_equities": "ruin.deals",
    "Deal": "ruin.deals",
    "Share": "ruin.deals",
    "InputError": "errors",
    "OddsbaseError": "errors",
    "Bet": "chance.bets",
    "evaluate_bet": "chance.bets",
    "Die": "chance.dice",
    "game_bets": "chance.games",
    "game_outcomes": "chance.games",
    "Odds": "chance.odds",
    "convert_odds": "chance.odds",
    "Prospects": "chance.red_and_black",
    "red_and_black": "chance.red_and_black",
    "Throws": "chance.throws",
    "mean_throws": "chance.throws",
    "simulate_die": "chance.throws",
}
__all__ = list(_HOMES)

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'oddsbase' has no attribute {name!r}")
        return getattr(import_module(f"oddsbase.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return sorted([*__all__, "__version__"])
