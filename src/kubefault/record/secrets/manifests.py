"""The values of Secrets whose manifests stand in a text: a script, a file or a command's output.

The text around them is no YAML, and one `$(...)` can spoil a manifest for a parser. So each entry
is cut out by its indentation or its braces, and parsed alone.
"""

import re
from collections.abc import Iterator

import yaml

from kubefault.record.secrets.values import Credential, credential, is_expansion, is_public

_DATA = re.compile(r"""ata["']?:[ \t]*(?:(\{)|(?:#.*)?\r?\n)""")
_KIND = r"""["']?kind["']?:\s*["']?(\w+)"""
_SIBLING = re.compile(r"""["']?\w+["']?:(\s|$)|#|- """)
_END_OF_ECHO = re.compile(r"""["']\s*(?:[|>].*)?$""")
_ECHOED = re.compile(r"""(?:echo(?: -n)?|printf(?: ['"]?%s['"]?)?) +(['"]?)(.+?)\1 *\| *base64""")
_REACH = 100_000


def in_manifests(text: str) -> Iterator[Credential]:
    for found in _DATA.finditer(text):
        is_plain = text.endswith("stringD", 0, found.start())
        start = found.start() - (7 if is_plain else 1)
        if not is_plain and not re.fullmatch(r"\W?d", text[max(0, start - 1) : start + 1]):
            continue
        if is_plain or _is_of_a_secret(text, start):
            entries = _flow(text, found.start(1)) if found[1] else _block(text, start, found.end())
            for key, value, span in entries:
                if is_expansion(value):
                    yield from (credential(key, behind) for behind in _behind(value, text))
                elif not is_public(key):
                    yield credential(key, value, span, is_base64=not is_plain)


def _scalar_at(node: yaml.ScalarNode, source: str, offset: int) -> tuple[str, tuple[int, int]]:
    """Its value, and where that stands, without its quotes or its block's header."""
    start, end = node.start_mark.index, node.end_mark.index
    if node.style in ("'", '"'):
        start, end = start + 1, end - 1
    elif node.style:
        body = source[start:end].partition("\n")[2]
        start, end = end - len(body.lstrip()), end - len(body) + len(body.rstrip())
    return node.value, (offset + start, offset + max(start, end))


def _behind(expansion: str, text: str) -> Iterator[str]:
    """What `$(echo x | base64)` or `$NAME` stands for, where the same script says so."""
    values = [found[2] for found in _ECHOED.finditer(expansion)]
    for name in re.findall(r"\$\{?(\w+)", expansion):
        assignment = rf"""\b{name}=(?:'([^']*)'|"([^"]*)"|([^\s;]+))"""
        values += ["".join(groups) for groups in re.findall(assignment, text)]
    return (value for value in values if not is_expansion(value))


def _is_of_a_secret(text: str, key: int) -> bool:
    before, after = text[max(0, key - _REACH) : key], text[key : key + _REACH]
    line = before.rpartition("\n")[2]
    if re.search(r"\bpatch\b.*\bsecrets?\b", line):
        return True
    if "Secret" not in before and "Secret" not in after:
        return False
    if before.rstrip("\"' \t\r\n").endswith(("{", ",")):
        own = _outside_braces(before[::-1], "}", "{")[::-1] + _outside_braces(after, "{", "}")
        return "Secret" in re.findall(_KIND, own)
    above = [] if "-" in line else before.split("\n")[-2::-1]
    siblings = [*_siblings(above, len(line), 1), *_siblings(after.split("\n")[1:], len(line), 0)]
    return any(re.findall(rf"(?<!\w){_KIND}", sibling) == ["Secret"] for sibling in siblings)


def _siblings(lines: list[str], column: int, with_last: int) -> Iterator[str]:
    """Going up, the line that ends the mapping may hold its first key, after `- ` or `echo '`."""
    for line in lines:
        indent = len(line) - len(line.lstrip())
        if line.strip() and indent <= column:
            is_own = indent == column and _SIBLING.match(line, column)
            if is_own or with_last:
                yield line
            if not is_own:
                return


def _outside_braces(text: str, opener: str, closer: str) -> str:
    """The text of this mapping, without that of the mappings in it."""
    depth, own = 0, []
    for part in re.finditer(r"[{}]|[^{}]+", text):
        depth += (part[0] == opener) - (part[0] == closer)
        if depth < 0:
            break
        if depth == 0:
            own.append(part[0])
    return "".join(own)


def _flow(text: str, start: int) -> Iterator[tuple[str, str, tuple[int, int]]]:
    # A value may hold a brace, so the mapping ends at the first one with which it parses.
    for _, end in zip(range(50), re.compile(r"\}").finditer(text, start), strict=False):
        if (entries := _parsed(text[start : end.end()], start)) is not None:
            yield from entries
            return


def _block(text: str, key: int, start: int) -> Iterator[tuple[str, str, tuple[int, int]]]:
    column = key - text.rfind("\n", 0, key) - 1
    entry = re.compile(
        rf"(?:[ \t]*(?:#.*)?\r?\n)*([ \t]{{{column + 1},}})(\S.*(?:\s*\n\1[ \t]+\S.*)*)\n?"
    )
    while found := entry.match(text, start):
        start = found.end()
        source = re.sub(r"(?m)^\t+", lambda tabs: " " * len(tabs[0]), found[1] + found[2])
        if (end := _END_OF_ECHO.search(source)) and source.count(end[0][0]) % 2:
            source = source[: end.start()]
        if (entries := _parsed(source, found.start(1))) is not None:
            yield from entries
        elif loose := re.match(r"\s*([\w.-]+): +(.*\S)", source):
            at = found.start(1)
            yield loose[1], loose[2], (at + loose.start(2), at + loose.end(2))


def _parsed(source: str, offset: int) -> list[tuple[str, str, tuple[int, int]]] | None:
    try:
        root = yaml.compose(source, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        return None
    if not isinstance(root, yaml.MappingNode):
        return None
    return [
        (str(key.value), *_scalar_at(value, source, offset))
        for key, value in root.value
        if isinstance(value, yaml.ScalarNode)
    ]
