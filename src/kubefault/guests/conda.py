"""Kubernetes and other programs from conda-forge, checked against the channel's SHA-256 sums."""

import asyncio
import os
import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from rattler import Client, Gateway, RepoDataRecord, Subdir
from rattler.package_streaming import download_to_path, extract, extract_tar_bz2

from kubefault.errors import LabError
from kubefault.guests.systems import ARCHITECTURE
from kubefault.host.cache import cache_root, cached, entry_for
from kubefault.host.digests import file_sha256
from kubefault.host.download import Download
from kubefault.host.resources import GB
from kubefault.progress import stage
from kubefault.schema.versions import version_key

_PACKAGES = ("kubernetes-node", "kubernetes-server", "kubernetes-client")
_INDEX_SECONDS = 300
_DOWNLOAD_SECONDS = 1800


def exact_version(wanted: str) -> str:
    """A bare minor means its newest release. The answer is kept, so later runs work offline."""
    if wanted.count(".") == 2:
        return wanted

    def resolve(folder: Path) -> None:
        (folder / "version").write_text(choose_version(wanted, available_versions()))

    return (cached(f"newest-{wanted}", [], resolve) / "version").read_text()


def available_versions() -> list[str]:
    return sorted(_releases(), key=version_key)


def ensure_obtainable(wanted: str) -> None:
    version = exact_version(wanted)
    if not entry_for(f"kubernetes-{version}", _PACKAGES).exists():
        choose_version(version, available_versions())


def choose_version(wanted: str, available: list[str]) -> str:
    ordered = sorted(available, key=version_key)
    if matching := [v for v in ordered if v == wanted or v.startswith(f"{wanted}.")]:
        return matching[-1]
    older = [v for v in ordered if version_key(v) < version_key(wanted)]
    nearest = older[-2:] + ordered[len(older) :][:2]
    raise LabError(f"{_channel()} has no Kubernetes {wanted}; the nearest are {', '.join(nearest)}")


def kubernetes_binaries(version: str) -> Path:
    """A folder with kubelet, kubeadm, kubectl and the control plane."""

    def build(folder: Path) -> None:
        with stage(f"fetching Kubernetes {version} from {_channel()}"):
            releases = _releases()
            for record in releases[choose_version(version, list(releases))].values():
                _unpack_binaries(record, folder)

    return cached(f"kubernetes-{version}", _PACKAGES, build, room=2 * GB)


def programs_of(package: str, platform: str = ARCHITECTURE.conda) -> Path:
    """A folder with the programs of its newest release. It stays what it was first."""

    def build(folder: Path) -> None:
        with stage(f"fetching {package} from {_channel()}"):
            if not (records := _records([package], platform)):
                raise LabError(f"{_channel()} has no {package} for {platform}")
            _unpack_binaries(max(records, key=lambda r: (r.version, r.build_number)), folder)

    return cached(package, [platform], build)


def _channel() -> str:
    return os.environ.get("KUBEFAULT_CONDA_CHANNEL", "conda-forge")


def _records(packages: Sequence[str], platform: str) -> list[RepoDataRecord]:
    gateway = Gateway(cache_dir=cache_root() / "conda-index")
    query = gateway.query([_channel()], [Subdir(platform)], list(packages), recursive=False)
    try:
        found = asyncio.run(asyncio.wait_for(query, _INDEX_SECONDS))
    except Exception as error:  # rattler's errors share no narrower base
        instead = "set KUBEFAULT_CONDA_CHANNEL, or KUBEFAULT_CACHE to a copy of a filled cache"
        raise Download("the list of releases", _channel(), instead).failure(repr(error)) from error
    return [record for records in found for record in records]


def _releases() -> dict[str, dict[str, RepoDataRecord]]:
    """For each version that has all the packages, the newest build of each."""
    releases: dict[str, dict[str, RepoDataRecord]] = {}
    for record in sorted(_records(_PACKAGES, ARCHITECTURE.conda), key=lambda r: r.build_number):
        if re.fullmatch(r"\d+\.\d+\.\d+", str(record.version)):
            releases.setdefault(str(record.version), {})[record.name.normalized] = record
    return {version: parts for version, parts in releases.items() if len(parts) == len(_PACKAGES)}


def _unpack_binaries(record: RepoDataRecord, folder: Path) -> None:
    package, unpacked = folder / record.file_name, folder / "unpacked"
    download = download_to_path(Client(), record.url, package)
    try:
        asyncio.run(asyncio.wait_for(download, _DOWNLOAD_SECONDS))
    except Exception as error:
        raise LabError(f"cannot fetch {record.file_name}: {error!r}") from error
    if record.sha256 is None or file_sha256(package) != record.sha256.hex():
        raise LabError(f"{record.file_name} does not match the SHA-256 in the channel's index")
    if package.suffix == ".conda":
        extract(package, unpacked)
    else:
        with package.open("rb") as content:  # its annotations say paths, which it refuses
            extract_tar_bz2(content, str(unpacked))  # type: ignore[arg-type]
    for binary in (unpacked / "bin").iterdir():
        binary.rename(folder / binary.name)
    shutil.rmtree(unpacked)
    package.unlink()
