import pytest


@pytest.fixture
def build(cli, monkeypatch):
    """Builds the two tower3 tables in ./data, in small files, and gives the summary."""
    from oddsbase.tables.tower3 import TOWER3

    monkeypatch.setitem(vars(TOWER3.partitioning), "rows_per_file", 200)

    def run(max_total, *options, only=("tower3", "tower3_orders")):
        tables = [word for table in only for word in ("--only", table)]
        [summary] = cli.rows("build", "--no-prefect", "--max-total", max_total, *tables, *options)
        return summary

    return run


@pytest.fixture
def contents():
    """The bytes of each file that a reader of a dataset would see."""

    def read(folder):
        paths = [folder / "manifest.json", *folder.glob("*/*.parquet")]
        return {str(path.relative_to(folder)): path.read_bytes() for path in paths}

    return read
