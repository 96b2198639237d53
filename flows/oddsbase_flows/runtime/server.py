"""The user's Prefect server, or else a temporary one on 127.0.0.1."""

import os
import socket
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from oddsbase.errors import OddsbaseError
from oddsbase_flows.runtime.children import child

_START_SECONDS = 300
_DRAIN_SECONDS = 30


class Server(NamedTuple):
    api_url: str
    ui_url: str
    is_alive: Callable[[], bool]


@contextmanager
def prefect_server(
    scheduling: bool = False, meanwhile: Callable[[], None] = lambda: None
) -> Iterator[Server]:
    """A server that is ready, with Prefect's settings pointed at it for the length of the block."""
    from prefect.settings import PREFECT_API_URL, PREFECT_UI_URL, temporary_settings

    if configured := PREFECT_API_URL.value():
        _require_reachable(configured)
        yield Server(configured, PREFECT_UI_URL.value() or configured, lambda: True)
        return
    for name in ("no_proxy", "NO_PROXY"):
        os.environ[name] = ",".join(filter(None, [os.environ.get(name), "127.0.0.1"]))
    # The child inherits a socket that is bound already, so nobody can take its port first.
    with socket.create_server(("127.0.0.1", 0)) as listener, tempfile.TemporaryFile() as log:
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        arguments = [str(listener.fileno()), "scheduling" if scheduling else "plain"]
        output = {"stdout": log, "stderr": subprocess.STDOUT}
        with child(
            "oddsbase_flows.runtime.temporary_server",
            arguments,
            pass_fds=[listener.fileno()],
            **output,
        ) as process:
            listener.close()
            with temporary_settings({PREFECT_API_URL: f"{address}/api"}):
                if not _answers(f"{address}/api"):
                    log.seek(0)
                    last = log.read().decode(errors="replace").strip().rpartition("\n")[2]
                    raise OddsbaseError(
                        f"Prefect's temporary server didn't start: {last or 'it gave no answer'}\n"
                        "Set PREFECT_API_URL to a running server, or build with --no-prefect."
                    )
                try:
                    yield Server(f"{address}/api", address, lambda: process.poll() is None)
                finally:
                    _send_what_is_queued()


def _send_what_is_queued() -> None:
    """Prefect would otherwise spend a minute at exit, sending its last logs to a stopped server."""
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker

    for worker in (APILogWorker, EventsWorker):
        worker.drain_all(timeout=_DRAIN_SECONDS)


def _answers(api_url: str) -> bool:
    import httpx
    import prefect.flow_engine  # noqa: F401  # loads while the server starts

    try:
        return httpx.get(f"{api_url}/health", timeout=_START_SECONDS, trust_env=False).is_success
    except httpx.HTTPError:
        return False


def _require_reachable(api_url: str) -> None:
    from prefect.client.orchestration import get_client

    with get_client(sync_client=True) as client:
        if error := client.api_healthcheck():
            raise OddsbaseError(
                f"Can't reach the Prefect server at {api_url}: {error}\n"
                "Start it, or unset PREFECT_API_URL to use a temporary one."
            )
