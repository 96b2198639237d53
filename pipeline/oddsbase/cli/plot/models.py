"""`oddsbase plot multigraph` and `oddsbase plot betting-rules`."""

from typing import TYPE_CHECKING, Annotated

import typer

from oddsbase.cli.parsing import DataOption
from oddsbase.cli.plot.towers import StackedOption, query_rows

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
    stacked: StackedOption = False,
    data: DataOption = "data",
) -> "Figure":
    """Which betting rule ICM is closest to, and how the answers move as the bet grows."""
    from oddsbase.figures.betting_rules import betting_rules

    state = {f"stack_{player}": stack for player, stack in enumerate(stacks, 1)}
    by_rule = query_rows(data, "icm_by_rule", total=total)
    growing = query_rows(data, "growing_bet", **state)
    return betting_rules(by_rule, growing, stacks, stacked)


FIGURES = {"multigraph": multigraph, "betting-rules": betting_rules}
