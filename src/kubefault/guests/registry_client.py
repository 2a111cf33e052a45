"""Reading one repository of a container registry, as nobody in particular."""

import hashlib
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import BinaryIO
from urllib.request import parse_http_list, parse_keqv_list

import httpx

from kubefault.errors import LabError
from kubefault.guests.image_names import DOCKER_HUB, ImageName
from kubefault.host.download import Download
from kubefault.host.environment import setting

_MIRRORED = (DOCKER_HUB, "quay.io", "registry.k8s.io")
_SILENCE_SECONDS = 30
_PULL_SECONDS = 3 * 3600
_INSTEAD = "name an archive from `docker save`, or set KUBEFAULT_REGISTRY_MIRROR or KUBEFAULT_PROXY"
_REFUSED = "check its name and tag; for a private image, name an archive from `docker save`"


class Repository:
    def __init__(self, image: ImageName) -> None:
        self._image = image
        mirror = setting("REGISTRY_MIRROR") if image.registry in _MIRRORED else ""
        self._server = mirror or _server_of(image.registry)
        # How containerd tells a mirror which registry it stands for.
        self._query = {"ns": image.registry} if mirror else {}
        self._authorization: dict[str, str] = {}
        self._deadline = time.monotonic() + _PULL_SECONDS
        self._http = httpx.Client(
            follow_redirects=True, timeout=_SILENCE_SECONDS, proxy=setting("PROXY") or None
        )

    def close(self) -> None:
        self._http.close()

    def failure(self, why: str) -> LabError:
        return LabError(f"cannot pull {self._image} from {self._server}: {why}")

    def copy(
        self,
        path: str,
        file: BinaryIO,
        *,
        digest: str,
        most_bytes: int,
        accept: str = "*/*",
        advance: Callable[[int], None] = lambda _: None,
    ) -> None:
        """With no `digest`, it is checked against the one that the server gives, if any."""
        with self._opened(path, accept) as response:
            digest = digest or response.headers.get("Docker-Content-Digest", "")
            checksum = hashlib.new("sha512" if digest.startswith("sha512:") else "sha256")
            for chunk in response.iter_bytes():
                checksum.update(chunk)
                file.write(chunk)
                advance(len(chunk))
                if file.tell() > most_bytes:
                    raise self.failure(f"{path} is longer than {most_bytes} bytes")
                if time.monotonic() > self._deadline:
                    raise self.failure(f"it took more than {_PULL_SECONDS} s")
        if digest and digest != (found := f"{checksum.name}:{checksum.hexdigest()}"):
            raise self.failure(f"{path} has the digest {found}, not {digest}")

    @contextmanager
    def _opened(self, path: str, accept: str) -> Iterator[httpx.Response]:
        try:
            # At any request, because a token may expire during a long pull.
            if (response := self._get(path, accept)).status_code == 401:
                response.close()
                self._log_in(response.headers.get("WWW-Authenticate", ""))
                response = self._get(path, accept)
            with closing(response):
                self._ensure_granted(response)
                yield response
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            download = Download(f"the image {self._image}", self._server, _INSTEAD)
            raise download.failure(error) from error

    def _get(self, path: str, accept: str) -> httpx.Response:
        url = f"{self._server}/v2/{self._image.repository}/{path}"
        headers = {"Accept": accept, "Accept-Encoding": "identity", **self._authorization}
        request = self._http.build_request("GET", url, params=self._query, headers=headers)
        return self._http.send(request, stream=True)

    def _log_in(self, challenge: str) -> None:
        scheme, _, rest = challenge.partition(" ")
        asked = parse_keqv_list([item for item in parse_http_list(rest) if item.partition("=")[2]])
        if scheme.lower() != "bearer" or "realm" not in asked:
            raise self.failure(f"it asks for a password; {_REFUSED}")
        query = {"scope": f"repository:{self._image.repository}:pull"}
        query |= {key: asked[key] for key in ("service", "scope") if key in asked}
        response = self._http.get(httpx.URL(asked["realm"]).copy_merge_params(query))
        self._ensure_granted(response)
        try:
            granted = response.json()
            token = granted.get("token") or granted["access_token"]
        except (ValueError, AttributeError, KeyError):
            raise self.failure(f"{asked['realm']} gave no token") from None
        self._authorization = {"Authorization": f"Bearer {token}"}

    def _ensure_granted(self, response: httpx.Response) -> None:
        if not response.is_success:
            is_refusal = response.status_code in (401, 403, 404)
            advice = _REFUSED if is_refusal else f"try again later, or {_INSTEAD}"
            raise self.failure(f"{response.status_code} {response.reason_phrase}; {advice}")


def _server_of(registry: str) -> str:
    if registry.partition(":")[0] in ("localhost", "127.0.0.1"):
        return f"http://{registry}"
    return f"https://{'registry-1.docker.io' if registry == DOCKER_HUB else registry}"
