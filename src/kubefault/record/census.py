"""The census: what is on a node that no live container accounts for.

A container is live if the runtime has a task for it and the API still has its pod. A static pod
runs without the API, so it also counts if the API has never heard of it.
"""

import hashlib
import ipaddress
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from kubefault.judge.containers import copies_in
from kubefault.judge.following import Latest
from kubefault.judge.history import (
    History,
    Leftover,
    LeftoverKind,
    ObjectSeen,
    ProcessesSeen,
)
from kubefault.judge.leftovers import short_name
from kubefault.judge.pod_folders import VOLUME_KINDS, claim_of, node_of
from kubefault.judge.selection import has_ended, uid_on_node
from kubefault.record import processes
from kubefault.record.processes import CONTAINER_ID, container_names, parse_processes, pod_uid_in

INSTALLED_SCRIPT = Path(__file__).with_name("installed.sh").read_text()
SCRIPT = (
    f"list_processes() {{\n{processes.SCRIPT}}}\n"
    + INSTALLED_SCRIPT
    + Path(__file__).with_suffix(".sh").read_text()
)

# A hash of its manifest, where any other pod has a UUID.
_STATIC_UID = re.compile(r"[0-9a-f]{32}")
_IN_POD_FOLDER = re.compile(r"/kubelet/pods/([^/]+)/")
# A block volume is mapped for a pod outside the pod's folder, at a path that ends in its UID.
_MAPPED_DEVICE = re.compile(
    r"/plugins/.*/volumeDevices/(?!staging/).+/([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})$"
)
_PUBLISHED_DEVICE = re.compile(r"/volumeDevices/publish/([^/]+)/")
_STAGED = re.compile(r"/([^/]+)/globalmount$|/volumeDevices/staging/([^/]+)")
# Other container engines may share the node.
_ON_A_PODS_BRIDGE = re.compile(r"master (?!docker0|br-[0-9a-f]{12}|lx[cd]br|podman|virbr)")

Installed = set[Leftover]
_Found = Iterator[tuple[LeftoverKind, str, str]]


def parse_installed(node: str, output: str) -> Installed:
    """Each is a leftover, unless a step or a fault accounts for it."""
    rows = _rows(output)
    drop_ins = {Leftover(kind="drop-in", node=node, what=what) for what in rows["drop-in"]}
    return drop_ins | {Leftover(kind="profile", node=node, what=what) for what in rows["profile"]}


def find_leftovers(node: str, output: str, history: History) -> list[Leftover]:
    """Read the census script's output against the pods that the history knows."""
    census = _Census(node, output, history)
    found = [*census.of_processes(), *census.of_pods(), *census.of_volumes(), *census.of_networks()]
    return [
        Leftover(kind=kind, node=node, what=what, pod=census.names.get(uid, uid) or None)
        for kind, what, uid in found
    ]


class _Census:
    def __init__(self, node: str, output: str, history: History) -> None:
        self._node, self._history = node, history
        self._rows = _rows(output)
        earlier = [p for seen in history.of(ProcessesSeen) for p in seen.processes]
        self._processes = parse_processes(output, container_names(earlier))

        latest = {uid_on_node(s.object): s for s in history.of(ObjectSeen) if s.resource == "pod"}
        self.names = {uid: short_name(seen.object) for uid, seen in latest.items()}
        in_api = {uid: seen.object["metadata"] for uid, seen in latest.items() if not seen.deleted}

        # Earlier samples still know the pod of a container whose processes have all ended.
        ever = earlier + self._processes
        self._pod_of = {p.container_id: p.pod_uid for p in ever if p.container_id and p.pod_uid}
        tasks = {row.split()[0] for row in self._rows["task"]}
        unmirrored = set(filter(_STATIC_UID.fullmatch, self._pod_of.values())) - set(latest)
        wanted = {*in_api, *unmirrored}
        self._live = {task for task in tasks if self._pod_of.get(task) in wanted}
        self._live_pods = {self._pod_of[task] for task in self._live} | {
            uid for uid, metadata in in_api.items() if "deletionTimestamp" not in metadata
        }
        self._pods = [latest[uid].object for uid in self._live_pods if uid in latest]
        self._orphans = {
            p.pid: p
            for p in self._processes
            if not (
                p.container_id in self._live if p.container_id else p.pod_uid in self._live_pods
            )
        }

    def of_processes(self) -> _Found:
        serving = {p.parent for p in self._processes if p.pid not in self._orphans}
        for orphan in self._orphans.values():
            what = f"pid {orphan.pid}: {orphan.command}"
            if orphan.is_shim and orphan.pid not in serving:
                yield "shim", what, self._pod_of.get(orphan.container_id, "")
            # A workload's short-lived children go with their parent, and are not listed.
            elif not orphan.is_shim and not self._has_orphan_parent(orphan.parent):
                yield "process", what, orphan.pod_uid
        for uid, count in Counter(p.pod_uid for p in copies_in(self._processes)).items():
            if count > 1:
                yield "duplicate", f"{count} copies", uid

    def of_pods(self) -> _Found:
        for cgroup in self._rows["cgroup"]:
            if (uid := pod_uid_in(cgroup)) and uid not in self._live_pods:
                yield "cgroup", cgroup, uid
        for directory in self._rows["directory"]:
            if (uid := directory.rsplit("/", 1)[-1]) not in self._live_pods:
                yield "directory", directory, uid
        for point in self._rows["mount"]:
            if volume := _IN_POD_FOLDER.search(point) or _MAPPED_DEVICE.search(point):
                if volume[1] not in self._live_pods:
                    yield "mount", point, volume[1]
            elif "/kubernetes.io/csi/" in point:
                continue  # its hash is no container's ID
            elif (container := CONTAINER_ID.search(point)) and container[0] not in self._live:
                yield "mount", point, self._pod_of.get(container[0], "")

    def of_volumes(self) -> _Found:
        """A CSI volume is staged once for the node, while a pod there has it or awaits it."""
        mounts = [row.split(" ", 1) for row in self._rows["volume"]]
        published = {device for device, point in mounts if "~csi/" in point}
        staged: list[tuple[LeftoverKind, str, str]] = [
            ("mount", point, found[1] or found[2])
            for device, point in mounts
            if device not in published and (found := _STAGED.search(point))
        ]
        # Staging a block volume may mount nothing, but the kubelet keeps a folder for it.
        staged += [("directory", path, path.rsplit("/", 1)[-1]) for path in self._rows["staging"]]
        if not staged:
            return
        mapped = {found[1] for _, point in mounts if (found := _PUBLISHED_DEVICE.search(point))}
        in_use = mapped.union(self._claimed_volumes())
        yield from ((kind, path, "") for kind, path, volume in staged if volume not in in_use)

    def _claimed_volumes(self) -> Iterator[str]:
        """As the kubelet's paths have them: by name, or since 1.24 by the hash of their handle."""
        claims, volumes = (Latest(kind, self._history) for kind in VOLUME_KINDS)
        for pod in self._pods:
            if node_of(pod) != self._node or has_ended(pod):
                continue
            for volume in pod["spec"].get("volumes", []):
                claim = claims.spec_of(claim_of(pod, volume), pod["metadata"]["namespace"])
                if csi := volumes.spec_of(name := claim.get("volumeName", "")).get("csi"):
                    yield from (name, hashlib.sha256(csi["volumeHandle"].encode()).hexdigest())

    def of_networks(self) -> _Found:
        in_use, abandoned = set(), {}
        for name, *members in map(str.split, self._rows["netns"]):
            present = [p for p in self._processes if str(p.pid) in members]
            if any(p.pid not in self._orphans for p in present):
                in_use.add(name)
            elif name.startswith("cni-"):
                abandoned[name] = present[0].pod_uid if present else ""
                yield "netns", name, abandoned[name]
        for row in self._rows["veth"]:
            peer = re.search(r"link-netns (\S+)", row)
            name = re.split(r"[:@]", row)[1].strip()
            is_a_pods = _ON_A_PODS_BRIDGE.search(row) or name.startswith("cali")
            if is_a_pods and (netns := peer[1] if peer else "") not in in_use:
                yield "veth", name, abandoned.get(netns, "")
        calico = [
            lease for row in self._rows["calico"] for lease in _calico_leases(row, self._node)
        ]
        for address, *sandbox in [*map(str.split, self._rows["lease"]), *calico]:
            if not self._live.intersection(sandbox):
                yield "lease", address, self._pod_of.get("".join(sandbox), "")
        for row in self._rows["port"]:
            protocol, _, _, _, address, *_ = row.split()
            holders = [self._orphans.get(int(pid)) for pid in re.findall(r"pid=(\d+)", row)]
            if holder := next(filter(None, holders), None):
                yield "port", f"{protocol} {address}", holder.pod_uid

    def _has_orphan_parent(self, parent: int) -> bool:
        return parent in self._orphans and not self._orphans[parent].is_shim


def _calico_leases(blocks: str, node: str) -> Iterator[list[str]]:
    """Each address that a pod was given on this node, with the ID of its sandbox."""
    for block in (item["spec"] for item in json.loads(blocks)["items"]):
        addresses = ipaddress.ip_network(block["cidr"])
        for address, index in zip(addresses, block["allocations"], strict=False):
            owner = block["attributes"][index] if index is not None else {}
            about = owner.get("secondary") or {}
            if about.get("node") == node and "pod" in about:
                yield [str(address), owner["handle_id"].rpartition(".")[2]]


def _rows(output: str) -> dict[str, list[str]]:
    rows = defaultdict(list)
    for line in output.split("\n"):
        kind, _, rest = line.partition("\t")
        rows[kind].append(rest)
    return rows
