"""Ways to turn a bare guest into a Kubernetes node."""

from kubefault.distros.base import Distro
from kubefault.distros.kubeadm import Kubeadm
from kubefault.distros.microk8s import Microk8s
from kubefault.distros.snap import Labsnap

DISTROS: dict[str, Distro] = {d.name: d for d in (Kubeadm(), Labsnap(), Microk8s())}
