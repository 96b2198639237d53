"""What `oddsbase query` runs: our definitions and users' own, with arguments as they are typed."""

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from oddsbase.errors import InputError, unknown
from oddsbase.sql.definitions import (
    Definition,
    Library,
    all_definitions,
    named_queries,
    public_macros,
)
from oddsbase.sql.syntax import identifier, literal, statements_in, tokens_in

_QUERY_STARTS = ("select", "from", "with", "values", "(")
_NUMBER = r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?"
_ITEM = rf" *(?!0\d){_NUMBER} *"  # with no leading 0, so that [12,000] isn't two numbers


def library_with(folders: Iterable[str]) -> Library:
    """Our definitions, and those of every .sql file in or below these folders."""
    library = all_definitions()
    for path in dict.fromkeys(path for folder in folders for path in _files(folder)):
        for definition in _read_definitions(path):
            if (other := library.setdefault(definition.name, definition)) is not definition:
                owner = other.path if other.is_users else "oddsbase"
                raise InputError(
                    f"{path} defines {definition.name}, and so does {owner}. Rename it."
                )
    return library


def runnable(library: Library) -> Library:
    """What `oddsbase query` lists: our queries and public macros, and then the user's."""
    users = (d for d in library.values() if d.is_users)
    listed = {d.name: d for d in users if d.is_view or d.is_table_macro or d.problem}
    return named_queries() | public_macros() | listed


def find_definition(name: str, library: Library) -> Definition | None:
    """The one of this name, or a .sql file's. A file's definitions replace those in `library`."""
    if not name.lower().endswith(".sql"):
        found = library.get(name.lower()) or library.get(name.lower().replace("-", "_"))
        return found if found and (found.is_users or found.columns) else None
    definitions = _read_definitions(Path(name).expanduser())
    library.update((definition.name, definition) for definition in definitions)
    return definitions[-1]


def parse_assignments(words: Iterable[str]) -> dict[str, str]:
    """Words such as `total=100`."""
    given: dict[str, str] = {}
    for word in words:
        key, equals, value = word.partition("=")
        key = key.strip().removesuffix(":").lower().replace("-", "_")
        if not equals:
            raise InputError(f"Write {word.strip()!r} as key=value, such as total=100.")
        if given.setdefault(key, value) != value:
            raise InputError(f"{key} is given twice. Keep one.")
    return given


def arguments_as_sql(query: Definition, given: Mapping[str, str]) -> dict[str, str]:
    if query.problem:
        raise InputError(query.problem)
    for key in given:
        if not query.parameters:
            raise InputError(f"{query.name} takes no parameters, and was given {key}.")
        if key not in query.parameters:
            raise unknown(f"parameter of {query.name}:", key, query.parameters)
    if missing := [key for key, sql in query.parameters.items() if not sql and key not in given]:
        raise InputError(f"{query.name} needs {' '.join(f'{key}=VALUE' for key in missing)}.")
    samples = query.parameters | query.example
    return {key: _as_sql(key, text, samples[key]) for key, text in given.items()}


def _as_sql(key: str, text: str, sample: str) -> str:
    """A value is a string, unless it is plainly of the kind of the default or the example."""
    plain = "true|false" if sample.lower() in ("true", "false") else _NUMBER
    if sample.startswith("["):
        plain = rf"\[{_ITEM}(,{_ITEM})*\]"
    if re.fullmatch(plain, text, re.IGNORECASE | re.ASCII) and not sample.startswith("'"):
        return text
    if not re.match(r"\[\s*[-+.\d]", sample):
        return literal(text)
    from oddsbase.notation import plain_number
    from oddsbase.readers.amounts import split_amounts, typed_amounts
    from oddsbase.readers.text import error_location

    with error_location(key):
        parts = split_amounts(text.strip("[] "), "number")
        amounts = typed_amounts(parts, "number", unit="%" if key == "prizes" else "")
    return f"[{', '.join(str(plain_number(amount)) for amount in amounts)}]"


def _files(name: str) -> Iterator[Path]:
    folder = Path(name).expanduser().resolve()
    if folder.is_file():
        yield folder
    elif not folder.is_dir():
        raise InputError(f"There is no folder of queries {name}. Check --queries, or the config.")
    for path in sorted(folder.rglob("*")):
        is_hidden = any(part.startswith(".") for part in path.relative_to(folder).parts)
        if path.suffix.lower() == ".sql" and path.is_file() and not is_hidden:
            yield path


def _read_definitions(path: Path) -> list[Definition]:
    """A file's macros and views, with its named query last. A lone SELECT has no parameters."""
    from oddsbase.readers.text import read_text

    statements = statements_in(read_text(path))
    name = path.stem.lower().replace("-", "_").replace(" ", "_")
    if statements and (first := next(tokens_in(last := statements[-1]))).word in _QUERY_STARTS:
        head = f"CREATE MACRO {identifier(name)}() AS TABLE "
        statements[-1] = last[: first.start] + head + last[first.start :]
    found = [Definition(path, statement, is_users=True) for statement in statements]
    if not found or not all(definition.statement for definition in found):
        found = [Definition(path, "-- This file isn't a named query.\n", is_users=True)]
    for definition in found:
        definition.problem = _problem(definition)
    return sorted(found, key=lambda d: (d.is_view or d.is_table_macro, d.name == name))


def _problem(definition: Definition) -> str | None:
    """What DuckDB would misread, or would refuse with an obscure message."""
    path, name = definition.path, definition.name
    if not definition.statement:
        return (
            f"{path} isn't a named query. Write one SELECT in it, or CREATE MACRO {name}(…) AS"
            " TABLE …. `oddsbase sql --file` runs a script."
        )
    words = ["", *(token.word for token in tokens_in(definition.text)), ""]
    for before, left, sign, right, after in zip(*(words[i:] for i in range(5)), strict=False):
        if sign == "$":
            return (
                f"{path} has ${right}. Give a named query its parameters as CREATE MACRO"
                f" {name}(my_{right} := DEFAULT) AS TABLE …."
            )
        is_alone = "." not in (before, after) and left == right
        if is_alone and sign in ("=", "==", "<=", ">=", "<", ">") and left in definition.parameters:
            return (
                f"{path} compares {left} with itself, because a parameter hides a column of the"
                f" same name. Write the column with its table, as t.{left}."
            )
    return None
