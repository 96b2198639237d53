"""`oddsbase sql`, `oddsbase query` and `oddsbase tables`."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from oddsbase.cli.output import MAX_TABLE_ROWS, Output, prints_rows
from oddsbase.cli.parsing import DataOption
from oddsbase.errors import InputError
from oddsbase.progress import notice

if TYPE_CHECKING:
    from duckdb import DuckDBPyRelation


@prints_rows
def sql(
    statement: Annotated[str | None, Argument(metavar="SQL", help="DuckDB's SQL.")] = None,
    file: Annotated[Path | None, Option(metavar="FILE", help="Read the SQL from a file.")] = None,
    data: DataOption = "data",
    *,
    output: Output,
) -> None:
    """Run any SQL over the tables, views and named queries."""
    from oddsbase.dataset.query.answers import run_sql

    if file is not None and statement is None:
        from oddsbase.readers.text import read_text

        statement = read_text(file)
    elif file is not None or statement is None:
        raise InputError('Give either SQL in quotes, such as "FROM tower3 LIMIT 5", or --file.')
    if not statement.strip():
        raise InputError('The SQL is empty. Try "FROM tower3 LIMIT 5".')
    if not run_sql(data, statement, _delivery(output)) and output.file:
        raise InputError(f"The last statement gives no rows, so {output.file} wasn't written.")


@prints_rows
def query(
    name: Annotated[str | None, Argument(metavar="NAME", help="Leave out to list them.")] = None,
    parameters: Annotated[list[str] | None, Argument(metavar="KEY=VALUE...")] = None,
    data: DataOption = "data",
    *,
    output: Output,
) -> None:
    """Run a named query. With no name, list them with their parameters."""
    from oddsbase.dataset.query.definitions import named_queries

    if name is None:
        rows = [(q.name, q.usage, q.summary) for q in named_queries().values()]
        output.rows(["name", "parameters", "description"], rows)
        return
    from oddsbase.dataset.query.answers import run_query

    given: dict[str, str] = {}
    for parameter in parameters or []:
        key, equals, value = parameter.partition("=")
        key = key.strip().removesuffix(":").lower().replace("-", "_")
        if not equals:
            raise InputError(f"Write {parameter.strip()!r} as key=value, with no space.")
        if given.setdefault(key, value) != value:
            raise InputError(f"{key} is given twice. Keep one.")
    run_query(data, name.lower().replace("-", "_"), given, _delivery(output))


@prints_rows
def tables(
    name: Annotated[str | None, Argument(metavar="TABLE", help="Show its columns.")] = None,
    data: DataOption = "data",
    *,
    output: Output,
) -> None:
    """List the dataset's tables, or the columns of one table or view."""
    from oddsbase.dataset.query.answers import run_sql
    from oddsbase.dataset.query.catalog import not_in_dataset, open_source
    from oddsbase.dataset.query.definitions import views

    source = open_source(data)
    built = source.manifest.tables
    if name is None:
        rows = [(key, t.rows, t.coverage, t.description) for key, t in built.items()]
        output.rows(["table_name", "rows", "coverage", "description"], rows)
    elif table := built.get(name):
        columns = [
            (c["name"], c["type"], c["name"] in table.key, c["description"]) for c in table.columns
        ]
        output.rows(["column_name", "type", "key", "description"], columns)
        notice(f"Accuracy: {table.accuracy}")
    elif name in views():
        described = f"SELECT column_name, column_type AS type FROM (DESCRIBE {name})"
        run_sql(data, described, _delivery(output))
        notice(views()[name].summary)
    else:
        raise not_in_dataset(name, source)


def _delivery(output: Output) -> Callable[["DuckDBPyRelation"], bool]:
    """What to do with a result: write it to the file, or else print it."""
    if output.format == "table" and (output.limit or 0) > MAX_TABLE_ROWS:
        raise InputError(f"A table's limit is {MAX_TABLE_ROWS:,} rows. Use --format csv.")
    output = replace(output, is_unbounded=True)

    def deliver(result: "DuckDBPyRelation") -> bool:
        result = result if output.rows_wanted is None else result.limit(output.rows_wanted)
        if output.file and output.format in ("parquet", "csv"):
            from oddsbase.dataset.query.export import write_rows

            write_rows(result, output.file)
            notice(f"Wrote {output.file}.")
        else:
            output.rows(_names(result), result.iter_rows())
        return True

    return deliver


def _names(result: "DuckDBPyRelation") -> list[str]:
    """The column names, told apart where they repeat, so that JSON keeps them all."""
    names: list[str] = []
    for name in result.columns:
        while name in names:
            name += "_1"
        names.append(name)
    return names
