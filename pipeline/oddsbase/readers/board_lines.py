"""A board from lines of text: a sheet with a header, bare pairs, or pairs after their count."""

import re
import unicodedata
from dataclasses import dataclass, field

from oddsbase.errors import InputError
from oddsbase.readers.jumps import (
    FILLERS,
    KINDS,
    SIZE_NAMES,
    Draft,
    Kind,
    Role,
    jumps_named,
    kind_named,
    role_named,
    words,
)
from oddsbase.readers.sheets import split_rows

_NUMBER = r"[0-9]+(?:\.0+)?(?![0-9.])"
_LINK = r"\s*(?:[-=–—]*>|[→,;:|=]|[-–—](?=\s)|(?<=\d)[-–—]|\s(?:up |down )?to\s|\s)\s*"
_PAIR = rf"[(\[]?({_NUMBER}){_LINK}({_NUMBER})[)\]]?"
_KIND = rf"(?:{'|'.join(KINDS)}|[slc])(?![a-z])"
_JUMPS = re.compile(
    rf"(?:(?P<before>{_KIND})[\s:=,;]*(?:from )?)?\{{?"
    rf"(?P<pairs>(?>{_PAIR})(?:[\s,;]+(?>{_PAIR}))*+)"
    rf"(?:[.}}]|[\s,;(]+(?P<after>{_KIND})?\D*)?"
)
_SIZE = re.compile(
    rf"(?:{'|'.join(name.replace(' ', '[ _]') for name in SIZE_NAMES)})(?:\s*[:=,;]|\s)\s*"
    r"(.+?)(?: squares)?"
)
_SIZE_IN_TITLE = re.compile(r"\D*(\d+(?=[ -]square)|\d+ ?[x×] ?\d+)\D*")
_REMARK = re.compile(r"(total|count|source|note|export|generated|created|printed|page)")

Columns = dict[Role, int]


def read_lines(text: str, draft: Draft, file: str) -> None:
    text = unicodedata.normalize("NFKC", text).replace("\u200b", "")
    reader = _Reader(draft)
    rows = split_rows("\n".join(map(_without_comment, text.split("\n"))))
    first_header = next((row.line for row in rows if _header(row.cells)), 0)
    for row in rows:
        reader.read(row.cells, f"{file}, line {row.line}", is_above_header=row.line < first_header)
    reader.close_count()


def _without_comment(line: str) -> str:
    """Not every # starts one: there are `#REF!`, `Ladder #2`, and a column of row numbers."""
    if re.match(r"\s*#([,;|\t]|[A-Z/0]+[!?]|N/A|#*[,;]|\d+\D+\d+[,;|\t]\d+)", line):
        return line
    if whole := re.match(r"\s*(?:#+|//)\s*(.*)", line):
        said = whole[1].strip().casefold()
        is_size = re.fullmatch(r"size\W+\d+", said)
        is_header = all(role_named(word) for word in words(said)) and len(words(said)) in (2, 3)
        return whole[1] if is_size or is_header else ""
    return re.sub(r"(?<=\d)\s+(#|//).*", "", line)


@dataclass
class _Reader:
    draft: Draft
    section: Kind | None = None
    header: list[tuple[Kind | None, Columns]] = field(default_factory=list)
    groups: dict[int, Kind] = field(default_factory=dict)
    """Headings that stand side by side above the header, by column."""
    width: int = 0
    count: tuple[int, str] | None = None
    """A number alone on its line, and where."""
    counted_jumps: int = 0
    counted_words: int = 0

    def read(self, cells: tuple[str, ...], where: str, is_above_header: bool) -> None:
        filled = [cell for cell in cells if cell]
        line = " ".join(" ".join(filled).casefold().replace('"', "").split())
        has_digits = any(character.isdigit() for character in line)
        if header := _header(cells):
            self.header = [(kind or self._kind_over(columns), columns) for kind, columns in header]
            self.width = len(_cells(cells))
        elif len(filled) > 1 and all(cell.casefold() in KINDS for cell in filled):
            self.groups = {at: KINDS[cell.casefold()] for at, cell in enumerate(cells) if cell}
            self.section = None
        elif has_digits and (size := _SIZE.fullmatch(line) or self._size_in_title(line)):
            self.draft.set_size(size[1], where)
        elif not has_digits and (len(filled) == 1 or not self.header or not words(line)):
            self._read_heading(line)
        elif self.header:
            if not _REMARK.match(line) or self._is_full(cells):
                self._read_columns(_cells(cells), where)
        elif line.isdecimal() and len(line) < 10:
            self._read_count(int(line), where)
        elif counted := re.fullmatch(rf"({'|'.join(KINDS)})[ :(]+([0-9]{{1,9}})[):]*", line):
            self._read_count(int(counted[2]), where)
            self.section = KINDS[counted[1]]
        elif jumps := _JUMPS.fullmatch(re.sub(r"^[-*•] ", "", line)):
            self._read_pairs(jumps, where)
        elif not (is_above_header or _REMARK.match(line) or self._is_title(line)):
            raise InputError(
                f"{where}: can't read {line[:60]!r} as a jump. Write two squares, such as 4,14, "
                "or head the columns `from` and `to`."
            )

    def close_count(self) -> None:
        if self.count is None:
            return
        (count, where), self.count = self.count, None
        # Files of this form often end with a count of players, and their names.
        if count != (self.counted_jumps or self.counted_words):
            raise InputError(
                f"{where}: {count} stands alone, so it counts the jumps below it, but they number "
                f"{self.counted_jumps}. If it is the board's size, write `size = {count}`."
            )

    def _kind_over(self, columns: Columns) -> Kind | None:
        return next((self.groups[at] for at in columns.values() if at in self.groups), None)

    def _read_heading(self, line: str) -> None:
        self.counted_words += 1
        kinds = {KINDS[word] for word in words(line) if word in KINDS}
        if kinds:
            self.groups = {}
            is_plain = len(words(line)) == 1 or (len(kinds) == 1 and line.endswith(":"))
            self.section = kinds.pop() if is_plain else None

    def _read_count(self, count: int, where: str) -> None:
        if self.count and self.count[0] > 1 and not self.draft.jumps and not self.draft.size:
            self.draft.set_size(*self.count)
        else:
            self.close_count()
        self.count, self.counted_jumps, self.counted_words = (count, where), 0, 0

    def _read_pairs(self, jumps: re.Match[str], where: str) -> None:
        kind = kind_named(jumps["before"] or jumps["after"] or "") or self.section
        pairs = re.findall(_PAIR, jumps["pairs"])
        if len(pairs) > 1 and re.fullmatch(r"[\d\s,;.]+", jumps["pairs"]):
            raise InputError(
                f"{where}: can't tell which of these numbers are a jump's ends. Put one jump on "
                "each line, or head the columns `from` and `to`."
            )
        for begin, end in pairs:
            self.draft.add(begin, end, kind, where)
        self.counted_jumps += len(pairs)

    def _read_columns(self, cells: tuple[str, ...], where: str) -> None:
        if any(cell.isdecimal() for cell in cells[self.width :]):
            raise InputError(f"{where}: there are more numbers than the header has columns.")
        cells += ("",) * self.width
        for kind, columns in self.header:
            ends = {role: cells[index] for role, index in columns.items()}
            if any(value for role, value in ends.items() if role != "kind"):
                self.draft.add_named(ends, kind or self.section, where)

    def _is_full(self, cells: tuple[str, ...]) -> bool:
        """Whether a row that begins like a remark has numbers where the squares belong."""
        numbers = {index for index, cell in enumerate(cells) if cell.isdecimal()}
        ends = {index for role, index in self.header[0][1].items() if role != "kind"}
        return ends <= numbers and not cells[0].casefold().startswith("total")

    def _size_in_title(self, line: str) -> re.Match[str] | None:
        return None if self.draft.jumps else _SIZE_IN_TITLE.fullmatch(line)

    def _is_title(self, line: str) -> bool:
        looks_like_jump = re.match(rf"\W*(\d|{_KIND}\W*\d)", line) or re.fullmatch(
            rf"\D*{_PAIR}\W*", line
        )
        return not (self.draft.jumps or self.count or looks_like_jump)


def _cells(cells: tuple[str, ...]) -> tuple[str, ...]:
    """The cells of a row, which spaces part if nothing else does."""
    return tuple(cells[0].split()) if len(cells) == 1 else cells


def _header(cells: tuple[str, ...]) -> list[tuple[Kind | None, Columns]]:
    """The columns of each list of jumps that this row heads. Two lists may stand side by side."""
    if len(cells) == 1:
        cells = tuple(word for word in _cells(cells) if word.casefold() not in FILLERS)
        if 2 * sum(bool(role_named(word)) for word in cells) < len(cells):
            return []  # a title, such as "Snakes and Ladders from A to Z"
    lists: list[tuple[Kind | None, Columns]] = []
    for index, cell in enumerate(cells):
        if named := role_named(cell):
            role, kind = named
            last = lists[-1][1] if lists else {}
            is_next = (kind and _has_ends(last)) or (role != "kind" and jumps_named(last))
            if not lists or role in last or is_next:
                lists.append((None, {}))
            lists[-1] = kind or lists[-1][0], lists[-1][1] | {role: index}
    if len(cells) == 2 and len(lists) == 1 and list(lists[0][1]) == ["to"]:
        lists[0][1]["from"] = 1 - lists[0][1]["to"]  # as in `square, goes to`
    has_numbers = any(cell.isdecimal() for cell in cells)
    return [] if has_numbers else [item for item in lists if _has_ends(item[1])]


def _has_ends(columns: Columns) -> bool:
    return len(columns.keys() - {"kind"}) >= 2
