"""What every method of answering a request has: when it applies, what it costs, and its answers."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from oddsbase.errors import InputError
from oddsbase.ruin.request import Kind, Question, Request

QUICK_SECONDS = 3.0


class OutOfReachError(InputError):
    """A method can't meet the request within its limits. Another may."""


@dataclass(frozen=True)
class Method:
    kind: Kind | None
    """The `--method` that asks for it. None for an approximation that plays no games."""
    applies: Callable[[Request], bool]
    answers: Mapping[Question, Callable[[Request], Any]]
    """Each gives one of `answers`, or None if it misses the error wanted."""
    seconds: Callable[[Request], float] = lambda request: 0.0
    """Its work, counted and not timed, so that every machine chooses the same method."""

    def takes(self, request: Request) -> bool:
        if request.question not in self.answers or request.method not in (None, self.kind):
            return False
        return (self.kind == "exact" or not request.precision.beyond_floats) and self.applies(
            request
        )
