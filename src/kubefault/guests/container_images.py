"""Container images assembled from files at hand, so that a lab needs no registry."""

import json
import tarfile
from collections.abc import Sequence
from pathlib import Path

from kubefault.guests.systems import ARCHITECTURE
from kubefault.host.archive import add_bytes, as_root
from kubefault.host.digests import file_sha256

_PATH = "PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"


def write_layer(layer: Path, binary: Path, folder: str = "usr/local/bin/") -> Path:
    with tarfile.open(layer, "w") as archive:
        archive.add(binary, folder + binary.name, filter=as_root)
    return layer


def write_image(
    image: Path, tags: Sequence[str], layers: Sequence[Path], command: Sequence[str] = ()
) -> None:
    """Write an archive in the format of `docker save`."""
    config = {
        "architecture": ARCHITECTURE.debian,
        "os": "linux",
        "config": {"Env": [_PATH], "Cmd": list(command)},
        "rootfs": {"type": "layers", "diff_ids": [f"sha256:{file_sha256(p)}" for p in layers]},
    }
    manifest = {"Config": "config.json", "RepoTags": tags, "Layers": [p.name for p in layers]}
    with tarfile.open(image, "w") as archive:
        add_bytes(archive, "manifest.json", json.dumps([manifest]).encode())
        add_bytes(archive, "config.json", json.dumps(config).encode())
        for layer in layers:
            archive.add(layer, layer.name, filter=as_root)
