"""A board from lines of text. A line with a number is used, passed over by name, or refused."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise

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
from oddsbase.readers.remarks import NOTE, OTHER_NUMBER
from oddsbase.readers.sheets import Row, find_separator, split_rows
from oddsbase.readers.text import located

_NUMBER = re.compile(r"(?<![\d.])(\d+(?:\.0+)?)(?!\.?\d|(?!to)[a-z])")
_NUMBERING = re.compile(
    r"^(?:\d+[.)] |(snake|chute|ladder|[slc])[ _]?#?\d+(?= ?[^\w\s>-]|\t| from))"
)
# A jump's two numbers stand among these words, and no others.
_TOWARDS = {"to", "tail", "top", "end", "ends"}
_WORDS = {*KINDS, *FILLERS, *_TOWARDS, *"slc", "from", "start", "starts", "head", "bottom", "foot"}
_WORDS |= {"a", "an", "the", "and", "there", "is", "are", "with", "its", "put", "add", "new"}
_WORDS |= {"if", "you", "land", "takes", "jumps", "up", "down", "climb", "climbs"}
_COUNT = re.compile(
    r"\W*(?:num(?:ber)?[ _](?:of[ _])?)?(?:snakes|chutes|ladders)\W+(\d{1,9})\W*"
    r"|(\d{1,9}) (?:snakes|chutes|ladders)\W*"
)
_SETTING = re.compile(r"([^\d:=,;|\t]+?) ?[:=,;|\t ] ?(\d[\d,x× ]*?)(?: squares)?[;,.]?")
_SIZE_IN_TITLE = re.compile(r"\b(\d+(?=[ -]square)|\d+ ?[x×] ?\d+\b)")
_REMEDY = "Write two squares, like 4,14, or head the columns `from` and `to`. # begins a remark."

Columns = dict[Role, int]


def read_lines(text: str, draft: Draft) -> None:
    lines = unicodedata.normalize("NFKC", text).replace("\u200b", "").split("\n")
    code, comments = zip(*map(_code_and_comment, lines), strict=True)
    text = "\n".join(code)
    separator = find_separator(text)
    rows = split_rows(text, separator)
    reader = _Reader(draft, next((row.line for row in rows if _header(row.cells)), 0))
    for row in rows:
        draft.line, text = row.line, separator.join(filter(None, row.cells)).replace('"', "")
        with located(f"line {row.line}"):
            is_used = reader.took(row, text)
        if is_used:
            draft.account.unused[row.line] = comments[row.line - 1]
        else:
            reader.pass_over(row, text.casefold())
    reader.check_counts({row.line for row in rows})
    reader.check_ambiguities()


def _code_and_comment(line: str) -> tuple[str, str]:
    """Not every # starts one: there are `#REF!`, `Ladder #2`, and a column of row numbers."""
    if re.match(r"\s*#([,;|\t]|[A-Z/0]+[!?]|N/A|#*[,;]|\d+\D+\d+[,;|\t]\d+)", line):
        return line, ""
    if whole := re.match(r"\s*(?:#+|//)\s*(.*)", line):
        said = words(whole[1])
        is_header = all(map(role_named, said)) and len(said) in (2, 3)
        is_size = re.fullmatch(r"(?i)(size|goal)\W+\d+\s*", whole[1])
        is_heading = re.fullmatch(r"##+ \D+", line)
        return (whole[1], "") if is_size or is_header or is_heading else ("", line)
    after = re.search(r"(?<=[\d,;)\]}])\s+#.*|(?<!:)//.*", line)
    return (line[: after.start()], after[0]) if after else (line, "")


@dataclass
class _Reader:
    draft: Draft
    first_header: int
    section: Kind | None = None
    header: list[tuple[Kind | None, Columns]] = field(default_factory=list)
    names: tuple[str, ...] = ()
    groups: dict[int, Kind] = field(default_factory=dict)
    """Headings that stand side by side above the header, by column."""
    order: list[Role] = field(default_factory=list)
    """That of a jump's ends, under a heading such as `Snakes (tail, head)`."""
    counts: dict[int, int] = field(default_factory=dict)
    """Each number that stands alone, by its line."""
    kind_counts: list[tuple[int, Kind | None, int]] = field(default_factory=list)
    strays: list[int] = field(default_factory=list)
    """Lines with a number, which are titles or footnotes unless they stand among the jumps."""

    def took(self, row: Row, text: str) -> bool:
        line, cells = re.sub(" +", " ", text.casefold()), row.cells
        filled, has_digits = list(filter(None, cells)), bool(re.search(r"\d", line))
        is_heading = re.match(r"\w+s ?(:|\(.*(,|\bto\b|>))\D*$", line) and kind_in(line)
        if not is_heading and (header := _header(cells)):
            self.header = [(kind or self._kind_over(columns), columns) for kind, columns in header]
            self.names = _cells(cells)
            if row.line - 1 not in self.draft.account.lines:
                self.draft.heading = row.line, ""
        elif len(filled) > 1 and all(cell.casefold() in KINDS for cell in filled):
            self.groups = {at: KINDS[cell.casefold()] for at, cell in enumerate(cells) if cell}
            self.section = None
        elif not has_digits and (len(filled) == 1 or not self.header or not words(line)):
            if words(line):
                self.draft.heading = row.line, line
            if KINDS.keys() & words(line):
                is_plain = len(words(line)) == 1 or line.endswith(":") or is_heading
                self.groups, self.section = {}, kind_in(line) if is_plain else None
                self.order = [named[0] for word in words(line) if (named := role_named(word))]
        elif count := _COUNT.fullmatch(line):
            self.section = kind_in(line) if line[0] != "n" else None
            self.kind_counts.append((row.line, kind_in(line), int(count[1] or count[2])))
        elif len(filled) < 3 and self._took_setting(text):
            pass
        elif self.header:
            return self._took_columns(row, line)
        elif line.isdecimal() and len(line) < 10:
            self.counts[row.line] = int(line)
        else:
            return self._took_jumps(text) or self._took_size(line)
        return True

    def pass_over(self, row: Row, line: str) -> None:
        """Refuse a line unless it is clearly a title, a remark, or a program's other code."""
        if self.header or _is_note(line):
            return
        squares = len(
            _NUMBER.findall(re.sub(r"(rand|range)\w*\(.*", "", OTHER_NUMBER.sub("", line)))
        )
        has_own_words = any(len(word) > 1 and word.isalpha() for word in {*words(line)} - _WORDS)
        has_own_words |= len({KINDS.get(w) for w in words(line)} - {None}) == 2
        is_half_a_jump = kind_in(line) or not has_own_words or re.match(r"\W*\d{1,3}\b", line)
        is_code = re.search(r"==|[<>+]=|\w\(|\w = ", line)
        is_doubtful = squares > 1 or (squares and is_half_a_jump and not is_code)
        is_title = row.line < self.first_header and not kind_in(line)
        if (is_doubtful or not re.search(r"[a-z]{2}|\d{4}", line)) and not is_title:
            raise self.draft.account.refusal(row.line, "a jump", _REMEDY)
        if squares and not is_code:
            self.strays.append(row.line)

    def check_counts(self, rows: set[int]) -> None:
        """A number alone counts the jumps below it, or the players' names that end some files."""
        draft, jumps = self.draft, Counter(jump.line for jump in self.draft.jumps)
        for index, (line, end) in enumerate(pairwise([*self.counts, max(rows, default=0) + 1])):
            number, below = self.counts[line], rows.intersection(range(line + 1, end))
            found, is_first = sum(jumps[n] for n in below), not (index or below) and end in rows
            if is_first and number == 1:  # as a programming puzzle counts its cases
                draft.account.unused[line] = "1"
            elif is_first and number >= max(draft.highest, 1):
                draft.take("size", str(number))
            elif number != (found or len(below)):
                raise InputError(
                    f"line {line}: {number} stands alone, so it counts the jumps below it, but "
                    f"they number {found}. For the last square write `size = N`, or else remove it."
                )
        ladders = sum(end > begin for begin, end in {jump[:2] for jump in draft.jumps})
        for line, kind, number in self.kind_counts:
            if number != (found := ladders if kind == "ladder" else len(draft.jumps) - ladders):
                raise InputError(f"line {line}: it counts {number} {kind}s, but {found} follow.")

    def check_ambiguities(self) -> None:
        account, lines = self.draft.account, [jump.line for jump in self.draft.jumps if jump.line]
        if strays := [line for line in self.strays if lines and lines[0] < line < lines[-1]]:
            raise account.refusal(strays[0], "a jump", _REMEDY)
        if len(lines) < 3 or self.counts or self.header:
            return
        # Programs often begin with the counts of each kind, or with the size and a count.
        (first, second, _, line, _), *rest = self.draft.jumps
        ladders = sum(jump.end > jump.begin for jump in rest)
        is_counts = sorted([first, second]) == sorted([ladders, len(rest) - ladders])
        is_counts |= second == len(rest) and first > max(max(jump[:2]) for jump in rest)
        if is_counts and re.fullmatch(r"[\d\s,;]+", account.lines.get(line, "")):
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

    def _took_size(self, title: str) -> bool:
        size = _SIZE_IN_TITLE.search(title)
        if not size or kind_in(title) or _is_note(title) or any(x.line for x in self.draft.jumps):
            return False
        return self.draft.take("size", size[1])

    def _took_jumps(self, text: str) -> bool:
        line = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", text).casefold()
        line = re.sub(r"^[-*•] |\b(board|game|self|this)(?=[.\[])", "", line)
        if len(_NUMBER.findall(line)) % 2:
            line = _NUMBERING.sub(r"\1", line)
        parts = _NUMBER.split(line)
        leads, links, last = parts[:-1:4], parts[2::4], parts[-1]
        if len(parts) % 4 != 1 or not links or not all(map(_is_jump, leads, links)):
            return False
        # A program with `moves[…]` counts its squares from 0.
        if OTHER_NUMBER.match(parts[-2] + last) or re.search(r"\d", last) or "moves[" in line:
            return False
        if {gap.strip(" ") for gap in leads[1:]} & {link.strip(" ") for link in links}:
            raise InputError(
                "can't tell which of these numbers are a jump's ends. Put one jump on each line, "
                "or head the columns `from` and `to`."
            )
        after = kind_named("".join(words(last)[:1]))
        named = [kind_in(lead) or kind_named(lead) for lead in leads]
        named = [*named[1:], after] if after and not named[0] else named
        kind, self.section = self.section, None if any(named) else self.section
        for begin, end, own, lead in zip(parts[1::4], parts[3::4], named, leads, strict=True):
            kind = own or (None if KINDS.keys() & words(lead) else kind)
            is_ordered = kind and not own and len(self.order) == 2 and jumps_named(self.order)
            roles: list[Role] = self.order if is_ordered else ["from", "to"]
            self.draft.add_named(dict(zip(roles, (begin, end), strict=True)), kind)
        return True

    def _took_columns(self, row: Row, line: str) -> bool:
        row = Row(row.line, _cells(row.cells))
        used = {index for _, columns in self.header for index in columns.values()}
        ends = [index for role, index in self.header[0][1].items() if role != "kind"]
        is_full = all(row.cell(index).isdecimal() for index in ends)
        if line.startswith("total") or (_is_note(line) and not is_full):
            return False
        if any(cell.isdecimal() for cell in row.cells[len(self.names) :]):
            raise InputError("there are more numbers than the header has columns.")
        for name, cell in zip(self.names, row.cells, strict=False):
            if name.casefold() == "board" and cell != self.draft.heading[1]:
                self.draft.heading = row.line, cell
        before = len(self.draft.jumps)
        for kind, columns in self.header:
            named = {role: row.cell(index) for role, index in columns.items()}
            if any(value for role, value in named.items() if role != "kind"):
                self.draft.add_named(named, kind or self.section)
        self.draft.account.ignore_others(self.names, row, used)
        return len(self.draft.jumps) > before


def _is_jump(lead: str, link: str) -> bool:
    """Whether two numbers are a jump's start and end, given the text before and between them."""
    before, between = set(words(lead)), set(words(link))
    is_forward = not before & _TOWARDS and (not between or between & {*_TOWARDS, *KINDS})
    has_sign = re.search(r"[-−]$|[>→]", lead) or re.search(r"[<←/+*.]| -$|from", link)
    is_range = re.search(r"(squares|s (and|&) \w+s)( from)? $", lead)  # as in Squares 1 to 100
    return bool(is_forward) and before | between <= _WORDS and not (has_sign or is_range)


def _is_note(line: str) -> bool:
    return bool(NOTE.match(line)) or line.startswith(("total", "count", "page"))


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
