"""The dicts, lists and objects in a file: JSON, TOML, YAML, or a piece of a program."""

import ast
import json
import re
import tomllib
from contextlib import suppress
from typing import Any, NamedTuple

from oddsbase.errors import InputError
from oddsbase.readers.frames import cell_text

FORMS = {".json": "JSON", ".toml": "TOML", ".yaml": "YAML", ".yml": "YAML"}
_SIGNS = {"TOML": r"(?m)^\[\[[a-z]+\]\]$", "YAML": r"(?m)^ *- \w+: \d+\n +\w+: \d"}
_MAX_DEPTH = 30
_TOKEN = re.compile(
    r'(?P<block>(?ms:^[ \t]*"{3}.*?"{3}|/\*.*?(?:\*/|\Z)))'
    r"""|(?P<string>"(?:[^"\\\n]|\\.)*+"|(?<!\w)'(?:[^'\\\n]|\\.)*+')"""
    r"|(?P<comment>(?://|#(?!\d)).*)"
    r"|(?P<key>\b[A-Za-z_]\w*+(?=\s*:))|(?P<other>=>|\bnew |(?<![\w.])0\d+)|[][(){}\n]"
)
_ASSIGNED = re.compile(
    r"\b(?P<name>\w+)(?:\[\w*\])*(?:(?:: [^\d=\n]*|\s*:?)=|\s*<-|:)(?!.*zip)[^\d=:;,\n]*\s*\Z"
)


class Entries(list[tuple[str, Any]]):
    """A mapping that keeps a repeated key, which may be two jumps from one square."""


class Structure(NamedTuple):
    line: int
    name: str
    """That of its variable, if it has one."""
    value: Any
    """Lists and `Entries`, of text."""


def structures(text: str, suffix: str) -> tuple[list[Structure], str]:
    """The file's structures that hold a number, and its other text, on the same lines."""
    forms = (form for form, sign in _SIGNS.items() if re.search(sign, text))
    form = FORMS.get(suffix.lower()) or next(forms, "")
    try:
        if form == "TOML":
            return [Structure(1, "", _plain(tomllib.loads(text)))], ""
        if form == "YAML":
            return [Structure(1, "", _from_yaml(text))], ""
        return _literals(text, is_json=form == "JSON")
    except InputError:
        raise
    except RecursionError as error:
        raise InputError("it is nested too deeply.") from error
    except (ValueError, SyntaxError) as error:
        reason = " ".join(str(error).split())[:200]
        if line := re.search(r"overwrite.*line (\d+)", reason):
            key = text.split("\n")[int(line[1]) - 1].partition("=")[0].strip()
            raise InputError(f"line {line[1]}: {key} is given twice. Keep one.") from error
        raise InputError(f"it isn't valid {form}: {reason}.") from error


def is_flat(value: object) -> bool:
    return type(value) is list and not any(isinstance(item, list) for item in value)


def _literals(text: str, is_json: bool) -> tuple[list[Structure], str]:
    """Brackets that aren't a literal, such as a function's, are left, and searched inside."""
    text = _TOKEN.sub(lambda t: _as_line_comments(t) if t["block"] else t[0], text)
    found, rest, done, line = [], "", 0, 1
    for start, end in _brackets(text):
        if start < done or not re.search(r"\d", source := text[start:end]):
            continue
        before = text[max(done, start - 200) : start]
        assigned, is_whole = _ASSIGNED.search(before), len(source) == len(text.strip())
        is_index = source[0] == "[" and re.search(r"[\w\]]\Z", before)
        if is_index or (source[0] == "(" and not re.search(r"(=|<-)\s*(dict|c)?\Z", before)):
            continue
        try:
            code = "f" * before.endswith("dict") + _TOKEN.sub(_as_python, source)
            value = _plain(ast.parse(code, mode="eval").body)
        except (SyntaxError, ValueError, MemoryError):
            continue
        if is_flat(value) and not (
            is_whole or "\n" in source or re.search("[=<]", assigned[0] if assigned else "")
        ):
            continue  # such as a line's (4, 14)
        start -= len(assigned[0]) if assigned else 0
        line += text.count("\n", done, start)
        found.append(Structure(line, assigned["name"] if assigned else "", value))
        taken = text[start:end]
        kept = (t[0] for t in _TOKEN.finditer(taken) if t["comment"] or t[0] == "\n")
        rest += text[done:start] + re.sub("(?m)^#", "//", "".join(kept))
        done, line = end, line + taken.count("\n")
    rest += text[done:]
    if is_json and re.search(r'["\d]', _TOKEN.sub(lambda t: "" if t["comment"] else t[0], rest)):
        json.loads(text)  # to say what is wrong with it
    return found, rest


def _brackets(text: str) -> list[tuple[int, int]]:
    """Where each pair of brackets begins and ends, the outer ones first."""
    opened, pairs = [], []
    for token in _TOKEN.finditer(text):
        if token[0] in "[({":
            opened.append(token.start())
            if len(opened) > _MAX_DEPTH and text[opened[-1]] != "(":
                raise RecursionError
        elif token[0] in "])}" and opened:
            pairs.append((opened.pop(), token.end()))
    for start in opened:
        if text[start] != "(" and re.search(r"(\A|[=:])\s*\Z", text[max(0, start - 99) : start]):
            line = text.count("\n", 0, start) + 1
            raise InputError(f"line {line}: this {text[start]} is never closed. Paste all of it.")
    return sorted(pairs)


def _as_line_comments(block: re.Match[str]) -> str:
    """Code may follow a block on its last line, and then that line's part of it is dropped."""
    *above, last = (f" // {line.strip('/* ')}" for line in block[0].split("\n"))
    is_followed = re.compile(r"[ \t]*\S").match(block.string, block.end())
    return "\n".join([*above, "" if is_followed else last])


def _as_python(token: re.Match[str]) -> str:
    """Python's parser also reads JSON and JavaScript, once these few tokens are respelled."""
    if token["string"]:
        with suppress(ValueError):
            return repr(json.loads(token[0]))
        return "r" + token[0] if "\\'" not in token[0] else token[0]
    if token["other"]:  # 000 is part of a number that its commas have split
        return {"=>": ":", "new ": ""}.get(token[0], token[0][1:] if len(token[0]) < 3 else "?")
    return "" if token["comment"] else repr(token[0]) if token["key"] else token[0]


def _plain(node: object) -> Any:
    match node:
        case dict():
            return Entries((key, _plain(value)) for key, value in node.items())
        case ast.Dict(keys, values):
            return Entries((str(_plain(k)), _plain(v)) for k, v in zip(keys, values, strict=True))
        case ast.Call(_, [], keywords):
            return Entries((str(keyword.arg), _plain(keyword.value)) for keyword in keywords)
        case ast.Call(func, args, []) if not re.search("zip|range", ast.unparse(func)):
            return _plain(args[0] if len(args) == 1 else args)
        case list(items) | ast.List(items) | ast.Tuple(items) | ast.Set(items):
            return [_plain(item) for item in items]
        case ast.Name("null"):
            return ""
        case ast.Constant(value) | ast.Name(value) | ast.Attribute(_, value):
            return _plain(value)
        case ast.UnaryOp(ast.USub(), ast.Constant() as value):
            return f"-{_plain(value)}"
        case ast.AST():
            raise ValueError("not a literal")
    return cell_text(node)


def _from_yaml(text: str) -> Any:
    import yaml

    seen: set[int] = set()

    # Nodes, and not YAML's own values, in which 010 is 8 and a repeated key is lost.
    def plain(node: yaml.Node | None) -> Any:
        if id(node) in seen:
            raise ValueError("it can't use aliases")
        seen.add(id(node))
        if isinstance(node, yaml.MappingNode):
            return Entries((str(plain(key)), plain(value)) for key, value in node.value)
        if isinstance(node, yaml.SequenceNode):
            return [plain(item) for item in node.value]
        return node.value if node else ""

    try:
        return plain(yaml.compose(text, yaml.SafeLoader))
    except yaml.YAMLError as error:
        raise ValueError(str(error)) from error
