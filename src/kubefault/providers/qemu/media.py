"""What QEMU boots: a guest that was built here, or a cloud image."""

from dataclasses import dataclass
from pathlib import Path

from kubefault.guests.cloud import cloud_image, image_source
from kubefault.guests.debian import kernel_command_line
from kubefault.guests.payload import guest_and_payload
from kubefault.guests.seed import login_seed
from kubefault.host.cache import build_of
from kubefault.providers.base import Machines

OUTER_MAC = "52:54:00:12:34:56"


@dataclass(frozen=True)
class BootMedia:
    """`identity` changes whenever the disk or its companions do."""

    identity: str
    disk: Path
    key: Path
    host_key: Path
    attachments: list[str]
    is_offline: bool = False
    kernel_args: tuple[str, ...] | None = None  # None if the disk has a boot loader

    @property
    def disk_format(self) -> str:
        return self.disk.suffix[1:]

    def arguments(self, accelerator: str, *kernel_args: str) -> list[str]:
        """They follow the root disk's."""
        return [*self.attachments, *self.boot_arguments(accelerator, *kernel_args)]

    def boot_arguments(self, accelerator: str, *kernel_args: str) -> list[str]:
        if self.kernel_args is None:
            return []
        return ["-append", kernel_command_line(accelerator, [*self.kernel_args, *kernel_args])]


def media_for(machines: Machines) -> BootMedia:
    return _built_here(machines) if machines.guest.is_built_here else _from_the_cloud(machines)


def escaped(path: Path) -> str:
    return str(path).replace(",", ",,")


def _built_here(machines: Machines) -> BootMedia:
    base, payload = guest_and_payload(machines.guest.os, machines.kubernetes)
    return BootMedia(
        identity=build_of(payload.parent),
        disk=base.disk,
        key=base.key,
        host_key=base.host_key,
        attachments=[
            *_read_only(payload),
            "-kernel",
            str(base.kernel),
            "-initrd",
            str(base.initrd),
        ],
        is_offline=True,
        kernel_args=machines.guest.kernel_args,
    )


def _from_the_cloud(machines: Machines) -> BootMedia:
    disk = cloud_image(image_source(machines.guest))
    seed = login_seed(OUTER_MAC)
    return BootMedia(
        identity=f"{build_of(disk.parent)} {build_of(seed.folder)}",
        disk=disk,
        key=seed.key,
        host_key=seed.host_key,
        # Some images' boot loaders do not get far without a display.
        attachments=[*_read_only(seed.volume), "-device", "VGA"],
    )


def _read_only(disk: Path) -> list[str]:
    return ["-drive", f"if=virtio,format=raw,readonly=on,file={escaped(disk)}"]
