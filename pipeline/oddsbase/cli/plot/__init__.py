"""`oddsbase plot`. Each module here has a `FIGURES`, which maps a name to a function.

The function takes the figure's own options, and returns it. Saving it is the same for all.
"""

import functools
import inspect
import pkgutil
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from oddsbase.cli.drawn import require_picture
from oddsbase.cli.output import Output, prints_rows
from oddsbase.cli.parsing import call_with_options, new_group, with_parameters
from oddsbase.errors import unknown

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_FIGURES: dict[str, Callable[..., "Figure"]] = {
    name: draw
    for module in pkgutil.iter_modules(__path__)
    for name, draw in import_module(f"{__name__}.{module.name}").FIGURES.items()
}


def figure(name: str, **options: object) -> "Figure":
    """The Matplotlib figure that `oddsbase plot NAME` draws, to restyle and save.

    The options are the command's, with underscores: `figure("convergence", stacks=(5, 3, 1),
    width=4, no_title=True)`.
    """
    name = name.strip().lower().replace("_", "-")
    if name not in _FIGURES:
        raise unknown("figure", name, _FIGURES)
    drawn: Figure = call_with_options(_styled(_FIGURES[name]), options)
    return drawn


def _look(
    width: Annotated[float | None, typer.Option(min=1, max=50, help="In inches.")] = None,
    height: Annotated[float | None, typer.Option(min=1, max=50, help="In inches.")] = None,
    no_title: Annotated[bool, typer.Option("--no-title", help="Leave the title out.")] = False,
) -> None:
    """Lends its options to every figure."""


def _styled(draw: Callable[..., "Figure"]) -> Callable[..., "Figure"]:
    @functools.wraps(draw)
    def styled(width: float | None, height: float | None, no_title: bool, **own: Any) -> "Figure":
        from oddsbase.figures.style import restyled

        return restyled(draw(**own), width, height, no_title)

    return with_parameters(styled, [*_parameters(draw), *_parameters(_look)])


def _saving(draw: Callable[..., "Figure"]) -> Callable[..., None]:
    def save(
        output: Annotated[
            Path, typer.Option(metavar="FILE", help="The picture to write: .png, .svg or .pdf.")
        ],
        **options: Any,
    ) -> None:
        from oddsbase.figures import style

        require_picture(output, "gif")
        style.save(draw(**options), output)

    save.__doc__ = draw.__doc__
    return with_parameters(save, [_parameters(save)[0], *_parameters(draw)])


def _parameters(function: Callable[..., object]) -> list[inspect.Parameter]:
    return list(inspect.signature(function).parameters.values())


plot = new_group("Draw a figure. With no name, list them.")
for _name, _draw in _FIGURES.items():
    plot.command(_name)(_saving(_styled(_draw)))


@plot.callback(invoke_without_command=True)
@prints_rows
def _list_figures(context: typer.Context, output: Output) -> None:
    if context.invoked_subcommand is None:
        rows = [(name, (inspect.getdoc(f) or "").split("\n")[0]) for name, f in _FIGURES.items()]
        output.rows(["name", "description"], rows)
