"""The releases that a lab can get, and those that lie between two of them."""

import re

from kubefault.errors import InvalidInput
from kubefault.guests import conda
from kubefault.host import environment
from kubefault.host.download import Download, text_if_any
from kubefault.lab.spec import LabSpec
from kubefault.schema.versions import in_range, version_key

_RANGE = re.compile(r"v?(\d+\.\d+(?:\.\d+)?)\.\.v?(\d+\.\d+(?:\.\d+)?)")
_EXAMPLES = {"kubernetes": "1.29.4..1.34.3", "runtime": "1.6..2.1"}


def ends_of(setting: str, versions: str) -> tuple[str, str]:
    found = _RANGE.fullmatch(versions.strip())
    if not found or (setting == "kubernetes" and any(v[:2] != "1." for v in found.groups())):
        raise InvalidInput(f"--{setting}: {versions!r} is not a range such as {_EXAMPLES[setting]}")
    oldest, newest = sorted(found.groups(), key=version_key)
    return oldest, newest


def releases_for(spec: LabSpec, setting: str, oldest: str, newest: str) -> list[str]:
    """`setting` is `kubernetes` or `runtime`."""
    parts = spec.parts
    component = "kubelet" if setting == "kubernetes" else spec.runtime
    if component in parts.distro.fixed_components:
        raise InvalidInput(
            f"{spec.distro} brings its own {component}; bisect with another --distro"
        )
    if setting == "runtime":
        known = parts.runtime.releases(parts.guest)
    elif parts.guest.is_built_here:
        known = conda.available_versions()
    else:
        minors = range(version_key(oldest)[1], version_key(newest)[1] + 1)
        known = [release for minor in minors for release in _published(minor)]
    return [release for release in known if in_range(release, f"{oldest}..{newest}")]


def are_adjacent(before: str, after: str) -> bool:
    """A minor's first release follows the previous minor's first: patches are on branches."""
    (major, minor, patch), following = version_key(before), version_key(after)
    return following == (major, minor, patch + 1) or (
        not patch and following == (major, minor + 1, 0)
    )


def _published(minor: int) -> list[str]:
    marker = Download(
        f"the newest release of 1.{minor}",
        f"{environment.setting('DOWNLOADS', 'https://dl.k8s.io')}/release/stable-1.{minor}.txt",
        "set KUBEFAULT_DOWNLOADS, or use --os=debian-13, whose releases are conda-forge's",
    )
    newest = re.fullmatch(rf"v1\.{minor}\.(\d+)\s*", text_if_any(marker))
    return [f"1.{minor}.{patch}" for patch in range(int(newest[1]) + 1)] if newest else []
