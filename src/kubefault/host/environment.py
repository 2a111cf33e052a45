"""Settings of the place where a lab runs, from the environment. lab/Vagrantfile reads them too."""

import os
import re
from pathlib import Path

from kubefault.errors import LabError

_FOR_GUESTS = ("CONTAINERD_RELEASES", "DOWNLOADS", "MICROK8S", "PROXY", "REGISTRY_MIRROR")
_LOOPBACK = re.compile(r"(?<=[/@])(localhost|127\.0\.0\.1)(?=[:/]|$)")
# Where a guest finds this host's loopback, under QEMU and VirtualBox.
_HOST_FROM_GUEST = "10.0.2.2"


def setting(name: str, default: str = "") -> str:
    return (os.environ.get(f"KUBEFAULT_{name}") or default).rstrip("/")


def subnet() -> str:
    prefix = setting("SUBNET", "192.168.56")
    if not re.fullmatch(r"\d{1,3}\.\d{1,3}\.\d{1,3}", prefix):
        raise LabError(f"KUBEFAULT_SUBNET is {prefix!r}, and should be like 192.168.56")
    return prefix


def private_address(number: int) -> str:
    return f"{subnet()}.{10 + number}"


def payload_folder() -> Path | None:
    """What the user hands in, so that a guest need not fetch it."""
    if not (chosen := setting("PAYLOAD")):
        return None
    if not (folder := Path(chosen).expanduser()).is_dir():
        raise LabError(f"KUBEFAULT_PAYLOAD is {chosen}, which is not a folder")
    return folder


def download_settings() -> dict[str, str]:
    """As the provisioning scripts take them."""
    return {f"KUBEFAULT_{n}": _LOOPBACK.sub(_HOST_FROM_GUEST, setting(n), 1) for n in _FOR_GUESTS}


def settings_on_loopback() -> list[str]:
    return [f"KUBEFAULT_{name}" for name in _FOR_GUESTS if _LOOPBACK.search(setting(name))]
