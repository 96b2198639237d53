"""`oddsbase plot multigraph` and `oddsbase plot betting-rules`."""

from typing import TYPE_CHECKING, Annotated

import typer

from oddsbase.cli.parsing import DataOption

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def multigraph(
    total: Annotated[int, typer.Argument(metavar="TOTAL", help="The chips in play.")] = 9,
    named: Annotated[int | None, typer.Option("--total", metavar="N", help="As TOTAL.")] = None,
) -> "Figure":
    """The three-tower game's states and moves, as the paper lays them out."""
    from oddsbase.figures.multigraph import multigraph_figure

    return multigraph_figure(total if named is None else named)


def betting_rules(
    total: Annotated[
        int | None, typer.Option(metavar="N", help="The chips in play. Default: the most built.")
    ] = None,
    stacks: Annotated[
        tuple[int, int, int], typer.Option(metavar="A B C", help="The state whose bet grows.")
    ] = (9, 6, 3),
    data: DataOption = "data",
) -> "Figure":
    """Which betting rule ICM is closest to, and how the answers move as the bet grows."""
    from oddsbase.dataset.query.answers import run_query
    from oddsbase.figures.betting_rules import betting_rules

    at_total = {} if total is None else {"total": str(total)}
    state = {f"stack_{player}": str(stack) for player, stack in enumerate(stacks, 1)}
    by_rule = run_query(data, "icm_by_rule", at_total, lambda rows: rows.pl())
    growing = run_query(data, "growing_bet", state, lambda rows: rows.pl())
    assert by_rule is not None and growing is not None
    return betting_rules(by_rule, growing, stacks)


FIGURES = {"multigraph": multigraph, "betting-rules": betting_rules}
