"""The page's main findings. Every number in them is read from the version's own tables."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from duckdb import DuckDBPyConnection
from matplotlib.figure import Figure

from oddsbase.dataset.manifest import Manifest
from oddsbase.dataset.sqltext import literal
from oddsbase.figures.betting_rules import betting_rules
from oddsbase.figures.red_and_black import bold_and_timid
from oddsbase.figures.snakes_charts import cube_figure, wins_figure
from oddsbase.figures.style import save
from oddsbase.figures.towers import convergence, icm_triangle
from oddsbase.phrases import counted
from oddsbase.release.page.explorers import has_live_cube, pair_files
from oddsbase.snakes.game import Game
from oddsbase.tables.declare import Spec
from oddsbase.tables.snakes import SNAKES_PAIRS

LARGEST_TOTAL_DRAWN = 300


class Picture(NamedTuple):
    name: str
    width: int
    height: int
    shows: str


class Finding(NamedTuple):
    headline: str
    text: str
    query: str
    """The SQL from which the numbers come."""
    picture: Picture


Draw = Callable[[Figure, str, str], Picture]


def write_findings(folder: Path, manifest: Manifest, db: DuckDBPyConnection) -> list[Finding]:
    """Draw the figures into `folder`. A finding whose tables are absent is left out."""

    def draw(figure: Figure, name: str, shows: str) -> Picture:
        save(figure, folder / name)
        return Picture(name, round(figure.bbox.width), round(figure.bbox.height), shows)

    topics = (_towers, _limit, _betting_rules, _snakes, _casino)
    return [finding for topic in topics for finding in topic(manifest, db, draw)]


def _towers(manifest: Manifest, db: DuckDBPyConnection, draw: Draw) -> Iterator[Finding]:
    specs = [file.spec for file in manifest.files if file.table == "tower3"]
    within = (spec for spec in specs if spec["first"] <= LARGEST_TOTAL_DRAWN)
    total = max((min(spec["last"], LARGEST_TOTAL_DRAWN) for spec in within), default=0)
    if total <= 3:  # with a chip each, ICM is right
        return
    query = f"FROM icm_deviation(total := {total})"
    worst, safest = _row(db, query), _row(db, f"{query} ORDER BY ratio DESC")
    yield Finding(
        "ICM misjudges who goes out first",
        f"With {total} chips, its widest miss is at stacks of {_stacks(worst)}. Player"
        f" {worst['player']} goes out first {worst['tower']:.1%} of the time, and ICM says"
        f" {worst['icm']:.1%}. It overstates a leader's risk: at {_stacks(safest)}, by a factor of"
        f" {safest['ratio']:,.1f}.",
        query,
        draw(
            icm_triangle(db.sql(f"FROM icm_triangle(total := {total})").pl(), place=3),
            "icm-triangle.png",
            "ICM's gap and ratio for player 1 going out first, over the triangle of stacks.",
        ),
    )


def _limit(manifest: Manifest, db: DuckDBPyConnection, draw: Draw) -> Iterator[Finding]:
    enough = "SELECT is_built('tower3', 6) AND is_built('tower3', 12) AS is_enough"
    if not _row(db, enough)["is_enough"]:
        return
    query = "FROM scaling_limit(3, 2, 1)"
    first = _row(db, query)
    gaps = db.sql(f"FROM limit_convergence(3, 2, 1) WHERE total <= {LARGEST_TOTAL_DRAWN}").pl()
    yield Finding(
        "Deep stacks reach a limit, and it isn't ICM",
        f"With 3, 2 and 1 chips, the leader goes out first {first['first_out_1']:.2%} of the time."
        f" As those stacks are multiplied, that settles at {first['limit_first_out_1']:.2%}, the"
        f" value for Brownian motion. ICM says {first['icm_first_out_1']:.0%} at every depth.",
        query,
        draw(
            convergence(gaps, (3, 2, 1)),
            "convergence.png",
            "The gap to the Brownian limit, which falls like the fourth power of the total.",
        ),
    )


def _betting_rules(manifest: Manifest, db: DuckDBPyConnection, draw: Draw) -> Iterator[Finding]:
    built = _row(
        db,
        "SELECT is_built('tower3_variants', 18) AND is_built('tower3', 18)"
        " AND is_built('tower3', largest_total('tower3_variants')) AS is_enough",
    )
    if not built["is_enough"]:
        return
    query = "FROM icm_by_rule()"
    rules, growing = db.sql(query).pl(), db.sql("FROM growing_bet(9, 6, 3)").pl()
    best, worst = rules.row(0, named=True), rules.row(-1, named=True)
    yield Finding(
        "ICM matches none of the betting rules",
        f"Of {rules.height} ways to bet {best['total']} chips, ICM is closest to {_rule(best)},"
        " and still misses the chance of going out first by"
        f" {100 * best['mean_abs_gap']:.1f} percentage points on average. Under {_rule(worst)}"
        f" it misses by {100 * worst['mean_abs_gap']:.1f}.",
        query,
        draw(
            betting_rules(rules, growing, (9, 6, 3)),
            "betting-rules.png",
            "ICM's mean and worst gap under each betting rule, and one state as the bet grows.",
        ),
    )


def _snakes(manifest: Manifest, db: DuckDBPyConnection, draw: Draw) -> Iterator[Finding]:
    for file in pair_files(manifest)[:1]:
        board, rules = names = file.first_key[:2]
        arguments = f"board := {literal(board)}, rules := {literal(rules)}"
        query = f"FROM surprising_positions({arguments})"
        if best := _row(db, f"SELECT *, count(*) OVER () AS pairs {query} ORDER BY win DESC"):
            yield Finding(
                "In Snakes and Ladders, behind can be ahead",
                f"On the board {board}, under the rules {rules}, a roller who trails still wins"
                f" over 55% of games from {counted(best['pairs'], 'pair')} of squares. The best is"
                f" square {best['roller']} against {best['opponent']}, at {best['win']:.1%}.",
                query,
                draw(
                    wins_figure(_game(file.spec), 0.55),
                    "snakes-wins.png",
                    "The roller's win chance from each pair of squares, with those pairs marked.",
                ),
            )
        if not has_live_cube(manifest, names):
            return
        query = f"FROM cube_rule_of_thumb({arguments})"
        if worst := _row(db, f"SELECT *, count(*) OVER () AS pairs {query} ORDER BY cost DESC"):
            cubes = manifest.tables["snakes_cube"].files
            spec = next(cube.spec for cube in cubes if cube.first_key[:2] == names)
            yield Finding(
                "“Pass below 25%” is often wrong",
                "The rule of thumb ignores what owning the cube is worth. In the same game it gives"
                f" the wrong answer to a double from {counted(worst['pairs'], 'pair')} of squares."
                f" The costliest is {worst['roller']} against {worst['opponent']}, where it says"
                f" {worst['rule_says']} and loses {worst['cost']:.2f} of a stake.",
                query,
                draw(
                    cube_figure(_game(spec), 1),
                    "snakes-cube.png",
                    "The right cube action from each pair of squares, beside the rule of thumb's.",
                ),
            )


def _casino(manifest: Manifest, db: DuckDBPyConnection, draw: Draw) -> Iterator[Finding]:
    if "red_and_black" not in manifest.tables:
        return
    query = "FROM bold_vs_timid(p := '18/38', target := 64)"
    rows = db.sql(query).pl()
    half = rows.filter(fortune=32).row(0, named=True)
    yield Finding(
        "Against the odds, bet boldly",
        "To turn 32 chips into 64 on red in American roulette, one bold bet succeeds"
        f" {half['bold_win']:.1%} of the time. Betting a chip a spin succeeds"
        f" {half['timid_win']:.1%} of the time, in a mean of {half['timid_games']:.0f} spins.",
        query,
        draw(
            bold_and_timid(rows, "18/38"),
            "bold-play.png",
            "The chance of reaching 64 chips from each fortune, under bold and timid play.",
        ),
    )


def _game(spec: Spec) -> Game:
    (game,) = SNAKES_PAIRS.partitioning.units(spec)
    return game


def _row(db: DuckDBPyConnection, query: str) -> dict[str, Any]:
    """The first row. Empty if there is none."""
    return next(db.sql(query).limit(1).pl().iter_rows(named=True), {})


def _rule(row: dict[str, Any]) -> str:
    return f"tower at a bet of {row['bet']}" if row["model"] == "tower" else str(row["model"])


def _stacks(row: dict[str, Any]) -> str:
    return f"{row['stack_1']}, {row['stack_2']} and {row['stack_3']}"
