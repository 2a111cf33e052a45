"""Taking credentials and the user's home out of whatever is exported."""

import base64
import binascii
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from kubefault.history import History, ObjectSeen, StepBegan

# It is also valid base64, so a scrubbed Secret can still be applied.
REMOVED = "REDACTED"

# Shorter values are taken out only where they stand as a value: they would match anywhere.
_SHORTEST_ANYWHERE = 6
_LITERAL = re.compile(r"""--from-literal[= ]+['"]?[\w.-]+=(?:'([^']*)'|"([^"]*)"|([^\s'"]+))""")
_QUOTE = r"""(?:\\*["'])?"""
_CREDENTIALS = [
    r"()-----BEGIN [A-Z ]*PRIVATE KEY-----(?s:.*?)-----END [A-Z ]*PRIVATE KEY-----",
    # The same in base64, as in a kubeconfig; and a JSON web token.
    r"()LS0tLS1CRUdJTi[\w+/=]+",
    r"()\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*",
    r"((?i:\bbearer) +)[\w.~+/=-]{8,}",
    r"(--(?:discovery-)?(?:token|password)[= ]['\"]?)[\w.+/=-]+",
    rf"((?i:token|password|client-key-data){_QUOTE} ?[:=] ?{_QUOTE})(?!true|false)[\w.+/=-]{{6,}}",
    r"(://[^\s/:@]+:)[^\s/@]+(?=@)",
]


class Scrubber:
    def __init__(self, *histories: History) -> None:
        secrets = {value for history in histories for value in _secret_values(history)}
        spellings = {spelling for value in secrets for spelling in _spellings(value) if spelling}
        self._patterns = [re.compile(pattern) for pattern in _CREDENTIALS]
        for text in sorted(spellings, key=len, reverse=True):
            if len(text) >= _SHORTEST_ANYWHERE:
                self._patterns.append(re.compile(f"(){re.escape(text)}"))
            else:
                as_value = (
                    rf"""(\w{_QUOTE}(?:: |=|:(?=\\*")){_QUOTE}){re.escape(text)}(?![\w.:-])"""
                )
                self._patterns.append(re.compile(as_value))

    def __call__(self, text: str) -> str:
        for pattern in self._patterns:
            text = pattern.sub(rf"\1{REMOVED}", text)
        home = str(Path.home())
        # /root is also a path on the node, and says nothing about anyone.
        return (
            text if home in ("/", "/root") else re.sub(rf"{re.escape(home)}(?![\w.-])", "~", text)
        )


def _secret_values(history: History) -> Iterator[str]:
    manifests = [seen.object for seen in history.of(ObjectSeen)]
    for began in history.of(StepBegan):
        manifests += began.step.get("apply", [])
        for text in [" ".join(began.step.get("kubectl", [])), str(began.step.get("shell", ""))]:
            yield from ("".join(groups) for groups in _LITERAL.findall(text))
        yield from (w.split("=", 2)[-1] for w in began.step.get("kubectl", []) if _LITERAL.match(w))
    for manifest in manifests:
        if manifest.get("kind") == "Secret":
            yield from map(str, _values(manifest, "stringData"))
            for encoded in map(str, _values(manifest, "data")):
                yield encoded
                with suppress(binascii.Error, UnicodeError):
                    yield base64.b64decode(encoded).decode()


def _values(manifest: dict[str, Any], key: str) -> list[Any]:
    return list((manifest.get(key) or {}).values())


def _spellings(value: str) -> Iterator[str]:
    """YAML and logs break a value into its lines, and JSON and the shell escape it."""
    yield base64.b64encode(value.encode()).decode()
    for part in (value, *map(str.strip, value.splitlines())):
        yield from (part, part.replace("'", "''"), part.replace("'", "'\"'\"'"))
        yield from (json.dumps(part, ensure_ascii=only)[1:-1] for only in (True, False))
