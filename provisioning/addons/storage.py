#!/usr/bin/python3
"""The lab's CSI node plugin. A volume is a file, under a loop device, under a device-mapper one.

The numbers are those of csi.proto, and of the kubelet's pluginregistration API.
"""

import logging
import os
import re
import socket
import subprocess
import sys
import threading
from collections import defaultdict
from pathlib import Path

from wire import Fields, Message, serve

DRIVER = "storage.lab"

_FILES = Path("/var/lib/lab-storage")
_STAGES, _HAS_STATISTICS = 1, 2
_BYTES, _INODES = 1, 2


class Registration:
    def __init__(self, endpoint: Path) -> None:
        self._endpoint = endpoint

    def get_info(self, _: Message) -> Fields:
        return {1: "CSIPlugin", 2: DRIVER, 3: str(self._endpoint), 4: "1.0.0"}

    def notify_registration_status(self, status: Message) -> None:
        logging.info("the kubelet's answer: %s", status.text(2) or "registered")


class Identity:
    def get_plugin_info(self, _: Message) -> Fields:
        return {1: DRIVER, 2: "1"}

    def get_plugin_capabilities(self, _: Message) -> None:
        """It has no controller."""

    def probe(self, _: Message) -> Fields:
        return {1: {1: True}}


class Node:
    """Each call may come again, as the specification demands."""

    def __init__(self) -> None:
        self._busy: dict[str, threading.Lock] = defaultdict(threading.Lock)

    def node_get_info(self, _: Message) -> Fields:
        return {1: socket.gethostname()}

    def node_get_capabilities(self, _: Message) -> Fields:
        return {1: [{1: {1: capability}} for capability in (_STAGES, _HAS_STATISTICS)]}

    def node_stage_volume(self, request: Message) -> None:
        volume, stage, capability = request.text(1), request.text(3), request.child(4)
        with self._doing("staging", volume, stage):
            device = _attach(volume, int(request.mapping(6)["bytes"]))
            if capability.has(2) and not _is_mounted(stage):
                if not _is_formatted(device):
                    _run("mkfs.ext4", "-q", "-E", "nodiscard", device)
                options = ",".join(["defaults", *capability.child(2).texts(2)])
                _run("mount", "-t", "ext4", "-o", options, device, stage)

    def node_unstage_volume(self, request: Message) -> None:
        volume, stage = request.text(1), request.text(2)
        with self._doing("unstaging", volume, stage):
            if _is_mounted(stage):
                _run("umount", stage)
            if _device_of(volume).exists():
                _run("dmsetup", "remove", "--retry", _device_of(volume).name)
            for loop in _loops_of(volume):
                _run("losetup", "--detach", loop)

    def node_publish_volume(self, request: Message) -> None:
        volume, stage, target = request.text(1), request.text(3), Path(request.text(4))
        with self._doing("publishing", volume, target):
            if _is_mounted(target):
                return
            is_block = request.child(5).has(1)
            if not (is_block or _is_mounted(stage)):
                raise OSError(f"{volume} is not staged at {stage}")
            target.touch() if is_block else target.mkdir(exist_ok=True)
            options = "bind,ro" if request.has(6) else "bind"
            _run("mount", "-o", options, _device_of(volume) if is_block else stage, target)

    def node_unpublish_volume(self, request: Message) -> None:
        volume, target = request.text(1), Path(request.text(2))
        with self._doing("unpublishing", volume, target):
            if _is_mounted(target):
                _run("umount", target)
            target.rmdir() if target.is_dir() else target.unlink(missing_ok=True)

    def node_get_volume_stats(self, request: Message) -> Fields:
        volume, path = request.text(1), Path(request.text(2))
        if not path.is_dir():
            return {1: {2: (_FILES / volume).stat().st_size, 4: _BYTES}}
        fs = os.statvfs(path)
        blocks = (fs.f_bavail, fs.f_blocks, fs.f_blocks - fs.f_bfree)
        space = [count * fs.f_frsize for count in blocks]
        inodes = [fs.f_ffree, fs.f_files, fs.f_files - fs.f_ffree]
        return {1: [dict(enumerate(row, 1)) for row in ([*space, _BYTES], [*inodes, _INODES])]}

    def _doing(self, what: str, volume: str, path: object) -> threading.Lock:
        logging.info("%s %s at %s", what, volume, path)
        return self._busy[volume]


def _attach(volume: str, size: int) -> Path:
    file, device = _FILES / volume, _device_of(volume)
    if not file.exists():
        with file.open("wb") as content:
            content.truncate(size)
    if not device.exists():
        [loop] = _loops_of(volume) or _run("losetup", "--find", "--show", file).split()
        _run("dmsetup", "create", device.name, "--table", f"0 {size // 512} linear {loop} 0")
    return device


def _device_of(volume: str) -> Path:
    return Path("/dev/mapper", f"lab-{volume}")


def _loops_of(volume: str) -> list[str]:
    return _run("losetup", "--noheadings", "-O", "NAME", "--associated", _FILES / volume).split()


def _is_formatted(device: Path) -> bool:
    """A device that cannot be read raises, and is not taken for an empty one."""
    with device.open("rb") as content:
        return any(content.read(4096))


def _is_mounted(path: object) -> bool:
    points = (line.split()[4] for line in Path("/proc/self/mountinfo").read_text().splitlines())
    return str(path) in (re.sub(r"\\(\d{3})", lambda f: chr(int(f[1], 8)), p) for p in points)


def _run(*command: object) -> str:
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    if done.returncode:
        raise OSError(f"{command[0]}: {done.stderr.strip()}")
    return done.stdout


def main(kubelet_root: Path) -> None:
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    _FILES.mkdir(exist_ok=True)
    endpoint = kubelet_root / "plugins" / DRIVER / "csi.sock"
    services = {
        "pluginregistration.Registration": Registration(endpoint),
        "csi.v1.Identity": Identity(),
        "csi.v1.Node": Node(),
    }
    registration = kubelet_root / "plugins_registry" / f"{DRIVER}.sock"
    serve(services, endpoint, registration).wait_for_termination()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
