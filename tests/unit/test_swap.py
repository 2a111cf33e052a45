"""What swap-binary brings to a node, from mirrors on loopback."""

import hashlib
import json
import tarfile
from types import SimpleNamespace

import pytest

from kubefault.errors import LabError
from kubefault.faults import SwapBinary
from kubefault.host.archive import add_bytes
from kubefault.runtimes.containerd import Containerd

KUBELET = SwapBinary(component="kubelet", version="1.31.4")
PROGRAMS = {"node": "kubelet", "server": "kube-apiserver", "client": "kubectl"}


@pytest.fixture(autouse=True)
def conda_channel(web_folder, monkeypatch):
    folder, url = web_folder
    monkeypatch.setenv("KUBEFAULT_CONDA_CHANNEL", url)
    (folder / "linux-64").mkdir()
    packages = {}
    for part, program in PROGRAMS.items():
        file = folder / f"linux-64/kubernetes-{part}-1.31.4-0.tar.bz2"
        with tarfile.open(file, "w:bz2") as archive:
            add_bytes(archive, f"bin/{program}", b"for amd64")
        packages[file.name] = {
            "name": f"kubernetes-{part}",
            "version": "1.31.4",
            "build": "0",
            "build_number": 0,
            "sha256": hashlib.sha256(file.read_bytes()).hexdigest(),
        }
    (folder / "linux-64/repodata.json").write_text(json.dumps({"packages": packages}))


@pytest.fixture(autouse=True)
def upstreams_kubelet(web_folder, monkeypatch):
    folder, url = web_folder
    monkeypatch.setenv("KUBEFAULT_DOWNLOADS", url)
    monkeypatch.delenv("KUBEFAULT_PROXY", raising=False)
    file = folder / "release/v1.31.4/bin/linux/arm64/kubelet"
    file.parent.mkdir(parents=True)
    file.write_text("for arm64")
    file.with_suffix(".sha256").write_text(hashlib.sha256(file.read_bytes()).hexdigest())
    return file


def node_of(architecture):
    return SimpleNamespace(must={"dpkg --print-architecture": f"{architecture}\n"}.get)


def test_each_node_gets_the_kubelet_of_its_architecture():
    kubelets = [KUBELET.uploads(node_of(name))["program"] for name in ("amd64", "arm64")]
    assert [kubelet.read_text() for kubelet in kubelets] == ["for amd64", "for arm64"]


def test_an_architecture_with_no_kubelet_is_refused():
    with pytest.raises(LabError, match=r"for riscv64 .* no such release"):
        KUBELET.uploads(node_of("riscv64"))


def test_a_damaged_kubelet_is_refused(upstreams_kubelet):
    upstreams_kubelet.write_text("for a")
    with pytest.raises(LabError, match="has the sha256"):
        KUBELET.uploads(node_of("arm64"))


def test_the_runtime_is_asked_for_the_nodes_architecture(monkeypatch, tmp_path):
    monkeypatch.setattr(Containerd, "programs", lambda _, *asked: tmp_path.joinpath(*asked))
    uploads = SwapBinary(component="containerd", version="2.1").uploads(node_of("arm64"))
    assert {file.parent for file in uploads.values()} == {tmp_path / "2.1/arm64"}
