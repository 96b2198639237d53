"""SQL as text: quoting users' words, and reading with DuckDB's own lexer."""

import re
import string
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import duckdb

from oddsbase.errors import InputError

# DuckDB's parser takes these for spaces, as in SQL pasted from a web page, and its lexer doesn't.
_ODD_SPACE = re.compile("[\u00a0\u2000-\u200b\u202f\u205f\u2060\u3000\ufeff]")


def literal(text: object) -> str:
    return "'" + str(text).replace("'", "''") + "'"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def unglobbed(path: object) -> str:
    """A path that DuckDB takes for this one file, and not for a pattern."""
    return re.sub(r"[*?\[]", r"[\g<0>]", str(path))


def first_line(error: duckdb.Error) -> str:
    return str(error).partition("\n")[0]


def without_sql(error: duckdb.Error) -> str:
    """DuckDB's words for a mistake in some SQL, without its copy of that SQL."""
    message = str(error).partition("\n\n")[0].removeprefix("Invalid Input Error: ")
    return "\n".join(re.sub(r":\n\s+", ": ", message).splitlines()[:2])


class Token(NamedTuple):
    text: str
    word: str
    """In lower case, for comparing with a keyword or a sign."""
    start: int
    end: int
    depth: int
    """How many brackets it is inside. A bracket itself is outside its pair."""
    is_string: bool

    @property
    def name(self) -> str:
        """As an identifier, without its quotes."""
        return self.text[1:-1].replace('""', '"') if self.text.startswith('"') else self.text


def tokens_in(sql: str) -> Iterator[Token]:
    """All but the comments."""
    plain, start, depth = _ODD_SPACE.sub(" ", sql), 0, 0
    try:
        raw = plain.encode()  # DuckDB's offsets count bytes
    except UnicodeEncodeError as error:
        raise InputError("The SQL isn't valid text. Save it in a file, and use --file.") from error
    starts = [(0, None), *duckdb.tokenize(plain), (len(raw), None)]
    for (first, kind), (stop, _) in pairwise(starts):
        piece = raw[first:stop].decode()
        end = start + len(piece.rstrip(string.whitespace))
        text = sql[start:end]
        depth -= text in (")", "]", "}")
        if kind not in (None, duckdb.token_type.comment):
            is_string = kind == duckdb.token_type.string_const
            yield Token(text, text.lower(), start, end, depth, is_string)
        depth += text in ("(", "[", "{")
        start += len(piece)


def text_of(sql: str, tokens: Sequence[Token]) -> str:
    return sql[tokens[0].start : tokens[-1].end] if tokens else ""


def statements_in(sql: str) -> list[str]:
    """Each with the comments before it, and without its semicolon."""
    statements, start, end = [], 0, 0
    for token in tokens_in(sql):
        if token.text == ";":
            statements.append(sql[start:end])
            start = token.end
        else:
            end = token.end
    return list(filter(None, [*statements, sql[start:end]]))
