"""The page on the commands, from their own help."""

from collections import Counter
from collections.abc import Iterator
from importlib import import_module
from typing import Any

from oddsbase.cli.main import COMMANDS
from oddsbase.cli.parsing import command_of

_INTRODUCTION = """\
`oddsbase COMMAND --help` prints the same. Results go to standard output, and progress and notices
to standard error.

| Exit code | Means |
|--:|---|
| 0 | Success |
| 1 | A failure that isn't the input's fault |
| 2 | Bad input |
| 75 | Another build holds the folder |
| 130, 143 | Stopped by SIGINT or SIGTERM |"""
_SHARED_BY = 5


def commands_page() -> Iterator[str]:
    commands = dict(_commands())
    uses = Counter(line for command in commands.values() for line in _options(command))
    shared = [line for line, count in uses.items() if count >= _SHARED_BY]
    yield "# Commands"
    yield _INTRODUCTION
    yield "## Options that many commands share"
    yield "\n".join(shared)
    for name, command in commands.items():
        yield f"## {name}"
        yield " ".join((command.help or "").split())
        lines = _options(command)
        if own := [line for line in lines if line not in shared]:
            yield "\n".join(own)
        if also := [line.split("`")[1].split()[0] for line in lines if line in shared]:
            yield f"Also {', '.join(f'`{flag}`' for flag in also)}."


def _commands() -> Iterator[tuple[str, Any]]:
    for name, (module, _) in COMMANDS.items():
        command = command_of(getattr(import_module(f"oddsbase.cli.{module}"), name))
        parts = getattr(command, "commands", {})
        yield from ((f"{name} {part}", parts[part]) for part in parts)
        if not parts:
            yield name, command


def _options(command: Any) -> list[str]:
    context = command.context_class(command)
    records = filter(None, (parameter.get_help_record(context) for parameter in command.params))
    return [f"- `{usage}`{text and ': '}{' '.join(text.split())}" for usage, text in records]
