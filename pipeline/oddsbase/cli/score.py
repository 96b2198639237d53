"""`oddsbase score`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from oddsbase.cli import ruin_options as shared
from oddsbase.cli.drawn import rows_and_figure
from oddsbase.cli.output import Output
from oddsbase.progress import notice

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from oddsbase.deals.scoring import Scores

_MODELS = "Repeat it for each model. Default: icm, tower, all-in and chip-chop."
_DEALS = "Keep the tables whose prizes rise with the place, which were settled by a deal."
_ERROR = "The uncertainty of each sampled equity, as a part of the pool. Default: 0.02%."


def scored(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="A row a player: table, stack, place, prize.")
    ],
    model: Annotated[list[str] | None, typer.Option(metavar="NAME", help=_MODELS)] = None,
    min_players: Annotated[int, typer.Option(metavar="N", help="Leave out smaller tables.")] = 2,
    max_players: Annotated[
        int | None, typer.Option(metavar="N", help="Leave out larger tables.")
    ] = None,
    keep_deals: Annotated[bool, typer.Option("--keep-deals", help=_DEALS)] = False,
    error: Annotated[str | None, typer.Option(metavar="PART", help=_ERROR)] = None,
    seed: shared.SeedOption = 0,
) -> "Scores":
    """Score the models against real results: whose equities are nearest the money won?

    Errors and biases are parts of a table's pool. A versus_icm below 0 beats ICM.
    """
    from oddsbase.deals.scoring import DEFAULT_MODELS, score_models
    from oddsbase.readers.results import read_results

    tables = read_results(file)
    notice(f"Read {len(tables):,} tables of {sum(len(x.stacks) for x in tables):,} players in all.")
    scores = score_models(
        tables,
        model or DEFAULT_MODELS,
        min_players=min_players,
        max_players=max_players,
        keep_deals=keep_deals,
        error=shared.read_error(error),
        seed=seed,
        progress=True,
    )
    for why, count in scores.left_out.items():
        notice(f"Left out {count:,} {why}.")
    if scores.ties:
        notice(
            f"The largest or smallest stack is tied at {scores.ties:,} of the tables. The first "
            "listed counts in the biases, so don't sort the rows by place."
        )
    if scores.noise > 1e-15:
        notice(f"Sampling adds about {scores.noise:.1g} at most to a mean squared error.")
    return scores


def figure_of(scores: "Scores") -> "Figure":
    """Each model's bias against real results, by the size of the stack."""
    from oddsbase.figures.scores import bias_by_stack

    return bias_by_stack(scores)


def _print(scores: "Scores", output: Output) -> None:
    output.records(scores._records())


score, FIGURE = rows_and_figure(scored, _print, figure_of)
