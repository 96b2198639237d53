from pathlib import Path

import pytest

from oddsbase.dataset.settings import load_settings


def test_flags_come_over_the_config_over_defaults(cli):
    Path("oddsbase.toml").write_text("max_total = 50\nworkers = 3\nonly = 'tower3'\n")
    settings = load_settings(None, {"max_total": 20, "workers": None})
    assert (settings.bounds, settings.workers, settings.timezone) == ({"max_total": 20}, 3, "UTC")
    assert settings.only == ("tower3",)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_config_is_read_as_people_save_it(tmp_path, encoding):
    config = tmp_path / "mine.toml"
    config.write_bytes('# café\r\n\r\nMax-Total = "1,000"\r\ndata = "out"\r\n'.encode(encoding))
    settings = load_settings(config, {})
    assert (settings.bounds["max_total"], settings.data) == (1000, tmp_path / "out")


@pytest.mark.parametrize(
    ("config", "flags", "cause"),
    [
        ("max_totl = 5", [], "Did you mean max_total?"),
        ("max_total = 2", [], "max_total in oddsbase.toml must be at least 3"),
        ("max_total = 'many'", [], "max_total in oddsbase.toml"),
        ("max_total = 9.5", [], "max_total in oddsbase.toml"),
        ("workers = true", [], "workers in oddsbase.toml"),
        ("max_total = ", [], "line 1"),
        ("", ["--max-total", -5], "--max-total must be at least 3"),
        ("", ["--max-total", 10**12], "limit of 10000"),
        ("", ["--extra-total", 10_001], "limit of 10000"),
        ("", ["--workers", 0], "--workers must be at least 1"),
        ("", ["--only", "towr3"], "Did you mean tower3?"),
        ("", ["--config", "absent.toml"], "absent.toml"),
        ("", ["--dask", "tcp://127.0.0.1:1", "--no-prefect"], "Leave out --no-prefect"),
        ("", ["--data", "oddsbase.toml"], "not a folder"),
    ],
)
def test_bad_settings_are_refused_before_any_work(cli, config, flags, cause):
    Path("oddsbase.toml").write_text(config + "\n")
    assert cause in cli.refused("build", *flags)
    assert not Path("data").exists()
