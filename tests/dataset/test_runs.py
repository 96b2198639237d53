import json
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

LOG = Path("data/runs.jsonl")


def test_every_run_is_logged_and_the_last_decides(cli, build):
    assert "No run is logged" in cli.refused("status", code=1)
    build(10)
    build(10)
    Path("oddsbase.toml").write_text("max_totl = 5")
    cli.refused("build")
    assert "max_totl" in cli.refused("status", code=1)
    Path("oddsbase.toml").unlink()
    with LOG.open("a") as log:
        log.write('{"started": "cut sho')
    build(11)
    assert [run["outcome"] for run in cli.rows("status")] == ["built", "idle", "failed", "built"]


@pytest.mark.parametrize(
    ("age", "code"),
    [("26h", 1), ("28H", 0), ("1d 4h", 0), ("2 days", 0), ("90m", 1), ("3600", 1), ("soon", 2)],
)
def test_status_alerts_on_staleness(cli, build, age, code):
    build(10)
    then = (datetime.now(UTC) - timedelta(hours=27)).isoformat()
    LOG.write_text(json.dumps(json.loads(LOG.read_text()) | {"finished": then}) + "\n")
    assert cli("status", "--max-age", age).code == code
