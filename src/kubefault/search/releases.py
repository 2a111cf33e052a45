"""The releases of Kubernetes that a lab can get, and those that lie between two of them."""

import re

from kubefault.errors import InvalidInput
from kubefault.guests import conda
from kubefault.host.download import Download, text_if_any
from kubefault.host.environment import setting
from kubefault.scenario.requirements import Limits
from kubefault.settings import LabSpec, version_key

_RANGE = re.compile(r"v?(1\.\d+(?:\.\d+)?)\.\.v?(1\.\d+(?:\.\d+)?)")


def ends_of(versions: str) -> tuple[str, str]:
    if not (found := _RANGE.fullmatch(versions.strip())):
        raise InvalidInput(f"--kubernetes: {versions!r} is not a range such as 1.29.4..1.34.3")
    oldest, newest = sorted(found.groups(), key=version_key)
    return oldest, newest


def releases_for(spec: LabSpec, oldest: str, newest: str) -> list[str]:
    if spec.distro == "microk8s":
        raise InvalidInput("microk8s has channels, not releases; bisect with --distro=labsnap")
    if spec.is_built_here:
        known = conda.available_versions()
    else:
        minors = range(version_key(oldest)[1], version_key(newest)[1] + 1)
        known = [release for minor in minors for release in _published(minor)]
    limits = Limits(kubernetes=[f"{oldest}..{newest}"])
    return [release for release in known if limits.allows("kubernetes", release)]


def are_adjacent(before: str, after: str) -> bool:
    """A minor's first release follows the previous minor's first: patches are on branches."""
    (_, minor, patch), following = version_key(before), version_key(after)[1:]
    return following == (minor, patch + 1) or (patch == 0 and following == (minor + 1, 0))


def _published(minor: int) -> list[str]:
    marker = Download(
        f"the newest release of 1.{minor}",
        f"{setting('DOWNLOADS', 'https://dl.k8s.io')}/release/stable-1.{minor}.txt",
        "set KUBEFAULT_DOWNLOADS, or use --os=debian-13, whose releases are conda-forge's",
    )
    newest = re.fullmatch(rf"v1\.{minor}\.(\d+)\s*", text_if_any(marker))
    return [f"1.{minor}.{patch}" for patch in range(int(newest[1]) + 1)] if newest else []
