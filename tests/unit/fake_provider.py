"""A provider whose nodes run nothing, and note what they were sent."""

import tarfile
from types import SimpleNamespace

from kubefault.host.cache import cached
from kubefault.lab import needs, snapshot
from kubefault.node.channel import Completed
from kubefault.providers.known import PROVIDERS


class FakeProvider:
    """`answers` are for the scripts that have such a text in them."""

    def __init__(self, monkeypatch):
        self.machines, self.builds = None, 0
        self.scripts, self.uploads, self.answers = [], {}, {}
        monkeypatch.setitem(PROVIDERS, "qemu", self)
        monkeypatch.setattr(needs, "needs_of", lambda spec: {})
        monkeypatch.setattr(snapshot, "exact_version", str)
        monkeypatch.setattr(snapshot, "_settle", lambda cluster: None)

    needs_linux = False

    def __call__(self, machines):
        self.machines = machines
        return self

    def snapshot(self, name, inputs, prepare, parent=None):
        def build(folder):
            self.builds += 1
            prepare(SimpleNamespace(machines=[SimpleNamespace(channel=self)] * self.machines.nodes))

        return cached(name, [str(parent), *inputs], build)

    def run(self, script, seconds, env):
        self.scripts.append((script, env))
        free_bytes = Completed(0, str(2**40), "")
        return next((said for text, said in self.answers.items() if text in script), free_bytes)

    def pipe(self, data, command, seconds):
        with tarfile.open(fileobj=data) as archive:
            for member in filter(tarfile.TarInfo.isfile, archive):
                path = f"{command.split()[-1]}/{member.name}"
                self.uploads[path] = archive.extractfile(member).read()
        return Completed(0, "", "")

    def environments_of(self, text):
        return [env for script, env in self.scripts if text in script]
