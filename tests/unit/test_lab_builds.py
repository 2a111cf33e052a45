"""What building a lab sends to its nodes, and when it is built again."""

import os

import pytest
from fake_provider import FakeProvider

from kubefault.errors import LabError
from kubefault.lab.placement import placements
from kubefault.lab.snapshot import LabSnapshot
from kubefault.node.channel import Completed
from kubefault.providers.base import Hardware
from kubefault.scenario.requirements import Requirements
from kubefault.scenario.users_files import anchored

OWN = {"provision": "tune.sh", "files": {"from": "conf", "to": "/etc/own"}}


@pytest.fixture
def provider(monkeypatch):
    return FakeProvider(monkeypatch)


@pytest.fixture
def folder(tmp_path):
    for name in ("conf", "elsewhere"):
        (tmp_path / "project" / name).mkdir(parents=True)
    for name in ("tune.sh", "conf/a", "elsewhere/b"):
        (tmp_path / "project" / name).write_text(f"echo {name}\n")
    (tmp_path / "project/conf/linked").symlink_to("../elsewhere")
    return tmp_path / "project"


def build(folder, **lab):
    [placement] = placements(Requirements.model_validate(anchored(lab, folder)), {})
    return LabSnapshot(placement.spec).snapshot


@pytest.mark.parametrize(
    ("change", "builds"),
    [
        (lambda folder: os.utime(folder / "conf/a", (0, 0)), 0),
        (lambda folder: (folder / "conf/a").chmod(0o600), 0),
        (lambda folder: (folder / "unnamed").touch(), 0),
        (lambda folder: (folder / "tune.sh").write_bytes(b"echo tune.sh\r\n"), 0),
        (lambda folder: (folder / "tune.sh").write_text("echo other\n"), 1),
        (lambda folder: (folder / "conf/a").write_text("other"), 1),
        (lambda folder: (folder / "conf/a").chmod(0o755), 1),
        (lambda folder: (folder / "conf/a").rename(folder / "conf/c"), 1),
        (lambda folder: (folder / "elsewhere/b").write_text("other"), 1),
    ],
    ids="time mode bystander line-ends script file exec-bit name behind-a-link".split(),  # noqa: SIM905
)
def test_only_a_change_that_a_node_would_see_builds_again(provider, folder, change, builds):
    first = build(folder, **OWN)
    change(folder)
    assert (build(folder, **OWN) != first) == bool(builds)
    # The installed cluster and its set-up, and never the cluster again.
    assert provider.builds == 2 + builds


def test_a_project_that_has_moved_builds_nothing(provider, folder):
    assert build(folder, **OWN) == build(folder.rename(folder.with_name("moved")), **OWN)


def test_each_node_gets_the_inputs_and_then_the_script(provider, folder):
    build(folder, **OWN, nodes=2)
    environments = provider.environments_of('echo "running ')
    assert [env["NODE"] for env in environments] == ["1", "2"]
    assert provider.uploads[f"{environments[0]['INPUTS']}/000/tune.sh"] == b"echo tune.sh\n"
    assert provider.uploads["/var/lib/kubefault/setup/files/0/linked/b"] == b"echo elsewhere/b\n"


def test_kubeadms_settings_and_the_files_that_they_may_name_precede_the_cluster(provider, folder):
    build(folder, **OWN, kubeadm_config={"clusterName": "own"})
    ran = [
        "install" if script.endswith("/kubeadm.sh") else env["INPUTS"].rpartition("/")[2]
        for script, env in provider.scripts
        if "INPUTS" in env or script.endswith("/kubeadm.sh")
    ]
    assert ran == ["files", "kubeadm_config", "install", "provision", "restart"]


def test_the_provider_is_asked_for_the_hardware(provider, folder):
    build(folder, cpus=4, memory="6Gi", disk="40Gi")
    assert provider.machines.hardware == Hardware(cpus=4, memory=6144, disk=40)
    assert provider.environments_of("/guest.sh")[0]["KUBEFAULT_DISK"] == "40"


@pytest.mark.parametrize("afterword", ["", "To see the stack trace of this error execute with"])
def test_a_failed_step_is_quoted_first_and_leaves_no_snapshot(provider, folder, cache, afterword):
    installed = build(folder)
    provider.answers['echo "running '] = Completed(3, "", f"running a\nno licence\n{afterword}")
    with pytest.raises(LabError, match=r"^no licence\nprovision failed on node1, exit 3"):
        build(folder, **OWN)
    assert [entry for entry in cache.iterdir() if entry.is_dir()] == [installed]


def test_a_link_that_leads_in_a_circle_is_named(provider, folder):
    (folder / "conf/up").symlink_to("..")
    with pytest.raises(LabError, match="conf/up is a link to a folder that holds it"):
        build(folder, **OWN)


def test_a_distro_that_brings_its_own_runtime_is_given_no_other(provider):
    [placement] = placements(Requirements(), {"distro": "microk8s", "runtime": "2.1"})
    with pytest.raises(LabError, match="microk8s brings its own containerd"):
        LabSnapshot(placement.spec)
