"""The images that the project assembles, laid out as the files of a read-only registry."""

import hashlib
import json
import tarfile
import tempfile
from pathlib import Path

from kubefault.guests.debian import base_guest
from kubefault.guests.payload import write_images
from kubefault.host.cache import cached

MANIFEST = "application/vnd.oci.image.manifest.v1+json"
CONFIG = "application/vnd.oci.image.config.v1+json"
LAYER = "application/vnd.oci.image.layer.v1.tar"


def registry(binaries, version):
    """A folder with a manifest for each image's name, and a file for each digest."""
    guest = base_guest("debian-13")

    def build(folder):
        with tempfile.TemporaryDirectory(dir=folder) as archives:
            write_images(guest, binaries, version, Path(archives))
            for path in Path(archives).glob("*/*.tar"):
                with tarfile.open(path) as archive:
                    (folder / path.stem).write_bytes(manifest_of(archive, folder))

    return cached("registry", [binaries.name, guest.host_key], build)


def manifest_of(archive, folder):
    def store(content, media_type):
        digest = f"sha256:{hashlib.sha256(content).hexdigest()}"
        (folder / digest).write_bytes(content)
        return {"mediaType": media_type, "digest": digest, "size": len(content)}

    [listing] = json.load(archive.extractfile("manifest.json"))
    manifest = {
        "schemaVersion": 2,
        "mediaType": MANIFEST,
        "config": store(archive.extractfile(listing["Config"]).read(), CONFIG),
        "layers": [store(archive.extractfile(name).read(), LAYER) for name in listing["Layers"]],
    }
    store(content := json.dumps(manifest).encode(), MANIFEST)
    return content
