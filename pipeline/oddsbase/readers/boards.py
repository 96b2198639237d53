"""A Snakes and Ladders board from a user's file: lines, a sheet or a literal."""

import re
import unicodedata
from collections.abc import Sequence
from math import prod
from pathlib import Path
from typing import Any

from oddsbase.errors import InputError
from oddsbase.notation import whole_number
from oddsbase.progress import notice
from oddsbase.readers import sheets
from oddsbase.readers.literals import Pairs, is_flat, key_row, parse_literal
from oddsbase.readers.sheets import Row, Sheet, is_named, plain_name
from oddsbase.readers.text import error_location
from oddsbase.snakes.boards import DEFAULT_SIZE, Board, add_jump, checked_size
from oddsbase.snakes.rules import Rules

_LARGEST_SMALL_BOARD = 81  # a board that names no higher square may be 9 × 9 or less
_KIND = "snake|chute|slide|ladder"
_END = "from|to|start|end|head|tail|top|bottom"
_COLUMN = rf"({_END}|type|kind)(?: square| position)?"
_SYNONYMS = {"start": "from", "end": "to", "type": "kind", "squares": "size", "cols": "columns"}
_SETTING = r"(?:board |num |num of |number of )?(size|squares|goal|rows|col(?:umn)?s)"
_LIST_KEY = rf"(({_KIND})s?( and)? ?)+( map| list| positions)?|jumps?|board"
_OTHER_COLUMN = r"(?i)length|distance|offset|delta|\b(moves?|steps?|from|start)$|^(square|end|to)\b"
_OTHER_SIZE = r"(?i)\b(?!100\b)\d+[ -]squares?|size\W+(?!10)\d|\b(?!10 ?[x×] ?10\b)\d+ ?[x×] ?\d"
_SQUARE = r"(?:at |on )?(?:square )?(\d+(?:\.0+)?)"
_JUMP = re.compile(
    r"(?!.{200})(?:[-*•] |\d+[.)] )?(?:there is )?(?:an? )?"
    rf"(?:({_KIND}|[sl])(?: ?#?\d+:)?[\s:,;|]*)?(?:goes |leads |with )?(?:({_END}):? )?\(?{_SQUARE}"
    r"(?:[-–]|\s*(?:[,;|:=→>]|-+>|=+>| [-–] |\s)\s*)"
    rf"(?:up |down |and (?={_END}))?(?:({_END}):? )?{_SQUARE}\)?(?:[\s,;|]+\(?({_KIND})\)?)?\.?"
)
_HEADING = re.compile(rf"[*\[]*(\d+ )?({_KIND})(?:s|:?$)(?: \((\d+|\D*)\))?[*\]]*(?::[*\s]*|$)")
_REMEDY = (
    "Write a jump like 4,14, and the size like size = 100, or head the columns `from` and `to`. "
    "Begin a remark with `# `."
)


class _Draft:
    """A board as its file is read. Each jump has its squares, and its line if that is known."""

    def __init__(self) -> None:
        self.jumps, self.settings = list[tuple[int, int, str]](), dict[str, int]()
        self.passed_over, self.unused = list[Row](), list[str]()

    def set(self, key: str, value: str) -> bool:
        """Take the size, goal, rows or columns. Returns whether the key is one of those."""
        if not (match := re.fullmatch(_SETTING, plain_name(key))):
            return False
        name = _SYNONYMS.get(match[1], match[1])
        number = prod(_square(side, name) for side in re.split("[x×]", value, maxsplit=1))
        if self.settings.setdefault(name, checked_size(number)) != number:
            raise InputError(f"the {name} is given twice. Keep one board in each file.")
        if name in ("rows", "columns") and {"rows", "columns"} <= self.settings.keys():
            self.set("size", str(self.settings["rows"] * self.settings["columns"]))
        return True

    def add(self, pairs: Sequence[tuple[str, Any]], kind: str, where: str = "") -> None:
        """Add a jump from its named ends, and perhaps its type. Other names go unused."""
        known = [(plain_name(x).split()[0], value) for x, value in pairs if is_named(x, _COLUMN)]
        self.unused += [key for key, _ in pairs if key and not is_named(key, _COLUMN)]
        values = {_SYNONYMS.get(name, name): value for name, value in known}
        given = values.get("kind") or kind
        kind = _kind_in(given) or {"s": "snake", "l": "ladder"}.get(given.lower(), "")
        if given and not kind:
            raise InputError(f"{given[:60]!r} is no kind of jump. Write snake or ladder.")
        names = sorted(values.keys() - {"kind"})
        is_pair = names in (["from", "to"], ["head", "tail"], kind and ["bottom", "top"])
        if not is_pair or len(values) < len(known):
            raise InputError(f"can't tell which way a jump leads from {[*dict(known)]}. {_REMEDY}")
        begin, end = (_square(values[name], name) for name in names)
        head_is_top = (names[0], kind) == ("head", "ladder") and begin > end  # usage varies
        if head_is_top or (names[0], kind) == ("bottom", "snake"):
            begin, end = end, begin
        if kind and begin != end and (kind == "ladder") != (end > begin):
            way = "up" if end > begin else "down"
            raise InputError(f"the {kind} from {begin} goes {way}, to {end}. Swap its ends.")
        self.jumps.append((begin, end, where))


def read_board(path: Path, name: str, size: int | None = None, goal: int | None = None) -> Board:
    """`size` and `goal` outrank the file's. What wasn't used is named on standard error."""
    document, draft, ends = sheets.read_document(path), _Draft(), dict[int, int]()
    with error_location(path):
        if any(map(_kind_in, document.later_sheets)):
            raise InputError("a later sheet may hold more jumps. Put them all on the first.")
        lines = document.lines()  # which checks the limits
        if (literal := parse_literal(document.text, path.suffix)) is None:
            _read_lines(lines, document.sheet(_COLUMN), draft)
        else:
            _read_literal(literal, "", draft, document.text)
        if not draft.jumps and (draft.unused or draft.passed_over or not draft.settings):
            raise InputError(f"found no snakes or ladders. For none, use --board empty. {_REMEDY}")
        highest = max((max(begin, end) for begin, end, _ in draft.jumps), default=0)
        own_goal = draft.settings.pop("goal", 0)
        if size and (own_size := draft.settings.get("size", size)) != size:
            notice(f"{path} says {own_size} squares, but --size makes it {size}.")
        size = size or draft.settings.get("size") or (own_goal if own_goal >= highest else 0)
        goal = (own_goal or None) if goal is None else goal
        for begin, end, where in draft.jumps:
            with error_location(where):
                add_jump(ends, begin, end, size or DEFAULT_SIZE, goal)
        has_other = draft.settings or any(re.search(_OTHER_SIZE, x.text) for x in draft.passed_over)
        if not size and (has_other or max(highest, goal or 0) <= _LARGEST_SMALL_BOARD):
            raise InputError("its size isn't stated. Give --size, or `size = N` in the file.")
        board = Board(ends, size=size or DEFAULT_SIZE, name=name, goal=goal)
    sheets.report_unused(path, draft.passed_over, draft.unused)
    if not size:
        notice(f"{path} gives no size, so {board.size} squares are assumed. --size gives another.")
    return board


def _read_lines(lines: list[Row], sheet: Sheet | None, draft: _Draft) -> None:
    """A line is a remark, a setting, a heading, a count, some jumps, or words above them."""
    title, kind, kinds, counts = None, "", list[str](), []
    for row in [*sheet.titles, *sheet.body] if sheet else lines:
        text = re.sub(r'(?<=\d)\s+(#|//).*|"', "", unicodedata.normalize("NFKC", row.text).lower())
        if heading := _HEADING.match(text):
            title, kind = None, _kind_in(heading[2])
            kinds.append(kind)
            text = re.sub(r"\D", "", heading[1] or heading[3] or "") + text[heading.end() :]
        with error_location(row.where):
            setting = not row.is_remark and re.fullmatch(r"(\D+)(\d.*?)(\ssquares)?", text)
            if not text or (setting and draft.set(setting[1], setting[2])):
                continue
        is_title = sheet and row.line < sheet.header.line
        if row.is_remark or (is_title and not _jumps_in(text)):
            draft.passed_over.append(row)
        elif not row.has_digit and not (sheet and "\t" in text):
            title = row
        elif re.fullmatch(r"\d{1,9}", text) and (heading or not sheet):
            counts.append((row, int(text), len(draft.jumps)))
        else:
            if title:  # words may stand only above the first jump
                sheets.check_title(title, row, "." if draft.jumps else _OTHER_COLUMN, _REMEDY)
            title, jumps = None, _jumps_in(text)
            if sheet:
                sheet.check_width(row)
                jumps = [[(name, row.cell(at)) for at, name in enumerate(sheet.header.cells)]]
            if is_title or row.is_total or not jumps or "board" in map(plain_name, dict(jumps[0])):
                raise row.refusal(f"is not a jump of one board. {_REMEDY}")
            for pairs in jumps:
                kind = "" if dict(pairs).get("kind") else kind
                with error_location(row.where):
                    draft.add(pairs, kind, row.where)
    headers = [x for x in lines if sheet and plain_name(x.text) == plain_name(sheet.header.text)]
    if len(set(kinds)) < len(kinds) or len(headers) > max(len(kinds), 1):
        raise InputError("a heading or a header is repeated, as for a second board. Keep one.")
    stops = [start for *_, start in counts[1:]] + [len(draft.jumps)]
    for (row, count, start), stop in zip(counts, stops, strict=False):
        if count != stop - start:
            raise row.refusal(f"counts the jumps below it, but they are {stop - start}. {_REMEDY}")
    listed = {where for *_, where in draft.jumps}
    _refuse_times([row for row in lines if row.where in listed])
    if len(draft.jumps) > 2 and not (counts or kinds or sheet):
        _check_first_pair(next(row for row in lines if row.where == draft.jumps[0][2]), draft)


def _jumps_in(text: str) -> list[list[tuple[str, str]]]:
    """The named ends of one jump, or of several that commas or semicolons separate."""
    parts = re.split("; *" if ";" in text else r", *(?![^(]{0,20}\))| and ", text)
    matches = [*map(_JUMP.fullmatch, [text] if _JUMP.fullmatch(text) else parts)]
    found = filter(None, matches) if all(matches) else ()
    return [[(x[2] or "from", x[3]), (x[4] or "to", x[5]), ("kind", x[1] or x[6])] for x in found]


def _refuse_times(rows: list[Row]) -> None:
    """`12:30` is a jump only where the others are written with a colon too."""
    times = [row for row in rows if re.fullmatch(r"[012]?\d:[0-5]\d", row.text)]
    if times and not all(re.search(r"\d ?: ?\d", row.text) for row in rows):
        raise times[0].refusal(f"may be a time of day or a jump. {_REMEDY}")


def _check_first_pair(row: Row, draft: _Draft) -> None:
    """Programs often begin with a count of each kind, or with the size and a count."""
    (first, second, _), *rest = draft.jumps
    ladders = sum(end > begin for begin, end, _ in rest)
    is_size = second == len(rest) and all(first > max(begin, end) for begin, end, _ in rest)
    is_count = {first, second} == {ladders, len(rest) - ladders}
    if (is_size or is_count) and re.fullmatch(r"[\d\s,;]+", row.text):
        raise row.refusal("may count the jumps below. Write a jump like 4 -> 14, or remove it.")


def _read_literal(value: Any, kind: str, draft: _Draft, text: str) -> None:
    """Add every jump and setting in a mapping, a grid or a list of jumps."""
    if isinstance(value, Pairs):
        _read_mapping(value, kind, draft, text)
    elif all(is_flat(x) and len(x) == len(value) for x in value) and any("-1" in x for x in value):
        cells = [cell for up, row in enumerate(value[::-1]) for cell in row[:: -1 if up % 2 else 1]]
        draft.set("size", str(len(cells)))
        for square, cell in enumerate(cells, 1):
            if cell not in ("-1", str(square)):
                draft.add([("from", str(square)), ("to", cell)], "")
        notice("Read a grid that winds up from the bottom left. To begin on 1, give --start 1.")
    else:
        for item in value:
            if isinstance(item, Pairs) and any(isinstance(x, str) for _, x in item):
                _read_mapping(item, kind, draft, text)
            elif is_flat(item) and len(item) == 2:
                draft.add([("from", item[0]), ("to", item[1])], kind)
            else:
                raise InputError(f"{str(item)[:60]} is not a jump. Write [[4, 14], [16, 6]].")


def _read_mapping(pairs: Pairs, kind: str, draft: _Draft, text: str) -> None:
    """A mapping is one jump with named ends, or has squares, settings and lists for its keys."""
    lists = [plain_name(key) for key, value in pairs if isinstance(value, list)]
    if not lists and any(is_named(key, _COLUMN) for key, _ in pairs):
        draft.add(pairs, kind)
        return
    for key, value in pairs:
        name, is_list = plain_name(key), isinstance(value, list)
        is_only_list = lists == [name] and not re.search(_OTHER_COLUMN, name) and not is_flat(value)
        if re.fullmatch(r"[-+\d\s.,]+", key):
            draft.add([("from", key), ("to", value)], kind)
        elif is_only_list or (lists.count(name) == 1 and re.fullmatch(_LIST_KEY, name)):
            _read_literal(value, _kind_in(key) or kind, draft, text)
        elif is_list or not draft.set(key, value):
            has_number = re.search(r"\d" if is_list else r"^\W?\d", str(value))
            is_rule = name.replace(" ", "_") in Rules.__annotations__
            if (is_rule or has_number) and name not in ("name", "id", "version", "year"):
                remedy = "Keep one board's size, goal, snakes, ladders or jumps, and no rules."
                raise key_row(text, key).refusal(f"is no key of a form that is read. {remedy}")
            draft.unused.append(key)


def _kind_in(text: str) -> str:
    """`snake` or `ladder`, if the text mentions one and not the other."""
    words = re.findall(rf"\b({_KIND})s?\b", plain_name(text))
    kinds = {"ladder" if word == "ladder" else "snake" for word in words}
    return kinds.pop() if len(kinds) == 1 else ""


def _square(value: object, name: str) -> int:
    number = whole_number(value) if isinstance(value, str) else None
    if number is None or number < 0 or "+" in str(value)[:1]:  # a signed number is a distance
        shown = repr(value)[:60] if value else "nothing"
        raise InputError(f"`{name}` is {shown}. Write a square's number, like 16.")
    return number
