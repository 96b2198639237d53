"""The choice among the methods: see docs/ruin.md.

A method is a function of a request whose stacks are in falling order. It gives None if it doesn't
apply, or if it misses the error wanted.
"""

from collections.abc import Callable, Iterator
from itertools import permutations
from math import inf

from oddsbase.blas import one_blas_thread
from oddsbase.ruin import allowances, work
from oddsbase.ruin.answers import Answer
from oddsbase.ruin.formulas import methods as formulas
from oddsbase.ruin.formulas import rounds
from oddsbase.ruin.request import Request
from oddsbase.ruin.rules import MAX_PLAYERS


def answer(request: Request) -> Answer:
    """By the first quick method that meets the request, or else by the one with the least work."""
    falling, ranks = request.in_falling_order()
    refusals = []
    for method in _methods(falling):
        try:
            with one_blas_thread():
                if found := method(falling):
                    return found if falling is request else found.rows(_rows(request, ranks))
        except work.OutOfReachError as refusal:
            refusals.append(refusal)
    raise refusals[0] if refusals else work.OutOfReachError(_why_no_method(request))


def _methods(request: Request) -> Iterator[Callable[[Request], Answer | None]]:
    yield from (formulas.by_race, formulas.by_closed_form, rounds.by_formula)
    # Imported late, since SciPy and Numba take longer to load than a formula to answer.
    from oddsbase.ruin.chains.extrapolation import by_extrapolation
    from oddsbase.ruin.chains.methods import by_chain
    from oddsbase.ruin.chains.sizing import work_needed

    chain_work, sampling_work = work_needed(request), _sampling_work(request)
    if chain_work <= request.quick_work:
        yield by_chain
    yield by_extrapolation
    if request.quick_only:
        return
    if chain_work < sampling_work:
        yield by_chain
    if sampling_work < inf:
        from oddsbase.ruin.sampled.methods import by_sampling

        yield by_sampling
    if sampling_work <= chain_work < inf:
        yield by_chain


def _sampling_work(request: Request) -> float:
    """A guess. It is 0 where sampling stops by itself, and infinite where it doesn't apply."""
    rule, players = request.rule, len(request.stacks)
    most = rule.most_priced if request.question == "equities" else MAX_PLAYERS
    needs_exact = request.method == "exact" or request.beyond_floats or request.distribution
    if needs_exact or rule.is_race or rule.custom_moves or players > most:
        return inf
    if request.error is None or rounds.known_mean(request):
        return 0.0
    return allowances.games_needed(request, request.error) * work.GAME * players**2


def _rows(request: Request, ranks: list[int]) -> list[int]:
    """The rows of an answer for falling stacks that belong to the seats as they were given."""
    if request.question == "orders":
        row_of = {order: row for row, order in enumerate(permutations(range(len(ranks))))}
        return [row_of[order] for order in permutations(ranks)]
    return [0] if request.question == "rounds" else ranks


def _why_no_method(request: Request) -> str:
    rule, players = request.rule, len(request.stacks)
    if request.method == "sample" and (rule.is_race or rule.custom_moves or request.distribution):
        return "This is always computed, and never sampled. Leave out --method sample."
    if rule.in_limit and (request.beyond_floats or request.method == "exact"):
        return (
            "Past three players, the Brownian limit has no exact method. "
            "Leave out --method exact, --exact and --digits."
        )
    if request.question == "equities":
        return f"A chain has at most 10 players, not {players}. Sample tower, or use --model irm."
    remedy = "" if request.is_timed else " --model irm or icm takes more."
    return f"This is answered for at most 10 players, not {players}.{remedy}"
