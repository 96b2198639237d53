"""The page's findings. Every number in them is read from the version's own tables."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl
from duckdb import DuckDBPyConnection
from matplotlib.figure import Figure

from oddsbase.dataset.manifest import Manifest, TableEntry
from oddsbase.figures.chance import bold_and_timid
from oddsbase.figures.snakes_charts import cube_figure, wins_figure
from oddsbase.figures.style import save
from oddsbase.figures.towers import icm_by_players, icm_triangle, rules_figure, scaling_limit
from oddsbase.phrases import counted
from oddsbase.release.page.games import FIRST_GAME, ShownGame
from oddsbase.snakes.game import Game
from oddsbase.sql.syntax import literal

LARGEST_TOTAL_DRAWN = 300

_ICM_MISJUDGES = "Poker's Independent Chip Model (ICM) misjudges who goes out first"
_BETTING = {
    "all-in": "all-in bets",
    "uniform": "bets of a random size",
    "symmetric": "an ante from everyone",
    "centric": "one player being in every bet",
}


class Finding(NamedTuple):
    name: str
    headline: str
    text: str
    query: str
    """The SQL from which the numbers come."""
    figure: Figure
    """Its title is its alternative text."""
    summary: str | None = None
    """A sentence for the top of the page, if this is a main finding."""


def write_findings(
    folder: Path, manifest: Manifest, games: list[ShownGame], db: DuckDBPyConnection
) -> list[Finding]:
    """Draw the figures into `folder`. A finding whose tables are absent is left out."""
    tables = manifest.tables
    has_final_tables = {"tower3", "tower4", "tower_n"} <= tables.keys()
    main = [*_by_players(db)] if has_final_tables else []
    findings = [
        *main,
        *(_three_players(tables["tower3"], db, is_main=not main) if "tower3" in tables else []),
        *_brownian_limit(db),
        *(_cube(games[0].game, db) if games and games[0].cube_limit > 1 else []),
        *_betting_rules(db),
        *(_trailing_favourites(games[0].game, db) if games else []),
        *(_bold_play(db) if "red_and_black" in tables else []),
    ]
    for finding in findings:
        save(finding.figure, folder / f"{finding.name}.svg")
    return findings


def _by_players(db: DuckDBPyConnection) -> Iterator[Finding]:
    query = "FROM icm_deviation_by_players()"
    if (rows := db.sql(query).pl()).height < 3:
        return
    first, last = rows.row(0, named=True), rows.row(-1, named=True)
    fewest, most = (
        f"{100 * abs(row['gap']):.1f}{unit} for {row['players']} players"
        for row, unit in ((first, " percentage points"), (last, ""))
    )
    total = sum(first["stacks"])
    worst = rows.row(int(rows["gap"].abs().arg_max() or 0), named=True)
    yield Finding(
        "icm-by-players",
        "ICM misjudges who goes out first",
        f"With {total} chips in play, its worst miss is {fewest}, and {most}. The"
        f" widest of all is for {_stacks_in_words(worst['stacks'], worst['player'])}, at a table of"
        f" {worst['players']}. That player goes out first {worst['tower']:.1%} of the time, and"
        f" ICM says {worst['icm']:.1%}.",
        query,
        icm_by_players(rows, stacked=True),
        f"{_ICM_MISJUDGES}. With {total} chips, it misses by up to {fewest}, and {most}.",
    )


def _three_players(tower3: TableEntry, db: DuckDBPyConnection, is_main: bool) -> Iterator[Finding]:
    drawn = [span for span in tower3.covers.totals if span[0] <= LARGEST_TOTAL_DRAWN]
    total = max((min(last, LARGEST_TOTAL_DRAWN) for _, last in drawn), default=0)
    if total <= 3:  # with a chip each, ICM is right
        return
    query = f"FROM icm_deviation(total := {total})"
    worst = _first_row(db, query)
    safest = _first_row(db, f"{query} ORDER BY ratio DESC, stack_1, stack_2")
    worst_player, safest_player = (
        _stacks_in_words([row[f"stack_{seat}"] for seat in (1, 2, 3)], row["player"])
        for row in (worst, safest)
    )
    points = f"{100 * abs(worst['gap']):.1f} percentage points"
    yield Finding(
        "icm-triangle",
        "Where ICM goes wrong for three players",
        f"With three players and {total} chips, its widest miss is {points}, for {worst_player}."
        f" That player goes out first {worst['tower']:.1%} of the time, and ICM says"
        f" {worst['icm']:.1%}. It overstates a leader's risk, which is the top of each triangle:"
        f" for {safest_player}, by a factor of {safest['ratio']:,.1f}.",
        query,
        icm_triangle(db.sql(f"FROM icm_triangle(total := {total})").pl(), place=3, stacked=True),
        f"{_ICM_MISJUDGES} of three, by up to {points}." if is_main else None,
    )


def _brownian_limit(db: DuckDBPyConnection) -> Iterator[Finding]:
    if not _are_built(db, "tower3", 6, 12):
        return
    query = "FROM scaling_limit(3, 2, 1)"
    rows = db.sql(f"{query} WHERE total <= {LARGEST_TOTAL_DRAWN} ORDER BY total").pl()
    first = rows.row(0, named=True)
    limit, icm = first["limit_first_out_1"], first["icm_first_out_1"]
    yield Finding(
        "convergence",
        "Deep stacks reach a limit, and it isn't ICM",
        f"With 3, 2 and 1 chips, the leader goes out first {first['first_out_1']:.2%} of the time."
        f" As those stacks are multiplied, that settles at {limit:.2%}, the value for Brownian"
        f" motion: twice the chips leave about a sixteenth of the gap. ICM says {icm:.0%} at any"
        " depth.",
        query,
        scaling_limit(rows, (3, 2, 1), stacked=True),
        f"Deep stacks don't fix it: of three players at 3:2:1, the leader is out first {limit:.1%}"
        f" of the time, not ICM's {icm:.0%}.",
    )


def _cube(game: Game, db: DuckDBPyConnection) -> Iterator[Finding]:
    query = f"FROM cube_rule_of_thumb({_sql_arguments(game)})"
    wrong = db.sql(query).pl().filter(pl.col("rule_says") == "pass")
    if wrong.is_empty():
        return
    below = f"FROM cube_actions({_sql_arguments(game)}) WHERE 1 - win < 0.25 - 1e-12"
    passes, worst = _first_row(db, f"SELECT count(*) AS n {below}")["n"], wrong.row(0, named=True)
    which = "" if (game.board.name, game.rules.name) == FIRST_GAME else f" ({game})"
    yield Finding(
        "snakes-cube",
        "“Pass below 25%” gives up too soon",
        f"The rule of thumb ignores what owning the doubling cube is worth. {_game_in_words(game)},"
        f" it passes a double in {counted(passes, 'position')}, and best play takes in"
        f" {wrong.height:,} of them. The costliest is a double from square {worst['roller']}"
        f" against {worst['opponent']}, where passing loses {worst['cost']:.2f} of a stake.",
        query,
        cube_figure(game, 1, stacked=True),
        f"Offered a double in Snakes and Ladders{which}, “pass below 25%” is wrong in"
        f" {wrong.height / passes:.0%} of its passes.",
    )


def _betting_rules(db: DuckDBPyConnection) -> Iterator[Finding]:
    largest = "largest_total('tower3_variants')"
    if not (_are_built(db, "tower3_variants", 18) and _are_built(db, "tower3", 18, largest)):
        return
    query = "FROM icm_by_rule()"
    rules, growing = db.sql(query).pl(), db.sql("FROM growing_bet(9, 6, 3)").pl()
    best, worst = rules.row(0, named=True), rules.row(-1, named=True)
    yield Finding(
        "betting-rules",
        "ICM matches none of the betting rules",
        f"Of {rules.height} ways for three players to bet {best['total']} chips, ICM is closest to"
        f" {_rule_in_words(best)} (the top bar), and still misses the chance of going out first by"
        f" {best['mean_abs_gap']:.4f} on average. With {_rule_in_words(worst)} (the bottom bar)"
        f" it misses by {worst['mean_abs_gap']:.4f}.",
        query,
        rules_figure(rules, growing, (9, 6, 3), stacked=True),
    )


def _trailing_favourites(game: Game, db: DuckDBPyConnection) -> Iterator[Finding]:
    query = f"FROM surprising_positions({_sql_arguments(game)})"
    ranked = f"SELECT *, count(*) OVER () AS pairs {query} ORDER BY win DESC, roller, opponent"
    if best := _first_row(db, ranked):
        yield Finding(
            "snakes-wins",
            "In Snakes and Ladders, behind can be ahead",
            f"{_game_in_words(game)}, a player who trails, and is about to roll, still wins"
            f" over 55% of games from {counted(best['pairs'], 'pair')} of squares. The best is"
            f" square {best['roller']} against {best['opponent']}, at {_percent(best['win'])}.",
            query,
            wins_figure(game, 0.55, stacked=True),
        )


def _bold_play(db: DuckDBPyConnection) -> Iterator[Finding]:
    query = "FROM bold_vs_timid(p := '18/38', target := 64)"
    rows = db.sql(query).pl()
    half = rows.filter(fortune=32).row(0, named=True)
    yield Finding(
        "bold-play",
        "Against the odds, bet boldly",
        "To turn 32 chips into 64 on red in American roulette, one bold bet succeeds"
        f" {half['bold_win']:.1%} of the time. Timid play, a chip a spin, succeeds"
        f" {half['timid_win']:.1%} of the time, and lasts {half['timid_games']:.0f} spins on"
        " average.",
        query,
        bold_and_timid(rows, "18/38", stacked=True),
    )


def _are_built(db: DuckDBPyConnection, table: str, *totals: int | str) -> bool:
    tests = " AND ".join(f"is_built('{table}', {total})" for total in totals)
    return db.sql(f"SELECT {tests}").fetchall() == [(True,)]


def _first_row(db: DuckDBPyConnection, query: str) -> dict[str, Any]:
    """Empty if there is none."""
    return next(db.sql(query).limit(1).pl().iter_rows(named=True), {})


def _percent(chance: float) -> str:
    return "over 99.9%" if chance > 0.999 else f"{chance:.1%}"


def _sql_arguments(game: Game) -> str:
    return f"board := {literal(game.board.name)}, rules := {literal(game.rules.name)}"


def _game_in_words(game: Game) -> str:
    board, rules = game.board.name, game.rules.name
    where = "the Milton Bradley board" if board == "milton-bradley" else f"the board “{board}”"
    how = "the classic rules" if rules == "classic" else f"the rules called “{rules}”"
    return f"On {where}, under {how}"


def _rule_in_words(row: dict[str, Any]) -> str:
    if row["model"] == "tower":
        return f"fixed bets of {counted(row['bet'], 'chip')}"
    return _BETTING.get(row["model"], f"the rule called “{row['model']}”")


def _stacks_in_words(stacks: list[int], player: int) -> str:
    *others, last = map(str, stacks[: player - 1] + stacks[player:])
    return f"a stack of {stacks[player - 1]} against {', '.join(others)} and {last}"
