"""What every figure shares: colours, size, and how it is saved."""

from collections.abc import Callable
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from oddsbase.errors import InputError
from oddsbase.files import replacing

# Okabe and Ito's palette, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, VERMILION = "#0072B2", "#E69F00", "#009E73", "#D55E00"
SKY, YELLOW, GREY = "#56B4E9", "#F0E442", "#666666"
DIVERGING = "PuOr"

NARROW = 4.6
"""The width, in inches, at which a figure's text can be read on a phone."""

PICTURE_FORMATS = ("png", "svg", "pdf")
NAME_A_PICTURE = "End its name in .png or .svg, or in .pdf."

# Text stays text, and no date or random name changes the bytes.
_SAVING: Any = {"svg.hashsalt": "oddsbase", "svg.fonttype": "none", "pdf.fonttype": 42}
_NO_DATE: Any = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}

_animations: WeakKeyDictionary[Figure, Callable[[Path], None]] = WeakKeyDictionary()


def new_figure(width: float = 8, height: float = 5) -> Figure:
    """A figure that needs no display. Its size is in inches."""
    return Figure(figsize=(width, height), dpi=120, layout="constrained")


def two_panels(title: str, stacked: bool, height: float = 4.2) -> tuple[Figure, Axes, Axes]:
    """Side by side, or one above the other for a narrow screen."""
    figure = titled(new_figure(NARROW, 1.75 * height) if stacked else new_figure(10, height), title)
    first, second = figure.subplots(*((2, 1) if stacked else (1, 2)))
    return figure, first, second


def titled(figure: Figure, title: str) -> Figure:
    figure.suptitle(title, wrap=True)
    return figure


def legend_below(figure: Figure, columns: int = 2, **options: Any) -> Figure:
    figure.legend(loc="outside lower center", ncols=columns, frameon=False, **options)
    return figure


def escape_math(text: str) -> str:
    """A user's text, which Matplotlib must not read as mathematics."""
    return text.replace("$", r"\$")


def animated(still: Figure, save_gif: Callable[[Path], None]) -> Figure:
    """The still figure, which moves when it is saved as a GIF."""
    _animations[still] = save_gif
    return still


def restyled(
    figure: Figure, width: float | None = None, height: float | None = None, no_title: bool = False
) -> Figure:
    """Given one side, the other keeps the figure's shape. Panels keep their own titles."""
    if not all(side is None or 1 <= side <= 50 for side in (width, height)):
        raise InputError("A figure's width and height must be from 1 to 50 inches.")
    old_width, old_height = figure.get_size_inches()
    scale = width / old_width if width else height / old_height if height else 1
    figure.set_size_inches(width or old_width * scale, height or old_height * scale)
    if no_title and figure.get_suptitle():
        figure.suptitle("").set_in_layout(False)
    elif no_title:
        for axes in figure.axes[:1]:
            axes.set_title("")
    return figure


def save(figure: Figure, path: Path) -> None:
    """Write the figure as its file's extension says. The same figure gives the same bytes."""
    format = path.suffix.lower().lstrip(".")
    if format == "gif" and figure in _animations:
        _animations[figure](path)
        return
    if format not in PICTURE_FORMATS:
        raise InputError(f"Can't write this figure to {path}. {NAME_A_PICTURE}")
    with replacing(path) as temporary, matplotlib.rc_context(_SAVING):
        figure.savefig(temporary, format=format, metadata=_NO_DATE[format])
