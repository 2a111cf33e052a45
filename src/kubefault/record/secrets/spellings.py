"""Finding many values in a long text, however each was quoted, escaped or encoded.

Quoting leaves letters and digits alone. So one pass looks for a run of those from each value,
and only there is the value's own pattern tried, which allows any escape of its other characters.
"""

import base64
import binascii
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate, groupby

_LITERAL = re.compile(r"[A-Za-z0-9_-]+")
_LONGEST_ANCHOR = 16
_LONGEST_ESCAPE = 24
_DEEPEST_BASE64 = 3

_SLASHES = r"\\{1,16}"
_SPACE = rf"(?:[\s+]|{_SLASHES}[nrt\s]|%(?:25)?(?:20|0[9aAdD]))+"
_QUOTES = r"""(?:\\(?:u00|x)(?:2[27]|5[cC])|%(?:25)?(?:2[27]|5[cC])|&#3[49];|['"\\])+?"""
_APOSTROPHE = rf"""'\\*"'\\*"'|'{_SLASHES}''|''"""

_B64 = "[A-Za-z0-9+/]"
_RUN = re.compile(
    r"(?<![\w+/-])(?=[\w+/-]{8})"
    rf"(?:(?:{_B64}{{60,76}}\r?\n[ \t]*)+(?:{_B64}{{4}})*{_B64}{{2}}(?:{_B64}[\w+/=]|==)"
    r"(?![\w:+/-]| \w)|[\w+/-]+={0,2})",
    re.ASCII,
)
_IDENTIFIER = re.compile(r"[0-9a-f-]+")
_STANDARD = str.maketrans("-_", "+/")
_URL_SAFE = str.maketrans("+/", "-_")


def to_bytes(text: str) -> bytes:
    try:
        return text.encode("utf-8", "surrogateescape")
    except UnicodeEncodeError:  # half of a pair, which JSON can spell
        return text.encode("utf-8", "surrogatepass")


def to_text(content: bytes) -> str:
    return content.decode("utf-8", "surrogateescape")


def to_base64(text: str) -> str:
    return base64.b64encode(to_bytes(text)).decode()


def from_base64(text: str) -> str | None:
    """It may be wrapped, URL-safe or unpadded."""
    bare = "".join(text.split()).rstrip("=").translate(_STANDARD)
    try:
        return to_text(binascii.a2b_base64(bare + "=" * (-len(bare) % 4), strict_mode=True))
    except ValueError:
        return None


def base64_like(original: str, text: str) -> str:
    """`text` in the alphabet and padding of `original`. It is on one line, which fits anywhere."""
    original, new = "".join(original.split()), to_base64(text)
    # What only looks like base64, such as the start of a path, must stay as it was.
    same = len(shared_start(original.translate(_STANDARD), new))
    rest = new[same:].translate(_URL_SAFE) if re.search("[_-]", original[same:]) else new[same:]
    return original[:same] + (rest.rstrip("=") if len(original) % 4 else rest)


def is_opaque(text: str) -> bool:
    """Whether part of it looks made up, as no word, number or path does."""
    return any(
        re.search(r"[A-Za-z]", word) and re.search(r"\d|[a-z][A-Z]{2}|[A-Z]{2}[a-z]", word)
        for word in re.findall(r"[A-Za-z0-9]{6,}", text)
    )


@dataclass(frozen=True)
class Hit:
    start: int
    end: int
    text: str
    """The value that is spelt here; or, for base64, what it decodes to."""


class Finder:
    def __init__(self, values: Iterable[str]) -> None:
        self._patterns: dict[str, re.Pattern[str]] = {}
        self._anchored: dict[str, list[tuple[str, int]]] = defaultdict(list)
        self._unanchored: list[str] = []
        for value in dict.fromkeys(values):
            runs = _LITERAL.finditer(value)
            run = max(runs, key=lambda run: min(len(run[0]), _LONGEST_ANCHOR), default=None)
            if run and len(run[0]) > 1:
                self._anchored[run[0][:_LONGEST_ANCHOR]].append((value, run.start()))
            else:
                self._unanchored.append(value)
        self._anchors = re.compile(_any_of(sorted(self._anchored)) or "(?!)")

    def spelt(self, text: str) -> list[Hit]:
        """In order, without those that lie inside another."""
        hits = {hit for value in self._unanchored for hit in self._near(value, text, 0, len(text))}
        position = 0
        while found := self._anchors.search(text, position):
            at, position = found.start(), found.start() + 1
            for length in range(2, len(found[0]) + 1):
                for value, offset in self._anchored.get(found[0][:length], ()):
                    start = max(0, at - offset * _LONGEST_ESCAPE)
                    end = at + (len(value) - offset) * _LONGEST_ESCAPE
                    if text.startswith(value, at) and value.isalnum() and not value.isdigit():
                        hits.add(Hit(at, at + len(value), value))
                    else:
                        hits.update(
                            self._near(value, text, start, end, at) or _cut(value, text, at)
                        )
        return outermost(hits)

    def encoded(self, text: str, depth: int = _DEEPEST_BASE64) -> list[Hit]:
        """The stretches of base64 that hold a value, at whatever offset."""
        if not depth or not (self._anchored or self._unanchored):
            return []
        runs = [run for run in set(_RUN.findall(text)) if not _IDENTIFIER.fullmatch(run)]
        if not runs:
            return []
        # All are decoded and searched at once: a log has hundreds of thousands of long words.
        groups = ["".join(run.split()).rstrip("=").translate(_STANDARD) for run in runs]
        groups = [group + "A" * (8 - len(group) % 4) for group in groups]
        starts = [0, *accumulate(len(group) // 4 * 3 for group in groups)]
        joined = "".join(groups) + "AAAA"
        shifts: dict[str, int] = {}
        for shift in (3, 2, 1, 0):
            content = binascii.a2b_base64(joined[shift : shift + len(joined) - 4])
            decoded, offset, last = to_text(content), 0, 0
            for start in sorted(
                h.start for h in self.spelt(decoded) + self.encoded(decoded, depth - 1)
            ):
                offset, last = offset + len(to_bytes(decoded[last:start])), start
                shifts[runs[min(bisect_right(starts, offset), len(runs)) - 1]] = shift
        if not shifts:
            return []
        found = (run for run in _RUN.finditer(text) if run[0] in shifts)
        return [_decoded(run, shifts[run[0]]) for run in found]

    def _near(self, value: str, text: str, start: int, end: int, at: int = -1) -> list[Hit]:
        if value not in self._patterns:
            self._patterns[value] = re.compile(_pattern(value))
        found = self._patterns[value].finditer(text, start, end)
        return [Hit(*f.span(), value) for f in found if at < 0 or f.start() <= at < f.end()]


def outermost(hits: Iterable[Hit]) -> list[Hit]:
    """Of two that overlap, the second keeps only what the first does not cover."""
    kept: list[Hit] = []
    for hit in sorted(hits, key=lambda hit: (hit.start, -hit.end, len(hit.text), hit.text)):
        covered = kept[-1].end if kept else 0
        if hit.end > covered:
            kept.append(Hit(max(hit.start, covered), hit.end, hit.text))
    return kept


def _cut(value: str, text: str, at: int) -> list[Hit]:
    """The start of a long random value: messages and `ps` cut lines short."""
    same = shared_start(value, text[at : at + len(value)])
    end = at + len(same)
    is_cut = len(same) >= _LONGEST_ANCHOR and not text[end : end + 1].isalnum()
    return [Hit(at, end, value)] if is_cut and is_opaque(same) else []


def shared_start(one: str, other: str) -> str:
    differences = (i for i, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return one[: next(differences, len(other))]


def _decoded(run: re.Match[str], shift: int) -> Hit:
    text = run[0][shift:]
    if len("".join(text.split()).rstrip("=")) % 4 == 1:
        text = text.rstrip("=")[:-1]
    return Hit(run.start() + shift, run.start() + shift + len(text), from_base64(text) or "")


def _any_of(words: list[str]) -> str:
    """As a tree of their shared beginnings, so that the cost hardly grows with their number."""
    branches = [
        first + _any_of([word[1:] for word in same])
        for first, same in groupby(filter(None, words), key=lambda word: word[0])
    ]
    if len(words) < 2:
        return "".join(words)
    return f"(?:{'|'.join(branches)}){'?' * ('' in words)}"


def _pattern(value: str) -> str:
    if value.isdigit():
        return rf"(?<!\d){value}(?!\d)"
    parts = []
    for part in re.finditer(r"""([A-Za-z0-9_]+)|(\s+)|(['"\\]+)|.""", value, re.DOTALL):
        # At either end, the quotes around the value must not be taken for part of it.
        if part[3] and part.start() and part.end() < len(value):
            parts.append(_QUOTES)
        elif part[2] and part[2].isascii():
            parts.append(_SPACE)
        else:
            parts.append(part[1] or "".join(map(_escapes, part[0])))
    return "".join(parts)


def _escapes(character: str) -> str:
    """As in URLs, HTML, JSON, YAML, Go, Python and the shell, each perhaps inside another."""
    content, point = to_bytes(character), ord(character)
    units = character.encode("utf-16-be", "surrogatepass").hex(" ", 2).split()
    coded = [
        "".join(f"%(?:25)?{byte:02x}" for byte in content),
        "".join(f"{_SLASHES}(?:x{byte:02x}|{byte:03o})" for byte in content),
        "".join(f"{_SLASHES}u{unit}" for unit in units),
        f"{_SLASHES}(?:x{point:02x}|U{point:08x})",
        f"&#{point};",
    ]
    plain = r"(?:\\\\){1,8}|\\" if character == "\\" else rf"\\{{0,16}}{re.escape(character)}"
    special = {"'": _APOSTROPHE, "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"}
    return "(?:{})".format(
        "|".join(filter(None, [special.get(character), f"(?i:{'|'.join(coded)})", plain]))
    )
