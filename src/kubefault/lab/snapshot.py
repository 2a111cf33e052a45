"""Build once, restore often: the cached snapshot from which each trial of a lab starts."""

import json
import re
import secrets
import time
from collections.abc import Callable
from contextlib import closing
from copy import copy
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Self

from kubefault.guests.conda import exact_version
from kubefault.host import environment
from kubefault.host.cache import cached
from kubefault.judge.history import SetupRan
from kubefault.lab.cluster import Cluster
from kubefault.lab.cni_tokens import prolong_cni_tokens
from kubefault.lab.evidence import showing_logs_on_error
from kubefault.lab.needs import ensure_guest_can_fetch, ensure_needs_are_met
from kubefault.lab.readiness import wait_until_ready
from kubefault.lab.setting_up import (
    Steps,
    install,
    install_sources,
    layers_of,
    record_of,
    set_up,
    size_of,
    split_at_the_install,
)
from kubefault.lab.spec import LabSpec
from kubefault.progress import stage
from kubefault.providers.base import Fleet
from kubefault.providers.known import PROVIDERS
from kubefault.setup.base import RESTART_SCRIPT

# Snapshots are rebuilt this often, long before the certificates inside them expire.
_LIFETIME_SECONDS = 180 * 24 * 3600
_GIB = 2**30


class LabSnapshot:
    def __init__(self, spec: LabSpec) -> None:
        ensure_needs_are_met(spec)
        is_built_here = spec.guest.is_built_here
        if is_built_here:
            spec = replace(spec, kubernetes=exact_version(spec.kubernetes))
        self.spec = spec = _with_room_for_its_inputs(spec)
        self._payload = None if is_built_here else environment.payload_folder()
        self.environment = {
            "KUBERNETES": spec.kubernetes,
            "NODES": str(spec.nodes),
            "KUBEFAULT_SUBNET": environment.subnet(),
            "KUBEFAULT_DISK": str(spec.hardware.disk or ""),
            **({} if is_built_here else environment.download_settings()),
        }
        self._early, late = split_at_the_install(spec.steps)
        early = [record_of(step, precedes_install=True) for step in self._early]
        self.setup = list(early)
        inputs: list[str | Path] = [
            str(int(time.time() // _LIFETIME_SECONDS)),
            json.dumps(self.environment),
            *install_sources(spec.parts),
            *filter(None, [self._payload]),
            *spec.guest.boot_loader_args,
            *self._identity_of(early),
        ]
        if not is_built_here:
            # Asked once for each snapshot, so that a lab that has been built runs offline.
            cached("reachable", [spec.label, *inputs], lambda _: ensure_guest_can_fetch(spec))
        elif spec.runtime_version:
            spec.parts.runtime.programs(spec.runtime_version)  # or fail before anything boots
        self.provider = PROVIDERS[spec.provider](spec.machines)
        name = f"{spec.distro}-{spec.kubernetes}"
        self.snapshot = self.provider.snapshot(name, inputs, self._install)
        # On a copy of the installed cluster, which is far quicker.
        for steps in layers_of(late):
            self.setup += (records := [record_of(s, precedes_install=False) for s in steps])
            inputs, work = (
                [RESTART_SCRIPT, *self._identity_of(records)],
                partial(self._set_up, steps),
            )
            self.snapshot = self.provider.snapshot(name, inputs, work, parent=self.snapshot)

    def restore(self) -> Cluster:
        cluster = Cluster(self.provider.restore(self.snapshot), self.spec)
        try:
            cluster.step_clocks()
        except BaseException:
            cluster.close()
            raise
        return cluster

    def after(self, work: Callable[[Cluster], None], name: str = "steps") -> Self:
        """This lab as `work` leaves it. It is the caller's to `discard`."""

        def prepare(fleet: Fleet) -> None:
            cluster = Cluster(fleet, self.spec)
            cluster.step_clocks()
            with closing(cluster.api):
                work(cluster)

        unique = [secrets.token_hex(8)]
        return self.as_in(self.provider.snapshot(name, unique, prepare, parent=self.snapshot))

    def as_in(self, snapshot: Path) -> Self:
        """This lab in a snapshot that `after` has made of it."""
        later = copy(self)
        later.snapshot = snapshot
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
            "oci_runtime": self.spec.oci_runtime,
            "kernel": _number(info["kernelVersion"]),
        }

    def _identity_of(self, steps: list[SetupRan]) -> list[str]:
        return [self.spec.parts.library, *(s.model_dump_json() for s in steps)] if steps else []

    def _install(self, fleet: Fleet) -> None:
        cluster, spec = Cluster(fleet, self.spec), self.spec
        cluster.step_clocks()
        shared = {**self.environment, "JOIN_TOKEN": secrets.token_hex(16)}
        for number, node in enumerate(cluster.nodes.values(), 1):
            doing = f"setting up {spec.distro} {spec.kubernetes} on {node.name}"
            with stage(doing), showing_logs_on_error(node):
                variables = {**shared, "NODE": str(number)}
                install(node, spec.parts, self._early, variables, self._payload)
        _settle(cluster)

    def _set_up(self, steps: Steps, fleet: Fleet) -> None:
        cluster = Cluster(fleet, self.spec)
        cluster.step_clocks()
        for number, node in enumerate(cluster.nodes.values(), 1):
            set_up(node, self.spec.parts, steps, {**self.environment, "NODE": str(number)})
        _settle(cluster)


def _with_room_for_its_inputs(spec: LabSpec) -> LabSpec:
    """An image is on the disk three times while it is imported."""
    size = sum(size_of(step.inputs()) for step in spec.steps)
    if spec.hardware.disk or size < _GIB:
        return spec
    return replace(spec, hardware=replace(spec.hardware, disk=30 + 3 * size // (10 * _GIB) * 10))


def os_named(pretty_name: str) -> str:
    """`Ubuntu 24.04.1 LTS` is ubuntu-24.04."""
    found = re.match(r"(\w+)\D*(\d+(?:\.\d+)?)", pretty_name)
    return f"{found[1].lower()}-{found[2]}" if found else pretty_name


def _settle(cluster: Cluster) -> None:
    with stage("waiting for each node to run a pod"):
        wait_until_ready(cluster)
    for node in cluster.nodes.values():
        prolong_cni_tokens(node, cluster.api, _LIFETIME_SECONDS)
        node.must("sync")  # a power cut is to lose the trial's writes, not the lab's
    cluster.api.close()


def _number(version: str) -> str:
    found = re.search(r"\d+(\.\d+)+", version)
    return found[0] if found else version
