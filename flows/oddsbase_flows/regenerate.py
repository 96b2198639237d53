"""The flow that a schedule fires."""

from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from textwrap import indent
from typing import Any
from uuid import UUID

from prefect import flow, get_client
from prefect.exceptions import ObjectNotFound
from prefect.runtime import deployment, flow_run

from oddsbase.dataset.build.lock import timestamp
from oddsbase_flows.build import post_summary
from oddsbase_flows.progress import Progress, run_text
from oddsbase_flows.run import read_request, run_build

_MOST_NOTICES = 100


class _Recorded(Progress):
    def __init__(self) -> None:
        super().__init__()
        self.notices: list[str] = []

    def notice(self, message: str) -> None:
        super().notice(message)
        self.notices.append(message)


@flow(name="oddsbase-regenerate", persist_result=False)
def regenerate(config: str | None, flags: dict[str, Any]) -> None:
    """Read the config afresh, bring the dataset up to date, verify it and repair it."""
    _drop_overdue_runs()
    progress, summary = _Recorded(), "The run was stopped."
    try:
        settings, scope = read_request(Path(config) if config else None, flags | {"verify": True})
        summary = run_text(run_build(settings, scope, progress))
    except Exception as error:
        summary = f"The run failed: {error}"
        raise
    finally:
        progress.notice(f"{timestamp()} {summary}")
        # Indented, so that Markdown leaves paths and names as they are.
        post_summary(indent("\n".join(progress.notices[-_MOST_NOTICES:]), "    "))


def _drop_overdue_runs() -> None:
    """This run does the work of all that fell due before it began."""
    if not deployment.id:
        return
    with get_client(sync_client=True) as client:
        overdue = client.get_scheduled_flow_runs_for_deployments(
            [UUID(deployment.id)], scheduled_before=datetime.now(UTC)
        )
        for run in overdue:
            if str(run.id) != flow_run.id:
                with suppress(ObjectNotFound):
                    client.delete_flow_run(run.id)
