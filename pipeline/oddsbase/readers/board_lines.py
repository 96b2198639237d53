"""A board from lines of text. A line with a number is used, passed over by name, or refused."""

import re
import unicodedata
from dataclasses import astuple, dataclass, field

from oddsbase.errors import InputError
from oddsbase.readers.jumps import (
    FILLERS,
    KINDS,
    Draft,
    Kind,
    Role,
    jumps_named,
    kind_in,
    kind_named,
    role_named,
    words,
)
from oddsbase.readers.sheets import Row, find_separator, split_rows, unused_columns
from oddsbase.readers.text import located

_NUMBER = re.compile(r"(?<![\d.])(\d+(?:\.0+)?)(?!\.?\d|(?!to)[a-z])")
_NUMBERING = re.compile(
    r"^(?:\d+[.)] |(snake|chute|ladder|[slc])[ _]?#?\d+(?= ?[^\w\s>-]|\t| from))"
)
# A jump's two numbers stand among these words, and no others.
_BEFORE = {*KINDS, *FILLERS, *"slc", "from", "start", "starts", "head", "bottom", "foot", "jumps"}
_BEFORE |= {"a", "an", "the", "and", "there", "is", "are", "with", "its", "put", "add", "new"}
_BEFORE |= {"if", "you", "land", "takes"}
_TOWARDS = {"to", "tail", "top", "end", "ends", "ladder", "snake", "chute"}
_BETWEEN = (
    _TOWARDS
    | FILLERS
    | {"up", "down", "climb", "climbs", "slide", "slides", "takes", "you", "and", "its"}
)
_NO_SQUARES = re.compile(
    r"\b(?:\d+ ?(?:-|–|to) ?)?\d+\+? (?:players?|years|minutes|dice|snakes|chutes|ladders)\b"
    r"|\bages? [-–\d+]+|\b\d+([-/.])\d+\1\d+(?: [\d:]+)?|\b(?:19|20)\d\d\b|(?:rand|range)\w*\(.*"
)
_COUNT = re.compile(
    r"\W*(?:num(?:ber)?[ _](?:of[ _])?)?(?:snakes|chutes|ladders)\W+(\d{1,9})\W*"
    r"|(\d{1,9}) (?:snakes|chutes|ladders)\W*"
)
_SETTING = re.compile(r"([^\d:=,;|\t]+?) ?[:=,;|\t ] ?(\d[\d,x× ]*?)(?: squares)?[;,.]?")
_SIZE_IN_TITLE = re.compile(r"\b(\d+(?=[ -]square)|\d+ ?[x×] ?\d+\b)")
_REMARK = re.compile(r"(total|count|source|note|export|generated|created|printed|page)")

Columns = dict[Role, int]


def read_lines(text: str, draft: Draft) -> None:
    lines = unicodedata.normalize("NFKC", text).replace("\u200b", "").split("\n")
    code, comments = zip(*map(_code_and_comment, lines), strict=True)
    draft.passed += [Row(line, (comment,)) for line, comment in enumerate(comments, 1) if comment]
    text = "\n".join(code)
    separator = find_separator(text)
    rows = split_rows(text, separator)
    reader = _Reader(draft, next((row.line for row in rows if _header(row.cells)), 0))
    for row in rows:
        draft.line = row.line
        with located(f"line {row.line}"):
            reader.read(row, separator.join(filter(None, row.cells)).replace('"', ""))
    reader.check_counts()


def _code_and_comment(line: str) -> tuple[str, str]:
    """Not every # starts one: there are `#REF!`, `Ladder #2`, and a column of row numbers."""
    if re.match(r"\s*#([,;|\t]|[A-Z/0]+[!?]|N/A|#*[,;]|\d+\D+\d+[,;|\t]\d+)", line):
        return line, ""
    if whole := re.match(r"\s*(?:#+|//)\s*(.*)", line):
        said = words(whole[1])
        is_header = all(map(role_named, said)) and len(said) in (2, 3)
        is_size = re.fullmatch(r"(?i)(size|goal)\W+\d+\s*", whole[1])
        return (whole[1], "") if is_size or is_header else ("", line)
    after = re.search(r"(?<=[\d,;)\]}])\s+(#|//).*", line)
    return (line[: after.start()], after[0]) if after else (line, "")


@dataclass
class _Count:
    """A number alone on its line, and how many jumps and other lines follow it."""

    line: int
    number: int
    jumps: int = 0
    others: int = 0


@dataclass
class _Reader:
    draft: Draft
    first_header: int
    section: Kind | None = None
    header: list[tuple[Kind | None, Columns]] = field(default_factory=list)
    names: tuple[str, ...] = ()
    groups: dict[int, Kind] = field(default_factory=dict)
    """Headings that stand side by side above the header, by column."""
    counts: list[_Count] = field(default_factory=lambda: [_Count(0, 0)])
    kind_counts: list[tuple[int, Kind | None, int]] = field(default_factory=list)
    stray: Row | None = None
    """A line after some jumps, which is no footnote if more of them follow."""

    def read(self, row: Row, text: str) -> None:
        line, cells = re.sub(" +", " ", text.casefold()), row.cells
        filled, has_digits = list(filter(None, cells)), bool(re.search(r"\d", line))
        is_heading = (
            re.match(r"\w+s ?(:|\(.*(,|\bto\b|>))", line) and kind_in(line) and not has_digits
        )
        if not is_heading and (header := _header(cells)):
            self.header = [(kind or self._kind_over(columns), columns) for kind, columns in header]
            self.names = _cells(cells)
        elif len(filled) > 1 and all(cell.casefold() in KINDS for cell in filled):
            self.groups = {at: KINDS[cell.casefold()] for at, cell in enumerate(cells) if cell}
            self.section = None
        elif not has_digits and (len(filled) == 1 or not self.header or not words(line)):
            self.counts[-1].others += 1
            if KINDS.keys() & words(line):
                is_plain = len(words(line)) == 1 or line.endswith(":") or is_heading
                self.groups, self.section = {}, kind_in(line) if is_plain else None
        elif count := _COUNT.fullmatch(line):
            self.section = kind_in(line) if line[0] != "n" else None
            self.kind_counts.append((row.line, kind_in(line), int(count[1] or count[2])))
        elif len(filled) < 3 and self._took_setting(text):
            pass
        elif self.header:
            self._read_columns(row, line)
        elif line.isdecimal() and len(line) < 10:
            self.counts.append(_Count(row.line, int(line)))
        elif not self._took_jumps(text):
            self._pass_over(row, line)

    def check_counts(self) -> None:
        draft, counts = self.draft, self.counts[1:]
        if len(counts) > 1 and counts[0].number and not (counts[0].jumps or counts[0].others):
            if counts[0].number == 1:  # as a programming puzzle counts its cases
                draft.passed.append(Row(counts.pop(0).line, ("1",)))
            elif counts[0].number >= draft.highest:
                draft.take("size", str(counts.pop(0).number))
        # Files of this form often end with a count of players, and their names.
        for line, number, jumps, others in map(astuple, counts):
            if number != (jumps or others):
                raise InputError(
                    f"line {line}: {number} stands alone, so it counts the jumps below it, but "
                    f"they number {jumps}. For the last square write `size = N`, or else remove it."
                )
        ladders = sum(end > begin for begin, end, _ in set(draft.jumps))
        for line, kind, number in self.kind_counts:
            if number != (found := ladders if kind == "ladder" else len(draft.jumps) - ladders):
                raise InputError(
                    f"line {line}: it counts {number} {kind}s, but {found} are listed."
                )
        if len(draft.jumps) > 2 and not (counts or self.header):
            self._check_first_pair()

    def _check_first_pair(self) -> None:
        """Programs often begin with the counts of each kind, or with the size and a count."""
        (first, second, line), *rest = self.draft.jumps
        ladders = sum(end > begin for begin, end, _ in rest)
        is_counts = sorted([first, second]) == sorted([ladders, len(rest) - ladders])
        is_counts |= second == len(rest) and first > max(max(jump[:2]) for jump in rest)
        if is_counts and line and re.fullmatch(r"[\d\s,;]+", self.draft.lines[line - 1]):
            raise InputError(
                f"line {line}: {first} {second} is ambiguous. It may be a jump, or count those "
                f"below it. Write {first} -> {second} for a jump, or else remove the line."
            )

    def _kind_over(self, columns: Columns) -> Kind | None:
        return next((self.groups[at] for at in columns.values() if at in self.groups), None)

    def _took_setting(self, text: str) -> bool:
        if not (setting := _SETTING.fullmatch(text.lower())):
            return False
        key = re.sub(r"^.*\b(const|let|var|int|self)[ .]", "", text[: setting.end(1)])
        return self.draft.take(key, setting[2], is_assigned=bool(re.search("[=:]", text)))

    def _took_jumps(self, text: str) -> bool:
        line = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", text).casefold()
        line = re.sub(r"^[-*•] |\b(board|game|self|this)(?=[.\[])", "", line)
        if len(_NUMBER.findall(line)) % 2:
            line = _NUMBERING.sub(r"\1", line)
        parts = _NUMBER.split(line)
        leads, links, last = parts[:-1:4], parts[2::4], parts[-1]
        if len(parts) % 4 != 1 or not links or _NO_SQUARES.match(parts[-2] + last):
            return False
        for lead, link in zip(leads, links, strict=True):
            said = set(words(link))
            if not _BEFORE.issuperset(words(lead)) or re.search(r"[-−>→]$|[>→]", lead):
                return False
            if (
                said - _BETWEEN
                or (said and not said & _TOWARDS)
                or re.search(r"[<←/+*.]| -$", link)
            ):
                return False
        if re.search(r"\d", last) or "moves[" in line:  # such programs count squares from 0
            return False
        if {gap.strip(" ") for gap in leads[1:]} & {link.strip(" ") for link in links}:
            raise InputError(
                "can't tell which of these numbers are a jump's ends. Put one jump on each line, "
                "or head the columns `from` and `to`."
            )
        if self.stray:
            raise InputError(
                f"the jumps go on after line {self.stray.line}, which holds a number but isn't one."
                " Write that line like 4,14, or put # before it."
            )
        after = kind_named("".join(words(last)[:1]))
        named = [kind_in(lead) or kind_named(lead) for lead in leads]
        named = [*named[1:], after] if after and not named[0] else named
        kind, self.section = self.section, None if any(named) else self.section
        for begin, end, own, lead in zip(parts[1::4], parts[3::4], named, leads, strict=True):
            kind = own or (None if KINDS.keys() & words(lead) else kind)
            self.draft.add(begin, end, kind)
        self.counts[-1].jumps += len(links)
        return True

    def _read_columns(self, row: Row, line: str) -> None:
        row = Row(row.line, _cells(row.cells))
        used = {index for _, columns in self.header for index in columns.values()}
        ends = [index for role, index in self.header[0][1].items() if role != "kind"]
        is_full = all(row.cell(index).isdecimal() for index in ends)
        if line.startswith("total") or (_REMARK.match(line) and not is_full):
            self.draft.passed.append(row)
            return
        if any(cell.isdecimal() for cell in row.cells[len(self.names) :]):
            raise InputError("there are more numbers than the header has columns.")
        before = len(self.draft.jumps)
        for kind, columns in self.header:
            named = {role: row.cell(index) for role, index in columns.items()}
            if any(value for role, value in named.items() if role != "kind"):
                self.draft.add_named(named, kind or self.section)
        if len(self.draft.jumps) == before:
            self.draft.passed.append(row)
        self.draft.ignored += unused_columns(self.names, row, used)

    def _pass_over(self, row: Row, line: str) -> None:
        """A line that is clearly not a jump: a title, a remark, or a program's other code."""
        is_first = not any(count.jumps for count in self.counts)
        size = _SIZE_IN_TITLE.search(line) if is_first and not _REMARK.match(line) else None
        if size and not kind_in(line):
            self.draft.take("size", size[1])
            return
        squares = len(_NUMBER.findall(_NO_SQUARES.sub("", line)))
        has_own_words = any(len(w) > 1 and w.isalpha() for w in {*words(line)} - _BEFORE - _BETWEEN)
        has_own_words |= len({KINDS.get(word) for word in words(line)} - {None}) == 2
        is_half_a_jump = kind_in(line) or not has_own_words or re.match(r"\W*\d{1,3}\b", line)
        is_code = re.search(r"==|[<>+]=|\w\(|\w = ", line)
        if (
            squares > 1
            or (squares and is_half_a_jump and not is_code)
            or not re.search("[a-z]{2}|\\d{4}", line)
        ):
            is_title = row.line < self.first_header and not kind_in(line)
            if not (is_title or _REMARK.match(line)):
                shown = self.draft.lines[row.line - 1].strip()[:60]
                raise InputError(
                    f"can't read {shown!r} as a jump. Write two squares, such as 4,14, or head the "
                    "columns `from` and `to`. Put # before a remark."
                )
        elif squares and not (is_first or is_code or _REMARK.match(line)):
            self.stray = self.stray or row
        self.draft.passed.append(row)
        self.counts[-1].others += 1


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
