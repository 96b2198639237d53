"""The pages of docs/ that derive from the code: `python -m oddsbase.report.reference docs`."""

import dataclasses
import inspect
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import oddsbase
from oddsbase.dataset.query.definitions import named_queries, views
from oddsbase.files import write_text
from oddsbase.tables import all_tables

_GENERATED = "<!-- Written by `python -m oddsbase.report.reference docs`. Edit the source. -->"


def pages() -> dict[str, str]:
    blocks = {"tables.md": _tables_page(), "api.md": _api_page()}
    return {name: "\n\n".join([_GENERATED, *page]) + "\n" for name, page in blocks.items()}


def members(kind: type) -> list[str]:
    """A public class's fields, then its own public methods and properties."""
    is_data = dataclasses.is_dataclass(kind)
    fields = [f.name for f in dataclasses.fields(kind)] if is_data else getattr(kind, "_fields", [])
    return [name for name in dict.fromkeys([*fields, *vars(kind)]) if not name.startswith("_")]


def _tables_page() -> Iterator[str]:
    yield "# Tables, views and named queries"
    yield (
        "Each table is the Parquet files in the folder of its name, sorted by its key, which is in"
        " bold.\nPlayers are numbered from 1, and place 1 is the winner. Fractions are text, such"
        " as `3/7`.\n`oddsbase tables` says what your dataset covers."
    )
    for table in all_tables().values():
        yield f"## {table.name}"
        yield f"{table.description}\n\nAccuracy: {table.accuracy}"
        rows = (
            (
                f"**`{column.name}`**" if column in table.key else f"`{column.name}`",
                column.type + " or null" * column.nullable,
                column.description,
            )
            for column in table.columns
        )
        yield _grid(("Column", "Type", "Meaning"), *rows)
        yield "Checked on every row: " + "; ".join(rule.claim for rule in table.invariants) + "."
    yield "## Views"
    yield _grid(("View", "Holds"), *((f"`{v.name}`", v.summary) for v in views().values()))
    yield "## Named queries"
    for query in named_queries().values():
        yield f"### {query.name}"
        yield f"`{f'oddsbase query {query.name} {query.usage}'.strip()}`"
        yield query.explanation
        if query.parameter_help:
            yield "\n".join(f"- `{name}`: {text}" for name, text in query.parameter_help.items())


def _api_page() -> Iterator[str]:
    yield "# Python API"
    yield (
        "These names of `oddsbase` are the whole public API, and each keeps working in later"
        " releases.\nAll else is internal. Bad input raises `InputError`."
    )
    for name in oddsbase.__all__:
        item = getattr(oddsbase, name)
        yield f"## {name}"
        if inspect.isfunction(item):
            yield f"```text\n{_signature(name, item)}\n```"
        yield inspect.getdoc(item) or ""
        if inspect.isclass(item) and members(item):
            yield "\n".join(_member_line(item, member) for member in members(item))


def _member_line(kind: type, name: str) -> str:
    if name in (annotations := inspect.get_annotations(kind)):
        return f"- `{name}: {_plain(inspect.formatannotation(annotations[name]))}`"
    member = getattr(kind, name)
    shown = _signature(name, member) if callable(member) else name
    summary = " ".join((inspect.getdoc(member) or "").partition("\n\n")[0].split())
    return f"- `{shown}`{summary and ': '}{summary}"


def _signature(name: str, function: Any) -> str:
    """Names and defaults. The types are in the source, for editors and type checkers."""
    signature = inspect.signature(function)
    bare = [
        p.replace(annotation=p.empty) for p in signature.parameters.values() if p.name != "self"
    ]
    returned = _plain(inspect.formatannotation(signature.return_annotation))
    return f"{name}{inspect.Signature(bare)} -> {returned}"


def _plain(annotation: str) -> str:
    return re.sub(r"\b(?:\w+\.)+(?=\w)", "", annotation.strip("'"))


def _grid(header: tuple[str, ...], *rows: tuple[str, ...]) -> str:
    lines = (header, ("---",) * len(header), *rows)
    return "\n".join(f"| {' | '.join(c.replace('|', '&#124;') for c in line)} |" for line in lines)


if __name__ == "__main__":
    for _name, _text in pages().items():
        write_text(Path(sys.argv[1], _name), _text)
