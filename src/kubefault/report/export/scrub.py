"""Taking secrets and the user's home out of a run, before anything is made from it.

First the values are collected from all that will be exported. Then each is replaced wherever it
stands, by a placeholder of its own, so that what was equal stays equal.
"""

import json
import re
import shlex
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from kubefault.record.secrets.credentials import (
    LEFT_OUT,
    command_line,
    in_data,
    in_text,
    inside,
    is_command,
    marked_in,
    strings_of,
)
from kubefault.record.secrets.places import Noted
from kubefault.record.secrets.spellings import (
    Finder,
    Hit,
    base64_like,
    from_base64,
    is_opaque,
    outermost,
    to_base64,
)
from kubefault.record.secrets.values import Credential, is_binary, pieces_of
from kubefault.report.export.common import Vocabulary
from kubefault.report.export.cut_short import CutShort

# A word in any quoting, a name to Kubernetes, and as long as the secret of a bootstrap token.
_PLACEHOLDER = "redacted{:08}"
_NO_SECRET = re.compile(r"redacted\d{8}|REDACTED|\{\}|<<[\w-]+>>|")
_JSON_KEY = re.compile(r'(\\*")[\w.-]+\1\s*:\s*\Z')
_JSON_GOES_ON = re.compile(r"(?:\s|\\+n)*[,}]")
_HOME = "/home/user"


class Scrubber:
    """`steps` are what must still run, `records` any other JSON, and `logs` any other text."""

    def __init__(
        self,
        steps: Sequence[Any] = (),
        records: Sequence[Any] = (),
        logs: Iterable[str] = (),
        noted: Sequence[Noted] = (),
    ) -> None:
        data = [*steps, *records]
        self.vocabulary = Vocabulary(data)
        self.everywhere: dict[str, str] = {}
        """The values and pieces that are replaced wherever they stand, with their keys."""
        self.in_place: set[tuple[str, str]] = set()
        """The keys and values of those that are too common for that."""
        self._placeholders: dict[str, str] = {}
        self._found: dict[str, list[Credential]] = {}
        self._scrubbed: dict[str, str] = {}

        texts = dict.fromkeys([*strings_of(data), *logs])
        found = [*in_data(data), *(each for text in texts for each in self._found_in(text))]
        for outer in {(each.key, each.value, each.is_guess): each for each in found}.values():
            for each in (outer, *inside(outer)):
                self._collect(each)
        pieces = [(v, piece, key) for v, key in self.everywhere.items() for piece in pieces_of(v)]
        known = self._new_finder()
        for value in noted:
            self._collect_noted(value, known)
            whole = [*value.spellings, *value.pieces][0]
            pieces += [(whole, piece, value.key) for piece in value.pieces]
        self._collect_pieces(pieces, "\0".join(strings_of(list(steps))))
        self._finder = self._new_finder()
        self._cut_short = CutShort(self._finder, dict.fromkeys(_quotable(records)))

    def text(self, text: str) -> str:
        if text not in self._scrubbed:
            self._scrubbed[text] = _without_home(self._without_secrets(text))
        return self._scrubbed[text]

    def data(self, value: Any) -> Any:
        """JSON keeps its shape."""
        if isinstance(value, list):
            return list(map(self.data, value))
        if not isinstance(value, dict):
            return self.text(value) if isinstance(value, str) else value
        scrubbed: dict[str, Any] = {
            key: self._command(key, item) if is_command(key, item) else self.data(item)
            for key, item in value.items()
        }
        for holder, key, found in marked_in(value):
            if self._is_secret(found):
                new = self._in_place_of(found, str(holder[key]))
                if holder is value:
                    scrubbed[key] = new
                else:
                    part = "data" if holder is value.get("data") else "stringData"
                    scrubbed[part][self.text(key)] = new
        return {self.text(key): item for key, item in scrubbed.items()}

    def keys_in(self, text: str) -> list[str]:
        """Those of the values that it holds, for a message that must not quote them."""
        keys = [self.everywhere[hit.text] for hit in self._finder.spelt(text)]
        keys += [key for blob in self._finder.encoded(text) for key in self.keys_in(blob.text)]
        return keys + [found.key for found in self._found_in(text)]

    def _collect(self, found: Credential) -> None:
        if self._is_secret(found):
            self._placeholder(found.value)
            if self.vocabulary.is_common(found.key, found.value):
                self.in_place.add((found.key, found.value))
            else:
                self.everywhere.setdefault(found.value, found.key)

    def _collect_noted(self, value: Noted, known: Finder) -> None:
        if not (spellings := sorted(set(value.spellings), key=lambda text: (len(text), text))):
            return
        same = [h.text for s in spellings for h in known.spelt(s) if h.end - h.start == len(s)]
        for spelling in spellings:
            self._placeholders.setdefault(spelling, self._placeholder([*same, *spellings][0]))
            self._collect(Credential(value.key, spelling))

    def _collect_pieces(self, pieces: list[tuple[str, str, str]], steps: str) -> None:
        """A line such as `apiVersion: v1` stays if the steps have it outside the value too."""
        elsewhere = _replaced(
            steps, [Hit(h.start, h.end, "\0") for h in self._new_finder().spelt(steps)]
        )
        for whole, piece, key in pieces:
            is_needed = not is_opaque(piece) and piece in elsewhere
            if not (is_needed or piece in self.everywhere or self.vocabulary.is_common("", piece)):
                self.everywhere[piece], new = key, self._placeholder(whole)
                is_all_of_it = from_base64(piece) == whole
                self._placeholders[piece] = to_base64(new) if is_all_of_it else new

    def _new_finder(self) -> Finder:
        return Finder(value for value in self.everywhere if not is_binary(value))

    def _is_secret(self, found: Credential) -> bool:
        # `SECRET=db-login` may hold the name of a Secret.
        may_name_one = found.is_guess and re.search("(?i)secret|creds", found.key)
        is_a_name = may_name_one and self.vocabulary.has(found.value)
        return not (is_a_name or _NO_SECRET.fullmatch(found.value))

    def _placeholder(self, value: str) -> str:
        if value not in self._placeholders:
            self._placeholders[value] = _PLACEHOLDER.format(len(self._placeholders) + 1)
            # The API refuses a pull secret that is not JSON.
            with suppress(ValueError, RecursionError):
                if value.startswith("{") and json.loads(value):
                    self._placeholders[value] = "{}"
        return self._placeholders[value]

    def _in_place_of(self, found: Credential, written: str) -> str:
        """White space around the value stays, as it does where the value is found by search."""
        text = (from_base64(written) or "") if found.is_base64 else written
        placeholder = self._placeholder(found.value)
        text = text.replace(found.value, placeholder) if found.value in text else placeholder
        return to_base64(text) if found.is_base64 else text

    def _found_in(self, text: str) -> list[Credential]:
        if text not in self._found:
            self._found[text] = list(filter(self._is_secret, in_text(text)))
        return self._found[text]

    def _without_secrets(self, text: str) -> str:
        recoded = [
            Hit(b.start, b.end, base64_like(text[b.start : b.end], self._without_secrets(b.text)))
            for b in self._finder.encoded(text)
        ]
        text = _replaced(text, recoded)
        spelt = [*self._cut_short.found_in(text), *self._finder.spelt(text)]
        edits = {(hit.start, hit.end): self._placeholders[hit.text] for hit in spelt}
        for found in self._found_in(text):
            if found.span:
                edits[found.span] = self._in_place_of(found, text[slice(*found.span)])
        hits = outermost(Hit(*span, new) for span, new in edits.items())
        return _replaced(text, [_quoted_if_a_number(text, hit) for hit in hits])

    def _command(self, key: str, words: list[str]) -> list[str]:
        """As a whole, because a word may be secret only by the one before it."""
        with suppress(ValueError):
            if len(scrubbed := shlex.split(self.text(command_line(key, words)))) == len(words):
                pairs = zip(words, scrubbed, strict=True)
                words = [old if new == LEFT_OUT else new for old, new in pairs]
        return list(map(self.text, words))


def _quotable(records: Sequence[Any]) -> Iterator[str]:
    for record in records:
        match record:
            case {"kind": "log", "text": str(text)}:
                yield text
            case {"kind": "probed", "answers": list(answers)}:
                yield from (answer["output"].strip() for answer in answers)


def _quoted_if_a_number(text: str, edit: Hit) -> Hit:
    """JSON in a text must still parse."""
    key = _JSON_KEY.search(text, max(0, edit.start - 100), edit.start)
    is_number = text[edit.start : edit.end].isdigit() and _JSON_GOES_ON.match(text, edit.end)
    return Hit(edit.start, edit.end, f"{key[1]}{edit.text}{key[1]}") if key and is_number else edit


def _replaced(text: str, edits: list[Hit]) -> str:
    parts, position = [], 0
    for edit in edits:
        parts += [text[position : edit.start], edit.text]
        position = edit.end
    return "".join([*parts, text[position:]])


def _without_home(text: str) -> str:
    # /root is also a path on the node, and says nothing about anyone.
    if (home := str(Path.home())) in ("/", "/root"):
        return text
    return re.sub(rf"{re.escape(home)}(?![\w.-])", _HOME, text)
