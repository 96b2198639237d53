"""Typer, set up the same way for every command, and the options that commands share."""

import copy
import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, TypeVar

import typer
from typer.core import TyperGroup

from oddsbase.errors import InputError, unknown
from oddsbase.notation import whole_number

DataOption = Annotated[
    str, typer.Option("--data", envvar="ODDSBASE_DATA", metavar="DIR", help="The dataset's folder.")
]
ConfigOption = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Settings (default: oddsbase.toml, if any).")
]
PluginOption = Annotated[
    list[str] | None,
    typer.Option(metavar="FILE|MODULE", help="Python code that declares tables. Repeatable."),
]

T = TypeVar("T")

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


def keyword(name: str, annotation: object) -> inspect.Parameter:
    """An option that is None unless given."""
    kind = inspect.Parameter.KEYWORD_ONLY
    return inspect.Parameter(name, kind, default=None, annotation=annotation)


def with_parameters(
    command: Callable[..., T], parameters: Sequence[inspect.Parameter]
) -> Callable[..., T]:
    """Give a command that collects keywords the signature from which Typer reads its options."""
    parameters = [p.replace(kind=p.KEYWORD_ONLY) for p in parameters]
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return command


def invoke(name: str, target: Callable[..., Any], arguments: Sequence[str]) -> int:
    """Run a function or a group as a command, and return its exit code."""
    command = command_of(target)
    for leaf in [command, *(command.commands.values() if isinstance(command, TyperGroup) else ())]:
        for parameter in leaf.params:
            if parameter.type.name.startswith("int"):
                parameter.type = _in_any_spelling(parameter.type)
        # A script may pass --data to every command, whether or not it reads the dataset.
        if not any("--data" in parameter.opts for parameter in leaf.params):
            leaf.params.extend(command_of(_ignore_data).params)
    try:
        code = command.main(_shield(arguments), f"oddsbase {name}", standalone_mode=False)
    except typer.TyperException as error:
        message = f"{error.format_message().rstrip('.')}. See `oddsbase {name} --help`."
        raise InputError(message) from error
    except SystemExit as stop:
        if isinstance(stop.__context__, BrokenPipeError):  # Typer would call that a failure
            raise stop.__context__ from None
        raise
    return code if isinstance(code, int) else 0


def call_with_options(function: Callable[..., Any], options: Mapping[str, object]) -> Any:
    """Call a command from Python, so that its options mean what they do when typed."""
    command = command_of(function)
    known = {
        name.removeprefix("--").replace("-", "_"): parameter
        for parameter in command.params
        for name in (str(parameter.name), *parameter.opts)
    }
    words: list[str] = []
    for name, value in options.items():
        if name == "data" and name not in known:
            continue
        if name not in known:
            raise unknown("option", name, known)
        flag = [word for word in known[name].opts[:1] if word.startswith("--")]
        values = [str(item) for item in (value if isinstance(value, list | tuple) else [value])]
        if isinstance(value, bool) or value is None:
            words += flag if value else known[name].secondary_opts * (value is False)
        elif known[name].nargs == 1:
            words += [*flag, "/".join(values)]
        else:
            words += [*flag, *values]
    try:
        return command.main(_shield(words), "oddsbase", standalone_mode=False)
    except typer.TyperException as error:
        raise InputError(error.format_message()) from error


def command_of(target: Callable[..., Any]) -> Any:
    """Click's command for a function or a group."""
    if isinstance(target, typer.Typer):
        return typer.main.get_command(target)
    app = new_group()
    app.command(context_settings=app.info.context_settings)(target)
    return typer.main.get_command(app)


def _in_any_spelling(kind: Any) -> Any:
    """A whole-number option that also takes 1,000 and 10k."""

    def convert(value: object, *where: object) -> object:
        number = whole_number(value) if isinstance(value, str) else None
        return kind.convert(value if number is None else number, *where)

    changed = copy.copy(kind)
    changed.convert = convert
    return changed


def _ignore_data(data: Annotated[str, typer.Option(hidden=True, expose_value=False)] = "") -> None:
    """Lends its option to the commands that read no dataset."""


def _shield(arguments: Sequence[str]) -> list[str]:
    """Put a space before each value that Typer would take for an option."""
    return [f" {word}" if _DASHED_VALUE.match(word) else word for word in arguments]
