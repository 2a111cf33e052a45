"""containerd: Debian's builds where it has the release, and otherwise upstream's archives."""

import re
import shlex
import tarfile
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from kubefault.errors import LabError
from kubefault.guests import debian, debian_packages
from kubefault.guests.systems import ARCHITECTURE, Guest
from kubefault.host.bundled import PROVISIONING
from kubefault.host.cache import cached
from kubefault.host.download import Download, fetch, text_if_any
from kubefault.host.environment import setting
from kubefault.node.layout import RuntimeLayout
from kubefault.runtimes.base import Runtime
from kubefault.schema.versions import in_range, newest_of, version_key

RELEASE_SCRIPT = Path(__file__).with_name("containerd-release.sh")

_SUITES = ("forky", "trixie", "bookworm")


class Containerd(Runtime):
    name = "containerd"
    scripts = PROVISIONING / "containerd"
    usual_versions = ("1.7", "2.1", "1.6")
    repository = "https://github.com/containerd/containerd"
    capabilities = frozenset({"containerd"})
    issue_form = Path(__file__).with_name("containerd-issue.md.jinja")
    layout = RuntimeLayout(
        unit="containerd.service",
        socket="/run/containerd/containerd.sock",
        socket_variable="CONTAINERD_ADDRESS",
        config="/etc/containerd/config.toml",
        process="containerd",
        shim="containerd-shim-runc-v2",
        list_containers="ctr --timeout 20s --connect-timeout 5s -n k8s.io tasks list",
        default_profile="cri-containerd.apparmor.d",
    )

    @property
    def library(self) -> str:
        here = Path(__file__)
        editor = f"EDIT_TOML={shlex.quote(here.with_name('edit-toml.pl').read_text())}"
        return "\n".join([editor, RELEASE_SCRIPT.read_text(), here.with_suffix(".sh").read_text()])

    def releases(self, guest: Guest) -> list[str]:
        found = dict(_debians()) if guest.is_built_here else self._upstreams()
        return sorted(found, key=version_key)

    def programs(self, version: str, architecture: str = ARCHITECTURE.debian) -> Path:
        others = []
        has_debians = architecture == ARCHITECTURE.debian and not debian.build_obstacle()
        for release, folder in _debians() if has_debians else ():
            if in_range(release, version):
                return folder
            others.append(release)
        try:
            built = cached(
                f"containerd-{version}",
                [architecture],
                partial(self._unpack, version, architecture),
            )
        except LabError as error:
            raise LabError(
                f"{error}\nDebian has {', '.join(others)}." if others else error
            ) from error
        return built / "bin"

    def download(self, version: str) -> Download:
        # Before the guest is up, so any architecture's file has to do.
        return (
            self._tags if version.count(".") == 1 else self._sums_of(version, ARCHITECTURE.debian)
        )

    @property
    def _source(self) -> str:
        return setting("CONTAINERD_RELEASES", self.repository)

    @property
    def _tags(self) -> Download:
        url = f"{self._source}/info/refs?service=git-upload-pack"
        return Download(
            "the list of containerd's releases", url, "set KUBEFAULT_CONTAINERD_RELEASES"
        )

    def _sums_of(self, version: str, architecture: str) -> Download:
        file = f"containerd-{version}-linux-{architecture}.tar.gz.sha256sum"
        url = f"{self._source}/releases/download/v{version}/{file}"
        return replace(self._tags, what=f"containerd {version}", url=url)

    def _upstreams(self) -> set[str]:
        return set(
            re.findall(r"refs/tags/v(\d+\.\d+\.\d+)$", text_if_any(self._tags), re.MULTILINE)
        )

    def _unpack(self, wanted: str, architecture: str, folder: Path) -> None:
        version = wanted if wanted.count(".") == 2 else newest_of(wanted, self._upstreams())
        sums = self._sums_of(version or wanted, architecture)
        if not (checksum := version and re.match(r"[0-9a-f]{64}\b", text_if_any(sums))):
            raise LabError(f"{self._source} has no release {wanted}")
        archive = folder / "release.tar.gz"
        fetch(replace(sums, url=sums.url.removesuffix(".sha256sum")), archive, checksum[0])
        _extract_programs(archive, folder / "bin")
        archive.unlink()


def _extract_programs(archive: Path, folder: Path) -> None:
    """Not with `extractall`, which is safe only with a filter that Debian 12's Python lacks."""
    folder.mkdir()
    with tarfile.open(archive) as release:
        for member in release:
            if member.isfile() and (content := release.extractfile(member)):
                program = folder / Path(member.name).name
                program.write_bytes(content.read())
                program.chmod(0o755)


def _debians() -> Iterator[tuple[str, Path]]:
    for suite in _SUITES:
        package = debian_packages.unpacked(suite, "containerd")
        yield re.split(r"[~+-]", (package / "version").read_text())[0], package / "usr/bin"
