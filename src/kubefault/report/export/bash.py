"""Writing bash in which users' text stays text, and taking from a library only what is used."""

import re
import shlex
import textwrap
from collections.abc import Callable, Iterable

# No command line can hold a NUL, so nobody's text can pass for code.
_CODE = re.compile("\0([^\0]*)\0")
# Of bash, or of Perl.
_DEFINITION = re.compile(
    r"^(?:#.*\n)*(?:sub |(?=\w+\(\)))(\w+)(?:\(\))? \{\n(?:.*\n)*?\}$", re.MULTILINE
)


def code(expansion: str) -> str:
    """An expansion, such as `$HOME`, that `word` leaves to the shell."""
    return f"\0{expansion}\0"


def outside_code(text: str, change: Callable[[str], str]) -> str:
    return "".join(code(p) if index % 2 else change(p) for index, p in enumerate(_CODE.split(text)))


def word(value: object) -> str:
    text = f"{value:g}" if isinstance(value, float) else str(value)
    parts = _CODE.split(text)
    spelt = [f'"{p}"' if index % 2 else shlex.quote(p) for index, p in enumerate(parts) if p]
    return "".join(spelt) or "''"


def command(*words: object) -> str:
    return " ".join(map(word, words))


def comment(text: str) -> str:
    return textwrap.fill(
        " ".join(text.split()), 100, initial_indent="# ", subsequent_indent="# ",
        break_long_words=False, break_on_hyphens=False,
    )  # fmt: skip


def here_document(text: str) -> str:
    """Follows a command, and ends its line."""
    end = "EOF"
    while end in text:
        end += "_"
    return f"<<'{end}'\n{text.removesuffix(chr(10))}\n{end}"


def fed(line: str, text: str) -> str:
    """The command with exactly this text on its standard input, NULs included."""
    if text.endswith("\n") and "\0" not in text:
        return f"{line} {here_document(text)}"
    pieces = text.split("\0")
    layout = r"\0".join(["%s"] * len(pieces))
    return f"{line} < <({command('printf', layout, *pieces)})"


def identifier(text: str, taken: Iterable[str]) -> str:
    name = re.sub(r"[^a-z0-9]+", "_", text.lower()).strip("_")
    used = set(taken)
    return next(
        n for n in (name, *(f"{name}_{i}" for i in range(2, len(used) + 3))) if n not in used
    )


def pruned(library: str, user: str) -> str:
    """The library without the functions that `user` does not need, even indirectly."""
    functions = {found[1]: found[0] for found in _DEFINITION.finditer(library)}
    needed: set[str] = set()
    texts = [user, _DEFINITION.sub("", library)]
    while texts:
        uncommented = re.sub(r"(?m)^\s*#.*", "", texts.pop())
        named = set(re.findall(r"\w+", uncommented)).intersection(functions) - needed
        needed |= named
        texts += [functions[name] for name in named]
    kept = _DEFINITION.sub(lambda found: found[0] if found[1] in needed else "", library)
    return re.sub(r"\n{3,}", "\n\n", re.sub(r"(?m)^# shellcheck .*\n", "", kept)).strip()
