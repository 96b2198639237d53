import json
import re
import subprocess
import sys
from dataclasses import replace

import pytest

from oddsbase.chance.dice import Die
from oddsbase.errors import InputError
from oddsbase.snakes.boards import Board
from oddsbase.snakes.game import Game
from oddsbase.snakes.rules import CLASSIC, OVERSHOOT, Rules
from oddsbase.tables.by_game import definitions
from oddsbase.tables.registry import all_tables
from oddsbase.tables.scope import Scope

SMALL = Board({3: 9, 15: 2}, size=20, name="small")
HOUSE = Rules(name="house", die=Die.parse("1:5,2:1"), again=(2,), third_six="cancel", enter=(1,))
NAMES = [name for name in all_tables() if name.startswith("snakes_")]


def specs(table, games, kept=(), **bounds):
    partitions = all_tables()[table].partitioning.partitions(Scope(bounds, tuple(games)), kept)
    stored = {partition.label: partition.spec for partition in partitions}
    assert len(stored) == len(partitions)
    assert json.loads(json.dumps(stored)) == stored
    return stored


@pytest.mark.parametrize("table", NAMES)
def test_a_kept_game_is_planned_again_from_its_spec_alone(table):
    built = specs(table, [Game(SMALL, HOUSE), Game(), Game(Board({20: 1}, size=20, goal=18))])
    assert specs(table, [], list(built.values())) == built


def test_a_goal_is_in_a_spec_only_where_it_is_not_the_last_square():
    for goal, keys in (20, set()), (19, {"goal"}):
        (spec,) = specs("snakes_jumps", [Game(replace(SMALL, goal=goal))]).values()
        assert set(spec) == {"name", "size", "jumps"} | keys


def test_a_lower_bound_on_matches_deletes_nothing():
    def longest(*arguments, **bounds):
        return [
            spec["max_match"] for spec in specs("snakes_matches", *arguments, **bounds).values()
        ]

    kept = list(specs("snakes_matches", [Game(SMALL)], max_match=7).values())
    assert longest([Game()]) == [5]
    assert longest([Game()], kept, max_match=3) == [7, 7]
    assert longest([], kept, max_match=9) == [9]
    left_out = all_tables()["snakes_matches"].partitioning.partitions(Scope().nothing_new(), kept)
    assert [partition.spec for partition in left_out] == kept


def test_specs_define_their_boards_and_rules_in_words():
    game = Game(replace(SMALL, goal=19), replace(HOUSE, cube_limit=8))
    (_, _, board), (kind, name, rules) = definitions(
        s for t in NAMES for s in specs(t, [game]).values()
    )
    assert "the goal is 19" in board
    assert "1 ladder: 3 to 9" in board
    assert (kind, name) == ("rule set", "house")
    for fact in "1 (5/6), 2 (1/6)", "takes a roll of 1", "where the turn began", "up to 8.":
        assert fact in rules


def test_a_new_cube_limit_changes_only_the_tables_that_show_it():
    old, new = Game(SMALL, HOUSE), Game(SMALL, replace(HOUSE, cube_limit=8))
    changed = {table for table in NAMES if specs(table, [old]) != specs(table, [new])}
    assert changed == {"snakes_cube", "snakes_games"}


def test_a_changed_board_replaces_the_old_in_every_game():
    kept = list(specs("snakes_pairs", [Game(SMALL, HOUSE)]).values())
    changed = Board({3: 10}, size=20, name="small")
    assert specs("snakes_pairs", [Game(changed)], kept) == specs(
        "snakes_pairs", [Game(changed), Game(changed, HOUSE)]
    )


def test_a_built_in_definition_comes_from_the_code():
    stale = Game(replace(SMALL, name="milton-bradley"), replace(HOUSE, name="classic"))
    for table in NAMES:
        assert specs(table, [], list(specs(table, [stale]).values())) == specs(table, [Game()])


def test_a_change_that_spoils_a_kept_game_is_refused():
    kept = list(specs("snakes_pairs", [Game(SMALL, HOUSE)]).values())
    walled = Board({5: 1, 6: 1}, size=20, name="small")
    with pytest.raises(InputError, match=r"(?s)small under house.*--prune.*can't be finished"):
        specs("snakes_pairs", [Game(walled, CLASSIC)], kept)


def test_labels_are_safe_and_distinct_whatever_the_names():
    names = ["mine", "Mine", "MINE", "a b", "a-b", "a_b", "../x", "蛇", "梯", "x" * 200, "x" * 201]
    games = [Game(replace(SMALL, name=name), OVERSHOOT) for name in names]
    for table in ("snakes_jumps", "snakes_pairs"):
        labels = specs(table, games)
        assert len(labels) == len(names)
        assert all(re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,99}", label) for label in labels)


@pytest.mark.slow
def test_a_large_board_is_in_every_table_but_the_cube():
    large = Game(Board(size=1000, name="large"))
    assert [table for table in NAMES if not specs(table, [large])] == ["snakes_cube"]


@pytest.mark.slow
def test_planning_the_default_games_imports_no_solver():
    program = (
        "import sys; from oddsbase.readers.games import load_games; "
        "from oddsbase.tables.registry import all_tables; all_tables();"
        "assert len(load_games([], [], None)) == 5; assert 'scipy' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.slow
@pytest.mark.parametrize("jumps", [{}, {square: square // 3 for square in range(20, 150, 9)}])
def test_the_rows_of_lengths_are_not_underestimated(jumps):
    table = all_tables()["snakes_lengths"]
    scope = Scope(games=(Game(Board(jumps, size=150)),))
    (partition,) = table.partitioning.partitions(scope, [])
    rows = sum(len(table.compute(unit)) for unit in table.partitioning.units(partition.spec))
    assert rows <= partition.rows <= 4 * rows
