"""The Snakes and Ladders tables."""

import polars as pl
from polars import col

from oddsbase.snakes import limits
from oddsbase.tables import equations, snakes_rows
from oddsbase.tables.by_game import ByBoard, ByGame
from oddsbase.tables.declare import Column, Invariant, Table, agree, are_probabilities

BOARD = Column("board", "string", "The board's name.")
GAME = (BOARD, Column("rules", "string", "The rule set's name."))
SQUARE = Column("square", "integer", "The square on which the counter starts its turn.")
FROM_SQUARE = Column("from_square", "integer", "A ladder's foot, or a snake's head.")
TO_SQUARE = Column("to_square", "integer", "Where it leads.")
_PAIR = (
    Column("roller", "integer", "The square of the player who is about to roll."),
    Column("opponent", "integer", "The other player's square."),
)

SNAKES_BOARDS = Table(
    name="snakes_boards",
    description="Snakes and Ladders: each board's last square and its goal.",
    accuracy="Exact.",
    key=(BOARD,),
    values=(
        Column("size", "integer", "The last square."),
        Column("goal", "integer", "The winning square. A counter may pass one before the last."),
    ),
    partitioning=ByBoard(rows_of=lambda board: 1),
    compute=snakes_rows.board_rows,
    invariants=(Invariant("the goal is on the board", col("goal").is_between(1, col("size"))),),
    bytes_per_row=2000,
    seconds_per_row=2e-3,
)

SNAKES_JUMPS = Table(
    name="snakes_jumps",
    description="Snakes and Ladders: the snakes and ladders of each board.",
    accuracy="Exact.",
    key=(BOARD, FROM_SQUARE),
    values=(TO_SQUARE,),
    partitioning=ByBoard(rows_of=lambda board: len(board.jumps)),
    compute=snakes_rows.jump_rows,
    invariants=(Invariant("a jump leads elsewhere", col("from_square") != col("to_square")),),
    solver_version=1,
    bytes_per_row=100,
    seconds_per_row=1e-4,
)

SNAKES_GAMES = Table(
    name="snakes_games",
    description="Snakes and Ladders: each game that is built, with its rules spelled out.",
    accuracy="Exact.",
    key=GAME,
    values=(
        Column("size", "integer", "The last square."),
        Column("overshoot", "string", "A roll past it: stay, win, bounce or bounce-rest."),
        Column("die", "string", "The die, such as d6."),
        Column("again", "string", "The rolls that earn another, such as 6, or none."),
        Column(
            "third_six",
            "string",
            "The third such roll in a turn: ordinary, square-1, square-1-climb, start or cancel.",
        ),
        Column("enter", "string", "The rolls that let a counter leave the start square, or any."),
        Column(
            "entry", "string", "What a roll that is needed to enter does: move or first-square."
        ),
        Column("start", "integer", "The start square. 0 is off the board."),
        Column("chained", "boolean", "Whether one jump can lead on to another."),
        Column("cube_limit", "integer", "The highest value of the doubling cube."),
    ),
    partitioning=ByGame(lambda game: 1, snakes_rows.whole_game, ignores=()),
    compute=snakes_rows.game_rows,
    invariants=(Invariant("the start is before the goal", col("start") < col("size")),),
    solver_version=1,
    bytes_per_row=5000,
    seconds_per_row=2e-3,
)

SNAKES_SQUARES = Table(
    name="snakes_squares",
    description="Snakes and Ladders: how long one player takes to finish, from each square.",
    accuracy="Means and deviations are within 1e-11, relative.",
    key=(*GAME, SQUARE),
    values=(
        Column("mean_turns", "number", "The mean number of turns."),
        Column("sd_turns", "number", "Its standard deviation."),
        Column("median_turns", "integer", "The fewest turns in which at least half of games end."),
        Column("mode_turns", "integer", "The likeliest number of turns; of equals, the least."),
        Column("min_turns", "integer", "The fewest turns in which a game can end."),
        Column("mean_rolls", "number", "The mean number of rolls."),
        Column(
            "median_rolls",
            "integer",
            "The fewest rolls in which at least half of games end. Null if too far out to find.",
            nullable=True,
        ),
    ),
    partitioning=ByGame(lambda game: game.board.size, snakes_rows.whole_game),
    compute=snakes_rows.square_rows,
    invariants=(
        Invariant(
            "the shortest game has a turn, and is no longer than the mean, median or mode",
            col("min_turns").is_between(
                1, pl.min_horizontal(col("mean_turns") * (1 + 1e-11), "median_turns", "mode_turns")
            ),
        ),
        Invariant(
            "the median is within one standard deviation of the mean",
            (col("median_turns") - col("mean_turns")).abs() <= col("sd_turns") + 1e-9,
        ),
        Invariant("a turn has a roll", col("mean_rolls") >= col("mean_turns") * (1 - 1e-11)),
    ),
    equation=equations.MEANS,
    solver_version=3,
    bytes_per_row=80,
    seconds_per_row=2e-4,
)

SNAKES_LENGTHS = Table(
    name="snakes_lengths",
    description="Snakes and Ladders: the distribution of a game's length, from each square.",
    accuracy="Within 1e-11. Each distribution runs until less than 1e-15 is left.",
    key=(*GAME, SQUARE, Column("turns", "integer", "A length. Impossible ones have no row.")),
    values=(Column("probability", "number", "The chance of finishing on exactly this turn."),),
    partitioning=ByGame(
        limits.length_rows,
        snakes_rows.length_batches,
        unit_key=("board", "rules", "square"),
    ),
    compute=snakes_rows.length_rows,
    invariants=(
        are_probabilities("probability", slack=1e-14),
        agree("a square's chances add to 1", col("probability").sum().over("square"), 1.0, 1e-10),
    ),
    equation=equations.LENGTHS,
    solver_version=2,
    bytes_per_row=9,
    seconds_per_row=6e-7,
)

_SWAPPED_WIN = col("win").sort_by("opponent", "roller")

SNAKES_PAIRS = Table(
    name="snakes_pairs",
    description="Snakes and Ladders: who wins a race of two, from every pair of squares.",
    accuracy="Within 1e-11.",
    key=(*GAME, *_PAIR),
    values=(Column("win", "number", "The chance that the roller finishes first."),),
    partitioning=ByGame(lambda game: game.board.size**2, snakes_rows.whole_game),
    compute=snakes_rows.pair_rows,
    invariants=(
        are_probabilities("win"),
        Invariant("having the roll never hurts", col("win") + _SWAPPED_WIN >= 1 - 1e-11),
    ),
    equation=equations.PAIRS,
    solver_version=2,
    bytes_per_row=9,
    seconds_per_row=1e-6,
)

_GAINS = col("double_take").clip(upper_bound=1) - col("no_double") > 1e-9
_CASHES = col("should_double") & ~col("should_take")

SNAKES_CUBE = Table(
    name="snakes_cube",
    description=(
        "Snakes and Ladders: best play of the doubling cube, from every pair of squares. "
        f"It holds the games of up to {limits.MAX_CUBE_TABLE_SIZE} squares."
    ),
    omissions=lambda scope: (
        f"snakes_cube leaves out {game}: it holds games of up to {limits.MAX_CUBE_TABLE_SIZE}"
        f" squares and {limits.MAX_CUBE_TABLE_ROWS:,} rows. `oddsbase snakes cube` goes further."
        for game in scope.games
        if not limits.has_cube_table(game)
    ),
    accuracy="Within 1e-9.",
    key=(
        *GAME,
        *_PAIR,
        Column("cube_value", "integer", "The cube's present value."),
        Column("owner", "string", "Who may double next: centre (either), roller or opponent."),
    ),
    values=(
        Column("no_double", "number", "The roller's equity on rolling, per unit of cube_value."),
        Column(
            "double_take",
            "number",
            "The same after a double and a take. Null where the roller can't double.",
            nullable=True,
        ),
        Column(
            "should_double",
            "boolean",
            "Whether doubling gains over 1e-9, or would be passed.",
            nullable=True,
        ),
        Column("should_take", "boolean", "Whether double_take ≤ 1 + 1e-9.", nullable=True),
    ),
    partitioning=ByGame(
        limits.cube_rows,
        snakes_rows.cube_batches,
        ignores=("die_name",),
        holds=limits.has_cube_table,
        unit_key=("board", "rules", "roller"),
    ),
    compute=snakes_rows.cube_rows,
    invariants=(
        Invariant("an equity is from −1 to 1", col("no_double").abs() <= 1 + 1e-9),
        Invariant(
            # In key order, the next row has the doubled cube on the opponent's side.
            "double and take is worth twice the equity with the opponent owning the cube",
            ((col("double_take") - 2 * col("no_double").shift(-1)).abs() <= 1e-12).fill_null(True),
        ),
        Invariant(
            "owning the cube is no worse than facing it",
            (col("owner") != "roller") | (col("no_double") >= col("no_double").shift() - 1e-9),
        ),
        Invariant(
            "the actions follow from the equities",
            col("should_double").eq_missing(_GAINS | _CASHES)
            & col("should_take").eq_missing(col("double_take") <= 1 + 1e-9),
        ),
        Invariant(
            "a double that would be passed is made, even where waiting loses nothing",
            (col("should_double") | col("should_take")).fill_null(True),
            current_only=True,
        ),
    ),
    equation=equations.CUBE,
    solver_version=4,
    bytes_per_row=10,
    seconds_per_row=2e-6,
)
