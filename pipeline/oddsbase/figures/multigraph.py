"""The directed multigraph of the three-tower game's states."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle, FancyArrowPatch, Patch
from matplotlib.path import Path

from oddsbase.figures.style import GREY, legend_below, new_figure
from oddsbase.ruin.chains.positions import State, kinds_of_state, multigraph

_FILLS = {"terminal": "#D9D9D9", "near-terminal": "#FBE3B0", "inner": "#CDE8F8"}
_RADIUS = 0.25
_BETWEEN_EDGES = 0.07


def multigraph_figure(total: int = 9) -> Figure:
    """A column for each shortest stack, and a row for each largest, which is highest at the top."""
    edges = multigraph(total)
    kinds = kinds_of_state(edges, even_is_terminal=True)
    drawn = {edge: count for edge, count in edges.items() if kinds[edge[0]] != "terminal"}
    columns, rows = ({state[seat] for state in kinds} for seat in (2, 0))
    inches = min(1.25, 24 / len(rows))
    figure = new_figure(max(5.5, inches * len(columns) + 1), inches * len(rows) + 1.4)
    axes = figure.subplots()
    for state, kind in kinds.items():
        axes.add_patch(Circle(_point(state), _RADIUS, facecolor=_FILLS[kind], edgecolor=GREY))
        label = ",".join(map(str, state))
        size = inches * min(9, 50 / len(label))
        axes.text(*_point(state), label, ha="center", va="center", fontsize=size)
    for (before, after), count in drawn.items():
        for copy in range(count):
            if before == after:
                _draw_loop(axes, before, copy)
            else:
                # Edges keep to their left, so that those coming back have room.
                centre = -0.5 if (after, before) in drawn else (count - 1) / 2
                _draw_edge(axes, before, after, (copy - centre) * _BETWEEN_EDGES)
    axes.set(
        xlim=(-0.5, max(columns) + 0.7), ylim=(min(rows) - 0.7, max(rows) + 0.5),
        xticks=sorted(columns), yticks=sorted(rows), aspect="equal", frame_on=False,
        xlabel="Shortest stack", ylabel="Largest stack",
    )  # fmt: skip
    figure.suptitle(f"Three towers with {total} chips: each arrow has chance 1/6", wrap=True)
    keys = [Patch(facecolor=fill, edgecolor=GREY, label=kind) for kind, fill in _FILLS.items()]
    return legend_below(figure, 3, handles=keys)


def _point(state: State) -> tuple[float, float]:
    return state[2], state[0]


def _draw_edge(axes: Axes, before: State, after: State, offset: float) -> None:
    start, end = complex(*_point(before)), complex(*_point(after))
    heading = (end - start) / abs(end - start)
    rim = np.sqrt(_RADIUS**2 - offset**2)
    ends = [start + heading * complex(rim, offset), end + heading * complex(-rim, offset)]
    _draw_arrow(axes, ends, [Path.MOVETO, Path.LINETO])


def _draw_loop(axes: Axes, state: State, copy: int) -> None:
    """Loops point north-east and south-west, where no neighbour lies."""
    outward = np.exp(1j * np.pi * (0.25 + copy))
    corners = [(_RADIUS, 0.35), (0.6, 0.4), (0.6, -0.4), (_RADIUS, -0.35)]
    curve = [complex(*_point(state)) + outward * far * np.exp(1j * turn) for far, turn in corners]
    _draw_arrow(axes, curve, [Path.MOVETO, *[Path.CURVE4] * 3])


def _draw_arrow(axes: Axes, points: list[complex], codes: list[np.uint8]) -> None:
    path = Path([(point.real, point.imag) for point in points], codes)
    arrow = FancyArrowPatch(path=path, arrowstyle="-|>", mutation_scale=9, color="#333", lw=0.8)
    arrow.set_in_layout(False)
    axes.add_artist(arrow)
