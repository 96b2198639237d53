from pathlib import Path

import pytest

NOTEBOOK = Path(__file__).parents[2] / "docs/analyses.ipynb"


@pytest.mark.slow
def test_the_notebook_runs(cli, dataset, monkeypatch, tmp_path):
    import nbformat
    from nbclient import NotebookClient

    monkeypatch.setenv("ODDSBASE_DATA", str(dataset))
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    monkeypatch.delenv("MPLBACKEND", raising=False)
    notebook = NotebookClient(nbformat.read(NOTEBOOK, 4), timeout=600).execute()
    shown = [out.get("data", {}) for cell in notebook.cells for out in cell.get("outputs", [])]
    assert sum("image/png" in data for data in shown) == 3
    tables = "".join(data.get("text/html", "") for data in shown)
    # The equity that Diaconis and Ethier give as 5.270M, the 3:2:1 limit, and a cube's verdict.
    for figure in "5270", "0.126715", "Double, pass":
        assert figure in tables
