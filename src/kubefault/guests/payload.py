"""What a guest lacks to be a node: binaries and container images, on a disk of their own.

Keeping them off the base guest lets every Kubernetes version share it, and a disk spares an
emulated CPU from receiving hundreds of megabytes over SSH.
"""

import shutil
from pathlib import Path

from kubefault.guests.conda import kubernetes_binaries, programs_of
from kubefault.guests.container_images import write_image, write_layer
from kubefault.guests.debian import BaseGuest, base_guest
from kubefault.host import programs
from kubefault.host.cache import cached
from kubefault.host.resources import GB
from kubefault.progress import stage

_FORMAT = "2"
_COREDNS = "1.8.4"
# A public name, so that a manifest that has it runs on a stock node too.
_COREDNS_IMAGE = f"registry.k8s.io/coredns/coredns:v{_COREDNS}"
_CONTROL_PLANE = ("kube-apiserver", "kube-controller-manager", "kube-scheduler")


def guest_and_payload(os_name: str, version: str) -> tuple[BaseGuest, Path]:
    # First, because a version that is not to be had should not cost a guest build.
    binaries = kubernetes_binaries(version)
    guest = base_guest(os_name)
    return guest, _payload_disk(guest, binaries, version)


def write_images(guest: BaseGuest, binaries: Path, version: str, folder: Path) -> None:
    _write_workload_images(guest, folder / "workload")
    _write_kubeadm_images(guest, binaries, version, folder / "kubeadm")


def coredns_image() -> Path:
    program = programs_of(f"coredns=={_COREDNS}") / "coredns"

    def build(folder: Path) -> None:
        layer = write_layer(folder / "coredns-layer.tar", program, "")
        write_image(folder / "image.tar", [_COREDNS_IMAGE], [layer])
        layer.unlink()

    return cached("coredns-image", [program], build) / "image.tar"


def _payload_disk(guest: BaseGuest, binaries: Path, version: str) -> Path:
    def build(folder: Path) -> None:
        with stage(f"packing Kubernetes {version} and its images"):
            content = folder / "content"
            shutil.copytree(binaries, content / "bin")
            write_images(guest, binaries, version, content / "images")
            programs.run(
                *("mke2fs", "-q", "-t", "ext4", "-O", "^has_journal", "-L", "payload"),
                *("-d", content, folder / "disk.raw", "2G"),
            )
            shutil.rmtree(content)

    dynamic = [name for name in _CONTROL_PLANE if _needs_a_loader(binaries / name)]
    entry = cached(f"payload-{version}", [_FORMAT, guest.host_key, *dynamic], build, room=3 * GB)
    return entry / "disk.raw"


def _write_workload_images(guest: BaseGuest, folder: Path) -> None:
    folder.mkdir(parents=True)
    layers = [guest.layer("busybox")]
    tags = [f"docker.io/library/busybox:{tag}" for tag in ("stable", "latest")]
    write_image(folder / "busybox.tar", tags, layers, ["sh"])
    write_image(folder / "pause.tar", ["localhost/pause:lab"], layers, ["sleep", "2147483647"])


def _write_kubeadm_images(guest: BaseGuest, binaries: Path, version: str, folder: Path) -> None:
    folder.mkdir(parents=True)
    write_image(folder / "etcd.tar", ["registry.k8s.io/etcd:lab"], [guest.layer("etcd")])
    for name in (*_CONTROL_PLANE, "kube-proxy"):
        # containerd locks a layer by its file's name, so imports of namesakes would take turns.
        layer = write_layer(folder / f"{name}-layer.tar", binaries / name)
        # The layer of kube-proxy's tools is also the one with a loader and libc.
        needs_tools = name == "kube-proxy" or _needs_a_loader(binaries / name)
        tools = [guest.layer("iptables")] if needs_tools else []
        tag = f"registry.k8s.io/{name}:v{version}"
        write_image(folder / f"{name}.tar", [tag], [*tools, layer])
        layer.unlink()


def _needs_a_loader(program: Path) -> bool:
    """Some releases on conda-forge, 1.34.3 among them, are not linked statically."""
    with program.open("rb") as content:
        return b"/ld-linux" in content.read(4096)
