"""What became of each line of a file. One that holds a number is used, refused, or named."""

import re
from collections.abc import Collection, Iterable, Sequence
from itertools import zip_longest
from pathlib import Path

from oddsbase.errors import InputError
from oddsbase.progress import notice
from oddsbase.readers.sheets import Row, listing, say_passed_over

_BOUNTY = re.compile(r"(?i)bount|knock.?out|\bp?ko\b")


class Account:
    """A reader strikes off the lines that it uses, so none can be dropped by mistake."""

    def __init__(self, text: str) -> None:
        stripped = (line.strip(",;|\t \u00a0\u200b") for line in text.split("\n"))
        self.lines = {n: line for n, line in enumerate(stripped, 1) if line.strip("-=:+|_ ")}
        self.unused = dict(self.lines)
        self.ignored: list[str] = []
        """The columns, keys and asides whose numbers weren't used."""

    def use(self, lines: Iterable[int]) -> None:
        for line in lines:
            self.unused.pop(line, None)

    def ignore(self, name: str, value: object) -> None:
        if re.search(r"\d", str(value)):
            self.ignored.append(name)

    def ignore_others(self, header: Sequence[str], row: Row, used: Collection[int | None]) -> None:
        for index, (name, cell) in enumerate(zip_longest(header, row.cells, fillvalue="")):
            if index not in used:
                self.ignore(name or f"column {index + 1}", cell)

    def refusal(self, line: int, what: str, remedy: str) -> InputError:
        return InputError(f"line {line}: can't read {self.lines[line][:60]!r} as {what}. {remedy}")

    def report(self, source: Path | str) -> None:
        """Name what is left, on standard error."""
        say_passed_over(source, (Row(line, (text,)) for line, text in self.unused.items()))
        bounties = list(filter(_BOUNTY.search, self.ignored))
        if names := [repr(name[:40]) for name in dict.fromkeys(bounties + self.ignored)]:
            warning = " Bounties would change a deal." if bounties else ""
            notice(f"{source}: ignored {listing(names)}.{warning}")
