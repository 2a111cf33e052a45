"""Taking credentials and the user's home out of a run, before anything is made from it."""

import base64
import binascii
import json
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from kubefault.judge.history import History, ObjectSeen, StepBegan

# It is also valid base64, so a scrubbed Secret can still be applied.
REMOVED = "REDACTED"

_SECRET_PARTS = ("data", "stringData")
# Such a value is removed only beside its key: elsewhere it is a namespace, a number or a word.
_ORDINARY = re.compile(r"[a-z]{0,8}|.{0,5}")
_LITERAL = re.compile(r"""--from-literal[= ]['"]?([\w.-]+)=(?:'([^']*)'|"([^"]*)"|([^\s'"]+))""")

_NAME = r"(?i:token|passw(?:or)?d|(?:access|api|certificate|secret)[_-]?key|client-key-data)"
_QUOTE = r"""(?:\\*["'])?"""
# Not a path, an expansion or a switch.
_VALUE = r"""(?![/$(`{\[-]|(?:true|false|null)\b)[^\s"'\\,;)}]+"""
_CREDENTIALS = [
    r"()-----BEGIN [A-Z ]*PRIVATE KEY-----(?:(?s:.*?)-----END [A-Z ]*KEY-----|[\w\s+/=]*)",
    # The same in base64, as in a kubeconfig; and a JSON web token.
    r"()LS0tLS1CRUdJTi[\w+/=]+",
    r"()\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*",
    r"((?i:\bbearer|authorization: basic) +)[\w.~+/=-]{8,}",
    rf"(--[\w-]*{_NAME} {_QUOTE}){_VALUE}",
    rf"({_NAME}{_QUOTE} ?[:=] ?{_QUOTE})(?=\S{{6}}){_VALUE}",
    r"(://[^\s/:@]+:)[^\s/@]+(?=@)",
]


class Scrubber:
    def __init__(self, *histories: History) -> None:
        patterns = []
        secrets = {pair for history in histories for pair in _secret_values(history)}
        for key, value in sorted(secrets, key=lambda pair: -len(pair[1])):
            beside_key = rf"(\b{re.escape(key)}{_QUOTE}(?:: ?|=){_QUOTE})"
            for text in filter(None, _spellings(value)):
                place = beside_key if _ORDINARY.fullmatch(text) else "()"
                patterns.append(place + re.escape(text))
        self._patterns = [re.compile(pattern) for pattern in [*patterns, *_CREDENTIALS]]

    def text(self, text: str) -> str:
        for pattern in self._patterns:
            text = pattern.sub(rf"\1{REMOVED}", text)
        # /root is also a path on the node, and says nothing about anyone.
        if (home := str(Path.home())) not in ("/", "/root"):
            text = re.sub(rf"{re.escape(home)}(?![\w.-])", "~", text)
        return text

    def data(self, value: Any) -> Any:
        """JSON keeps its shape."""
        if isinstance(value, list):
            return list(map(self.data, value))
        if not isinstance(value, dict):
            return self.text(value) if isinstance(value, str) else value
        scrubbed = {key: self.data(item) for key, item in value.items()}
        for key, item in value.items():
            if value.get("kind") == "Secret" and key in _SECRET_PARTS and isinstance(item, dict):
                scrubbed[key] = dict.fromkeys(item, REMOVED)
            # An environment variable has its name beside its value.
            name = str(value.get("name")) if key == "value" else key
            if isinstance(item, str) and re.search(f"{_NAME}$", name):
                scrubbed[key] = REMOVED
        return scrubbed


def _secret_values(history: History) -> Iterator[tuple[str, str]]:
    manifests = [seen.object for seen in history.of(ObjectSeen)]
    for began in history.of(StepBegan):
        manifests += began.step.get("apply", [])
        script = shlex.join(began.step.get("kubectl", [])) + str(began.step.get("shell", ""))
        yield from ((key, "".join(value)) for key, *value in _LITERAL.findall(script))
        for word in began.step.get("kubectl", []):
            if whole := re.fullmatch(r"--from-literal=([^=]+)=(.*)", word, re.DOTALL):
                yield whole[1], whole[2]
    for secret in (manifest for manifest in manifests if manifest.get("kind") == "Secret"):
        for part in _SECRET_PARTS:
            for key, value in (secret.get(part) or {}).items():
                yield key, str(value)
                with suppress(binascii.Error, UnicodeError):
                    if part == "data":
                        yield key, base64.b64decode(str(value)).decode()


def _spellings(value: str) -> Iterator[str]:
    """YAML and logs break a value into its lines, and JSON escapes it."""
    yield base64.b64encode(value.encode()).decode()
    for part in (value, *map(str.strip, value.splitlines())):
        yield from (part, part.replace("'", "''"), json.dumps(part)[1:-1])
