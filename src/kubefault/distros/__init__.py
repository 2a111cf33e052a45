"""Ways to turn a bare guest into a Kubernetes node."""

from kubefault.distros.base import Distro
from kubefault.distros.kubeadm import Kubeadm
from kubefault.distros.snap import Labsnap
from kubefault.errors import LabError

_DISTROS: dict[str, Distro] = {"kubeadm": Kubeadm(), "labsnap": Labsnap()}


def distro_named(name: str) -> Distro:
    if name not in _DISTROS:
        raise LabError(f"the {name} distro is not available yet; use {' or '.join(_DISTROS)}")
    return _DISTROS[name]
