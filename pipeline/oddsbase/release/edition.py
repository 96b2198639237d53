"""One version, as the files that describe it see it."""

import re
from dataclasses import dataclass
from datetime import date
from functools import cache
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined, select_autoescape

from oddsbase import __version__
from oddsbase.dataset.manifest import Manifest
from oddsbase.phrases import counted, size_text
from oddsbase.release.credits import SUMMARY, Credits
from oddsbase.tables.registry import all_tables

MAX_CSV_ROWS = 50_000
MAX_CSV_PARQUET_BYTES = 5_000_000


@dataclass(frozen=True)
class Edition:
    version: str
    date: date
    credits: Credits
    manifest: Manifest

    @property
    def address(self) -> str | None:
        return self.credits.address and f"{self.credits.address}{self.version}/"

    @property
    def rows(self) -> int:
        return sum(file.rows for file in self.manifest.files)

    @property
    def bytes(self) -> int:
        return sum(file.bytes for file in self.manifest.files)

    @property
    def small_tables(self) -> list[str]:
        """Those that get a CSV copy."""
        return [
            name
            for name, table in self.manifest.tables.items()
            if table.rows <= MAX_CSV_ROWS and table.bytes <= MAX_CSV_PARQUET_BYTES
        ]

    @property
    def absent_tables(self) -> list[str]:
        return [name for name in all_tables() if name not in self.manifest.tables]

    @property
    def citation(self) -> str:
        credits = self.credits
        work = f"{credits.title}, version {self.version[1:]} [dataset]"
        year = f"({self.date.year})."
        opening = f"{credits.creator} {year} {work}." if credits.creator else f"{work} {year}"
        link = f"https://doi.org/{credits.doi}" if credits.doi else self.address
        return f"{opening} {link}" if link else opening

    def render(self, template: str, **more: Any) -> str:
        # The tower tables lead, and the small ones come last.
        names = sorted(self.manifest.tables, key=lambda n: (n[:5] != "tower", n[:6] != "snakes"))
        tables = {name: self.manifest.tables[name] for name in names}
        page = _templates().get_template(template)
        return page.render(edition=self, credits=self.credits, tables=tables, **more)


@cache
def _templates() -> Environment:
    environment = Environment(
        loader=ChoiceLoader(
            [PackageLoader("oddsbase.release"), PackageLoader("oddsbase.release.page")]
        ),
        autoescape=select_autoescape(["html"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(
        size=size_text, counted=counted, grouped="{:,}".format, md=_as_markdown
    )
    environment.globals.update(summary=SUMMARY, oddsbase_version=__version__)
    return environment


def _as_markdown(text: str) -> str:
    """Text that Markdown shows as it is. An underscore inside a word needs no escape."""
    escaped = re.sub(r"[\\`*\[\]|~$#]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", " ".join(text.split()))
    return escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
