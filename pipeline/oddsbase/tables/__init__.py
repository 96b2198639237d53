"""What is stored: the list of our tables, and the types of their columns.

Each table is declared in the file of its name, as a constant of that name in capitals. A solver
that is slow to import is imported on use, so that planning a build doesn't wait for it. Every
look-up imports this module, so it imports no library.
"""

from collections.abc import Mapping
from typing import NamedTuple, TypeVar

TABLE_NAMES = (
    "tower3",
    "tower3_orders",
    "tower3_exact",
    "tower3_variants",
    "tower4",
    "tower4_orders",
    "tower_n",
    "snakes_boards",
    "snakes_jumps",
    "snakes_games",
    "snakes_squares",
    "snakes_lengths",
    "snakes_visits",
    "snakes_jump_effects",
    "snakes_pairs",
    "snakes_cube",
    "snakes_matches",
    "red_and_black",
    "dice",
    "outcomes",
    "bets",
)
"""In the order in which users see them."""


class TypeNames(NamedTuple):
    """What each library or format calls one type of column."""

    polars: str
    arrow: str
    sql: str
    croissant: str


# Only types that every Parquet reader takes, and whose products don't overflow in SQL.
COLUMN_TYPES = {
    "integer": TypeNames("Int64", "int64", "BIGINT", "sc:Integer"),
    "number": TypeNames("Float64", "float64", "DOUBLE", "sc:Float"),
    "string": TypeNames("String", "string", "VARCHAR", "sc:Text"),
    "boolean": TypeNames("Boolean", "bool", "BOOLEAN", "sc:Boolean"),
}

_Value = TypeVar("_Value")


def in_listed_order(tables: Mapping[str, _Value]) -> dict[str, _Value]:
    """Our tables in the order of `TABLE_NAMES`, then any others by name."""
    return {name: tables[name] for name in (*TABLE_NAMES, *sorted(tables)) if name in tables}
