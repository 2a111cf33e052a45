"""Where a value that starts at some place in a script or a manifest ends."""

import json
import re
from contextlib import suppress

# Between two words of a command: in a script, or in a list of YAML or JSON.
IN_A_LIST = r"""\\*["'],\s*|,[ \t]*(?=.*\])|["']?\r?\n[ \t]*- +"""
BETWEEN_WORDS = rf"{IN_A_LIST}|(?: |\\\n)+"

_QUOTED = {
    "'": re.compile(r"""(?:'"'"'|'\\''|''|[^'\n])*(?=')"""),
    '"': re.compile(r'(?:\\.|[^"\\\n])*(?=")'),
}
_BARE = re.compile(r"""(?:\\[^\w"'\\\n]|,(?![\w.-]+[=:]|[\s"']|\\+[n"]|$)|[^\s"'\\,;&|)}`])+""")
_OPENING = re.compile(r"""\\*["']|\$'""")
_BLOCK = re.compile(r"[|>][+\d-]*[ \t]*(?:#.*)?\s*\n([ \t]+)(\S(?:.*\s*\n\1)*.*(?<=\S))")


def value_at(text: str, at: int, quote: str = "") -> tuple[str, tuple[int, int]]:
    """The word of shell, JSON or YAML that starts here, perhaps after its opening `quote`."""
    if not quote and (block := _BLOCK.match(text, at)):
        key = text[text.rfind("\n", 0, at) + 1 : at]
        if key.rstrip().endswith(":") and len(block[1]) > len(key) - len(key.lstrip(" \t-")):
            return block[2].replace(f"\n{block[1]}", "\n"), block.span(2)
        return "", (at, at)
    if not quote and (opening := _OPENING.match(text, at)):
        quote, at = opening[0].lstrip("$"), opening.end()
    if len(quote) > 1:
        found = re.compile(rf".*?(?=(?<!\\){re.escape(quote)})").match(text, at)
    else:
        found = (_QUOTED[quote] if quote else _BARE).match(text, at)
    if not found:
        return "", (at, at)
    word = found[0] if quote or "[" in found[0] else found[0].rstrip("]")
    span = at, at + len(word)
    if quote == "'":
        return re.sub(r"""'"'"'|'\\''|''""", "'", word), span
    with suppress(ValueError):
        return json.loads(f'"{word}"'), span
    return re.sub(r"\\(\W)", r"\1", word), span
