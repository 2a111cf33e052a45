"""A Debian cloud image: GRUB, cloud-init, Ubuntu's services, no keys and no Kubernetes."""

import struct
from pathlib import Path

from kubefault.guests.debian import PACKAGES, debian_system
from kubefault.host import programs
from kubefault.host.cache import cached
from kubefault.host.digests import file_sha256

EXTRA = ["cloud-init", "e2fsprogs", "grub-pc-bin", "grub2-common", "netplan.io"]
AS_ON_UBUNTU = ["systemd-resolved", "systemd-timesyncd", "unattended-upgrades"]
SECTOR, PARTITION_START = 512, 2048


def published_image():
    """A folder with `debian.img` and its `SHA256SUMS`."""
    files = Path(__file__).with_name("root")
    system = debian_system("debian-cloud", "trixie", [*PACKAGES, *EXTRA, *AS_ON_UBUNTU], files)

    def build(folder):
        head, image = folder / "head.raw", folder / "debian.img"
        head.write_bytes(boot_area(system))
        programs.run(
            "qemu-img", "convert", "-Oqcow2", head, system / "disk.raw", image, seconds=900
        )
        (folder / "SHA256SUMS").write_text(f"{file_sha256(image)} *{image.name}\n")

    return cached("debian-cloud-image", [system.name], build)


def boot_area(system):
    """What comes before the one partition: GRUB's first stage, the table, and GRUB's core."""
    sectors = (system / "disk.raw").stat().st_size // SECTOR
    partition = struct.pack("<B3xB3xII", 0x80, 0x83, PARTITION_START, sectors)
    record = (system / "boot.img").read_bytes()[:446] + partition.ljust(64, b"\0") + b"\x55\xaa"
    return (record + (system / "core.img").read_bytes()).ljust(PARTITION_START * SECTOR, b"\0")
