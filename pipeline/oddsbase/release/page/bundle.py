"""Join the page's ES modules into one plain script, since a page on disk may not import them.

A module imports with `import { a, b } from "./name.mjs";`, and exports by putting `export` before
a declaration of one name. Each keeps a scope of its own. All see one global, `grammar`: the
patterns by which Python reads numbers and lists.
"""

import json
import posixpath
import re
from importlib.resources import files

from oddsbase import notation
from oddsbase.readers import grammar

_IMPORT = re.compile(r'^import (\{[^}]*\}) from "([^"]+)";$', re.MULTILINE)
_EXPORT = re.compile(r"^export (?=(?:const|function|async function) (\w+))", re.MULTILINE)


def bundle(entry: str) -> str:
    """An expression that runs this module, after those that it needs, and gives its exports."""
    modules: dict[str, str] = {}

    def exports_of(path: str) -> str:
        name = f"modules[{json.dumps(path)}]"

        def imported(found: re.Match[str]) -> str:
            needed = posixpath.normpath(posixpath.join(posixpath.dirname(path), found[2]))
            return f"const {found[1]} = {exports_of(needed)};"

        if path not in modules:
            source = (files(__package__) / "scripts" / path).read_text(encoding="utf-8")
            body = _EXPORT.sub("", _IMPORT.sub(imported, source))
            exported = ", ".join(_EXPORT.findall(source))
            modules[path] = f"{name} = (() => {{\n{body}return {{ {exported} }};\n}})();\n"
        return name

    last = exports_of(entry)
    body = f'"use strict";\n{"".join(modules.values())}return {last};\n'
    return f"((modules, grammar) => {{\n{body}}})({{}}, {_grammar()})"


def _grammar() -> str:
    """Each public constant of the two modules, with a pattern as its text."""
    constants = {
        name: getattr(value, "pattern", value)
        for name, value in (vars(notation) | vars(grammar)).items()
        if name.isupper() and not name.startswith("_")
    }
    return json.dumps(constants, indent=1).replace("(?i)", "").replace("(?P<", "(?<")
