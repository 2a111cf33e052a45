"""The fake lab with several nodes that run pods, and with any of the flaws that it is given."""

import hashlib
import os
from itertools import count
from types import SimpleNamespace
from uuid import uuid4

from fake_lab import FakeCluster, FakeLab, FakeSnapshot

from kubefault.errors import LabError
from kubefault.lab.spec import LabSpec
from kubefault.node.channel import Completed
from kubefault.node.node import Node, node_name
from kubefault.record import census, processes
from kubefault.record.api import ApiError


class PodLab(FakeLab):
    """`folder` stands for its entry in the cache, and `log` is what each node's journal says."""

    def __init__(self, folder, nodes=1):
        super().__init__()
        self.folder, self.nodes, self.flaws, self.log = folder, nodes, set(), ""
        self.snapshot = _Snapshot(self, {})
        folder.mkdir()

    def build(self, spec):
        if "no boot" in self.flaws:
            raise LabError(f"node1 did not boot\n{self.log}")
        made = 0 if "cached" in self.flaws else 2**32
        os.utime(self.folder, (made, made))
        return self.snapshot


class _Snapshot(FakeSnapshot):
    @property
    def snapshot(self):
        return self._lab.folder

    def _cluster(self):
        lab = self._lab
        assert all(cluster.is_closed for cluster in lab.clusters), "two labs at once"
        return _Cluster(lab, {} if "boots afresh" in lab.flaws else dict(self._files))

    def after(self, work):
        with self.restore() as cluster:
            work(cluster)
        if "cannot save" in self._lab.flaws:
            raise LabError("QEMU refused to migrate")
        self._lab.later_snapshots.append(later := _Snapshot(self._lab, cluster.files))
        return later

    def discard(self):
        super().discard()
        if "cannot discard" in self._lab.flaws:
            raise LabError("the snapshot is locked")


class _Cluster(FakeCluster):
    def __init__(self, lab, files):
        super().__init__(lab, files)
        names = [node_name(number) for number in range(1, lab.nodes + 1)]
        self.nodes = {name: self._node(name) for name in names}
        self.machines = dict.fromkeys(names, SimpleNamespace(console=str))
        self.api.ensure_ready, self.api.apply = lambda: None, self._start_pod
        self.pods, self._pids, self._landed = {}, count(100), set()

    def _node(self, name):
        def run(script, seconds, env):
            return self._answer(name, script, env) or self.run(script, seconds, env)

        def sample(script, seconds, env, language=None):
            return self._answer(name, script, env) or self.sample(script, seconds, env)

        return Node(name, lambda: SimpleNamespace(run=run, sample=sample), LabSpec().layout)

    def _start_pod(self, manifest):
        name, flaws = manifest["metadata"]["name"], self._lab.flaws
        node = manifest["spec"]["nodeSelector"]["kubernetes.io/hostname"]
        if f"{node} refuses pods" in flaws:
            raise ApiError("pods are forbidden", 403)
        if "interrupted" in flaws:
            raise KeyboardInterrupt
        pod = SimpleNamespace(uid=str(uuid4()), node=node, pid=next(self._pids), is_known=True)
        if f"{node} only says so" not in flaws:
            self.pods = self.pods | {name: pod}
        metadata = {"name": name, "namespace": "default", "uid": pod.uid}
        status = {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}
        self.api.put({"kind": "Pod", "metadata": metadata, "spec": {}, "status": status})

    def _answer(self, node, script, env):
        flaws = self._lab.flaws
        if script.endswith(census.SCRIPT):
            if "no census" in flaws:
                return Completed(2, "", "the runtime does not answer")
            tasks = [f"task\t{_container(p)}" for p in self.pods.values() if p.is_known]
            dirt = ["directory\t/pods/stray"] * (f"{node} is dirty" in flaws)
            return Completed(0, "\n".join([*self._processes(node), *tasks, *dirt]), "")
        if script == processes.PROGRAM:
            if "pods die anyway" in flaws and "web" in self.pods:
                self.pods["web"].pid = next(self._pids)
            return Completed(0, "\n".join(self._processes(node)), "")
        if "SINCE" in env and "journalctl" in script:
            return Completed(0, self._lab.log, "")
        if "STATE" in env:
            return self._fault(script.split()[-1], env)
        return None

    def _fault(self, phase, env):
        flaws = self._lab.flaws
        if phase == "inject" and "faults miss" not in flaws:
            self._landed.add(env["STATE"])
            is_kill = env.get("SIGNAL") == "KILL"
            if "kills go unseen" not in flaws if is_kill else "restarts replace pods" in flaws:
                self.pods["web"].pid = next(self._pids)
            if not is_kill and "restarts forget pods" in flaws:
                self.pods["web"].is_known = False
        return Completed(int(phase == "landed" and env["STATE"] not in self._landed), "", "")

    def _processes(self, node):
        return [
            f"process\t/kubepods/pod{pod.uid}/{_container(pod)}\tmain\t"
            f"{pod.pid} (sleep) S{' 1' * 19}\tsleep"
            for pod in self.pods.values()
            if pod.node == node
        ]


def _container(pod):
    return hashlib.sha256(pod.uid.encode()).hexdigest()
