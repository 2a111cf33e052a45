"""Telling a scenario from any other YAML or JSON file, without importing a parser."""

import codecs
import re
from pathlib import Path

LARGEST_FILE = 2**20
SUFFIXES = (".yaml", ".yml", ".json")

_KEY = r"""(["']?)kubefault\1\s*:"""
_KEY_AND_FORMAT = re.compile(rf"""{_KEY}\s*(["']?)\d+\2\s*([,}}#]|$)""")
_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"?|[][{}]|[^\s,:"\[\]{}]+')


def is_scenario(path: Path) -> bool:
    """Whether the top-level key `kubefault` is there, even if the rest does not parse."""
    try:
        with path.open("rb") as content:
            text = decode(content.read(LARGEST_FILE), errors="replace")
    except OSError:
        return False
    if "kubefault" not in text:
        return False
    text = re.sub(r"(?m)^(---|%.*|[ \t]*#.*)", "", text)
    if text.lstrip().startswith(("{", "[")):
        return _has_format_in_braces(text)
    lines = [line for line in text.splitlines() if line.strip()]
    indent = re.match(r" *", lines[0] if lines else "")
    return any(map(re.compile((indent[0] if indent else "") + _KEY).match, lines))


def _has_format_in_braces(text: str) -> bool:
    """With a format's number, because lists of versions and settings have that key too."""
    if not _KEY_AND_FORMAT.search(text):
        return False
    depth = 0
    for token in _TOKEN.finditer(text):
        if depth == 1 and _KEY_AND_FORMAT.match(text, token.start()):
            return True
        depth += (token[0] in ("{", "[")) - (token[0] in ("}", "]"))
        if depth == 0:
            break
    return False


def decode(content: bytes, errors: str) -> str:
    is_utf16 = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return content.decode("utf-16" if is_utf16 else "utf-8-sig", errors)
