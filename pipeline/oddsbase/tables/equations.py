"""The equations of the tables of Snakes and Ladders, and of red and black."""

from oddsbase.equations import race, red_and_black, solo
from oddsbase.tables.declare import Equation

MEANS = Equation(
    "Each mean is one turn, or that turn's rolls, more than the mean after a turn.",
    solo.MEANS,
    "relative",
    claimed_error=1e-11,
    residuals=solo.mean_residuals,
    errors=solo.mean_errors,
)
LENGTHS = Equation(
    "The chance of a length is the mean, after a turn, of the chance of one turn fewer.",
    ("probability",),
    "absolute",
    claimed_error=1e-11,
    residuals=solo.length_residuals,
    errors=solo.length_errors,
    whole_file=True,
)
PAIRS = Equation(
    "The roller wins by finishing this turn, or else if the opponent, then on roll, loses.",
    ("win",),
    "absolute",
    claimed_error=1e-11,
    residuals=race.win_residuals,
    errors=race.win_errors,
)
CUBE = Equation(
    "Rolling is worth 1 on finishing, and else minus the opponent's equity under best play.",
    ("no_double", "double_take"),
    "absolute",
    claimed_error=1e-9,
    residuals=race.cube_residuals,
    errors=race.cube_errors,
    whole_file=True,
)
STAKES = Equation(
    "Each chance is its mean after a game, and the mean games are one more than theirs.",
    red_and_black.COLUMNS,
    "exact",
    claimed_error=0,
    residuals=red_and_black.residuals,
    errors=red_and_black.residuals,
)
