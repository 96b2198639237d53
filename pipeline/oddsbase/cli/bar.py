"""A progress bar on standard error, which vanishes when it stops."""

from rich import progress
from rich.console import Console


class Bar:
    def __init__(self, total: float, in_bytes: bool) -> None:
        columns: list[progress.ProgressColumn] = [progress.SpinnerColumn(), progress.BarColumn()]
        if in_bytes:
            columns += [progress.DownloadColumn(), progress.TransferSpeedColumn()]
            columns.append(progress.TimeRemainingColumn())
        else:
            columns += [progress.TaskProgressColumn(), progress.TimeElapsedColumn()]
        columns.append(progress.TextColumn("{task.description}", markup=False))
        self._display = progress.Progress(*columns, console=Console(stderr=True), transient=True)
        self._task = self._display.add_task("starting", total=total)
        self._display.start()
        self._display.console.show_cursor()  # a killed process couldn't give it back

    def notice(self, message: str) -> None:
        self._display.console.print(message, markup=False, highlight=False, soft_wrap=True)

    def reach(self, completed: float, label: str) -> None:
        self._display.update(self._task, completed=completed, description=label)

    def stop(self) -> None:
        self._display.stop()
