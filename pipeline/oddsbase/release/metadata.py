"""A version described in the standard formats."""

import json
import re
from collections.abc import Mapping
from typing import Any

import yaml

from oddsbase.dataset.manifest import TableEntry
from oddsbase.release.credits import SUMMARY
from oddsbase.release.edition import Edition

KEYWORDS = ["probability", "markov-chains", "gamblers-ruin", "poker", "games"]
# Hugging Face writes the other SPDX identifiers that it knows in lower case.
_HUB_LICENCES = {"ODbL-1.0": "odbl", "ODC-By-1.0": "odc-by", "PDDL-1.0": "pddl"}


def data_package(edition: Edition, checksums: Mapping[str, str]) -> str:
    """A Frictionless package. Its validator wants a resource a file, and rejects a right size."""

    def resource(path: str, format: str, mediatype: str, table: TableEntry) -> dict[str, Any]:
        return {
            "name": re.sub(r"[^a-z0-9_.-]", "-", path.lower().removesuffix(f".{format}")),
            "type": "table",
            "path": path,
            "description": table.description,
            "format": format,
            "mediatype": mediatype,
            "hash": f"sha256:{checksums[path]}",
            "schema": _table_schema(table),
        }

    credits, tables = edition.credits, edition.manifest.tables
    parquet = [
        resource(file.path, "parquet", "application/vnd.apache.parquet", tables[file.table])
        for file in edition.manifest.files
    ]
    plain = {"encoding": "utf-8", "dialect": {"csv": {"delimiter": ","}}}
    csv = [
        resource(f"csv/{name}.csv", "csv", "text/csv", tables[name]) | plain
        for name in edition.small_tables
    ]
    package = {
        "name": "oddsbase",
        "id": credits.doi and f"https://doi.org/{credits.doi}",
        "title": credits.title,
        "description": SUMMARY,
        "version": edition.version,
        "homepage": edition.address,
        "keywords": KEYWORDS,
        "licenses": [{"name": credits.licence}],
        "contributors": credits.creator and [{"title": credits.creator, "role": "author"}],
        "resources": parquet + csv,
    }
    return json.dumps(_given(package), indent=1, ensure_ascii=False) + "\n"


def citation_file(edition: Edition) -> str:
    credits = edition.credits
    citation = {
        "cff-version": "1.2.0",
        "message": "If you use this dataset, please cite it with its version.",
        "type": "dataset",
        "title": credits.title,
        "abstract": SUMMARY,
        "authors": [{"name": credits.creator or "anonymous"}],  # the format demands one
        "version": edition.version,
        "date-released": edition.date.isoformat(),
        "license": credits.licence,
        "doi": credits.doi,
        "url": edition.address,
        "keywords": KEYWORDS,
    }
    return _yaml(_given(citation))


def dataset_card(edition: Edition) -> str:
    """Hugging Face's README, with a configuration for each table."""
    licence = edition.credits.licence
    header = {
        "pretty_name": edition.credits.title,
        "license": _HUB_LICENCES.get(licence, licence.lower()),
        "tags": [*KEYWORDS, "tabular"],
        "configs": [
            {"config_name": name, "data_files": [{"split": "train", "path": f"{name}/*.parquet"}]}
            for name in edition.manifest.tables
        ],
    }
    return f"---\n{_yaml(header)}---\n\n{edition.render('card.md')}"


def _table_schema(table: TableEntry) -> dict[str, Any]:
    fields = [
        {key: column[key] for key in ("name", "type", "description")}
        | ({} if column["nullable"] else {"constraints": {"required": True}})
        for column in table.columns
    ]
    return {"fields": fields, "primaryKey": table.key}


def _given(record: Mapping[str, object]) -> dict[str, object]:
    return {key: value for key, value in record.items() if value is not None}


def _yaml(record: Mapping[str, object]) -> str:
    return yaml.safe_dump(record, sort_keys=False, allow_unicode=True, width=1000)
