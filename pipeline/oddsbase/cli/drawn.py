"""A slow result that has both rows and a figure, so that one run can give the two."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

from typer import Option

from oddsbase.cli.output import Output, prints_rows
from oddsbase.cli.parsing import keyword, with_parameters
from oddsbase.errors import InputError
from oddsbase.progress import notice

if TYPE_CHECKING:
    from matplotlib.figure import Figure

T = TypeVar("T")


def rows_and_figure(
    find: Callable[..., T], show: Callable[[T, Output], None], draw: Callable[[T], "Figure"]
) -> tuple[Callable[..., None], Callable[..., "Figure"]]:
    """The command, which gains `--plot`, and the function for `plot`, with `find`'s options."""

    def command(output: Output, plot: Path | None, **options: Any) -> None:
        if plot:
            from oddsbase.dataset.guards import refuse_inside_dataset
            from oddsbase.figures import style

            if plot.suffix.lower().lstrip(".") not in style.PICTURE_FORMATS:
                raise InputError(f"Can't tell the format of {plot}. {style.NAME_A_PICTURE}")
            refuse_inside_dataset(plot)
        show(found := find(**options), output)
        if plot:
            style.save(draw(found), plot)
            notice(f"Wrote {plot}.")

    def figure(**options: Any) -> "Figure":
        return draw(find(**options))

    command.__doc__, figure.__doc__ = find.__doc__, draw.__doc__
    own = list(inspect.signature(find).parameters.values())
    option = Option(metavar="FILE", help=f"Also draw this, as .png, .svg or .pdf: {draw.__doc__}")
    plot = keyword("plot", Annotated[Path | None, option])
    return prints_rows(with_parameters(command, [*own, plot])), with_parameters(figure, own)
