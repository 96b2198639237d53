"""Parse a command's arguments with cyclopts, set up the same way for every command."""

import os
from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from typing import Any

from cyclopts import App, ArgumentCollection, CycloptsError, Group, Parameter

from oddsbase.errors import InputError
from oddsbase.files import refuse_overwriting
from oddsbase.options import value_of
from oddsbase.progress import showing_progress

Command = Callable[..., Any]

_WRITTEN = ("--output", "--plot")


def app_of(module: str, name: str) -> App:
    """The module's function of this name is the command. Its SUBCOMMANDS, if any, go below it."""
    source = import_module(f"oddsbase.cli.{module}")
    options = Group("Options", validator=_protect_inputs)
    app = App(
        name=f"oddsbase {name}",
        default_command=getattr(source, name, None),
        help=None if hasattr(source, name) else source.__doc__,
        default_parameter=Parameter(
            converter=value_of, negative=(), allow_repeating=True, show_default=shown_default
        ),
        group_arguments=options,
        group_parameters=options,
        version_flags=[],
    )
    subcommands: Mapping[str, Command] = getattr(source, "SUBCOMMANDS", {})
    for word, command in subcommands.items():
        app.command(command, name=word, group_arguments=options, group_parameters=options)
    app["--help"].show = False
    return app


def run_command(module: str, name: str, arguments: Sequence[str]) -> int:
    try:
        command, bound, _ = app_of(module, name).parse_args(
            arguments, exit_on_error=False, print_error=False, verbose=False
        )
    except CycloptsError as error:
        if isinstance(error.__cause__, InputError) and getattr(error, "group", None):
            raise error.__cause__ from None
        raise InputError(f"{error}\nSee `oddsbase {name} --help`.") from error
    with showing_progress():
        return command(*bound.args, **bound.kwargs) or 0


def _protect_inputs(arguments: ArgumentCollection) -> None:
    files = [
        (argument.name, token.value)
        for argument in arguments
        for token in argument.tokens
        if "FILE" in (argument.parameter.metavar or "")
    ]
    for name, path in files:
        if name in _WRITTEN:
            others = (os.path.expanduser(other) for flag, other in files if flag != name)
            refuse_overwriting(os.path.expanduser(path), others)


def shown_default(value: object) -> str | None:
    if isinstance(value, tuple):
        return " ".join(map(str, value)) or None
    return None if value is None or value is False or value == "" else str(value)
