"""Where Debian's packages come from, and the keys that vouch for them."""

import os
import shutil
from pathlib import Path

import httpx

from kubefault.errors import LabError
from kubefault.images import programs
from kubefault.images.cache import cached, file_sha256
from kubefault.progress import stage

_HOST_KEYRINGS = Path("/usr/share/keyrings")
_KEYRING = "debian-archive-keyring.gpg"
_PACKAGE = "pool/main/d/debian-archive-keyring/debian-archive-keyring_2025.1_all.deb"
_PACKAGE_SHA256 = "9ea7778e443144ca490668737a8ab22dd3e748bb99e805e22ec055abeb3c7fac"


def debian_mirror() -> str:
    return os.environ.get("KUBEFAULT_DEBIAN_MIRROR", "http://deb.debian.org/debian").rstrip("/")


def keyring_for(suite: str) -> Path:
    """The user's keyring, else the host's if it knows the suite, else a pinned download."""
    if chosen := os.environ.get("KUBEFAULT_DEBIAN_KEYRING"):
        return Path(chosen)
    if any(_HOST_KEYRINGS.glob(f"debian-archive-{suite}-automatic.*")):
        return _HOST_KEYRINGS / _KEYRING
    return cached("debian-keyring", [_PACKAGE_SHA256], _download) / _KEYRING


def _download(folder: Path) -> None:
    url = f"{debian_mirror()}/{_PACKAGE}"
    package, unpacked = folder / "keyring.deb", folder / "unpacked"
    with stage("fetching Debian's archive keys"):
        try:
            response = httpx.get(url, follow_redirects=True, timeout=30).raise_for_status()
        except httpx.HTTPError as error:
            raise LabError(
                f"cannot fetch {url}: {error}\n"
                "Set KUBEFAULT_DEBIAN_KEYRING to a current Debian archive keyring instead."
            ) from error
    package.write_bytes(response.content)
    if file_sha256(package) != _PACKAGE_SHA256:
        raise LabError(f"{url} does not have the SHA-256 {_PACKAGE_SHA256}")
    programs.run("dpkg-deb", "--extract", package, unpacked)
    shutil.copyfile(unpacked / "usr/share/keyrings" / _KEYRING, folder / _KEYRING)
