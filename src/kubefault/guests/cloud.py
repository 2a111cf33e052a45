"""Cloud images: Ubuntu's own, or any other that has cloud-init, systemd-networkd and apt."""

import json
import re
from dataclasses import replace
from pathlib import Path

from kubefault.errors import LabError
from kubefault.guests.systems import ARCHITECTURE, Guest
from kubefault.host import programs
from kubefault.host.cache import cached
from kubefault.host.download import Download, fetch, is_url, text_if_any
from kubefault.host.environment import setting
from kubefault.host.resources import GB

_CODENAMES = {"ubuntu-24.04": "noble", "ubuntu-22.04": "jammy"}
_CHECKSUM = r"[0-9a-fA-F]{64}|[0-9a-fA-F]{128}"
_LEAST_BYTES = 20 * 2**30


def image_source(guest: Guest) -> str:
    if guest.image:
        return guest.image
    codename = _CODENAMES[guest.os]
    mirror = setting("UBUNTU_IMAGES", "https://cloud-images.ubuntu.com")
    return f"{mirror}/{codename}/current/{codename}-server-cloudimg-{ARCHITECTURE.debian}.img"


def cloud_image(source: str) -> Path:
    """The image as qcow2, with room to grow. A URL keeps meaning what it meant first."""
    local = None if is_url(source) else Path(source).expanduser()
    if local and not local.is_file():
        raise LabError(f"the image {source} is neither a file nor an http(s) URL")

    def build(folder: Path) -> None:
        original = local or folder / "download"
        if not local:
            _download(source, original)
        _convert(original.resolve(), folder / "disk.qcow2")
        (folder / "download").unlink(missing_ok=True)

    return cached("cloud-image", [local or source], build, room=4 * GB) / "disk.qcow2"


def checksum_in(sums: str, file_name: str) -> str:
    """From the output of sha256sum or sha512sum, which marks a binary file with `*`."""
    found = re.search(rf"^({_CHECKSUM}) [ *]{re.escape(file_name)}\r?$", sums, re.MULTILINE)
    return found[1] if found else ""


def _download(source: str, target: Path) -> None:
    url, _, fragment = source.partition("#")
    instead = "give --lab-image a file, or use --lab-os=debian-13, which is built here"
    image = Download("the cloud image", url, instead)
    given = re.fullmatch(rf"sha(?:256|512)=({_CHECKSUM})", fragment)
    if fragment and not given:
        raise LabError(f"#{fragment} is not like #sha256=<64 hexadecimal digits>")
    fetch(image, target, given[1] if given else _published_checksum(image))


def _published_checksum(image: Download) -> str:
    folder, _, file_name = image.url.rpartition("/")
    for listing in ("SHA256SUMS", "SHA512SUMS"):
        sums = text_if_any(replace(image, url=f"{folder}/{listing}"))
        if checksum := checksum_in(sums, file_name):
            return checksum
    raise image.failure(
        "no SHA256SUMS or SHA512SUMS beside it lists it; if the URL is right, add #sha256=<sum>"
    )


def _convert(original: Path, target: Path) -> None:
    info = json.loads(programs.run("qemu-img", "info", "--output=json", original))
    if "backing-filename" in info:
        raise LabError(f"the image depends on {info['backing-filename']}; give a complete one")
    programs.run(
        "qemu-img", "convert", "-f", info["format"], "-O", "qcow2", original, target, seconds=1800
    )
    if info["virtual-size"] < _LEAST_BYTES:
        programs.run("qemu-img", "resize", target, str(_LEAST_BYTES))
