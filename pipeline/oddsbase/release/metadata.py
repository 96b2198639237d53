"""A version described in the standard formats."""

import json
import re
from collections.abc import Mapping
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import Any

import yaml

from oddsbase import __version__
from oddsbase.dataset.manifest import TableEntry
from oddsbase.files import sha256_of
from oddsbase.release.edition import Edition
from oddsbase.tables import COLUMN_TYPES

PARQUET = "application/vnd.apache.parquet"
PROFILE = "https://datapackage.org/profiles/2.0/datapackage.json"
KEYWORDS = ["probability", "markov-chains", "gamblers-ruin", "poker", "games"]
_MOST_LINKS = 200
_CREATIVE_COMMONS = "BY BY-SA BY-NC BY-ND BY-NC-SA BY-NC-ND"
_SOFTWARE = "MIT Apache-2.0 BSD-2-Clause BSD-3-Clause ISC MPL-2.0 Unlicense"
_LISTED_LICENCES = {
    name: name.lower()
    for name in (
        *(f"CC-{terms}-4.0" for terms in _CREATIVE_COMMONS.split()),
        *("CC0-1.0", "CC-BY-3.0", "CC-BY-SA-3.0", "CDLA-Sharing-1.0", "CDLA-Permissive-1.0"),
        *_SOFTWARE.split(),
    )
} | {"ODbL-1.0": "odbl", "ODC-By-1.0": "odc-by", "PDDL-1.0": "pddl"}
"""SPDX identifiers on the fixed lists of both CITATION.cff and Hugging Face, with the latter's name
for each. Both formats take any other licence by its address."""
_CROISSANT_TERMS = (
    "citeAs column equivalentProperty extract field fileObject fileProperty fileSet format includes"
    " isLiveDataset jsonPath key md5 parentField path recordSet references regex repeated replace"
    " samplingRate separator source subField transform"
)
# Croissant's standard context. Its validator warns of any other.
_CROISSANT_CONTEXT = {
    "@language": "en",
    "@vocab": "https://schema.org/",
    "sc": "https://schema.org/",
    "cr": "http://mlcommons.org/croissant/",
    "rai": "http://mlcommons.org/croissant/RAI/",
    "dct": "http://purl.org/dc/terms/",
    "conformsTo": "dct:conformsTo",
    "data": {"@id": "cr:data", "@type": "@json"},
    "dataType": {"@id": "cr:dataType", "@type": "@vocab"},
    "examples": {"@id": "cr:examples", "@type": "@json"},
    **{term: f"cr:{term}" for term in _CROISSANT_TERMS.split()},
}


def data_package(edition: Edition, folder: Path) -> str:
    """A Frictionless package. Its validator wants a resource a file, and rejects a right size."""

    def resource(path: str, table: str, sha256: str) -> dict[str, Any]:
        format = path.rpartition(".")[2]
        return {
            "name": re.sub(r"[^a-z0-9_.-]", "-", path.lower().removesuffix(f".{format}")),
            "type": "table",
            "path": path,
            "description": edition.about(table),
            "format": format,
            "mediatype": "text/csv" if format == "csv" else PARQUET,
            "proved_error": edition.checks.proofs[table].proved_error,
            "error_kind": edition.checks.proofs[table].error_kind,
            "hash": f"sha256:{sha256}",
            "schema": _table_schema(edition.manifest.tables[table]),
        }

    credits = edition.credits
    parquet = [resource(f.path, f.table, f.sha256) for f in edition.manifest.files]
    plain = {"encoding": "utf-8", "dialect": {"delimiter": ",", "doubleQuote": True}}
    copies = {f"csv/{name}.csv": name for name in edition.small_tables}
    csv = [resource(path, name, sha256_of(folder / path)) | plain for path, name in copies.items()]
    package = {
        "$schema": PROFILE,
        "name": "oddsbase",
        "id": credits.doi and f"https://doi.org/{credits.doi}",
        "title": credits.title,
        "description": edition.summary,
        "version": edition.version,
        "homepage": edition.address,
        "keywords": KEYWORDS,
        "licenses": [{"name": credits.licence, "path": edition.licence_url}],
        "contributors": credits.creator and [{"title": credits.creator, "roles": ["creator"]}],
        "resources": parquet + csv,
    }
    return as_json(package)


def schema_org(edition: Edition) -> dict[str, Any]:
    """The markup by which search engines find a dataset. Its links need the release's address."""
    credits, address = edition.credits, edition.address
    doi = credits.doi and f"https://doi.org/{credits.doi}"
    downloads = [
        {"@type": "DataDownload", "encodingFormat": kind, "contentUrl": f"{address}{path}"}
        for path, kind in (
            *((file.path, PARQUET) for file in islice(edition.manifest.files, _MOST_LINKS)),
            *((f"csv/{name}.csv", "text/csv") for name in edition.small_tables),
        )
    ]
    tables = [
        {"@type": "PropertyValue", "name": name, "description": edition.about(name)}
        for name in edition.manifest.tables
    ]
    dataset = {
        "@context": "https://schema.org/",
        "@type": "Dataset",
        "name": credits.title,
        "description": edition.summary,
        "version": edition.version,
        "datePublished": edition.date.isoformat(),
        "license": edition.licence_url,
        "isAccessibleForFree": True,
        "url": address or doi,
        "identifier": doi,
        "keywords": KEYWORDS,
        "creator": credits.creator and {"@type": "Organization", "name": credits.creator},
        "variableMeasured": tables,
        "distribution": address and downloads,
    }
    return _given(dataset)


def croissant(edition: Edition) -> str:
    """Croissant 1.0. Without the release's address, it loads only from a disk.

    Loaders take a set of files for a local folder. So at an address, a table of several files is a
    record set a file.
    """
    dataset, credits = schema_org(edition), edition.credits
    parquet = {"encodingFormat": "application/x-parquet"}  # the name that its loaders know
    files, records = [], []
    for name, table in edition.manifest.tables.items():
        is_set = len(table.files) > 1 and not edition.address
        for number, file in enumerate(table.files, 1):
            content = {"contentUrl": (edition.address or "") + file.path, "sha256": file.sha256}
            size = {"contentSize": f"{file.bytes} B"}
            files.append(_node("FileObject", file.path) | parquet | content | size)
            if not is_set:
                part = f"{name}-{number}" if len(table.files) > 1 else name
                records.append(_record_set(edition, name, part, "fileObject", file.path))
        if is_set:
            pattern = {"includes": f"{name}/*.parquet"}
            files.append(_node("FileSet", f"{name}-files") | parquet | pattern)
            records.append(_record_set(edition, name, name, "fileSet", f"{name}-files"))
    shared = "name", "description", "datePublished", "license", "keywords"
    description = {
        "@context": _CROISSANT_CONTEXT,
        "@type": "sc:Dataset",
        "conformsTo": "http://mlcommons.org/croissant/1.0",
        **{key: dataset[key] for key in shared},
        "version": f"{edition.version[1:]}.0.0",
        "citeAs": edition.bibtex,
        "url": dataset.get("url") or credits.repository,
        "creator": {"@type": "Organization", "name": credits.creator or "anonymous"},
        "distribution": files,
        "recordSet": records,
    }
    return as_json(description)


def _record_set(edition: Edition, table: str, name: str, kind: str, source: str) -> dict[str, Any]:
    entry = edition.manifest.tables[table]
    fields = [
        {
            **_node("Field", f"{name}/{column['name']}"),
            "name": column["name"],
            "description": column["description"],
            "dataType": COLUMN_TYPES[column["type"]].croissant,
            "source": {kind: {"@id": source}, "extract": {"column": column["name"]}},
        }
        for column in entry.columns
    ]
    return {
        **_node("RecordSet", name),
        "description": edition.about(table),
        "key": [{"@id": f"{name}/{column}"} for column in entry.key],
        "field": fields,
    }


def _node(kind: str, name: str) -> dict[str, str]:
    return {"@type": f"cr:{kind}", "@id": name, "name": name}


def release_record(edition: Edition) -> str:
    record = {
        "version": edition.version,
        "date": edition.date.isoformat(),
        "oddsbase_version": __version__,
        **asdict(edition.credits),
        "previous": edition.previous and edition.previous.name,
        "changes": edition.changes,
        "is_proved": edition.is_proved,
        "errors": [asdict(proof) for proof in edition.checks.proofs.values()],
    }
    return json.dumps(record, indent=1) + "\n"


def as_json(record: Mapping[str, object]) -> str:
    return json.dumps(_given(record), indent=1, ensure_ascii=False) + "\n"


def citation_file(edition: Edition) -> str:
    credits = edition.credits
    is_listed = credits.licence in _LISTED_LICENCES
    citation = {
        "cff-version": "1.2.0",
        "message": "If you use this dataset, please cite it with its version.",
        "type": "dataset",
        "title": credits.title,
        "abstract": edition.summary,
        "authors": [{"name": credits.creator or "anonymous"}],  # the format demands one
        "version": edition.version,
        "date-released": edition.date.isoformat(),
        **({"license": credits.licence} if is_listed else {"license-url": edition.licence_url}),
        "doi": credits.doi,
        "url": edition.address,
        "keywords": KEYWORDS,
    }
    return _yaml(_given(citation))


def dataset_card(edition: Edition) -> str:
    """Hugging Face's README, with a configuration for each table."""
    licence = edition.credits.licence
    other = {"license_name": licence.lower(), "license_link": edition.licence_url}
    header = {
        "pretty_name": edition.credits.title,
        "license": _LISTED_LICENCES.get(licence, "other"),
        **({} if licence in _LISTED_LICENCES else other),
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
