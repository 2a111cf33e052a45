"""Build once, restore often: the cached snapshot from which each trial of a lab starts."""

import json
import re
import time
from dataclasses import replace
from pathlib import Path

from kubefault.distros import distro_named
from kubefault.errors import LabError
from kubefault.images.conda import exact_version
from kubefault.lab.cluster import Cluster
from kubefault.lab.evidence import showing_logs_on_error
from kubefault.lab.readiness import wait_until_ready
from kubefault.progress import stage
from kubefault.providers.base import Machine, Provider
from kubefault.providers.qemu.provider import QemuProvider
from kubefault.settings import LabSpec

# Snapshots are rebuilt this often, long before the certificates inside them expire.
_LIFETIME_SECONDS = 180 * 24 * 3600


class Template:
    def __init__(self, spec: LabSpec) -> None:
        if spec.provider != "qemu":
            raise LabError(f"the {spec.provider} provider is not available yet; use qemu")
        if spec.nodes != 1:
            raise LabError("labs of several nodes are not available yet")
        self._distro = distro_named(spec.distro)
        self.spec = replace(spec, kubernetes=exact_version(spec.kubernetes))
        self._provider: Provider = QemuProvider(self.spec, self._distro.layout.api_port)
        self._snapshot = self._with_settings(self._installed())

    def restore(self) -> Cluster:
        cluster = Cluster(self._provider.restore(self._snapshot), self._distro)
        try:
            cluster.step_clocks()
        except BaseException:
            cluster.close()
            raise
        return cluster

    def describe(self, cluster: Cluster) -> dict[str, str]:
        """What is really running, as reports name it."""
        info = cluster.api.get("/api/v1/nodes/node1")["status"]["nodeInfo"]
        return {
            "provider": self.spec.provider,
            "accelerator": self._provider.accelerator,
            "os": self.spec.os,
            "distro": self.spec.distro,
            "kubernetes": _number(info["kubeletVersion"]),
            "runtime": _number(info["containerRuntimeVersion"]),
            "kernel": _number(info["kernelVersion"]),
        }

    def _installed(self) -> Path:
        name = f"{self.spec.distro}-{self.spec.kubernetes}"

        def install(machine: Machine) -> None:
            cluster = Cluster(machine, self._distro)
            cluster.step_clocks()
            doing = f"setting up {self.spec.distro} {self.spec.kubernetes}"
            with stage(doing), showing_logs_on_error(cluster.node()):
                self._distro.install(cluster.node())
            _settle(cluster)

        period = str(int(time.time() // _LIFETIME_SECONDS))
        return self._provider.snapshot(name, [period, *self._distro.sources], install)

    def _with_settings(self, installed: Path) -> Path:
        """Settings are applied to a copy of the installed cluster, which is far quicker."""
        if not (settings := self.spec.node_settings):
            return installed

        def configure(machine: Machine) -> None:
            cluster = Cluster(machine, self._distro)
            cluster.step_clocks()
            with stage(f"applying {', '.join(settings)}"):
                self._distro.configure(cluster.node(), self.spec)
            _settle(cluster)

        described = json.dumps(settings, sort_keys=True, default=str)
        return self._provider.snapshot(
            installed.name, [described, *self.spec.images], configure, parent=installed
        )


def _settle(cluster: Cluster) -> None:
    with stage("waiting for the cluster to run a pod"):
        wait_until_ready(cluster)
    cluster.api.close()


def _number(version: str) -> str:
    found = re.search(r"\d+(\.\d+)+", version)
    return found[0] if found else version
