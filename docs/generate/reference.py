"""The pages of docs/ that derive from the code: `python docs/generate/reference.py`."""

from collections.abc import Iterator
from pathlib import Path

from api_page import api_page
from commands_page import commands_page

from oddsbase.dataset.query.definitions import named_queries, views
from oddsbase.files import write_text
from oddsbase.tables.registry import all_tables

_GENERATED = "<!-- Written by `python docs/generate/reference.py`. Edit the source. -->"


def pages() -> dict[str, str]:
    blocks = {"tables.md": _tables_page(), "api.md": api_page(), "commands.md": commands_page()}
    return {name: "\n\n".join([_GENERATED, *page]) + "\n" for name, page in blocks.items()}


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
        if table.equation:
            yield f"Its equation: {table.equation.statement}"
    yield "## Views"
    yield _grid(("View", "Holds"), *((f"`{v.name}`", v.summary) for v in views().values()))
    yield "## Named queries"
    for query in named_queries().values():
        yield f"### {query.name}"
        yield f"`{f'oddsbase query {query.name} {query.usage}'.strip()}`"
        yield query.explanation
        if query.parameter_help:
            yield "\n".join(f"- `{name}`: {text}" for name, text in query.parameter_help.items())


def _grid(header: tuple[str, ...], *rows: tuple[str, ...]) -> str:
    lines = (header, ("---",) * len(header), *rows)
    return "\n".join(f"| {' | '.join(c.replace('|', '&#124;') for c in line)} |" for line in lines)


if __name__ == "__main__":
    for _name, _text in pages().items():
        write_text(Path(__file__).parents[1] / _name, _text)
