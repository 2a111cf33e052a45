"""What a `traffic:` step sends, and where to."""

import re
from dataclasses import dataclass
from ipaddress import IPv4Address
from typing import Self
from urllib.parse import urlsplit

from pydantic import Field, model_validator

from kubefault.judge.selection import Pods
from kubefault.schema import Model, ObjectName, Seconds, Text, problem

_LABEL = r"[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?"
_HOST = rf"{_LABEL}(\.{_LABEL})*"
_EXAMPLES = {"http": "http://web:8080/", "tcp": "db:5432", "udp": "statsd:8125", "dns": "web"}


@dataclass(frozen=True)
class Destination:
    """`asked` is the path of an HTTP request, or the name in a DNS one."""

    protocol: str
    host: str
    port: int
    asked: str = ""


class TrafficOptions(Model):
    name: ObjectName
    http: Text | None = None
    tcp: Text | None = None
    udp: Text | None = None
    dns: Text | None = None
    from_: Pods | None = Field(None, alias="from")
    rate: float = Field(5, ge=0.1, le=100, description="Requests a second.")
    timeout: Seconds = Field(5, le=30)

    @model_validator(mode="after")
    def _has_a_destination(self) -> Self:
        if len(self._given) != 1:
            raise problem(f"traffic takes exactly one of {', '.join(_EXAMPLES)}")
        [(protocol, text)] = self._given.items()
        try:
            _destination(protocol, text)
        except ValueError:
            raise problem(f"{text!r} is not like {_EXAMPLES[protocol]}", protocol) from None
        return self

    @property
    def destination(self) -> Destination:
        [(protocol, text)] = self._given.items()
        return _destination(protocol, text)

    @property
    def environment(self) -> dict[str, str]:
        to = self.destination
        return {
            "PROTOCOL": to.protocol,
            "HOST": to.host,
            "PORT": str(to.port),
            "ASKED": to.asked,
            "EVERY": f"{1 / self.rate:g}",
            "TIMEOUT": f"{self.timeout:g}",
        }

    @property
    def _given(self) -> dict[str, str]:
        return {key: text for key in _EXAMPLES if (text := getattr(self, key)) is not None}


def _destination(protocol: str, text: str) -> Destination:
    if protocol == "dns":
        if not re.fullmatch(rf"{_HOST}\.?", text):
            raise ValueError(text)
        return Destination(protocol, "kube-dns.kube-system", 53, _whole_name(text))
    url = urlsplit(text if "://" in text else f"{protocol}://{text}")
    is_http = protocol == "http"
    host, port = url.hostname or "", 80 * is_http if url.port is None else url.port
    path = url.path + f"?{url.query}" * bool(url.query)
    is_sound = re.fullmatch(r"[!-~]*" if is_http else "", path) and "@" not in url.netloc
    if re.fullmatch(r"[\d.]+", host):
        IPv4Address(host)
    if not (url.scheme == protocol and re.fullmatch(_HOST, host) and port and is_sound):
        raise ValueError(text)
    return Destination(protocol, host, port, path or "/" * is_http)


def _whole_name(name: str) -> str:
    """As a pod of the default namespace would complete it."""
    if name.endswith((".", ".cluster.local")):
        return name.removesuffix(".")
    short = name.removesuffix(".svc")
    return f"{short}{'.default' * ('.' not in short)}.svc.cluster.local"
