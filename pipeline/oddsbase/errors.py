"""Failures that a user can act on. Each message names the cause and the remedy."""

import re
from collections.abc import Iterable
from typing import TypeVar

Name = TypeVar("Name", bound=str)

# Each pattern's group is the text to keep. An address that was once a Path has only one slash.
_SECRETS = (
    # scheme://user:password@host, where the password may hold any sign, and scheme://token@host.
    r"(\w\w://?)(?:[^\s/:]*:(?!\d+[/?#])\S*|[^\s/?#]+)(?=@)",
    # user:password@host, with no scheme.
    r"(^|[\s'\"=(])[\w.%+-]+:[^\s/'\"]+(?=@[\w\[])",
    # An address's query, which holds the token of a signed link.
    r"(\w\w:/[^\s?]{1,2000}\?)[^\s'\"`]*[^\s'\"`.,:;)]",
)


class OddsbaseError(Exception):
    """A failure that isn't caused by bad input."""

    exit_code = 1

    def __init__(self, message: str) -> None:
        super().__init__(redact(message))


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


def one_of(kind: str, given: object, choices: Iterable[Name]) -> Name:
    """The choice of this name, in any case, and with spaces, hyphens and underscores alike."""
    names = {hyphenated(choice): choice for choice in choices}
    if (name := hyphenated(str(given))) not in names:
        raise unknown(kind, str(given), names.values())
    return names[name]


def hyphenated(name: str) -> str:
    return re.sub(r"[\s_]+", "-", name.strip().lower())


def redact(text: str) -> str:
    """Hide the passwords and tokens of any addresses. Our errors and notices all pass through."""
    if "@" in text or "?" in text:
        for pattern in _SECRETS:
            text = re.sub(pattern, r"\1***", text)
    return text
