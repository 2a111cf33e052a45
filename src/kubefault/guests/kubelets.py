"""A release of the kubelet, for a node of any architecture."""

import re
from dataclasses import replace
from pathlib import Path

from kubefault.guests.conda import kubernetes_binaries
from kubefault.guests.systems import ARCHITECTURE
from kubefault.host.cache import cached
from kubefault.host.download import Download, fetch, text_if_any
from kubefault.host.environment import setting


def kubelet_for(version: str, architecture: str) -> Path:
    """Upstream's own, where conda-forge has no build. `architecture` is as dpkg spells it."""
    if architecture == ARCHITECTURE.debian:
        return kubernetes_binaries(version) / "kubelet"
    source = setting("DOWNLOADS", "https://dl.k8s.io")
    download = Download(
        f"the kubelet {version} for {architecture}",
        f"{source}/release/v{version}/bin/linux/{architecture}/kubelet",
        "set KUBEFAULT_DOWNLOADS",
    )

    def build(folder: Path) -> None:
        sums = text_if_any(replace(download, url=f"{download.url}.sha256"))
        if not (checksum := re.match(r"[0-9a-f]{64}\b", sums)):
            raise download.failure("there is no such release")
        fetch(download, folder / "kubelet", checksum[0])

    return cached(f"kubelet-{version}-{architecture}", [], build) / "kubelet"
