"""Typer, set up the same way for every command, and the options that commands share."""

import inspect
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer.core import TyperGroup

from oddsbase.errors import InputError

Format = Literal["table", "csv", "json"]
FormatOption = Annotated[
    Format, typer.Option("--format", case_sensitive=False, help="How to print the rows.")
]
DataOption = Annotated[
    str, typer.Option("--data", envvar="ODDSBASE_DATA", metavar="DIR", help="The dataset's folder.")
]
FigureOption = Annotated[
    Path, typer.Option("--output", metavar="FILE", help="The picture to write: .png or .svg.")
]

# A negative number, or SQL that opens with a comment, is a value and not an option.
_DASHED_VALUE = re.compile(r"-[\d.$€£]|--\s|--[^=]*\n")


def new_group(summary: str = "") -> typer.Typer:
    # Plain help, because Rich's takes longer to import than most commands take to run.
    return typer.Typer(
        help=summary,
        add_completion=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["--help", "-h"], "max_content_width": 100},
    )


def with_parameters(
    command: Callable[..., None], parameters: Sequence[inspect.Parameter]
) -> Callable[..., None]:
    """Give a command that collects keywords the signature from which Typer reads its options."""
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return command


def invoke(name: str, target: Callable[..., Any], arguments: Sequence[str]) -> int:
    """Run a function or a group as a command, and return its exit code."""
    command = typer.main.get_command(target if isinstance(target, typer.Typer) else _alone(target))
    for leaf in [command, *(command.commands.values() if isinstance(command, TyperGroup) else ())]:
        # A script may pass --data to every command, whether or not it reads the dataset.
        if not any("--data" in parameter.opts for parameter in leaf.params):
            leaf.params.extend(typer.main.get_command(_alone(_ignore_data)).params)
    try:
        code = command.main(_shield(arguments), f"oddsbase {name}", standalone_mode=False)
    except typer.TyperException as error:
        message = f"{error.format_message().rstrip('.')}. See `oddsbase {name} --help`."
        raise InputError(message) from error
    return code if isinstance(code, int) else 0


def _alone(function: Callable[..., Any]) -> typer.Typer:
    app = new_group()
    app.command(context_settings=app.info.context_settings)(function)
    return app


def _ignore_data(data: Annotated[str, typer.Option(hidden=True, expose_value=False)] = "") -> None:
    """Lends its option to the commands that read no dataset."""


def _shield(arguments: Sequence[str]) -> list[str]:
    """Put a space before each value that Typer would take for an option."""
    return [f" {word}" if _DASHED_VALUE.match(word) else word for word in arguments]
