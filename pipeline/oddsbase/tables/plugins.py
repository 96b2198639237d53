"""Load a user's Python file or module. Only their flags and config name one, never a dataset."""

import hashlib
import sys
import traceback
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType

from oddsbase.errors import InputError


@dataclass(frozen=True, eq=False)
class Plugin:
    name: str
    source_hash: str
    declared: list[object]


def load_plugin(name: str) -> Plugin:
    """A plugin runs once in a process, and again only if its file has changed."""
    path, package = _find(name)
    return _run(path.absolute(), package, path.read_bytes())


def _find(name: str) -> tuple[Path, str]:
    """The plugin's file, and the package that it belongs to, if any."""
    for path in (Path(name), Path(f"{name}.py")):
        if path.is_file():
            return path, ""
    try:
        spec = None if name.endswith(".py") else find_spec(name)
    except (ImportError, ValueError):
        spec = None
    if spec is None or not spec.has_location:
        raise InputError(f"There is no plugin {name}. Name a Python file, or an installed module.")
    return Path(str(spec.origin)), spec.parent or ""


@cache
def _run(path: Path, package: str, source: bytes) -> Plugin:
    source_hash = hashlib.sha256(source).hexdigest()[:16]
    module = ModuleType(f"{package or 'oddsbase'}.plugin_{source_hash}")
    module.__file__, module.__package__ = str(path), package
    sys.modules[module.__name__] = module  # dataclasses and pickle look for it there
    if not package and str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))  # so that it can import the files beside it
    try:
        exec(compile(source, path, "exec"), vars(module))
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f", line {frame.lineno}" for frame in frames if frame.filename == str(path)]
        raise InputError(
            f"The plugin {path}{''.join(lines[-1:])} failed: {type(error).__name__}: {error}"
        ) from error
    return Plugin(path.name, source_hash, list(vars(module).values()))
