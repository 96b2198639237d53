"""A user's text file, whatever its encoding and line ends."""

import codecs
import tomllib
from pathlib import Path
from typing import Any

from oddsbase.errors import InputError

MAX_FILE_BYTES = 64 * 2**20

# UTF-32 comes first, because its little-endian mark begins with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def read_text(path: Path) -> str:
    """The file's text, with every line ending in a plain newline."""
    try:
        too_large = path.stat().st_size > MAX_FILE_BYTES
        with path.open("rb") as file:
            raw = b"" if too_large else file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"Can't read {path}: {error.strerror}.") from error
    if too_large or len(raw) > MAX_FILE_BYTES:
        raise InputError(f"{path} is larger than the limit of {MAX_FILE_BYTES // 2**20} MB.")
    if raw.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise InputError(f"{path} is a workbook or an archive, not text. Save it as CSV.")
    try:
        text = raw.decode(_encoding(raw))
    except UnicodeDecodeError as error:
        raise InputError(f"{path} isn't text in a known encoding. Save it as UTF-8.") from error
    if "\0" in text:
        raise InputError(f"{path} isn't a text file.")
    return text.lstrip("\ufeff").rstrip("\x1a").replace("\r\n", "\n").replace("\r", "\n")


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} isn't valid TOML: {error}.") from error


def _encoding(raw: bytes) -> str:
    for mark, encoding in _MARKS:
        if raw.startswith(mark):
            return encoding
    if raw.count(0) > len(raw) // 4:  # UTF-16 saved without its mark
        return "utf-16-le" if raw[1::2].count(0) > raw[::2].count(0) else "utf-16-be"
    try:
        raw.decode("utf-8")
    except UnicodeDecodeError:
        return "cp1252"
    return "utf-8"
