"""A snapshot is Vagrant's own. Its cache entry only says which machines hold it, and their keys."""

import json
import os
import platform
import shutil
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import ClassVar, Self

from pydantic import BaseModel

from kubefault.errors import LabError
from kubefault.guests.box import built_box
from kubefault.guests.debian import kernel_command_line
from kubefault.host.bundled import LAB
from kubefault.host.cache import build_of, cache_root, cached, discard
from kubefault.host.digests import digest
from kubefault.host.download import Download, ensure_reachable
from kubefault.host.environment import setting, settings_on_loopback, subnet
from kubefault.node.node import node_name
from kubefault.progress import log, stage
from kubefault.providers.base import Fleet, Machines
from kubefault.providers.qemu.accelerator import choose_accelerator, cpu_identity
from kubefault.providers.qemu.media import media_for
from kubefault.providers.vagrant.driver import Driver
from kubefault.providers.vagrant.fleet import VagrantFleet

_BOX_SETTINGS = ("BOX", "BOX_URL", "BOX_VERSION", "BOX_SHA256")


class _Record(BaseModel):
    machines: str
    snapshot: str
    keys: list[Path]

    @classmethod
    def of(cls, entry: Path) -> Self:
        return cls.model_validate_json((entry / "record.json").read_bytes())


class VagrantProvider:
    programs: ClassVar[Mapping[str, str]] = {"vagrant": "vagrant"}
    needs_linux: ClassVar[bool] = False
    has_quick_snapshots: ClassVar[bool] = False

    def __init__(self, machines: Machines) -> None:
        self._machines, self._api_port = machines, machines.api_port
        self._backend = _backend()
        box = self._built_box() if machines.guest.is_built_here else self._published_box()
        self._settings = {
            "VAGRANT_DEFAULT_PROVIDER": self._backend,
            "KUBEFAULT_ACCELERATOR": self.accelerator,
            "KUBEFAULT_NODES": str(machines.nodes),
            **{f"KUBEFAULT_{k.upper()}": str(v or "") for k, v in vars(machines.hardware).items()},
            "KUBEFAULT_SUBNET": subnet(),
            # The lab does these itself, as under every provider.
            "KUBEFAULT_DISTRO": "none",
            "KUBEFAULT_PAYLOAD": "",
            **{f"KUBEFAULT_{name}": "" for name in _BOX_SETTINGS},
            **{f"KUBEFAULT_{name}": value for name, value in box.items()},
        }
        log.info("using Vagrant with %s (%s)", self._backend, self.accelerator)

    def snapshot(
        self,
        name: str,
        inputs: Sequence[str | Path],
        prepare: Callable[[Fleet], None],
        parent: Path | None = None,
    ) -> Path:
        origin = build_of(parent) if parent else json.dumps(self._settings)
        label = digest(
            [origin, *cpu_identity(self.accelerator), LAB / "Vagrantfile", name, *inputs]
        )

        def build(folder: Path) -> None:
            driver = self._driver(_Record.of(parent).machines if parent else label)
            with stage("restoring the lab" if parent else "bringing the lab up"):
                fleet = self._restore(parent) if parent else self._boot(driver)
            with fleet.destroyed_on_error():
                prepare(fleet)
                fleet.hang_up()
                with stage("saving a snapshot"):
                    driver.snapshot_save(label)
            fleet.destroy()
            keys = [machine.channel.endpoint.key for machine in fleet.machines]
            record = _Record(machines=driver.state.name, snapshot=label, keys=keys)
            (folder / "record.json").write_text(record.model_dump_json())

        entry = cached(name, [label], build)
        if self._driver(_Record.of(entry).machines).holders_of(label) < self._machines.nodes:
            log.info("Vagrant no longer has the snapshot %s", entry.name)
            shutil.rmtree(entry)
        return cached(name, [label], build)

    def restore(self, snapshot: Path) -> Fleet:
        return self._restore(snapshot)

    def discard(self, snapshot: Path) -> None:
        record = _Record.of(snapshot)
        self._driver(record.machines).snapshot_delete(record.snapshot)
        discard(snapshot)

    def _restore(self, snapshot: Path) -> VagrantFleet:
        record = _Record.of(snapshot)
        driver = self._driver(record.machines)
        fleet = VagrantFleet(driver, self._api_port)
        with fleet.destroyed_on_error():
            driver.snapshot_restore(record.snapshot)
            fleet.log_in(record.keys)
        return fleet

    def _boot(self, driver: Driver) -> VagrantFleet:
        box = self._settings["KUBEFAULT_BOX"]
        if box not in (known.name for known in driver.box_list()):
            ensure_reachable([self._box_download(box)])
        fleet = VagrantFleet(driver, self._api_port)
        with fleet.destroyed_on_error():
            driver.destroy()  # whatever an interrupted build left
            driver.up(provider=self._backend)
            numbers = range(1, self._machines.nodes + 1)
            fleet.log_in([Path(driver.keyfile(node_name(number))) for number in numbers])
        return fleet

    def _driver(self, machines: str) -> Driver:
        return Driver(cache_root() / "vagrant" / machines, self._settings)

    def _built_box(self) -> dict[str, str]:
        machines, guest = self._machines, self._machines.guest
        if self._backend != "libvirt":
            raise LabError(f"the {guest.os} box is for libvirt; with {self._backend}, use Ubuntu")
        self.accelerator = choose_accelerator(machines.accelerator, media_for(machines))
        kernel_args = kernel_command_line(self.accelerator, guest.kernel_args)
        box = built_box(guest.os, machines.kubernetes, kernel_args)
        return {"BOX": f"kubefault-{box.parent.name}", "BOX_URL": str(box)}

    def _published_box(self) -> dict[str, str]:
        machines, guest = self._machines, self._machines.guest
        if guest.image:
            raise LabError("--lab-image is for qemu; give Vagrant a box in KUBEFAULT_BOX")
        if self._backend == "libvirt" and (local := settings_on_loopback()):
            raise LabError(
                f"{local[0]} is on this host's loopback, which libvirt's guests cannot reach"
            )
        if self._backend != "libvirt":
            self.accelerator = self._backend
        elif machines.accelerator == "auto":
            self.accelerator = "kvm" if Path("/dev/kvm").exists() else "tcg"
        else:
            self.accelerator = machines.accelerator
        given = {name: value for name in _BOX_SETTINGS if (value := setting(name))}
        return {"BOX": f"cloud-image/{guest.os}", **given}

    def _box_download(self, box: str) -> Download:
        registry = os.environ.get("VAGRANT_SERVER_URL", "https://vagrantcloud.com")
        return Download(
            f"the box {box}",
            self._settings["KUBEFAULT_BOX_URL"] or f"{registry}/{box}",
            "set KUBEFAULT_BOX_URL to a box file, or use --lab-os=debian-13, which is built here",
            any_answer=True,
        )


def _backend() -> str:
    has_libvirt = platform.system() == "Linux" and shutil.which("virsh")
    return os.environ.get("VAGRANT_DEFAULT_PROVIDER") or (
        "libvirt" if has_libvirt else "virtualbox"
    )
