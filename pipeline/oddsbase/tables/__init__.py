"""One declaration a table. Any `Table` in a module of this package is part of the dataset."""

import pkgutil
from functools import cache
from importlib import import_module
from typing import Any

from oddsbase.tables.declare import Table


@cache
def all_tables() -> dict[str, Table[Any]]:
    modules = (import_module(f"{__name__}.{info.name}") for info in pkgutil.iter_modules(__path__))
    found = (item for module in modules for item in vars(module).values())
    tables = {item.name: item for item in found if isinstance(item, Table)}
    return dict(sorted(tables.items()))
