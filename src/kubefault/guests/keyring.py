"""Where Debian's packages come from, and the keys that vouch for them."""

import os
import shutil
from pathlib import Path

from kubefault.host import programs
from kubefault.host.cache import cached
from kubefault.host.download import Download, fetch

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
    package, unpacked = folder / "keyring.deb", folder / "unpacked"
    instead = "set KUBEFAULT_DEBIAN_KEYRING to a current Debian archive keyring"
    keys = Download("Debian's archive keys", f"{debian_mirror()}/{_PACKAGE}", instead)
    fetch(keys, package, _PACKAGE_SHA256)
    programs.run("dpkg-deb", "--extract", package, unpacked)
    shutil.copyfile(unpacked / "usr/share/keyrings" / _KEYRING, folder / _KEYRING)
