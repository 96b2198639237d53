"""A slow result that has both rows and a figure, so that one run can give the two."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

from typer import Option

from oddsbase.cli.output import Output, prints_rows
from oddsbase.cli.parsing import keyword, with_parameters
from oddsbase.errors import InputError
from oddsbase.files import require_place_for
from oddsbase.progress import notice

if TYPE_CHECKING:
    from matplotlib.figure import Figure

T = TypeVar("T")


def require_picture(path: Path, *other_formats: str) -> None:
    """Refuse a picture that can't be saved, before the work of drawing it."""
    from oddsbase.dataset.guards import refuse_inside_dataset
    from oddsbase.figures.style import NAME_A_PICTURE, PICTURE_FORMATS

    if path.suffix.lower().lstrip(".") not in (*PICTURE_FORMATS, *other_formats):
        raise InputError(f"Can't tell the format of {path}. {NAME_A_PICTURE}")
    refuse_inside_dataset(path)
    require_place_for(path)


def rows_and_figure(
    find: Callable[..., T], show: Callable[[T, Output], None], draw: Callable[[T], "Figure"]
) -> tuple[Callable[..., None], Callable[..., "Figure"]]:
    """The command, which gains `--plot`, and the function for `plot`, with `find`'s options."""

    def command(output: Output, plot: Path | None, **options: Any) -> None:
        if plot:
            require_picture(plot)
        show(found := find(**options), output)
        if plot:
            from oddsbase.figures.style import save

            save(draw(found), plot)
            notice(f"Wrote {plot}.")

    def figure(**options: Any) -> "Figure":
        return draw(find(**options))

    command.__doc__, figure.__doc__ = find.__doc__, draw.__doc__
    own = list(inspect.signature(find).parameters.values())
    option = Option(metavar="FILE", help=f"Also draw this, as .png, .svg or .pdf: {draw.__doc__}")
    plot = keyword("plot", Annotated[Path | None, option])
    return prints_rows(with_parameters(command, [*own, plot])), with_parameters(figure, own)
