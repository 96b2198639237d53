import json
from dataclasses import dataclass

import pytest
from hypothesis import settings

from oddsbase.cli.main import run

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@dataclass
class Result:
    code: int
    out: str
    err: str


class Cli:
    """Runs `oddsbase` in this process."""

    def __init__(self, capture):
        self.capture = capture

    def __call__(self, *arguments):
        self.capture.readouterr()
        code = run([str(argument) for argument in arguments])
        return Result(code, *self.capture.readouterr())

    def rows(self, *arguments):
        result = self(*arguments, "--format", "json")
        assert result.code == 0, result.err
        return json.loads(result.out)

    def refused(self, *arguments, code=2):
        """The message with which the command fails."""
        result = self(*arguments)
        assert result.code == code, result
        return result.err


@pytest.fixture(scope="session")
def dataset(tmp_path_factory):
    """Every table, with totals up to 60 (20 for the costlier ones). Copy it to change it."""
    folder = tmp_path_factory.mktemp("dataset") / "data"
    config = folder.with_name("oddsbase.toml")
    config.write_text(
        "max_total = 60\nmax_exact_total = 20\nmax_variant_total = 20\nmax_tower4_total = 20\n"
    )
    assert run(["build", "--no-prefect", "--config", str(config), "--data", str(folder)]) == 0
    return folder


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """The program, in an empty folder. Any unplanned exception fails the test."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("ODDSBASE_DATA", raising=False)
    monkeypatch.setenv("ODDSBASE_DEBUG", "1")
    return Cli(capsys)
