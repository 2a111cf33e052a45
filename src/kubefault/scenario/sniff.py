"""Telling a scenario from any other YAML file, without importing a parser."""

import codecs
import re
from pathlib import Path

LARGEST_FILE = 2**20


def is_scenario(path: Path) -> bool:
    """Whether the top-level key `kubefault` is there, even if the rest does not parse."""
    try:
        with path.open("rb") as content:
            text = decode(content.read(LARGEST_FILE), errors="replace")
    except OSError:
        return False
    lines = [line for line in text.splitlines() if not re.match(r"\s*(#|$)|---|%", line)]
    indent = re.match(r" *", lines[0] if lines else "")
    key = re.compile(rf"""{indent[0] if indent else ""}(\{{ *)?(["']?)kubefault\2 *:""")
    return any(map(key.match, lines))


def decode(content: bytes, errors: str) -> str:
    is_utf16 = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return content.decode("utf-16" if is_utf16 else "utf-8-sig", errors)
