"""Each test here builds a snapshot of its own, so the first run is long."""

import tarfile

import pytest
from traffic import server_that_answers

from kubefault.guests.conda import kubernetes_binaries
from kubefault.guests.container_images import write_image
from kubefault.guests.debian import base_guest
from kubefault.host.archive import add_bytes
from kubefault.host.digests import file_sha256
from kubefault.lab.spec import DEFAULT_KUBERNETES

pytestmark = pytest.mark.lab


def assert_runs_a_confined_pod(lab, node, version):
    assert node.run("kubelet --version").stdout.strip() == f"Kubernetes v{version}"
    lab.shell("echo 'profile web flags=(attach_disconnected) { file, signal, }' | apparmor_parser")
    profile = {"type": "Localhost", "localhostProfile": "web"}
    lab.pod("web", run="exec sleep 7001", spec={"securityContext": {"appArmorProfile": profile}})
    label = node.run("cat /proc/$(pgrep -xf 'sleep 7001')/attr/current").stdout
    assert label.strip() == "web (enforce)"
    assert "KUBE-SERVICES" in node.run("iptables-save -t nat").stdout
    assert lab.leftovers() == []


@pytest.mark.lab(kubernetes="1.29.4", os="debian-12", kernel_args="kubefault.test=1")
def test_an_old_node_with_kernel_arguments(lab, node):
    assert "kubefault.test=1" in node.read("/proc/cmdline").split()
    assert "bookworm" in node.read("/etc/os-release")
    assert_runs_a_confined_pod(lab, node, "1.29.4")


@pytest.mark.lab(kubernetes="1.34.3")
def test_a_new_node(lab, node):
    assert_runs_a_confined_pod(lab, node, "1.34.3")


@pytest.mark.lab(nodes=3)
def test_pods_on_two_workers_reach_each_other(lab):
    server = server_that_answers(lab, on="node3", to="node2")
    assert lab.check("once", always=server.copies(is_=1), seconds=3)


@pytest.mark.parametrize("distro", ["kubeadm", "labsnap"])
def test_kubelet_settings_and_own_images(project, run_project, distro):
    layer = project.path / "greeting.tar"
    with tarfile.open(layer, "w") as archive:
        add_bytes(archive, "greeting", b"hello")
    layers = [base_guest("debian-13").layer("busybox"), layer]
    write_image(project.path / "own image.tar", ["example.org/own:1"], layers)
    project.makefile(
        ".yaml",
        settings="""
        kubefault: 1
        summary: The settings reach the node.
        lab:
          kubelet_config: {maxPods: 42}
          kubelet_flags: {node-labels: lab=yes}
          images: [own image.tar]
        steps:
          - pod:
              name: own
              run: grep -q hello /greeting && exec sleep 7001
              container: {image: "example.org/own:1"}
          - check: applied
            eventually:
              all:
                - {object: node/node1, field: status.capacity.pods, is: 42}
                - {shell: "pgrep -af 'kubelet .*--node-labels=lab=yes'"}
                - {shell: "pgrep -xf 'sleep 7001'"}
            within: 30s
        """,
    )
    status, [result] = run_project(f"--lab-distro={distro}")
    assert (status, result["checks"]) == (0, {"applied": "held"})


def test_an_own_kubelet_runs_and_is_on_record(project, run_project):
    own = project.path / "my kubelet"
    own.write_bytes((kubernetes_binaries(DEFAULT_KUBERNETES) / "kubelet").read_bytes() + b"mine")
    project.makefile(
        ".yaml",
        own="""
        kubefault: 1
        summary: The kubelet is the one given.
        lab: {distro: [labsnap, kubeadm]}
        steps:
          - check: own
            eventually: {shell: tail -c 4 /proc/$(pgrep -x kubelet)/exe, is: mine}
            within: 10s
        """,
    )
    status, [result] = run_project(f"--lab-binary=kubelet={own.name}")
    assert (status, result["binaries"]) == (0, {"kubelet": file_sha256(own)})


@pytest.mark.lab(cgroup="v1")
def test_the_census_and_the_process_list_understand_cgroup_v1(lab, node):
    assert node.must("stat -fc %T /sys/fs/cgroup/memory").strip() == "cgroupfs"
    web = lab.pod("web", replicas=2)
    assert lab.check("two", always=web.copies(is_=2), seconds=1)
    assert lab.leftovers() == []

    # With no kubelet to remove it, the cgroup of a pod that is gone stays in one hierarchy.
    lab.shell('systemctl stop "$KUBELET_UNIT"')
    uid = "0" * 8 + "_0000" * 4 + "0" * 8
    lab.shell(f"cd /sys/fs/cgroup/perf_event/kubepods.slice; mkdir kubepods-pod{uid}.slice")
    assert [leftover.kind for leftover in lab.leftovers()] == ["cgroup"]
