"""A snap with MicroK8s's shape, built in the guest from parts that need no snap store."""

from kubefault.distros.base import LAB_CNI, LAB_RUNTIME_CONFIG, release_binaries
from kubefault.distros.snap import SnapDistro
from kubefault.guests.systems import Guest
from kubefault.host.download import Download


class Labsnap(SnapDistro):
    name = "labsnap"
    stands_in_for = "microk8s"
    fixed_components = ("shim",)
    cni = LAB_CNI
    runtime_config_origin = LAB_RUNTIME_CONFIG
    caveat = (
        "This was not run on MicroK8s itself, but on `labsnap`: a snap with MicroK8s's units, "
        "`args/` and stop modes, installed by the real snapd, with upstream's binaries."
    )

    def refusal(self, guest: Guest) -> str:
        if guest.os != "ubuntu-22.04":
            return ""
        return (
            "labsnap runs the system's etcd, and ubuntu-22.04's is too old for Kubernetes; "
            "use --lab-distro=microk8s, or --lab-os=ubuntu-24.04"
        )

    def own_download(self, version: str) -> Download:
        return release_binaries(version)
