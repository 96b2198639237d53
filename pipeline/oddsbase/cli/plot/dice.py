"""`oddsbase plot dice`."""

from typing import Annotated

import typer

from oddsbase.chance.dice import Die
from oddsbase.cli.chance import DieArgument, MethodOption, SeedOption, UsingOption
from oddsbase.cli.parsing import FigureOption


def dice(
    output: FigureOption,
    die: DieArgument = "d6",
    named: Annotated[str | None, typer.Option("--die", metavar="DIE", help="As DIE.")] = None,
    simulate: Annotated[int, typer.Option(metavar="N", help="The number of throws.")] = 1000,
    seed: SeedOption = 0,
    method: MethodOption = None,
    using: UsingOption = None,
) -> None:
    """Simulated throws of a die against its exact distribution."""
    from oddsbase.chance.throws import simulate_die
    from oddsbase.report.figures.dice import dice_experiment
    from oddsbase.report.style import save

    thrown = Die.parse(die if named is None else named)
    throws = simulate_die(thrown, simulate, seed=seed, method=method, using=using)
    save(dice_experiment(thrown, throws, seed), output)


FIGURES = {"dice": dice}
