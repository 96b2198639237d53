"""The manual's examples run, its links lead somewhere, and its generated pages are current.

A block fenced as `sh` or `python` is run, and one fenced with `file=NAME` is saved. One fenced as
`shell` needs a server or a user's file.
"""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from reference import pages

from oddsbase.cli.main import run

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(r"^```(sh|python|\w+ file=\S+)\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.fixture(scope="module")
def default_dataset(tmp_path_factory):
    folder = tmp_path_factory.mktemp("default") / "data"
    assert run(["build", "--no-prefect", "--data", str(folder)]) == 0
    return folder


@pytest.mark.slow
@pytest.mark.parametrize(
    "page", [page for page in PAGES if EXAMPLE.search(page.read_text())], ids=lambda page: page.name
)
def test_the_examples_run(cli, dataset, default_dataset, page):
    # These two check every row, and name no total that the small dataset lacks.
    is_small = page.name in ("proof.md", "publishing.md")
    shutil.copytree(dataset if is_small else default_dataset, "data")
    names = {}
    for language, block in EXAMPLE.findall(page.read_text()):
        if "file=" in language:
            Path(language.partition("file=")[2]).write_text(block)
            continue
        if language == "python":
            exec(compile(block, page.name, "exec"), names)
            continue
        for line in block.replace("\\\n", " ").splitlines():
            program, *arguments = shlex.split(line, comments=True)
            result = cli(*arguments)
            assert (program, result.code) == ("oddsbase", 0), f"{line}\n{result.err}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    for path, anchor in re.findall(r"]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            slugs = [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings]
            assert anchor in slugs, f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    assert all(f"(docs/{page.name})" in PAGES[0].read_text() for page in PAGES[1:])


def test_the_generated_pages_are_current():
    for name, text in pages().items():
        assert (ROOT / "docs" / name).read_text() == text, "python docs/generate/reference.py"


@pytest.mark.slow
def test_the_readmes_first_answer_is_what_the_command_prints(cli, default_dataset):
    command, shown = re.search(
        r"\$ uv run oddsbase (.*?)\n(.*?)```", PAGES[0].read_text(), re.S
    ).groups()
    assert cli(*shlex.split(command), "--data", default_dataset).out == shown


@pytest.mark.slow
def test_the_readmes_figures_are_the_datasets(cli, default_dataset):
    def first(sql):
        return cli.rows("sql", sql, "--data", default_dataset)[0]

    three, *_, nine = cli.rows("query", "icm_deviation_by_players", "--data", default_dataset)
    limit = first("FROM scaling_limit()")
    passes = first("SELECT count(*) AS n FROM cube_actions() WHERE win > 0.75")["n"]
    wrong = first("SELECT count(*) AS n FROM cube_rule_of_thumb()")["n"]
    readme = " ".join(PAGES[0].read_text().split())
    for figure in (
        f"{100 * abs(three['gap']):.1f} percentage points with three players",
        f"{100 * abs(nine['gap']):.1f} with nine.** That is with {sum(nine['stacks'])} chips",
        f"{tuple(nine['stacks'])} goes out first with chance {nine['tower']:.3f}",
        f"ICM says {nine['icm']:.3f}",
        f"{limit['first_out_1']:.6f}",
        f"{limit['limit_first_out_1']:.6f}",
        f"{passes} positions",
        f"{wrong} of them",
    ):
        assert figure in readme


def test_the_pages_figures_for_irm_are_those_of_the_manual():
    rows = re.findall(r"(?m)^\| [4-9] \|.*", (ROOT / "docs/irm.md").read_text())
    *_, irm, worst, icm, _ = zip(
        *(map(float, re.findall(r"([\d.]+)%", row)) for row in rows), strict=True
    )
    page = (ROOT / "pipeline/oddsbase/release/page/templates/deal.html").read_text()
    assert f"At {30 * len(rows)} real tables" in page and max(worst) <= 0.2
    assert f"averaged {sum(irm) / len(rows):.2f}% of the pool, and never passed 0.2%" in page
    assert f"ICM's averaged {sum(icm) / len(rows):.1f}%" in page
