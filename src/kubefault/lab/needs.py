"""What a lab needs of its host. A run asks before any long step, and `doctor` shows the answers."""

import platform
from collections.abc import Callable, Mapping
from functools import partial

from kubefault.distros import DISTROS
from kubefault.errors import LabError
from kubefault.guests import conda, debian
from kubefault.host import environment, programs, resources
from kubefault.host.cache import ensure_room
from kubefault.host.download import ensure_reachable
from kubefault.providers.qemu.machine import QEMU
from kubefault.settings import COMPONENTS, LabSpec

# Each raises a `LabError` with the cause and the cure.
Need = Callable[[], object]

_PROGRAMS = {"qemu": (QEMU, "qemu-img", "setpriv", "ssh-keygen"), "vagrant": ("vagrant",)}
_INSIDE_THE_SNAP = {"labsnap": ["shim"], "microk8s": COMPONENTS}
# A guest is given 3 GB, but a Ready node has touched only a part of them.
_LEAST_MEMORY_A_NODE = 2 * resources.GB
_FIRST_BUILD_DISK = 8 * resources.GB


def ensure_needs_are_met(spec: LabSpec) -> None:
    _refuse_the_impossible(spec)
    if problems := list(filter(None, obstacles(needs_of(spec)).values())):
        raise LabError("\n".join(problems))


def needs_of(spec: LabSpec) -> dict[str, Need]:
    """What is in the cache already is not needed from the network."""
    needs: dict[str, Need] = {p: partial(programs.find, p) for p in _PROGRAMS[spec.provider]}
    needs["memory"] = partial(_ensure_memory, spec.nodes)
    if spec.is_built_here:
        needs[f"Kubernetes {spec.kubernetes}"] = partial(conda.ensure_obtainable, spec.kubernetes)
        if not debian.has_base_guest(spec.os):
            needs[f"building {spec.os}"] = partial(debian.ensure_buildable, debian.SUITES[spec.os])
            needs["disk"] = partial(ensure_room, _FIRST_BUILD_DISK, "the first lab")
    return needs


def all_needs_of(spec: LabSpec) -> dict[str, Need]:
    """With those that a run has only while its lab is not yet built."""
    needs: dict[str, Need] = {"the choice of lab": partial(_refuse_the_impossible, spec)}
    downloads = {"the guest's downloads": partial(ensure_guest_can_fetch, spec)}
    return needs | needs_of(spec) | ({} if spec.is_built_here else downloads)


def obstacles(needs: Mapping[str, Need]) -> dict[str, str]:
    """For each need, why it is not met, or nothing if it is."""
    found = dict.fromkeys(needs, "")
    for name, ensure in needs.items():
        try:
            ensure()
        except LabError as error:
            found[name] = str(error)
    return found


def ensure_guest_can_fetch(spec: LabSpec) -> None:
    ensure_reachable(DISTROS[spec.distro].downloads(spec.kubernetes, environment.payload_folder()))


def _ensure_memory(nodes: int) -> None:
    if (free := resources.free_memory()) < (needed := nodes * _LEAST_MEMORY_A_NODE):
        raise LabError(
            f"this lab needs at least {needed // resources.GB} GB of memory, and {free / resources.GB:.1f} "
            "GB are free; end other programs or labs (`kubefault down`), or run fewer workers"
        )


def _refuse_the_impossible(spec: LabSpec) -> None:
    if spec.provider == "qemu" and platform.system() != "Linux":
        raise LabError("the qemu provider needs Linux; use --lab-provider=vagrant")
    if spec.is_built_here and spec.distro == "microk8s":
        raise LabError(
            f"microk8s needs the snap store and a registry, and the {spec.os} guest has no "
            "network; use --lab-os=ubuntu-24.04, or --lab-distro=labsnap"
        )
    if (spec.distro, spec.os) == ("labsnap", "ubuntu-22.04"):
        raise LabError(
            "labsnap runs the system's etcd, and ubuntu-22.04's is too old for Kubernetes; "
            "use --lab-distro=microk8s, or --lab-os=ubuntu-24.04"
        )
    if in_snap := spec.binaries.keys() & _INSIDE_THE_SNAP.get(spec.distro, []):
        raise LabError(
            f"{spec.distro} has {min(in_snap)} inside its snap, where --lab-binary cannot replace "
            "it; use --lab-distro=kubeadm"
        )
    if spec.kernel_args and not spec.is_built_here:
        raise LabError("kernel_args needs a guest that is built here; use --lab-os=debian-13")
