"""The .sql files of the views, named queries and the macros that they share."""

import re
from collections.abc import Iterable
from functools import cache, cached_property
from pathlib import Path

import oddsbase_queries

_ROOT = Path(oddsbase_queries.__file__).parent


class Definition:
    """One file: a header comment, then one CREATE statement in plain DuckDB."""

    def __init__(self, path: Path) -> None:
        self.name = path.stem
        self._path = path

    @cached_property
    def text(self) -> str:
        return self._path.read_text(encoding="utf-8")

    @property
    def explanation(self) -> str:
        """The header, without its lines on parameters."""
        header = re.split(r"\n(?!--)|\n-- :", self.text, maxsplit=1)[0]
        return "\n".join(line.removeprefix("--").strip() for line in header.splitlines()).strip()

    @property
    def summary(self) -> str:
        return self.explanation.partition("\n\n")[0].replace("\n", " ")

    @property
    def signature(self) -> str:
        """A macro's parameters and their defaults, as written."""
        match = re.search(r"^CREATE MACRO \w+\((.*?)\)\s+AS\b", self.text, re.DOTALL | re.MULTILINE)
        return " ".join(match[1].split()) if match else ""

    @property
    def is_table_macro(self) -> bool:
        return "CREATE MACRO" in self.text and bool(self.select)

    @property
    def select(self) -> str:
        """The body of a view or a table macro."""
        head = r"^CREATE (?:VIEW \w+\s+AS|MACRO \w+\(.*?\)\s+AS TABLE)\b"
        match = re.search(head, self.text, re.DOTALL | re.MULTILINE)
        return self.text[match.end() :] if match else ""

    @property
    def defaults(self) -> dict[str, str]:
        """Each parameter's default, as SQL."""
        return dict(re.findall(r"(\w+) := ('[^']*'|\[[^]]*]|[^,]+)", self.signature))

    @property
    def usage(self) -> str:
        """The parameters as a command takes them. Where a default depends on the dataset, N."""
        shown = {
            name: "N" if sql == "NULL" else sql.strip("'") for name, sql in self.defaults.items()
        }
        return " ".join(f"{name}={value}" for name, value in shown.items())

    @property
    def parameter_help(self) -> dict[str, str]:
        return dict(re.findall(r"^-- :(\w+) +(.*)", self.text, re.MULTILINE))

    @cached_property
    def words(self) -> list[str]:
        """Every name in the statement, outside its comments and strings."""
        return words_in(re.sub(r"--[^\n]*|'[^']*'", " ", self.text))


def words_in(sql: str) -> list[str]:
    return list(dict.fromkeys(re.findall(r"\w+", sql.lower())))


def named_queries() -> dict[str, Definition]:
    return _folder(_ROOT)


def views() -> dict[str, Definition]:
    return _folder(_ROOT / "views")


def all_definitions() -> dict[str, Definition]:
    return _folder(_ROOT / "macros") | views() | named_queries()


def needed_by(words: Iterable[str]) -> list[Definition]:
    """The definitions that these words name, each after those that it uses."""
    waiting, ordered = all_definitions(), []

    def visit(names: Iterable[str]) -> None:
        for name in names:
            if definition := waiting.pop(name, None):
                visit(definition.words)
                ordered.append(definition)

    visit(words)
    return ordered


@cache
def _folder(folder: Path) -> dict[str, Definition]:
    return {
        path.stem: Definition(path) for path in sorted(folder.iterdir()) if path.suffix == ".sql"
    }
