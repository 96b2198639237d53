"""`oddsbase plot dice`."""

from typing import TYPE_CHECKING, Annotated

import typer

from oddsbase.chance.dice import Die
from oddsbase.cli.chance import DieArgument, MethodOption, SeedOption, UsingOption

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def dice(
    die: DieArgument = "d6",
    named: Annotated[str | None, typer.Option("--die", metavar="DIE", help="As DIE.")] = None,
    simulate: Annotated[int, typer.Option(metavar="N", help="The number of throws.")] = 1000,
    seed: SeedOption = 0,
    method: MethodOption = None,
    using: UsingOption = None,
) -> "Figure":
    """Simulated throws of a die against its exact distribution."""
    from oddsbase.chance.throws import simulate_die
    from oddsbase.figures.dice import dice_experiment

    thrown = Die.parse(die if named is None else named)
    throws = simulate_die(thrown, simulate, seed=seed, method=method, using=using)
    return dice_experiment(thrown, throws, seed)


FIGURES = {"dice": dice}
