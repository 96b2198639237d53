"""`oddsbase sql`, `oddsbase query` and `oddsbase tables`."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from oddsbase.cli.output import notice, print_rows
from oddsbase.cli.parsing import DataOption, Format, FormatOption
from oddsbase.errors import InputError

if TYPE_CHECKING:
    from duckdb import DuckDBPyRelation

SCREEN_ROWS = 100
MAX_TABLE_ROWS = 100_000

OutputOption = Annotated[
    Path | None, Option(metavar="FILE", help="Stream all the rows to a .parquet or .csv file.")
]
LimitOption = Annotated[
    int | None,
    Option(
        min=0,
        metavar="N",
        help=f"Rows to give (default: {SCREEN_ROWS} in a table, and all in CSV, JSON or a file).",
    ),
]


def sql(
    statement: Annotated[str | None, Argument(metavar="SQL", help="DuckDB's SQL.")] = None,
    file: Annotated[Path | None, Option(metavar="FILE", help="Read the SQL from a file.")] = None,
    output: OutputOption = None,
    limit: LimitOption = None,
    data: DataOption = "data",
    format: FormatOption = "table",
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
    if not run_sql(data, statement, _delivery(output, limit, format)) and output:
        raise InputError(f"The last statement gives no rows, so {output} wasn't written.")


def query(
    name: Annotated[str | None, Argument(metavar="NAME", help="Leave out to list them.")] = None,
    parameters: Annotated[list[str] | None, Argument(metavar="KEY=VALUE...")] = None,
    output: OutputOption = None,
    limit: LimitOption = None,
    data: DataOption = "data",
    format: FormatOption = "table",
) -> None:
    """Run a named query. With no name, list them with their parameters."""
    from oddsbase.dataset.query.definitions import named_queries

    if name is None:
        rows = [(q.name, q.usage, q.summary) for q in named_queries().values()]
        print_rows(["name", "parameters", "description"], rows, format)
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
    run_query(data, name.lower().replace("-", "_"), given, _delivery(output, limit, format))


def tables(
    name: Annotated[str | None, Argument(metavar="TABLE", help="Show its columns.")] = None,
    data: DataOption = "data",
    format: FormatOption = "table",
) -> None:
    """List the dataset's tables, or the columns of one table or view."""
    from oddsbase.dataset.query.answers import run_sql
    from oddsbase.dataset.query.catalog import not_in_dataset, open_source
    from oddsbase.dataset.query.definitions import views

    source = open_source(data)
    built = source.manifest.tables
    if name is None:
        rows = [(key, t.rows, t.coverage, t.description) for key, t in built.items()]
        print_rows(["table_name", "rows", "coverage", "description"], rows, format)
    elif table := built.get(name):
        columns = [
            (c["name"], c["type"], c["name"] in table.key, c["description"]) for c in table.columns
        ]
        print_rows(["column_name", "type", "key", "description"], columns, format)
        notice(f"Accuracy: {table.accuracy}")
    elif name in views():
        described = f"SELECT column_name, column_type AS type FROM (DESCRIBE {name})"
        run_sql(data, described, _delivery(None, None, format))
        notice(views()[name].summary)
    else:
        raise not_in_dataset(name, source)


def _delivery(
    output: Path | None, limit: int | None, format: Format
) -> Callable[["DuckDBPyRelation"], bool]:
    """What to do with a result: write it to the file, or else print it."""
    if output:
        from oddsbase.dataset.query.export import check_output, write_rows

        check_output(output)
    elif format == "table" and (limit or 0) > MAX_TABLE_ROWS:
        raise InputError(f"A table's limit is {MAX_TABLE_ROWS:,} rows. Use --format csv.")
    elif limit is None and (format == "table" or sys.stdout.isatty()):
        return lambda result: _print_first(result, SCREEN_ROWS, format)

    def deliver(result: "DuckDBPyRelation") -> bool:
        result = result if limit is None else result.limit(limit)
        if output:
            write_rows(result, output)
            notice(f"Wrote {output}.")
        else:
            print_rows(_names(result), result.iter_rows(), format)
        return True

    return deliver


def _print_first(result: "DuckDBPyRelation", count: int, format: Format) -> bool:
    rows = result.limit(count + 1).fetchall()
    print_rows(_names(result), rows[:count], format)
    if len(rows) > count:
        sys.stdout.flush()
        notice(f"These are the first {count} rows. For more, use --limit N or --output FILE.")
    return True


def _names(result: "DuckDBPyRelation") -> list[str]:
    """The column names, told apart where they repeat, so that JSON keeps them all."""
    names: list[str] = []
    for name in result.columns:
        while name in names:
            name += "_1"
        names.append(name)
    return names
