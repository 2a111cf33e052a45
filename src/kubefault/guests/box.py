"""The guest that is built here, with its payload, as a box for vagrant-libvirt."""

import json
import tarfile
from pathlib import Path

from kubefault.guests.payload import guest_and_payload
from kubefault.host import programs
from kubefault.host.archive import add_bytes
from kubefault.host.cache import build_of, cached
from kubefault.host.resources import GB
from kubefault.progress import stage

_VAGRANTFILE = Path(__file__).with_name("box.rb")


def built_box(os_name: str, version: str, kernel_args: str) -> Path:
    guest, payload = guest_and_payload(os_name, version)

    def build(folder: Path) -> None:
        disks = {"root.img": guest.disk, "payload.img": payload}
        metadata = {"provider": "libvirt", "disks": [{"path": name} for name in disks]}
        with stage("packing a Vagrant box"), tarfile.open(folder / "lab.box", "w") as box:
            add_bytes(box, "metadata.json", json.dumps(metadata).encode())
            add_bytes(box, "kernel-args", f"{kernel_args} kubefault.dhcp".encode())
            box.add(_VAGRANTFILE, "Vagrantfile")
            for file in (guest.kernel, guest.initrd, guest.key):
                box.add(file, file.name)
            for name, disk in disks.items():
                programs.run(
                    "qemu-img", "convert", "-fraw", "-Oqcow2", disk, folder / name, seconds=900
                )
                box.add(folder / name, name)
                (folder / name).unlink()

    inputs: list[str | Path] = [build_of(payload.parent), kernel_args, _VAGRANTFILE]
    return cached(f"box-{os_name}-{version}", inputs, build, room=4 * GB) / "lab.box"
