"""A Python test's own file, scrubbed literal by literal, so that it is still Python."""

import ast
import io
import re
import tokenize
from collections.abc import Iterator
from typing import Any

from kubefault.record.secrets.credentials import in_data
from kubefault.report.export.scrub import Scrubber

_UNREADABLE = SyntaxError, ValueError, RecursionError, tokenize.TokenError


def literals_of(source: str) -> Iterator[Any]:
    """Its comments and its data, with the names that they have: other tests have secrets too."""
    try:
        tree, comments = ast.parse(source), _comments(source)
    except _UNREADABLE:
        yield source
        return
    yield comments
    names = {
        n: v for node in ast.walk(tree) for n, v in _named(node) if isinstance(v, ast.Constant)
    }
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant | ast.Dict | ast.List | ast.Tuple | ast.Call):
            yield _data(node, names)
        yield from ({name: _data(value, names)} for name, value in _named(node))
        if isinstance(node, ast.Call | ast.List | ast.Tuple):
            # As a command, in which a word may be secret by the one before it.
            words = [
                _data(n, names) for n in (node.args if isinstance(node, ast.Call) else node.elts)
            ]
            yield {"args": [word if isinstance(word, str) else "" for word in words]}


def scrubbed_python(source: str, scrub: Scrubber) -> str:
    """As a scenario does, one with a secret loses its comments."""
    try:
        tree, comments = ast.parse(source), _comments(source)
    except _UNREADABLE:
        return scrub.text(source)
    # A short value is replaced only where it is declared, and any literal may be passed there.
    short = {value for _, value in scrub.in_place} - {"true", "false", ""}
    has_secrets = scrub.data(comments) != comments
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and (old := _data(node, {})):
            new = scrub.text(old)
            for part in ("stringData", "data") if new == old else ():
                secret = {"kind": "Secret", part: {"key": old}}
                if short.intersection(_values_in(secret)):
                    new = scrub.data(secret)[part]["key"]
            if new != old:
                node.value = new.encode() if isinstance(node.value, bytes) else new
                has_secrets = True
    return f"{ast.unparse(tree)}\n" if has_secrets else source


def _values_in(secret: dict[str, Any]) -> list[str]:
    return [found.value for found in in_data(secret)]


def _comments(source: str) -> list[str]:
    tokens = tokenize.generate_tokens(io.StringIO(source).readline)
    return [token.string[1:] for token in tokens if token.type == tokenize.COMMENT]


def _named(node: ast.AST) -> Iterator[tuple[str, ast.expr]]:
    """Assignments, defaults, and what pytest or a client is given by name."""
    match node:
        case (
            ast.Assign(targets=[target, *_], value=value)
            | ast.AnnAssign(target=target, value=ast.expr() as value)
        ):
            match target:
                case ast.Name(id=name) | ast.Attribute(attr=name):
                    yield name, value
                case ast.Subscript(slice=ast.Constant(value=str(name))):
                    yield name, value
        case ast.Call(
            func=ast.Attribute(attr="get" | "getenv" | "setdefault" | "setenv"),
            args=[ast.Constant(value=str(name)), value],
        ):
            yield name, value
        case ast.Call(
            func=ast.Attribute(attr="parametrize"),
            args=[names, ast.List(elts=rows) | ast.Tuple(elts=rows), *_],
        ):
            columns = re.findall(r"\w+", ast.unparse(names))
            for row in rows:
                cells = getattr(row, "elts", None) or getattr(row, "args", [row])
                yield from zip(columns, cells, strict=False)
        case ast.keyword(arg="auth", value=ast.Tuple(elts=[_, value])):
            yield "password", value
        case ast.arguments():
            pairs = [
                *zip(
                    reversed([*node.posonlyargs, *node.args]), reversed(node.defaults), strict=False
                ),
                *zip(node.kwonlyargs, node.kw_defaults, strict=True),
            ]
            yield from ((each.arg, default) for each, default in pairs if default)


def _data(node: ast.AST | None, names: dict[str, ast.Constant]) -> Any:
    """As JSON, with every scalar as text. What has to be computed is empty."""
    match node:
        case ast.Constant(value=bytes(value)):
            return value.decode("utf-8", "replace")
        case ast.Constant(value=value) if type(value) in (str, int):
            return str(value)
        case ast.Name(id=name):
            return _data(names.get(name), names)
        case ast.List() | ast.Tuple():
            return [_data(item, names) for item in node.elts]
        case ast.Dict():
            pairs = zip(node.keys, node.values, strict=True)
            return {str(_data(key, names)): _data(value, names) for key, value in pairs}
        case ast.Call():
            return {each.arg: _data(each.value, names) for each in node.keywords if each.arg}
    return ""
