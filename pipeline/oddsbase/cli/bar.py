"""A progress bar on standard error, which vanishes when it stops."""

from rich.console import Console
from rich.progress import Progress, ProgressColumn, TextColumn


class Bar:
    def __init__(self, *columns: ProgressColumn) -> None:
        label = TextColumn("{task.description}", markup=False)
        self._display = Progress(*columns, label, console=Console(stderr=True), transient=True)

    def notice(self, message: str) -> None:
        self._display.console.print(message, markup=False, highlight=False, soft_wrap=True)

    def start(self, total: float) -> None:
        self._task = self._display.add_task("starting", total=total)
        self._display.start()
        self._display.console.show_cursor()  # a killed process couldn't give it back

    def reach(self, completed: float, label: str) -> None:
        self._display.update(self._task, completed=completed, description=label)

    def stop(self) -> None:
        self._display.stop()
