"""Thousands of tables, spread over the cores."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar

from oddsbase.deals.pricing import Deal, deal
from oddsbase.errors import InputError
from oddsbase.progress import track
from oddsbase.ruin.request import DEFAULT_ERROR
from oddsbase.workers import cores, mapped

Item = TypeVar("Item")
T = TypeVar("T")

_TASKS_A_WORKER, _MOST_A_TASK = 16, 250


def each_table(
    function: Callable[[Item], T], tables: Sequence[Item], workers: int, what: str
) -> list[T]:
    """The results in order. Each worker takes a run of tables at a time."""
    size = min(len(tables) // (workers * _TASKS_A_WORKER) + 1, _MOST_A_TASK)
    tasks, done = [tables[at : at + size] for at in range(0, len(tables), size)], []
    with (
        track(what, len(tables)) as advance,
        mapped(partial(_each, function), tasks, workers) as results,
    ):
        for result in results:
            done += result
            advance(len(result))
    return done


def _each(function: Callable[[Item], T], tables: Sequence[Item]) -> list[T]:
    return [*map(function, tables)]


def price_tables(tables: dict[int, dict[str, Any]]) -> dict[int, Deal | InputError]:
    """For each row's arguments to `deal`, its deal or why it has none."""
    # Tables with the same total of bets share a solved chain, so they are priced together.
    rows = sorted(tables, key=lambda i: float(sum(tables[i]["stacks"]) / (tables[i]["bet"] or 1)))
    workers = cores() if sum(_effort(**table) for table in tables.values()) > 1 else 1
    priced = each_table(_price, [tables[row] for row in rows], workers, "Pricing")
    return dict(zip(rows, priced, strict=True))


def _effort(stacks: list[Any], model: str, skill: object, error: float | None, **_: Any) -> float:
    """A guess, as a part of the work that makes it worth starting workers."""
    is_closed_form = model in ("tower", "brownian") and len(stacks) <= 3 and not skill
    if is_closed_form or model in ("icm", "irm"):
        return 1 / 5000
    return max(DEFAULT_ERROR / (error or DEFAULT_ERROR), 1) ** 2 / 20


def _price(arguments: dict[str, Any]) -> Deal | InputError:
    try:
        return deal(**arguments)
    except InputError as error:
        return error
