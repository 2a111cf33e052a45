"""The Kubernetes API as plain JSON, reached from the host: kubectl in a guest takes seconds."""

import base64
import json
import socket
import ssl
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

import httpx

from kubefault.errors import KubefaultError, unknown_word
from kubefault.judge.history import Json

_REQUEST_SECONDS = 30


class ApiError(KubefaultError):
    """`status` is the HTTP status, or None if the server could not be reached."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


@dataclass(frozen=True)
class Resource:
    api_version: str
    kind: str
    plural: str
    namespaced: bool

    @property
    def root(self) -> str:
        return _root(self.api_version)

    def path(self, namespace: str | None = None, name: str | None = None) -> str:
        scope = f"/namespaces/{quote(namespace, safe='')}" if namespace and self.namespaced else ""
        return f"{self.root}{scope}/{self.plural}" + (f"/{quote(name, safe='')}" if name else "")


PODS = Resource("v1", "Pod", "pods", namespaced=True)
LEASES = Resource("coordination.k8s.io/v1", "Lease", "leases", namespaced=True)


class Line:
    """The connection of one watch. If it is cut, the watch raises as if the server had gone."""

    def __init__(self) -> None:
        self._link: socket.socket | None = None
        self._is_cut = False

    def connect(self, stream: httpx.Response) -> None:
        self._link = stream.extensions["network_stream"].get_extra_info("socket")
        if self._is_cut:
            self.cut()

    def cut(self) -> None:
        self._is_cut = True
        if self._link is not None:
            with suppress(OSError):
                socket.socket.shutdown(self._link, socket.SHUT_RDWR)  # beneath TLS, which is in use


class Api:
    def __init__(self, kubeconfig: Json) -> None:
        self.kubeconfig = kubeconfig
        cluster, user = kubeconfig["clusters"][0]["cluster"], kubeconfig["users"][0]["user"]
        self._http = httpx.Client(
            base_url=cluster["server"],
            verify=_tls_context(cluster, user),
            # Before 1.28, MicroK8s's administrator has a token instead of a certificate.
            headers={"Authorization": f"Bearer {user['token']}"} if "token" in user else None,
            timeout=_REQUEST_SECONDS,
            trust_env=False,
        )
        self._discovered: dict[str, list[Json]] = {}
        self._schemas: dict[str, Json] = {}

    def close(self) -> None:
        self._http.close()

    def get(self, path: str) -> Json:
        return self._request("GET", path)

    def versions(self, resource: Resource, seconds: float = _REQUEST_SECONDS) -> Json:
        """A listing with metadata alone, which is as recent as the server's storage."""
        accept = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1"
        return self._request("GET", resource.path(), headers={"Accept": accept}, timeout=seconds)

    def schema(self, resource: Resource) -> Json:
        """The OpenAPI document of its group."""
        if resource.root not in self._schemas:
            self._schemas[resource.root] = self.get(f"/openapi/v3{resource.root}")
        return self._schemas[resource.root]

    def ensure_ready(self) -> None:
        """A server that is still starting answers, but refuses even its administrator."""
        try:
            self._http.get("/readyz").raise_for_status()
        except httpx.HTTPError as error:
            raise ApiError(f"the API server is not ready: {error}") from error

    def create(self, path: str, body: Json) -> Json:
        return self._request("POST", path, json=body)

    def delete(self, path: str) -> None:
        self._request("DELETE", path)

    def apply(self, manifest: Json) -> None:
        resource = self.resource(manifest["kind"], manifest["apiVersion"])
        metadata = manifest["metadata"]
        self._request(
            "PATCH",
            resource.path(metadata.get("namespace", "default"), metadata["name"]),
            params={"fieldManager": "kubefault", "force": "true", "fieldValidation": "Strict"},
            headers={"Content-Type": "application/apply-patch+yaml"},
            content=json.dumps(manifest),
        )

    def watch(
        self, resource: Resource, since_version: str, seconds: int, line: Line
    ) -> Iterator[Json]:
        """The changes after a version, until the server ends the watch `seconds` later."""
        query = {"watch": "1", "resourceVersion": since_version, "timeoutSeconds": str(seconds)}
        timeout = httpx.Timeout(_REQUEST_SECONDS, read=seconds + _REQUEST_SECONDS)
        try:
            with self._http.stream("GET", resource.path(), params=query, timeout=timeout) as stream:
                if stream.is_error:
                    stream.read()
                    raise _refusal(stream)
                line.connect(stream)
                for change in map(json.loads, stream.iter_lines()):
                    if change["type"] == "ERROR":
                        raise ApiError(change["object"]["message"], change["object"]["code"])
                    yield change
        except (httpx.HTTPError, json.JSONDecodeError) as error:
            raise ApiError(f"the API server is not answering: {error}") from error

    def resource(self, word: str, api_version: str | None = None) -> Resource:
        """The resource that kubectl would take `word` for: a kind, a plural or a short name."""
        known = []
        for version in [api_version] if api_version else self._api_versions():
            for found in self._resources(version):
                names = [found["kind"].lower(), found["name"], *found.get("shortNames", [])]
                if word.lower() in names:
                    return Resource(version, found["kind"], found["name"], found["namespaced"])
                known.append(names[0])
        self._discovered.clear()  # a later step may define it
        raise ApiError(unknown_word("kind", word, known), 404)

    def _api_versions(self) -> Iterator[str]:
        yield "v1"
        for group in self.get("/apis")["groups"]:
            yield group["preferredVersion"]["groupVersion"]

    def _resources(self, api_version: str) -> list[Json]:
        if (resources := self._discovered.get(api_version)) is None:
            listed = self.get(_root(api_version))["resources"]
            resources = self._discovered[api_version] = [r for r in listed if "/" not in r["name"]]
        return resources

    def _request(self, method: str, path: str, **options: Any) -> Json:
        try:
            response = self._http.request(method, path, **options)
        except httpx.HTTPError as error:
            raise ApiError(f"the API server is not answering: {error}") from error
        if response.is_error:
            raise _refusal(response)
        body: Json = response.json()
        return body


def _root(api_version: str) -> str:
    return "/api/v1" if api_version == "v1" else f"/apis/{api_version}"


def _refusal(response: httpx.Response) -> ApiError:
    try:
        message = response.json()["message"]
    except (ValueError, KeyError):
        message = f"{response.request.url.path}: {response.text.strip()}"
    return ApiError(message, response.status_code)


def _tls_context(cluster: Json, user: Json) -> ssl.SSLContext:
    authority = base64.b64decode(cluster["certificate-authority-data"]).decode()
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.load_verify_locations(cadata=authority)
    if "token" in user:
        return context
    # The ssl module takes a client certificate only from a file.
    with tempfile.NamedTemporaryFile() as identity:
        for part in ("client-certificate-data", "client-key-data"):
            identity.write(base64.b64decode(user[part]))
        identity.flush()
        context.load_cert_chain(identity.name)
    return context
