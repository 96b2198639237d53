"""A version that is being published: its credits, its changes, and what its documents say."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from datetime import date
from functools import cache, cached_property
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined, select_autoescape
from packaging.licenses import InvalidLicenseExpression, canonicalize_license_expression

from oddsbase import __version__
from oddsbase.dataset.checks.checker import CheckResult
from oddsbase.dataset.checks.proof import TableProof
from oddsbase.dataset.manifest import Manifest, TableEntry
from oddsbase.errors import InputError
from oddsbase.output.markup import latex_text, markdown_text
from oddsbase.phrases import counted, size_text
from oddsbase.release.version import Version
from oddsbase.ruin.rules import MODELS
from oddsbase.settings import Settings
from oddsbase.tables.by_game import definitions
from oddsbase.tables.registry import all_tables

MAX_CSV_ROWS = 50_000
MAX_CSV_PARQUET_BYTES = 5_000_000
_TOPICS = {
    "the gambler's ruin (beside poker's ICM)": ("tower",),
    "Snakes and Ladders": ("snakes_",),
    "the doubling cube": ("snakes_cube", "snakes_matches"),
    "dice": ("dice",),
    "casino games": ("red_and_black", "outcomes", "bets"),
}
"""Each topic, and how the names of its tables begin."""
_ADDRESS = re.compile(r"https?://[\w-][\w.:\[\]-]*(/[\w.~%@:+,=/-]*)?")
_DOI = re.compile(r"10\.\d{4,9}(\.\d+)?/[\w:/;.()\[\]-]+", re.ASCII)


@dataclass(frozen=True)
class Credits:
    title: str
    creator: str | None
    licence: str
    address: str | None
    """Where the published folder is served. It ends in a slash."""
    doi: str | None
    repository: str | None
    """The git address of the program that made the dataset."""

    def changes_from(self, record: Mapping[str, Any]) -> str:
        """The keys whose values aren't those of a version's `release.json`."""
        return ", ".join(key for key, value in asdict(self).items() if record.get(key) != value)


@dataclass(frozen=True)
class Edition:
    version: str
    date: date
    credits: Credits
    manifest: Manifest
    checks: CheckResult
    """What the checker proved of each file and table."""
    earlier: list[Version]
    """The others that the site keeps once this one is published, oldest first."""
    previous: Version | None

    @cached_property
    def changes(self) -> list[str]:
        """Since `previous`, a sentence each."""
        if not (old := self.previous):
            return []
        if not old.manifest.tables:
            return [f"The manifest of {old.name} is damaged, so the two can't be compared."]
        changes = list(_data_changes(old.manifest, self.manifest)) or ["The data is the same."]
        if keys := self.credits.changes_from(old.record):
            changes.append(f"The credits changed: {keys}.")
        if (maker := old.record.get("oddsbase_version", __version__)) != __version__:
            changes.append(f"Made by oddsbase {__version__}, where {old.name} was by {maker}.")
        return changes

    @property
    def summary(self) -> str:
        """What this version's tables are about, in a sentence."""
        names = [name for name in self.manifest.tables if name in all_tables()]
        topics = [t for t, starts in _TOPICS.items() if any(n.startswith(starts) for n in names)]
        listed = " and ".join(filter(None, [", ".join(topics[:-1]), *topics[-1:]]))
        return f"Precomputed answers for games of chance{': ' if topics else ''}{listed}."

    @property
    def is_proved(self) -> bool:
        return not any(map(_was_skipped, self.checks.proofs.values()))

    def proved_error(self, table: str) -> str:
        if table in self.checks.unchecked:
            return "Not checked: published without its plugin."
        proof = self.checks.proofs[table]
        return "Not proved: published with --no-prove." if _was_skipped(proof) else proof.sentence

    def about(self, name: str) -> str:
        """A table in one paragraph."""
        table = self.manifest.tables[name]
        return (
            f"{table.description} Coverage: {table.coverage}. Accuracy: {table.accuracy}"
            f" {self.proved_error(name)}"
        )

    @cached_property
    def definitions(self) -> list[tuple[str, str, str]]:
        """The kind, name and meaning of each model, board and rule set that the rows are about."""
        ours = [file for file in self.manifest.files if file.table in all_tables()]
        towers = [file.spec.get("model", "tower") for file in ours if file.table[:5] == "tower"]
        named = {*towers, *(str(file.spec.get("model")) for file in self.manifest.files)}
        if towers:
            named.add("icm")  # the views set it beside them
        games = definitions(file.spec for file in ours if file.table.startswith("snakes"))
        models = [("model", name, MODELS[name].description) for name in MODELS if name in named]
        return models + games

    @property
    def licence_url(self) -> str:
        return f"https://spdx.org/licenses/{self.credits.licence}.html"

    @property
    def address(self) -> str | None:
        return self.credits.address and f"{self.credits.address}{self.version}/"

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

    @property
    def bibtex(self) -> str:
        credits = self.credits
        fields = {
            # The inner braces keep a name in one piece, and a title's capitals.
            "author": credits.creator and f"{{{latex_text(credits.creator)}}}",
            "title": f"{{{latex_text(credits.title)}}}",
            "year": self.date.year,
            "note": f"Dataset, version {self.version[1:]}",
            "doi": credits.doi,
            "url": self.address,
        }
        lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
        return f"@misc{{oddsbase-{self.version},\n{lines}}}"

    def render(self, template: str, **more: Any) -> str:
        tables = self.manifest.tables
        page = _templates().get_template(template)
        return page.render(edition=self, credits=self.credits, tables=tables, **more)


def credits_of(settings: Settings) -> Credits:
    address = _address(settings.address, "address", "the published folder")
    return Credits(
        title=_line(settings.title) or "oddsbase",
        creator=_line(settings.creator),
        licence=_licence(settings.licence),
        address=address and address.removesuffix("/index.html").rstrip("/") + "/",
        doi=_doi(_line(settings.doi)),
        repository=_address(settings.repository, "repository", "the program's source"),
    )


def _line(text: str | None) -> str | None:
    return " ".join((text or "").split()) or None


def _licence(text: str) -> str:
    name = "-".join(text.split())
    try:
        if not name.lower().startswith("licenseref") and not name.endswith(("+", ")")):
            return str(canonicalize_license_expression(name))
    except InvalidLicenseExpression:
        pass
    raise InputError(f"The licence {text!r} isn't an SPDX identifier, such as CC-BY-4.0.")


def _address(given: str | None, key: str, place: str) -> str | None:
    if (text := _line(given)) and not _ADDRESS.fullmatch(text):
        raise InputError(
            f"The {key} {text!r} must be that of {place}: it starts with https:// or http://, and"
            " has no spaces, quotes or query."
        )
    return text


def _doi(text: str | None) -> str | None:
    if text is None:
        return None
    doi = re.sub(r"(?i)^(doi: ?|(https?://)?(dx\.)?doi\.org/)", "", text)
    if not _DOI.fullmatch(doi):
        raise InputError(f"{text!r} is not a DOI, which is 10., a number, a slash and a suffix.")
    return doi


def _data_changes(before: Manifest, after: Manifest) -> Iterator[str]:
    for name in sorted({*before.tables, *after.tables}):
        old, new = before.tables.get(name), after.tables.get(name)
        if old and new:
            yield from (f"{name} {change}." for change in _table_changes(old, new))
        elif new:
            yield f"{name} is new: {new.coverage}; {counted(new.rows, 'row')}."
        else:
            yield f"{name} is gone."


def _table_changes(old: TableEntry, new: TableEntry) -> Iterator[str]:
    if old.coverage != new.coverage:
        yield f"now covers {new.coverage}, where it covered {old.coverage}"
    if old.rows != new.rows:
        yield f"has {counted(new.rows, 'row')}, where it had {old.rows:,}"
    had, has = ([column["name"] for column in table.columns] for table in (old, new))
    for verb, names, others in ("gains", has, had), ("loses", had, has):
        if columns := [name for name in names if name not in others]:
            yield f"{verb} {counted(len(columns), 'column')}: {', '.join(columns)}"
    # A file of totals is also written again when its run grows, with the same values.
    kept = {file.sha256 for file in new.files}
    labels = {file.label for file in new.files}
    redone = [f for f in old.files if f.sha256 not in kept and f.label in labels]
    if old.solver_version != new.solver_version:
        yield "was solved again by another solver, so its values may differ"
    elif redone:
        yield f"has {counted(len(redone), 'file')} solved again, whose values may differ"
    if old.accuracy != new.accuracy:
        yield f"states another accuracy: {new.accuracy.rstrip('.')}"


def _was_skipped(proof: TableProof) -> bool:
    return proof.error_kind is not None and proof.proved_error is None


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
        size=size_text, counted=counted, grouped="{:,}".format, md=markdown_text
    )
    environment.globals.update(oddsbase_version=__version__)
    return environment
