"""Failures that a user can act on. Each message names the cause and the remedy."""

from collections.abc import Iterable


class OddsbaseError(Exception):
    """Something went wrong that isn't the input's fault."""

    exit_code = 1


class InputError(OddsbaseError, ValueError):
    """A value, setting or file that was given can't be used."""

    exit_code = 2


class BusyError(OddsbaseError):
    """Another process is changing the dataset."""

    exit_code = 75


def unknown(kind: str, name: str, choices: Iterable[str]) -> InputError:
    """The error for a name that isn't among the choices."""
    from difflib import get_close_matches

    names = list(choices)
    close = get_close_matches(name.lower(), names, n=1)
    hint = f" Did you mean {close[0]}?" if close else ""
    return InputError(f"Unknown {kind} {name!r}.{hint} Choose from: {', '.join(names)}.")
