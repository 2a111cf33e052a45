"""Downloads that are verified, and that fail early, naming a way to do without them."""

import hashlib
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx

from kubefault.errors import LabError
from kubefault.host.environment import setting
from kubefault.progress import HEARTBEAT_SECONDS, log

_SILENCE_SECONDS = 15
_DOWNLOAD_SECONDS = 3 * 3600
_ALGORITHMS = {64: "sha256", 128: "sha512"}


@dataclass(frozen=True)
class Download:
    """With `any_answer`, `url` only stands for a server, which may well refuse it."""

    what: str
    url: str
    instead: str
    any_answer: bool = False

    def failure(self, why: object) -> LabError:
        return LabError(
            f"cannot fetch {self.what} from {self.url}: {why}\nOffline, {self.instead}."
        )


def is_url(source: str) -> bool:
    return source.startswith(("http://", "https://"))


def ensure_reachable(downloads: Sequence[Download]) -> None:
    """Ask from the host, where a missing network shows in seconds and not after a boot."""

    def obstacle(download: Download) -> str:
        try:
            with _opened(download) as response:
                refused = response.is_error and not download.any_answer
                return str(download.failure(_status(response))) if refused else ""
        except LabError as error:
            return str(error)

    with ThreadPoolExecutor() as pool:
        remote = [download for download in downloads if is_url(download.url)]
        if obstacles := list(filter(None, pool.map(obstacle, remote))):
            raise LabError("\n".join(obstacles))


def text_if_any(download: Download) -> str:
    with _opened(download) as response:
        return response.read().decode(errors="replace") if response.is_success else ""


def fetch(download: Download, target: Path, checksum: str) -> None:
    """`checksum` is SHA-256 or SHA-512, in hexadecimal."""
    algorithm = hashlib.new(_ALGORITHMS[len(checksum)])
    log.info("fetching %s from %s ...", download.what, download.url)
    started = reported = time.monotonic()
    with _opened(download) as response, target.open("wb") as file:
        if not response.is_success:
            raise download.failure(_status(response))
        for chunk in response.iter_bytes():
            algorithm.update(chunk)
            file.write(chunk)
            if (now := time.monotonic()) > started + _DOWNLOAD_SECONDS:
                raise download.failure(f"it took more than {_DOWNLOAD_SECONDS} s")
            if now > reported + HEARTBEAT_SECONDS:
                reported = now
                log.info("%9s%d MB so far", "", file.tell() // 10**6)
    if algorithm.hexdigest() != checksum.lower():
        raise LabError(
            f"{download.url} has the {algorithm.name} {algorithm.hexdigest()}, not {checksum}"
        )


@contextmanager
def _opened(download: Download) -> Iterator[httpx.Response]:
    try:
        with httpx.stream(
            "GET",
            download.url,
            follow_redirects=True,
            timeout=_SILENCE_SECONDS,
            proxy=setting("PROXY") or None,
        ) as response:
            yield response
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise download.failure(error) from error


def _status(response: httpx.Response) -> str:
    return f"{response.status_code} {response.reason_phrase}"
