"""`oddsbase publish` and `oddsbase fetch`."""

from dataclasses import asdict
from typing import Annotated

from oddsbase.cli.output import Output
from oddsbase.dataset.manifest import command_for, folder_named, read_manifest
from oddsbase.errors import InputError
from oddsbase.options import option
from oddsbase.phrases import counted, size_text
from oddsbase.progress import notice
from oddsbase.settings import DataOptions, PublishOptions, resolve


def publish(
    site: Annotated[
        str | None,
        option("DIR|s3://BUCKET/PATH", "Where to write it (default: the config's)."),
    ] = None,
    /,
    *,
    options: PublishOptions = PublishOptions(),
    latest: Annotated[
        str | None, option("V", "Only point the release at this earlier version.")
    ] = None,
    force: Annotated[
        bool, option(None, "Write a new version even if the data is unchanged.")
    ] = False,
    output: Output = Output(),
) -> None:
    """Verify and prove the dataset, then write a release in a folder or a bucket."""
    from oddsbase.release.publish import publish as publish_release

    if latest is not None and (force or options.keep):
        raise InputError("--latest only moves the pointer. Leave out --force and --keep.")
    settings = resolve(options.given() | {"publish": site})
    outcome = publish_release(settings, force=force, latest=latest)
    if output.is_plain_table:
        print(outcome.message)
    else:
        output.records([outcome._asdict()])


def fetch(
    source: Annotated[
        str,
        option(
            "URL|PATH",
            "The release or one version of it: a web, Hugging Face or s3:// address, a folder"
            " or a zip.",
        ),
    ],
    /,
    *,
    table: Annotated[list[str] | None, option("T", "Take just this table. Repeatable.")] = None,
    max_total: Annotated[
        int | None, option("N", "Take just the files with totals up to this.")
    ] = None,
    version: Annotated[str | None, option("V", "Such as v2 (default: the latest).")] = None,
    prune: Annotated[bool, option(None, "Delete the dataset's other tables and totals.")] = False,
    options: DataOptions = DataOptions(),
    output: Output = Output(),
) -> None:
    """Download a release, or part of one. Only what the folder lacks is downloaded."""
    from oddsbase.release.fetch import fetch_into

    folder = folder_named(options.place())
    fetched = fetch_into(folder, source, table or [], max_total, version, prune)
    if output.is_plain_table:
        output.tables(read_manifest(folder))
    else:
        output.records([asdict(fetched)])
    if fetched.changed:
        files, size = counted(fetched.files_downloaded, "file"), size_text(fetched.bytes_downloaded)
        notice(
            f"Fetched {fetched.source} ({files}, {size}). Try `{command_for(folder, 'tables')}`."
        )
    else:
        notice(f"{folder} is up to date with {fetched.source}.")
