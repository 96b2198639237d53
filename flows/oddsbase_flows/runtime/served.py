"""Flows that a script can call with no Prefect server set."""

import atexit
from collections.abc import Callable
from contextlib import ExitStack
from contextvars import copy_context
from functools import cache
from typing import Any, ParamSpec, TypeVar

from prefect import Flow
from prefect.context import FlowRunContext
from prefect.settings import get_current_settings, temporary_settings

from oddsbase_flows.runtime.server import prefect_server

P = ParamSpec("P")
R = TypeVar("R")


class ServedFlow(Flow[P, R]):
    """Where Prefect would start its temporary server, this starts ours, on the same database.

    Prefect's outlives a script that is killed, and is given up on if it takes 20 s to start.
    """

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        settings = get_current_settings()
        if settings.api.url or FlowRunContext.get() or not settings.server.ephemeral.enabled:
            return super().__call__(*args, **kwargs)
        database = settings.server.database.connection_url
        with temporary_settings(_lasting_server(database.get_secret_value() if database else "")):
            return super().__call__(*args, **kwargs)


def served_flow(**options: Any) -> Callable[[Callable[P, R]], Flow[P, R]]:
    """As Prefect's `flow`. The manifest says what is built, so no result is stored."""
    return lambda function: ServedFlow(function, persist_result=False, **options)


@cache
def _lasting_server(database: str) -> dict[Any, str]:
    """The settings that reach a server which lasts as long as this process."""
    stack, context = ExitStack(), copy_context()
    atexit.register(context.run, stack.close)
    return context.run(stack.enter_context, prefect_server(database=database)).environment
