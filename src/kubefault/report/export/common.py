"""Telling a value that means something else too, and so cannot be replaced everywhere."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from kubefault.distros import known_distros
from kubefault.record.secrets.spellings import is_opaque
from kubefault.record.secrets.values import SHORTEST, names_a_credential
from kubefault.runtimes import known_runtimes

_WORDS = """
    0.0.0.0 127.0.0.1 apiserver base64 busybox cluster.local configmap control-plane
    create default delete deployment disabled enabled example generic kube-public kube-system
    kubectl kubelet kubernetes.default.svc localhost namespace password pending
    postgres printf restart running secrets serviceaccounts sha256sum systemctl terminating timeout
"""
_NAMING = (
    "apiVersion", "check", "fault", "image", "kind", "name", "namespace", "node", "phase",
    "reason", "resource", "secretName", "source", "state", "type", "unit", "verdict",
)  # fmt: skip


class Vocabulary:
    """The words of Kubernetes, and those that this run uses as names."""

    def __init__(self, data: Iterable[Any]) -> None:
        usual = [*_WORDS.split(), *known_distros(), *known_runtimes()]
        self._names = {name.lower() for name in [*usual, *_names_in(list(data))]}
        self._text = "\n".join(self._names)

    def has(self, text: str) -> bool:
        return text.lower() in self._names or (not is_opaque(text) and text.lower() in self._text)

    def is_common(self, key: str, value: str) -> bool:
        is_word = re.fullmatch(r"[A-Z]?[a-z]{1,8}|[A-Z]{1,8}|[\d.]{1,8}", value)
        if len(value) < SHORTEST or (is_word and len(value) <= 8 and not names_a_credential(key)):
            return True
        return self.has(value)


def _names_in(data: Any) -> Iterator[str]:
    if isinstance(data, list):
        for item in data:
            yield from _names_in(item)
    elif isinstance(data, dict):
        if data.get("kind") == "began":
            yield from data["lab"].values()
            scripts = [
                data.get("setup_library", ""),
                *(s["script"] for s in data.get("setup") or []),
            ]
            yield from re.findall(r"[\w./-]+", "\n".join(scripts))
        if data.get("kind") == "fault-began" and data["name"] != "shell":
            yield from re.findall(r"[\w./-]+", "\n".join(data["scripts"].values()))
        for key, item in data.items():
            if not is_opaque(key):
                yield key
            if not isinstance(item, str):
                # A Secret may have a key called `name`.
                is_data = data.get("kind") == "Secret" and key in ("data", "stringData")
                yield from _names_in(None if is_data else item)
            elif key in _NAMING and not is_opaque(item):
                yield item
