"""A user's text file, whatever its encoding and line ends."""

import json
import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from oddsbase.errors import InputError

MAX_FILE_BYTES = 64 * 2**20


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            raw = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"Can't read {path}: {error.strerror}.") from error
    if len(raw) > MAX_FILE_BYTES:
        raise InputError(f"{path} is larger than the limit of {MAX_FILE_BYTES // 2**20} MB.")
    return raw


def decoded(raw: bytes, path: Path) -> str:
    """The text, with every line ending in a plain newline."""
    from charset_normalizer import from_bytes

    # With more candidates, or the default threshold, short files are misread.
    candidates = [json.detect_encoding(raw).removesuffix("-sig"), "cp1252"]
    matches = from_bytes(raw, cp_isolation=candidates, threshold=100)
    # Its own `best` takes some valid UTF-8, such as a list in euros, for cp1252.
    best = min(matches, key=lambda match: match.encoding == "cp1252", default=None)
    if best is None or "\0" in (text := str(best)):
        raise InputError(f"{path} isn't a text file in a known encoding. Save it as UTF-8.")
    return text.lstrip("\ufeff").rstrip("\x1a").replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: Path) -> str:
    return decoded(read_bytes(path), path)


@contextmanager
def located(place: object) -> Iterator[None]:
    """Put a file or a line before the message of an error: `a.csv, line 3: …`."""
    try:
        yield
    except InputError as error:
        link = "," if re.match(r"(line|entry) \d", str(error)) else ":"
        raise InputError(f"{place}{link} {error}" if place else str(error)) from error


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} isn't valid TOML: {error}.") from error
