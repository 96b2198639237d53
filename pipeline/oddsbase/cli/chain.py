"""`oddsbase chain`."""

import io
import json
import shutil
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from fractions import Fraction
from math import lcm
from typing import Annotated

from oddsbase.cli.output import SCREEN_ROWS, Output
from oddsbase.files import write_text
from oddsbase.notation import fraction_text
from oddsbase.options import option
from oddsbase.output.writers import MAX_TABLE_ROWS
from oddsbase.progress import notice
from oddsbase.ruin.chains.positions import Matrix, PositionChain, position_chain

TotalArgument = Annotated[int, option("TOTAL", "The chips in play.")]

_MOST_POSITIONS_IN_A_MATRIX, _MOST_ON_A_SCREEN = 60, 20


def chain(total: TotalArgument, /, *, output: Output = Output()) -> None:
    """The Markov chain of three towers, as in David's paper, in exact fractions.

    A position is one stack of a sorted state. Q is the chance of going from one position to
    another, r of being ruined in the next round, and p of being ruined first. N is the inverse of
    I - Q, and its row sums are the mean rounds until anyone is ruined. --limit keeps the
    first positions.
    """
    found = position_chain(total)
    show = {"table": _print_page, "json": _print_json}.get(output.file_format)
    if not show:
        output.result(found)
    elif not output.output:
        show(found, output.most_rows)
        if len(found.positions) > SCREEN_ROWS:
            output.say_if_cut()
    else:
        with redirect_stdout(io.StringIO()) as text:
            show(found, output.limit)
        write_text(output.output, text.getvalue())
        notice(f"Wrote {output.output}.")


def _print_json(chain: PositionChain, limit: int | None) -> None:
    states = [
        {"state": state, "kind": kind, "kind_in_paper": chain.paper_states[state]}
        for state, kind in chain.states.items()
    ]
    positions = [position._asdict() for position in chain.positions[:limit]]
    numbers = {name: getattr(chain, name)[:limit] for name in ("Q", "r", "p", "N", "mean_rounds")}
    whole = {"total": chain.total, "states": states, "positions": positions, **numbers}
    print(json.dumps(whole, default=fraction_text))


def _print_page(chain: PositionChain, limit: int | None) -> None:
    table = Output(limit=MAX_TABLE_ROWS if limit is None else limit)
    print(f"States with {chain.total} chips\n")
    rows = (
        (str(state), kind, in_paper if (in_paper := chain.paper_states[state]) != kind else "")
        for state, kind in chain.states.items()
    )
    table.rows(["state", "kind", "in the paper, if different"], rows)
    print("\nPositions: r is the chance of ruin next round, and p of being ruined first\n")
    positions = (
        (i + 1, stack, str(state), chain.r[i], chain.mean_rounds[i], float(chain.p[i]), chain.p[i])
        for i, (stack, state) in enumerate(chain.positions)
    )
    table.rows(["position", "stack", "state", "r", "mean_rounds", "p", "p exactly"], positions)
    most = _MOST_ON_A_SCREEN if sys.stdout.isatty() else _MOST_POSITIONS_IN_A_MATRIX
    if len(chain.positions) <= most:
        common = lcm(*(value.denominator for row in chain.N for value in row))
        _print_matrix("Q", chain.Q[:limit], 6)
        _print_matrix("N", chain.N[:limit], common)
        return
    print("\nQ, as the positions to which each one leads: each mention is a chance of 1/6\n")
    table.rows(["position", "leads to"], ((i + 1, _mentions(row)) for i, row in enumerate(chain.Q)))
    notice(f"N has {len(chain.N) ** 2:,} entries. --format json or --format csv prints them.")


def _mentions(row: Sequence[Fraction]) -> str:
    return " ".join(str(j + 1) for j, chance in enumerate(row) for _ in range(int(6 * chance)))


def _print_matrix(name: str, matrix: Matrix, denominator: int) -> None:
    """Print whole numbers over one denominator, as many columns at a time as fit the terminal."""
    if not matrix:
        return
    numbers = [str(n + 1) for n in range(len(matrix[0]))]
    cells = [numbers, *([str(value * denominator) for value in row] for row in matrix)]
    width, margin = 1 + max(len(cell) for row in cells for cell in row), len(numbers[-1])
    at_once = max(1, (shutil.get_terminal_size((100, 24)).columns - margin - 2) // width)
    print(f"\n{name} = 1/{denominator} times")
    for first in range(0, len(numbers), at_once):
        print()
        for label, row in zip(["", *numbers], cells, strict=False):
            shown = "".join(cell.rjust(width) for cell in row[first : first + at_once])
            print(f"{label:>{margin}} {'|' if label else ' '}{shown}")
