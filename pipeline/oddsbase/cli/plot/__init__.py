"""`oddsbase plot`: each module here has a `FIGURES` that maps a figure's name to its command."""

import inspect
import pkgutil
from importlib import import_module

import typer

from oddsbase.cli.output import print_rows
from oddsbase.cli.parsing import FormatOption, new_group

_FIGURES = {
    name: command
    for module in pkgutil.iter_modules(__path__)
    for name, command in import_module(f"{__name__}.{module.name}").FIGURES.items()
}

plot = new_group("Draw a figure. With no name, list them.")
for _name, _command in _FIGURES.items():
    plot.command(_name)(_command)


@plot.callback(invoke_without_command=True)
def _list_figures(context: typer.Context, format: FormatOption = "table") -> None:
    if context.invoked_subcommand is None:
        rows = [(name, (inspect.getdoc(f) or "").split("\n")[0]) for name, f in _FIGURES.items()]
        print_rows(["name", "description"], rows, format)
