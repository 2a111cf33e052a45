"""The host's QEMU, paused and with no disk."""

import os
import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest

from kubefault.errors import LabError
from kubefault.providers.qemu.machine import QEMU, QemuMachine

pytestmark = pytest.mark.skipif(not shutil.which(QEMU), reason=f"needs {QEMU}")


@pytest.fixture
def paused(tmp_path):
    @contextmanager
    def machine_from(devices):
        ram = f"memory-backend-file,id=ram,size=16M,mem-path={tmp_path / 'ram'}"
        resuming = ["-incoming", "defer"] if devices else []
        machine = QemuMachine(
            [
                *("-M", "q35,memory-backend=ram", "-accel", "tcg,tb-size=16", "-m", "16M"),
                *("-object", f"{ram},share={'off' if devices else 'on'}", *resuming),
                *("-netdev", "user,id=outer,restrict=on,hostfwd=tcp:127.0.0.1:0-:22"),
            ]
        )
        try:
            machine.load(devices)
            yield machine
        finally:
            machine.destroy()

    return machine_from


def monitor(machine, line):
    return machine._ask("human-monitor-command", **{"command-line": line})


def test_a_device_keeps_its_state_through_a_save_and_a_load(paused, tmp_path):
    with paused(None) as machine:
        monitor(machine, "o /b 0x70 0x48")  # a spare byte of the CMOS
        monitor(machine, "o /b 0x71 0x5a")
        machine.save(tmp_path / "devices")
    with paused(tmp_path / "devices") as machine:
        monitor(machine, "o /b 0x70 0x48")
        assert "0x5a" in monitor(machine, "i /b 0x71")


def test_a_state_that_was_cut_short_is_an_error(paused, tmp_path):
    devices = tmp_path / "devices"
    with paused(None) as machine:
        machine.save(devices)
    os.truncate(devices, devices.stat().st_size // 2)
    with pytest.raises(LabError), paused(devices):
        pass


def test_a_full_disk_is_an_error(paused):
    with paused(None) as machine, pytest.raises(LabError, match="No space left"):
        machine.save(Path("/dev/full"))


def test_the_port_that_the_kernel_chose_is_found(paused):
    with paused(None) as machine:
        [(guest, host)] = machine._forwarded_ports().items()
    assert (guest, host > 1024) == (22, True)
