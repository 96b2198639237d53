"""What every figure shares: colours, size, and how it is saved."""

from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from oddsbase.errors import InputError
from oddsbase.files import replacing

# Okabe and Ito's palette, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, VERMILION = "#0072B2", "#E69F00", "#009E73", "#D55E00"
SKY, YELLOW, GREY = "#56B4E9", "#F0E442", "#666666"
DIVERGING = "PuOr"

PICTURE_FORMATS = ("png", "svg")


def new_figure(width: float = 8, height: float = 5) -> Figure:
    """A figure that needs no display. Its size is in inches."""
    return Figure(figsize=(width, height), dpi=120, layout="constrained")


def plain(text: str) -> str:
    """A user's text, which Matplotlib must not read as mathematics."""
    return text.replace("$", r"\$")


def save(figure: Figure, path: Path) -> None:
    """Write the figure as its file's extension says. The same figure gives the same bytes."""
    format = path.suffix.lower().lstrip(".")
    if format not in PICTURE_FORMATS:
        raise InputError(f"Can't tell the format of {path}. End its name in .png or .svg.")
    with replacing(path) as temporary, matplotlib.rc_context({"svg.hashsalt": "oddsbase"}):
        figure.savefig(temporary, format=format, metadata={"Date": None})
