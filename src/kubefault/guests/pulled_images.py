"""An image that is named, pulled once on the host into an archive that a runtime can import."""

import hashlib
import io
import json
import re
import tarfile
import time
from contextlib import closing
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

from kubefault.guests.image_names import DIGEST, ImageName
from kubefault.guests.registry_client import Repository
from kubefault.guests.systems import ARCHITECTURE
from kubefault.host.archive import add_bytes
from kubefault.host.cache import cached, ensure_room
from kubefault.progress import log, stage

_OCI_MANIFEST = "application/vnd.oci.image.manifest.v1+json"
_ACCEPTED = (
    _OCI_MANIFEST,
    "application/vnd.oci.image.index.v1+json",
    "application/vnd.docker.distribution.manifest.v2+json",
    "application/vnd.docker.distribution.manifest.list.v2+json",
)
_LARGEST_MANIFEST = 4 * 2**20
_REPORT_SECONDS = 10


class _Platform(BaseModel):
    os: str = "unknown"
    architecture: str = "unknown"
    variant: str = ""

    def __str__(self) -> str:
        return f"{self.os}/{self.architecture}"


class _Descriptor(BaseModel):
    digest: str = Field(pattern=f"^(?:{DIGEST})$")
    size: int
    platform: _Platform = _Platform()


class _Manifest(BaseModel):
    """Of one image, or a list of those for several platforms."""

    media_type: str = Field(_OCI_MANIFEST, alias="mediaType")
    manifests: list[_Descriptor] = []
    config: _Descriptor | None = None
    layers: list[_Descriptor] = []


_GUEST = str(_Platform(os="linux", architecture=ARCHITECTURE.debian))


def pulled(image: ImageName) -> Path:
    """A tag stays what it was first, so later runs work offline and on the same bytes."""
    name = re.sub(r"[^\w.-]", "_", f"{Path(image.repository).name}_{image.tag or 'pinned'}")[:80]

    def build(folder: Path) -> None:
        with stage(f"pulling {image}"), closing(Repository(image)) as repository:
            try:
                _write_archive(image, repository, folder / f"{name}.tar")
            except ValidationError:
                raise repository.failure("its answer is not an OCI or Docker image") from None

    return cached(f"pulled-{name}", [*image.references, _GUEST], build) / f"{name}.tar"


def _write_archive(image: ImageName, repository: Repository, file: Path) -> None:
    """An OCI layout with Docker's list beside it, as `docker save` writes."""
    text = _manifest_for_the_guest(image, repository)
    manifest = _Manifest.model_validate_json(text)
    if (config := manifest.config) is None:
        raise repository.failure("its manifest is neither OCI's nor Docker's schema 2")
    blobs = {blob.digest: blob.size for blob in (config, *manifest.layers)}
    ensure_room(sum(blobs.values()) + max(blobs.values()), f"pulling {image}")
    progress, staged = _Progress(sum(blobs.values())), file.with_name("blob")
    with tarfile.open(file, "w") as archive:
        for name, content in _lists(image, text, manifest, config).items():
            add_bytes(archive, name, content)
        for digest, size in blobs.items():
            with staged.open("w+b") as blob:
                path = f"blobs/{digest}"
                repository.copy(path, blob, digest=digest, most_bytes=size, advance=progress.add)
                member = tarfile.TarInfo(_path_of(digest))
                member.size = blob.tell()
                blob.seek(0)
                archive.addfile(member, blob)
            if digest == config.digest:
                _ensure_it_fits(_Platform.model_validate_json(staged.read_bytes()), repository)
    staged.unlink()


def _manifest_for_the_guest(image: ImageName, repository: Repository) -> bytes:
    def read(reference: str, digest: str) -> bytes:
        content, path, accept = io.BytesIO(), f"manifests/{reference}", ", ".join(_ACCEPTED)
        repository.copy(path, content, digest=digest, most_bytes=_LARGEST_MANIFEST, accept=accept)
        return content.getvalue()

    text = read(image.digest or image.tag, image.digest)
    if not (listed := _Manifest.model_validate_json(text).manifests):
        return text
    if not (fitting := [each for each in listed if str(each.platform) == _GUEST]):
        others = ", ".join(sorted({str(each.platform) for each in listed}))
        raise repository.failure(f"it is for {others}, and the guest is {_GUEST}")
    # The lowest variant, because an emulated CPU lacks the newer instructions.
    chosen = min(fitting, key=lambda each: each.platform.variant)
    return read(chosen.digest, chosen.digest)


def _ensure_it_fits(platform: _Platform, repository: Repository) -> None:
    if str(platform) != _GUEST:
        raise repository.failure(f"it is for {platform}, and the guest is {_GUEST}")


def _lists(
    image: ImageName, text: bytes, manifest: _Manifest, config: _Descriptor
) -> dict[str, bytes]:
    digest = f"sha256:{hashlib.sha256(text).hexdigest()}"
    target = {"mediaType": manifest.media_type, "digest": digest, "size": len(text)}
    keys = ("io.containerd.image.name", "org.opencontainers.image.ref.name")
    named = [target | {"annotations": dict.fromkeys(keys, name)} for name in image.references]
    layers = [_path_of(layer.digest) for layer in manifest.layers]
    saved = {"Config": _path_of(config.digest), "RepoTags": image.tagged, "Layers": layers}
    lists = {
        "oci-layout": {"imageLayoutVersion": "1.0.0"},
        "index.json": {"schemaVersion": 2, "manifests": named},
        "manifest.json": [saved],
    }
    return {name: json.dumps(data).encode() for name, data in lists.items()} | {
        _path_of(digest): text
    }


def _path_of(digest: str) -> str:
    return f"blobs/{digest.replace(':', '/')}"


class _Progress:
    def __init__(self, total: int) -> None:
        self._total, self._done, self._reported = total, 0, time.monotonic()

    def add(self, size: int) -> None:
        self._done += size
        if (now := time.monotonic()) >= self._reported + _REPORT_SECONDS:
            self._reported = now
            log.info("%9s%d of %d MB", "", self._done // 10**6, self._total // 10**6)
