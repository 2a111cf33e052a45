"""A lab with no VM beneath the real runner. Its node is a set of files, and knows a few commands.

`touch`, `rm` and `test -e` are as usual. `later NAME` makes a file after `DELAY`. `toss` touches
`heads` if the lab's next coin says so, and `toss-if NAME` does if that file exists too.
"""

import json
import math
import secrets
import time
from itertools import cycle
from pathlib import Path
from types import SimpleNamespace

from fake_api import FakeApi

from kubefault.errors import LabError
from kubefault.host.cache import cached
from kubefault.lab.spec import LabSpec
from kubefault.node.channel import Completed
from kubefault.node.node import Node

DELAY = 0.25


class FakeLab:
    """What all snapshots of one lab share. The restores whose numbers are `doomed` fail."""

    def __init__(self, coins="T", doomed=()):
        self.coins, self.doomed, self.build_name = cycle(coins), doomed, "first"
        self.clusters, self.later_snapshots = [], []
        self.snapshot = FakeSnapshot(self, {})


class FakeSnapshot:
    spec, setup = LabSpec(), ()

    def __init__(self, lab, files, entry=None):
        self._lab, self._files, self._entry = lab, files, entry
        self.is_discarded = False

    def restore(self):
        assert not self.is_discarded
        self._lab.clusters.append(cluster := self._cluster())
        if len(self._lab.clusters) in self._lab.doomed:
            cluster.close()
            raise LabError("the VM did not start")
        return cluster

    def _cluster(self):
        return FakeCluster(self._lab, dict(self._files))

    @property
    def snapshot(self):
        return self._entry or cached("lab", [self._lab.build_name], lambda _: None)

    def after(self, work, name=None):
        """One with a name is in the cache."""

        def build(folder=None):
            with self.restore() as cluster:
                work(cluster)
            if folder:
                (folder / "files").write_text(json.dumps(cluster.files))
            return cluster.files

        if name:
            later = self.as_in(cached(name, [secrets.token_hex(8)], build))
        else:
            later = FakeSnapshot(self._lab, build())
        self._lab.later_snapshots.append(later)
        return later

    def as_in(self, entry):
        return FakeSnapshot(self._lab, json.loads((entry / "files").read_text()), entry)

    def discard(self):
        self.is_discarded = True

    def describe(self, cluster):
        spec = self.spec
        asked = {"provider": spec.provider, "os": spec.os, "distro": spec.distro}
        return asked | {"kubernetes": spec.kubernetes, "runtime": "1.7.24"}


class FakeCluster:
    """It is its node's channel too. `files` says from when each exists."""

    def __init__(self, lab, files):
        self._lab, self.files = lab, files
        self.api = FakeApi()
        self.nodes = {"node1": Node("node1", lambda: self, LabSpec().layout)}
        self.machines = {"node1": SimpleNamespace(console=str)}
        self.distro = SimpleNamespace(reports=lambda node: {})
        self.is_closed = False

    def node(self, name="node1"):
        return self.nodes[name]

    def run(self, script, seconds, env):
        assert not self.is_closed
        if "TIMEFORMAT" in script:
            return Completed(0, "0.0 0.0", "")
        script = script.removeprefix(self.node().layout.prelude)
        match script.removesuffix("exit\n").strip().splitlines()[-1].split():
            case ["test", "-e", name]:
                return Completed(int(self.files.get(name, math.inf) > time.monotonic()), "", "")
            case ["touch", name] | ["printf", *_, ">", name]:
                self.files[name] = 0
            case ["later", name]:
                self.files[name] = time.monotonic() + DELAY
            case ["rm", name]:
                self.files.pop(name, None)
            case ["toss"]:
                self._toss()
            case ["toss-if", name] if name in self.files:
                self._toss()
            case ["false"]:
                return Completed(1, "", "")
        return Completed(0, "", "")

    def sample(self, script, seconds, env, language=None):
        """A sampler may still be on its way when the lab is closed."""
        return Completed(255, "", "closed") if self.is_closed else self.run(script, seconds, env)

    def pipe(self, data, command, seconds):
        self.files[command.split()[-1]] = 0
        return Completed(0, "", "")

    def close(self):
        self.is_closed = True

    def _toss(self):
        if next(self._lab.coins) == "H":
            self.files["heads"] = 0

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()


def leave_out_the_guest(monkeypatch):
    """For the parts of the runner that need a real one, or wait as if it were."""
    no_journal = SimpleNamespace(stop=lambda: None)
    monkeypatch.setattr("kubefault.record.observer.Journal", lambda *_: no_journal)
    monkeypatch.setattr("kubefault.record.census.find_leftovers", lambda *_: [])
    monkeypatch.setattr("kubefault.run.trial.wait_for_api_server", lambda cluster: None)
    monkeypatch.setattr("kubefault.run.windows._POLL_SECONDS", 0.005)


def build_instead(monkeypatch, lab):
    """The runner gets this lab, or this error, for any spec. Returns the specs that it asks for."""
    asked = []

    def build(spec):
        asked.append(spec)
        if isinstance(lab, Exception):
            raise lab
        return lab.snapshot

    leave_out_the_guest(monkeypatch)
    monkeypatch.setattr("kubefault.run.runner.LabSnapshot", build)
    return asked


def takes_in(folder: Path):
    """The folders of an attempt's takes, in which `.` is the first trial."""
    return sorted(str(path.parent.relative_to(folder)) for path in folder.rglob("history.jsonl"))
