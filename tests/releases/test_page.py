import json
import random
import shutil
from pathlib import Path

import duckdb
import pytest
from playwright.sync_api import expect, sync_playwright

import oddsbase

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium isn't on the PATH")


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)


@pytest.fixture
def visit(browser):
    """Opens a page. A script's error, or a request to anywhere else, fails the test."""
    context, problems = browser.new_context(), []

    def open_page(folder, width=1280):
        def guard(route):
            if route.request.url.startswith(folder):
                return route.continue_()
            problems.append(route.request.url)
            return route.abort()

        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 800})
        page.route("**/*", guard)
        page.on("pageerror", lambda error: problems.append(error))
        page.goto(f"{folder}/index.html")
        return page

    yield open_page
    context.close()
    assert not problems


@pytest.fixture
def page(visit, serve, site):
    page = visit(serve(site).url)
    expect(page.locator("#towers-answer")).to_be_visible()
    expect(page.locator("#snakes-answer")).to_be_visible()
    return page


def number(text):
    value = float(text.replace("−", "-").replace(",", "").rstrip("%"))
    return value / 100 if text.endswith("%") else value


def cells(page, table):
    return [number(text) for text in page.locator(f"#{table} tbody td").all_inner_texts()]


def enter(page, kind, values):
    """Type three values. A blank field hides the last answer, so the next one shown is theirs."""
    for index in 1, 2, 3:
        page.fill(f"#{kind}-{index}", "")
    for index, value in enumerate(values, 1):
        page.fill(f"#{kind}-{index}", str(value))


def stacks_of(page):
    return [int(page.input_value(f"#stack-{i}")) for i in (1, 2, 3)]


def test_the_stacks_explorer_shows_the_tables_numbers(page, dataset):
    db, prizes, draw = oddsbase.connect(dataset), (700, 200, 50.5), random.Random(1)
    enter(page, "prize", prizes)
    drawn = ([draw.randint(1, 20) for _ in range(3)] for _ in range(6))
    for stacks in [[5, 3, 1], [1, 1, 1], [1, 58, 1], [7, 20, 20], *drawn]:
        enter(page, "stack", stacks)
        expect(page.locator("#towers-answer")).to_be_visible()
        chances, equities = [], []
        for stack in stacks:
            places = db.execute(
                "SELECT place_1, place_2, place_3, icm_place_1, icm_place_2, icm_place_3"
                " FROM tower3_places WHERE [stack_3, stack_2, stack_1] = ? AND stack = ?",
                [sorted(stacks), stack],
            ).fetchone()
            ruin, icm = (
                sum(p * x for p, x in zip(places[i:], prizes, strict=False)) for i in (0, 3)
            )
            chances.append([places[2], places[5]])
            equities += [ruin, icm, icm - ruin]
        shown = cells(page, "first-out")
        for player, expected in enumerate(chances):
            assert shown[3 * player : 3 * player + 2] == pytest.approx(expected, rel=5.1e-5)
        assert cells(page, "equities") == pytest.approx(equities, abs=5.1e-5)


def test_the_stacks_explorer_says_what_it_covers(page):
    expect(page.locator("#towers-covers")).to_contain_text("3 to 60")
    for stacks, says in (
        ([5, 0, 1], "at least 1"),
        ([2.5, 1, 1], "whole"),
        ([3000, 2000, 1000], "outside"),
    ):
        enter(page, "stack", stacks)
        expect(page.locator("#towers-problem")).to_contain_text(says)
        expect(page.locator("#towers-answer")).to_be_hidden()
    page.get_by_role("button", name="Use 30, 20, 10").click()
    expect(page.locator("#towers-answer")).to_be_visible()
    box = page.locator("#gap-triangle").bounding_box()
    page.locator("#gap-triangle").click(
        position={"x": box["width"] * 0.625, "y": box["height"] * 0.75}
    )
    assert stacks_of(page) == [15, 15, 30]


def test_the_board_explorer_shows_the_tables_numbers(page, dataset):
    db, verdicts = oddsbase.connect(dataset), set()
    for rules, squares in ("ellis", "83"), ("classic", "81"):
        page.select_option("#game", label=f"milton-bradley, {rules}")
        expect(page.locator("#roller option")).to_have_count(int(squares))
        rows = db.sql(
            "SELECT roller, opponent, win, verdict, no_double, double_take"
            f" FROM cube_actions(rules := '{rules}')"
            " QUALIFY row_number() OVER (PARTITION BY verdict ORDER BY hash(roller, opponent)) <= 2"
        )
        for roller, opponent, win, verdict, *equities in rows.fetchall():
            page.click(f"#board [data-square='{roller}']")
            page.select_option("#opponent", str(opponent))
            assert number(page.inner_text("#win")) == pytest.approx(win, rel=5.1e-5)
            assert page.inner_text("#verdict") == verdict
            assert cells(page, "cube-equities") == pytest.approx([*equities, 1], abs=5.1e-5)
            verdicts.add(verdict)
    assert len(verdicts) >= 3


def test_the_keyboard_works_both_explorers(page):
    def tab_to(id):
        for _ in range(40):
            page.keyboard.press("Tab")
            if page.evaluate("document.activeElement.id") == id:
                return
        pytest.fail(f"Tab never reaches {id}")

    a, b, c = stacks_of(page)
    equities, win = cells(page, "equities"), page.inner_text("#win")
    tab_to("gap-triangle")
    page.keyboard.press("ArrowRight")
    assert stacks_of(page) == [a, b - 1, c + 1] and cells(page, "equities") != equities
    tab_to("roller")
    page.keyboard.press("ArrowDown")
    assert page.input_value("#roller") == "66" and page.inner_text("#win") != win


@pytest.mark.parametrize("width", [320, 1280])
def test_the_page_fits_and_every_link_leads_somewhere(visit, site, width):
    for folder in site, site / "v1":
        page = visit(folder.as_uri(), width)
        expect(page.locator("#towers-answer")).to_be_visible()
        page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.inner_text("h1") == 'Odds <i>& "ends"'
        pictures = page.evaluate("[...document.images].map(image => image.naturalWidth)")
        assert len(pictures) == page.locator(".finding").count() == 6 and all(pictures)
        for link in page.evaluate("[...document.links].map(a => a.getAttribute('href'))"):
            assert page.locator(link).count() if link[0] == "#" else (folder / link).is_file()


def test_the_snippets_run_as_shown(page, site, visit, capsys):
    for tool in "polars", "pandas":
        code = page.inner_text(f"#snippet-{tool}")
        assert 'release = "http://127.0.0.1:' in code
        exec(code, {})
        assert "0.075227" in capsys.readouterr().out
    # DuckDB would have to download its HTTP extension, so it reads the page's folder.
    rows = duckdb.connect().sql(visit(site.as_uri()).inner_text("#snippet-duckdb")).pl()
    assert rows.filter(stack_1=5, stack_2=3)["first_out_1"].item() == pytest.approx(41707 / 554417)


def test_a_partial_release_says_what_it_lacks_and_names_stay_text(cli, grow, visit, serve):
    name = '<b>"x"'
    Path(f"{name}.json").write_text(json.dumps({"size": 20, "jumps": {"3": 11, "17": 4}}))
    options = "--board", f"{name}.json", "--rules", "classic", "--publish", "site"
    grow("snakes_pairs", options=options)
    page = visit(serve("site").url)
    page.select_option("#game", label=f"{name}, classic")
    expect(page.locator("#board rect")).to_have_count(21)
    expect(page.locator("#no-cube")).to_be_visible()
    expect(page.locator("#towers")).to_contain_text("needs the table tower3")
    expect(page.locator("#partial")).to_contain_text("snakes_cube")
    expect(page.locator("#table-snakes_pairs")).to_contain_text(name)
    assert page.locator("b").count() == 0
    assert all("<b>" not in Path("site/v1", f).read_text() for f in ("README.md", "DICTIONARY.md"))
