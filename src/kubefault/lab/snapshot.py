"""Build once, restore often: the cached snapshot from which each trial of a lab starts."""

import json
import re
import secrets
import time
from collections.abc import Callable
from contextlib import closing
from copy import copy
from dataclasses import replace
from pathlib import Path
from typing import Self

from kubefault.distros import DISTROS
from kubefault.guests.conda import exact_version
from kubefault.host import environment
from kubefault.host.cache import cached
from kubefault.lab.cluster import Cluster
from kubefault.lab.evidence import showing_logs_on_error
from kubefault.lab.needs import ensure_guest_can_fetch, ensure_needs_are_met
from kubefault.lab.readiness import wait_until_ready
from kubefault.progress import stage
from kubefault.providers.base import Fleet, Provider
from kubefault.providers.qemu.provider import QemuProvider
from kubefault.providers.vagrant.provider import VagrantProvider
from kubefault.settings import LabSpec

PROVIDERS: dict[str, Callable[[LabSpec, int], Provider]] = {
    "qemu": QemuProvider,
    "vagrant": VagrantProvider,
}

# Snapshots are rebuilt this often, long before the certificates inside them expire.
_LIFETIME_SECONDS = 180 * 24 * 3600


class LabSnapshot:
    def __init__(self, spec: LabSpec) -> None:
        ensure_needs_are_met(spec)
        if spec.is_built_here:
            spec = replace(spec, kubernetes=exact_version(spec.kubernetes))
        self.spec, self._distro = spec, DISTROS[spec.distro]
        self._payload = None if spec.is_built_here else environment.payload_folder()
        self.environment = {
            "KUBERNETES": spec.kubernetes,
            "NODES": str(spec.nodes),
            "KUBEFAULT_SUBNET": environment.subnet(),
            **({} if spec.is_built_here else environment.download_settings()),
        }
        inputs: list[str | Path] = [
            str(int(time.time() // _LIFETIME_SECONDS)),
            json.dumps(self.environment),
            *self._distro.sources,
            *filter(None, [self._payload]),
        ]
        if not spec.is_built_here:
            # Asked once for each snapshot, so that a lab that has been built runs offline.
            cached("reachable", [spec.label, *inputs], lambda _: ensure_guest_can_fetch(spec))
        self.provider = PROVIDERS[spec.provider](spec, self._distro.layout.api_port)
        name = f"{spec.distro}-{spec.kubernetes}"
        self.snapshot = self._with_settings(self.provider.snapshot(name, inputs, self._install))

    def restore(self) -> Cluster:
        cluster = Cluster(self.provider.restore(self.snapshot), self._distro)
        try:
            cluster.step_clocks()
        except BaseException:
            cluster.close()
            raise
        return cluster

    def after(self, work: Callable[[Cluster], None]) -> Self:
        """This lab as `work` leaves it. It is the caller's to `discard`."""

        def prepare(fleet: Fleet) -> None:
            cluster = Cluster(fleet, self._distro)
            cluster.step_clocks()
            with closing(cluster.api):
                work(cluster)

        later = copy(self)
        unique = [secrets.token_hex(8)]
        later.snapshot = self.provider.snapshot("steps", unique, prepare, parent=self.snapshot)
        return later

    def discard(self) -> None:
        self.provider.discard(self.snapshot)

    def describe(self, cluster: Cluster) -> dict[str, str]:
        """What is really running, as reports name it."""
        info = cluster.api.get("/api/v1/nodes/node1")["status"]["nodeInfo"]
        return {
            "provider": self.spec.provider,
            "accelerator": self.provider.accelerator,
            "os": os_named(info["osImage"]),
            "distro": self.spec.distro,
            "kubernetes": _number(info["kubeletVersion"]),
            "runtime": _number(info["containerRuntimeVersion"]),
            "kernel": _number(info["kernelVersion"]),
        }

    def _install(self, fleet: Fleet) -> None:
        cluster = Cluster(fleet, self._distro)
        cluster.step_clocks()
        shared = {**self.environment, "JOIN_TOKEN": secrets.token_hex(16)}
        for number, node in enumerate(cluster.nodes.values(), 1):
            doing = f"setting up {self.spec.distro} {self.spec.kubernetes} on {node.name}"
            with stage(doing), showing_logs_on_error(node):
                self._distro.install(node, {**shared, "NODE": str(number)}, self._payload)
        _settle(cluster)

    def _with_settings(self, installed: Path) -> Path:
        """Settings are applied to a copy of the installed cluster, which is far quicker."""
        if not (settings := self.spec.node_settings):
            return installed

        def configure(fleet: Fleet) -> None:
            cluster = Cluster(fleet, self._distro)
            cluster.step_clocks()
            with stage(f"applying {', '.join(settings)}"):
                for node in cluster.nodes.values():
                    self._distro.configure(node, self.spec)
            _settle(cluster)

        described = json.dumps(settings, sort_keys=True, default=str)
        return self.provider.snapshot(
            installed.name, [described, *self.spec.images], configure, parent=installed
        )


def os_named(pretty_name: str) -> str:
    """`Ubuntu 24.04.1 LTS` is ubuntu-24.04."""
    found = re.match(r"(\w+)\D*(\d+(?:\.\d+)?)", pretty_name)
    return f"{found[1].lower()}-{found[2]}" if found else pretty_name


def _settle(cluster: Cluster) -> None:
    with stage("waiting for each node to run a pod"):
        wait_until_ready(cluster)
    cluster.api.close()
    for node in cluster.nodes.values():
        node.must("sync")  # a power cut is to lose the trial's writes, not the lab's


def _number(version: str) -> str:
    found = re.search(r"\d+(\.\d+)+", version)
    return found[0] if found else version
